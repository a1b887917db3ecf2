"""A PLY file's header, which declares its elements (vertices, faces) and the properties of their rows."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.text import decoded, plain_text

_TYPES = {
    name: np.dtype(code)
    for code, names in {
        "i1": "char int8",
        "u1": "uchar uint8 bool",
        "i2": "short int16",
        "u2": "ushort uint16",
        "i4": "int int32",
        "u4": "uint uint32",
        "i8": "int64",
        "u8": "uint64",
        "f2": "half float16",
        "f4": "float float32",
        "f8": "double float64",
    }.items()
    for name in names.split()
}
_FORMS = ("ascii", "binary_little_endian", "binary_big_endian")


class Property(NamedTuple):
    dtype: np.dtype
    size_dtype: np.dtype | None  # of a list's length


@dataclass
class Element:
    """`values` has a column for each property. Lists are laid end to end, with their lengths in `sizes`."""

    count: int
    properties: dict[str, Property] = field(default_factory=dict)
    values: dict[str, np.ndarray] = field(default_factory=dict)
    sizes: dict[str, np.ndarray] = field(default_factory=dict)

    def columns(self, *choices: str) -> np.ndarray | None:
        """The first of `choices`, such as "x y z", whose properties are all there."""
        for names in map(str.split, choices):
            if all(name in self.values and name not in self.sizes for name in names):
                return np.column_stack([self.values[name] for name in names])
        return None


class Header(NamedTuple):
    form: str
    elements: dict[str, Element]
    comments: list[str]
    size: int  # in bytes
    lines: int


def read_header(data: bytes) -> Header:
    if not re.match(rb"(?i)(\xef\xbb\xbf)?\s*ply\s", data):
        raise BurnishError(f"it is not PLY: it starts with {data[:12]!r}, not 'ply'")
    end = re.search(rb"(?i)(?<=[\r\n])[ \t]*end_header[ \t]*(\r\n|\n|\r|\Z)", data)
    if end is None:
        raise BurnishError("the file is cut short: its header has no `end_header`")
    lines = decoded(plain_text(data[: end.start()])).split("\n")
    form, comments = "", []
    elements: dict[str, Element] = {}
    element = None
    for number, line in enumerate(lines, 1):
        match line.lower().split():
            case ["format", name, *_] if name in _FORMS:
                form = name
            case ["element", name, count] if count.isdecimal() and len(count) < 20:
                element = elements[_unused(name, elements)] = Element(int(count))
            case ["property", kind, name, *more] if element and kind in _TYPES:
                element.properties[_unused("_".join([name, *more]), element.properties)] = Property(_TYPES[kind], None)
            case ["property", "list", size, kind, name] if element and kind in _TYPES and size in _TYPES:
                element.properties[_unused(name, element.properties)] = Property(_TYPES[kind], _TYPES[size])
            case ["format" | "element" | "property", *_]:
                raise BurnishError(f"line {number}: {line.strip()!r:.80} is not a valid declaration")
            case _:
                comments.append(line.strip())
    if not form:
        raise BurnishError("its header has no `format` line")
    return Header(form, elements, comments, end.end(), len(lines))


def _unused(name: str, taken: Collection[str]) -> str:
    """A name that is declared twice still takes its place in the data."""
    return f"{name} {len(taken)}" if name in taken else name
