"""manifest.jsonl: one row for each model, or part of a random patch. Its users hold the folder's lock."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from burnish.dataset.job import VERSIONS, Key
from burnish.errors import BurnishError
from burnish.files import replacing

Row = dict[str, Any]

_REQUIRED = {"version", "name", "source", "status", "output"}


def key_of(row: Row) -> Key:
    return row["source"], row.get("part")


def check_version(path: Path, version: Any) -> None:
    if version not in VERSIONS:
        raise BurnishError(f"{path} has format version {version}; this Burnish reads up to version {VERSIONS[-1]}")


def read_rows(path: Path) -> dict[Key, Row]:
    """The latest row for each job. A last line that a kill cut short is left out."""
    rows: dict[Key, Row] = {}
    if not path.exists():
        return rows
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            try:
                row = json.loads(line)
            except ValueError:
                if not line.strip() or not line.endswith("\n"):
                    continue
                row = None
            if not isinstance(row, dict) or not row.keys() >= _REQUIRED:
                raise BurnishError(f"{path}, line {number}: not a manifest row. Delete the line to render it again")
            check_version(path, row["version"])
            rows[key_of(row)] = row
    return rows


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(map(_line, sorted(rows, key=lambda row: row["name"])))


def append_row(path: Path, row: Row) -> None:
    """Add the whole row or, on a full disk, none of it."""
    if not _ends_a_line(path):  # a run beside this one was killed as it wrote
        write_rows(path, read_rows(path).values())
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(_line(row))
    except OSError:
        os.truncate(path, size)
        raise


def _ends_a_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 1))
        return file.read() in (b"", b"\n")


def _line(row: Row) -> bytes:
    return json.dumps(row).encode() + b"\n"
