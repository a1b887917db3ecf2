"""The PLY container: a header that declares elements, then their rows as text or binary."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.limits import check_limit
from burnish.formats.source import Source
from burnish.formats.text import parse_numbers, plain_text

_TYPES = {
    name: np.dtype(code)
    for code, names in {
        "i1": "char int8",
        "u1": "uchar uint8",
        "i2": "short int16",
        "u2": "ushort uint16",
        "i4": "int int32",
        "u4": "uint uint32",
        "i8": "int64",
        "u8": "uint64",
        "f2": "float16",
        "f4": "float float32",
        "f8": "double float64",
    }.items()
    for name in names.split()
}
_BYTE_ORDERS: dict[str, Any] = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}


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


def read_elements(source: Source, data: bytes) -> tuple[dict[str, Element], list[str]]:
    """The elements by name, and the header's comments."""
    if not re.match(rb"(?i)(\xef\xbb\xbf)?\s*ply\s", data):
        raise BurnishError(f"it is not PLY: it starts with {data[:12]!r}, not 'ply'")
    end = re.search(rb"[\r\n][ \t]*end_header[ \t]*(\r\n|\n|\r|\Z)", data)
    if end is None:
        raise BurnishError("the file is cut short: its header has no `end_header`")
    lines = plain_text(data[: end.start()].rstrip()).decode(errors="replace").split("\n")
    form, elements, comments = _parsed_header(lines)
    body = memoryview(data)[end.end() :]
    if form == "ascii":  # as doubles, the numbers are a binary body like any other
        body = parse_numbers(bytes(body), np.float64, lambda row: len(lines) + 2 + row).view(np.uint8).data
    for name, element in elements.items():
        try:
            body = body[_read_rows(element, body, form) :]
        except EOFError:
            raise BurnishError(f"the file is cut short: it ends inside its {element.count:,} {name} rows") from None
    if bytes(body[:4096]).strip() or (form == "ascii" and len(body)):
        source.warn("it holds more data than its header declares", "the rest is left out")
    return elements, comments


def _parsed_header(lines: list[str]) -> tuple[str, dict[str, Element], list[str]]:
    form, elements, comments = "", {}, []
    element = None
    for number, line in enumerate(lines, 1):
        match line.lower().split():
            case ["format", name, *_] if name in _BYTE_ORDERS:
                form = name
            case ["element", name, count] if count.isdecimal() and len(count) < 20:
                element = elements[name] = Element(int(count))
            case ["property", kind, name] if element and kind in _TYPES and name not in element.properties:
                element.properties[name] = Property(_TYPES[kind], None)
            case ["property", "list", size, kind, name] if element and kind in _TYPES and size in _TYPES:
                element.properties[name] = Property(_TYPES[kind], _TYPES[size])
            case ["format" | "element" | "property", *_]:
                raise BurnishError(f"line {number}: {line.strip()!r:.80} is not a valid declaration")
            case _:
                comments.append(line.strip())
    if not form:
        raise BurnishError("its header has no `format` line")
    return form, elements, comments


def _read_rows(element: Element, body: memoryview, form: str) -> int:
    """Fill the element from the start of `body`, and return how many bytes that took."""

    def stored(dtype: np.dtype) -> np.dtype:
        return np.dtype(np.float64) if form == "ascii" else dtype.newbyteorder(_BYTE_ORDERS[form])

    layout = {
        name: Property(stored(dtype), None if size is None else stored(size))
        for name, (dtype, size) in element.properties.items()
    }
    if not element.count or not layout:
        return 0
    if element.count * sum((dtype if size is None else size).itemsize for dtype, size in layout.values()) > len(body):
        raise EOFError
    check_limit("vertices", element.count)
    columns, end = _even_rows(layout, element.count, body) or _ragged_rows(layout, element.count, body)
    for name, (values, sizes) in columns.items():
        element.values[name] = values.astype(element.properties[name].dtype, copy=False)
        if layout[name].size_dtype is not None:
            element.sizes[name] = sizes
    return end


Columns = dict[str, tuple[np.ndarray, np.ndarray]]  # each property's values, and how many each row has


def _even_rows(layout: dict[str, Property], count: int, body: memoryview) -> tuple[Columns, int] | None:
    """At once and in place, if every row's lists are as long as the first row's."""
    first, stride = _ragged_rows(layout, 1, body)
    if count * stride > len(body):
        return None
    columns, start = {}, 0
    for name, (dtype, size_dtype) in layout.items():
        size = int(first[name][1][0])
        if size_dtype is not None:
            if (np.ndarray(count, size_dtype, body, start, (stride,)) != size).any():
                return None
            start += size_dtype.itemsize
        values = np.ndarray((count, size), dtype, body, start, (stride, dtype.itemsize)) if size else np.zeros(0, dtype)
        columns[name] = values.reshape(-1), np.broadcast_to(size, count)
        start += size * dtype.itemsize
    return columns, count * stride


def _ragged_rows(layout: dict[str, Property], count: int, body: memoryview) -> tuple[Columns, int]:
    pieces: dict[str, tuple[bytearray, list[int]]] = {name: (bytearray(), []) for name in layout}
    start = 0
    for _ in range(count):
        for name, (dtype, size_dtype) in layout.items():
            size = 1
            if size_dtype is not None:
                if start + size_dtype.itemsize > len(body):
                    raise EOFError
                size = np.frombuffer(body, size_dtype, 1, start).item()
                start += size_dtype.itemsize
            if not 0 <= size * dtype.itemsize <= len(body) - start:
                raise EOFError
            end = start + int(size) * dtype.itemsize
            pieces[name][0].extend(body[start:end])
            pieces[name][1].append(int(size))
            start = end
    return {
        name: (np.frombuffer(values, layout[name].dtype), np.array(sizes)) for name, (values, sizes) in pieces.items()
    }, start
