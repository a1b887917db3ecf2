"""The path tracer's speed, beside Mitsuba's and Cycles' in the same run.

    python benchmarks/tracing.py paths DamagedHelmet.glb --samples 256 --mitsuba cuda_ad_rgb
    python benchmarks/tracing.py views DamagedHelmet.glb studio_small_03_1k.hdr
    python benchmarks/tracing.py growth
    python benchmarks/tracing.py cycles CASES.json PYTHON_THAT_HAS_BPY

`paths` puts the model on a floor, all matte grey under white light, with 4 bounces. Its error is the noise of one
picture, from the difference between two seeds. `views` orbits the model as it is. `growth` makes ever larger scenes.
`cycles` compares the processor time that fidelity.py's cases need to reach one level of noise, without denoising.
"""

import argparse
import json
import re
import resource
import subprocess
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from fidelity import rendered

import burnish as bn
from burnish.color import srgb_from_linear
from burnish.images import read_image

EYE, TARGET, FOV, ALBEDO, BOUNCES = (2.0, 1.2, 3.2), (0, -0.1, -0.18), 40, 0.7, 4


def grey_scene(model):
    item = bn.load(model).objects[0]
    points = item.mesh.positions @ item.transform[:3, :3].T + item.transform[:3, 3]
    scene = bn.Scene(environment=bn.Environment.load("white"), background="env")
    grey = bn.LambertMaterial(albedo=ALBEDO, double_sided=True)
    scene.add(bn.Mesh(points, item.mesh.indices, flat=True), grey)
    scene.add(bn.Plane(8), grey, (0, points[:, 1].min(), 0))
    return scene


def with_burnish(scene, size, samples):
    camera = bn.Camera.look_at(EYE, TARGET, FOV)
    options = {"size": size, "passes": ["radiance"], "quality": "traced", "samples": samples, "bounces": BOUNCES}
    return lambda seed: bn.render(scene, camera, seed=seed, **options).radiance


def with_mitsuba(scene, size, samples, variant):
    import mitsuba as mi

    mi.set_variant(variant)
    film = {"type": "hdrfilm", "width": size, "height": size, "rfilter": {"type": "box"}}
    pose = mi.ScalarTransform4f().look_at(EYE, TARGET, (0, 1, 0))
    description = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": BOUNCES + 1},
        "camera": {"type": "perspective", "fov": FOV, "to_world": pose, "film": film},
        "sky": {"type": "constant"},
    }
    grey = mi.load_dict({"type": "twosided", "inner": {"type": "diffuse", "reflectance": ALBEDO}})
    for index, item in enumerate(scene.objects):
        properties = mi.Properties()
        properties["bsdf"] = grey
        points = item.mesh.positions + item.transform[:3, 3].astype(np.float32)
        mesh = description[f"mesh{index}"] = mi.Mesh("", len(points), len(item.mesh.indices), props=properties)
        arrays = mi.traverse(mesh)
        for name, values in (("vertex_positions", points), ("faces", item.mesh.indices)):
            arrays[name] = type(arrays[name])(values.flatten())
        arrays.update()
    loaded = mi.load_dict(description)
    return lambda seed: np.array(mi.render(loaded, spp=samples, seed=seed))


def timed(work, *arguments):
    """The result, the seconds that it took, and the processor's seconds."""
    started, started_cpu = time.perf_counter(), time.process_time()
    return work(*arguments), time.perf_counter() - started, time.process_time() - started_cpu


def paths(given):
    scene, millions = grey_scene(given.model), given.size**2 * given.samples / 1e6
    renderers = {f"burnish on {bn.Renderer().adapter}": with_burnish(scene, given.size, given.samples)}
    if given.mitsuba != "none":
        renderers[f"mitsuba {given.mitsuba}"] = with_mitsuba(scene, given.size, given.samples, given.mitsuba)
    for name, render in renderers.items():
        render(0)
        pictures, seconds, cpu_seconds = zip(*(timed(render, seed) for seed in (1, 2)), strict=True)
        noise = (pictures[0] - pictures[1])[..., :3].std() / np.sqrt(2)
        print(
            f"{name}: {millions / min(seconds):.2f} M paths/s, {millions / min(cpu_seconds):.2f} M a CPU second; "
            f"mean {pictures[0][..., :3].mean():.4f}, error {noise:.5f}"
        )


def views(given):
    scene = bn.load(given.model)
    scene.environment = bn.Environment.load(given.env)
    options = {"size": given.size, "quality": "traced", "samples": given.samples}
    with bn.Renderer() as renderer:
        first, *rest = bn.orbit(scene, given.views + 1)
        _, first_seconds, _ = timed(lambda: renderer.render(scene, first, **options))
        _, seconds, _ = timed(lambda: [frame.rgba for frame in renderer.render_views(scene, rest, **options)])
        print(f"{renderer.adapter}: {given.views / seconds:.2f} views/s, after {first_seconds:.1f} s for the first")


