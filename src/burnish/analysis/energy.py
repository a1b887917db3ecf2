"""The laws that are integrals: no more light out than in, and microfacets that add up to the surface."""

from collections.abc import Sequence

import numpy as np

from burnish.analysis import quadrature
from burnish.analysis.directions import direction
from burnish.analysis.pointwise import is_anisotropic
from burnish.analysis.probe import Probe
from burnish.analysis.sweep import variations, whites
from burnish.analysis.verdict import Verdict, highest, place
from burnish.parameters import Parameter

MOST_ALBEDO = 1.01
STEEPEST_VIEW = 89.0

_AREA_ERROR = 0.01
_ANGLES = (0.0, 30.0, 50.0, 65.0, 75.0, 82.0, 86.0, STEEPEST_VIEW)
_AZIMUTHS = (0.0, 45.0, 90.0, 135.0)
_CLIMBS = 3


def check_energy(probe: Probe, free: Sequence[Parameter]) -> Verdict:
    """Try every row at a few views, then climb from the brightest: through the parameters, then through the angle."""
    views = [
        (row, theta, phi)
        for row, anisotropic in enumerate(is_anisotropic(probe))
        for theta in _ANGLES
        for phi in (_AZIMUTHS if anisotropic and theta else _AZIMUTHS[:1])
    ]
    rows, thetas, phis = map(np.array, zip(*views, strict=True))
    albedos = _brightest_channel(probe, rows, thetas, phis)

    white = whites(free).items()
    is_white = np.array([white <= row.items() for row in probe.rows])[rows]
    darkest = np.argmin(np.where(is_white & np.isfinite(albedos), albedos, np.inf))
    loss = float(np.maximum(1 - albedos[darkest], 0))
    details = {"limit": MOST_ALBEDO, "loss": loss}
    loss_where = place(probe, rows[darkest], view=direction(thetas[darkest], phis[darkest]))

    top = np.argmax(albedos)
    worst, where = _climb(Probe(probe.model, [probe.rows[rows[top]]]), free, thetas[top], phis[top])
    summary = f"the albedo reaches {worst:.4f}; the greatest loss is {loss:.1%}"
    return Verdict(worst <= MOST_ALBEDO, worst, summary, where, details | {"loss_where": loss_where})


def _climb(probe: Probe, free: Sequence[Parameter], theta: float, phi: float) -> tuple[float, dict[str, object]]:
    for _ in range(_CLIMBS if free else 0):
        rows = [probe.rows[0], *variations(probe.rows[0], free)]
        albedos = _brightest_channel(Probe(probe.model, rows), np.arange(len(rows)), theta, phi)
        if not albedos.max() > albedos[0] + 1e-4:
            break
        probe = Probe(probe.model, [rows[np.argmax(albedos)]])
    nearest = _ANGLES.index(theta)
    thetas = np.interp(np.linspace(nearest - 1, nearest + 1, 11), range(len(_ANGLES)), _ANGLES)
    albedos = _brightest_channel(probe, np.zeros(len(thetas), int), thetas, phi)
    top = np.argmax(albedos)
    return float(albedos[top]), place(probe, 0, view=direction(thetas[top], phi))


def _brightest_channel(
    probe: Probe, rows: np.ndarray, theta: np.ndarray | float, phi: np.ndarray | float
) -> np.ndarray:
    views = np.broadcast_to(direction(theta, phi), (len(rows), 3))
    return quadrature.albedo(probe, rows, views).sum(axis=1).max(axis=1)


def check_distribution(probe: Probe) -> Verdict:
    areas = quadrature.projected_area(probe, np.arange(len(probe.rows)))
    (row,) = highest(np.abs(areas - 1))
    worst = float(areas[row])
    return Verdict(abs(worst - 1) <= _AREA_ERROR, worst, f"D (n·h) integrates to {worst:.4f}", place(probe, row))
