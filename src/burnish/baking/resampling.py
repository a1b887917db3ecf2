"""From a panorama to a cube."""

from functools import lru_cache

import numpy as np

from burnish.images.sphere import (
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


def smooth_cube(panorama: np.ndarray, size: int, cube_from_panorama: np.ndarray) -> np.ndarray:
    """Read the panorama at the centre of each texel."""
    plan = _remembered_taps if size <= _LARGEST_REMEMBERED else _taps
    bordered, cube = with_border(panorama), np.empty((6, size, size, 3), np.float32)
    for face, taps in enumerate(plan(size, *panorama.shape[:2], tuple(cube_from_panorama.ravel()))):
        cube[face] = blend_taps(bordered, *taps)
    return cube


def sharp_cube(panorama: np.ndarray, mean: np.ndarray, size: int, cube_from_panorama: np.ndarray) -> np.ndarray:
    """The unfiltered picture. Reading at texels' centres would miss or double a sun, so spikes are moved as energy."""
    ceiling = np.float32(_SPIKE * mean.max())
    height, width = panorama.shape[:2]
    spikes = np.flatnonzero(panorama > ceiling)
    calm = np.minimum(panorama, ceiling) if len(spikes) else panorama
    cube = smooth_cube(resize_panorama(calm, min(height, 2 * size), min(width, 4 * size)), size, cube_from_panorama)

    rows, columns, channels = (index[:, None, None] for index in np.unravel_index(spikes, panorama.shape))
    steps = centres(int(np.clip(16 * size / height, 2, 64)))  # several points to each texel of the cube
    energies = (panorama[rows, columns, channels] - ceiling) * panorama_solid_angles(height, width)[rows]
    directions = directions_at((columns + steps) / width, (rows + steps[:, None]) / height) @ cube_from_panorama.T
    faces, *place = cube_places(directions)
    x, y = (np.minimum(part * size, size - 1).astype(int) for part in place)
    np.add.at(cube, (faces, y, x, channels), energies / len(steps) ** 2 / cube_solid_angles(size)[y, x])
    return cube


def _taps(size: int, height: int, width: int, cube_from_panorama: tuple[float, ...]) -> list[tuple[np.ndarray, ...]]:
    """For each face, where its texels lie in a panorama that has a border."""
    matrix, faces = np.array(cube_from_panorama, np.float32).reshape(3, 3), []
    for directions in cube_directions(size):
        x, y, z = matrix.T @ directions.reshape(-1, 3).T
        u, v = np.arctan2(z, x) / (2 * np.pi) + 0.5, np.arctan2(np.sqrt(x * x + z * z), y) / np.pi
        taps = bilinear_taps(u * width + 0.5, v * height + 0.5, width + 2)
        faces.append(tuple(part.reshape(size, size) for part in taps))
    return faces


_remembered_taps = lru_cache(16)(_taps)
