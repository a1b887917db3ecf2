"""One description of a setting, which feeds validation, patch pins, `--set` and sliders."""

import dataclasses
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np

from burnish.color import color_from_text
from burnish.errors import BurnishError, unknown

Kind = Literal["number", "integer", "color", "vector", "bool", "choice"]
Vector = tuple[float, float, float]

_LARGEST = 3.4e38  # values end up in float32
_NUMBERS = (float, int, np.floating, np.integer)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    default: Any
    help: str = ""
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    logarithmic: bool = False  # sweeps and sliders take even steps in the logarithm

    def check(self, value: Any) -> Any:
        """`value` in its plain form (float, int, 3-tuple, bool or str), or an error that says what is allowed."""
        if self.kind == "number":
            return self._number(value)
        if self.kind in ("color", "vector"):
            return self._triple(value)
        if self.kind == "integer":
            if self._number(value) != int(value):
                raise self._refusal(value)
            return int(value)
        if self.kind == "bool":
            if not isinstance(value, bool | np.bool_):
                raise self._refusal(value)
            return bool(value)
        name = str(value).strip().lower()
        if name not in self.choices:
            raise unknown(self.name, value, self.choices)
        return name

    def clamped(self, value: Any) -> Any:
        """A number, or each part of a colour or vector, brought into the range."""
        if self.kind in ("color", "vector"):
            return self.check([min(max(part, self.low), self.high) for part in value])
        return self.check(min(max(value, self.low), self.high) if self.kind == "number" else value)

    def parse(self, text: str) -> Any:
        """As `check`, for a value typed on a command line: `0.5`, `1,0,0`, `#ff0000`, `true`, `ggx`."""
        word = text.strip()
        if self.kind == "bool":
            return self.check({"true": True, "false": False, "1": True, "0": False}.get(word.lower(), word))
        if self.kind == "choice":
            return self.check(word)
        try:
            numbers = [float(part) for part in re.split(r"\s*[,;]\s*|\s+", word.strip("[]() "))]
        except ValueError:
            return self.check(word)
        return self.check(numbers[0] if len(numbers) == 1 else numbers)

    @property
    def allowed(self) -> str:
        """What the parameter takes, in words."""
        if self.kind in ("bool", "choice"):
            return "true or false" if self.kind == "bool" else "one of " + ", ".join(self.choices)
        bounds = f" from {self.low:g}" if self.low > -math.inf else ""
        bounds += f" to {self.high:.10g}" if self.high < math.inf else " up" if bounds else ""
        return {
            "number": f"a finite number{bounds}",
            "integer": f"a whole number{bounds}",
            "color": f"'#rrggbb', or one or three numbers{bounds}",
            "vector": f"one or three finite numbers{bounds}",
        }[self.kind]

    def _number(self, value: Any, whole: Any = None) -> float:
        is_number = isinstance(value, _NUMBERS) and not isinstance(value, bool)
        if is_number and self.low <= value <= self.high and -_LARGEST < float(value) < _LARGEST:
            return float(value)
        raise self._refusal(value if whole is None else whole)

    def _triple(self, value: Any) -> Vector:
        parts = value.tolist() if isinstance(value, np.ndarray) else value
        if isinstance(parts, str) and self.kind == "color":
            parts = color_from_text(parts)
        elif isinstance(parts, _NUMBERS):
            parts = (parts,) * 3
        if not isinstance(parts, tuple | list) or len(parts) != 3:
            raise self._refusal(value)
        return self._number(parts[0], value), self._number(parts[1], value), self._number(parts[2], value)

    def _refusal(self, value: Any) -> BurnishError:
        return BurnishError(f"{self.name} must be {self.allowed}, not {value!r:.80}")


def chosen(what: str, choice: int | str, names: Sequence[str]) -> int:
    """The index that a name or a number stands for. In text, a name comes before a number."""
    word = str(choice).strip()
    if isinstance(choice, str):
        if choice in names:
            return names.index(choice)
        if word.casefold() in (folded := [name.casefold() for name in names]):
            return folded.index(word.casefold())
    if word.isdecimal() and int(word) < len(names):
        return int(word)
    raise unknown(what, choice, [name or str(index) for index, name in enumerate(names)])


def setting(kind: Kind, default: Any, help: str, *bounds: float, choices: tuple[str, ...] = ()) -> Any:
    """A field of a `Checked` dataclass. `bounds` are the lowest and highest values; a None default is optional."""
    parameter = dataclasses.replace(Parameter("", kind, default, help, *bounds), choices=choices)  # type: ignore[arg-type]
    return dataclasses.field(default=default, metadata={"parameter": parameter})


@cache
def parameters_of(cls: type) -> dict[str, Parameter]:
    """The settings that a `Checked` dataclass declares."""
    return {
        field.name: dataclasses.replace(field.metadata["parameter"], name=field.name)
        for field in dataclasses.fields(cls)
        if "parameter" in field.metadata
    }


class Checked:
    """Base of dataclasses whose `setting` fields are validated whenever they are set."""

    def __setattr__(self, name: str, value: Any) -> None:
        cls: Any = type(self)
        if name not in cls.__dataclass_fields__:
            raise unknown(f"{cls.__name__} setting", name, cls.__dataclass_fields__)
        parameter = parameters_of(cls).get(name)
        if parameter is not None and not (value is None and parameter.default is None):
            value = parameter.check(value)
        object.__setattr__(self, name, value)
