"""Spreads of numbers and vectors, and arithmetic."""

import math
import operator
from collections.abc import Callable, Iterable
from itertools import repeat
from random import Random
from typing import Annotated

from burnish.patch.errors import PatchError
from burnish.patch.functions import About, Seed, Vector, built_in, define
from burnish.patch.spreads import MOST_VALUES

Count = Annotated[int, About("How many values.", 0, MOST_VALUES)]
_First = Annotated[float, About("The first number.")]
_Second = Annotated[float, About("The second number.")]
_Degrees = Annotated[float, About("In degrees.")]


@built_in("Number", "Spreads")
def _number(value: Annotated[float, About("One number or many.")] = 0) -> float:
    """Numbers that several pins can share."""
    return value


@built_in("Vector", "Spreads")
def _vector(
    x: Annotated[float, About("To the right; or red.")] = 0,
    y: Annotated[float, About("Up; or green.")] = 0,
    z: Annotated[float, About("Toward the viewer; or blue.")] = 0,
) -> Vector:
    """A vector, or a linear colour, from three numbers."""
    return x, y, z


@built_in("LinearSpread", "Spreads")
def _linear_spread(
    count: Count = 5,
    start: Annotated[float, About("The first value.")] = 0,
    stop: Annotated[float, About("The last value.")] = 1,
    endpoint: Annotated[bool, About("False ends a step short of `stop`, as angles round a circle should.")] = True,
) -> list[float]:
    """Evenly spaced numbers."""
    steps = max(count - endpoint, 1)
    return [stop if step == steps else start + (stop - start) * step / steps for step in range(count)]


@built_in("RandomSpread", "Spreads")
def _random_spread(
    count: Count = 5,
    low: Annotated[float, About("The least value.")] = 0,
    high: Annotated[float, About("The greatest value.")] = 1,
    seed: Seed = 0,
) -> list[float]:
    """Random numbers, evenly likely between two bounds."""
    draw = Random(seed).random  # Python promises the same values in every version, so a saved patch keeps its look
    return [low + (high - low) * draw() for _ in range(count)]


@built_in("RandomVectors", "Spreads")
def random_vectors(
    count: Count = 5,
    low: Annotated[Vector, About("One corner of the box.")] = (-1, -1, -1),
    high: Annotated[Vector, About("The opposite corner.")] = (1, 1, 1),
    seed: Seed = 0,
) -> list[Vector]:
    """Random vectors in a box."""
    draw = Random(seed).random
    (x, y, z), (dx, dy, dz) = low, map(operator.sub, high, low)
    return [(x + dx * draw(), y + dy * draw(), z + dz * draw()) for _ in range(count)]


@built_in("Repeat", "Spreads")
def _repeat(
    value: Annotated[float, About("The numbers to repeat.")] = 0,
    count: Annotated[int, About("How many times each.", 0, MOST_VALUES)] = 2,
) -> Iterable[float]:
    """Each number several times running: 1, 2 becomes 1, 1, 2, 2. It gives a grid one value a row."""
    return repeat(value, count)


def _define_operation(name: str, operation: Callable[[float, float], float], neutral: float, help: str) -> None:
    def calculate(a: _First = 0, b: _Second = neutral) -> float:
        try:
            return operation(a, b)
        except (ArithmeticError, ValueError):
            raise PatchError(f"{name} has no result for a = {a:g} and b = {b:g}", pin="b") from None

    calculate.__doc__ = help
    define(calculate, name, "Arithmetic")


_define_operation("Add", operator.add, 0, "a + b.")
_define_operation("Subtract", operator.sub, 0, "a − b.")
_define_operation("Multiply", operator.mul, 1, "a × b.")
_define_operation("Divide", operator.truediv, 1, "a ÷ b.")
_define_operation("Modulo", operator.mod, 1, "The remainder of a ÷ b, with the sign of b.")
_define_operation("Power", math.pow, 1, "a to the power b.")
_define_operation("Minimum", min, 0, "The lesser of a and b.")
_define_operation("Maximum", max, 0, "The greater of a and b.")


@built_in("Sine", "Arithmetic")
def _sine(angle: _Degrees = 0) -> float:
    """The sine of an angle."""
    return math.sin(math.radians(angle))


@built_in("Cosine", "Arithmetic")
def _cosine(angle: _Degrees = 0) -> float:
    """The cosine of an angle."""
    return math.cos(math.radians(angle))
