"""A patch's text, read into plain tables."""

import codecs
import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from burnish.errors import BurnishError, unknown
from burnish.files import PathLike
from burnish.parameters import Parameter
from burnish.patch.errors import PatchError, at
from burnish.patch.evaluation import Table
from burnish.patch.registry import type_spelled

VERSION = 1
MOST_NODES = 100_000
MOST_CHARACTERS = 64_000_000
_COORDINATE = Parameter("a place in `layout`", "number", 0.0)


class NodeName(str):
    """What `Patch.add` returns. Given as a pin's value, it is a wire from that node."""


@dataclass
class Document:
    """An edit replaces a node's table and never changes one, so evaluation can tell edits by identity."""

    nodes: dict[str, Table] = field(default_factory=dict)
    layout: dict[str, list[float]] = field(default_factory=dict)  # where an editor shows each node


def parse(text: str) -> Document:
    """Check the outline only. A patch with a wrong pin can still be opened and mended."""
    if len(text) > MOST_CHARACTERS:
        raise BurnishError(f"the text is past the limit of {MOST_CHARACTERS:,} characters")
    try:
        whole = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # Without its traceback, which can be too deep for Dask to pickle.
        raise BurnishError(f"not valid TOML: {error}") from error.with_traceback(None)
    _check_version(whole.get("version", VERSION))
    for key, value in whole.items():
        if key not in ("version", "nodes", "layout"):
            raise unknown("top-level key", key, ["version", "nodes", "layout"])
        if key != "version" and not isinstance(value, dict):
            raise BurnishError(f"`{key}` must be a table keyed by node name, as in [nodes.ball]")
    document = Document(whole.get("nodes", {}), whole.get("layout", {}))
    if len(document.nodes) > MOST_NODES:
        raise BurnishError(f"{len(document.nodes):,} nodes are past the limit of {MOST_NODES:,}")
    for name, table in document.nodes.items():
        if not isinstance(table, dict) or not isinstance(table.get("type"), str):
            raise PatchError('a node is a table with a type, such as type = "Sphere"', name, "type")
        table["type"] = type_spelled(table["type"])
    for name, place in document.layout.items():
        with at(name):
            check_place(place)
    return document


def _check_version(version: Any) -> None:
    if type(version) is not int or version < 1:
        raise BurnishError(f"version must be a whole number, such as {VERSION}, not {version!r:.40}")
    if version > VERSION:
        raise BurnishError(f"the patch has version {version}, but this Burnish reads up to {VERSION}; upgrade Burnish")


def check_place(place: Any) -> None:
    if not isinstance(place, list) or len(place) != 2:
        raise BurnishError(f"a place in `layout` must be [x, y], not {place!r:.40}")
    for coordinate in place:
        _COORDINATE.check(coordinate)


def plain(value: Any) -> Any:
    """A Python value as TOML would give it back."""
    if isinstance(value, NodeName):
        return {"from": str(value)}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: str(item) if isinstance(item, str) else item for key, item in value.items()}
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def saved_like(text: str, original: PathLike | None) -> bytes:
    """The bytes of `text`, with the BOM and the prevailing line ending of the file `original`, if there is one."""
    try:
        before = Path(original).read_bytes() if original else b""
    except OSError:
        before = b""
    if 2 * before.count(b"\r\n") > before.count(b"\n"):
        text = text.replace("\n", "\r\n")
    return text.encode("utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8")
