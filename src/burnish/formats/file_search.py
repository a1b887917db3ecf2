"""Where to look for a file that is not where a model says. Models move between systems, and lose their folders."""

import os
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

_USUAL_FOLDERS = ("", "textures/", "texture/", "images/", "maps/", "materials/", "materials/textures/")
_MODELS = (".obj", ".ply", ".stl", ".gltf", ".glb")
_MOST_ENTRIES = 50_000  # of one folder, and of all the folders walked for one model: a root may hold a million models


class FileSearch:
    """Yields candidates nearest first, in any letter case. Folders are listed once for all of a model's files."""

    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._entries = cache(_entries)
        self._loose_files = cache(self._walk)
        self._allowance = _MOST_ENTRIES

    def candidates(self, name: str, start: Path) -> Iterator[Path]:
        """`name` has forward slashes, and was meant to be followed from the folder `start`."""
        parts = [part for part in name.split("/") if part]
        if not parts or name.endswith("/"):
            return
        tails = ["/".join(parts[first:]) for first in range(max(0, len(parts) - 16), len(parts))]
        levels = self._levels(start)
        for level in levels:
            for candidate in (*tails, *(folder + parts[-1] for folder in _USUAL_FOLDERS)):
                if path := self._followed(level, candidate):
                    yield path
            if self._root is not None:
                yield from self._loose_files(level, start).get(folded(parts[-1]), ())

    def _levels(self, start: Path) -> list[Path]:
        if self._root is None:
            return [start]
        inside = [folder for folder in start.parents if folder.is_relative_to(self._root)]
        return list(dict.fromkeys([start, *inside, self._root]))

    def _followed(self, path: Path, name: str) -> Path | None:
        for part in name.split("/"):
            if os.path.lexists(path / part):
                path /= part
            elif entry := self._entries(path).get(folded(part)):
                path /= entry.name
            else:
                return None
        return path if path.is_file() else None

    def _walk(self, level: Path, start: Path) -> dict[str, list[Path]]:
        """The files below `level` by name, except from a folder with a model in it: those are that model's."""
        found: dict[str, list[Path]] = {}
        for entry in self._entries(level).values():
            if entry.is_dir(follow_symlinks=False) and not start.is_relative_to(entry.path):
                for file in self._files_if_no_model(Path(entry.path)):
                    found.setdefault(folded(file.name), []).append(Path(file.path))
        return {name: sorted(paths, key=lambda path: len(path.parts)) for name, paths in found.items()}

    def _files_if_no_model(self, top: Path) -> list[os.DirEntry[str]]:
        folders, files = [top], []
        for folder in folders:
            if self._allowance <= 0:
                return []
            entries = _entries(folder)
            self._allowance -= 1 + len(entries)
            if any(name.endswith(_MODELS) for name in entries):
                return []
            folders += [Path(entry.path) for entry in entries.values() if entry.is_dir(follow_symlinks=False)]
            files += [entry for entry in entries.values() if os.path.isfile(entry)]  # noqa: PTH113 (never raises)
        return files


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _entries(folder: Path) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {folded(each.name): each for each in sorted(islice(entries, _MOST_ENTRIES), key=os.fspath)}
    except OSError:
        return {}
