"""Pearson's test that a model's sampler draws directions with the density that it claims."""

import math
from collections.abc import Callable
from typing import Any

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
    rough, fine = (count * probabilities(probe, rows, views, pieces) for pieces in (1, 2))
    results = []
    for each in trials:
        lights = probe.sample(rows[each], random.random((count, 3), np.float32), views[each]).astype(np.float64)
        results.append(trial([(lights, views[each])], count, fine[each], fine[each] - rough[each]))
    return least_likely(results, count, lambda each: place(probe, rows[each], view=views[each]))


def probabilities(integrand: quadrature.Integrand, rows: np.ndarray, views: np.ndarray, pieces: int) -> np.ndarray:
    return quadrature.bin_probabilities(integrand, rows, views, _SECTORS, pieces)


def least_likely(results: list[tuple[float, str]], count: int, at: Callable[[int], dict[str, Any]]) -> Verdict:
    worst = min(range(len(results)), key=lambda index: results[index][0])
    p_value, summary = results[worst]
    limit = _SIGNIFICANCE / len(results)
    return Verdict(
        p_value >= limit, p_value, summary, at(worst), {"limit": limit, "trials": len(results), "samples": count}
    )


def trial(
    hemispheres: list[tuple[np.ndarray, np.ndarray]], count: int, expected: np.ndarray, uncertainty: np.ndarray
) -> tuple[float, str]:
    """The p-value of `count` samples, and words for it. Each hemisphere has light directions, and the view of its bins.

    Samples that lie in no hemisphere share one bin, whatever density is claimed for them.
    """
    kept = [(lights[~(lights[:, 2] <= 0)], view) for lights, view in hemispheres]  # a NaN is kept, to be reported
    if not all((np.abs(dot(lights, lights) - 1) < 0.01).all() for lights, _ in kept):
        return 0.0, "the sampler returns directions that are not of unit length"
    if not np.isfinite(expected).all():
        return 0.0, "the density is not finite"
    bins = [quadrature.bin_of(lights, view, _SECTORS) for lights, view in kept]
    observed = np.concatenate([np.bincount(each, minlength=len(expected) // len(bins)) for each in bins])
    dense = expected >= _LEAST_EXPECTED

    def pooled(counts: np.ndarray, total: int) -> np.ndarray:
        return np.concatenate([counts[dense], [counts[~dense].sum(), total - counts.sum()]])

    wanted = pooled(expected, count)
    # The quadrature's own error counts as variance, so that a density with an edge is not blamed for it.
    variance = np.maximum(wanted, _LEAST_EXPECTED) + pooled(uncertainty, 0) ** 2
    statistic = float(((pooled(observed, count) - wanted) ** 2 / variance).sum())
    p_value = _survival(statistic, len(wanted) - 1)
    return p_value, f"the least p-value is {p_value:.2g} (χ² = {statistic:.0f} over {len(wanted)} bins)"


def _survival(statistic: float, freedom: int) -> float:
    """The chance of a χ² at least this large, by Wilson and Hilferty's cube root."""
    spread = 2 / (9 * freedom)
    return 0.5 * math.erfc(((statistic / freedom) ** (1 / 3) - 1 + spread) / math.sqrt(2 * spread))
