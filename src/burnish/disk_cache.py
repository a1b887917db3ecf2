"""Results that are slow to work out, kept on disk from one run to the next.

An entry is named by a hash of all that it depends on, and appears whole or not at all, so processes can share the
folder. One that cannot be read or written is worked out again.
"""

import hashlib
import marshal
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.files import write_bytes

MOST_BYTES = 256 << 20

_SUFFIX = ".burnish-cache"
# The name shows that a file is ours, however damaged it is. The second kind is left by a process that was killed.
_ENTRY = re.compile(rf"([0-9a-f]{{32}}|\.[0-9a-f]+\.partial)\{_SUFFIX}")
_MARK = b"Cached by Burnish, format 1\n"  # then a CRC-32 of the rest
_OFF = ("0", "off", "no", "false")


def remembered(inputs: Iterable[Any], make: Callable[[], Any]) -> Any:
    """What `make` gives: tuples, lists and dicts of bytes, text and numbers.

    `inputs` are bytes or contiguous arrays that determine it, the code that makes it among them.
    """
    folder = _folder()
    if folder is None:
        return make()
    digests = b"".join(hashlib.sha256(each).digest() for each in (sys.version.encode(), *inputs))
    path = folder / f"{hashlib.sha256(digests).hexdigest()[:32]}{_SUFFIX}"
    if (payload := _read(path)) is not None:
        return marshal.loads(payload)
    value = make()
    with suppress(OSError, BurnishError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        made = marshal.dumps(value)
        write_bytes(path, _header(made) + made)
        _prune(folder)
    return value


def _folder() -> Path | None:
    chosen = os.environ.get("BURNISH_CACHE", "").strip()
    if chosen.lower() in _OFF:
        return None
    try:
        return Path(chosen or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "burnish")).expanduser()
    except RuntimeError:  # a user without a home, as in some containers
        return None


def _header(payload: bytes | memoryview) -> bytes:
    return _MARK + zlib.crc32(payload).to_bytes(4)


def _read(path: Path) -> memoryview | None:
    try:
        data = path.read_bytes()
    except OSError:
        return None
    payload = memoryview(data)[len(_MARK) + 4 :]
    if not data.startswith(_header(payload)):
        return None
    with suppress(OSError):
        os.utime(path)  # `_prune` drops the least recently used
    return payload


def _prune(folder: Path) -> None:
    entries = []
    for path in folder.iterdir():
        with suppress(OSError):  # another process may prune at the same time
            if _ENTRY.fullmatch(path.name):
                status = path.lstat()
                entries.append((status.st_mtime_ns, status.st_size, path))
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > MOST_BYTES:
            path.unlink(missing_ok=True)
