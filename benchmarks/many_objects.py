"""Many objects, each with its own untextured material, from a patch: 512², shadows off, one directional light.

    python benchmarks/many_objects.py [--peer-python PYTHON_WITH_PYGFX] [--counts 10000 100000] [--shape Sphere]

Each measurement is a fresh process. pygfx is given the same mesh, places, materials, light and cameras, and runs
without its default 2× supersampling. Burnish also lights the scene with its studio environment; pygfx does not.
"""

import argparse
import json
import math
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STARTED = time.perf_counter()
SIZE, FOV = 512, 40
TOWARD_LIGHT = (0.4, 0.8, 0.45)


def build_patch(count, shape, segments):
    import burnish as bn

    columns = next(n for n in range(math.isqrt(count), 0, -1) if count % n == 0)
    patch = bn.Patch()
    looks = patch.add(
        "PbrMaterial",
        base_color=patch.add("RandomColors", count=count),
        roughness=patch.add("RandomSpread", count=count, low=0.1, seed=1),
        metallic=patch.add("RandomSpread", count=count, seed=2),
    )
    mesh = patch.add(shape, **({} if shape == "Box" else {"segments": segments}))
    places = patch.add("GridTransforms3D", count=(count // columns, 1, columns), spacing=1.25)
    light = patch.add("DirectionalLight", direction=[-x for x in TOWARD_LIGHT])
    objects = patch.add("SceneObject", mesh=mesh, material=looks, transform=places)
    patch.add("RenderScene", objects=objects, lights=light)
    return patch


def eyes(count, frames):
    reach = 1.25 * math.sqrt(count) * 1.2
    return [(reach * math.sin(0.5 + n / 10), reach, reach * math.cos(0.5 + n / 10)) for n in range(frames + 1)]


def time_frames(draw, count, frames):
    """The first picture counts from the start of the process, with imports and building the scene."""
    first, *later = eyes(count, frames)
    picture = draw(first)
    figures = {"first image s": time.perf_counter() - STARTED, "first image CPU s": time.process_time()}
    times, cpu = [], time.process_time()
    for eye in later:
        start = time.perf_counter()
        draw(eye)
        times.append(time.perf_counter() - start)
    figures["frame ms"] = 1000 * statistics.median(times)
    figures["frame CPU ms"] = 1000 * (time.process_time() - cpu) / frames
    figures["peak MB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    figures["covered %"] = 100 * float(picture[..., 3].mean()) / 255
    return figures


def run_burnish(folder, count, frames):
    import burnish as bn

    patch = bn.Patch.load(folder / "scene.toml")
    start = time.perf_counter()
    scene = patch.evaluate()
    figures = {"evaluate s": time.perf_counter() - start}
    with bn.Renderer() as renderer:

        def draw(eye):
            return renderer.render(scene, bn.Camera.look_at(eye, fov=FOV), size=SIZE, shadows=False).rgba

        return figures | time_frames(draw, count, frames) | {"device": renderer.adapter}


def run_pygfx(folder, count, frames):
    import numpy as np
    import pygfx as gfx
    from rendercanvas.offscreen import RenderCanvas

    data = dict(np.load(folder / "scene.npz"))
    geometry = gfx.Geometry(positions=data["positions"], normals=data["normals"], indices=data["indices"])
    scene, light = gfx.Scene(), gfx.DirectionalLight(intensity=math.pi)
    light.local.position = TOWARD_LIGHT
    scene.add(light)
    for place, color, (roughness, metallic) in zip(data["places"], data["colors"], data["finishes"], strict=True):
        material = gfx.MeshStandardMaterial(color=color.tolist(), roughness=roughness, metalness=metallic, side="front")
        item = gfx.Mesh(geometry, material)
        item.local.position = place
        scene.add(item)
    canvas = RenderCanvas(size=(SIZE, SIZE), pixel_ratio=1)
    renderer = gfx.WgpuRenderer(canvas, pixel_scale=1)
    camera = gfx.PerspectiveCamera(FOV, depth_range=(1, 10 * math.sqrt(count)))
    canvas.request_draw(lambda: renderer.render(scene, camera))

    def draw(eye):
        camera.local.position = eye
        camera.look_at((0, 0, 0))
        return np.asarray(canvas.draw())

    return time_frames(draw, count, frames) | {"device": renderer.device.adapter.summary}


def write_scene(folder, count, shape, segments):
    """The patch for Burnish, and what it evaluates to as arrays for pygfx. Returns the mesh's triangle count."""
    import numpy as np

    from burnish.color import srgb_from_linear

    patch = build_patch(count, shape, segments)
    patch.save(folder / "scene.toml")
    objects = patch.evaluate().objects
    mesh = objects[0].mesh
    np.savez(
        folder / "scene.npz",
        positions=mesh.positions,
        normals=mesh.normals,
        indices=mesh.indices,
        places=[item.transform[:3, 3] for item in objects],
        colors=srgb_from_linear([item.material.base_color for item in objects]),
        finishes=[(item.material.roughness, item.material.metallic) for item in objects],
    )
    return len(mesh.indices)


def measure(python, name, folder, count, frames):
    words = [python, __file__, "--run", name, folder, "--counts", str(count), "--frames", str(frames)]
    figures = json.loads(subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()[-1])
    device = figures.pop("device")
    print(f"  {name:8}", ", ".join(f"{key} {value:,.2f}" for key, value in figures.items()), f"({device})", flush=True)
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--counts", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--shape", choices=["Sphere", "Box", "Torus"], default="Sphere")
    parser.add_argument("--segments", type=int, default=16)
    parser.add_argument("--frames", type=int, default=5)
    parser.add_argument("--peer-python", help="an interpreter that has pygfx; it runs the first count only")
    parser.add_argument("--run", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.run:
        run = {"burnish": run_burnish, "pygfx": run_pygfx}[options.run[0]]
        print(json.dumps(run(Path(options.run[1]), options.counts[0], options.frames)))
        return
    for count in options.counts:
        with tempfile.TemporaryDirectory() as folder:
            triangles = write_scene(Path(folder), count, options.shape, options.segments)
            print(f"{count:,} objects of {triangles:,} triangles")
            ours = measure(sys.executable, "burnish", folder, count, options.frames)
            if options.peer_python and count == options.counts[0]:
                theirs = measure(options.peer_python, "pygfx", folder, count, options.frames)
                print(f"  later frames: {theirs['frame ms'] / ours['frame ms']:.1f}× pygfx's speed")


if __name__ == "__main__":
    main()
