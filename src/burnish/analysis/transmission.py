"""The laws over the whole sphere, for the rows that transmit: as thin walls, and as solids from both sides."""

from itertools import product
from typing import Any

import numpy as np

from burnish.analysis import chi_square
from burnish.analysis.directions import direction
from burnish.analysis.energy import ANGLES, energy_verdict, whiteness
from burnish.analysis.pointwise import check_values
from burnish.analysis.probe import Probe
from burnish.analysis.sphere import BOUNDARIES, Sphere
from burnish.analysis.verdict import Verdict, place
from burnish.parameters import Parameter

_AZIMUTHS = (0.0, 60.0, 105.0)
_MOST_CASES = 360
_SUSPECTS = 12
_MOST_TRIALS = 18
_SAMPLES = 40_000


def check_transmission(probe: Probe, free: list[Parameter]) -> dict[str, Verdict]:
    """`probe` holds only rows that transmit."""
    cases = _cases(probe)
    verdicts = _check_values(cases) | {"energy": _check_energy(cases, free)}
    if probe.model.defines("sample_sphere") or probe.model.defines("sample"):
        verdicts["sampling"] = _check_sampling(cases)
    return verdicts


def _cases(probe: Probe) -> Sphere:
    """The first row at every boundary and angle, then a seeded choice of the other rows'."""
    grid = np.array(list(product(range(len(probe.rows)), range(len(BOUNDARIES)), range(len(ANGLES)))))
    random, first = np.random.default_rng(0), len(BOUNDARIES) * len(ANGLES)
    rows, boundaries, angles = np.concatenate([grid[:first], random.permutation(grid[first:])])[:_MOST_CASES].T
    return Sphere(probe, rows, boundaries, direction(np.take(ANGLES, angles), random.choice(_AZIMUTHS, len(rows))))


def _place(cases: Sphere, case: int, **light: np.ndarray) -> dict[str, Any]:
    where = place(cases.probe, cases.rows[case], **light, view=cases.views[case])
    return where | {"boundary": BOUNDARIES[cases.boundaries[case]]}


def _check_values(cases: Sphere) -> dict[str, Verdict]:
    """At the two delta lobes, at the peaks that a rough surface has there, and all round."""
    peaks = np.stack([cases.views * [-1, -1, 1], -cases.passing_views()])
    theta = np.array([0, 30, 60, 85, 89.99])
    around = direction(np.r_[theta, 180 - theta][:, None], np.arange(0, 360, 45)).reshape(-1, 1, 3)
    lights = np.concatenate([peaks, np.broadcast_to(around, (len(around), *cases.views.shape))])
    deltas = np.moveaxis(cases.deltas(), 1, 0)
    channels = np.concatenate([np.tile(deltas, 2), cases.values(lights)[0].reshape(*lights.shape[:2], 6)])
    lights = np.concatenate([peaks, lights])
    return check_values(np.moveaxis(channels, -1, 0), lambda each, case: _place(cases, case, light=lights[each, case]))


def _check_energy(cases: Sphere, free: list[Parameter]) -> Verdict:
    """A quick integral of every case finds the brightest and the darkest, which are then integrated finely."""
    quick = cases.albedos(pieces=1).sum(axis=1).max(axis=1)
    white = np.where(whiteness(cases.probe, free)[cases.rows] & np.isfinite(quick), quick, np.inf)
    darkest = int(np.argmin(white))
    suspects = cases.subset(np.r_[np.argsort(quick)[-_SUSPECTS:], darkest])
    sides = suspects.albedos(pieces=12)
    albedos = sides.sum(axis=1).max(axis=1)
    top = int(np.argmax(albedos))
    least = albedos[-1] if np.isfinite(white[darkest]) else np.inf
    shares = {"reflected": sides[top, 0], "transmitted": sides[top, 1]}
    return energy_verdict(albedos[top], _place(suspects, top), least, _place(cases, darkest), **shares)


def _check_sampling(cases: Sphere) -> Verdict:
    random = np.random.default_rng(0)
    chosen = random.permutation(len(cases.views))[:_MOST_TRIALS]
    trials = cases.subset(chosen)
    sides, jobs = trials.hemispheres(), np.arange(len(chosen))
    rough, fine = (
        _SAMPLES * np.hstack([chi_square.probabilities(side, jobs, side.centres, pieces) for side in sides])
        for pieces in (2, 4)
    )
    results = []
    for job in jobs:
        lights, density, _ = trials.subset(job).samples(random.random((_SAMPLES, 3), np.float32))
        spread = lights[(density > 0) & np.isfinite(density)].astype(np.float64)
        halves = [(spread * [1, 1, side.side], side.centres[job]) for side in sides]
        results.append(chi_square.trial(halves, _SAMPLES, fine[job], fine[job] - rough[job]))
    return chi_square.least_likely(results, _SAMPLES, lambda job: _place(trials, job))
