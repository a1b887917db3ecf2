"""Depth of field by accumulation (Haeberli and Akeley 1990): the mean of pictures from points all over the aperture."""

import math
from dataclasses import replace

import numpy as np

from burnish.rendering.views import Tile

_FEWEST = 8
_GOLDEN_TURN = (math.sqrt(5) - 1) / 2


def tiles_over_aperture(tile: Tile, hull: np.ndarray, sees_sky: bool, most: int) -> list[Tile]:
    """Up to `most`, on a sunflower's spiral: one for each pixel of the widest blur. `hull` is in world space."""
    camera = tile.camera
    depths = (camera.eye - hull) @ camera.world_from_camera[:3, 2]
    nearest = max(depths.min(initial=math.inf), camera.near or 0, 1e-30)
    farthest = math.inf if sees_sky else max(depths.max(initial=0), nearest)
    defocus = max(abs(1 / depth - 1 / (camera.focus or 1)) for depth in (nearest, farthest))
    blur = min(camera.aperture * camera.intrinsics(tile.size)[1, 1] * defocus, most)
    count = min(1 << math.ceil(math.log2(max(blur**2, _FEWEST))), most)
    return [replace(tile, lens_sample=((i + 0.5) / count, i * _GOLDEN_TURN % 1)) for i in range(count)]
