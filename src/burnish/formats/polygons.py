"""Polygons as triangles: fans where they are convex, and clipped ears where they are not."""

import numpy as np

from burnish.formats.limits import check_limit
from burnish.geometry.twins import twin_polygons
from burnish.geometry.vectors import position_keys

Point = tuple[float, float]


def triangulated(positions: np.ndarray, vertices: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`vertices` holds polygons of these sizes end to end. Returns T×3 places in it, and each triangle's polygon."""
    counts = np.maximum(sizes - 2, 0)
    check_limit("triangles", int(counts.sum()))
    if (sizes == 3).all():
        return np.arange(len(vertices)).reshape(-1, 3), np.arange(len(sizes))
    starts, firsts = np.cumsum(sizes) - sizes, np.cumsum(counts) - counts
    polygon = np.repeat(np.arange(len(sizes)), counts)
    second = starts[polygon] + np.arange(len(polygon)) - firsts[polygon] + 1
    corners = np.column_stack([starts[polygon], second, second + 1])

    a, b, c = (positions.take(vertices.take(column), 0) for column in corners.T)
    normals = np.cross(b - a, c - a)
    facing = np.column_stack([np.bincount(polygon, axis, len(sizes)) for axis in normals.T])
    folded = np.unique(polygon[np.einsum("ij,ij->i", normals, facing[polygon]) < 0])  # where the fan overlaps itself

    quads = folded[sizes[folded] == 4]  # the other diagonal mends these
    corners[firsts[quads]] = starts[quads, None] + [0, 1, 3]
    corners[firsts[quads] + 1] = starts[quads, None] + [1, 2, 3]
    for index in folded[sizes[folded] > 4]:
        check_limit("corners in a concave polygon", sizes[index])
        outline = _flattened(positions[vertices[starts[index] :][: sizes[index]]], facing[index])
        corners[firsts[index] :][: counts[index]] = starts[index] + np.array(_clipped_ears(outline))

    # A twin is cut as its first side was, or their triangles would not be twins.
    later, earlier, shifts = twin_polygons(position_keys(positions)[vertices], sizes)
    pair = np.repeat(np.arange(len(later)), counts[later])
    within = np.arange(len(pair)) - (np.cumsum(counts[later]) - counts[later])[pair]
    later, earlier = later[pair], earlier[pair]
    mirrored = shifts[pair, None] - (corners[firsts[earlier] + within, ::-1] - starts[earlier, None])
    corners[firsts[later] + within] = starts[later, None] + mirrored % sizes[later, None]
    return corners, polygon


def segments(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `triangulated`, for chains of lines: S×2 places, and each segment's chain."""
    chain = np.repeat(np.arange(len(sizes)), sizes)
    starts = np.flatnonzero(chain[1:] == chain[:-1])
    return starts[:, None] + np.arange(2), chain[starts]


def _flattened(points: np.ndarray, normal: np.ndarray) -> list[Point]:
    """Seen along the axis nearest to the normal, so that the outline runs counter-clockwise."""
    axis = int(np.abs(normal).argmax())
    across = [(axis + 1) % 3, (axis + 2) % 3]
    return [(x, y) for x, y in points[:, across if normal[axis] > 0 else across[::-1]].tolist()]


def _clipped_ears(points: list[Point]) -> list[tuple[int, int, int]]:
    left = list(range(len(points)))
    reflex = {i for i in left if _turn(points[i - 1], points[i], points[(i + 1) % len(points)]) <= 0}
    triangles = []
    place, patience = 0, 20 * len(points)  # an outline that crosses itself may have no ears: it is cut regardless
    while len(left) > 2:
        place %= len(left)
        corners = left[place - 1], left[place], left[(place + 1) % len(left)]
        a, b, c = (points[corner] for corner in corners)
        if _turn(a, b, c) > 0:
            reflex.discard(corners[1])
        if patience < 0 or (_turn(a, b, c) >= 0 and not any(_is_inside(points[i], a, b, c) for i in reflex)):
            triangles.append(corners)
            reflex.discard(left.pop(place))
        else:
            patience -= 1
        place += 1
    return triangles


def _turn(a: Point, b: Point, c: Point) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _is_inside(p: Point, a: Point, b: Point, c: Point) -> bool:
    return _turn(a, b, p) >= 0 and _turn(b, c, p) >= 0 and _turn(c, a, p) >= 0 and p not in (a, b, c)
