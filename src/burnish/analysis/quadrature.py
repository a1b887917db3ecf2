"""Integrals over the hemisphere that resolve narrow lobes, without trusting the model's sampler.

The variable is the half vector, in polar form. Each azimuth is a spoke that runs from the normal to where the light
direction meets the horizon. Along it, Gauss nodes lie in bands that shrink geometrically toward the three places
where lobes are narrow: the normal (the mirror direction), the knee (retro-reflection) and the horizon. Round the
circle the rule is adaptive Simpson. That finds even the thinnest anisotropic ridge, because an elliptical lobe's
spoke integral falls off only as 1/Δφ² beside it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, Protocol

import numpy as np

from burnish.analysis.directions import NORMAL

_GAUSS_NODES = 5
_TOLERANCE = 1e-4  # for each arc, relative to the whole integral where that is over 1
_DEEPEST = 16
_MOST_ARCS = 256  # for each integral, on average; only noise needs more


class Integrand(Protocol):
    def spokes(self, of: str, nodes: np.ndarray, row: Any, given: np.ndarray, v: np.ndarray, **more: Any) -> np.ndarray:
        """…×2×3 integrals along spokes. See kernels/spoke.wgsl."""


def _graded(first: int, last: int) -> np.ndarray:
    return np.concatenate([[0], 1 / (1 + np.exp(-np.arange(first, last + 1.0))), [1]])


_INNER, _OUTER = _graded(-11, 5), _graded(-5, 4)
# Each edge is the fraction x + y × knee of a spoke's reach.
_EDGES = np.concatenate([np.outer(_INNER, [0, 1]), np.stack([_OUTER, 1 - _OUTER], axis=1)[1:]])
BANDS = len(_EDGES) - 1


def albedo(probe: Integrand, rows: np.ndarray, views: np.ndarray, pieces: int = 1) -> np.ndarray:
    """N×2×3: the integrals of the diffuse and specular lobes, with the cosine, over the light directions."""
    return _integrate(probe, "albedo", rows, views, 8, pieces).sum(axis=1).reshape(-1, 2, 3)


def projected_area(probe: Integrand, rows: np.ndarray) -> np.ndarray:
    """The integral of D (n·h) for each row."""
    return _integrate(probe, "distribution", rows, np.tile(NORMAL, (len(rows), 1)), sectors=8).sum(axis=1)[:, -1]


def bin_probabilities(probe: Integrand, rows: np.ndarray, views: np.ndarray, sectors: int, pieces: int) -> np.ndarray:
    """N×(sectors·BANDS): the integral of the sampler's density over each bin, with `pieces` Gauss rules a band."""
    return _integrate(probe, "density", rows, views, sectors, pieces).reshape(len(rows), -1)


def bin_of(lights: np.ndarray, view: np.ndarray, sectors: int) -> np.ndarray:
    """The bin of `bin_probabilities` that each light direction above the horizon falls in."""
    h = lights + view
    tau = np.hypot(h[:, 0], h[:, 1]) / (np.linalg.norm(h, axis=1) + h[:, 2])
    turn = np.arctan2(h[:, 1], h[:, 0]) - _azimuth(view)
    band = np.searchsorted(_EDGES[1:-1] @ [1, _knee(view)], tau / _reach(view, turn))
    return np.floor(turn * (sectors / (2 * np.pi))).astype(int) % sectors * BANDS + band


def _azimuth(views: np.ndarray) -> np.ndarray:
    return np.arctan2(views[..., 1], views[..., 0])


def _reach(views: np.ndarray, turn: np.ndarray | float) -> np.ndarray:
    """tan(θh/2) where the light direction sets, on the spoke that is `turn` radians from the view's azimuth."""
    toward = np.hypot(views[..., 0], views[..., 1]) * np.cos(turn)
    return np.tan(np.pi / 8 + np.arctan2(toward, views[..., 2]) / 4)


def _knee(views: np.ndarray) -> np.ndarray:
    """The fraction of the first spoke's reach at which l = v."""
    return np.maximum(np.hypot(views[..., 0], views[..., 1]) / (1 + views[..., 2]) / _reach(views, 0.0), 0.05)


