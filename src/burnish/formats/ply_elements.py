"""The rows of a PLY file's elements, as text or binary."""

import re
import struct
from collections.abc import Callable
from typing import Literal

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.limits import check_limit
from burnish.formats.ply_header import Element, Header, Property, read_header
from burnish.formats.source import Source
from burnish.formats.text import parse_numbers, plain_text, word_starts

Layout = dict[str, Property]

_STRUCT_CODES = dict(
    zip(["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"], "bBhHiIqQefd", strict=True)
)
_REMARK = re.compile(rb"(?im)^[ \t]*comment\b.*|#.*")


def read_elements(source: Source, data: bytes) -> tuple[dict[str, Element], list[str]]:
    """The elements by name, and the header's comments."""
    header = read_header(data)
    if header.form == "ascii":
        has_more = _read_text(source, header, data[header.size :])
    else:
        order: Literal["<", ">"] = ">" if "big" in header.form else "<"
        rest = _read_packed(header, memoryview(data)[header.size :], lambda dtype: dtype.newbyteorder(order))
        has_more = bool(bytes(rest[:4096]).strip(b"\0\x1a \t\r\n"))
    if has_more:
        source.warn("it holds more data than its header declares", "the rest is left out")
    return header.elements, header.comments


def _read_text(source: Source, header: Header, body: bytes) -> bool:
    """A row is a line, so one of the wrong length cannot shift the rest. Returns whether lines are left over."""
    text = plain_text(body)
    if b"#" in text or b"comment" in text:
        text = _REMARK.sub(b"", text)
    numbers = parse_numbers(text, np.float64, lambda row: header.lines + 1 + row)
    lengths = word_starts(text)[1]
    lines = np.flatnonzero(lengths)
    ends = np.cumsum(lengths)[lines]
    elements = {name: element for name, element in header.elements.items() if element.properties}
    if len(lines) != sum(element.count for element in elements.values()) and _read_wrapped(header, numbers):
        return False
    starts, lines = ends - lengths[lines], lines + header.lines + 1
    for name, element in elements.items():
        if len(lines) < element.count:
            raise _cut_short(name, element)
        check_limit("vertices", element.count)
        own = slice(element.count)
        if len(longer := _read_lines(name, element, numbers, starts[own], ends[own], lines[own])):
            problem = f"{len(longer):,} {name} rows, from line {longer[0]} on, are longer than the header declares"
            source.warn(problem, "their last numbers are ignored")
        starts, ends, lines = (array[element.count :] for array in (starts, ends, lines))
    return len(lines) > 0


def _read_lines(
    name: str, element: Element, numbers: np.ndarray, places: np.ndarray, ends: np.ndarray, lines: np.ndarray
) -> np.ndarray:
    """Fill the element from `numbers`, in which its rows run from `places` to `ends`. Returns the lines with more."""

    def require(is_sound: np.ndarray) -> None:
        if not is_sound.all():
            raise BurnishError(
                f"line {lines[is_sound.argmin()]} is cut short, or is not a {name} row as the header declares it; "
                "are the header's counts right?"
            )

    for key, (dtype, size_dtype) in element.properties.items():
        require(places < ends)
        values, places = numbers[places], places + 1
        if size_dtype is not None:
            require((values >= 0) & (values <= ends - places) & (values % 1 == 0))
            sizes = element.sizes[key] = values.astype(np.intp)
            values, places = numbers[_spread(places, sizes, 1)], places + sizes
        element.values[key] = _as_declared(values, dtype)
    return lines[places < ends]


def _read_wrapped(header: Header, numbers: np.ndarray) -> bool:
    """Some writers break their lines anywhere. That is believed only if the numbers fit the header exactly."""
    try:
        if len(_read_packed(header, numbers.view(np.uint8).data, lambda _: numbers.dtype)):
            return False
    except BurnishError:
        return False
    for element in header.elements.values():
        element.values = {
            key: _as_declared(each, element.properties[key].dtype) for key, each in element.values.items()
        }
    return True


