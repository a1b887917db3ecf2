"""Random places on a level surface, where the circles round things do not overlap."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from burnish.errors import BurnishError
from burnish.geometry import transform
from burnish.scene import Scene, SceneObject

_LEVEL = 0.98  # the least cosine between a face of the surface and the vertical
_UNEVENNESS = 0.004  # of the surface's width: heights this close are one level
_TOUCHING = 0.01  # of a thing's size: points this near its lowest rest on the surface
_LEAST_SUPPORT = 0.3  # of a thing's size: what it rests on must be this long, or it would topple
_OFF_BALANCE = 0.05
_SIDES = [transform(rotate=turn) for turn in ((0, 0, 0), (90, 0, 0), (180, 0, 0), (270, 0, 0), (0, 0, 90), (0, 0, 270))]
_TRIES_FOR_ONE = 1000  # after these, the arrangement is taken to be jammed and is begun again
_TRIES_IN_ALL = 50_000
_TRIES_FOR_EACH = 200  # more in all, for each thing
_PAIRS_AT_ONCE = 1 << 20


class Stance(NamedTuple):
    """One way in which a thing can rest."""

    matrix: np.ndarray  # puts it on y = 0, centred on the Y axis
    radius: float


def stances(model: Scene) -> list[Stance]:
    """Upright first, then on each other side of its box on which it would stay."""
    points = np.concatenate([each.reshape(-1, 3) for each in model.world_points()] or [np.zeros((1, 3))])
    size = np.ptp(points, axis=0).max()
    found: list[Stance] = []
    for side in _SIDES:
        turned = points @ side[:3, :3].T
        low, high = turned.min(0), turned.max(0)
        shift = np.array([low[0] + high[0], 2 * low[1], low[2] + high[2]]) / 2
        turned -= shift
        support = turned[turned[:, 1] <= _TOUCHING * size][:, ::2]
        is_under = (support.min(0) <= _OFF_BALANCE * size).all() and (support.max(0) >= -_OFF_BALANCE * size).all()
        if not found or (is_under and np.ptp(support, axis=0).max() >= _LEAST_SUPPORT * size):
            found.append(Stance(transform(-shift) @ side, float(np.hypot(turned[:, 0], turned[:, 2]).max())))
    return found


class Surface:
    """The largest level area that faces up on some objects, such as a table's top. It may have any outline."""

    def __init__(self, objects: Sequence[SceneObject]) -> None:
        corners = np.concatenate([_corners(item) for item in objects] or [np.zeros((0, 3, 3))])
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        is_level = normals[:, 1] > _LEVEL * np.linalg.norm(normals, axis=1)
        if not is_level.any():
            raise BurnishError("the surface has no level face that points up")
        order = np.flatnonzero(is_level)[np.argsort(-corners[is_level, :, 1].mean(1), kind="stable")]
        corners, areas = corners[order], normals[order, 1] / 2
        width, depths = np.ptp(corners[..., ::2], axis=(0, 1)).max(), -corners[..., 1].mean(1)
        ends, totals = depths.searchsorted(depths + _UNEVENNESS * width, "right"), np.append(0, areas.cumsum())
        level_areas = totals[ends] - totals[:-1]
        first = int((level_areas > 0.99 * level_areas.max()).argmax())  # of shelves alike, the top one
        corners = corners[first : ends[first]]
        self.height, self.area = float(corners[..., 1].max()), float(level_areas[first])
        self._triangles, self._shares = corners[..., ::2], areas[first : ends[first]].cumsum() / self.area
        self._starts, self._edges = _outline(self._triangles, width)

    def points(self, random: np.random.Generator) -> Iterator[list[float]]:
        """Without end and evenly: x, z, and the distance to the outline."""
        count = 64
        while True:
            choice, u, v = random.random((3, count, 1))
            a, b, c = self._triangles[self._shares[:-1].searchsorted(choice[:, 0])].swapaxes(0, 1)
            points = a + np.sqrt(u) * (b - a + v * (c - b))
            offsets = points[:, None] - self._starts
            along = (np.vecdot(offsets, self._edges) / np.vecdot(self._edges, self._edges)).clip(0, 1)
            offsets -= along[..., None] * self._edges
            yield from np.column_stack([points, np.sqrt(np.vecdot(offsets, offsets).min(1))]).tolist()
            count = max(64, min(2 * count, 4096, _PAIRS_AT_ONCE // len(self._edges)))


def _corners(item: SceneObject) -> np.ndarray:
    """T×3×3 in world space, counter-clockwise from the front."""
    if item.mesh.mode != "triangles":
        return np.zeros((0, 3, 3))
    corners = (item.mesh.positions @ item.transform[:3, :3].T + item.transform[:3, 3])[item.mesh.indices]
    return corners[:, ::-1] if np.linalg.det(item.transform) < 0 else corners


def _outline(triangles: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
    """The starts and vectors of the edges that no neighbour runs back along."""
    points = triangles.reshape(-1, 2)
    welded = np.unique(np.rint((points - points[0]) / width * 1e6), axis=0, return_inverse=True)[1].reshape(-1, 3)
    following = np.roll(welded, -1, axis=1)
    is_outer = ~np.isin(welded * len(points) + following, following * len(points) + welded)
    return triangles[is_outer], (np.roll(triangles, -1, axis=1) - triangles)[is_outer]


def scattered(surface: Surface, radii: Sequence[float], gap: float, random: np.random.Generator) -> np.ndarray:
    """N×2 centres (x, z) for circles that lie on the surface at least `gap` apart, by throwing darts."""
    if math.pi * sum(radius**2 for radius in radii) < surface.area:
        darts = islice(surface.points(random), _TRIES_IN_ALL + _TRIES_FOR_EACH * len(radii))
        for _ in range(_TRIES_IN_ALL // _TRIES_FOR_ONE):
            if (centers := _arranged(radii, gap, darts)) is not None:
                return centers
    needed = math.pi * sum((radius + gap / 2) ** 2 for radius in radii)
    raise BurnishError(
        f"{len(radii):,} things cannot fit on the surface without overlap: the circles round them would cover "
        f"{needed / surface.area:.0%} of it, and about 45% can be filled. Scatter fewer or smaller ones, or enlarge it"
    )


def _arranged(radii: Sequence[float], gap: float, darts: Iterator[list[float]]) -> np.ndarray | None:
    """The largest go first. A grid of cells, each as wide as any two can reach, keeps the work linear."""
    width = 2 * max(radii, default=0) + gap or 1.0
    nearby: defaultdict[tuple[int, int], list[tuple[float, float, float]]] = defaultdict(list)
    centers = np.zeros((len(radii), 2))
    for index in sorted(range(len(radii)), key=radii.__getitem__, reverse=True):
        radius = radii[index]
        for x, z, room in islice(darts, _TRIES_FOR_ONE):
            cell = int(x // width), int(z // width)
            if room >= radius and all(math.hypot(x - a, z - b) >= radius + reach for a, b, reach in nearby[cell]):
                break
        else:
            return None
        centers[index] = x, z
        for across in (cell[0] - 1, cell[0], cell[0] + 1):
            for along in (cell[1] - 1, cell[1], cell[1] + 1):
                nearby[across, along].append((x, z, radius + gap))
    return centers
