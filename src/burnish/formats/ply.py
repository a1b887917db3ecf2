"""PLY: meshes, lines and point clouds, with colours on vertices or faces, and MeshLab's textures."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.corners import Column, corner_mesh, creased_normals, from_bottom_left, linear_colors
from burnish.formats.image_pool import ImagePool
from burnish.formats.limits import check_limit
from burnish.formats.materials import plain_material
from burnish.formats.meshes import checked_positions
from burnish.formats.ply_elements import Element, read_elements
from burnish.formats.polygons import triangulated
from burnish.formats.source import Source
from burnish.scene import Scene, Texture

_COLORS = ("red green blue alpha", "red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b a", "r g b")
_UVS = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")

Columns = dict[str, Column]


def read_ply(source: Source, data: bytes, path: Path) -> Scene:
    elements, comments = read_elements(source, data)
    elements = {name: element for name, element in elements.items() if element.count}
    for name in sorted(elements.keys() - {"vertex", "face", "edge"}):
        source.warn(f"the element {name!r} is not supported", "it is ignored")
    scene = Scene()
    if "vertex" not in elements:
        return scene
    names = [line.split(None, 2)[-1] for line in comments if line.lower().startswith("comment texturefile ")]
    with ImagePool(source) as pool:
        images = [pool.start_named(name) for name in names]
        for columns, number in _parts(source, elements):
            mesh = corner_mesh(source, columns)
            pixels = pool.pixels(images[number]) if "uvs" in columns and 0 <= number < len(images) else None
            material = plain_material(mesh, base_color_map=None if pixels is None else Texture(pixels))
            scene.add(mesh, material, name=path.stem)
    return scene


def _parts(source: Source, elements: dict[str, Element]) -> Iterator[tuple[Columns, int]]:
    """Each mesh's arrays, and the number of its texture."""
    vertices = _vertex_arrays(source, elements["vertex"])
    if "face" in elements:
        yield from _faces(source, elements["face"], vertices)
    if "edge" in elements:
        ends = elements["edge"].columns("vertex1 vertex2")
        if ends is None:
            raise BurnishError("its edges have no `vertex1` and `vertex2`")
        ends = _checked_indices(ends, "an edge", vertices)
        yield {name: Column(array, ends) for name, array in vertices.items()}, 0
    elif "face" not in elements:
        check_limit("triangles", elements["vertex"].count)
        rows = np.arange(elements["vertex"].count)[:, None]
        yield {name: Column(array, rows) for name, array in vertices.items()}, 0


def _vertex_arrays(source: Source, vertex: Element) -> dict[str, np.ndarray]:
    if (positions := vertex.columns("x y z")) is None:
        raise BurnishError("its vertices have no `x`, `y` and `z`")
    arrays = {"positions": checked_positions(positions)}
    if (normals := vertex.columns("nx ny nz")) is not None and normals.any():
        arrays["normals"] = normals
    if (uvs := vertex.columns(*_UVS)) is not None:
        arrays["uvs"] = from_bottom_left(uvs)
    if (colors := vertex.columns(*_COLORS)) is not None:
        arrays["colors"] = linear_colors(colors)
    if "f_dc_0" in vertex.values:
        source.warn("it holds Gaussian splats, which are not supported", "their centres are drawn as points")
    return arrays


def _faces(source: Source, face: Element, vertices: dict[str, np.ndarray]) -> Iterator[tuple[Columns, int]]:
    name = next((name for name in ("vertex_indices", "vertex_index") if name in face.sizes), None)
    if name is None:
        raise BurnishError("its faces have no list named `vertex_indices`")
    indices, sizes = _checked_indices(face.values[name], "a face", vertices), face.sizes[name]
    if (sizes < 3).any():
        source.warn("some faces have fewer than three corners", "they are left out")
    corners, polygons = triangulated(vertices["positions"], indices, sizes)
    if not len(corners):
        return
    rows = indices[corners]
    columns = {name: Column(array, rows) for name, array in vertices.items()}
    if "normals" not in columns:
        columns["normals"] = creased_normals(columns["positions"])
    if "colors" not in columns and (colors := face.columns(*_COLORS)) is not None:
        columns["colors"] = Column(linear_colors(colors), np.repeat(polygons[:, None], 3, axis=1))
    if "texcoord" in face.sizes and np.array_equal(face.sizes["texcoord"], 2 * sizes):
        columns["uvs"] = Column(from_bottom_left(face.values["texcoord"].reshape(-1, 2)), corners)
    elif face.values.get("texcoord", np.zeros(0)).size:
        source.warn("its faces' `texcoord` lists do not match their corners", "they are ignored")
    if (numbers := face.columns("texnumber")) is None:
        yield columns, 0
        return
    numbers = numbers[polygons, 0].astype(np.int64)
    order = np.argsort(numbers, kind="stable")
    for part in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
        yield {name: Column(table, rows[part]) for name, (table, rows) in columns.items()}, int(numbers[part[0]])


def _checked_indices(indices: np.ndarray, owner: str, vertices: dict[str, np.ndarray]) -> np.ndarray:
    count = len(vertices["positions"])
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        index = indices.min() if indices.min() < 0 else indices.max()
        raise BurnishError(f"{owner}'s index {index} is out of range: there are {count:,} vertices")
    return indices.astype(np.int32, copy=False)
