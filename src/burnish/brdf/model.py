"""A shading model: one WGSL file with its parameters, its description and the functions that it offers."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from burnish.brdf.copies import PBR_LIBRARY, Parsed, has_same_code, upgraded
from burnish.brdf.declarations import Declarations, read_declarations
from burnish.brdf.merl import read_merl
from burnish.brdf.scattering import PBR_SCATTERING, Parts, interface_parts, scattering_parts
from burnish.brdf.schema import STRUCT, WGSL_TYPES, Schema, read_schema
from burnish.errors import BurnishError, unknown
from burnish.files import PathLike, read_text
from burnish.parameters import Parameter
from burnish.wgsl import Snippet, Struct

BUILT_IN = ("pbr", "lambert", "phong", "blinn-phong", "cook-torrance", "kurt")

_LONGEST_TEXT = 1 << 20
_FORMULA = "formula:"
_TEXT_PATH = "<text>"
_FUNCTION = re.compile(r"\bfn\s+\w+\s*\(")
_TRANSMISSIONS = ("transmission", "diffuse_transmission")


@dataclass(frozen=True)
class Model:
    """A BRDF that follows brdf/contract.wgsl. Two models with the same name, text and data are equal."""

    name: str
    text: str = field(repr=False)
    path: str = field(default="", repr=False, compare=False)  # empty if built in; "<text>" if given as text
    data: np.ndarray | None = field(default=None, repr=False, compare=False)  # float32 N×4, for `measured_texel`
    checksum: int = field(init=False, repr=False)  # stands for `data`, so that hashing stays cheap

    def __post_init__(self) -> None:
        object.__setattr__(self, "checksum", 0 if self.data is None else crc32(self.data.data))

    @property
    def _file(self) -> str:
        return self.path or f"brdf/models/{self.name}.wgsl"

    @cached_property
    def _parsed(self) -> Parsed:
        own = read_declarations(self.text, self._file)
        parsed = read_schema(self.text, self._file), own
        is_copy = self.path and not PBR_LIBRARY.isdisjoint(own.includes)
        return upgraded(parsed, _built_in("pbr")._parsed) if is_copy else parsed

    @property
    def _schema(self) -> Schema:
        return self._parsed[0]

    @property
    def _declarations(self) -> Declarations:
        return self._parsed[1]

    @cached_property
    def _header(self) -> list[str]:
        return [line.strip() for line in re.findall(r"^[ \t]*//!(.*)", self.text, re.MULTILINE)]

    @property
    def parameters(self) -> dict[str, Parameter]:
        return self._schema.parameters

    @property
    def swept(self) -> list[Parameter]:
        """The parameters that checks and fits vary."""
        return [parameter for name, parameter in self.parameters.items() if name not in self._schema.unswept]

    @property
    def description(self) -> str:
        return " ".join(line for line in self._header if line and not line.startswith(_FORMULA))

    @property
    def formulas(self) -> list[str]:
        """Lines of LaTeX, without dollar signs, that matplotlib's mathtext can set."""
        return [line.removeprefix(_FORMULA).strip() for line in self._header if line.startswith(_FORMULA)]

    @property
    def is_file(self) -> bool:
        """Whether it was read from a user's file."""
        return self.path not in ("", _TEXT_PATH)

    def defines(self, function: str) -> bool:
        """Whether the model offers this function of the contract."""
        return function in self._declarations.functions

    @cached_property
    def is_pbr(self) -> bool:
        """Whether this is `pbr`, or a copy of its code. A copy may have another name, comments and defaults."""
        own = self._declarations
        return not PBR_LIBRARY.isdisjoint(own.includes) and has_same_code(own, _built_in("pbr")._declarations)

    @property
    def transmits(self) -> bool:
        """Whether light can cross it, for some values of its parameters."""
        return self.defines("bsdf") or self.defines("delta_lobes")

    def transmits_with(self, values: Mapping[str, Any]) -> bool:
        """Whether light crosses it with these values. Like `pbr`, it is opaque if its transmissions are all 0."""
        switches = [self.parameters[name] for name in _TRANSMISSIONS if name in self.parameters]
        is_on = not switches or any(np.any(values.get(switch.name, switch.default)) for switch in switches)
        return self.transmits and is_on

    def bsdf_parts(self) -> Parts:
        """`parts`, with the whole-sphere functions of brdf/bsdf/interface.wgsl."""
        scattering = PBR_SCATTERING if self.is_pbr else scattering_parts(self._declarations.functions)
        return *self.parts(), *scattering, *interface_parts(self.parameters, self.transmits)

    def parts(self) -> Parts:
        """What `wgsl.assemble` needs for this model, with the library that it may call."""
        own = self._declarations
        if self.is_pbr:
            return "brdf/contract.wgsl", "brdf/models/pbr.wgsl"
        if self.parameters:
            return "brdf/contract.wgsl", *own.includes, Snippet(own.code, self._file)
        code = STRUCT.sub(lambda empty: "\n" * empty[0].count("\n"), own.code)
        return "brdf/contract.wgsl", *own.includes, self.struct.wgsl, Snippet(code, self._file)

    @cached_property
    def struct(self) -> Struct:
        """The layout of `Parameters`. `parts` declares it; read it with `struct.loader`."""
        fields = {name: WGSL_TYPES[parameter.kind] for name, parameter in self.parameters.items()}
        return Struct("Parameters", **(fields or {"unused": "f32"}))  # WGSL has no empty structs

    def pack(self, rows: Sequence[Mapping[str, Any]]) -> np.ndarray:
        """One record for each mapping of checked values. What a mapping lacks takes its default."""
        given = set().union(*rows)
        columns = {}
        for name, parameter in self.parameters.items():
            column = [row.get(name, parameter.default) for row in rows] if name in given else [parameter.default]
            columns[name] = [parameter.choices.index(value) for value in column] if parameter.choices else column
        return self.struct.pack(len(rows), **columns)


