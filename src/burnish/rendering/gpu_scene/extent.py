"""Where a scene's objects are: their boxes, and a few points round them to fit views and shadow maps to."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import product
from operator import add, sub

import numpy as np

from burnish.gpu import AssetCache
from burnish.scene import Mesh

CORNERS = np.array(list(product((False, True), repeat=3)))

Point = list[float]

_SUM_AND_DIFFERENCE = np.array([[1.0, 1], [-1, 1]])
_DOWN_AND_UP = np.array([[-1.0], [1]])
_CELLS = 16
_FEW_POINTS = 64
_SMALL_MESH = 256
_FLOOR_LEAD = 1.25  # times the size of the next largest object, so that rounding never decides between two


@dataclass(frozen=True, eq=False)
class Outline:
    """A mesh's extent, in the space of its `offsets`."""

    hull: np.ndarray
    box: np.ndarray  # its centre and its half sides
    nbytes: int = 0


def outline_of(cache: AssetCache, mesh: Mesh) -> Outline:
    return cache.get(mesh, "outline", partial(_measured, mesh))


def _measured(mesh: Mesh) -> Outline:
    if not len(mesh.offsets):
        return Outline(np.zeros((1, 3)), np.zeros((2, 3)))
    extent = mesh.extent.astype(np.float64)
    # A deformed mesh is seldom drawn twice, so a tighter hull would cost more than it saves.
    hull = hull_of(mesh.offsets) if mesh.rest is mesh else np.where(CORNERS, extent[1], extent[0])
    return Outline(hull, _SUM_AND_DIFFERENCE @ extent / 2)


def hull_of(points: np.ndarray) -> np.ndarray:
    """A few hundred points at most, whose convex hull holds `points` and is at most one cell of a grid larger."""
    if len(points) <= _FEW_POINTS:
        return points.astype(np.float64)
    columns = np.ascontiguousarray(points.T)
    low = columns.min(1)
    cell = (columns.max(1).astype(np.float64) - low) / _CELLS
    per_unit = (1 / np.where(cell > 1e-30, cell, 1)).astype(columns.dtype)
    occupied = np.zeros((_CELLS,) * 3, bool)
    occupied[tuple(np.minimum((columns - low[:, None]) * per_unit[:, None], _CELLS - 1).astype(np.uint8))] = True
    corners = np.zeros((_CELLS + 1,) * 3, bool)
    for x, y, z in CORNERS.astype(int):
        corners[x : x + _CELLS, y : y + _CELLS, z : z + _CELLS] |= occupied
    outermost = corners.copy()
    for axis in range(3):
        before = corners.cumsum(axis)
        outermost &= (before == 1) | (before == corners.sum(axis, keepdims=True))
    return low + np.argwhere(outermost) * cell


def placed_boxes(boxes: np.ndarray, transforms: np.ndarray) -> np.ndarray:
    """N×2×3: the lowest and highest corners in the world of N×2×3 centres and half sides."""
    linear = transforms[:, :3, :3]
    centers = np.vecdot(linear, boxes[:, :1]) + transforms[:, :3, 3]
    return centers[:, None] + _DOWN_AND_UP * np.vecdot(np.abs(linear), boxes[:, 1:])[:, None]


def box_round(boxes: np.ndarray) -> tuple[Point, Point]:
    """The lowest and highest corners of N×2×3 boxes together."""
    if len(boxes) == 1:
        return tuple(boxes[0].tolist())
    rows = boxes.transpose(1, 2, 0).copy()  # NumPy reduces along rows many times faster
    return np.minimum.reduce(rows[0], 1).tolist(), np.maximum.reduce(rows[1], 1).tolist()


def power_of_two(value: float) -> float:
    """The least one that is not under `value`."""
    return 2.0 ** math.ceil(math.log2(max(value, 1e-300)))


def origin_near(low: Point, high: Point) -> Point:
    """A point near a box, on a grid so coarse that it stays put while things move about. Zero if that is near."""
    step = 8 * power_of_two(max(map(sub, high, low)))
    return [round(twice / (2 * step)) * step for twice in map(add, low, high)] if step > 1e-200 else low


def loosened(low: Point, high: Point) -> tuple[Point, Point]:
    """A box moved outward onto a grid, so that most moves inside it leave it the same."""
    if (step := power_of_two(max(map(sub, high, low))) / 32) <= 1e-200:
        return low, high
    return [math.floor(each / step) * step for each in low], [math.ceil(each / step) * step for each in high]


def largest_by_far(sizes: np.ndarray) -> int | None:
    if len(sizes) < 2:
        return None
    second, first = sizes.argpartition(-2)[-2:].tolist()
    return first if sizes[first] > _FLOOR_LEAD * sizes[second] else None


@dataclass(frozen=True, eq=False)
class _Convexity:
    is_convex: bool
    nbytes: int = 0


def is_plainly_convex(cache: AssetCache, mesh: Mesh) -> bool:
    """True for a mesh that is flat, or small and convex. It cannot shade itself."""
    return cache.get(
        mesh, "convexity", lambda: _Convexity(_is_convex(mesh, 2 * outline_of(cache, mesh).box[1]))
    ).is_convex


def _is_convex(mesh: Mesh, sides: np.ndarray) -> bool:
    if mesh.mode != "triangles" or not len(mesh.indices):
        return False
    if sides.min() <= 1e-6 * sides.max():
        return True
    if max(len(mesh.indices), len(mesh.offsets)) > _SMALL_MESH:
        return False
    a, b, c = np.swapaxes(mesh.offsets[mesh.indices].astype(np.float64), 0, 1)
    normals = np.cross(b - a, c - a)
    heights = mesh.offsets @ normals.T - (a * normals).sum(1)
    return bool((heights <= 1e-5 * sides.max() * np.linalg.norm(normals, axis=1)).all())
