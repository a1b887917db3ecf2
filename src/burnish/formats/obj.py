"""Wavefront OBJ: an object for each group and material."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.corners import (
    Column,
    corner_mesh,
    creased_normals,
    from_bottom_left,
    grouped_normals,
    linear_colors,
)
from burnish.formats.image_pool import ImagePool
from burnish.formats.limits import check_limit
from burnish.formats.materials import material_for, plain_material
from burnish.formats.meshes import checked_positions, count_unused, used_vertices
from burnish.formats.mtl import Library
from burnish.formats.obj_statements import State, Statements, read_statements
from burnish.formats.polygons import segments, triangulated
from burnish.formats.sides import settle_sides
from burnish.formats.source import Source
from burnish.formats.text import printable
from burnish.formats.twin_patches import twin_faces
from burnish.geometry.edges import traces_edges
from burnish.scene import Material, Mesh, Scene

Arrays = dict[str, np.ndarray]

_CORNERS = {b"f": 3, b"l": 2, b"p": 1}


def read_obj(source: Source, data: bytes, path: Path, *, edges: bool = False) -> Scene:
    """Lines that only trace the faces' edges are left out, unless `edges`."""
    statements = read_statements(source, data)
    used = {run.state.material for keyword in _CORNERS for run in statements.tables[keyword].runs}
    scene = Scene()
    unlit_twins: dict[Material, Material] = {}
    with ImagePool(source) as pool:
        library = Library(source, pool, path, statements.libraries, used)
        for state, mesh in _meshes(source, statements, edges):
            material = library.material(state.material, mesh)
            material = plain_material(mesh) if material is None else material_for(mesh, material, unlit_twins)
            scene.add(mesh, material, name=printable(state.name or path.stem))
    settle_sides(source, scene.objects)
    for item in scene.objects:
        if (normal_map := item.material.normal_map) and normal_map.transform is not None:
            item.mesh = item.mesh.with_tangent_transform(normal_map.transform[:, :2])
    return scene


def _meshes(source: Source, statements: Statements, edges: bool) -> Iterator[tuple[State, Mesh]]:
    arrays = _vertex_arrays(source, statements)
    is_used = np.zeros(len(arrays["positions"]), bool)
    triangles = None
    for keyword in (keyword for keyword in _CORNERS if statements.tables[keyword].count):
        corners, runs = _primitives(source, statements, keyword, arrays)
        is_used[corners[..., 0]] = True
        if keyword == b"f":
            triangles = corners[..., 0]
        elif keyword == b"l" and triangles is not None and not edges:
            is_traced = traces_edges(arrays["positions"], corners[..., 0], triangles)
            corners, runs = corners[~is_traced], runs[~is_traced]
            if count := int(is_traced.sum()):
                remedy = "they are left out (--edges or edges=True keeps them)"
                source.warn(f"{count:,} of its lines only trace the edges of its faces", remedy)
        states = [run.state for run in statements.tables[keyword].runs]
        smoothing = np.array([state.smoothing for state in states])
        for part in _parts(states, runs):
            yield states[runs[part[0]]], _mesh(source, arrays, corners[part], smoothing[runs[part]])
    _check_whole(source, statements, arrays["positions"], is_used)
    if is_used.size and not is_used.any():
        rows = np.arange(len(is_used))[:, None]
        per_vertex = {name: array for name, array in arrays.items() if len(array) == len(rows)}
        yield State(), corner_mesh(source, {name: Column(array, rows) for name, array in per_vertex.items()})


def _vertex_arrays(source: Source, statements: Statements) -> Arrays:
    tables = statements.tables
    check_limit("vertices", tables[b"v"].count)
    vertices, uvs = tables[b"v"].numbers(3, 7), tables[b"vt"].numbers(1, 2)
    arrays = {
        "positions": np.ascontiguousarray(vertices[:, :3]),
        "uvs": from_bottom_left(np.pad(uvs, ((0, 0), (0, 2 - uvs.shape[1])))).astype(np.float32),
        "normals": tables[b"vn"].numbers(3, 3).astype(np.float32),
    }
    if vertices.shape[1] >= 6:  # MeshLab's colours. Four numbers are a position and its weight
        has_weight = vertices.shape[1] == 7 and (vertices[:, 3] == 1).all() and (vertices[:, 6] != 1).any()
        colors = linear_colors(vertices[:, 3 + has_weight :].astype(np.float32))
        arrays["colors"] = np.where(np.isnan(colors), np.float32(1), colors)
    elif len(paint := statements.polypaint) == len(vertices) > 0:
        arrays["colors"] = linear_colors(paint)
    elif len(paint):
        source.warn(f"it has {len(paint):,} ZBrush colours for {len(vertices):,} vertices", "they are ignored")
    return arrays


