"""The directions of the depth maps, and the light that arrives along each."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from burnish.color import LUMINANCE
from burnish.ibl import BrightSource
from burnish.images.sphere import panorama_directions, panorama_solid_angles

PANORAMA_ROWS = 48
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_FEWEST_FOR_A_SOURCE = 4
_RAYS_A_RADIAN = 200  # of a source's radius; more would draw the same shadow again


def even_axes(count: int) -> np.ndarray:
    """A Fibonacci spiral over the upper hemisphere. Each axis serves both of its directions."""
    steps = np.arange(count)
    heights, turns = (steps + 0.5) / count, steps * _GOLDEN_ANGLE
    radii = np.sqrt(1 - heights**2)
    return np.stack([radii * np.cos(turns), heights, radii * np.sin(turns)], axis=1)


def axis_radiances(residual: np.ndarray, count: int, stride: int) -> np.ndarray:
    """N×2×3: the mean radiance of the directions that are nearest to each end of every `stride`th axis."""
    weights = panorama_solid_angles(*residual.shape[:2]).repeat(residual.shape[1])
    ends, total = _nearest_ends(count, stride), 2 * len(range(0, count, stride))
    sums = [np.bincount(ends, channel * weights, total) for channel in residual.reshape(-1, 3).T]
    return (np.stack(sums, axis=1) / np.bincount(ends, weights, total)[:, None]).reshape(-1, 2, 3)


@lru_cache(8)
def _nearest_ends(count: int, stride: int) -> np.ndarray:
    directions = panorama_directions(PANORAMA_ROWS, 2 * PANORAMA_ROWS).reshape(-1, 3)
    cosines = directions @ even_axes(count)[::stride].T.astype(np.float32)
    nearest = np.abs(cosines).argmax(1)
    return 2 * nearest + (cosines[np.arange(len(nearest)), nearest] < 0)


def source_ray_counts(sources: Sequence[BrightSource], total: int) -> np.ndarray:
    """Bright and wide sources get the most, because the steps in their penumbras show most."""
    powers = np.array([source.irradiance @ LUMINANCE for source in sources])
    radii = np.array([source.radius for source in sources])
    needs = np.sqrt(powers * radii)
    counts = np.minimum(total * needs / max(needs.sum(), 1e-300), _RAYS_A_RADIAN * radii)
    return np.maximum(np.rint(counts), _FEWEST_FOR_A_SOURCE).astype(int)


def ray_texels(directions: np.ndarray, radiances: np.ndarray | float = 0.0) -> np.ndarray:
    """A texel each: the direction in octahedral coordinates, and the radiance from both ends as half floats."""
    folded = directions / np.abs(directions).sum(1, keepdims=True)
    flat = folded[:, :2]
    flat = np.where(folded[:, 2:] < 0, np.copysign(1 - np.abs(flat[:, ::-1]), flat), flat)
    texels = np.empty((len(directions), 8), np.float16)
    texels.view(np.int16)[:, :2] = np.rint(flat * 32767)
    texels[:, 2:] = np.broadcast_to(radiances, (len(directions), 2, 3)).reshape(-1, 6)
    return texels.view(np.uint32)
