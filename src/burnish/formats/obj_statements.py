"""An OBJ file's statements, gathered by keyword so that their numbers are parsed a table at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.source import Source
from burnish.formats.text import decoded, parse_numbers, plain_text, word_starts

# One statement, with those after it that have the same keyword if they are numbers. Python sees a run at a time.
_RUN = re.compile(rb"^[ \t\f]*(?:(v[tn]?|[flp])(?!\S).*(?:\n\1[ \t].*){0,4096}|([^\s#]+)[ \t]*(.*))", re.MULTILINE)
_SYNONYMS = {b"fo": b"f"}
_VERTEX_KEYWORDS = (b"v", b"vt", b"vn")
_LINES_AT_ONCE = 8192
_COMMENT = re.compile(rb"#.*")
# A backslash joins lines, but not at the end of a comment or a name, where it may be a folder's or half a character.
_CONTINUED = re.compile(rb"(?m)^[ \t]*(?:v[tn]?|[flp]|curv2?|surf|parm|trim|hole)[ \t](?:[^#\n]*\\[ \t]*\n)+")
# Columns of a fixed width, as in `f  9/ 12 10/ 13`. A line that ends in a slash has corners such as `9/` instead.
_PADDED = re.compile(rb"(?m)^(?=.*(?:/[ \t]|[ \t]/)).*\d(?=[ \t]*$)")
_AROUND_SLASH = re.compile(rb"[ \t]*/[ \t]*")
_POLYPAINT = re.compile(rb"#MRGB ((?:[0-9a-fA-F]{8})+)")
_FREE_FORM = (b"curv", b"curv2", b"surf")
# These say nothing of a mesh's look, or only describe free-form geometry, which gets one warning of its own.
_PASSED_OVER = b"vp cstype deg bmat step parm trim hole scrv sp end con ctech stech mg lod bevel c_interp d_interp"


class State(NamedTuple):
    """What holds for a run of faces, lines or points."""

    name: str = ""  # from the last `o` or `g`
    parent: str = ""  # from the last `o`, since two objects may have groups of one name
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
        """Up to `most` numbers for each statement, with NaN for those that it lacks and others have."""
        parts = [batch._numbers(least, most) for batch in self._batches()]
        width = max(part.shape[1] for part in parts)
        return np.concatenate([np.pad(p, ((0, 0), (0, width - p.shape[1])), constant_values=np.nan) for p in parts])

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
        text = lines.replace(b"\n" + self.keyword, b"\n".ljust(1 + len(self.keyword)))[1:]  # quickest at one length
        return _COMMENT.sub(b"", text) if b"#" in text else text

    def _numbers(self, least: int, most: int) -> np.ndarray:
        text = self._text()
        values, sizes = parse_numbers(text, np.float64, self.line_of), word_starts(text)[1][: self.count]
        if (sizes < least).any():
            raise BurnishError(f"line {self.line_of(int(sizes.argmin()))} is cut short: it needs {least} numbers")
        most = min(most, sizes.max(initial=least))
        if len(sizes) and (sizes == sizes[0]).all():
            return values.reshape(len(sizes), -1)[:, :most]
        is_given = np.arange(most) < sizes[:, None]
        places = (np.cumsum(sizes) - sizes)[:, None] + np.arange(most)
        return np.where(is_given, values[places * is_given], np.nan)

    def _written_corners(self, text: bytes) -> tuple[np.ndarray, np.ndarray]:
        """Each corner's three numbers, with 0 for those left out, and how many corners each statement has."""
        filled = text.replace(b"//", b"/0/") if (has_slashes := b"/" in text) else text
        corner_starts, sizes = word_starts(filled)
        numbers = filled.replace(b"/", b" ")
        values = parse_numbers(numbers, np.int64, self.line_of)
        if not has_slashes:
            return np.pad(values[:, None], ((0, 0), (0, 2))), sizes
        starts = word_starts(numbers)[0]
        for width in (2, 3):  # nearly always, every corner has the same form
            if len(starts) == width * len(corner_starts) and np.array_equal(starts[::width], corner_starts):
                return np.pad(values.reshape(-1, width), ((0, 0), (0, 3 - width))), sizes
        if (joined := _PADDED.sub(lambda line: _AROUND_SLASH.sub(b"/", line[0]), text)) != text:
            return self._written_corners(joined)
        firsts = np.searchsorted(starts, corner_starts)
        is_given = np.arange(3) < np.diff(firsts, append=len(values))[:, None]
        return np.append(values, [0, 0, 0])[firsts[:, None] + np.arange(3)] * is_given, sizes

    def _corners(self, counts: list[int]) -> tuple[np.ndarray, np.ndarray]:
        written, sizes = self._written_corners(self._text())
        written[:, 1:][:, np.equal(counts[1:], 0)] = 0  # some exporters refer to UVs or normals that they never write
        indices = written - 1
        if (written < 0).any():
            before = np.repeat([run.counts_before for run in self.runs], [run.length for run in self.runs], axis=0)
            indices = np.where(written < 0, before.repeat(sizes, axis=0) + written, indices)
        is_bad = (indices >= counts) | ((indices < 0) & ((written != 0) | [True, False, False]))
        if is_bad.any():
            corner, column = np.argwhere(is_bad)[0]
            line = self.line_of(int(np.searchsorted(np.cumsum(sizes), corner, side="right")))
            index = f"{('vertex', 'UV', 'normal')[column]} {written[corner, column]}"
            hint = "" if written[corner, column] else ", and OBJ counts from 1"
            raise BurnishError(f"line {line}: {index} is out of range: there are {counts[column]:,}{hint}")
        return indices.astype(np.int32), sizes