def _primitives(
    source: Source, statements: Statements, keyword: bytes, arrays: Arrays
) -> tuple[np.ndarray, np.ndarray]:
    """For each triangle, line or point: its corners' three indices, and the run of statements that it is from."""
    table, least = statements.tables[keyword], _CORNERS[keyword]
    corners, sizes = table.corners([len(arrays[name]) for name in ("positions", "uvs", "normals")])
    if statements.ends_mid_line and table.line_of(table.count - 1) == statements.last_line:
        is_given = corners[len(corners) - sizes[-1] :] >= 0
        if sizes[-1] < least or (is_given != is_given[0]).any():
            raise BurnishError(f"the file is cut short inside line {statements.last_line}")
    if (sizes < least).any():
        source.warn(f"line {table.line_of(int(sizes.argmin()))} has too few corners", "such statements are left out")
    if keyword == b"p":
        places, rows = np.arange(len(corners))[:, None], np.repeat(np.arange(len(sizes)), sizes)
    else:
        positions = checked_positions(arrays["positions"], corners[:, 0])
        places, rows = triangulated(positions, corners[:, 0], sizes) if keyword == b"f" else segments(sizes)
    return corners[places], np.repeat(np.arange(len(table.runs)), [run.length for run in table.runs])[rows]


def _parts(states: list[State], runs: np.ndarray) -> list[np.ndarray]:
    """The primitives of each name and material, in the order in which those first appear."""
    numbers: dict[State, int] = {}
    parts = np.array([numbers.setdefault(state._replace(smoothing=0), len(numbers)) for state in states])[runs]
    check_limit("objects", len(numbers))
    order = np.argsort(parts, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(parts[order])) + 1) if len(order) else []


def _mesh(source: Source, arrays: Arrays, corners: np.ndarray, smoothing: np.ndarray) -> Mesh:
    vertices, uvs, normals = np.moveaxis(corners, -1, 0)
    columns: dict[str, Column] = {
        name: Column(arrays[name], vertices) for name in ("positions", "colors") if name in arrays
    }
    if uvs.max() >= 0:
        columns["uvs"] = Column(arrays["uvs"], np.maximum(uvs, 0))
    if normals.min() >= 0:
        columns["normals"] = Column(arrays["normals"], normals)
    elif vertices.shape[1] == 3 and (smoothing.any() or normals.max() >= 0):
        table, rows = _computed_normals(columns["positions"], smoothing)
        given, given_rows = np.unique(normals[normals >= 0], return_inverse=True)
        rows[normals >= 0] = len(table) + given_rows
        columns["normals"] = Column(np.vstack([table, arrays["normals"][given]]), rows)
    return corner_mesh(source, columns)


def _computed_normals(positions: Column, smoothing: np.ndarray) -> Column:
    if (smoothing < 0).all():
        return creased_normals(positions)
    if (smoothing > 0).all() and twin_faces([_compact(positions)])[0].any():
        return creased_normals(positions, crease=90)  # summed by vertex, the two sides would cancel
    groups = np.where(smoothing > 0, smoothing, -1 - np.arange(len(smoothing)))  # a flat face is its own group
    return grouped_normals(positions, groups[:, None] * len(positions.table) + positions.rows)


def _compact(positions: Column) -> tuple[np.ndarray, np.ndarray]:
    used, rows = used_vertices(positions.rows, len(positions.table))
    return positions.table[used], rows


def _check_whole(source: Source, statements: Statements, positions: np.ndarray, is_used: np.ndarray) -> None:
    """OBJ has no end mark, so a cut shows only in vertices that wait for their faces."""
    unused = count_unused(source, positions, is_used) if is_used.any() else len(is_used)
    if unused <= max(len(is_used) // 20, 8 if is_used.any() else 0):
        return
    problem = f"no face uses {unused:,} of its {len(is_used):,} vertices"
    if statements.seems_cut:
        raise BurnishError(f"the file seems cut short: line {statements.last_line} has no line end, and {problem}")
    source.warn(
        f"{problem}, so it may be cut short", "they are " + ("left out" if is_used.any() else "drawn as points")
    )
