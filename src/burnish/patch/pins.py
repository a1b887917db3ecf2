"""Typed pins: what may be written on one, and what may be wired to it."""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from burnish.errors import BurnishError, unknown
from burnish.parameters import Parameter
from burnish.patch.spreads import Spread, check_length, joined
from burnish.scene import Camera, Environment, Ground, Light, Material, Mesh, Scene, SceneObject, Texture
from burnish.scene.objects import checked_transform

NUMERIC = ("number", "integer", "color", "vector")
WRITTEN = (*NUMERIC, "bool", "choice", "text", "path")  # the other kinds only travel on wires
CLASSES: dict[str, type] = {
    "mesh": Mesh,
    "material": Material,
    "texture": Texture,
    "light": Light,
    "environment": Environment,
    "camera": Camera,
    "object": SceneObject,
    "model": Scene,
    "ground": Ground,
}
_ALSO_FROM = {
    "number": ("integer",),
    "integer": ("number",),
    "color": NUMERIC,
    "vector": NUMERIC,
    "choice": ("text",),
    "text": ("choice",),
    "path": ("text",),
}
_PARTS_OF_MODEL = {"light": "lights", "camera": "cameras"}
VIEW = "view"  # on a seed pin: a fresh seed for each view


class Wire(NamedTuple):
    source: str


@dataclass(frozen=True)
class Pin(Parameter):
    """An input of a node. On a pin that is not a `choice`, `choices` are words that it takes as well."""

    kind: Any
    default: Any = None
    required: bool = False
    gathers: bool = False  # takes the whole spread in each run
    takes_models: bool = False
    also_takes: str = ""  # a kind that passes as it is, by wire, to a pin that is otherwise written
    takes_index: bool = False  # text that names something which also has a number
    spelling: Callable[[str], str] | None = None  # settles the ways of writing a choice

    @classmethod
    def of(cls, parameter: Parameter, **changes: Any) -> "Pin":
        return cls(**(vars(parameter) | changes))

    @property
    def accepts(self) -> tuple[str, ...]:
        """The kinds of output that may be wired to it."""
        models = ("model",) if self.takes_models or self.kind in ("object", *_PARTS_OF_MODEL) else ()
        return tuple(
            dict.fromkeys((self.kind, *_ALSO_FROM.get(self.kind, ()), *models, *filter(None, [self.also_takes])))
        )

    @property
    def takes_view_seed(self) -> bool:
        return self.kind == "integer" and VIEW in self.choices

    @property
    def allowed(self) -> str:
        if self.kind in (*NUMERIC, "bool", "choice"):
            return super().allowed + "".join(f", or {word!r}" for word in self.choices if self.kind != "choice")
        return {"text": "text", "path": "the name of a file"}.get(self.kind, with_article(self.kind))

    def check(self, value: Any) -> Any:
        if self.choices and isinstance(value, str):
            word = self.spelling(value) if self.spelling else value.strip().lower()
            if word in self.choices or value in self.choices:
                return word if word in self.choices else value
        if self.kind in (*NUMERIC, "bool", "choice"):
            return super().check(value)
        if self.takes_index and type(value) is int:
            return value
        if self.kind == "transform":
            return checked_transform(value)
        if not isinstance(value, CLASSES.get(self.kind, str)):
            raise self._refusal(value)
        return value

    def check_all(self, values: Spread) -> Spread:
        """`check` for a whole spread. Floats that are in range, which is the usual case, pass without a loop."""
        numbers = values if self.kind == "number" else []
        if self.kind in ("color", "vector") and set(map(type, values)) == {tuple} and set(map(len, values)) == {3}:
            numbers = list(chain.from_iterable(values))
        if set(map(type, numbers)) == {float}:
            with suppress(BurnishError):  # the loop below finds the first culprit
                for extreme in (np.min, np.max):
                    self._number(extreme(numbers))
                return values
        return [self.check(value) for value in values]

    def items(self, written: Any) -> list[Any]:
        """What a patch says for this pin, as a list of checked values and wires."""
        items = written if isinstance(written, list) else [written]
        check_length(len(items))
        if self.kind in ("color", "vector") and len(items) > 1 and all(type(x) in (int, float, dict) for x in items):
            if len(items) == 3 and dict not in map(type, items):
                items = [items]
            elif set(map(type, items)) != {dict}:
                raise BurnishError(
                    f"a {self.kind} is one or three numbers, not {written!r:.60}. "
                    "For several, write a list of them, such as [[1, 1, 1], [2, 2, 2]]"
                )
        return [_wire(item) if isinstance(item, dict) else self._written(item) for item in items]

    def _written(self, value: Any) -> Any:
        if self.kind not in WRITTEN:
            raise BurnishError(f'needs a wire that brings {self.allowed}, {{ from = "NODE" }}, not {value!r:.60}')
        return self.check(value)

    def check_wire(self, source: str, kind: str) -> None:
        if kind not in self.accepts:
            raise BurnishError(f"takes {with_article(self.kind)}, but node {source!r} gives {with_article(kind)}")

    def received(self, spread: Spread, kind: str) -> Spread:
        """A spread that came by wire, as this pin's kind and within its range."""
        if self.kind in WRITTEN and kind != self.also_takes:
            return self.check_all(spread)
        if kind == "model" and self.kind in _PARTS_OF_MODEL:
            return joined(getattr(model, _PARTS_OF_MODEL[self.kind]) for model in spread)
        return spread

    def typed(self, text: str) -> Any:
        """What to write in a patch for text from a command line: `0.5`, `1,0,0`, `#f00,#00f`, `gold`, or TOML."""
        word = text.strip()
        if self.kind in ("text", "path") and not word.startswith(('["', "['")):
            return text
        if word.startswith(("[", "{", '"', "'")):
            try:
                return tomllib.loads(f"value = {word}")["value"]
            except (ValueError, RecursionError):
                pass  # `[gold, silver]`: a shell has eaten the quotes
        if self.kind == "number" and re.fullmatch(r"-?\d+,\d+", word):
            raise BurnishError(
                f"{word!r} is ambiguous: write {word.replace(',', '.')} for one number, [{word}] for two"
            )
        separator = r"\s*[,;]\s*|\s+" if self.kind in NUMERIC else r"\s*[,;]\s*"
        values = [self._typed_value(part) for part in re.split(separator, word.strip("[]() "))]
        return values[0] if len(values) == 1 else values

    def _typed_value(self, word: str) -> Any:
        if self.kind == "bool":
            return self.parse(word)
        try:
            return word if self.kind not in NUMERIC else int(word) if word.isdecimal() else float(word)
        except ValueError:
            return word


SEED = Pin(
    "seed", "integer", 0, "The same seed gives the same values; `view` is new for each view.", 0, choices=(VIEW,)
)


def with_article(kind: str) -> str:
    return f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"


def _wire(table: dict[str, Any]) -> Wire:
    for key in table.keys() - {"from"}:
        raise unknown("key in a wire", key, ["from"])
    if not isinstance(table.get("from"), str):
        raise BurnishError(f'write a wire as {{ from = "NODE" }}, not {table!r:.60}')
    return Wire(table["from"])


def sources(written: Any) -> list[str]:
    """The nodes that are wired to a pin."""
    return [_wire(item).source for item in (written if isinstance(written, list) else [written]) if type(item) is dict]
