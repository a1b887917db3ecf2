"""Time the BRDF lab, warm, against the same formula in NumPy: `python benchmarks/brdf.py`."""

import time

import numpy as np

import burnish as bn
from burnish.analysis import curves
from burnish.analysis.directions import direction
from burnish.brdf import BUILT_IN
from burnish.gpu import open_device

PAIRS = 1_000_000


def seconds(work, repeats=3):
    """The best wall-clock and CPU time of a few runs, after one that compiles."""
    work()
    runs = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    return "{:.3f} ({:.3f})".format(*np.min(runs, axis=0))


def numpy_cook_torrance(l, v, color=(0.8, 0.8, 0.8), roughness=0.5):
    h = (l + v) / np.linalg.norm(l + v, axis=1, keepdims=True)
    a2, k = roughness**4, (roughness + 1) ** 2 / 8
    d = a2 / (np.pi * (h[:, 2:] ** 2 * (a2 - 1) + 1) ** 2)
    visibility = 0.25 / ((l[:, 2:] * (1 - k) + k) * (v[:, 2:] * (1 - k) + k))
    f = 0.04 + 0.96 * (1 - (v * h).sum(axis=1, keepdims=True)) ** 5
    return d * visibility * f + (1 - f) * np.array(color) / np.pi


def main():
    random = np.random.default_rng(0)
    lights, views = direction(random.uniform(0, 90, (2, PAIRS)), random.uniform(0, 360, (2, PAIRS)))
    jobs = {
        "a million pairs": lambda brdf: brdf.evaluate(lights, views),
        "albedo curve": curves.albedo_curve,
        "check, fixed": lambda brdf: brdf.check(sweep=False),
        "check, swept": lambda brdf: brdf.check(),
    }
    print(f"{open_device().adapter}; seconds of wall clock (and of CPU)")
    print(f"{'':<14}", *(f"{job:>16}" for job in jobs))
    for name in BUILT_IN:
        brdf = bn.Brdf(name)
        times = [seconds(lambda: job(brdf), 1 if "swept" in title else 3) for title, job in jobs.items()]  # noqa: B023
        print(f"{name:<14}", *(f"{figure:>16}" for figure in times))
    print(f"{'NumPy, GGX':<14}", f"{seconds(lambda: numpy_cook_torrance(lights, views)):>16}")


if __name__ == "__main__":
    main()