def _as_declared(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Text often holds more than its declared type could: more digits, fractions, or larger numbers. Those are kept."""
    narrowed = values.astype(dtype)
    return narrowed if (narrowed == values).all() else values


def _read_packed(header: Header, body: memoryview, stored: Callable[[np.dtype], np.dtype]) -> memoryview:
    """Fill the elements from rows that lie end to end, and return what is left of `body`."""
    for name, element in header.elements.items():
        layout = {
            key: Property(stored(dtype), None if size is None else stored(size))
            for key, (dtype, size) in element.properties.items()
        }
        if not element.count or not layout:
            continue
        try:
            shortest = sum((dtype if size is None else size).itemsize for dtype, size in layout.values())
            if element.count * shortest > len(body):
                raise EOFError
            check_limit("vertices", element.count)
            body = body[_read_even(element, layout, body) or _read_ragged(element, layout, body) :]
        except (EOFError, struct.error):
            raise _cut_short(name, element) from None
        element.values = {
            key: values.astype(values.dtype.newbyteorder("="), copy=False) for key, values in element.values.items()
        }
    return body


def _read_even(element: Element, layout: Layout, body: memoryview) -> int:
    """At once and in place, if every row's lists are as long as the first row's. Returns the bytes read, or 0."""
    first, stride = _list_sizes(layout, 1, body)
    count, start = element.count, 0
    if count * stride > len(body):
        return 0
    for key, (dtype, size_dtype) in layout.items():
        size = 1
        if size_dtype is not None:
            size = int(first[key][0])
            if (np.ndarray(count, size_dtype, body, start, (stride,)) != size).any():
                return 0
            element.sizes[key], start = np.broadcast_to(size, count), start + size_dtype.itemsize
        values = np.ndarray((count, size), dtype, body, start, (stride, dtype.itemsize)) if size else np.zeros(0, dtype)
        element.values[key], start = values.reshape(-1), start + size * dtype.itemsize
    return count * stride


def _read_ragged(element: Element, layout: Layout, body: memoryview) -> int:
    element.sizes, end = _list_sizes(layout, element.count, body)
    ones = np.ones(element.count, np.intp)
    widths = {
        key: (0 if size is None else size.itemsize) + element.sizes.get(key, ones) * dtype.itemsize
        for key, (dtype, size) in layout.items()
    }
    rows = np.sum(list(widths.values()), axis=0)
    places = np.cumsum(rows) - rows
    for key, (dtype, _) in layout.items():
        sizes, places = element.sizes.get(key, ones), places + widths[key]
        at_each_byte = np.ndarray(max(0, end - dtype.itemsize + 1), dtype, body, strides=(1,))
        element.values[key] = at_each_byte[_spread(places - sizes * dtype.itemsize, sizes, dtype.itemsize)]
    return end


def _list_sizes(layout: Layout, count: int, body: memoryview) -> tuple[dict[str, np.ndarray], int]:
    """The length of each list in `count` rows, and where those end. Each depends on the last, so this is a loop."""
    lists, gap = {}, 0
    for key, (dtype, size_dtype) in layout.items():
        if size_dtype is None:
            gap += dtype.itemsize
        else:
            unpack = struct.Struct(size_dtype.str[0].replace("|", "<") + _STRUCT_CODES[size_dtype.str[1:]]).unpack_from
            lists[key], gap = (gap, unpack, size_dtype.itemsize, dtype.itemsize), 0
    place, sizes, steps = 0, [], list(lists.values())
    for _ in range(count):
        for before, unpack, size_bytes, item_bytes in steps:
            (size,) = unpack(body, place + before)
            if not 0 <= size <= len(body) or size % 1:
                raise EOFError
            sizes.append(size)
            place += before + size_bytes + int(size) * item_bytes
        place += gap
    if place > len(body):
        raise EOFError
    return dict(zip(lists, np.array(sizes, np.intp).reshape(count, len(lists)).T, strict=True)), place


def _spread(starts: np.ndarray, sizes: np.ndarray, step: int) -> np.ndarray:
    """The places of all the items of lists that begin at `starts`."""
    return np.repeat(starts - (np.cumsum(sizes) - sizes) * step, sizes) + np.arange(sizes.sum()) * step


def _cut_short(name: str, element: Element) -> BurnishError:
    return BurnishError(f"the file is cut short: it ends inside its {element.count:,} {name} rows")
