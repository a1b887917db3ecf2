"""preview.png: the levels as panoramas, and spheres lit from the baked maps as an engine would light them."""

from concurrent.futures import Executor
from functools import cache

import numpy as np

from burnish.baking.maps import Maps
from burnish.baking.table import SIZE, ggx_integrals
from burnish.color import LUMINANCE, srgb_from_linear
from burnish.images.sphere import centres, cube_mean, panorama_from_cube, sample_cube

_BALL = 96  # pixels across a sphere's cell; a panorama is two cells wide
_COLUMNS = 4
_BACKDROP = 0.015
_METAL, _PAINT, _PAINT_F0 = np.array([1.0, 0.78, 0.34], np.float32), np.array([0.6, 0.06, 0.05], np.float32), 0.04


def preview(maps: Maps, roughness: list[float], cube_from_world: np.ndarray, pool: Executor) -> np.ndarray:
    """Each level and then the diffuse cube; below them a gold and a painted sphere for each level."""
    light = cube_mean(maps.diffuse) + (maps.sun.irradiance / (4 * np.pi) if maps.sun else 0)
    exposure = 0.6 / max(float(light @ LUMINANCE), 1e-20)
    panoramas = pool.map(lambda cube: panorama_from_cube(cube, _BALL, cube_from_world), (*maps.specular, maps.diffuse))
    diffuse = sample_cube(maps.diffuse, _ball()[0] @ cube_from_world.T.astype(np.float32))
    pairs = [_spheres(maps, level, r, diffuse, cube_from_world) for level, r in enumerate(roughness)]
    cover = np.tile(_ball()[1], (1, 2, 1))
    cells = [[exposure * p for p in panoramas], [_BACKDROP + cover * (exposure * p - _BACKDROP) for p in pairs]]
    picture = np.vstack([_grid(group) for group in cells])
    shown = np.minimum(picture / (1 + picture) * 1.25, 1)
    return _bytes_from_linear()[(shown * 4095).astype(np.uint16)]


@cache
def _bytes_from_linear() -> np.ndarray:
    return np.rint(srgb_from_linear(np.linspace(0, 1, 4096)) * 255).astype(np.uint8)


def _grid(cells: list[np.ndarray]) -> np.ndarray:
    cells = cells + [np.full_like(cells[0], _BACKDROP)] * (-len(cells) % _COLUMNS)
    return np.vstack([np.hstack(cells[first : first + _COLUMNS]) for first in range(0, len(cells), _COLUMNS)])


@cache
def _ball() -> tuple[np.ndarray, np.ndarray]:
    """The normals of a sphere seen from +Z, and how much of each pixel it covers."""
    x, y = np.meshgrid(2.2 * centres(_BALL) - 1.1, 1.1 - 2.2 * centres(_BALL))
    radius = np.hypot(x, y)
    inward = np.minimum(1, 0.995 / radius)
    normals = np.dstack([x * inward, y * inward, np.sqrt(1 - (radius * inward) ** 2)])
    return normals, np.clip((1 - radius) * _BALL / 2.2 + 0.5, 0, 1)[..., None]


def _spheres(maps: Maps, level: int, roughness: float, diffuse: np.ndarray, cube_from_world: np.ndarray) -> np.ndarray:
    normals, view = _ball()[0], np.array([0, 0, 1], np.float32)
    n_dot_v = normals[..., 2:]
    mirrored = 2 * n_dot_v * normals - view
    axis = mirrored + (normals - mirrored) * roughness**4
    specular = sample_cube(maps.specular[level], axis @ cube_from_world.T.astype(np.float32))
    if sun := maps.sun:
        a2 = max(roughness, 0.12) ** 4
        halfway = (sun.direction + view) / max(np.linalg.norm(sun.direction + view), 1e-6)
        arriving = np.maximum(normals @ sun.direction, 0)[..., None] * sun.irradiance / np.pi
        specular = specular + arriving * a2 / (4 * ((normals @ halfway)[..., None] ** 2 * (a2 - 1) + 1) ** 2)
        diffuse = diffuse + arriving
    column = np.minimum(n_dot_v * SIZE, SIZE - 1).astype(int)
    albedo, grazing = (table[min(int(roughness * SIZE), SIZE - 1)][column] for table in ggx_integrals())
    metal = (_METAL * (albedo - grazing) + grazing) * (1 + _METAL * (1 / albedo - 1))
    coat = _PAINT_F0 * (albedo - grazing) + grazing
    return np.hstack([metal * specular, coat * specular + (1 - coat) * _PAINT * diffuse])
