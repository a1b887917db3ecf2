#!/usr/bin/env python3
"""Time the BVH: builds and updates on the host, and rays through it. On a CPU, times are of all cores together.

python benchmarks/bvh.py [MODEL] [--only build,update,rays,large]
"""

import argparse
import resource
import time

import numpy as np

import burnish as bn
from burnish.gpu import AssetCache, open_device
from burnish.rendering.bvh import Bvh
from burnish.wgsl import Snippet, assemble, constants

# Eight neighbouring lanes leave one point, as a probe's rays do.
KERNEL = """
@group(0) var<storage> starts: array<mat2x4f>; // a position with the rays' length, and a normal
@group(0) var<storage, read_write> rays: array<f32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = min(thread_index(thread), arrayLength(&rays) - 1u);
    let start = starts[index / 32u % arrayLength(&starts)];
    let spot = hammersley(index % 32u, 32u);
    let across = sqrt(spot.y) * vec2f(cos(6.283 * spot.x), sin(6.283 * spot.x));
    let direction = basis_around(start[1].xyz) * vec3f(across, sqrt(1.0 - spot.y));
    if IS_ANY {
        rays[index] = f32(any_hit(start[0].xyz, direction, start[0].w, 1u));
    } else {
        let hit = closest_hit(start[0].xyz, direction, start[0].w, 1u);
        let details = hit.t + hit.uv.x + hit.uv.y + f32(hit.triangle); // used, so that they are worked out
        rays[index] = select(1.0 + 1e-9 * details, 0.0, hit.instance == NO_HIT);
    }
}
"""
rng = np.random.default_rng(0)
device = open_device()
clock = time.process_time if device.adapter.is_cpu else time.perf_counter


def least_time(step, repeats, timer=time.thread_time):
    times = []
    for _ in range(repeats):
        start = timer()
        step()
        times.append(timer() - start)
    return min(times)


def poses(count, spread=2.0):
    lows, highs = (-spread, 0.4, -spread), (spread, 1, spread)
    turns = [bn.transform(rotate=rng.uniform(0, 360, 3), scale=0.7) for _ in range(min(count, 100))]
    matrices = np.array(turns)[np.arange(count) % len(turns)]
    matrices[:, :3, 3] = rng.uniform(lows, highs, (count, 3))
    return matrices


def table():
    meshes = [bn.Plane(size=8), bn.Torus(), bn.Box(size=0.7), bn.Sphere(), bn.Cylinder(), bn.Cone()]
    return meshes, np.array([0] + [1, 2, 3, 4, 5] * 4), np.concatenate([[np.eye(4)], poses(20)])


def built(meshes, mesh_of=None, transforms=None, bvh=None):
    mesh_of = np.arange(len(meshes)) if mesh_of is None else mesh_of
    transforms = np.tile(np.eye(4), (len(mesh_of), 1, 1)) if transforms is None else transforms
    bvh, commands = bvh or Bvh(device, AssetCache(device)), device.commands()
    bvh.update(commands, meshes, mesh_of, transforms, np.ones(len(mesh_of), np.uint32))
    commands.submit()
    return bvh


def terrain(side):
    x, z = np.indices((side + 1, side + 1)).reshape(2, -1) / side
    corner = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1)
    indices = (corner + np.array([0, 1, side + 1, 1, side + 2, side + 1])).reshape(-1, 3)
    return bn.Mesh(np.column_stack([x, 0.03 * np.sin(40 * x) * np.cos(33 * z), z]), indices)


def build(model):
    boxes = [bn.Box(size=size) for size in rng.uniform(0.1, 1, 5000)]
    spread = poses(len(boxes), 30)
    print(f"build {len(model.indices):,} triangles: {1e3 * least_time(lambda: built([model]), 3):.1f} ms")
    print(f"build 5,000 boxes, each its own mesh: {1e3 * least_time(lambda: built(boxes, None, spread), 1):.0f} ms")


