"""Which line segments only trace the edges of a mesh."""

import numpy as np

from burnish.geometry.vectors import columns, dot, position_keys, unit

_ALONG = 1 - 1e-5  # the cosine of a quarter of a degree, which allows for coordinates written with six decimals
_MOST_EDGES = 64  # tried at one vertex, so that the hub of a large fan costs no more than others


def traces_edges(positions: np.ndarray, segments: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """For each segment, whether it is a triangle's edge, part of one, or several in a row. Only positions count."""
    place = np.unique(position_keys(positions), return_inverse=True)[1]
    example = np.zeros(len(positions), np.intp)
    example[place] = np.arange(len(positions))
    starts, ends = place[triangles].ravel(), place[np.roll(triangles, -1, axis=1)].ravel()
    edges = np.unique(np.concatenate([starts * len(place) + ends, ends * len(place) + starts]))
    first, second = place[segments.T]
    is_traced = np.isin(first * len(place) + second, edges) | (first == second)

    def run_from(here: np.ndarray, there: np.ndarray) -> np.ndarray:
        """How much of the way to `there` an edge that starts `here` goes."""
        way = columns(positions[example[there]] - positions[example[here]])
        low, high = np.searchsorted(edges, [here * len(place), (here + 1) * len(place)])
        shares = np.zeros(len(here))
        for step in range(min((high - low).max(initial=0), _MOST_EDGES)):
            at = np.flatnonzero(low + step < high)
            edge = columns(positions[example[edges[low[at] + step] % len(place)]] - positions[example[here[at]]])
            is_along = dot(unit(edge), unit(way[:, at])) > _ALONG
            shares[at] = np.maximum(shares[at], is_along * dot(edge, way[:, at]) / dot(way[:, at], way[:, at]))
        return shares

    first, second = first[~is_traced], second[~is_traced]
    shares = np.array([run_from(first, second), run_from(second, first)])
    is_traced[~is_traced] = shares.all(0) | (shares.max(0) > 0.999)
    return is_traced
