"""An OBJ file's statements, gathered by keyword so that their numbers are parsed a table at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.source import Source
from burnish.formats.text import parse_numbers, plain_text, word_starts

# One statement, with those after it that have the same keyword if they are numbers. Python sees a run at a time.
_RUN = re.compile(rb"^[ \t]*(?:(v[tn]?|[flp])(?!\S).*(?:\n\1[ \t].*){0,4096}|([^\s#]+)[ \t]*(.*))", re.MULTILINE)
_VERTEX_KEYWORDS = (b"v", b"vt", b"vn")
_LINES_AT_ONCE = 8192
_COMMENT = re.compile(rb"#.*")


class State(NamedTuple):
    """What holds for a run of faces, lines or points."""

    name: str = ""
    material: str | None = None
    smoothing: int = -1  # the smoothing group; 0 is flat, and -1 is unsaid


class Run(NamedTuple):
    """Consecutive lines with one keyword."""

    text: memoryview
    first_line: int
    length: int
    state: State
    counts_before: list[int]  # of v, vt and vn, for indices that count back


@dataclass
class Table:
    """All the statements with one keyword."""

    keyword: bytes
    runs: list[Run] = field(default_factory=list)
    count: int = 0

    def add(self, run: Run) -> None:
        self.runs.append(run)
        self.count += run.length

    def line_of(self, row: int) -> int:
        for run in self.runs:
            if row < run.length:
                break
            row -= run.length
        return run.first_line + row

    def numbers(self, least: int, most: int) -> np.ndarray:
        """`most` numbers for each statement, with NaN for those that it lacks."""
        return np.concatenate([batch._numbers(least, most) for batch in self._batches()])

    def corners(self, counts: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Each corner's position, UV and normal (from 0, or -1 for none), and how many corners each statement has."""
        corners, sizes = zip(*(batch._corners(counts) for batch in self._batches()), strict=True)
        return np.concatenate(corners), np.concatenate(sizes)

    def _batches(self) -> Iterator["Table"]:
        """Parsing takes many times the text's size, so it goes by parts."""
        batch = Table(self.keyword)
        for run in self.runs:
            if batch.count >= _LINES_AT_ONCE:
                yield batch
                batch = Table(self.keyword)
            batch.add(run)
        yield batch

    def _text(self) -> bytes:
        """Without keywords and comments."""
        lines = b"\n" + b"\n".join(run.text for run in self.runs)
        return _COMMENT.sub(b"", lines.replace(b"\n" + self.keyword, b"\n")[1:])

    def _numbers(self, least: int, most: int) -> np.ndarray:
        text = self._text()
        values, sizes = parse_numbers(text, np.float32, self.line_of), word_starts(text)[1][: self.count]
        if (sizes < least).any():
            raise BurnishError(f"line {self.line_of(int(sizes.argmin()))} is cut short: it needs {least} numbers")
        is_given = np.arange(most) < sizes[:, None]
        places = (np.cumsum(sizes) - sizes)[:, None] + np.arange(most)
        return np.where(is_given, values[places * is_given], np.nan)

    def _corners(self, counts: list[int]) -> tuple[np.ndarray, np.ndarray]:
        text = self._text().replace(b"//", b"/0/")
        corner_starts, sizes = word_starts(text)
        text = text.replace(b"/", b" ")
        values = np.append(parse_numbers(text, np.int64, self.line_of), [0, 0, 0])
        firsts = np.searchsorted(word_starts(text)[0], corner_starts)
        is_given = np.arange(3) < np.diff(firsts, append=len(values) - 3)[:, None]
        is_given[:, 1:] &= np.array(counts[1:]) > 0  # some exporters refer to UVs or normals that they never write
        written = values[firsts[:, None] + np.arange(3)] * is_given
        indices = written - 1
        if (written < 0).any():
            before = np.repeat([run.counts_before for run in self.runs], [run.length for run in self.runs], axis=0)
            indices = np.where(written < 0, before.repeat(sizes, axis=0) + written, indices)
        is_bad = (indices >= counts) | ((indices < 0) & ((written != 0) | [True, False, False]))
        if is_bad.any():
            corner, column = np.argwhere(is_bad)[0]
            line = self.line_of(int(np.searchsorted(np.cumsum(sizes), corner, side="right")))
            index = f"{('vertex', 'UV', 'normal')[column]} {written[corner, column]}"
            raise BurnishError(f"line {line}: {index} is out of range: there are {counts[column]:,}")
        return indices.astype(np.int32), sizes


@dataclass
class Statements:
    tables: dict[bytes, Table]
    libraries: list[str]
    last_line: int
    ends_mid_line: bool


def read_statements(source: Source, data: bytes) -> Statements:
    text = plain_text(data).rstrip(b"\0").replace(b"\\\n", b" ")
    if b"\0" in text:
        raise BurnishError("it is binary or UTF-16, but OBJ is plain text; save it as UTF-8")
    tables = {keyword: Table(keyword) for keyword in (*_VERTEX_KEYWORDS, b"f", b"l", b"p")}
    libraries: list[str] = []
    ignored: dict[str, None] = {}
    state, line, seen = State(), 1, 0
    for run in _RUN.finditer(text):
        line, seen = line + text.count(b"\n", seen, run.start()), run.start()
        if keyword := run[1]:
            lines, length = memoryview(text)[run.start(1) : run.end()], run[0].count(b"\n") + 1
            tables[keyword].add(Run(lines, line, length, state, [tables[name].count for name in _VERTEX_KEYWORDS]))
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
