"""`burnish doctor`: what this machine can render with."""

import argparse
import platform
import time

import numpy as np

from burnish import __version__
from burnish.errors import DeviceError
from burnish.gpu.adapters import CURE, adapters, choose
from burnish.gpu.drivers import broken_drivers
from burnish.rendering import render
from burnish.scene import Environment, PbrMaterial, Scene
from burnish.scene.shapes import Sphere

_TOLERANCE = 0.02


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", metavar="D", help="test this device instead of the best")


def run(arguments: argparse.Namespace) -> None:
    print(f"Burnish {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    print("Adapters:" if adapters() else "Adapters: none")
    for index, adapter in enumerate(adapters()):
        print(f"  {index}: {adapter}, driver {adapter.driver or 'unknown'}")
    for fault in broken_drivers():
        print(f"Broken driver: {fault}")
    chosen = choose(arguments.device)
    print(f"Chosen: {chosen}")
    started = time.perf_counter()
    error = _furnace_error(arguments.device)
    if not error <= _TOLERANCE:
        raise DeviceError(f"the test render is wrong by {error:.0%}. Try another adapter with --device. {CURE}")
    print(
        f"Test render: ok (a white sphere under white light, within {error:.1%}, {time.perf_counter() - started:.1f} s)"
    )
    if chosen.is_cpu:
        print("No GPU is in use. If there is one, install its Vulkan driver and the loader (libvulkan1).")


def _furnace_error(device: str | None) -> float:
    scene = Scene(environment=Environment.load("white"))
    scene.add(Sphere(), PbrMaterial(base_color=1))
    radiance = render(scene, size=32, passes=["radiance"], device=device).radiance
    covered = radiance[radiance[..., 3] == 1]
    return float(np.abs(covered - 1).max()) if len(covered) else 1.0
