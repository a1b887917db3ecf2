"""Nodes that place things. Each works on its whole spread at once, in NumPy."""

import math
from functools import cache

import numpy as np

from burnish.geometry.transforms import ROTATE, SCALE, TRANSLATE, compose
from burnish.patch.errors import PatchError
from burnish.patch.pins import Pin
from burnish.patch.registry import register
from burnish.patch.spreads import Inputs, Spread, check_length, rows, run_count, wrapped
from burnish.scene.arrays import frozen

_IDENTITY = np.eye(4)
_PARENT = Pin("parent", "transform", help="A transform that is applied after this one.")
_COUNT = Pin("count", "vector", (3.0, 1.0, 3.0), "How many places along X, Y and Z.", 0)
_SPACING = Pin("spacing", "vector", (1.0, 1.0, 1.0), "The distance between neighbours along each axis.")


def _finished(matrices: np.ndarray) -> Spread:
    if np.abs(matrices).max(initial=0) > np.finfo(np.float32).max:
        raise PatchError("the transform is too large to draw with")
    return list(frozen(matrices))


def _transforms(inputs: Inputs, _: object) -> Spread:
    if not (count := run_count(inputs)):
        return []
    vectors = {"translate": [TRANSLATE.default]} | inputs
    columns = {pin: np.array(wrapped(spread, count)) for pin, spread in vectors.items()}
    parents = columns.pop("parent", _IDENTITY)
    return _finished(parents @ compose(**columns))


def _grids(inputs: Inputs, _: object) -> Spread:
    inputs = {"count": [_COUNT.default], "spacing": [_SPACING.default]} | inputs
    if fractional := [count for count in inputs["count"] if any(along % 1 for along in count)]:
        raise PatchError(f"count must be whole numbers, not {list(fractional[0])}", pin="count")
    check_length(sum(map(math.prod, wrapped(inputs["count"], run_count(inputs)))), "count")
    grid = cache(_grid)  # many parents often share one
    grids = [
        row.get("parent", _IDENTITY) @ grid(row["count"], row["spacing"]) for row in rows(inputs) if all(row["count"])
    ]
    return _finished(np.concatenate(grids)) if grids else []


def _grid(count: tuple[float, ...], spacing: tuple[float, ...]) -> np.ndarray:
    cells = np.indices([int(along) for along in reversed(count)]).reshape(3, -1)[::-1].T
    matrices = np.tile(_IDENTITY, (len(cells), 1, 1))
    matrices[:, :3, 3] = (cells - (np.array(count) - 1) / 2) * spacing
    return matrices


register(
    "Transform3D",
    "Transforms",
    "Scales, then turns, then moves.",
    [*map(Pin.of, (TRANSLATE, ROTATE, SCALE)), _PARENT],
    "transform",
    _transforms,
)
register("Translate3D", "Transforms", "Moves.", [Pin.of(TRANSLATE), _PARENT], "transform", _transforms)
register(
    "GridTransforms3D",
    "Transforms",
    "The places of a grid centred on the origin. X varies fastest, then Y, then Z.",
    [_COUNT, _SPACING, _PARENT],
    "transform",
    _grids,
)
