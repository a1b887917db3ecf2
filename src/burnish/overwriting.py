"""The one rule for what Burnish may replace or delete.

1. Never a file that it has read. The exceptions are a document that the user saves back, and a file that the same
   program wrote a moment before it read it, which holds nothing of the user's.
2. Anything else, if the user named that very file as the output.
3. Where Burnish chose the name, only what it can show that it wrote: by `SIGNATURE`, or by a list of its own.

Files are known by device and inode, so links, `..` and letter case make no difference.
"""

import os
import threading
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import NamedTuple

from burnish.errors import BurnishError, BurnishWarning

PathLike = str | os.PathLike[str]

SIGNATURE = "Rendered by Burnish"  # in the metadata of pictures, within `_SIGNED_BYTES` of either end

_SIGNED_BYTES = 4096
_MOST_REMEMBERED = 65536  # far more than one scene reads, and about 25 MB


class _Seen(NamedTuple):
    path: str
    stamp: tuple[int, int]  # tells this file from a later one that was given the same inode
    is_input: bool


_seen: OrderedDict[object, _Seen] = OrderedDict()
_lock = threading.Lock()
_listener: ContextVar[Callable[[Path], None] | None] = ContextVar("listener", default=None)


def note_read(path: PathLike) -> None:
    """Protect a file from now on. Every reader calls this, or reads through `burnish.files`."""
    if listener := _listener.get():
        listener(Path(path).absolute())
    _note(path, is_input=True)


@contextmanager
def hearing_reads(listener: Callable[[Path], None]) -> Iterator[None]:
    """Tell `listener` of each file that the block is about to read, or seeks in vain."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def note_written(path: PathLike) -> None:
    _note(path, is_input=False)


def forget_files() -> None:
    """Start a command afresh, whatever this process did before."""
    with _lock:
        _seen.clear()


def read_as(path: PathLike) -> str | None:
    """The name under which this file was read, or None if it is no input."""
    identity, stamp = _identify(path)
    seen = _seen.get(identity)
    if seen and seen.is_input and (seen.stamp == stamp or _identify(seen.path)[0] == identity):
        return seen.path
    return None


def check_outputs(*paths: PathLike) -> None:
    """Refuse outputs that the user named, if they are inputs."""
    for path in paths:
        if source := read_as(path):
            alias = "" if source == str(Path(path).absolute()) else f" (as {source})"
            raise BurnishError(f"cannot write {path}: Burnish read that file{alias}. Choose another output")


def check_chosen(path: Path, *, is_listed: bool) -> None:
    """Refuse a name that Burnish chose in the user's folder, if it holds anything that Burnish's list does not."""
    check_outputs(path)
    if os.path.lexists(place_of(path)) and not is_listed:
        raise BurnishError(f"{path} is in the way, and Burnish did not write it. Move it, or choose another folder")


def default_output(path: Path, beside: Callable[[Path], Iterable[Path]] = lambda path: ()) -> Path:
    """`path`, or with a warning the first of NAME-2, NAME-3... that is safe. `beside` names an output's side files."""
    names = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in count(1))
    chosen = next(name for name in names if all(map(is_free, (name, *beside(name)))))
    if chosen != path:
        taken = next(each for each in (path, *beside(path)) if not is_free(each))
        cause = "is an input" if read_as(taken) else "was not written by this Burnish"
        warnings.warn(f"{taken} {cause}, so the output is {chosen}", BurnishWarning, stacklevel=2)
    return chosen


def is_free(path: Path) -> bool:
    """Whether a name that Burnish chose is unused, or holds a picture that Burnish signed and has not read."""
    place = place_of(path)
    return not os.path.lexists(place) or (not read_as(place) and is_signed(place))


def is_signed(path: Path) -> bool:
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        start = file.read(_SIGNED_BYTES)
        file.seek(max(0, path.stat().st_size - _SIGNED_BYTES))
        return SIGNATURE.encode() in start + file.read()


def place_of(path: PathLike) -> Path:
    """Where a write would land. Writers make missing folders, so `new/../a.png` leads to `a.png` by then."""
    path = Path(path)
    return Path(os.path.realpath(path.parent), path.name) if ".." in path.parts else path


def _note(path: PathLike, is_input: bool) -> None:
    identity, stamp = _identify(path)
    if identity is None:
        return
    with _lock:
        earlier = _seen.pop(identity, None)
        is_own = earlier is not None and not earlier.is_input and earlier.stamp == stamp
        _seen[identity] = _Seen(str(Path(path).absolute()), stamp, is_input and not is_own)
        if len(_seen) > _MOST_REMEMBERED:
            _seen.popitem(last=False)


def _identify(path: PathLike) -> tuple[object, tuple[int, int]]:
    """What is the same under every spelling of a file (None if there is no file), and what changes with it."""
    try:
        status = place_of(path).stat()
    except (OSError, ValueError):
        return None, (0, 0)
    # Some network drives report no inode.
    identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(path))
    return identity, (status.st_mtime_ns, status.st_size)
