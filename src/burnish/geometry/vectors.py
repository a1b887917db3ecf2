"""Many vectors at once. The first axis is x, y, z, so that NumPy's inner loops run over long rows."""

from collections.abc import Iterator

import numpy as np

_AT_ONCE = 1 << 13  # small enough for the working arrays to stay in the processor's cache
_MIX = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio: an odd multiplier that stirs all bits
NEXT, PREVIOUS = [1, 2, 0], [2, 0, 1]


def runs(count: int, length: int = _AT_ONCE) -> Iterator[slice]:
    return (slice(start, start + length) for start in range(0, count, length))


def columns(rows: np.ndarray) -> np.ndarray:
    """The axes reversed, in float64, where products of float32 values neither overflow nor vanish."""
    return np.array(rows.T, np.float64, order="C")


def at_corners(rows: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """A vertex attribute, indexed by component, corner and triangle."""
    return columns(rows.take(triangles, axis=0))


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def unit(vectors: np.ndarray, shortest: float = 0.0) -> np.ndarray:
    """Scaled to length 1. Those no longer than `shortest` become zero."""
    length = np.sqrt(dot(vectors, vectors))
    return vectors * np.divide(1, length, out=np.zeros_like(length), where=length > shortest)


def flattened(vectors: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Gram-Schmidt: the part of each vector that lies across its unit normal."""
    return vectors - normals * dot(normals, vectors)


def angle(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Radians between unit vectors."""
    return np.arccos(np.clip(dot(a, b), -1, 1))


def add_at(sums: np.ndarray, places: np.ndarray, vectors: np.ndarray) -> None:
    for total, component in zip(sums, vectors, strict=True):
        np.add.at(total, places.ravel(), component.ravel().astype(total.dtype))


def unit_rows(rows: np.ndarray, shortest: float = 0.0) -> np.ndarray:
    """N×3 rows scaled to length 1, as float32. Those no longer than `shortest` become zero."""
    scaled = np.empty(rows.shape, np.float32)
    for run in runs(len(rows)):
        scaled[run] = unit(columns(rows[run]), shortest).T
    return scaled


def are_unit(rows: np.ndarray) -> bool:
    return bool((np.abs(np.einsum("ij,ij->i", rows, rows) - 1) < 1e-5).all())


def first_equal(*attributes: np.ndarray) -> np.ndarray:
    """For each vertex, the first with the same float32 attributes."""
    keys = np.zeros(len(attributes[0]), np.uint64)
    for rows in attributes:
        for column in rows.T:
            keys = (keys ^ (keys >> np.uint64(29)) ^ (column + np.float32(0)).view(np.uint32)) * _MIX  # −0 + 0 is 0
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first[group]


def position_keys(positions: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each position, the same in float32 and float64, and stirred so that sums of them differ too."""
    keys = np.zeros(len(positions), np.uint64)
    for run in runs(len(keys), 2 * _AT_ONCE):
        part = keys[run]
        for column in positions[run].T:
            part ^= np.add(column, 0, dtype=np.float64).view(np.uint64)  # −0 + 0 is 0
            for _ in range(2):
                part ^= part >> np.uint64(32)
                part *= _MIX
        part ^= part >> np.uint64(29)
    return keys
