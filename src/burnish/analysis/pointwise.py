"""The laws that single pairs of directions can break: finite, non-negative and reciprocal values."""

from collections.abc import Callable
from functools import cache

import numpy as np

from burnish.analysis.directions import direction, from_half_angles
from burnish.analysis.probe import Probe
from burnish.analysis.verdict import Verdict, highest, place

_ROUNDING = 1e-6  # how far under zero float32 may leave a value that is exactly zero
_ASYMMETRY = 0.005
_DARK = 0.01  # differences between darker values are measured against this, so that rounding does not count
_STEEPEST = np.cos(np.radians(89.001))  # past it, float32 cannot tell v·h from l·h


@cache
def _pairs() -> tuple[np.ndarray, np.ndarray]:
    """Light and view directions: the special cases, then seeded pairs near the mirror direction and anywhere."""
    random = np.random.default_rng(0)
    angles = np.array([0, 30, 60, 85, 89, 89.99])
    theta_l, theta_v, turn, phi = (grid.ravel() for grid in np.meshgrid(angles, angles, [0, 90, 180], [0, 90]))
    special = direction(theta_l, phi + turn), direction(theta_v, phi)
    theta_h, theta_d = 10 ** random.uniform(-2.5, 1.5, 800), random.uniform(0, 89, 800)
    near = from_half_angles(theta_h, theta_d, *random.uniform(0, 360, (2, 800)))
    anywhere = direction(random.uniform(0, 89, (2, 600)), random.uniform(0, 360, (2, 600)))
    lights, views = np.concatenate([special, near, anywhere], axis=1)
    above = (lights[:, 2] > 0) & (views[:, 2] > 0)
    return lights[above], views[above]


def check_pairs(probe: Probe) -> dict[str, Verdict]:
    lights, views = _pairs()
    lights, views = np.stack([lights, views]), np.stack([views, lights])
    lobes = probe.lobes(np.arange(len(probe.rows))[:, None, None], lights, views)
    channels = np.moveaxis(lobes.reshape(*lobes.shape[:3], 6), -1, 0).copy()  # channel, row, order, pair

    def at(row: int, order: int, pair: int) -> dict[str, object]:
        return place(probe, row, light=lights[order, pair], view=views[order, pair])

    verdicts = check_values(channels, at)
    finite = np.isfinite(channels)
    channels[~finite] = 0  # each fault is reported once, under its own law
    forth, back = np.moveaxis(channels[:3] + channels[3:], 2, 0)
    comparable = finite.all(axis=(0, 2)) & (lights[..., 2].min(axis=0) >= _STEEPEST)
    asymmetry = comparable * np.abs(forth - back) / np.maximum(np.maximum(np.abs(forth), np.abs(back)), _DARK)
    _, row, pair = index = highest(asymmetry)
    worst = float(asymmetry[index])
    verdicts["reciprocity"] = Verdict(
        worst <= _ASYMMETRY,
        worst,
        f"swapping light and view changes the value by up to {worst:.2%}",
        at(row, 0, pair),
        {"value": forth[:, row, pair], "swapped": back[:, row, pair]},
    )
    return verdicts


def check_values(channels: np.ndarray, at: Callable[..., dict[str, object]]) -> dict[str, Verdict]:
    """`finite` and `non_negative`. The first axis holds a value's channels, and `at` takes an index of the others."""
    finite = np.isfinite(channels)
    broken = int((~finite.all(axis=0)).sum())
    size = np.where(finite, np.abs(channels), np.inf)
    largest = highest(size)
    words = f"the largest value is {size[largest]:.4g}"
    if broken:
        words = f"{broken:,} of {finite[0].size:,} values are NaN or infinite"
    usable = np.where(finite, channels, 0)
    lowest = highest(-usable)
    least = float(usable[lowest]) + 0
    return {
        "finite": Verdict(not broken, float(size[largest]), words, at(*largest[1:])),
        "non_negative": Verdict(least >= -_ROUNDING, least, f"the least value is {least:.4g}", at(*lowest[1:])),
    }


def is_anisotropic(probe: Probe) -> np.ndarray:
    """For each row, whether turning both directions about the normal changes the value."""
    theta_h = np.geomspace(0.01, 30, 16)[:, None]
    lights, views = from_half_angles(theta_h, 40, 60, np.array([0, 50, 100]))
    values = probe.value(np.arange(len(probe.rows))[:, None, None], lights, views)
    return ~np.isclose(values, values[:, :, :1], rtol=0.01, atol=1e-4).all(axis=(1, 2, 3))
