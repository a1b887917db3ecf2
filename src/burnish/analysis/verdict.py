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

    @property
    def place(self) -> str:
        """`where` in words, with the parameters as `--set` takes them."""
        where = self.where
        directions = [
            f"{name} {where[f'{name}_angle']:g}° ({','.join(f'{x:.6g}' for x in where[name])})"
            for name in ("light", "view")
            if name in where
        ]
        boundary = where.get("boundary") and f"--boundary {where['boundary']}"
        return ", ".join(filter(None, [*directions, boundary, as_flags(where["parameters"])]))

    def as_json(self) -> dict[str, Any]:
        figures = {"holds": self.holds, "worst": self.worst, "summary": self.summary, "where": self.where}
        return plain(figures | self.details)


def spelled(value: Any) -> str:
    """A parameter's value as `--set` takes it."""
    if isinstance(value, tuple):
        channels = [spelled(channel) for channel in value]
        return channels[0] if len(set(channels)) == 1 else ",".join(channels)
    return f"{value:.6g}" if isinstance(value, float) else str(value).lower()


def as_flags(values: dict[str, Any]) -> str:
    return " ".join(f"--set {name}={spelled(value)}" for name, value in values.items())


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
