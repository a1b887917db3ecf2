"""Notice when the files that something was made from change, vanish or appear."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from burnish.overwriting import hearing_reads

_MOST_SUBFOLDERS = 32

Stamp = tuple[int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    """Changes whenever a file is saved, or a folder gains or loses one. None for a missing file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


class Watch:
    def __init__(self) -> None:
        self._files: dict[Path, Stamp] = {}  # as each was just before it was read
        self._folders: dict[Path, Stamp] = {}
        self._at_last_look: dict[Path, Stamp] = {}

    @contextmanager
    def reading(self, *paths: Path) -> Iterator[None]:
        """Watch `paths`, and whatever the block reads or seeks in vain."""
        files = self._files | {path: stamp_of(path) for path in paths}

        def note(path: Path) -> None:
            files.setdefault(path, stamp_of(path))

        try:
            with hearing_reads(note):
                yield
        finally:
            self._files = files
            if self.missing:  # readers also take it in another letter case, or from a neighbouring folder
                near = (each for folder in {path.parent for path in files} for each in (folder, *_subfolders(folder)))
                self._folders = {folder: stamp_of(folder) for folder in near} | self._folders

    @property
    def found(self) -> list[Path]:
        return [path for path, stamp in self._files.items() if stamp]

    @property
    def missing(self) -> list[Path]:
        return [path for path, stamp in self._files.items() if not stamp]

    def has_changed(self) -> bool:
        """Whether something changed and has been still since the last look, so that it is not half written."""
        watched = self._files | self._folders
        now, before = {path: stamp_of(path) for path in watched}, self._at_last_look
        self._at_last_look = now
        return now != watched and now == before


def _subfolders(folder: Path) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        visible = (Path(entry) for entry in entries if entry.is_dir() and not entry.name.startswith("."))
        return list(islice(visible, _MOST_SUBFOLDERS))
    return []
