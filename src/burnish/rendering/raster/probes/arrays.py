"""Array steps for laying out probes. All take time in proportion to their input."""

import numpy as np

_MIXERS = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0xD6E8FEB86659FD93, 0xFF51AFD7ED558CCD], np.uint64
).view(np.int64)
_OFF_GRID = np.float32(0.371)  # keeps flat faces at round coordinates away from the cells' walls


def starts_of(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(counts) - counts


def ragged(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For `counts[i]` items of each owner i: every item's owner, and its place among that owner's."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - starts_of(counts)[owners]


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def blend(corners: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """N×3×C values at triangles' corners, mixed by N×3 barycentric weights."""
    return np.einsum("nkc,nk->nc", corners, weights)


def cell_keys(points: np.ndarray, cell: np.ndarray | float, *labels: np.ndarray) -> np.ndarray:
    """A hash that is equal for points in one cell of a grid that also have the same labels (two at most)."""
    keys = np.zeros(len(points), np.int64)
    cells = ((points[:, axis] / cell + _OFF_GRID).astype(np.int64) for axis in range(3))
    for part, mixer in zip((*cells, *labels), _MIXERS, strict=False):
        keys += part * mixer
    return keys


def leaders(keys: np.ndarray) -> np.ndarray:
    """For each key, the index of the last item with that key. A hash table, several times faster than sorting."""
    chosen = np.empty(len(keys), np.int32)
    waiting = np.arange(len(keys), dtype=np.int32)
    bits = min(len(keys).bit_length() + 1, 21)
    table = np.empty(1 << bits, np.int32)
    while len(waiting):
        buckets = (keys.view(np.uint64) >> np.uint64(64 - bits)).view(np.int64)
        table[buckets] = np.arange(len(keys), dtype=np.int32)
        found = table[buckets]
        chosen[waiting] = waiting[found]
        collided = np.flatnonzero(keys[found] != keys)
        waiting, keys = waiting[collided], keys[collided] * _MIXERS[0]
    return chosen