@cache
def _nodes(pieces: int) -> np.ndarray:
    roots, shares = np.polynomial.legendre.leggauss(_GAUSS_NODES)
    points = ((np.arange(pieces)[:, None] + (roots + 1) / 2) / pieces).reshape(-1, 1)
    weights = np.tile(shares / (2 * pieces), pieces).reshape(-1, 1)
    widths = np.diff(_EDGES, axis=0)[:, None]
    return np.concatenate([_EDGES[:-1, None] + points * widths, weights * widths], axis=-1).astype(np.float32)


def _integrate(
    probe: Integrand, of: str, rows: np.ndarray, views: np.ndarray, sectors: int, pieces: int = 1
) -> np.ndarray:
    """N×sectors×K, where K counts the bands for a density, and otherwise the channels of both lobes."""
    nodes = _nodes(pieces)
    bounds = np.linspace(0, nodes.size // 4, BANDS + 1 if of == "density" else 2).astype(np.uint32)

    def spokes(job: np.ndarray, turn: np.ndarray) -> np.ndarray:
        view = views[job][:, None]
        phi = _azimuth(view) + turn
        reach = np.ones_like(turn) if of == "distribution" else _reach(view, turn)
        given = np.stack([np.cos(phi), np.sin(phi), reach], axis=-1)
        view, given = view[:, :, None], given[:, :, None]
        span = {"first_node": bounds[:-1], "end_node": bounds[1:]}
        sums = probe.spokes(of, nodes, rows[job][:, None, None], given, view, knee=_knee(view), **span)
        return sums[..., 1, 0] if of == "density" else sums.reshape(*turn.shape, 6)

    with np.errstate(all="ignore"):  # a model's infinities are for the laws to report
        return _round_the_circle(spokes, len(rows), sectors)


def _round_the_circle(spokes: Callable[[np.ndarray, np.ndarray], np.ndarray], count: int, sectors: int) -> np.ndarray:
    """Adaptive Simpson for `count` integrals at once. Each arc holds five samples, and is halved until they agree."""
    width = 2 * np.pi / sectors
    arcs = np.arange(count * sectors)  # the integral and sector that each arc belongs to
    starts = arcs % sectors * width
    four = spokes(arcs // sectors, starts[:, None] + width * np.arange(4) / 4).astype(np.float64)
    samples = np.concatenate([four, four[arcs - arcs % sectors + (arcs + 1) % sectors, :1]], axis=1)
    sums = np.zeros((count * sectors, samples.shape[-1]))
    for depth in range(_DEEPEST + 1):
        fine = np.einsum("asc,s->ac", samples, np.array([1, 4, 2, 4, 1]) * width / 12)
        coarse = np.einsum("asc,s->ac", samples, np.array([1, 0, 4, 0, 1]) * width / 6)
        whole = np.bincount(arcs // sectors, np.abs(fine).max(axis=1), count)
        whole += np.abs(sums).max(axis=1).reshape(count, sectors).sum(axis=1)
        # Two rules can agree by chance with a ridge between their samples, so a steep arc is halved regardless.
        highest = samples.max(axis=1)
        doubt = np.maximum(np.abs(fine - coarse), np.where(highest > 6 * samples.min(axis=1), highest * width / 8, 0))
        halve = doubt.max(axis=1) > _TOLERANCE * np.maximum(whole, 1)[arcs // sectors]
        halve &= depth < _DEEPEST and halve.sum() < _MOST_ARCS * count
        np.add.at(sums, arcs[~halve], fine[~halve])
        if not halve.any():
            break
        arcs, starts = arcs[halve], starts[halve]
        nine = np.empty((len(arcs), 9, samples.shape[-1]))
        nine[:, ::2] = samples[halve]
        nine[:, 1::2] = spokes(arcs // sectors, starts[:, None] + width * np.arange(1, 8, 2) / 8)
        width /= 2
        arcs, starts = np.tile(arcs, 2), np.concatenate([starts, starts + width])
        samples = np.concatenate([nine[:, :5], nine[:, 4:]])
    return sums.reshape(count, sectors, -1)
