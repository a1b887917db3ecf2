"""Every mesh of a scene, packed into one table. stage.wgsl reads it.

A triangle is one texel: the texels at which its three vertices start. A vertex is two texels, (position, normal)
and (uv, tangent, unused), and a third, (uv1, colour), in meshes that have those.
"""

from collections.abc import Sequence

import numpy as np

from burnish.gpu import Device, Table
from burnish.scene import Mesh

# A mesh with the UV set that its tangents follow, or with None where no material needs tangents.
MeshKey = tuple[Mesh, int | None]

_ROWS_AT_ONCE = 1 << 19


def has_extras(mesh: Mesh) -> bool:
    return mesh.colors is not None or mesh.uvs1 is not None


def triangle_count(mesh: Mesh) -> int:
    """A line or a point is drawn as two triangles."""
    return len(mesh.indices) * (1 if mesh.mode == "triangles" else 2)


class MeshTable:
    def __init__(self, device: Device, keys: Sequence[MeshKey]) -> None:
        self.keys = list(keys)
        meshes = [mesh if uv_set is None else mesh.with_tangents(uv_set) for mesh, uv_set in keys]
        sizes = [triangle_count(mesh) + len(mesh.positions) * (2 + has_extras(mesh)) for mesh in meshes]
        self.first_triangle = np.cumsum([0, *sizes])[:-1]
        self.table = Table(device, sum(sizes))
        for mesh, (_, uv_set), first in zip(meshes, keys, self.first_triangle.tolist(), strict=True):
            self._write(mesh, first, with_tangents=uv_set is not None)

    def _write(self, mesh: Mesh, first: int, with_tangents: bool) -> None:
        stride, first_vertex = 2 + has_extras(mesh), first + triangle_count(mesh)
        corners = mesh.indices if mesh.mode == "triangles" else np.repeat(mesh.indices[:, [0, -1, -1]], 2, axis=0)
        for start in range(0, len(corners), _ROWS_AT_ONCE):
            some = corners[start : start + _ROWS_AT_ONCE]
            triangles = np.empty((len(some), 4), np.uint32)
            triangles[:, :3] = some * np.uint32(stride) + np.uint32(first_vertex)
            triangles[:, 3] = np.arange(start, start + len(some))
            self.table.write(triangles, first + start)
        for start in range(0, len(mesh.positions), _ROWS_AT_ONCE):
            vertices = _vertices(mesh, slice(start, start + _ROWS_AT_ONCE), stride, with_tangents)
            self.table.write(vertices, first_vertex + start * stride)


def _vertices(mesh: Mesh, rows: slice, stride: int, with_tangents: bool) -> np.ndarray:
    words = np.zeros((len(mesh.positions[rows]), 4 * stride), np.uint32)
    floats = words.view(np.float32)
    floats[:, :3] = mesh.positions[rows]
    if not mesh.flat:
        words[:, 3] = _octahedral(mesh.normals[rows])
    if mesh.uvs is not None:
        floats[:, 4:6] = mesh.uvs[rows]
    if with_tangents:
        words[:, 6] = _octahedral(mesh.tangents[rows, :3])
        floats[:, 7] = mesh.tangents[rows, 3]
    if stride == 3:
        floats[:, 8:10] = floats[:, 4:6] if mesh.uvs1 is None else mesh.uvs1[rows]
        color = words[:, 10:].view(np.uint16)
        color[:] = 65535
        if mesh.colors is not None:
            color[:, : mesh.colors.shape[1]] = np.rint(np.clip(mesh.colors[rows], 0, 1) * 65535)
    return words


def _octahedral(directions: np.ndarray) -> np.ndarray:
    """Unit vectors as two 16-bit numbers each (Cigolle et al. 2014), within 0.004°."""
    folded = directions[:, :2] / np.maximum(np.abs(directions).sum(1, keepdims=True), 1e-30)
    folded = np.where(directions[:, 2:] < 0, np.copysign(1 - np.abs(folded[:, ::-1]), folded), folded)
    return np.ascontiguousarray(np.rint(folded * 32767), np.int16).view(np.uint32)[:, 0]
