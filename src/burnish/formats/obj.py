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
from burnish.formats.meshes import checked_positions
from burnish.formats.mtl import Library
from burnish.formats.obj_statements import State, Statements, read_statements
from burnish.formats.polygons import triangulated
from burnish.formats.source import Source
from burnish.scene import Material, Mesh, Scene

Arrays = dict[str, np.ndarray]

_CORNERS = {b"f": 3, b"l": 2, b"p": 1}


def read_obj(source: Source, data: bytes, path: Path, *, edges: bool = False) -> Scene:
    statements = read_statements(source, data)
    used = {run.state.material for keyword in _CORNERS for run in statements.tables[keyword].runs}
    scene = Scene()
    unlit_twins: dict[Material, Material] = {}
    with ImagePool(source) as pool:
        library = Library(source, pool, path, statements.libraries, sorted(name for name in used if name))
        for state, mesh in _meshes(source, statements):
            material = library.material(state.material, has_colors=mesh.colors is not None)
            material = plain_material(mesh) if material is None else material_for(mesh, material, unlit_twins)
            scene.add(mesh, material, name=state.name or path.stem)
    return scene


def _meshes(source: Source, statements: Statements) -> Iterator[tuple[State, Mesh]]:
    arrays = _vertex_arrays(statements)
    is_used = np.zeros(len(arrays["positions"]), bool)
    for keyword in (keyword for keyword in _CORNERS if statements.tables[keyword].count):
        corners, runs = _primitives(source, statements, keyword, arrays)
        is_used[corners[..., 0]] = True
        states = [run.state for run in statements.tables[keyword].runs]
        smoothing = np.array([state.smoothing for state in states])
        for part in _parts(states, runs):
            yield states[runs[part[0]]], _mesh(source, arrays, corners[part], smoothing[runs[part]])
    _check_whole(source, statements, is_used)
    if is_used.size and not is_used.any():
        rows = np.arange(len(is_used))[:, None]
        per_vertex = {name: array for name, array in arrays.items() if len(array) == len(rows)}
        yield State(), corner_mesh(source, {name: Column(array, rows) for name, array in per_vertex.items()})


def _vertex_arrays(statements: Statements) -> Arrays:
    tables = statements.tables
    check_limit("vertices", tables[b"v"].count)
    vertices = tables[b"v"].numbers(3, 6)
    arrays = {
        "positions": checked_positions(vertices[:, :3].copy()),
        "uvs": from_bottom_left(np.nan_to_num(tables[b"vt"].numbers(1, 2), posinf=np.inf, neginf=-np.inf)),
        "normals": tables[b"vn"].numbers(3, 3),
    }
    is_plain = np.isnan(vertices[:, 3:]).any(axis=1, keepdims=True)
    if not is_plain.all():  # MeshLab's colours
        arrays["colors"] = np.where(is_plain, 1, linear_colors(vertices[:, 3:]))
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
    if keyword == b"f":
        places, rows = triangulated(arrays["positions"], corners[:, 0], sizes)
    else:
        rows = np.repeat(np.arange(len(sizes)), sizes)
        starts = np.flatnonzero(rows[1:] == rows[:-1]) if keyword == b"l" else np.arange(len(rows))
        places, rows = starts[:, None] + np.arange(least), rows[starts]
    return corners[places], np.repeat(np.arange(len(table.runs)), [run.length for run in table.runs])[rows]


def _parts(states: list[State], runs: np.ndarray) -> list[np.ndarray]:
    """The primitives of each name and material, in the order in which those first appear."""
    numbers: dict[tuple[str, str | None], int] = {}
    parts = np.array([numbers.setdefault((state.name, state.material), len(numbers)) for state in states])[runs]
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
    groups = np.where(smoothing > 0, smoothing, -1 - np.arange(len(smoothing)))  # a flat face is its own group
    return grouped_normals(positions, groups[:, None] * len(positions.table) + positions.rows)


def _check_whole(source: Source, statements: Statements, is_used: np.ndarray) -> None:
    """OBJ has no end mark, so a cut shows only in vertices that wait for their faces."""
    unused = int((~is_used).sum())
    if unused <= max(len(is_used) // 20, 8 if is_used.any() else 0):
        return
    problem = f"no face uses {unused:,} of its {len(is_used):,} vertices"
    if statements.ends_mid_line:
        raise BurnishError(f"the file seems cut short: line {statements.last_line} has no line end, and {problem}")
    source.warn(
        f"{problem}, so it may be cut short", "they are " + ("left out" if is_used.any() else "drawn as points")
    )
