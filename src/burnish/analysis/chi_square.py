"""Pearson's test that a model's sampler draws directions with the density that it claims."""

import math

import numpy as np

from burnish.analysis import quadrature
from burnish.analysis.directions import direction, dot
from burnish.analysis.probe import Probe
from burnish.analysis.verdict import Verdict, place

_SIGNIFICANCE = 1e-4  # the chance that a right sampler fails any one of a check's trials
_VIEWS = direction([40, 80, 0, 62], [20, 115, 0, 250])
_MOST_TRIALS = 64
_SAMPLES_IN_ALL = 400_000
_LEAST_SAMPLES = 40_000
_SECTORS = 12
_LEAST_EXPECTED = 20  # sparser bins are pooled


def check_sampling(probe: Probe) -> Verdict:
    trials = np.arange(min(max(len(probe.rows), len(_VIEWS)), _MOST_TRIALS))
    rows = trials * len(probe.rows) // len(trials)
    random = np.random.default_rng(0)
    views = _VIEWS[random.permutation(trials) % len(_VIEWS)]
    count = max(_SAMPLES_IN_ALL // len(trials), _LEAST_SAMPLES)
    rough, fine = (count * quadrature.bin_probabilities(probe, rows, views, _SECTORS, pieces) for pieces in (1, 2))
    results = []
    for trial in trials:
        lights = probe.sample(rows[trial], random.random((count, 3), np.float32), views[trial]).astype(np.float64)
        results.append(_trial(lights, views[trial], fine[trial], fine[trial] - rough[trial]))
    trial = min(trials, key=lambda index: results[index][0])
    p_value, summary = results[trial]
    limit = _SIGNIFICANCE / len(trials)
    details = {"limit": limit, "trials": len(trials), "samples": count}
    return Verdict(p_value >= limit, p_value, summary, place(probe, rows[trial], view=views[trial]), details)


def _trial(lights: np.ndarray, view: np.ndarray, expected: np.ndarray, uncertainty: np.ndarray) -> tuple[float, str]:
    """The p-value, and words for it. What falls under the horizon shares one bin, whatever density is claimed there."""
    lost = lights[:, 2] <= 0
    if not (lost | (np.abs(dot(lights, lights) - 1) < 0.01)).all():
        return 0.0, "`sample` returns directions that are not of unit length"
    if not np.isfinite(expected).all():
        return 0.0, "`pdf` is not finite"
    observed = np.bincount(quadrature.bin_of(lights[~lost], view, _SECTORS), minlength=len(expected))
    dense = expected >= _LEAST_EXPECTED

    def pooled(counts: np.ndarray, total: int) -> np.ndarray:
        return np.concatenate([counts[dense], [counts[~dense].sum(), total - counts.sum()]])

    wanted = pooled(expected, len(lights))
    # The quadrature's own error counts as variance, so that a density with an edge is not blamed for it.
    variance = np.maximum(wanted, _LEAST_EXPECTED) + pooled(uncertainty, 0) ** 2
    statistic = float(((pooled(observed, len(lights)) - wanted) ** 2 / variance).sum())
    p_value = _survival(statistic, len(wanted) - 1)
    return p_value, f"the least p-value is {p_value:.2g} (χ² = {statistic:.0f} over {len(wanted)} bins)"


def _survival(statistic: float, freedom: int) -> float:
    """The chance of a χ² at least this large, by Wilson and Hilferty's cube root."""
    spread = 2 / (9 * freedom)
    return 0.5 * math.erfc(((statistic / freedom) ** (1 / 3) - 1 + spread) / math.sqrt(2 * spread))
