"""Frames a second at 640×480 while a scene changes, beside Filament and pyrender, each in a process of its own.

    python benchmarks/changing.py Fox.glb studio_small_03_1k.hdr

Every frame arrives as NumPy arrays. Burnish is at default quality and gives colour and depth, by one call a frame and
then through `render_frames`. Filament has image-based light, 4× MSAA, screen-space occlusion and one shadowed lamp, and
gives colour. pyrender has one shadowed lamp and no image-based light, and gives both.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np

import burnish as bn

SIZE = (640, 480)
CASES = ("still", "moving", "relit", "deforming", "running")
ORBITS = {"solid": {}, "blended": {"opacity": 0.5}, "glass": {"transmission": 1, "roughness": 0.05}}

RANDOM = np.random.default_rng(0)
TABLE, BLOB = bn.Plane(8), bn.Sphere(segments=120)
SHAPES = [bn.Torus(), bn.Box(0.7), bn.Sphere(), bn.Cylinder(), bn.Cone()] * 4
AT_TABLE, AT_BLOB = bn.Camera.look_at((0, 4, 6), (0, 0.3, 0)), bn.Camera.look_at((0, 0.5, 2))
AT_FOX = bn.Camera.look_at((170, 90, 170), (0, 35, 0))
# Made ahead, so that only the renderers are timed.
PLACES = RANDOM.uniform((-2, 0.4, -2), (2, 1, 2), (499, 3))
POSES = cycle([bn.transform(place, RANDOM.uniform(0, 360, 3), 0.7) for place in PLACES])
RIPPLES = np.sin(9 * BLOB.positions[:, 1:2] + RANDOM.uniform(0, 6, (199, 1, 1)))
WOBBLES = cycle(list((BLOB.positions * (1 + 0.1 * RIPPLES)).astype(np.float32)))

Rates = dict[str, float]


def rate(frames: Iterator[object], seconds: float, warm_up: int = 3) -> float:
    for _ in islice(frames, warm_up):
        pass
    started = time.perf_counter()
    for count, _ in enumerate(frames, 1):
        if (elapsed := time.perf_counter() - started) > seconds and count % warm_up == 0:
            return count / elapsed
    raise ValueError("the frames ran out")


def endless(step: Callable[[], object]) -> Iterator[object]:
    while True:
        yield step()


def burnish_steps(fox_file: str, env_file: str) -> dict[str, Callable[[], tuple[bn.Scene, bn.Camera]]]:
    """For each case, a function that makes its next edit."""
    studio, fox = bn.Environment.load(env_file), bn.load(fox_file)
    table, body, fox.environment = bn.Scene(environment=studio), bn.Scene(environment=studio), studio
    table.add(TABLE, bn.preset("wood"))
    things = [
        table.add(each, bn.PbrMaterial(base_color=RANDOM.random(3), roughness=0.4), next(POSES)) for each in SHAPES
    ]
    blob = body.add(BLOB, bn.preset("plastic"))

    def moving() -> tuple[bn.Scene, bn.Camera]:
        for thing in things:
            thing.transform = next(POSES)
        return table, AT_TABLE

    def relit() -> tuple[bn.Scene, bn.Camera]:
        studio.rotation = RANDOM.uniform(0, 360)
        return table, AT_TABLE

    def deforming() -> tuple[bn.Scene, bn.Camera]:
        blob.mesh = BLOB.deformed(next(WOBBLES))
        return body, AT_BLOB

    def running() -> tuple[bn.Scene, bn.Camera]:
        fox.pose("Run", RANDOM.random())
        return fox, AT_FOX

    return dict(zip(CASES, (lambda: (table, AT_TABLE), moving, relit, deforming, running), strict=True))


def with_burnish(given: argparse.Namespace) -> dict[str, Rates]:
    renderer, steps, options = (
        bn.Renderer(),
        burnish_steps(given.fox, given.env),
        {"passes": "rgba,depth", "size": SIZE},
    )
    is_gpu = "GPU" in renderer.adapter
    singly = {
        name: rate((renderer.render(*each, **options) for each in endless(step)), given.seconds)
        for name, step in steps.items()
    }
    ahead = 96 if is_gpu else 3  # what a stream draws before it yields
    streamed = {
        name: rate(renderer.render_frames(endless(step), **options), given.seconds, ahead)
        for name, step in steps.items()
    }
    table, orbits = steps["still"]()[0], {}
    for name, settings in ORBITS.items():
        table.objects[1].material = bn.PbrMaterial(**settings)
        orbits[name] = rate(renderer.render_views(table, cycle(bn.orbit(table, 128)), size=SIZE), given.seconds, ahead)
    return {
        f"burnish, {renderer.adapter}": singly,
        "burnish, render_frames": streamed,
        "burnish, orbit with one shape": orbits,
    }


def with_filament(given: argparse.Namespace) -> dict[str, Rates]:
    import filly

    renderer = filly.Renderer()
    studio, target = renderer.load_environment(given.env), renderer.create_render_target(width=SIZE[0], height=SIZE[1])
    table, body, meadow = (renderer.create_scene() for _ in range(3))
    for scene, camera in ((table, AT_TABLE), (body, AT_BLOB), (meadow, AT_FOX)):
        scene.environment, scene.camera = studio, renderer.create_camera()
        scene.msaa, scene.ssao, scene.shadows = 4, True, True
        scene.camera.set_perspective(fov_y_deg=camera.fov, aspect=SIZE[0] / SIZE[1], near=0.1, far=1000)
        scene.camera.transform = camera.world_from_camera.astype(np.float32)
        scene.add_directional_light(direction=(-0.3, -1, -0.4)).casts_shadows = True
    _, *things, blob = (
        scene.create_mesh(mesh.positions.copy(), mesh.indices.copy(), base_color=[*RANDOM.random(3), 1], roughness=0.4)
        for scene, mesh in (*((table, mesh) for mesh in (TABLE, *SHAPES)), (body, BLOB))
    )
    fox = meadow.load(given.fox)

    def frame(scene: object, edit: Callable[[], object]) -> np.ndarray:
        edit()
        renderer.render(scene, target)
        return target.read()

    def move() -> None:
        for thing in things:
            thing.transform = next(POSES).astype(np.float32)

    move()
    edits = (
        (table, lambda: None),
        (table, move),
        (table, lambda: setattr(table, "environment_rotation_deg", RANDOM.uniform(0, 360))),
        (body, lambda: blob.update_mesh(positions=next(WOBBLES))),
        (meadow, lambda: fox.apply_animation("Run", RANDOM.random())),
    )
    rates = {
        name: rate(endless(lambda e=edit: frame(*e)), given.seconds) for name, edit in zip(CASES, edits, strict=True)
    }
    renderer.close()
    return {"filament": rates}


def with_pyrender(given: argparse.Namespace) -> dict[str, Rates]:
    import trimesh
    from drivers.headless_pyrender import pyrender

    def mesh_of(positions: np.ndarray, indices: np.ndarray) -> object:
        paint = pyrender.MetallicRoughnessMaterial(
            baseColorFactor=(0.8, 0.4, 0.2, 1), roughnessFactor=0.4, metallicFactor=0
        )
        return pyrender.Mesh.from_trimesh(trimesh.Trimesh(positions, indices, process=False), paint)

    renderer, (table, body) = (
        pyrender.OffscreenRenderer(*SIZE),
        (pyrender.Scene(ambient_light=[0.2] * 3) for _ in range(2)),
    )
    for scene, camera in ((table, AT_TABLE), (body, AT_BLOB)):
        scene.add(pyrender.PerspectiveCamera(np.radians(camera.fov)), pose=camera.world_from_camera.copy())
        scene.add(pyrender.DirectionalLight(intensity=3), pose=bn.transform(rotate=(-60, 20, 0)))
    table.add(mesh_of(TABLE.positions, TABLE.indices))
    things = [table.add(mesh_of(shape.positions, shape.indices), pose=next(POSES)) for shape in SHAPES]

    def still(scene: object = table) -> object:
        return renderer.render(scene, pyrender.RenderFlags.SHADOWS_DIRECTIONAL)

    def moving() -> object:
        for thing in things:
            table.set_pose(thing, next(POSES))
        return still()

    def deforming() -> object:
        node = body.add(mesh_of(next(WOBBLES), BLOB.indices))
        picture = still(body)
        body.remove_node(node)
        return picture

    return {"pyrender": {step.__name__: rate(endless(step), given.seconds) for step in (still, moving, deforming)}}


RENDERERS = {"burnish": with_burnish, "filament": with_filament, "pyrender": with_pyrender}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fox")
    parser.add_argument("env")
    parser.add_argument("--seconds", type=float, default=2, help="for each figure")
    parser.add_argument("--renderers", nargs="+", default=list(RENDERERS), choices=RENDERERS)
    given = parser.parse_args()
    if len(given.renderers) == 1:
        for name, rates in RENDERERS[given.renderers[0]](given).items():
            print(f"{name}: {json.dumps({case: round(value, 1) for case, value in rates.items()})}", flush=True)
        return
    for name in given.renderers:
        words = [given.fox, given.env, "--seconds", str(given.seconds), "--renderers", name]
        subprocess.run([sys.executable, Path(__file__), *words], check=False)


if __name__ == "__main__":
    main()
