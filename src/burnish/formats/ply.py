"""PLY: meshes, lines and point clouds, with colours on vertices, edges or faces, and MeshLab's textures."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.corners import Column, corner_mesh, creased_normals, from_bottom_left, linear_colors
from burnish.formats.image_pool import ImagePool
from burnish.formats.limits import check_limit
from burnish.formats.materials import plain_material
from burnish.formats.meshes import checked_positions, count_unused
from burnish.formats.ply_elements import read_elements
from burnish.formats.ply_header import Element
from burnish.formats.polygons import segments, triangulated
from burnish.formats.sides import settle_sides
from burnish.formats.source import Source
from burnish.formats.text import printable
from burnish.scene import Scene, Texture

_COLORS = (
    *("red green blue alpha", "red green blue", "r g b a", "r g b"),
    *("diffuse_red diffuse_green diffuse_blue diffuse_alpha", "diffuse_red diffuse_green diffuse_blue"),
)
_UVS = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_INDEX_LISTS = ("vertex_indices", "vertex_index", "vertex_ids", "vertices", "indices")
_TEXTURE = re.compile(r"(?i)comment\s+texturefile\s+\"?(.*?)\"?")
_HARMONIC_0 = 0.5 / np.sqrt(np.pi)  # a splat's colour is ½ plus spherical harmonics (Kerbl et al. 2023)

Arrays = dict[str, np.ndarray]
Columns = dict[str, Column]


def read_ply(source: Source, data: bytes, path: Path) -> Scene:
    elements, comments = read_elements(source, data)
    elements = {name: element for name, element in elements.items() if element.count}
    for name in sorted(elements.keys() - {"vertex", "face", "tristrips", "edge"}):
        source.warn(f"the element {name!r} is not supported", "it is ignored")
    scene = Scene()
    if "vertex" not in elements:
        return scene
    with ImagePool(source) as pool:
        names = [named[1] for named in map(_TEXTURE.fullmatch, comments) if named]
        images = [pool.start_named(name.replace("<this>", path.stem)) for name in names]  # MeshLab's word for its name
        for columns, number in _parts(source, elements):
            pixels = pool.pixels(images[number]) if 0 <= number < len(images) else None
            if pixels is not None and "uvs" not in columns:
                source.warn("it names a texture, but has no UVs", "the texture is left out")
                pixels = None
            if pixels is not None and "colors" in columns and _is_uniform(columns["colors"].table):
                del columns["colors"]  # MeshLab's filler, which would tint the texture
            mesh = corner_mesh(source, columns)
            material = plain_material(mesh, base_color_map=None if pixels is None else Texture(pixels))
            scene.add(mesh, material, name=printable(path.stem))
    settle_sides(source, scene.objects)
    return scene


def _parts(source: Source, elements: dict[str, Element]) -> Iterator[tuple[Columns, int]]:
    """Each mesh's arrays, and the number of its texture."""
    vertices, count = _vertex_arrays(source, elements["vertex"]), elements["vertex"].count
    readers = {"face": _faces, "tristrips": _strips, "edge": _edges}
    if not readers.keys() & elements.keys():
        check_limit("triangles", count)
        yield _at(vertices, np.arange(count)[:, None]), 0
        return
    is_used = np.zeros(count, bool)
    for name in filter(elements.__contains__, readers):
        for columns, number in readers[name](source, elements[name], vertices):
            is_used[columns["positions"].rows] = True
            yield columns, number
    if (unused := count_unused(source, vertices["positions"], is_used)) > max(count // 20, 8):
        source.warn(f"no face or edge uses {unused:,} of its {count:,} vertices", "they are left out")


def _vertex_arrays(source: Source, vertex: Element) -> Arrays:
    if "packed_position" in vertex.values:
        raise BurnishError("it holds compressed Gaussian splats, which are not supported")
    if (positions := vertex.columns("x y z")) is None:
        raise BurnishError("its vertices have no `x`, `y` and `z`")
    arrays = {"positions": positions.astype(np.result_type(positions, np.float32), copy=False)}
    if (normals := vertex.columns("nx ny nz", "normal_x normal_y normal_z")) is not None and normals.any():
        arrays["normals"] = normals
    if (uvs := vertex.columns(*_UVS)) is not None:
        arrays["uvs"] = from_bottom_left(uvs)
    if (harmonics := vertex.columns("f_dc_0 f_dc_1 f_dc_2")) is not None:
        source.warn("it holds Gaussian splats, which are not supported", "their centres are drawn as points")
        arrays["colors"] = linear_colors(np.clip(0.5 + _HARMONIC_0 * harmonics, 0, 1))
    if (colors := _colors(vertex)) is not None:
        arrays["colors"] = colors
    return arrays


def _colors(element: Element) -> np.ndarray | None:
    colors = element.columns(*_COLORS)
    if colors is None and (packed := element.columns("rgb", "rgba")) is not None:  # PCL's: 0xAARRGGBB, often as a float
        is_bits = packed.dtype.kind == "f" and ((packed % 1 != 0) | (packed < 0)).any()  # a full alpha sets the sign
        words = packed.astype(np.float32).view(np.uint32) if is_bits else packed.astype(np.int64)
        colors = (words >> np.array([16, 8, 0])).astype(np.uint8)
    return None if colors is None else linear_colors(colors.view(np.uint8) if colors.dtype == np.int8 else colors)


def _faces(source: Source, face: Element, vertices: Arrays) -> Iterator[tuple[Columns, int]]:
    indices, sizes = _index_lists(face, "face")
    indices = _checked_indices(indices, "a face", vertices)
    if (sizes < 3).any():
        source.warn("some faces have fewer than three corners", "they are left out")
    corners, polygons = triangulated(vertices["positions"], indices, sizes)
    if not len(corners):
        return
    columns = _painted(_surface(vertices, indices[corners]), face, polygons)
    if "color" in face.sizes:
        source.warn("colours on the corners of faces are not supported", "they are ignored")
    if "texcoord" in face.sizes and face.sizes["texcoord"].any():
        has_uvs = face.sizes["texcoord"] > 0
        if np.array_equal(face.sizes["texcoord"], 2 * sizes * has_uvs):
            uvs = np.zeros((len(indices), 2), np.float32)
            uvs[has_uvs.repeat(sizes)] = face.values["texcoord"].reshape(-1, 2)
            columns["uvs"] = Column(from_bottom_left(uvs), corners)
        else:
            source.warn("its faces' `texcoord` lists do not match their corners", "they are ignored")
    if (numbers := face.columns("texnumber")) is None:
        yield columns, 0
        return
    numbers = numbers[polygons, 0].astype(np.int64)
    order = np.argsort(numbers, kind="stable")
    for part in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
        yield {name: Column(table, rows[part]) for name, (table, rows) in columns.items()}, int(numbers[part[0]])


def _strips(_: Source, strips: Element, vertices: Arrays) -> Iterator[tuple[Columns, int]]:
    """The Stanford scans' triangle strips, which −1 ends. Every other triangle of a strip is wound in reverse."""
    indices, sizes = _index_lists(strips, "strip")
    indices = np.insert(indices.astype(np.float64), np.cumsum(sizes), -1)
    is_end, places = indices == -1, np.arange(len(indices))
    in_strip = places - np.maximum.accumulate(np.where(is_end, places, -1))
    last = np.flatnonzero(in_strip > 2)
    check_limit("triangles", len(last))
    rows = indices[last[:, None] - np.where(in_strip[last, None] % 2, [2, 1, 0], [1, 2, 0])]
    if len(rows := rows[(rows != np.roll(rows, 1, axis=1)).all(1)]):
        yield _surface(vertices, _checked_indices(rows, "a strip", vertices)), 0


def _edges(_: Source, edge: Element, vertices: Arrays) -> Iterator[tuple[Columns, int]]:
    if (ends := edge.columns("vertex1 vertex2", "v1 v2")) is not None:
        owners = np.arange(len(ends))
    else:
        indices, sizes = _index_lists(edge, "edge")
        places, owners = segments(sizes)
        ends = indices[places]
    if len(ends):
        yield _painted(_at(vertices, _checked_indices(ends, "an edge", vertices)), edge, owners), 0


def _at(vertices: Arrays, rows: np.ndarray) -> Columns:
    return {name: Column(array, rows) for name, array in vertices.items()}


def _surface(vertices: Arrays, triangles: np.ndarray) -> Columns:
    columns = _at(vertices, triangles)
    return columns if "normals" in columns else columns | {"normals": creased_normals(columns["positions"])}


def _painted(columns: Columns, element: Element, owners: np.ndarray) -> Columns:
    """With the colours of the element's rows, unless the vertices have colours that say more."""
    colors = _colors(element)
    if colors is None or ("colors" in columns and (_is_uniform(colors) or not _is_uniform(columns["colors"].table))):
        return columns
    return columns | {"colors": Column(colors, np.broadcast_to(owners[:, None], columns["positions"].rows.shape))}


def _is_uniform(colors: np.ndarray) -> bool:
    return bool((colors == colors[0]).all())


def _index_lists(element: Element, owner: str) -> tuple[np.ndarray, np.ndarray]:
    name = next((name for name in _INDEX_LISTS if name in element.sizes), None)
    if name is None:
        raise BurnishError(f"its {owner}s have no list named `vertex_indices`")
    return element.values[name], element.sizes[name]


def _checked_indices(indices: np.ndarray, owner: str, vertices: Arrays) -> np.ndarray:
    count = len(vertices["positions"])
    if indices.dtype.kind == "f" and (is_broken := indices % 1 != 0).any():
        raise BurnishError(
            f"{owner}'s index {indices[is_broken][0]} is not a whole number; are the header's counts right?"
        )
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        index = indices.min() if indices.min() < 0 else indices.max()
        raise BurnishError(f"{owner}'s index {int(index)} is out of range: there are {count:,} vertices")
    indices = indices.astype(np.int32, copy=False)
    checked_positions(vertices["positions"], indices)
    return indices
