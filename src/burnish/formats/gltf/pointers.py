"""KHR_animation_pointer: from a JSON pointer to a value in the schema's structs, and back to settings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import msgspec

from burnish.formats.gltf.schema import Gltf, Visibility

Path = tuple[str | int, ...]  # attribute names and indices

LIGHTS = ("extensions", "lights", "lights")
_OWNERS = (("nodes",), ("meshes",), ("materials",), ("cameras",), LIGHTS)
_FIXED = {"matrix", "specular_glossiness"}  # the object model makes neither mutable


def resolved(gltf: Gltf, pointer: str) -> tuple[Path, Any] | None:
    """The path and the present value of a property that can be animated, or None for any other."""
    path: Path = ()
    value: Any = gltf
    tokens = pointer.removeprefix("/").split("/")
    for position, token in enumerate(tokens):
        is_number = token.isdecimal() and len(token) < 16
        if path[-1:] == ("weights",):  # they may be left out, and are then all 0
            return ((*path, int(token)), 0.0) if is_number and position == len(tokens) - 1 else None
        if isinstance(value, msgspec.Struct) and (name := _attributes(type(value)).get(token)):
            path, value = (*path, name), getattr(value, name)
            value = Visibility() if name == "visibility" and value is None else value
        elif isinstance(value, tuple) and is_number and int(token) < len(value):
            path, value = (*path, int(token)), value[int(token)]
        else:
            return None
    numbers = value if isinstance(value, tuple) else (value,)
    is_mutable = path[-1] in ("visible", "weights") or (numbers and all(type(each) is float for each in numbers))
    has_owner = any(path[: len(owner)] == owner for owner in _OWNERS)
    return (path, value) if is_mutable and has_owner and isinstance(path[-1], str) and _FIXED.isdisjoint(path) else None


@cache
def _attributes(struct: type[msgspec.Struct]) -> dict[str, str]:
    return dict(zip(struct.__struct_encode_fields__, struct.__struct_fields__, strict=True))


@dataclass(frozen=True)
class Animated:
    """A material, light or camera of the file, with the fields that animation sets and how many numbers each takes."""

    described: Any
    widths: dict[Path, int]

    def at(self, values: Iterable[float]) -> Any:
        described, remaining = self.described, list(values)
        for path, width in self.widths.items():
            described = _replaced(described, path, tuple(remaining[:width]) if width > 1 else remaining[0])
            del remaining[:width]
        return described

    def filled(self, value: float) -> Any:
        return self.at([value] * sum(self.widths.values()))

    def changing(self, settings_of: Callable[[Any], dict[str, Any]]) -> tuple[str, ...]:
        """The settings that depend on the animated fields. A pose leaves all others as the user may have set them."""
        low, high = settings_of(self.filled(0.0)), settings_of(self.filled(1.0))
        return tuple(name for name in low | high if low.get(name) != high.get(name))


def _replaced(struct: Any, path: Path, value: Any) -> Any:
    name = str(path[0])
    inner = _replaced(getattr(struct, name), path[1:], value) if path[1:] else value
    return msgspec.structs.replace(struct, **{name: inner})
