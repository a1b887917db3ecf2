"""What a law's test found."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from burnish.analysis.probe import Probe


@dataclass(frozen=True)
class Verdict:
    """Whether a law holds, its `worst` figure, and `where` that occurs: parameters and directions."""

    holds: bool
    worst: float
    summary: str  # the figure, in words
    where: dict[str, Any]
    details: dict[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.holds

    def as_json(self) -> dict[str, Any]:
        figures = {"holds": self.holds, "worst": self.worst, "summary": self.summary, "where": self.where}
        return plain(figures | self.details)


def plain(value: Any) -> Any:
    """`value` as strict JSON can hold it: lists for arrays, seven digits, and None for what is not finite."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.7g}") if math.isfinite(value) else None
    return value


def place(probe: Probe, row: Any, **directions: np.ndarray) -> dict[str, Any]:
    """A verdict's `where`: the row's parameters, and each direction with its angle from the normal."""
    where: dict[str, Any] = {"parameters": dict(probe.rows[row])}
    for name, vector in directions.items():
        where |= {name: plain(vector.round(9) + 0), f"{name}_angle": round(math.degrees(math.acos(vector[2])), 3)}
    return where


def highest(figures: np.ndarray) -> tuple[Any, ...]:
    """The index of the greatest figure, or of the first NaN."""
    return np.unravel_index(np.argmax(figures), figures.shape)
