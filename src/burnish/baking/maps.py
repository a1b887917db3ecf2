"""Filter an environment into cubes and coefficients."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from burnish.baking.engines import ENGINES
from burnish.baking.options import BANDS, Options
from burnish.baking.resampling import sharp_cube, smooth_cube
from burnish.ibl import harmonics
from burnish.ibl.lobes import cube_gains
from burnish.ibl.sources import BrightSource, lift_sources
from burnish.ibl.spectrum import Spectrum
from burnish.images.sphere import cube_mean, panorama_mean, resize_panorama, turn_about_y
from burnish.scene import Environment

_DIFFUSE_SIZE = 32
_FEWEST_ROWS = 512  # a coarser panorama is a set of flat patches, which a sum over their centres would show as dots
_SHARPEST_SHEEN = 0.07  # sheen has no mirror limit: its lobe closes on the horizon
_MEAN_SLACK = 0.01


@dataclass(frozen=True)
class Maps:
    """Cubes are 6×N×N×3 float32 in the engine's orientation; the rest is in the engine's world."""

    specular: list[np.ndarray]
    diffuse: np.ndarray
    skybox: np.ndarray
    sh: np.ndarray
    irradiance: np.ndarray
    sun: BrightSource | None
    world_from_panorama: np.ndarray


def filter_maps(environment: Environment, options: Options, pool: Executor) -> Maps:
    engine, widest = ENGINES[options.engine], BANDS[options.quality]
    world_from_panorama = engine.world_from_panorama @ turn_about_y(environment.rotation)
    cube_from_panorama = engine.cube_from_world @ world_from_panorama
    lobes = [(options.lobe, roughness, options.size >> level) for level, roughness in enumerate(options.roughness)]
    lobes = [*([("charlie", _SHARPEST_SHEEN, options.size)] if options.lobe == "charlie" else []), *lobes[1:]]
    filters = [(cube_gains(*lobe, widest), lobe[2]) for lobe in [*lobes, ("ggx", 1.0, _DIFFUSE_SIZE)]]
    band = max(len(gains) for gains, _ in filters)

    pixels = _fine_enough(environment.pixels, max(band, _FEWEST_ROWS))
    if options.extract_sun or environment.intensity != 1:
        pixels = pixels * environment.intensity  # also the copy that the sun is taken from
    lifted = lift_sources(pixels, most=1, suns_only=True) if options.extract_sun else []
    mean = panorama_mean(pixels)

    def filtered(gains: np.ndarray, size: int) -> np.ndarray:
        # Enough rows for the finest detail of any weight that bilinear reads err by well under 1%.
        rows = 64 * -(-max(len(gains), 5 * int(np.flatnonzero(np.abs(gains) > 0.02)[-1])) // 64)
        return _with_mean(np.maximum(smooth_cube(spectrum.panorama(gains, rows), size, cube_from_panorama), 0), mean)

    skybox_size = options.skybox_size or options.size
    sizes = {skybox_size} if options.lobe == "charlie" else {skybox_size, options.size}
    sharp = {size: pool.submit(sharp_cube, pixels, mean, size, cube_from_panorama, pool) for size in sizes}
    spectrum = Spectrum.of(pixels, band)
    *specular, diffuse = pool.map(filtered, *zip(*filters, strict=True))
    if options.lobe != "charlie":
        specular.insert(0, sharp[options.size].result())

    sh = harmonics.transformed(harmonics.radiance_harmonics(spectrum) * harmonics.NORMS, world_from_panorama)
    sh /= harmonics.NORMS
    irradiance = harmonics.diffuse_from_radiance(sh)
    irradiance = harmonics.deringed(irradiance) if options.dering else irradiance
    sun = _turned(lifted[0].source, world_from_panorama) if lifted else None
    return Maps(specular, diffuse, sharp[skybox_size].result(), sh, irradiance, sun, world_from_panorama)


def _turned(source: BrightSource, rotation: np.ndarray) -> BrightSource:
    names = ("direction", "spread", "texel_directions")
    return replace(source, **{name: getattr(source, name) @ rotation.T for name in names})


def _fine_enough(pixels: np.ndarray, rows: int) -> np.ndarray:
    height, width = pixels.shape[:2]
    return resize_panorama(pixels, height * -(-rows // height), width * -(-2 * rows // width))


def _with_mean(cube: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The few texels of the smallest levels can miss the sphere's mean. Bring it back within the slack."""
    ratio = np.divide(cube_mean(cube), mean, out=np.ones(3), where=mean > 0)
    gain = np.clip(ratio, 1 - _MEAN_SLACK, 1 + _MEAN_SLACK) / np.maximum(ratio, 1e-6)
    return cube if np.all(gain == 1) else cube * gain.astype(np.float32)
