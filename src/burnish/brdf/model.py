"""Read a shading model's file: its parameters, its description and the functions that it offers."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from burnish.errors import BurnishError, unknown
from burnish.files import PathLike, read_text
from burnish.parameters import Kind, Parameter
from burnish.wgsl import Snippet, Struct

BUILT_IN = ("pbr", "lambert", "phong", "blinn-phong", "cook-torrance", "kurt")

_STRUCT = re.compile(r"^\s*struct\s+Parameters\s*\{(.*?)^\s*\}", re.DOTALL | re.MULTILINE)
_MEMBER = re.compile(
    r"(?P<name>\w+)\s*:\s*(?P<type>[\w<>]+)\s*,?\s*//\s*=\s*(?P<default>[^:]+?)"
    r"(?:\s+in\s*\[(?P<range>[^\]]*)\]\s*(?P<log>log)?)?\s*(?::\s*(?P<help>.*))?"
)
_KINDS: dict[str, Kind] = {"f32": "number", "vec3f": "color", "vec3<f32>": "color", "bool": "bool", "u32": "choice"}
_WGSL_TYPES = {"number": "f32", "color": "vec3f", "bool": "bool", "choice": "u32"}


@dataclass(frozen=True)
class Model:
    """A BRDF that follows brdf/contract.wgsl. Two models with the same text and data are equal."""

    name: str
    text: str = field(repr=False)
    path: str = field(default="", repr=False, compare=False)  # empty for a built-in model

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        struct = _STRUCT.search(self.text)
        if struct is None:
            raise BurnishError(f"{self.path}: no `struct Parameters {{ … }}` with one parameter on each line")
        first_line = self.text.count("\n", 0, struct.start(1)) + 1
        parameters = {}
        for number, line in enumerate(struct[1].split("\n"), first_line):
            if line.strip() and not line.strip().startswith("//"):
                try:
                    parameter = _parameter(line.strip())
                except (BurnishError, ValueError) as error:
                    raise BurnishError(f"{self.path}:{number}: {error}") from None
                parameters[parameter.name] = parameter
        return parameters

    def defines(self, function: str) -> bool:
        return re.search(rf"^\s*fn\s+{function}\s*\(", self.text, re.MULTILINE) is not None

    def parts(self) -> tuple[str | Snippet, ...]:
        """What `wgsl.assemble` needs for this model, with the library that it may call."""
        own = Snippet(self.text, self.path) if self.path else f"brdf/models/{self.name}.wgsl"
        return "brdf/contract.wgsl", own

    @cached_property
    def struct(self) -> Struct:
        """The layout of `Parameters`. The model's text declares it; read it with `struct.loader`."""
        return Struct("Parameters", **{name: _WGSL_TYPES[p.kind] for name, p in self.parameters.items()})

    def pack(self, rows: Sequence[Mapping[str, Any]]) -> np.ndarray:
        """One record for each mapping of checked values. What a mapping lacks takes its default."""
        given = set().union(*rows)
        columns = {}
        for name, parameter in self.parameters.items():
            column = [row.get(name, parameter.default) for row in rows] if name in given else [parameter.default]
            columns[name] = [parameter.choices.index(value) for value in column] if parameter.choices else column
        return self.struct.pack(len(rows), **columns)


def _parameter(line: str) -> Parameter:
    member = _MEMBER.fullmatch(line)
    if member is None:
        raise BurnishError("write a parameter as `name: f32, // = DEFAULT in [LOW, HIGH]: What it does.`")
    if member["type"] not in _KINDS:
        raise unknown("parameter type", member["type"], _KINDS)
    kind = _KINDS[member["type"]]
    listed = tuple(word.strip() for word in member["range"].split(",")) if member["range"] else ()
    if kind in ("number", "color") and len(listed) != 2:
        raise BurnishError(f"{member['name']} needs a range, such as `in [0, 1]`")
    low, high = map(float, listed) if kind in ("number", "color") else (-math.inf, math.inf)
    details = (member["help"] or "", low, high, listed if kind == "choice" else (), bool(member["log"]))
    default = Parameter(member["name"], kind, None, *details).parse(member["default"])
    return Parameter(member["name"], kind, default, *details)


@cache
def _built_in(name: str) -> Model:
    return Model(name, read_text(Path(__file__).parent / "models" / f"{name}.wgsl"))


def load_model(model: "PathLike | Model") -> Model:
    """A built-in model by name, or the user's own from a .wgsl file."""
    if isinstance(model, Model):
        return model
    name = str(model).strip().lower().replace("_", "-")
    if name in BUILT_IN:
        return _built_in(name)
    if name.endswith(".wgsl"):
        return Model(Path(model).stem, read_text(model), str(model))
    raise unknown("shading model", str(model), [*BUILT_IN, "a .wgsl file"])
