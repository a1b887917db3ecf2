"""Depth of field by accumulation (Haeberli and Akeley 1990): the mean of pictures from points all over the aperture.

A few pictures would show as separate ghosts, so their mean is then blurred by the gap between neighbouring points.
"""

import math
from dataclasses import replace

import numpy as np

from burnish.rendering.options import PASSES, Options
from burnish.rendering.views import Tile
from burnish.wgsl import Struct

# The ghosts of a point at depth z are blurred over a radius of `blur` × |1/z − 1/focus| pixels.
APERTURE = Struct("Aperture", pictures="f32", blur="f32", focus="f32")

_OVERLAP = 1.5  # the blurred ghosts' areas together, over that of the circle of confusion: enough to merge them
_GOLDEN_TURN = (math.sqrt(5) - 1) / 2


def tiles_over_aperture(tile: Tile, count: int) -> list[Tile]:
    """On a sunflower's spiral, drawn in a little to leave room for the blur."""
    area = (1 - _OVERLAP / count) / count
    return [tile._replace(lens_sample=((i + 0.5) * area, i * _GOLDEN_TURN % 1)) for i in range(count)]


def options_over_aperture(tile: Tile, options: Options) -> Options:
    """Those pictures need only their light, and what the lens is focused by."""
    light = [name for name in options.passes if PASSES[name].is_light]
    return replace(options, passes=[*light, "distance" if tile.camera.fisheye else "depth"])


def aperture_record(tile: Tile, count: int) -> np.ndarray:
    radius = tile.camera.aperture / 2 * math.sqrt(_OVERLAP / count)
    return APERTURE.pack(pictures=count, blur=radius * tile.camera.intrinsics(tile.size)[1, 1], focus=tile.camera.focus)
