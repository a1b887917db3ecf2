"""Specks: fragments with next to no weight, far from everything else. Scans and careless exports have them."""

import numpy as np

from burnish.geometry.vectors import at_corners, cross, dot, runs

_AREA_SHARE = 0.002  # at each end of each axis, this share of the surface may be specks
_POINT_SHARE = 0.02  # a stray point counts as much as any other, so the share must be larger
_GAP = 2  # from the rest to a speck, in sizes of the rest
_SAMPLE = 2048


def far_specks(low: np.ndarray, high: np.ndarray, weights: np.ndarray, share: float = _AREA_SHARE) -> np.ndarray:
    """Which of N boxes are specks."""
    start, end = _reach(low, high, weights, share)
    return np.logical_or.reduce((high < start) | (low > end), axis=1)


def body_vertices(positions: np.ndarray, indices: np.ndarray) -> np.ndarray | None:
    """The vertices of the triangles, lines or points that are not specks, or None if no vertex lies far off."""
    share = _AREA_SHARE if indices.shape[1] == 3 else _POINT_SHARE
    sample = indices[:: len(indices) // _SAMPLE + 1]
    start, end = _reach(*_weighed_boxes(positions, sample), share)
    if all(
        first <= axis.min() and axis.max() <= last for first, axis, last in zip(start, positions.T, end, strict=True)
    ):
        return None
    is_kept = np.zeros(len(positions), bool)
    is_kept[indices[~far_specks(*_weighed_boxes(positions, indices), share)]] = True
    return np.flatnonzero(is_kept)


def _reach(low: np.ndarray, high: np.ndarray, weights: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The corners of the box beyond which specks lie."""
    start = np.array([_quantile(axis, weights, share) for axis in low.T], np.float64)
    end = -np.array([_quantile(-axis, weights, share) for axis in high.T], np.float64)
    gap = _GAP * (end - start).max() if weights.any() and (end > start).any() else np.inf
    return start - gap, end + gap


def _quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = np.argsort(values)
    below = np.cumsum(weights[order])
    return values[order[np.searchsorted(below, share * below[-1])]]


def _weighed_boxes(positions: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each primitive's box, and its weight: a triangle's area, a line's length, and 1 for a point."""
    (low, high), weights = np.empty((2, 3, len(indices)), np.float32), np.ones(len(indices))
    for run in runs(len(indices)):
        corners = at_corners(positions, indices[run])
        low[:, run], high[:, run] = corners.min(1), corners.max(1)
        if indices.shape[1] > 1:
            span = corners[:, 1] - corners[:, 0]
            span = cross(span, corners[:, 2] - corners[:, 0]) if indices.shape[1] == 3 else span
            weights[run] = np.sqrt(dot(span, span))
    return low.T, high.T, weights
