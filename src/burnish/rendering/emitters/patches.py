"""Where a mesh glows: a table from which meshes.wgsl draws points in proportion to their light.

A triangle is the image of the unit square, which is cut into side × side patches, each about as large as a texel of
a small copy of the emissive map. Triangles fall into clusters by the way that they face, and each cluster is one
emitter of the light tree. So a stretched box is sampled mostly on the large side that faces the receiver.
"""

import numpy as np

from burnish.color import LINEAR_FROM_BYTE, LUMINANCE
from burnish.gpu import Heap
from burnish.images.halves import rgba_halves
from burnish.scene import Mesh, Texture
from burnish.shading.mips import mip_chain, widened

CLUSTERS = 6

_MAP_SIDE = 256
_SPARE_PATCHES = 1 << 18  # beyond four for each triangle
_TOTAL = 1 << 31  # what the patches' whole-numbered weights add up to


class Patches:
    """The table is CLUSTERS texels (first patch, last patch, weight before, weight), one texel for each triangle
    (first patch, side, its cluster's rank), and one for each patch (weight before, triangle, colour as halves).

    The arrays have a row for each cluster that glows, in the mesh's own space.
    """

    def __init__(self, heap: Heap, mesh: Mesh, texture: Texture | None) -> None:
        first, second, third = (mesh.offsets[corners].astype(np.float64) for corners in mesh.indices.T)
        normals = np.cross(second - first, third - first) / 2
        areas = np.linalg.norm(normals, axis=1)
        sides, colors = _patch_colors(mesh, texture)
        starts = np.cumsum(sides * sides) - sides * sides
        glow = np.add.reduceat(colors @ LUMINANCE, starts) * areas / (sides * sides)

        axis = np.abs(normals).argmax(1)
        facing = 2 * axis + (normals[np.arange(len(axis)), axis] < 0)
        self._members = [rows for way in range(CLUSTERS) if len(rows := np.flatnonzero((facing == way) & (glow > 0)))]
        units = [normals[rows] / areas[rows, None] for rows in self._members]
        weighted = [unit.T * glow[rows] for unit, rows in zip(units, self._members, strict=True)]
        self.glow = np.array([glow[rows].sum() for rows in self._members])  # luminance times area
        self.normal = np.reshape([each.sum(1) for each in weighted], (-1, 3)) / self.glow[:, None]
        moments = [each @ unit for each, unit in zip(weighted, units, strict=True)]
        self.normal_moment = np.reshape(moments, (-1, 3, 3)) / self.glow[:, None, None]
        self.span = heap.store(self._table(areas, sides, starts, colors)) if self._members else None
        self.nbytes = self.span.nbytes if self.span else 0

    def boxes(self, mesh: Mesh) -> np.ndarray:
        """Clusters × (low, high) × 3, for this mesh or a deformed copy of it."""
        points = (np.ascontiguousarray(mesh.offsets[mesh.indices[rows].ravel()].T) for rows in self._members)
        return np.array([(each.min(1), each.max(1)) for each in points], np.float64)

    def _table(self, areas: np.ndarray, sides: np.ndarray, starts: np.ndarray, colors: np.ndarray) -> np.ndarray:
        glowing = np.concatenate(self._members)
        counts = sides[glowing] ** 2
        firsts = np.cumsum(counts) - counts
        colors = colors[np.repeat(starts[glowing] - firsts, counts) + np.arange(counts.sum())]
        weights = np.cumsum(colors @ LUMINANCE * np.repeat(areas[glowing] / counts, counts))
        before = np.rint(np.append(0, weights / weights[-1]) * _TOTAL).astype(np.uint32)

        table = np.zeros((CLUSTERS + len(areas) + len(before), 4), np.uint32)
        clusters, triangles, patches = np.split(table, [CLUSTERS, CLUSTERS + len(areas)])
        sizes = [len(rows) for rows in self._members]
        edges, base = np.append(firsts, counts.sum())[np.cumsum([0, *sizes])], CLUSTERS + len(areas)
        columns = base + edges[:-1], base + edges[1:] - 1, before[edges[:-1]], np.diff(before[edges])
        clusters[: len(sizes)] = np.column_stack(columns)
        triangles[glowing, :3] = np.column_stack([base + firsts, sides[glowing], np.repeat(range(len(sizes)), sizes)])
        patches[:, 0], patches[:-1, 1] = before, np.repeat(glowing, counts)
        patches[:-1, 2:] = rgba_halves(colors).view(np.uint32)
        return table


def _patch_colors(mesh: Mesh, texture: Texture | None) -> tuple[np.ndarray, np.ndarray]:
    """The patches along a side of each triangle, and the map's mean over each patch."""
    if texture is None:
        return np.ones(len(mesh.indices), np.int64), np.ones((len(mesh.indices), 3), np.float32)
    uvs = mesh.uvs1 if texture.uv_set and mesh.uvs1 is not None else mesh.uvs
    uvs = np.zeros((len(mesh.offsets), 2)) if uvs is None else uvs.astype(np.float64)
    if texture.transform is not None:
        uvs = uvs @ texture.transform[:, :2].T + texture.transform[:, 2]
    origin = uvs[mesh.indices[:, 0]]
    along, across = uvs[mesh.indices[:, 1]] - origin, uvs[mesh.indices[:, 2]] - origin
    extent = np.maximum(np.abs(along), np.abs(across))

    for level in mip_chain(texture.pixels, texture.pixels.dtype.kind != "f"):
        size = np.array(level.shape[1::-1])
        sides = np.clip(np.ceil((extent * size).max(1) * (size.max() > 1)), 1, _SPARE_PATCHES).astype(np.int64)
        if size.max() <= _MAP_SIDE and (sides * sides).sum(dtype=float) <= _SPARE_PATCHES + 4 * len(sides):
            break
    counts = sides * sides
    side = sides.repeat(counts)
    y, x = (
        np.array(np.divmod(np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts), side)) + 0.5
    ) / side
    fold = np.minimum(x, y) / 2  # as in `triangle_from_square`
    places = origin.repeat(counts, 0) + along.repeat(counts, 0) * (x - fold)[:, None]
    places += across.repeat(counts, 0) * (y - fold)[:, None]
    pixels = widened(level)[..., :3]
    linear = LINEAR_FROM_BYTE[pixels] if pixels.dtype == np.uint8 else pixels
    return sides, _bilinear(linear.astype(np.float32), places * size - 0.5, texture)


def _bilinear(pixels: np.ndarray, places: np.ndarray, texture: Texture) -> np.ndarray:
    height, width = pixels.shape[:2]
    corner = np.floor(places)
    right, down = (places - corner).astype(np.float32).T[..., None]
    column, row = corner.clip(-1e15, 1e15).astype(np.int64).T
    columns = [_wrapped(column + step, width, texture.wrap_u) for step in (0, 1)]
    rows = [_wrapped(row + step, height, texture.wrap_v) * width for step in (0, 1)]
    flat = pixels.reshape(-1, 3)
    upper, lower = (flat.take(at + columns[0], 0) * (1 - right) + flat.take(at + columns[1], 0) * right for at in rows)
    return upper * (1 - down) + lower * down


def _wrapped(index: np.ndarray, size: int, wrap: str) -> np.ndarray:
    if wrap == "mirror":
        return np.minimum(index % (2 * size), ~index % (2 * size))
    return index % size if wrap == "repeat" else index.clip(0, size - 1)