@cache
def _built_in(name: str) -> Model:
    return Model(name, read_text(Path(__file__).parent / "models" / f"{name}.wgsl"))


@lru_cache(256)
def _authored(path: str, text: str) -> Model:
    if len(text) > _LONGEST_TEXT:
        raise BurnishError(f"{path} is too long for a model; the limit is {_LONGEST_TEXT:,} characters")
    model = Model("custom" if path == _TEXT_PATH else Path(path).stem, text, path)
    own = model.parts()[-1]  # a malformed file fails where it is named, not at the first render
    if isinstance(own, Snippet) and re.search(r"\bmeasured_texel\b", own.text):
        raise BurnishError(f"{path} calls `measured_texel`, but only a model loaded from a .binary file has data")
    return model


@lru_cache(4)
def _measured(path: str, _version: object) -> Model:
    return Model(Path(path).stem, _built_in("measured").text, path, read_merl(path))


def load_model(model: "PathLike | Model") -> Model:
    """A built-in model by name, the user's own as a .wgsl file or as WGSL text, or a MERL .binary file."""
    if isinstance(model, Model):
        return model
    if isinstance(model, str) and ("\n" in model.strip() or _FUNCTION.search(model)):
        text = re.sub(r"\r\n?", "\n", model.removeprefix("\ufeff"))
        return _authored(_TEXT_PATH, textwrap.dedent(text))
    name = str(model).strip().lower().replace("_", "-")
    if name in BUILT_IN:
        return _built_in(name)
    if name.endswith(".wgsl"):
        return _authored(str(model), read_text(model))
    if name.endswith(".binary"):
        status = Path(model).stat() if Path(model).is_file() else None
        return _measured(str(model), status and (status.st_ino, status.st_mtime_ns, status.st_size))
    raise unknown("shading model", str(model), [*BUILT_IN, "a .wgsl file", "WGSL text", "a MERL .binary file"])
