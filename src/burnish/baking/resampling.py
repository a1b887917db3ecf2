"""From a panorama to a cube."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import lru_cache, partial

import numpy as np

from burnish.images.sphere import (
    Taps,
    bilinear_taps,
    blend_taps,
    centres,
    cube_directions,
    cube_places,
    cube_solid_angles,
    directions_at,
    panorama_solid_angles,
    resize_panorama,
    with_border,
)

_SPIKE = 1000  # times the mean radiance, so spikes cover under a thousandth of the sphere
_LARGEST_REMEMBERED = 512
_TEXELS_AT_ONCE = 1 << 16  # few enough for the cache, and enough to be worth a thread


def smooth_cube(panorama: np.ndarray, size: int, cube_from_panorama: np.ndarray, each: Callable = map) -> np.ndarray:
    """Read the panorama at the centre of each texel. `each` may be a pool's `map`."""
    plan = _taps if size > _LARGEST_REMEMBERED else _remembered_taps
    blocks = plan(size, len(panorama), panorama.shape[1], tuple(cube_from_panorama.ravel()))
    return np.concatenate(list(each(partial(blend_taps, with_border(panorama)), blocks))).reshape(6, size, size, 3)


def sharp_cube(
    panorama: np.ndarray, mean: np.ndarray, size: int, cube_from_panorama: np.ndarray, pool: Executor
) -> np.ndarray:
    """The unfiltered picture. Reading at texels' centres would miss or double a sun, so spikes are moved as energy."""
    ceiling = np.float32(_SPIKE * mean.max())
    height, width = panorama.shape[:2]
    spikes = np.flatnonzero(panorama > ceiling)
    calm = np.minimum(panorama, ceiling) if len(spikes) else panorama
    calm = resize_panorama(calm, min(height, 2 * size), min(width, 4 * size))
    cube = smooth_cube(calm, size, cube_from_panorama, pool.map)

    rows, columns, channels = (index[:, None, None] for index in np.unravel_index(spikes, panorama.shape))
    steps = centres(int(np.clip(16 * size / height, 2, 64)))  # several points to each texel of the cube
    energies = (panorama[rows, columns, channels] - ceiling) * panorama_solid_angles(height, width)[rows]
    directions = directions_at((columns + steps) / width, (rows + steps[:, None]) / height) @ cube_from_panorama.T
    faces, *place = cube_places(directions)
    x, y = (np.minimum(part * size, size - 1).astype(int) for part in place)
    np.add.at(cube, (faces, y, x, channels), energies / len(steps) ** 2 / cube_solid_angles(size)[y, x])
    return cube


def _taps(size: int, height: int, width: int, cube_from_panorama: tuple[float, ...]) -> list[Taps]:
    """For each block of the cube's texels, where they lie in a panorama that has a border."""
    matrix, blocks = np.array(cube_from_panorama, np.float32).reshape(3, 3), []
    directions = cube_directions(size).reshape(-1, 3)
    for start in range(0, len(directions), _TEXELS_AT_ONCE):
        x, y, z = matrix.T @ directions[start : start + _TEXELS_AT_ONCE].T
        u, v = np.arctan2(z, x) / (2 * np.pi) + 0.5, np.arctan2(np.sqrt(x * x + z * z), y) / np.pi
        blocks.append(bilinear_taps(u * width + 0.5, v * height + 0.5, width + 2))
    return blocks


_remembered_taps = lru_cache(16)(_taps)
