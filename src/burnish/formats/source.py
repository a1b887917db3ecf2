"""One model being read: where it is, which other files it may open, and what had to be repaired."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from burnish.errors import BurnishError
from burnish.formats.file_search import FileSearch
from burnish.formats.limits import check_limit
from burnish.formats.text import printable
from burnish.overwriting import PathLike, note_read

_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+://|//", re.IGNORECASE)
_ABSOLUTE = re.compile(r"/|[a-z]:/", re.IGNORECASE)


class UnreadFileError(BurnishError):
    """A file that a model names may not be read. Readers go on without a texture, but not without a buffer."""


class MissingFileError(UnreadFileError):
    """The file is not there."""


class Source:
    """A model may read the files under its own folder and under `root`, or any file with `allow_outside`."""

    def __init__(
        self,
        name: str,
        folder: Path,
        *,
        strict: bool = False,
        allow_outside: bool = False,
        root: PathLike | None = None,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> None:
        if root is not None and not (isinstance(root, str | os.PathLike) and os.path.isdir(root)):  # noqa: PTH112
            raise BurnishError(f"root must be a folder, and {str(root)!r:.200} is not one")
        self.folder = _real(folder)
        self._root = None if root is None else _real(root)
        self._strict, self._allow_outside = strict, allow_outside
        self.meanwhile = meanwhile  # work for this thread while others decode large images
        self._name = name
        self._places: list[str] = []
        self._warnings: dict[str, list[str]] = {}
        self._search = FileSearch(self._root)

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Put `place` before the errors and warnings of a block."""
        self._places.append(printable(place))
        try:
            yield
        except BurnishError as error:
            error.args = (f"{printable(place)}: {error}",)
            raise
        finally:
            self._places.pop()

    def warn(self, problem: str, remedy: str) -> None:
        """Record a problem and what is done about it, or stop if the user asked for strictness."""
        if self._strict:
            raise BurnishError(f"{problem} (strict reading stops here)")
        self._warnings.setdefault(f"{problem}; {remedy}", []).append(": ".join(self._places) or self._name)

    @property
    def warnings(self) -> list[str]:
        """Each problem once, with the first place that has it."""
        return [
            f"{places[0]}: {message}" + (f" (and in {len(places) - 1} more places)" if len(places) > 1 else "")
            for message, places in self._warnings.items()
        ]

    def find(self, *spellings: str, beside: Path | None = None) -> Path:
        """The file that the model names, allowing for another system's separators, letter case and folders."""
        # As written too: in Shift-JIS, GBK and Big5, the second byte of a letter may be that of a backslash.
        names = list(dict.fromkeys([*map(_with_slashes, spellings), *spellings]))
        name, start = names[0], beside or self.folder
        if "\0" in name or not name:
            raise MissingFileError(f"{name!r} is not a file name")
        is_remote = bool(_REMOTE.match(name))
        exact = [] if is_remote else [start / each for each in names if _is_file(start / each)]
        if is_remote or _ABSOLUTE.match(name):
            note_read(start / name.rpartition("/")[2])
        for each in () if is_remote else names:
            note_read(start / each)  # even if it stays unread or is yet to come, no output may take its place
        for path in exact:
            if self._may_read(path):
                return _real(path)
        starts = dict.fromkeys([start, self.folder])  # an MTL in a folder of its own may name its maps from the OBJ's
        for path in (path for each in starts for path in self._search.candidates(name, each)):
            note_read(path)
            if self._may_read(path):
                self.warn(f"there is no file {name!r} to read", f"{os.path.relpath(path, start)!r} is used")
                return _real(path)
        if is_remote:
            raise UnreadFileError(f"{name!r:.200} is on the network, which is never read; save it beside the model")
        if exact or not (_ABSOLUTE.match(name) or self._may_read(start / name)):
            where = "the model's folder" + " and the root" * (self._root is not None)
            cure = "give a folder that holds both as --root (root=), or use --allow-outside (allow_outside=True)"
            raise UnreadFileError(f"{name!r:.200} is outside {where}; {cure}")
        hint = " (--root or root= names a folder to search)" * (self._root is None)
        raise MissingFileError(f"the file {name!r:.200} is missing{hint}")

    def protect(self, name: str, beside: Path) -> None:
        """Keep outputs off a file that the model names but Burnish has no use for."""
        if not _REMOTE.match(name := _with_slashes(name)):
            note_read(beside / name)

    def _may_read(self, path: Path) -> bool:
        real = _real(path)
        return self._allow_outside or any(each and real.is_relative_to(each) for each in (self.folder, self._root))


def read_file(path: Path) -> bytes:
    """A model's bytes, or the reason why what was downloaded is not the real thing."""
    try:
        check_limit("bytes in a file", path.stat().st_size)
        if not path.is_file():  # a pipe or a device might never end
            raise BurnishError("it is a folder, not a file" if path.is_dir() else "it is not a regular file")
        note_read(path)
        data = path.read_bytes()
    except OSError as error:
        raise BurnishError(f"cannot read it: {error.strerror}") from error
    start = data[:256].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if not data:
        raise BurnishError("the file is empty")
    if is_binary_stl(data):  # whose first 80 bytes may be anything
        return data
    if start.startswith(b"version https://git-lfs"):
        raise BurnishError("it is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`")
    if start.startswith((b"<!doctype html", b"<html", b"<head", b"<!--", b"<?xml")):
        raise BurnishError("it is an HTML or XML page, not the file itself; download the raw file")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) and b"\0" in data[2:4]:
        raise BurnishError("it is UTF-16 text; save it as UTF-8")
    if start.startswith((b"pk\x03\x04", b"\x1f\x8b\x08")):
        raise BurnishError("it is a zip or gzip archive; unpack it first")
    return data


def is_binary_stl(data: bytes) -> bool:
    """The format has no mark, but its length follows from the count of triangles after its header."""
    return len(data) == 84 + 50 * int.from_bytes(data[80:84], "little")


def _with_slashes(name: str) -> str:
    return re.sub(r"(?i)^file://(/(?=[a-z]:))?", "", name.replace("\\", "/"))


def _real(path: PathLike) -> Path:
    return Path(os.path.realpath(path))


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on names that are too long)
