"""Know a model again after its folder was renamed, moved or mounted elsewhere."""

import hashlib
import os
from bisect import bisect
from collections.abc import Iterable, Mapping
from itertools import takewhile
from operator import eq
from pathlib import Path, PurePath

from burnish.dataset.description import DESCRIPTION
from burnish.dataset.inputs import SCENE_PREFIX
from burnish.dataset.job import Reading
from burnish.dataset.manifest import Row

_BYTES_DIGESTED = 1 << 16


def fingerprint(source: str) -> str | None:
    """A digest of a file's size, start and end."""
    try:
        if not Path(source).is_file():
            return None
        with Path(source).open("rb") as file:
            start, size = file.read(_BYTES_DIGESTED), file.seek(0, os.SEEK_END)
            file.seek(max(0, size - _BYTES_DIGESTED))
            return hashlib.sha256(b"%d:%b%b" % (size, start, file.read())).hexdigest()[:16]
    except OSError:
        return None


def find_moves(rows: Iterable[Row], sources: Mapping[str, Reading], dataset: Path) -> dict[str, str]:
    """The new path of each of the manifest's sources that has moved: the one whose end is most like its own."""
    known = {row["source"]: row for row in sorted(rows, key=lambda row: bool(row["output"]))}  # a finished part, if any
    lost = sorted((_backwards(path), path) for path in known.keys() - sources.keys())
    matches = []
    for new in sources.keys() - known.keys() if lost else ():
        parts = _backwards(new)
        place = bisect(lost, (parts,))  # in this order, the paths with the longest common end lie next to it
        near = sorted((_common(parts, other), old) for other, old in lost[max(0, place - 2) : place + 2])
        if near[-1][0] and (len(near) == 1 or near[-2][0] < near[-1][0]) and not new.startswith(SCENE_PREFIX):
            matches.append((*near[-1], new))
    moves: dict[str, str] = {}
    for common, old, new in sorted(matches, reverse=True):
        if old not in moves and _has_moved(known[old], new, sources[new], common, dataset):
            moves[old] = new
    return moves


def _has_moved(row: Row, new: str, reading: Reading, common: int, dataset: Path) -> bool:
    """Collections give thousands of models one file name, so that alone is no proof."""
    old_home, new_home = (Path(*PurePath(path).parts[:-common]) for path in (row["source"], new))
    is_with_dataset = dataset.is_relative_to(new_home)
    if (old := Path(row["source"])).exists():  # then only a link that was left behind counts, or a copied project
        is_copy = is_with_dataset and (old_home / dataset.relative_to(new_home) / DESCRIPTION).exists()
        return is_copy or (Path(new).exists() and old.samefile(new))
    if is_with_dataset or not row["output"]:  # a failed model may have been mended, and has nothing to lose
        return True
    if row.get("fingerprint"):
        return row["fingerprint"] == fingerprint(new)
    return reading.root is not None and new_home in Path(reading.root).parents  # the given folder has kept its name


def _backwards(path: str) -> tuple[str, ...]:
    return PurePath(path).parts[::-1]


def _common(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    return sum(takewhile(bool, map(eq, first, second)))
