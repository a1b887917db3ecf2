"""One model being read: where it is, which other files it may open, and what had to be repaired."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from burnish.errors import BurnishError
from burnish.formats.limits import check_limit

_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+://|//", re.IGNORECASE)
_ABSOLUTE = re.compile(r"/|[a-z]:/", re.IGNORECASE)
_TEXTURE_FOLDERS = ("", "textures/", "texture/", "images/", "maps/")


class MissingFileError(BurnishError):
    """A file that a model names is not there. Readers go on without a texture, but not without a buffer."""


class Source:
    def __init__(self, name: str, folder: Path, *, strict: bool = False, allow_outside: bool = False) -> None:
        self.folder = Path(os.path.realpath(folder))
        self._strict, self._allow_outside = strict, allow_outside
        self._name = name
        self._places: list[str] = []
        self._warnings: dict[str, list[str]] = {}
        self._listing = cache(_listing)

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Put `place` before the errors and warnings of a block."""
        self._places.append(place)
        try:
            yield
        except BurnishError as error:
            error.args = (f"{place}: {error}",)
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
        names = [re.sub(r"(?i)^file://(/(?=[a-z]:))?", "", name.replace("\\", "/")) for name in spellings]
        name, start = names[0], beside or self.folder
        if "\0" in name or not name:
            raise MissingFileError(f"{name!r} is not a file name")
        is_remote = bool(_REMOTE.match(name))
        for spelling in () if is_remote else names:
            if os.path.isfile(start / spelling):  # noqa: PTH113 (Path.is_file raises on names that are too long)
                return self._permitted(start / spelling, name)
        if found := self._lookalike(name, start):
            found = self._permitted(found, name)
            self.warn(f"there is no file {name!r}", f"{found.name!r} is used")
            return found
        if is_remote:
            raise BurnishError(f"{name!r:.200} is on the network, which is never read; save it beside the model")
        if not _ABSOLUTE.match(name):
            self._permitted(start / name, name)
        raise MissingFileError(f"the file {name!r:.200} is missing")

    def _permitted(self, path: Path, name: str) -> Path:
        real = Path(os.path.realpath(path))
        if not (self._allow_outside or real.is_relative_to(self.folder)):
            raise BurnishError(
                f"{name!r} is outside the model's folder; allow that with --allow-outside (allow_outside=True)"
            )
        return real

    def _lookalike(self, name: str, start: Path) -> Path | None:
        """A file below `start` whose path differs in letter case only, or that has the same last part."""
        last = name.rpartition("/")[2]
        for candidate in (name, *(folder + last for folder in _TEXTURE_FOLDERS)):
            path = start
            for part in candidate.split("/"):
                if part != "." and (part := self._listing(path).get(_folded(part), "")) == "":
                    break
                path = path / part
            else:
                if path.is_file():
                    return path
        return None


def read_file(path: Path) -> bytes:
    """A model's bytes, or the reason why what was downloaded is not the real thing."""
    try:
        check_limit("bytes in a file", path.stat().st_size)
        if not path.is_file():  # a pipe or a device might never end
            raise BurnishError("it is a folder, not a file" if path.is_dir() else "it is not a regular file")
        data = path.read_bytes()
    except OSError as error:
        raise BurnishError(f"cannot read it: {error.strerror}") from error
    start = data[:256].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if not data:
        raise BurnishError("the file is empty")
    if start.startswith(b"version https://git-lfs"):
        raise BurnishError("it is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`")
    if start.startswith((b"<!doctype html", b"<html", b"<head", b"<!--", b"<?xml")):
        raise BurnishError("it is an HTML or XML page, not the file itself; download the raw file")
    if start.startswith((b"pk\x03\x04", b"\x1f\x8b\x08")):
        raise BurnishError("it is a zip or gzip archive; unpack it first")
    return data


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _listing(folder: Path) -> dict[str, str]:
    try:
        return {_folded(entry.name): entry.name for entry in sorted(folder.iterdir())}
    except OSError:
        return {}
