"""Reading and atomic writing, with errors that name the file, under the rule of overwriting.py."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from burnish.errors import BurnishError
from burnish.overwriting import PathLike as PathLike
from burnish.overwriting import check_outputs, note_read, note_written


def read_bytes(path: PathLike) -> bytes:
    note_read(path)
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise BurnishError(f"cannot read {path}: {error.strerror}") from error


def read_text(path: PathLike) -> str:
    """UTF-8 text without its BOM, with plain newlines."""
    note_read(path)
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BurnishError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BurnishError(f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8") from error


@contextmanager
def replacing(path: PathLike, *, saving_back: bool = False) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which takes the place of `path` only if the block succeeds.

    A file that was read is refused, unless this is `saving_back` the user's edits of it.
    """
    target = Path(os.path.realpath(path) if saving_back else path)  # a link to a document stays a link
    if not saving_back:
        check_outputs(target)
    scratch = target.parent / f".{secrets.token_hex(6)}.partial{target.suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        mode = stat.S_IMODE(target.stat().st_mode) if target.is_file() else None
        if mode is not None:  # a private file stays private, even while it is written
            scratch.touch(mode | stat.S_IWUSR)
        yield scratch
        if mode is not None:
            with suppress(OSError):  # some file systems have no modes
                scratch.chmod(mode)
        scratch.replace(target)
        if not saving_back:
            note_written(target)
    except OSError as error:
        raise BurnishError(f"cannot write {target}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_bytes(path: PathLike, data: bytes, *, saving_back: bool = False) -> None:
    with replacing(path, saving_back=saving_back) as scratch:
        scratch.write_bytes(data)
