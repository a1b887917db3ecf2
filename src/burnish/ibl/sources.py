"""Lift the brightest compact regions out of a panorama, as disc lights that keep their energy, colour and size."""

from dataclasses import dataclass, replace

import numpy as np

from burnish.color import LUMINANCE
from burnish.images.sphere import centres, directions_at, panorama_directions, panorama_solid_angles, resize_panorama

MAX_SOURCES = 8
SUN_RADIUS = 0.03  # radians; a source this small has no shape worth keeping

_LUMINANCE = LUMINANCE.astype(np.float32)
_CELL_ROWS = 128  # regions are looked for at this resolution
_CONTRAST = 3.0  # times the mean of what stays. Above 2, so that a sky over black ground is left alone.
_SMALLEST_SHARE = 0.025  # of the whole energy; every source costs shading time
_REACHES = np.array([0.045, 0.08, 0.13, 0.2, 0.29, 0.4])  # radians
_COMPACTNESS = _REACHES**-0.25  # a wider disc must gather this much more to be preferred
_SEEDS = 96
SPREAD_POINTS = 256


@dataclass(frozen=True, eq=False)
class BrightSource:
    direction: np.ndarray  # toward it
    irradiance: np.ndarray  # RGB, on a surface that faces it
    radius: float  # radians, of an even disc that is as spread out
    spread: np.ndarray  # directions of equal energy, in an order of which every start is spread well
    texel_directions: np.ndarray  # of the texels that it was lifted from
    texel_shares: np.ndarray  # their RGB irradiance over the source's

    def placed(self, rotation: np.ndarray, intensity: float) -> "BrightSource":
        direction, spread = rotation @ self.direction, self.spread @ rotation.T
        turned = replace(self, direction=direction, spread=spread, texel_directions=self.texel_directions @ rotation.T)
        return replace(turned, irradiance=self.irradiance * intensity)


@dataclass(frozen=True, eq=False)
class Lifted:
    """A source with the light that was taken out for it: a strip of the panorama, from the row `top` down."""

    source: BrightSource
    top: int
    rows: np.ndarray


def lift_sources(pixels: np.ndarray, most: int = MAX_SOURCES, suns_only: bool = False) -> list[Lifted]:
    """Take sources out of `pixels`, in place, and return them brightest first.

    Only what stands above a threshold is taken. Each round picks the disc that gathers most of it for its size.
    """
    luminance = pixels @ _LUMINANCE
    solid_angles = panorama_solid_angles(_CELL_ROWS, 2 * _CELL_ROWS)[:, None]
    cells = _cells(luminance)
    threshold = _threshold(cells, solid_angles)
    excess = (_cells(np.maximum(luminance - threshold, 0)) * solid_angles).ravel()
    least = _SMALLEST_SHARE * (cells * solid_angles).sum()
    if excess.sum() <= least:
        return []
    bright = np.flatnonzero(excess > 1e-5 * least)
    directions = panorama_directions(*cells.shape).reshape(-1, 3)[bright]
    excess = (excess[bright] / least).astype(np.float32)
    seeds = directions[np.unique(_quantiles(excess, centres(_SEEDS)))]
    reaches = _REACHES[:1] if suns_only else _REACHES
    within = (seeds @ directions.T > np.cos(reaches).astype(np.float32)[:, None, None]).astype(np.float32)
    lifted: list[Lifted] = []
    while len(lifted) < most and (gathered := within @ excess).max() > 1:
        scores = np.where(gathered > 1, gathered, 0) * _COMPACTNESS[: len(reaches), None]
        size, seed = np.unravel_index(scores.argmax(), scores.shape)
        centre = (within[size, seed] * excess) @ directions
        centre /= np.linalg.norm(centre)
        reach = 1.15 * reaches[size]  # takes in the source's soft edge
        excess[(directions @ centre > np.cos(reach)) | (within[size, seed] > 0)] = 0
        if found := _take(pixels, centre, reach, threshold, least / 2, keep_glow=size == 0):
            lifted.append(found)
    return sorted(lifted, key=lambda found: -found.source.irradiance @ LUMINANCE)


