"""The parts of silhouettes that the picture's edge cuts off.

BOP measures a silhouette on a canvas three times as wide and high as the picture. Of the eight tiles round the
picture, only those that a model reaches are rendered.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from burnish.dataset.layouts.bop_models import RigidModel
from burnish.scene import Camera

Size = tuple[int, int]

_MARGIN = 2  # pixels, for the width of lines and points


def cameras_past_the_edge(
    camera: Camera, size: Size, placed: Sequence[tuple[RigidModel, np.ndarray]]
) -> Iterator[tuple[tuple[int, int], Camera]]:
    """The top left pixel and the camera of each tile. A model's matrix leads to the camera, in OpenCV's axes."""
    if not placed:
        return
    k = camera.intrinsics(size)
    projections = k @ np.array([pose[:3] for _, pose in placed])
    first, last = _tiles_reached(projections, np.array([model.corners for model, _ in placed]), size)
    tiles: set[tuple[int, ...]] = set()
    for index in np.flatnonzero((first | last).any(1)).tolist():  # a box reaches farther than its vertices
        low, high = _tiles_reached(projections[index], placed[index][0].points, size)
        tiles.update(product(*map(range, low.tolist(), (high + 1).tolist())))
    for column, row in sorted(tiles - {(0, 0)}):
        x, y = column * size[0], row * size[1]
        shifted = k - [[0, 0, x], [0, 0, y], [0, 0, 0]]
        yield (x, y), replace(camera, fov=None, k=shifted, size=size, aperture=0.0)


def _tiles_reached(projections: np.ndarray, points: np.ndarray, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """The first and last column and row, from −1 to 1, for …×3×4 matrices and …×N×3 points."""
    seen = projections[..., :3] @ points.mT + projections[..., 3:]
    pixels = seen[..., :2, :] / np.maximum(seen[..., 2:, :], 1e-30)
    is_behind = (seen[..., 2:, :] <= 0).any(-1)  # an edge that passes the camera may appear anywhere
    first = np.where(is_behind, -1, (pixels.min(-1) - _MARGIN) // size)
    last = np.where(is_behind, 1, (pixels.max(-1) + _MARGIN) // size)
    return first.clip(-1, 1).astype(int), last.clip(-1, 1).astype(int)
