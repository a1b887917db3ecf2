"""What every renderer's driver shares: the arguments, the orbit and the stopwatch. Run by views.py."""

import argparse
import json
import resource
import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from PIL import Image

FOV = 40.0

Views = Callable[[Iterable[np.ndarray]], Iterator[np.ndarray]]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("model")
    parser.add_argument("env")
    parser.add_argument("--size", type=int, required=True)
    parser.add_argument("--views", type=int, required=True)
    parser.add_argument("--picture", required=True)
    parser.add_argument("--quality", default="default")
    return parser.parse_args()


def eyes(bounds: np.ndarray, count: int) -> np.ndarray:
    """One turn, a quarter of a radian above the horizon, at 1.2 diagonals of the model's box."""
    turns = 0.5 + np.linspace(0, 2 * np.pi, count + 1)
    lift = np.full_like(turns, 0.25)
    directions = np.stack([np.sin(turns) * np.cos(lift), np.sin(lift), np.cos(turns) * np.cos(lift)], 1)
    return bounds.mean(0) + directions * 1.2 * np.linalg.norm(bounds[1] - bounds[0])


def measure(given: argparse.Namespace, bounds: np.ndarray, views: Views, device: str) -> None:
    """Save the first view, which is the warm-up, then time the rest as they arrive as arrays."""
    first, *rest = eyes(np.asarray(bounds, float), given.views)
    (picture,) = views([first])
    Image.fromarray(np.ascontiguousarray(picture)).save(given.picture)
    saved_at = time.time()
    started, started_cpu = time.perf_counter(), time.process_time()
    count = sum(picture.shape[0] == given.size for picture in views(rest))
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - started_cpu
    figures = {
        "saved_at": saved_at,
        "views_per_s": count / seconds,
        "cpu_ms": 1e3 * cpu_seconds / max(count, 1),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "device": device,
    }
    print(json.dumps(figures))
