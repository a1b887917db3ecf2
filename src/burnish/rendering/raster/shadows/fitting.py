"""Aim shadow maps at a scene. Positions are relative to the scene's origin, and depth is 1 at the light."""

import math
from dataclasses import dataclass

import numpy as np

from burnish.rendering.gpu_scene.extent import CORNERS, Point, box_round, loosened, power_of_two

RIM = 4  # texels round what a map must hold, for the filter and the offset of the lookup
_ROOM = 2  # a map may be this many times its usual size
_SMALLEST_MAP = 64
_CONE_STEP = 1.4
_WIDEST_CONE = math.radians(60)  # past this half-angle, six faces are sharper than one map
_NEAR = 1e-4  # of the distance to the scene's far side
_MOST_CLUSTERS = 4
_CLUSTER_GAP = 0.5  # of the objects' size together
_CUBE_AXES = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]], float)


@dataclass(frozen=True)
class Projection:
    """One map, or the six faces of a cube in the order of `_CUBE_AXES`."""

    clip_from_world: np.ndarray  # faces × 4 × 4
    light: tuple[float, ...]  # its position and 1, or the direction toward it and 0
    size: int
    texel: float  # its width in the world, at a distance of 1 unless the light is directional

    @property
    def is_cube(self) -> bool:
        return len(self.clip_from_world) > 1


def clusters_of(boxes: np.ndarray, scale: float) -> list[np.ndarray]:
    """The corners round each set of N×2×3 boxes that lies far from the others, the largest first. [] if none does.

    With a map for each, an object's shadow is as sharp, and lies on the same texels, wherever the others go.
    """
    waiting = [boxes]
    clusters: list[tuple[Point, Point]] = []
    while waiting:
        some = waiting.pop()
        rows = some.transpose(1, 2, 0).copy()
        rows.sort()
        gaps = rows[0, :, 1:] - rows[1, :, :-1]  # positive where the k lowest boxes end before the others start
        has_room = len(waiting) + len(clusters) + 2 <= _MOST_CLUSTERS
        if has_room and gaps.size and gaps.max() > _CLUSTER_GAP * scale:
            axis, last = divmod(int(gaps.argmax()), gaps.shape[1])
            is_before = some[:, 1, axis] <= rows[1, axis, last]
            waiting += [some[is_before], some[~is_before]]
        elif some is boxes:
            return []
        else:
            clusters.append(loosened(*box_round(some)))
    clusters.sort(key=lambda box: -math.dist(*box))
    return [np.where(CORNERS, high, low) for low, high in clusters]


def _axes(forward: np.ndarray) -> np.ndarray:
    x, y, z = forward.tolist()
    right = (-z, 0.0, x) if abs(y) < 0.99 else (-y, x, 0.0)
    a, b, c = (part / math.hypot(*right) for part in right)
    return np.array([(a, b, c), (b * z - c * y, c * x - a * z, a * y - b * x), (x, y, z)])


def fit_directional(toward: np.ndarray, focus: np.ndarray, hull: np.ndarray, size: int, scale: float) -> Projection:
    """Covers `focus` sideways, and all of `hull` in depth. `scale` is how large the objects are together.

    Texels lie on a grid that is fixed in the world, and take their size from `scale`, which motion does not change.
    So a shadow holds still while something else moves. Objects that spread out get a larger map, then larger texels.
    """
    axes = _axes(-toward / math.hypot(*toward))
    seen, depths = focus @ axes[:2].T, hull @ axes[2]
    low, high, farthest = seen.min(0), seen.max(0), float(depths.max())
    depth_range = farthest - float(depths.min())
    width = max(float((high - low).max()), 1e-6 * depth_range, 1e-20)
    texel = max(power_of_two(0.7 * scale / size), power_of_two(width / (_ROOM * size - 2 * RIM)))
    size = max(int(power_of_two(width / texel + 2 * RIM)), _SMALLEST_MAP)
    slack = 0.01 * (depth_range + width)
    clip = np.eye(4)
    clip[:2, :3], clip[:2, 3] = axes[:2] * (2 / (size * texel)), -np.rint((low + high) / (4 * texel)) * (4 / size)
    clip[2, :3], clip[2, 3] = -axes[2], farthest + slack
    clip[2] /= depth_range + 2 * slack
    return Projection(clip[None], (*-axes[2], 0), size, texel)


def fit_point(
    position: np.ndarray, cone: tuple[np.ndarray, float] | None, focus: np.ndarray, hull: np.ndarray, size: int
) -> Projection:
    """One map where the light's `cone` (axis, half-angle) or the scene as the light sees it is narrow; else a cube."""
    offsets = focus - position
    directions = offsets / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), 1e-30)
    cones = [_cone_round(directions), *([cone] if cone else [])]
    axis, half_angle = min(cones, key=lambda each: each[1])
    forwards = axis[None] / math.hypot(*axis) if half_angle < _WIDEST_CONE else _CUBE_AXES
    if len(forwards) > 1:
        half_angle, size = math.pi / 4, size // 2
    spread = max(math.tan(half_angle), 1e-6) * size / (size - 2 * RIM)
    clip = np.zeros((len(forwards), 4, 4))
    for face, forward in zip(clip, forwards, strict=True):
        axes = _axes(forward) / [[spread], [spread], [1]]
        face[[0, 1, 3]] = np.column_stack([axes, -axes @ position])
        face[2, 3] = max(_NEAR * np.linalg.norm(hull - position, axis=1).max(), 1e-30)
    return Projection(clip, (*position, 1), size, 2 * spread / size)


def _cone_round(directions: np.ndarray) -> tuple[np.ndarray, float]:
    """Its axis and its half-angle change in steps, so that most moves leave the map's texels where they were."""

    def widest(axis: np.ndarray) -> float:
        return math.acos(np.clip((directions @ axis).min() / max(math.hypot(*axis), 1e-30), -1, 1))

    middle = directions.min(0) + directions.max(0)
    middle /= max(math.hypot(*middle), 1e-30)
    step = min(power_of_two(max(widest(middle), 1e-6)), 1) / 4
    axis = np.rint(middle / step) * step
    return axis, _CONE_STEP ** math.ceil(math.log(max(widest(axis), 1e-6), _CONE_STEP))


def pack_squares(sizes: list[int]) -> tuple[np.ndarray, tuple[int, int]]:
    """Corners for squares whose sides are powers of two, laid on shelves, and the size of the whole."""
    width = max(max(sizes), 1 << math.ceil(math.log2(sum(size * size for size in sizes)) / 2))
    corners = np.zeros((len(sizes), 2), int)
    x = y = shelf = widest = 0
    for index in np.argsort(sizes, kind="stable")[::-1]:
        if x + sizes[index] > width:
            x, y, shelf = 0, y + shelf, 0
        corners[index] = x, y
        x, shelf = x + sizes[index], max(shelf, sizes[index])
        widest = max(widest, x)
    return corners, (widest, y + shelf)