def large_scene(kind, count):
    scene = bn.Scene(environment=None if kind == "emitters" else bn.Environment.load("white"))
    if kind == "triangles":
        side = round((count / 2) ** 0.5)
        grid = bn.Grid(3, columns=side, rows=side)
        x, _, z = grid.positions.T
        scene.add(bn.Mesh(np.column_stack([x, 0.2 * np.sin(9 * x) * np.sin(7 * z), z]), grid.indices))
        return scene
    ball, material = bn.Sphere(0.3 * count ** (-1 / 3), 8), bn.PbrMaterial(emissive=float(kind == "emitters"))
    for place in np.random.default_rng(0).uniform(-1, 1, (count, 3)):
        scene.add(ball, material, place)
    scene.add(bn.Plane(8), transform=(0, -1.2, 0))
    return scene


def growth(given):
    """The first picture of each scene builds it, and the second only traces."""
    options = {"size": given.size, "quality": "traced", "samples": given.samples}
    camera = bn.Camera.look_at(EYE, TARGET, FOV)
    for kind, most in (("emitters", 10_000), ("instances", 100_000), ("triangles", 5_000_000)):
        bn.render(large_scene(kind, 16), camera, **options)
        for count in (most // 100, most // 10, most):
            scene = large_scene(kind, count)
            first, second = (timed(lambda s=scene: bn.render(s, camera, **options))[1] for _ in range(2))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            print(
                f"{count:>9,} {kind:9}  build {first - second:6.2f} s  trace {second:6.3f} s  peak {peak:,} MB",
                flush=True,
            )


def case_by_burnish(case, root, samples, seed):
    picture, _, cpu_seconds = timed(rendered, case, root, {"quality": "traced", "samples": samples, "seed": seed})
    return picture, cpu_seconds


def case_by_cycles(python, case, root, samples, seed):
    with TemporaryDirectory() as folder:
        cases, script = Path(folder, "cases.json"), Path(__file__).with_name("cycles_references.py")
        cases.write_text(json.dumps([case | {"denoised": False}]))
        flags = f"--root={root}", f"--samples={samples}", f"--seed={seed}", "--bounces=12"
        said = subprocess.check_output([python, script, cases, *flags], text=True)
        return read_image(cases.with_name(f"{case['name']}.exr")), float(re.search(r"(\S+) CPU seconds", said)[1])


def cost(render, samples):
    """The processor's seconds beyond those of a single sample, and the noise of the picture as it is shown."""
    _, overhead = render(1, 0)
    pictures, seconds = zip(*(render(samples, seed) for seed in (1, 2)), strict=True)
    first, second = (srgb_from_linear(each[..., :3].astype(float).clip(0, 1)) for each in pictures)
    return np.mean(seconds) - overhead, (first - second).std() / np.sqrt(2)


def cycles(given):
    """Noise falls with the root of the time."""
    root = Path(given.root or Path(given.cases).parent)
    for case in json.loads(Path(given.cases).read_bytes()):
        case["size"] = given.size
        case_by_burnish(case, root, 1, 0)
        ours, our_noise = cost(partial(case_by_burnish, case, root), given.samples)
        theirs, their_noise = cost(partial(case_by_cycles, given.python, case, root), given.samples)
        print(
            f"{case['name']:20} burnish {ours:5.1f} s, noise {our_noise:.4f}; cycles {theirs:5.1f} s, noise "
            f"{their_noise:.4f}: {ours / theirs * (our_noise / their_noise) ** 2:.2f} × Cycles' time to equal error",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for work, files, size, samples in (
        (paths, ["model"], 512, 256),
        (views, ["model", "env"], 512, 64),
        (growth, [], 128, 4),
        (cycles, ["cases", "python"], 128, 32),
    ):
        command = commands.add_parser(work.__name__)
        command.set_defaults(work=work)
        for name in files:
            command.add_argument(name)
        command.add_argument("--size", type=int, default=size)
        command.add_argument("--samples", type=int, default=samples)
    commands.choices["paths"].add_argument("--mitsuba", default="scalar_rgb", help="its variant, or none")
    commands.choices["views"].add_argument("--views", type=int, default=16)
    commands.choices["cycles"].add_argument("--root", help="where the cases' paths start; by default, beside CASES")
    given = parser.parse_args()
    given.work(given)


if __name__ == "__main__":
    main()
