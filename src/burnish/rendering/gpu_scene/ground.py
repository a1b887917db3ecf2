"""The shadow catcher, which the device holds as one more instance: the last."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from burnish.rendering.gpu_scene.extent import power_of_two
from burnish.scene import Ground, Material, Mesh
from burnish.scene.shapes import Plane

_SIZE = 16  # in radii of the scene, at least: room for a low sun's shadow
_SUNK = 5e-4  # of that radius, so that a floor of the scene's own stays on top


@cache
def ground_parts() -> tuple[Mesh, Material]:
    return Plane(), Material("lambert", albedo=1)


def ground_transform(
    ground: Ground, meshes: Sequence[Mesh], mesh_of: np.ndarray, transforms: np.ndarray, boxes: np.ndarray
) -> np.ndarray:
    """Its size and its middle change in coarse steps, so that shadows hold still while something moves."""
    low, high = boxes[:, 0].min(0), boxes[:, 1].max(0)
    height = _lowest(meshes, mesh_of, transforms, boxes) if ground.height is None else ground.height
    low[1] = min(low[1], height)
    radius = power_of_two(float(np.linalg.norm(high - low)) / 2)
    matrix = np.diag([_SIZE * radius] * 3 + [1])
    matrix[:3, 3] = np.rint((low + high) / (2 * radius)) * radius
    matrix[1, 3] = height - _SUNK * radius
    return matrix


def _lowest(meshes: Sequence[Mesh], mesh_of: np.ndarray, transforms: np.ndarray, boxes: np.ndarray) -> float:
    lowest = float(boxes[:, 1, 1].min())
    for index in np.argsort(boxes[:, 0, 1]):
        if boxes[index, 0, 1] >= lowest:
            break
        if len(points := meshes[mesh_of[index]].offsets):
            lowest = min(lowest, float((points @ transforms[index, 1, :3]).min() + transforms[index, 1, 3]))
    return lowest
