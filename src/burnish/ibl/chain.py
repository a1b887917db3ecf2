"""What the renderer needs of one environment, in the environment's own frame. Opens no device."""

from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import numpy as np

from burnish.ibl.blas import one_blas_thread
from burnish.ibl.harmonics import diffuse_from_radiance, radiance_harmonics
from burnish.ibl.lobes import blur_gains, lobe_gains
from burnish.ibl.sources import SUN_RADIUS, BrightSource, Lifted, lift_sources
from burnish.ibl.spectrum import Spectrum
from burnish.images.sphere import panorama_from_cube, resize_panorama, without_steps
from burnish.scene.bakes import Prefiltered

SHARP_ROWS = 512
LEVELS = 15
# Level i has the roughness a + b·i + c·i², which ends at 1. The steps are finest where lobes change fastest.
ROUGHNESS_CURVE = (0.04, 0.056, (1 - 0.04 - 0.056 * 14) / 14**2)
ROUGHNESS = np.polynomial.polynomial.polyval(np.arange(LEVELS), ROUGHNESS_CURVE)
FADE_LEVELS = 2.0  # a wide source passes from the chain to its disc light over this many levels
MIP_ROWS = (256, 128, 64, 32, 16, 8, 4)

_BAND = SHARP_ROWS // 2
_DIFFUSE_BAND = 4


@dataclass(frozen=True, eq=False)
class Chain:
    sources: list[BrightSource]
    fade_starts: list[float]  # for each source, the last level that holds all of it
    diffuse: np.ndarray  # 9×3 factors of harmonics.POLYNOMIALS, without the sources
    levels: list[np.ndarray]  # GGX-filtered panoramas of `level_rows` rows
    mips: list[np.ndarray]  # panoramas of MIP_ROWS rows, without the sources


def level_rows(level: int) -> int:
    """One level has the full size, two have half of it, four a quarter and eight an eighth."""
    return SHARP_ROWS >> ((level + 1).bit_length() - 1)


@one_blas_thread()
def filter_chain(pixels: np.ndarray) -> Chain:
    rest = resize_panorama(pixels, SHARP_ROWS).copy()
    lifted = lift_sources(rest)
    starts = [fade_start(found.source) for found in lifted]
    diffuse = diffuse_from_radiance(radiance_harmonics(Spectrum.of(rest, _DIFFUSE_BAND)))
    # Only reflections are smoothed, so a sun of one texel casts the shadow of that texel.
    rest = without_steps(rest, pixels.shape)
    spectrum = Spectrum.of(rest, _BAND)
    mips = [resize_panorama(rest, MIP_ROWS[0])]
    mips += [np.maximum(spectrum.panorama(blur_gains(2 / rows, rows), rows), 0) for rows in MIP_ROWS[1:]]
    wide = {start: [f for f, s in zip(lifted, starts, strict=True) if s == start] for start in starts if start >= 0}
    strips = {start: _joined(group, pixels.shape) for start, group in wide.items()}
    spectra = {start: Spectrum.of(rows, _BAND, top, SHARP_ROWS) for start, (top, rows) in strips.items()}
    for top, rows in strips.values():
        rest[top : top + len(rows)] += rows
    levels = [rest, *(_filtered_level(level, spectrum, spectra) for level in range(1, LEVELS))]
    return Chain([found.source for found in lifted], starts, diffuse, levels, mips)


def chain_from_bake(baked: Prefiltered) -> Chain:
    """Lay a bake's cubes out as a chain, with no filtering."""

    @cache
    def unwrapped(index: int, rows: int) -> np.ndarray:
        cube = baked.levels[index]
        return resize_panorama(panorama_from_cube(cube, max(rows, 2 * cube.shape[1]), baked.cube_from_world), rows)

    levels = [unwrapped(0, SHARP_ROWS)]
    for level in range(1, LEVELS):
        place, rows = np.interp(ROUGHNESS[level], baked.roughness, range(len(baked.levels))), level_rows(level)
        part = float(place % 1)
        levels.append((1 - part) * unwrapped(int(place), rows) + part * unwrapped(int(np.ceil(place)), rows))
    mips = list(accumulate(MIP_ROWS, resize_panorama, initial=levels[0]))[1:]
    suns = []
    if sun := baked.sun:
        toward, radius = np.array([sun.direction]), float(np.radians(sun.radius))
        suns.append(BrightSource(toward[0], np.array(sun.irradiance), radius, toward, toward, np.ones((1, 3))))
    return Chain(suns, [-FADE_LEVELS] * len(suns), baked.diffuse, levels, mips)


def fade_start(source: BrightSource) -> float:
    """A source keeps its true shape in the chain until the lobe is about as wide as it is. Suns never enter it."""
    if source.radius <= SUN_RADIUS:
        return -FADE_LEVELS
    return float(np.abs(2 * ROUGHNESS**2 - 0.45 * source.radius).argmin())


def _joined(group: list[Lifted], shape: tuple[int, ...]) -> tuple[int, np.ndarray]:
    """One smoothed strip that holds several, and its first row."""
    whole = np.zeros((SHARP_ROWS, 2 * SHARP_ROWS, 3), np.float32)
    for found in group:
        whole[found.top :][: len(found.rows)] += found.rows
    whole = without_steps(whole, shape)
    lit = np.flatnonzero(whole.reshape(SHARP_ROWS, -1).max(1))
    return int(lit[0]), whole[lit[0] : lit[-1] + 1]


def _filtered_level(level: int, rest: Spectrum, wide: dict[float, Spectrum]) -> np.ndarray:
    rows = level_rows(level)
    for start, spectrum in wide.items():
        if (share := min(1 - (level - start) / FADE_LEVELS, 1)) > 0:
            rest = rest.plus(spectrum, share, rows)
    return np.maximum(rest.panorama(lobe_gains("ggx", ROUGHNESS[level], rows), rows), 0)
