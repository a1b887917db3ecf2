"""preview.png: the levels as panoramas, and spheres lit from the baked maps as an engine would light them."""

from concurrent.futures import Executor
from functools import cache, lru_cache

import numpy as np

from burnish.baking.engines import ENGINES
from burnish.baking.maps import Maps
from burnish.baking.options import Options
from burnish.baking.table import SIZE, ggx_integrals
from burnish.color import LUMINANCE, srgb_from_linear
from burnish.ibl.sources import BrightSource
from burnish.images.sphere import (
    Taps,
    blend_taps,
    centres,
    cube_mean,
    cube_taps,
    panorama_directions,
    with_neighbours,
)

_BALL = 96  # pixels across a sphere's cell; a panorama is two cells wide
_COLUMNS = 4
_BACKDROP = 0.015
_VIEW = np.array([0, 0, 1], np.float32)
_METAL, _PAINT, _PAINT_F0 = np.array([1.0, 0.78, 0.34], np.float32), np.array([0.6, 0.06, 0.05], np.float32), 0.04


def preview(maps: Maps, options: Options, pool: Executor) -> np.ndarray:
    """Each level and then the diffuse cube; below them a gold and a painted sphere for each level."""
    light = cube_mean(maps.diffuse) + (maps.sun.irradiance / (4 * np.pi) if maps.sun else 0)
    exposure = 0.6 / max(float(light @ LUMINANCE), 1e-20)

    def read(cube: np.ndarray, roughness: float) -> list[np.ndarray]:
        """As a panorama, and as a sphere of this roughness reflects it."""
        seen = blend_taps(with_neighbours(cube), _taps(cube.shape[1], roughness, options.engine))
        seen *= exposure
        return np.hsplit(seen, [2 * _BALL])

    def cells(cube: np.ndarray, roughness: float) -> tuple[np.ndarray, np.ndarray]:
        panorama, specular = read(cube, roughness)
        if maps.sun:
            specular += exposure * _sunlight(maps.sun) * _glint(maps.sun, roughness)
        metal, coat, paint, backdrop = _materials(roughness)
        return _shown(panorama), _shown(np.hstack([metal * specular, coat * specular + paint * diffuse]) + backdrop)

    diffuse_panorama, diffuse = read(maps.diffuse, 1)
    if maps.sun:
        diffuse += exposure * _sunlight(maps.sun)
    panoramas, spheres = zip(*pool.map(cells, maps.specular, options.roughness), strict=True)
    return np.vstack([*_rows([*panoramas, _shown(diffuse_panorama)]), *_rows([*spheres])])


def _shown(radiance: np.ndarray) -> np.ndarray:
    return _bytes_from_linear().take((radiance / (1 + radiance) * (1.25 * 4095)).astype(np.int32), mode="clip")


@cache
def _bytes_from_linear() -> np.ndarray:
    return np.rint(srgb_from_linear(np.linspace(0, 1, 4096)) * 255).astype(np.uint8)


def _rows(cells: list[np.ndarray]) -> list[np.ndarray]:
    cells = cells + [np.full_like(cells[0], _shown(np.array(_BACKDROP)))] * (-len(cells) % _COLUMNS)
    return [np.hstack(cells[first : first + _COLUMNS]) for first in range(0, len(cells), _COLUMNS)]


@cache
def _ball() -> tuple[np.ndarray, np.ndarray]:
    """The normals of a sphere seen from +Z, and how much of each pixel it covers."""
    x, y = np.meshgrid(2.2 * centres(_BALL) - 1.1, 1.1 - 2.2 * centres(_BALL))
    radius = np.hypot(x, y)
    inward = np.minimum(1, 0.995 / radius)
    normals = np.dstack([x * inward, y * inward, np.sqrt(1 - (radius * inward) ** 2)])
    return normals, np.dstack([np.clip((1 - radius) * _BALL / 2.2 + 0.5, 0, 1)] * 3)


@lru_cache(16)
def _taps(size: int, roughness: float, engine: str) -> Taps:
    """A panorama's directions, and beside them the axes of a sphere's lobes, which at roughness 1 are its normals."""
    normals = _ball()[0]
    mirrored = 2 * normals[..., 2:] * normals - _VIEW
    directions = np.hstack([panorama_directions(_BALL, 2 * _BALL), mirrored + (normals - mirrored) * roughness**4])
    return cube_taps(size, directions @ ENGINES[engine].cube_from_world.T.astype(np.float32))


@lru_cache(16)
def _materials(roughness: float) -> tuple[np.ndarray, ...]:
    """The share that each pixel shows of the light on gold, on the paint's coat and under it; then the backdrop."""
    normals, cover = _ball()
    column = np.minimum(normals[..., 2:] * SIZE, SIZE - 1).astype(int)
    albedo, grazing = (table[min(int(roughness * SIZE), SIZE - 1)][column] for table in ggx_integrals())
    metal = (_METAL * (albedo - grazing) + grazing) * (1 + _METAL * (1 / albedo - 1))
    coat = _PAINT_F0 * (albedo - grazing) + grazing
    return cover * metal, cover * coat, cover * (1 - coat) * _PAINT, np.hstack([(1 - cover) * _BACKDROP] * 2)


def _sunlight(sun: BrightSource) -> np.ndarray:
    """What a white matte sphere shows of the sun."""
    return np.maximum(_ball()[0] @ sun.direction, 0)[..., None] * (sun.irradiance / np.pi)


def _glint(sun: BrightSource, roughness: float) -> np.ndarray:
    """The GGX highlight over the matte one, kept wider than a pixel."""
    alpha_squared = max(roughness, 0.12) ** 4
    halfway = (sun.direction + _VIEW) / max(np.linalg.norm(sun.direction + _VIEW), 1e-6)
    return alpha_squared / (4 * ((_ball()[0] @ halfway)[..., None] ** 2 * (alpha_squared - 1) + 1) ** 2)
