"""STL, binary and text. Its stored normals are often zero or wrong, so the winding decides."""

import re
from pathlib import Path

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.limits import check_limit
from burnish.formats.materials import plain_material
from burnish.formats.meshes import repaired_mesh
from burnish.formats.source import Source
from burnish.formats.text import parse_numbers, plain_text
from burnish.scene import Scene

_HEADER_SIZE = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_VERTEX = re.compile(rb"vertex[ \t]+(\S+[ \t]+\S+[ \t]+\S+)")


def read_stl(source: Source, data: bytes, path: Path) -> Scene:
    # Many binary files start with "solid" too, but their count or numbers always hold a zero byte.
    is_text = re.match(rb"(?i)(\xef\xbb\xbf)?\s*solid", data) and b"\0" not in data[_HEADER_SIZE - 4 : 1024]
    corners = _text_corners(data) if is_text else _binary_corners(source, data)
    scene = Scene()
    if len(corners):
        mesh = repaired_mesh(source, {"positions": corners}, np.arange(len(corners), dtype=np.uint32), "triangles")
        scene.add(mesh, plain_material(mesh), name=path.stem)
    return scene


def _binary_corners(source: Source, data: bytes) -> np.ndarray:
    if len(data) < _HEADER_SIZE:
        raise BurnishError(f"the file is cut short: it ends at byte {len(data)}, inside the STL header")
    count = int.from_bytes(data[_HEADER_SIZE - 4 : _HEADER_SIZE], "little")
    held = (len(data) - _HEADER_SIZE) // _FACET.itemsize
    if held < count:
        raise BurnishError(f"the file is cut short, or is not STL: it holds {held:,} of its {count:,} triangles")
    if held > count:
        source.warn(f"it says that it has {count:,} triangles, but has room for {held:,}", "the rest is left out")
    check_limit("triangles", count)
    facets = np.frombuffer(data, _FACET, count, _HEADER_SIZE)
    if count and (facets["attribute"] != facets["attribute"][0]).any():
        source.warn("its triangles carry colours, which are not part of STL", "they are ignored")
    return facets["corners"].reshape(-1, 3)


def _text_corners(data: bytes) -> np.ndarray:
    text = plain_text(data).lower()
    if b"endsolid" not in text.rstrip(b"\0\x1a \t\n").rpartition(b"\n")[2].replace(b" ", b""):
        lines = text.count(b"\n") + 1
        raise BurnishError(f"the file is cut short: it ends at line {lines}, without `endsolid`")

    def line_of(row: int) -> int:
        return text.count(b"\n", 0, list(_VERTEX.finditer(text))[row].start()) + 1

    corners = parse_numbers(b"\n".join(_VERTEX.findall(text)), np.float32, line_of)
    facets = text.count(b"endloop")
    if len(corners) != 9 * facets:
        raise BurnishError(f"its {facets:,} facets have {len(corners) // 3:,} whole vertices, not three each")
    check_limit("triangles", facets)
    return corners.reshape(-1, 3)
