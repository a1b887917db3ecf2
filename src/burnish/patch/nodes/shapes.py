"""The seven shapes."""

from functools import partial
from typing import Any

from burnish.parameters import parameters_of
from burnish.patch.errors import PatchError
from burnish.patch.pins import Pin
from burnish.patch.registry import register
from burnish.patch.spreads import Inputs, Spread, rows
from burnish.scene.shapes import SHAPES

MOST_TRIANGLES = 25_000_000  # for one node: about 1 GB
_LEAST_COST = 500  # making a mesh at all takes about as long as this many triangles
_DEFAULTS = {shape: {name: p.default for name, p in parameters_of(shape).items()} for shape in SHAPES}


def _triangles(shape: Any, row: dict[str, Any]) -> int:
    """Roughly how many a shape will have, known before it is made."""
    values = _DEFAULTS[shape] | row
    segments = values.get("segments", 0)
    round_axis = segments * (16 if "height" in values else segments)
    return max(round_axis, 2 * values.get("columns", 0) * values.get("rows", 0), _LEAST_COST)


def _shapes(shape: Any, inputs: Inputs, _: object) -> Spread:
    """Equal settings share a mesh, which is then drawn by instancing."""
    distinct, cost = {}, 0
    for row in rows(inputs):
        if (key := tuple(row.values())) not in distinct:
            distinct[key] = row
            if (cost := cost + _triangles(shape, row)) > MOST_TRIANGLES:
                raise PatchError(
                    f"these different meshes pass the limit of {MOST_TRIANGLES:,} triangles; "
                    "make one, and vary its scale with a transform",
                    pin=max(inputs, key=lambda pin: len(inputs[pin])),
                )
    meshes = {key: shape(**row) for key, row in distinct.items()}
    return [meshes[tuple(row.values())] for row in rows(inputs)]


for _shape in SHAPES:
    _pins = map(Pin.of, parameters_of(_shape).values())
    register(_shape.__name__, "Shapes", _shape.__doc__ or "", _pins, "mesh", partial(_shapes, _shape))
