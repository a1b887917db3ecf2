"""Choose the parameter values at which a model is tried."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from burnish.analysis.probe import Values
from burnish.parameters import Parameter

_LARGEST_GRID = 256
_RANDOM_ROWS = 96
_FRACTIONS = (0, 0.1, 0.25, 0.5, 0.75, 1)


def from_fraction(parameter: Parameter, fraction: float) -> float:
    """The value that far through the parameter's range, in even steps of its own scale."""
    low, high = parameter.low, parameter.high
    value = low * (high / low) ** fraction if parameter.logarithmic else low + (high - low) * fraction
    return min(max(float(value), low), high)


def to_fraction(parameter: Parameter, value: float) -> float:
    scale = math.log if parameter.logarithmic else float
    return (scale(value) - scale(parameter.low)) / (scale(parameter.high) - scale(parameter.low) or 1)


def levels(parameter: Parameter) -> list[Any]:
    """The default first, then the ends of the range and steps between them."""
    low, high = parameter.low, parameter.high
    others: Sequence[Any]
    if parameter.kind in ("bool", "choice"):
        others = parameter.choices or (False, True)
    elif parameter.kind == "color":
        others = [_white(parameter), (low,) * 3, (high,) * 3, (high, from_fraction(parameter, 0.25), low)]
    else:
        others = [min(max(float(f"{from_fraction(parameter, share):.3g}"), low), high) for share in _FRACTIONS]
        if parameter.kind == "integer":
            others = [round(value) for value in others]
    return list(dict.fromkeys([parameter.default, *others]))


def _white(parameter: Parameter) -> tuple[float, ...]:
    return (min(max(1.0, parameter.low), parameter.high),) * 3


def whites(free: Sequence[Parameter]) -> dict[str, Any]:
    """White for each colour that is not black by default. Only then does lost energy say something of the model."""
    return {p.name: _white(p) for p in free if p.kind == "color" and any(p.default)}


def variations(row: Values, free: Sequence[Parameter]) -> list[Values]:
    """The rows that differ from `row` in one parameter."""
    return [{**row, p.name: level} for p in free for level in levels(p) if level != row[p.name]]


def sweep(base: Values, free: Sequence[Parameter]) -> list[Values]:
    """`base` first. Then the whole grid of levels if it is small, or else its axes and a seeded spread of it."""
    names, choices = [parameter.name for parameter in free], [levels(parameter) for parameter in free]
    if math.prod(map(len, choices)) <= _LARGEST_GRID:
        return [{**base, **dict(zip(names, picked, strict=True))} for picked in itertools.product(*choices)]
    random = np.random.default_rng(0)
    picks = [random.permutation(_RANDOM_ROWS) % len(options) for options in choices]
    white = whites(free)
    spread = [
        {**base, **{name: options[pick[n]] for name, options, pick in zip(names, choices, picks, strict=True)}}
        | (white if n % 2 else {})
        for n in range(_RANDOM_ROWS)
    ]
    return [base, *spread, *variations({**base, **white}, free)]
