"""Which side of a face shows: twin faces, and normals that disagree with the winding."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from burnish.formats.meshes import used_vertices
from burnish.formats.source import Source
from burnish.formats.twin_patches import twin_faces
from burnish.geometry import face_normals
from burnish.geometry.vectors import at_corners, cross, dot, runs
from burnish.scene import Mesh, SceneObject

_WORTH_A_WARNING = 0.01  # of the faces: every scan has a few slivers that are folded over


def with_twins_marked(meshes: Sequence[Mesh]) -> list[Mesh]:
    """`meshes` share one space. Where two of their faces lie back to back, each is to be drawn from its own side."""
    solid = [mesh for mesh in dict.fromkeys(meshes) if mesh.mode == "triangles"]
    twins = _twins(solid, lambda mesh: mesh.positions)
    if len({mesh.positions.dtype for mesh in solid}) > 1:
        # A small part keeps digits that a large one, which may hold its twins, has rounded away.
        rounded = _twins([mesh for mesh in solid if _survives_float32(mesh)], lambda mesh: np.float32(mesh.positions))
        twins = {mesh: each | rounded.get(mesh, False) for mesh, each in twins.items()}
    marked = {mesh: mesh.with_one_sided(each) for mesh, each in twins.items() if each.any()}
    return [marked.get(mesh, mesh) for mesh in meshes]


def _twins(meshes: list[Mesh], positions: Callable[[Mesh], Any]) -> dict[Mesh, np.ndarray]:
    parts = [(positions(mesh), mesh.indices) for mesh in meshes]
    return dict(zip(meshes, twin_faces(parts) if parts else [], strict=True))


def _survives_float32(mesh: Mesh) -> bool:
    return mesh.positions.dtype == np.float32 or np.abs(mesh.origin).max() < 1e4 * np.ptp(mesh.offsets)


def mark_twins(objects: Sequence[SceneObject]) -> None:
    """`with_twins_marked` for each set of objects with one transform, if any of them is double-sided."""
    by_place: dict[bytes, list[SceneObject]] = {}
    for item in objects:
        by_place.setdefault(item.transform.tobytes(), []).append(item)
    done: dict[tuple[Mesh, ...], list[Mesh]] = {}
    for items in by_place.values():
        if any(item.material.double_sided for item in items):
            if (meshes := tuple(item.mesh for item in items)) not in done:
                done[meshes] = with_twins_marked(meshes)
            for item, mesh in zip(items, done[meshes], strict=True):
                item.mesh = mesh


def settle_sides(source: Source, objects: Sequence[SceneObject]) -> None:
    """For formats that promise no winding: mark twins, and make the normals and winding of every face agree."""
    mark_twins(objects)
    settled: dict[Mesh, Mesh] = {}
    for item in objects:
        if item.material.double_sided and item.mesh.mode == "triangles" and item.mesh.given_normals is not None:
            if item.mesh not in settled:
                settled[item.mesh] = _agreeing(source, item.mesh, item.mesh.given_normals)
            item.mesh = settled[item.mesh]


def _agreeing(source: Source, mesh: Mesh, normals: np.ndarray) -> Mesh:
    """Of the winding and the normals, the one that faces outward stays. A twin's winding always stays."""
    triangles = mesh.indices.copy()
    cosines = np.einsum("tcx,tx->ct", normals.take(triangles, axis=0), face_normals(mesh.offsets, triangles))
    is_wrong = (cosines < 0).all(0)
    if not is_wrong.any():
        return mesh
    if is_wrong.mean() > 0.5:  # the whole mesh is inside out, so its doubtful faces are too
        is_wrong = cosines.sum(0) < 0
    is_single = is_wrong if mesh.one_sided is None else is_wrong & ~mesh.one_sided
    is_inward = _volume(mesh.offsets - mesh.offsets.mean(0, np.float64), triangles[is_single]) < 0
    if is_single.mean() >= _WORTH_A_WARNING:
        source.warn(
            "its normals disagree with its faces' winding", f"the {'faces' if is_inward else 'normals'} are turned"
        )
    if is_inward:
        triangles[is_single] = triangles[is_single, ::-1]
        is_wrong = is_wrong & ~is_single
    count = len(normals)
    triangles[is_wrong] += count  # to a second copy of each vertex, whose normal is negated
    copies, triangles = used_vertices(triangles, 2 * count)
    is_negated, rows = np.divmod(np.arange(2 * count)[copies], count)
    arrays = {name: array[rows] for name in ("uvs", "uvs1", "colors") if (array := getattr(mesh, name)) is not None}
    arrays["normals"] = np.where(is_negated[:, None], -normals[rows], normals[rows])
    return Mesh(mesh.positions[rows], triangles, one_sided=mesh.one_sided, **arrays)


def _volume(positions: np.ndarray, triangles: np.ndarray) -> float:
    """Six times what the triangles enclose with the origin: negative where they face it."""
    corners = (at_corners(positions, triangles[run]) for run in runs(len(triangles)))
    return sum(float(dot(each[:, 0], cross(each[:, 1], each[:, 2])).sum()) for each in corners)
