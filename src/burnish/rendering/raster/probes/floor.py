"""A floor: a flat face that all other objects lie on one side of. It may be far larger than they are.

Rays meet it by formula, so the depth maps need not hold it. Its probes are a grid that is finest under the
objects and ever coarser away from them (floor.wgsl).
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from burnish.rendering.raster.probes.arrays import lengths
from burnish.scene import Mesh
from burnish.wgsl import Struct

FLOOR = Struct(
    "OcclusionFloor",
    plane="vec4f",  # the height above it is dot(plane, vec4f(position, 1))
    across="vec4f",  # likewise the two coordinates along it, in units of the objects' reach
    along="vec4f",
    middle="vec2f",  # of the face, in those coordinates
    half_size="vec2f",
    grid_low="vec2f",
    grid_scale="vec2f",
    grid_size="vec2u",
    first_probe="u32",
    opacity="f32",
    is_round="u32",
)
_LEAST_SHARE = 0.15  # of the object's area; a cube's face has a sixth
_LEAST_FILL = 0.7  # of the rectangle round it; a disc fills 0.79
_ROUND_FILL = 0.9
_SUNK = 0.3  # of the objects' height may lie behind a floor that has another side
_FARTHEST = 0.9995  # of the warped coordinate: about 30 times the objects' reach
_CORNERS = np.array(list(product((False, True), repeat=3)))


@dataclass(frozen=True)
class Floor:
    record: np.ndarray
    positions: np.ndarray  # of its probes
    neighbours: np.ndarray  # the steps from each one's index to those of the eight round it, or 0
    normal: np.ndarray


def find_floor(mesh: Mesh, transform: np.ndarray, is_two_sided: bool, bounds: np.ndarray, budget: int) -> Floor | None:
    """The face of a convex object that is a floor for what lies within `bounds`, if it has one."""
    corners = (mesh.positions @ transform[:3, :3].T + transform[:3, 3])[mesh.indices]
    if np.linalg.det(transform[:3, :3]) < 0:
        corners = corners[:, ::-1]
    crossed = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas, others = lengths(crossed) / 2, np.where(_CORNERS, bounds[1], bounds[0])
    if not areas.any():
        return None
    normals = crossed / np.maximum(2 * areas, 1e-300)[:, None]
    heights = np.einsum("ij,ij->i", normals, bounds.mean(0) - corners[:, 0])
    chosen = np.where(areas > 1e-3 * areas.max(), heights, -np.inf).argmax()
    in_face = normals @ normals[chosen] > 0.9999
    up = -normals[chosen] if is_two_sided and in_face[areas > 0].all() and heights[chosen] < 0 else normals[chosen]
    level = up @ corners[chosen, 0]
    lowest, highest = (bound(others @ up) - level for bound in (np.min, np.max))
    thickness = level - (corners @ up).min()
    has_back = is_two_sided or not in_face[areas > 0].all()
    if highest <= 0 or areas[in_face].sum() < _LEAST_SHARE * areas.sum():
        return None
    if has_back and lowest < -thickness - _SUNK * highest:
        return None
    points = corners[in_face].reshape(-1, 3)
    axes = _tightest_axes(corners[chosen], points, up)
    fill = areas[in_face].sum() / np.ptp(points @ axes.T, axis=0).prod()
    if fill < _LEAST_FILL:
        return None
    return _gridded(np.append(up, -level), axes, points, others, fill < _ROUND_FILL, budget)


def _tightest_axes(triangle: np.ndarray, points: np.ndarray, up: np.ndarray) -> np.ndarray:
    edges = triangle - triangle[[1, 2, 0]]
    choices = [np.array([edge, np.cross(up, edge)]) for edge in edges / lengths(edges)[:, None]]
    return min(choices, key=lambda axes: np.ptp(points @ axes.T, axis=0).prod())


def _gridded(
    plane: np.ndarray, axes: np.ndarray, points: np.ndarray, others: np.ndarray, is_round: bool, budget: int
) -> Floor:
    footprint = others @ axes.T
    centre = footprint.mean(0)
    reach = np.ptp(footprint, axis=0) / 2 + 0.6 * (others @ plane[:3] + plane[3]).max()
    on_floor = (points @ axes.T - centre) / reach
    ends = np.array([on_floor.min(0), on_floor.max(0)])
    low, high = (ends / np.sqrt(1 + ends**2)).clip(-_FARTHEST, _FARTHEST)
    high = np.maximum(high, low + (1 - _FARTHEST) / 2)
    spans = (high - low) * reach
    size = np.rint(spans * np.sqrt(budget / spans.prod())).clip(2, budget // 2).astype(int)
    warped = np.stack(np.meshgrid(*map(np.linspace, low, high, size)), axis=-1).reshape(-1, 2)
    positions = (warped / np.sqrt(1 - warped**2) * reach + centre) @ axes - plane[3] * plane[:3]
    across, along = np.column_stack([axes, -centre]) / reach[:, None]
    record = FLOOR.pack(
        plane=plane,
        across=across,
        along=along,
        middle=ends.mean(0),
        half_size=np.ptp(ends, axis=0) / 2,
        grid_low=low,
        grid_scale=(size - 1) / (high - low),
        grid_size=size,
        is_round=is_round,
    )
    return Floor(record, positions, _grid_neighbours(*size), plane[:3])


def _grid_neighbours(width: int, height: int) -> np.ndarray:
    indices = np.arange(width * height, dtype=np.int32).reshape(height, width)
    padded = np.pad(indices, 1, "edge")
    around = [padded[y : y + height, x : x + width] for y, x in product(range(3), repeat=2) if (y, x) != (1, 1)]
    return (np.stack(around, axis=-1) - indices[..., None]).reshape(-1, 8)
