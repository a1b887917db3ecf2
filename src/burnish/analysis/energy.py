"""The laws that are integrals: no more light out than in, and microfacets that add up to the surface."""

from collections.abc import Sequence
from typing import Any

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
ANGLES = (0.0, 30.0, 50.0, 65.0, 75.0, 82.0, 86.0, STEEPEST_VIEW)

_AREA_ERROR = 0.01
_AZIMUTHS = (0.0, 45.0, 90.0, 135.0)
_CLIMBS = 3


def check_energy(probe: Probe, free: Sequence[Parameter]) -> Verdict:
    """Try every row at a few views, then climb from the brightest: through the parameters, then through the angle."""
    views = [
        (row, theta, phi)
        for row, anisotropic in enumerate(is_anisotropic(probe))
        for theta in ANGLES
        for phi in (_AZIMUTHS if anisotropic and theta else _AZIMUTHS[:1])
    ]
    rows, thetas, phis = map(np.array, zip(*views, strict=True))
    albedos = _brightest_channel(probe, rows, thetas, phis)

    # What a row transmits is not lost, so transmission.py takes its loss.
    is_opaque = np.array([not probe.model.transmits_with(row) for row in probe.rows])
    comparable = np.where((whiteness(probe, free) & is_opaque)[rows] & np.isfinite(albedos), albedos, np.inf)
    darkest = np.argmin(comparable)
    loss_where = place(probe, rows[darkest], view=direction(thetas[darkest], phis[darkest]))

    top = np.argmax(albedos)
    worst, where = _climb(Probe(probe.model, [probe.rows[rows[top]]]), free, thetas[top], phis[top])
    return energy_verdict(worst, where, comparable[darkest], loss_where)


def whiteness(probe: Probe, free: Sequence[Parameter]) -> np.ndarray:
    """For each row, whether its swept colours are white, so that what it does not scatter is the model's loss."""
    white = whites(free).items()
    return np.array([white <= row.items() for row in probe.rows])


def energy_verdict(
    most: float, where: dict[str, Any], least: float, loss_where: dict[str, Any], **details: Any
) -> Verdict:
    most, loss = float(most), float(np.maximum(1 - least, 0))
    summary = f"the albedo reaches {most:.4f}; the greatest loss is {loss:.1%}"
    details |= {"limit": MOST_ALBEDO, "loss": loss, "loss_where": loss_where}
    return Verdict(most <= MOST_ALBEDO, most, summary, where, details)


def merged_energy(*verdicts: Verdict) -> Verdict:
    brightest = min(verdicts, key=lambda verdict: (verdict.holds, -verdict.worst))
    darkest = max((verdict.details for verdict in verdicts), key=lambda details: details["loss"])
    shares = {name: brightest.details[name] for name in ("reflected", "transmitted") if name in brightest.details}
    return energy_verdict(brightest.worst, brightest.where, 1 - darkest["loss"], darkest["loss_where"], **shares)


def _climb(probe: Probe, free: Sequence[Parameter], theta: float, phi: float) -> tuple[float, dict[str, object]]:
    for _ in range(_CLIMBS if free else 0):
        rows = [probe.rows[0], *variations(probe.rows[0], free)]
        albedos = _brightest_channel(Probe(probe.model, rows), np.arange(len(rows)), theta, phi)
        if not albedos.max() > albedos[0] + 1e-4:
            break
        probe = Probe(probe.model, [rows[np.argmax(albedos)]])
    nearest = ANGLES.index(theta)
    thetas = np.interp(np.linspace(nearest - 1, nearest + 1, 11), range(len(ANGLES)), ANGLES)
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
