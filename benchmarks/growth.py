"""How memory grows with the length of a stream, and time with the number of instances.

    python benchmarks/growth.py frames models instances [--share 0.1]

`frames` moves, deforms, recolours, relights, adds and removes in each of 10,000 frames. `models` draws 1,000 textured
models, each once. Both print the process's memory in MB at each tenth of the run, and on an NVIDIA card its memory too.
`instances` prints the milliseconds of a 512² frame of 10,000 and of 100,000 boxes.
"""

import argparse
import math
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import burnish as bn

RANDOM = np.random.default_rng(0)
CAMERA = bn.Camera.look_at((0, 4, 6), (0, 0.3, 0))

Steps = Iterator[tuple[bn.Scene, bn.Camera]]


def anywhere() -> np.ndarray:
    return bn.transform(RANDOM.uniform((-2, 0.4, -2), (2, 1, 2)), RANDOM.uniform(0, 360, 3), 0.7)


def changing_frames(count: int) -> Steps:
    scene, ball, box = bn.Scene(environment=bn.Environment.load("studio")), bn.Sphere(), bn.Box()
    scene.add(bn.Plane(8))
    lamp, blob, visitor = scene.add(bn.DirectionalLight()), scene.add(ball), scene.add(box)
    for index in range(count):
        blob.mesh, blob.transform = ball.deformed(ball.positions * RANDOM.uniform(0.8, 1.2, 3)), anywhere()
        scene.environment.rotation, lamp.direction = index % 360, (RANDOM.normal(), -2, 1)
        if index % 10 == 0:
            scene.remove(visitor)
            visitor = scene.add(box, bn.PbrMaterial(base_color=RANDOM.random(3)), anywhere())
        yield scene, CAMERA


def different_models(count: int) -> Steps:
    studio = bn.Environment.load("studio")
    for _ in range(count):
        scene, texture = bn.Scene(environment=studio), RANDOM.integers(0, 256, (256, 256, 3), np.uint8)
        scene.add(bn.Sphere(1.5, int(RANDOM.integers(16, 48))), bn.PbrMaterial(base_color_map=texture), anywhere())
        yield scene, CAMERA


def megabytes(adapter: str) -> str:
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20
    if "NVIDIA" not in adapter:
        return str(resident)
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return f"{resident}+{subprocess.check_output(query, text=True).split()[0]}"


def follow_memory(steps: Callable[[int], Steps], count: int) -> None:
    with bn.Renderer() as renderer:
        frames, every = renderer.render_frames(steps(count), size=128), max(count // 10, 1)
        sizes = [megabytes(renderer.adapter) for number, _ in enumerate(frames, 1) if number % every == 0]
        print(f"{count:,} {steps.__name__.replace('_', ' ')}, {renderer.adapter}:", *sizes, flush=True)


def time_instances(count: int) -> None:
    side, box, material = math.isqrt(count), bn.Box(), bn.PbrMaterial()
    places = [bn.transform((1.5 * (index % side), 0, 1.5 * (index // side))) for index in range(count)]
    scene = bn.Scene(environment=bn.Environment.load("studio"))
    camera = bn.Camera.look_at((2 * side, 1.5 * side, 2.5 * side), (0.75 * side, 0, 0.75 * side))
    started = time.perf_counter()
    things = [scene.add(box, material, place) for place in places]
    figures = {"adding": time.perf_counter() - started}
    with bn.Renderer() as renderer:
        for name, moved, repeats in (("first", 0, 1), ("still", 0, 5), ("one moved", 1, 3), ("all moved", count, 1)):
            seconds = []
            for _ in range(repeats):
                lift, started = bn.transform((0, RANDOM.random() / 10, 0)), time.perf_counter()
                for thing in things[:moved]:
                    thing.transform = lift @ thing.transform
                renderer.render(scene, camera, size=512)
                seconds.append(time.perf_counter() - started)
            figures[name] = statistics.median(seconds)
        listed = ", ".join(f"{name} {1000 * value:.1f}" for name, value in figures.items())
        print(f"{count:,} instances, {renderer.adapter}: {listed}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", choices=("frames", "models", "instances"))
    parser.add_argument("--share", type=float, default=1, help="of each count, for a shorter run")
    given = parser.parse_args()
    if "frames" in given.cases:
        follow_memory(changing_frames, round(10_000 * given.share))
    if "models" in given.cases:
        follow_memory(different_models, round(1_000 * given.share))
    for count in (10_000, 100_000) if "instances" in given.cases else ():
        time_instances(round(count * given.share))


if __name__ == "__main__":
    main()
