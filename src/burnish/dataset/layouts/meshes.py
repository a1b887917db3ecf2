"""Objects merged into one mesh, for the formats that store the models beside their pictures."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from burnish.color import linear_from_srgb, srgb_from_linear
from burnish.scene import Material, Mesh
from burnish.scene.framing import direction_at

Piece = tuple[Mesh, Material, np.ndarray]  # with its transform

_MOST_COMPARED = 2048  # vertices whose every pair is measured
_DIRECTIONS = 1024


@dataclass(frozen=True)
class Merged:
    positions: np.ndarray
    triangles: np.ndarray
    normals: np.ndarray
    colors: np.ndarray  # sRGB, from 0 to 255


def merged(pieces: Iterable[Piece]) -> Merged:
    """Lines and points give their vertices only."""
    positions, normals, colors = ([np.empty((0, 3))] for _ in range(3))
    triangles, count = [np.empty((0, 3), np.int64)], 0
    for mesh, material, transform in pieces:
        linear = transform[:3, :3]
        positions.append(mesh.offsets @ linear.T + (linear @ mesh.origin + transform[:3, 3]))
        turned = mesh.normals @ np.linalg.pinv(linear)
        normals.append(turned / np.maximum(np.linalg.norm(turned, axis=1, keepdims=True), 1e-300))
        colors.append(np.rint(255 * srgb_from_linear(_vertex_colors(mesh, material))))
        if mesh.mode == "triangles":
            triangles.append(mesh.indices[:, :: -1 if np.linalg.det(linear) < 0 else 1].astype(np.int64) + count)
        count += len(mesh.positions)
    return Merged(*(np.concatenate(parts) for parts in (positions, triangles, normals, colors)))


def _vertex_colors(mesh: Mesh, material: Material) -> np.ndarray:
    color = getattr(material, "base_color", getattr(material, "albedo", 0.8))
    colors = np.ones((len(mesh.positions), 3)) * color * (1 if mesh.colors is None else mesh.colors[:, :3])
    texture = material.base_color_map
    uvs = None if texture is None else mesh.uvs1 if texture.uv_set and mesh.uvs1 is not None else mesh.uvs
    if uvs is None:
        return colors
    if texture.transform is not None:
        uvs = uvs @ texture.transform[:, :2].T + texture.transform[:, 2]
    height, width, channels = texture.pixels.shape
    columns, rows = (np.where(uvs == 1, 1, uvs % 1) * (width - 0.001, height - 0.001)).astype(int).T
    texels = texture.pixels[rows, columns, : 3 if channels >= 3 else 1]
    return colors * (texels if texels.dtype.kind == "f" else linear_from_srgb(texels / np.iinfo(texels.dtype).max))


def diameter(points: np.ndarray) -> float:
    """The largest distance between two points. For a dense, round model it may fall short by 0.2%."""
    points = points - (points.min(0) + points.max(0)) / 2
    radii = np.linalg.norm(points, axis=1)
    at_least = np.linalg.norm(points - points[radii.argmax()], axis=1).max()
    points = points[radii + radii.max() >= at_least * (1 - 1e-9)]
    if len(points) > _MOST_COMPARED:  # keep those that reach farthest, either way, in directions over a hemisphere
        steps = np.arange(_DIRECTIONS)
        lifts = np.degrees(np.arcsin((steps + 0.5) / _DIRECTIONS))
        directions = np.array([direction_at(137.508 * step, lift) for step, lift in zip(steps, lifts, strict=True)])
        while len(points) > _MOST_COMPARED:
            blocks = np.array_split(points, -(-len(points) // (8 * _MOST_COMPARED)))
            points = np.concatenate([_extremes(block, directions) for block in blocks])
    squares = (points**2).sum(1)
    return float(np.sqrt(max(0, (squares[:, None] + squares - 2 * points @ points.T).max())))


def _extremes(points: np.ndarray, directions: np.ndarray) -> np.ndarray:
    reach = directions.astype(np.float32) @ points.T.astype(np.float32)
    return points[np.union1d(reach.argmin(1), reach.argmax(1))]