@dataclass
class Statements:
    tables: dict[bytes, Table]
    libraries: list[str]
    last_line: int
    ends_mid_line: bool
    seems_cut: bool  # its last line has no line end, and is shorter than those before it
    polypaint: np.ndarray  # ZBrush's vertex colours, as N×3 bytes


def read_statements(source: Source, data: bytes) -> Statements:
    text = plain_text(data)
    if b"\0" in text:
        raise BurnishError("it is binary or UTF-16, but OBJ is plain text; save it as UTF-8")
    if b"\\" in text and re.search(rb"\\[ \t]*\n", text):
        text = _CONTINUED.sub(lambda lines: re.sub(rb"\\[ \t]*\n", b" ", lines[0]), text)
    tables = {keyword: Table(keyword) for keyword in (*_VERTEX_KEYWORDS, b"f", b"l", b"p")}
    libraries: list[str] = []
    others: dict[bytes, None] = {}
    state, line, seen = State(), 1, 0
    for run in _RUN.finditer(text):
        line, seen = line + text.count(b"\n", seen, run.start()), run.start()
        keyword = run[1] or _SYNONYMS.get(run[2].lower(), run[2].lower())
        if keyword in tables:
            lines = memoryview(text)[run.start(1) : run.end()] if run[1] else memoryview(keyword + b" " + run[3])
            counts = [tables[name].count for name in _VERTEX_KEYWORDS]
            tables[keyword].add(Run(lines, line, run[0].count(b"\n") + 1, state, counts))
        elif keyword == b"mtllib":
            libraries.append(decoded(run[3].strip()))
        elif (changed := _changed(state, keyword, decoded(run[3].strip()))) is not None:
            state = changed
        else:
            others[keyword[:20]] = None
    if not tables[b"v"].count and others:
        raise BurnishError(f"it is not OBJ: it has no vertices, and starts with {text[:20]!r}")
    _report(source, list(others), has_mesh=any(tables[keyword].count for keyword in (b"f", b"l", b"p")))
    last = text[text.rfind(b"\n") + 1 :].strip()
    is_open = bool(last) and not last.startswith(b"#")
    paint = np.frombuffer(bytes.fromhex(b"".join(_POLYPAINT.findall(text)).decode()), np.uint8).reshape(-1, 4)[:, 1:]
    return Statements(tables, libraries, text.count(b"\n") + 1, is_open, is_open and _seems_cut(text), paint)


def _changed(state: State, keyword: bytes, rest: str) -> State | None:
    if keyword in (b"o", b"g"):
        return state._replace(name=rest, parent=rest if keyword == b"o" else state.parent)
    if keyword == b"usemtl":
        return state._replace(material=rest)
    if keyword == b"s":
        word = rest.partition("#")[0].strip().lower()
        return state._replace(smoothing=int(word) if re.fullmatch(r"[0-9]{1,10}", word) else int(word == "on"))
    return None


def _report(source: Source, keywords: list[bytes], has_mesh: bool) -> None:
    if any(keyword in _FREE_FORM for keyword in keywords):
        problem = "it holds free-form curves or surfaces (NURBS), which are not supported"
        if not has_mesh:
            raise BurnishError(f"{problem}; export it as a polygon mesh")
        source.warn(problem, "they are left out")
    if unknown := [repr(decoded(each)) for each in keywords if each not in (*_FREE_FORM, *_PASSED_OVER.split())]:
        source.warn(f"statements such as {', '.join(unknown[:5])} are unknown", "they are ignored")


def _seems_cut(text: bytes) -> bool:
    """Whether the last line has fewer words, or its last word fewer digits, than is usual for lines of its kind."""
    *lines, last = (line.split() for line in text[-2048:].rstrip().split(b"\n"))
    lines = [line for line in lines[1:] if line[:1] == last[:1] and len(line) > 1]
    if not lines or len(last) < min(map(len, lines)):
        return True
    *digits, own = (len(line[-1].rpartition(b".")[2]) for line in (*lines, last))
    return own < (min(digits) if last[0] in _VERTEX_KEYWORDS else max(digits[-4:]))
