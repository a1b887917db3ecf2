"""Invert instances' transforms, so that rays can be taken into their meshes' spaces."""

from dataclasses import dataclass

import numpy as np

_THINNEST = 1e-9  # of the longest axis: what a flattened axis is given, which float32 cannot tell from nothing
_MOST_SKEW = 10.0  # the factor by which an inverse may magnify rounding
_NEXT, _LAST = [1, 2, 0], [2, 0, 1]
_COFACTOR_TERMS = np.array(
    [
        [[3 * r + c for r in rows] for c in columns]
        for rows, columns in [(_NEXT, _NEXT), (_LAST, _LAST), (_NEXT, _LAST), (_LAST, _NEXT)]
    ]
)


@dataclass(frozen=True)
class Inverses:
    """The arrays have the instances along their last axis."""

    rows: np.ndarray  # 3×3×N; of no use where `is_skewed` or `is_collapsed`
    is_skewed: np.ndarray  # the axes lie nearly in a plane, and not because one is short
    is_collapsed: np.ndarray  # to a line or a point
    is_mirrored: np.ndarray


def inverses_of(linear: np.ndarray) -> Inverses:
    """For 3×3×N float64 matrices."""
    lengths = np.sqrt(np.add.reduce(linear * linear))
    least = _THINNEST * np.maximum.reduce(lengths)
    is_short = lengths <= least
    if np.count_nonzero(is_short):
        normals = _adjugates(linear).swapaxes(0, 1)
        linear = np.where(is_short, normals * (least / (np.sqrt(np.square(normals).sum(0)) + 1e-300)), linear)
        lengths = np.maximum(lengths, least)
    adjugates = _adjugates(linear)
    determinants = np.vecdot(adjugates[0].T, linear[:, 0].T)
    is_odd = np.abs(determinants) * _MOST_SKEW <= np.multiply.reduce(lengths)
    if not np.count_nonzero(is_odd):
        return Inverses(adjugates / determinants, is_odd, is_odd, determinants < 0)
    is_collapsed = is_odd & (is_short.sum(0) > 1)
    return Inverses(
        adjugates / np.where(is_odd, 1, determinants), is_odd & ~is_collapsed, is_collapsed, determinants < 0
    )


def _adjugates(linear: np.ndarray) -> np.ndarray:
    a, b, c, d = linear.reshape(9, -1).take(_COFACTOR_TERMS, 0)
    return a * b - c * d
