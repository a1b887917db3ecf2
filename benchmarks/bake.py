"""Time, memory and error of `burnish bake`, beside cmgen when it is on the PATH.

python benchmarks/bake.py park.hdr sunrise.exr [--texels 400] [--skip time errors memory]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import burnish as bn
from burnish.images import read_image, write_image
from burnish.images.sphere import FACES, resize_panorama

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from cube_reference import level_error, read_ktx2

BURNISH = [sys.executable, "-m", "burnish", "bake"]
CMGEN = shutil.which("cmgen")
PANORAMA_FROM_CMGEN = np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])
RUNS = 3


def measure(command):
    """Seconds of wall clock and of CPU, and peak megabytes."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def times(path, scratch):
    commands = {"burnish": [*BURNISH, path, "-o", scratch / "ours"]}
    if CMGEN:
        commands["cmgen"] = [CMGEN, "-q", "-f", "ktx", "-x", scratch / "theirs", path]
    for name, command in commands.items():
        wall, cpu, _ = np.median([measure(command) for _ in range(RUNS)], axis=0)
        print(f"{name}, whole command: {wall:.2f} s ({cpu:.2f} s of CPU)")
    environment = bn.Environment.load(path)
    for preview in (True, False):
        laps = []
        for _ in range(1 + 2 * RUNS):
            start = time.perf_counter()
            bn.bake(environment, scratch / "ours", preview=preview)
            laps.append(time.perf_counter() - start)
        print(f"warm, from pixels to files, preview={preview}: {1000 * statistics.median(laps[1:]):.0f} ms")


def errors(path, scratch, texels):
    environment = bn.Environment.load(path)
    roughness = bn.bake(environment, scratch / "ours", preview=False)["roughness"]
    results = {"burnish": (read_ktx2(scratch / "ours/specular.ktx2"), roughness, None)}
    if CMGEN:
        plain = scratch / f"{path.stem}.exr"  # cmgen cannot read every compression
        write_image(plain, environment.pixels)
        measure([CMGEN, "-q", "-f", "exr", f"--ibl-ld={scratch / 'faces'}", plain])
        folder = scratch / "faces" / path.stem
        levels = [
            np.array([read_image(folder / f"m{i}_{face}.exr")[..., :3] for face in FACES], float) for i in range(5)
        ]
        results["cmgen"] = levels, 1 - np.sqrt(1 - np.arange(5) / 4), PANORAMA_FROM_CMGEN
    for name, (levels, roughness, turn) in results.items():
        pairs = zip(levels[1:], roughness[1:], strict=True)
        cells = [f"{r:.2f}: {level_error(cube, environment.pixels, r, texels, turn):.2%}" for cube, r in pairs]
        print(f"{path.name}, {name}, error by roughness: {', '.join(cells)}")


def memory(path, scratch):
    # Made in another process, since a child's peak starts from its parent's.
    measure([sys.executable, __file__, path, "--enlarge-to", scratch / "8k.hdr"])
    wall, _, megabytes = measure([*BURNISH, scratch / "8k.hdr", "-o", scratch / "ours", "--extract-sun"])
    print(f"8k source, --extract-sun: {megabytes:.0f} MB, {wall:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panoramas", nargs="+", type=Path, help="the first is timed; all are scored")
    parser.add_argument("--texels", type=int, default=400, help="texels of each level that are checked")
    parser.add_argument("--skip", nargs="+", default=[], choices=["time", "errors", "memory"])
    parser.add_argument("--enlarge-to", type=Path, help="only write the first panorama at 8192×4096")
    arguments = parser.parse_args()
    first = arguments.panoramas[0]
    warnings.simplefilter("ignore", bn.BurnishWarning)
    if arguments.enlarge_to:
        write_image(arguments.enlarge_to, resize_panorama(bn.Environment.load(first).pixels, 4096))
        return
    with TemporaryDirectory() as folder:
        if "memory" not in arguments.skip:
            memory(first, Path(folder))
        if "time" not in arguments.skip:
            times(first, Path(folder))
        for path in [] if "errors" in arguments.skip else arguments.panoramas:
            errors(path, Path(folder), arguments.texels)


if __name__ == "__main__":
    main()