def _cells(values: np.ndarray) -> np.ndarray:
    return resize_panorama(values[..., None], _CELL_ROWS)[..., 0]


def _threshold(cells: np.ndarray, solid_angles: np.ndarray) -> float:
    threshold = np.inf
    for _ in range(6):
        threshold = _CONTRAST * float((np.minimum(cells, threshold) * solid_angles).sum() / (4 * np.pi))
    return threshold


def _quantiles(weights: np.ndarray, shares: np.ndarray) -> np.ndarray:
    running = np.cumsum(weights, dtype=np.float64)
    return np.searchsorted(running, shares * running[-1])


def _take(
    pixels: np.ndarray, centre: np.ndarray, reach: float, floor: float, least: float, keep_glow: bool
) -> Lifted | None:
    """Remove the light above `floor` from a disc, unless its energy is under `least`."""
    height, width = pixels.shape[:2]
    polar = np.arccos(np.clip(centre[1], -1, 1))
    top, bottom = np.clip(np.array([polar - reach, polar + reach]) / np.pi * height + (-1, 2), 0, height).astype(int)
    strip = pixels[top:bottom]
    longitude, polars = (centres(width) - 0.5) * (2 * np.pi), centres(height)[top:bottom, None] * np.pi
    level = centre[0] * np.cos(longitude) + centre[2] * np.sin(longitude)
    cosines = np.sin(polars) * level + centre[1] * np.cos(polars)
    rows, columns = np.nonzero(cosines > np.cos(reach))
    luminance = strip[rows, columns] @ _LUMINANCE
    if keep_glow:  # or a mirror would show a dark ring round the sun
        floor = max(floor, float(np.median(luminance[cosines[rows, columns] < np.cos(0.7 * reach)])))
    above = luminance > floor
    rows, columns = rows[above], columns[above]
    kept = strip[rows, columns] * (floor / luminance[above])[:, None]
    taken = strip[rows, columns] - kept
    energies = taken * panorama_solid_angles(height, width)[top + rows, None]
    if energies.sum(0) @ LUMINANCE <= least:
        return None
    layer = np.zeros_like(strip)
    layer[rows, columns], strip[rows, columns] = taken, kept
    directions = directions_at((columns + 0.5) / width, (top + rows + 0.5) / height)
    return Lifted(_describe(directions, energies, np.pi / height), int(top), layer)


def _describe(directions: np.ndarray, energies: np.ndarray, texel: float) -> BrightSource:
    weights = energies @ LUMINANCE
    mean = weights @ directions / weights.sum()
    direction = mean / np.linalg.norm(mean)
    # The mean direction of an even disc has the length (1 + cos radius)/2.
    radius = np.hypot(np.arccos(min(2 * np.linalg.norm(mean) - 1, 1)), texel / 2)
    irradiance = (directions @ direction) @ energies
    shares = energies / np.maximum(irradiance, 1e-30)
    return BrightSource(direction, irradiance, float(radius), _spread(directions, weights), directions, shares)


def _spread(directions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Directions stratified by energy: in bands from top to bottom, and across each band."""
    bands = round(SPREAD_POINTS**0.5)
    picked = directions[_quantiles(weights, centres(16 * SPREAD_POINTS))].reshape(bands, -1, 3)
    across = np.linalg.svd(picked.reshape(-1, 3)[:, ::2] - picked.mean((0, 1))[::2], full_matrices=False)[2][0]
    order = np.argsort(picked[..., ::2] @ across, axis=1)[:, 8::16]
    grid = np.take_along_axis(picked, order[..., None], axis=1)
    # The R2 sequence (Roberts 2018) starts at the middle and stays even at any length.
    places = (0.5 + np.arange(SPREAD_POINTS)[:, None] * (0.7548776662, 0.5698402910)) % 1 * bands
    return grid[tuple(places.astype(int).T)]
