"""Twin faces: two on the same corners, wound opposite ways. ShapeNet and SketchUp give each side a material so."""

import numpy as np

from burnish.geometry.vectors import position_keys, runs


def twin_triangles(parts: list[tuple[np.ndarray, np.ndarray]]) -> list[np.ndarray]:
    """For each part's positions and triangles, which have a twin in any of the parts. Only positions are compared."""
    vertex_keys = [(position_keys(positions), triangles) for positions, triangles in parts]
    corners = [each.take(triangles[run]).T for each, triangles in vertex_keys for run in runs(len(triangles) or 1)]
    keys = np.concatenate([a + b + c for a, b, c in corners])
    is_twin = np.zeros(len(keys), bool)
    if not np.diff(np.sort(keys)).all():
        a, b, c = np.concatenate(corners, axis=1)
        has_area = (a != b) & (b != c) & (c != a)
        winding = (a < b) ^ (b < c) ^ (c < a)  # the same from any first corner, and opposite in reverse
        group = np.unique(keys, return_inverse=True)[1]
        seen = np.zeros((2, len(keys)), bool)
        seen[winding.view(np.uint8), group] = True
        is_twin = (seen[0] & seen[1])[group] & has_area
    return np.split(is_twin, np.cumsum([len(triangles) for _, triangles in parts])[:-1])


def twin_polygons(keys: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`keys` are the `position_keys` of polygons of these sizes, end to end. Triangles are left aside.

    Returns the polygons that reverse an earlier one, that one for each, and where in each the earlier one starts.
    """
    starts = np.cumsum(sizes) - sizes
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(keys)])
    polygons = np.flatnonzero(sizes > 3)
    _, first, group = np.unique((running[starts + sizes] - running[starts])[polygons], True, True)
    earlier = polygons[first[group]]
    is_later = (earlier != polygons) & (sizes[earlier] == sizes[polygons])
    later, earlier = polygons[is_later], earlier[is_later]

    pair = np.repeat(np.arange(len(later)), sizes[later])
    corner = np.arange(len(pair)) - (np.cumsum(sizes[later]) - sizes[later])[pair]
    is_start = keys[starts[later][pair] + corner] == keys[starts[earlier]][pair]
    shifts = np.zeros(len(later), np.intp)
    shifts[pair[is_start]] = corner[is_start]
    backward = starts[later][pair] + (shifts[pair] - corner) % sizes[later][pair]
    is_twin = np.bincount(pair, keys[backward] != keys[starts[earlier][pair] + corner], len(later)) == 0
    return later[is_twin], earlier[is_twin], shifts[is_twin]
