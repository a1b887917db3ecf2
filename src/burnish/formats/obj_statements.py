"""An OBJ file's statements, gathered by keyword so that their numbers are parsed a table at a time."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.source import Source
from burnish.formats.text import parse_numbers, plain_text, word_starts

# One statement, with those after it that have the same keyword if they are numbers. Python sees a run at a time.
_RUN = re.compile(rb"^[ \t]*(?:(v[tn]?|[flp])(?!\S).*(?:\n\1[ \t].*){0,4096}|([^\s#]+)[ \t]*(.*))", re.MULTILINE)
_VERTEX_KEYWORDS = (b"v", b"vt", b"vn")
_COMMENT = re.compile(rb"#.*")


class State(NamedTuple):
    """What holds for a run of faces, lines or points."""

    name: str = ""
    material: str | None = None
    smoothing: int = -1  # the smoothing group; 0 is flat, and -1 is unsaid


@dataclass
class Table:
    """All the statements with one keyword."""

    runs: list[bytes] = field(default_factory=list)
    first_lines: list[int] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    states: list[State] = field(default_factory=list)
    counts_before: list[list[int]] = field(default_factory=list)  # of v, vt and vn, for indices that count back
    count: int = 0

    def line_of(self, row: int) -> int:
        starts = np.cumsum(self.lengths) - self.lengths
        run = np.searchsorted(starts, row, side="right") - 1
        return int(self.first_lines[run] + row - starts[run])

    def numbers(self, least: int, most: int) -> np.ndarray:
        """A row for each statement, padded with NaN up to the longest."""
        text = self._take_text()
        values, sizes = parse_numbers(text, np.float32, self.line_of), word_starts(text)[1][: self.count]
        if (sizes < least).any():
            raise BurnishError(f"line {self.line_of(int(sizes.argmin()))} is cut short: it needs {least} numbers")
        if self.count and (sizes == sizes[0]).all():
            return values.reshape(self.count, -1)[:, :most]
        places = np.arange(min(sizes.max(initial=least), most))
        is_given = places < sizes[:, None]
        return np.where(is_given, values[((np.cumsum(sizes) - sizes)[:, None] + places) * is_given], np.nan)

    def corners(self, counts: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Each corner's position, UV and normal (from 0, or -1 for none), and how many corners each statement has."""
        text = self._take_text().replace(b"//", b"/0/")
        corner_starts, sizes = word_starts(text)
        text = text.replace(b"/", b" ")
        values = np.append(parse_numbers(text, np.int64, self.line_of), [0, 0, 0])
        firsts = np.searchsorted(word_starts(text)[0], corner_starts)
        del text, corner_starts
        widths = np.diff(firsts, append=len(values) - 3)
        corners = np.empty((len(firsts), 3), np.int32)
        for column, (what, count) in enumerate(zip(("vertex", "UV", "normal"), counts, strict=True)):
            written = values[firsts + column] * (widths > column)
            indices = written - 1
            if (written < 0).any():
                before = np.repeat(np.repeat([each[column] for each in self.counts_before], self.lengths), sizes)
                indices = np.where(written < 0, before + written, indices)
            is_bad = (indices >= count) | ((indices < 0) & ((written != 0) | (column == 0)))
            if column and not count:  # some exporters refer to UVs or normals that they never write
                indices = -1
            elif is_bad.any():
                line = self.line_of(int(np.searchsorted(np.cumsum(sizes), is_bad.argmax(), side="right")))
                raise BurnishError(f"line {line}: {what} {written[is_bad][0]} is out of range: there are {count:,}")
            corners[:, column] = indices
        return corners, sizes

    def _take_text(self) -> bytes:
        text, self.runs = b"\n".join(self.runs), []
        return _COMMENT.sub(b"", text)


@dataclass
class Statements:
    tables: defaultdict[bytes, Table]
    libraries: list[str]
    last_line: int
    ends_mid_line: bool


def read_statements(source: Source, data: bytes) -> Statements:
    text = plain_text(data).rstrip(b"\0").replace(b"\\\n", b" ")
    if b"\0" in text:
        raise BurnishError("it is binary or UTF-16, but OBJ is plain text; save it as UTF-8")
    tables: defaultdict[bytes, Table] = defaultdict(Table)
    libraries, ignored = [], {}
    state, line, seen = State(), 1, 0
    for run in _RUN.finditer(text):
        line, seen = line + text.count(b"\n", seen, run.start()), run.start()
        if keyword := run[1]:
            table, length = tables[keyword], run[0].count(b"\n") + 1
            table.runs.append(run[0].lstrip()[len(keyword) :].replace(b"\n" + keyword, b"\n"))
            table.first_lines.append(line)
            table.lengths.append(length)
            table.count += length
            if keyword not in _VERTEX_KEYWORDS:
                table.states.append(state)
                table.counts_before.append([tables[name].count for name in _VERTEX_KEYWORDS])
            continue
        keyword, rest = run[2].lower(), run[3].strip().decode(errors="replace")
        if keyword == b"mtllib":
            libraries.append(rest)
        elif (changed := _changed(state, keyword, rest)) is not None:
            state = changed
        else:
            ignored[run[2][:20].decode(errors="replace")] = None
    if not tables[b"v"].count and ignored:
        raise BurnishError(f"it is not OBJ: it has no vertices, and starts with {text[:20]!r}")
    if ignored:
        source.warn(f"statements such as {', '.join(map(repr, list(ignored)[:5]))} are unknown", "they are ignored")
    last = text[text.rfind(b"\n") + 1 :].strip()
    return Statements(tables, libraries, text.count(b"\n") + 1, bool(last) and not last.startswith(b"#"))


def _changed(state: State, keyword: bytes, rest: str) -> State | None:
    if keyword in (b"o", b"g"):
        return state._replace(name=rest)
    if keyword == b"usemtl":
        return state._replace(material=rest)
    if keyword == b"s":
        return state._replace(smoothing=int(rest) if re.fullmatch(r"[0-9]{1,9}", rest) else int(rest.lower() == "on"))
    return None
