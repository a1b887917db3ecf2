"""STL, binary and text. Its stored normals are often zero or wrong, so the winding decides."""

import re
from pathlib import Path

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.corners import linear_colors
from burnish.formats.limits import check_limit
from burnish.formats.materials import plain_material
from burnish.formats.meshes import checked_positions, repaired_mesh
from burnish.formats.polygons import triangulated
from burnish.formats.sides import mark_twins
from burnish.formats.source import Source, is_binary_stl
from burnish.formats.text import parse_numbers, plain_text, printable
from burnish.scene import Scene

_HEADER_SIZE = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_TEXT_START = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*(solid|facet\s)")
_FIRST_FACET = re.compile(rb"(?i)outer\s+loop\s+vertex\s")
_NAME = re.compile(rb"solid.*?(?=\bfacet\s+normal\s|$)", re.MULTILINE)  # it may hold any word, even `vertex`
_VERTEX_OR_END = re.compile(rb"vertex\s+([!-\xff]+\s+[!-\xff]+\s+[!-\xff]+)|endloop|end loop")
_FLAG = 0x8000
_PLAIN = (231, 231, 231)  # for facets without a colour among those with one: 0.8, as sRGB


def read_stl(source: Source, data: bytes, path: Path) -> Scene:
    arrays = {"positions": _text_corners(source, data)} if _is_text(data) else _binary_corners(source, data)
    scene = Scene()
    if corners := len(arrays["positions"]):
        mesh = repaired_mesh(source, arrays, np.arange(corners, dtype=np.uint32), "triangles")
        scene.add(mesh, plain_material(mesh), name=printable(path.stem))
    mark_twins(scene.objects)
    return scene


def _is_text(data: bytes) -> bool:
    """Many binary files start with "solid" too, but their count or numbers always hold a zero byte."""
    start = data[:1024]
    seems_text = _TEXT_START.match(data) and not re.search(rb"\0[^\0]|\A\0", start[_HEADER_SIZE - 4 :])
    return bool(seems_text or _FIRST_FACET.search(start)) and not is_binary_stl(data)


def _binary_corners(source: Source, data: bytes) -> dict[str, np.ndarray]:
    count = int.from_bytes(data[_HEADER_SIZE - 4 : _HEADER_SIZE], "little")
    if len(data) < _HEADER_SIZE:
        raise BurnishError(f"the file is cut short: it ends at byte {len(data)}, inside the STL header")
    held, spare = divmod(len(data) - _HEADER_SIZE, _FACET.itemsize)
    if held < count:
        raise BurnishError(f"the file is cut short, or is not STL: it holds {held:,} of its {count:,} triangles")
    if held > count and data[_HEADER_SIZE + count * _FACET.itemsize :].strip(b"\0\x1a \r\n"):
        # A writer that streams may never go back to mend the count.
        remedy = "the rest is left out" if spare else "all are read"
        source.warn(f"it says that it has {count:,} triangles, but has room for {held:,}", remedy)
        count = count if spare else held
    check_limit("triangles", count)
    facets = np.frombuffer(data, _FACET, count, _HEADER_SIZE)
    arrays = {"positions": facets["corners"].reshape(-1, 3)}
    if count and (colors := _facet_colors(source, data[: _HEADER_SIZE - 4], facets["attribute"].copy())) is not None:
        arrays["colors"] = linear_colors(colors).repeat(3, axis=0)
    return arrays


def _facet_colors(source: Source, header: bytes, words: np.ndarray) -> np.ndarray | None:
    """Five bits a channel. Materialise Magics and VisCAM order them, and read the top bit, in opposite ways."""
    is_flagged = words >= _FLAG
    if magics := re.search(rb"COLOR=(...)", header, re.DOTALL):
        shifts, default = [0, 5, 10], tuple(magics[1])
        is_meshlabs = is_flagged.all() and not np.isin(words, (_FLAG, 0xFFFF)).all()  # it sets the bit on every colour
        is_own = is_flagged if is_meshlabs else ~is_flagged & words.any()
    elif (words == (words[0] & 0xFF) * 0x101).all():  # zero, or another filler byte
        return None
    elif is_flagged.any():
        shifts, default, is_own = [10, 5, 0], _PLAIN, is_flagged
    else:
        if (words != words[0]).any():
            source.warn("its triangles carry numbers that are in no known colour format", "they are ignored")
        return None
    own = (words[:, None] >> np.array(shifts) & 31) * 255 // 31
    return np.where(is_own[:, None], own, default).astype(np.uint8)


def _text_corners(source: Source, data: bytes) -> np.ndarray:
    text = _NAME.sub(b"solid", plain_text(data).lower())
    if b"endsolid" not in text[max(text.rfind(b"vertex"), text.rfind(b"facet"), 0) :].replace(b" ", b""):
        lines = text.count(b"\n") + 1
        raise BurnishError(f"the file is cut short: it ends at line {lines}, without `endsolid`")
    found = _VERTEX_OR_END.findall(text)  # with an empty one where a facet ends
    numbers = b"\0".join(found).replace(b"\n", b" ").replace(b"\0", b"\n")

    def line_of(row: int) -> int:
        return text.count(b"\n", 0, list(_VERTEX_OR_END.finditer(text))[min(row, len(found) - 1)].start()) + 1

    corners = checked_positions(parse_numbers(numbers, np.float64, line_of).reshape(-1, 3))
    ends = np.flatnonzero(~np.fromiter(map(bool, found), bool, len(found)))
    sizes = np.diff(ends, prepend=-1) - 1
    if sizes.sum() < len(corners):
        raise BurnishError(f"line {line_of(int(sizes.sum()) + len(ends))}: this facet has no `endloop`")
    if (sizes < 3).any():
        source.warn(f"the facet that ends at line {line_of(ends[sizes.argmin()])} lacks vertices", "such are left out")
    return corners[triangulated(corners, np.arange(len(corners)), sizes)[0].ravel()]
