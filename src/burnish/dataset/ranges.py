"""Settings that are one number, or a range to draw from."""

import re
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.parameters import Parameter

Range = tuple[float, float]


def checked_range(parameter: Parameter, value: Any) -> Any:
    """(low, high) from one number or two, or from text such as `30,60`, `30:60` or `30..60`. None stays None."""
    if value is None:
        return None
    if isinstance(value, str):
        ends = [parameter.parse(part) for part in re.split(r"\s*(?:\.\.|[,:;]|(?<=\d)-)\s*|\s+", value.strip())]
    else:
        ends = [parameter.check(end) for end in (value if isinstance(value, tuple | list | np.ndarray) else [value])]
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise BurnishError(
            f"{parameter.name} must be one number, or the low and then the high of a range, not {value!r}"
        )
    return ends[0], ends[-1]


def varies(ends: Range | None) -> bool:
    return ends is not None and ends[0] != ends[1]


def drawn(ends: Range, random: np.random.Generator) -> float:
    """Takes nothing from `random` for a single number, so that a fixed setting leaves the other draws alone."""
    return random.uniform(*ends) if varies(ends) else ends[0]
