"""Meshes in the heap that all scenes share. scene.wgsl reads them.

A triangle is one texel: where its three vertices start, counted from the mesh's first, and its row in the mesh.
A vertex is two texels, (position, normal) and (uv, tangent, handedness), and a third, (uv1, colour), in meshes that
have those. A deformed mesh has vertices of its own, and the triangles of its rest mesh.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from burnish.gpu import AssetCache, Heap, Span
from burnish.rendering.gpu_scene.deformation import DeviceDeformer
from burnish.scene import Mesh

HEAP = "meshes"
ONE_SIDED = 1 << 31  # added to the row of a triangle that is drawn from the front only

# A mesh with the UV set that its tangents follow, or with None where no material needs tangents.
MeshKey = tuple[Mesh, int | None]

_ROWS_AT_ONCE = 1 << 19


class DeviceMesh(NamedTuple):
    triangles: Span
    vertices: Span


def has_extras(mesh: Mesh) -> bool:
    return mesh.colors is not None or mesh.uvs1 is not None


def triangle_count(mesh: Mesh) -> int:
    """A line or a point is drawn as two triangles."""
    return len(mesh.indices) * (1 if mesh.mode == "triangles" else 2)


def device_meshes(cache: AssetCache, keys: Sequence[MeshKey]) -> list[DeviceMesh]:
    """These meshes on the device. Only those that are new to the cache are uploaded."""
    heap = cache.heap(HEAP)
    drawn = [(mesh, False) if uv_set is None else (mesh.with_tangents(uv_set), True) for mesh, uv_set in keys]
    new = [mesh for mesh, with_tangents in drawn if not cache.holds(mesh, ("vertices", with_tangents))]
    heap.reserve(sum(len(mesh.offsets) * _stride(mesh) + triangle_count(mesh) * (mesh.rest is mesh) for mesh in new))
    return [
        DeviceMesh(
            cache.get(mesh.rest, "triangles", partial(_stored_triangles, heap, mesh.rest)),
            cache.get(mesh, ("vertices", with_tangents), partial(_stored_vertices, cache, mesh, with_tangents)),
        )
        for mesh, with_tangents in drawn
    ]


def _stride(mesh: Mesh) -> int:
    return 2 + has_extras(mesh)


def _stored_triangles(heap: Heap, mesh: Mesh) -> Span:
    span = heap.allocate(triangle_count(mesh))
    corners = mesh.indices if mesh.mode == "triangles" else np.repeat(mesh.indices[:, [0, -1, -1]], 2, axis=0)
    for start in range(0, len(corners), _ROWS_AT_ONCE):
        some = corners[start : start + _ROWS_AT_ONCE]
        triangles = np.empty((len(some), 4), np.uint32)
        triangles[:, :3] = some * np.uint32(_stride(mesh))
        triangles[:, 3] = np.arange(start, start + len(some))
        if mesh.one_sided is not None and mesh.mode == "triangles":
            triangles[mesh.one_sided[start : start + _ROWS_AT_ONCE], 3] |= ONE_SIDED
        heap.table.write(triangles, span.first + start)
    return span


def _stored_vertices(cache: AssetCache, mesh: Mesh, with_tangents: bool) -> Span:
    heap, stride = cache.heap(HEAP), _stride(mesh)
    if not with_tangents and (deformer := _deformer_of(cache, mesh)):
        return deformer.stored(heap, mesh.offsets)
    span = heap.allocate(len(mesh.offsets) * stride)
    for start in range(0, len(mesh.offsets), _ROWS_AT_ONCE):
        vertices = _vertices(mesh, slice(start, start + _ROWS_AT_ONCE), stride, with_tangents)
        heap.table.write(vertices, span.first + start * stride)
    return span


def _deformer_of(cache: AssetCache, mesh: Mesh) -> DeviceDeformer | None:
    """For a deformed mesh whose normals are yet to be worked out, which is most of the host's cost."""
    rest = mesh.rest
    has_normals = mesh.given_normals is not None or mesh.flat
    if mesh is rest or has_normals or mesh.mode != "triangles" or not len(mesh.indices):
        return None
    if not DeviceDeformer.fits(cache.device, rest):
        return None
    deformer = cache.get(
        rest, "deformer", lambda: DeviceDeformer(cache.device, rest, _vertices(rest, slice(None), _stride(rest), False))
    )
    return deformer if deformer.is_quick else None


def _vertices(mesh: Mesh, rows: slice, stride: int, with_tangents: bool) -> np.ndarray:
    words = np.zeros((len(mesh.offsets[rows]), 4 * stride), np.uint32)
    floats = words.view(np.float32)
    _set_columns(floats, 0, mesh.offsets[rows])
    if not mesh.flat:
        _set_columns(words.view(np.int16), 6, _octahedral(mesh.normals[rows]))
    if mesh.uvs is not None:
        _set_columns(floats, 4, mesh.uvs[rows])
    if with_tangents:
        _set_columns(words.view(np.int16), 12, _octahedral(mesh.tangents[rows, :3]))
        floats[:, 7] = mesh.tangents[rows, 3]
    if stride == 3:
        floats[:, 8:10] = floats[:, 4:6] if mesh.uvs1 is None else mesh.uvs1[rows]
        color = words[:, 10:].view(np.uint16)
        color[:] = 65535
        if mesh.colors is not None:
            color[:, : mesh.colors.shape[1]] = np.rint(np.clip(mesh.colors[rows], 0, 1) * 65535)
    return words


def _set_columns(table: np.ndarray, first: int, values: np.ndarray) -> None:
    """NumPy copies whole columns several times faster than rows of two or three numbers."""
    for index, column in enumerate(values.T, first):
        table[:, index] = column


def _octahedral(directions: np.ndarray) -> np.ndarray:
    """Unit vectors as two 16-bit numbers each (Cigolle et al. 2014), within 0.004°."""
    columns = np.ascontiguousarray(directions.T)
    sizes = np.abs(columns)
    scale = 32767 / np.maximum(sizes[0] + sizes[1] + sizes[2], 1e-30)
    return np.rint(np.copysign((sizes[:2] - np.minimum(columns[2], 0)) * scale, columns[:2])).T