def large(model):
    for side in (500, 1581):
        mesh = terrain(side)
        seconds = least_time(lambda mesh=mesh: built([mesh]), 1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(f"build {len(mesh.indices):,} triangles: {seconds:.2f} s; the process has peaked at {peak} MB")
    for count in (10_000, 100_000):
        placed = [model], np.zeros(count, int), poses(count, 100)
        print(f"build {count:,} instances: {1e3 * least_time(lambda placed=placed: built(*placed), 1):.0f} ms")


def update(model):
    def median_time(meshes, mesh_of, transforms):
        bvh, masks, times = Bvh(device, AssetCache(device)), np.ones(len(mesh_of), np.uint32), []
        for frame in range(60):
            commands = device.commands()
            arguments = commands, meshes(frame), mesh_of, transforms(frame), masks
            times.append(least_time(lambda arguments=arguments: bvh.update(*arguments), 1))
            commands.submit()
        return f"{1e6 * np.median(times):.0f} µs"

    meshes, mesh_of, still = table()
    drift = np.zeros_like(still)
    drift[1:, :3, 3] = rng.normal(0, 0.02, (20, 3))
    jumps = lambda frame: np.concatenate([still[:1], poses(20)])  # noqa: E731
    print("20 instances that drift:", median_time(lambda frame: meshes, mesh_of, lambda frame: still + frame * drift))
    print("20 instances that jump:", median_time(lambda frame: meshes, mesh_of, jumps))
    wobbling = lambda frame: [model.deformed(model.positions * (1 + 0.01 * frame))]  # noqa: E731
    print("a mesh that deforms:", median_time(wobbling, mesh_of[:1], lambda frame: still[:1]))


def surface_points(meshes, mesh_of, transforms, count, length):
    """Points spread by area, in the order of their triangles, as `starts` wants them."""
    placed = zip(mesh_of, transforms, strict=True)
    corners = np.concatenate([meshes[i].offsets[meshes[i].indices] @ m[:3, :3].T + m[:3, 3] for i, m in placed])
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    chosen = np.sort(rng.choice(len(areas), count, p=areas / areas.sum()))
    starts = np.full((count, 2, 4), length, np.float32)
    starts[:, 1, :3] = normals[chosen] / areas[chosen, None]
    starts[:, 0, :3] = np.einsum("pc,pcx->px", rng.dirichlet([1] * 3, count), corners[chosen]) + 1e-3 * starts[:, 1, :3]
    return starts


def rays(model):
    count = 1 << 17 if device.adapter.is_cpu else 1 << 24
    results, rng.bit_generator.state = device.buffer(4 * count), np.random.default_rng(1).bit_generator.state
    for name, scene in {"table": table(), "model": ([model], np.array([0]), np.eye(4)[None])}.items():
        bvh = built(*scene)
        resources = bvh.resources | {"starts": device.buffer(surface_points(*scene, 4096, 1e30)), "rays": results}
        for is_any in (False, True):
            parts = *Bvh.parts, "rendering/bvh/solid.wgsl", "wgsl/threads.wgsl", constants(IS_ANY=is_any)
            kernel = device.kernel(assemble(*parts, Snippet(KERNEL)))

            def cast(kernel=kernel, resources=resources):
                device.run(kernel, count, resources)
                return device.read(results, np.float32, 1 << 17 if device.adapter.is_cpu else 1 << 12)

            share = cast().mean()
            rate = count / least_time(cast, 5, clock) / 1e6
            print(f"{name}, {'any' if is_any else 'closest'} hit: {rate:.2f} million rays/s ({share:.1%} hit)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", nargs="?")
    parser.add_argument("--only", default="build,update,rays")
    args = parser.parse_args()
    print(device.adapter)
    for part in args.only.split(","):
        globals()[part](bn.load(args.model).objects[0].mesh if args.model else bn.Torus(segments=120))
