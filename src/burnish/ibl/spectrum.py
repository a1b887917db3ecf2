"""Convolution on the sphere, as a product of spherical harmonics.

Every prefiltering lobe depends only on the angle from its axis, so filtering scales each degree l of the panorama's
harmonics by one number (the Funk-Hecke theorem). One transform serves every roughness, and the result is the sum
over all texels: there is no sampling noise for a sun to turn into fireflies, and the mean radiance is kept.

The transform is an FFT along each row, then a product with Legendre functions down each column.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from burnish.images.sphere import panorama_solid_angles

_ORDERS_AT_ONCE = 32
_TEXELS_AT_ONCE = 1 << 17  # stays in the cache
_NOT_DENORMAL = 1e-12  # added to the tables, whose tiny values near the poles would slow every product


@dataclass(frozen=True)
class Spectrum:
    """The harmonics of an RGB panorama below a degree (the band), indexed [m, channel and part, l − m]."""

    coefficients: np.ndarray  # the parts are real and imaginary

    @classmethod
    def of(cls, rows: np.ndarray, band: int, top: int = 0, height: int | None = None) -> "Spectrum":
        """Transform a panorama at least `band` rows high, or the strip of one that starts at the row `top`."""
        height, width = height or len(rows), rows.shape[1]
        waves, step = np.empty((len(rows), band, 3), np.complex64), _TEXELS_AT_ONCE // width + 1
        # A channel at a time, here and below: NumPy then transforms several rows at once in vector registers.
        for start, channel in product(range(0, len(rows), step), range(3)):
            block = slice(start, start + step)
            waves[block, :, channel] = np.fft.rfft(rows[block, :, channel], norm="forward")[:, :band]
        waves *= _half_texel(band, width).conj()
        strip = slice(top, top + len(rows))
        row_areas = (width * panorama_solid_angles(height, width)[strip, None]).astype(np.float32)
        # Set aside what every row shares: summed by rows, a constant would show a faint spot at each pole.
        shared = waves[:, 0].real.min(0) * (len(rows) == height)
        waves[:, 0] -= shared
        gathered = np.empty((band, 6, band), np.float32)  # [m, channel and part, row of the tables]
        for parity in (0, 1):
            flat = waves.view(np.float32)[:, parity::2].reshape(len(rows), -1)
            gathered[parity::2] = (flat.T @ (_interpolation(band, height, parity)[strip] * row_areas)).reshape(
                -1, 6, band
            )
        north, south = gathered[..., : band // 2], gathered[..., : band // 2 - 1 : -1]
        folded = north + south, north - south
        coefficients = np.zeros((band, 6, band), np.float32)
        for orders, degrees, table in _legendre_blocks(band):
            coefficients[orders, :, degrees] = folded[degrees.start][orders] @ table.swapaxes(1, 2)
        coefficients[0, ::2, 0] += shared * np.sqrt(4 * np.pi)
        return cls(coefficients)

    def plus(self, other: "Spectrum", share: float, band: int) -> "Spectrum":
        return Spectrum(self.coefficients[:band, :, :band] + share * other.coefficients[:band, :, :band])

    def panorama(self, gains: np.ndarray, height: int) -> np.ndarray:
        """The panorama with degree l scaled by gains[l]. It needs as many rows as there are gains (an even number)."""
        band = len(gains)
        by_order = sliding_window_view(np.pad(gains.astype(np.float32), (0, band - 1)), band)[:, None]
        even, odd = halves = np.empty((2, band, 6, band // 2), np.float32)
        for orders, degrees, table in _legendre_blocks(band):
            scaled = self.coefficients[:band][orders, :, degrees] * by_order[orders, :, degrees]
            np.matmul(scaled, table, out=halves[degrees.start, orders])
        grid = np.concatenate([even + odd, (even - odd)[..., ::-1]], -1)
        waves = np.zeros((height, height + 1, 3), np.complex64)
        for parity in (0, 1):
            rows = _interpolation(band, height, parity) @ grid[parity::2].reshape(-1, band).T
            waves.view(np.float32)[:, parity:band:2] = rows.reshape(height, -1, 6)
        # Scaled here, as NumPy's unscaled FFT goes through double precision.
        waves[:, :band] *= _half_texel(band, 2 * height) * (2 * height)
        pixels: np.ndarray = np.empty((height, 2 * height, 3), np.float32)
        for channel in range(3):
            np.fft.irfft(waves[..., channel], out=pixels[..., channel])
        return pixels


def _half_texel(band: int, width: int) -> np.ndarray:
    """The phase of each order at the first texel's centre, for each channel."""
    return np.exp(1j * np.pi / width * np.arange(band)).astype(np.complex64)[:, None].repeat(3, 1)


@lru_cache(32)
def _interpolation(band: int, height: int, parity: int) -> np.ndarray:
    """From the `band` rows of the tables to `height` rows.

    This is exact, as a Legendre function is a short cosine series in the polar angle (a sine series for odd m).
    """
    wave = np.sin if parity else np.cos
    terms = np.arange(band) + parity
    new, old = (wave(np.outer((np.arange(rows) + 0.5) * np.pi / rows, terms)) for rows in (height, band))
    return (new @ (old / (old * old).sum(0)).T).astype(np.float32)


def _legendre_blocks(band: int) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """Slices of m and of l − m (the even ones, then the odd), with their functions as [m, l − m, northern row]."""
    table = _legendre(band)
    for first in range(0, band, _ORDERS_AT_ONCE):
        for parity in (0, 1):
            orders, degrees = slice(first, first + _ORDERS_AT_ONCE), slice(parity, band - first, 2)
            yield orders, degrees, table[degrees, orders].swapaxes(0, 1)


@lru_cache(12)
def _legendre(band: int) -> np.ndarray:
    """Orthonormal associated Legendre functions, [l − m, m, northern row], by the three-term recurrence in l."""
    polar = (np.arange(band // 2) + 0.5) * np.pi / band
    m = np.arange(band, dtype=np.float64)[:, None]
    current = np.sqrt(np.cumprod(1 + 0.5 / np.where(m, m, np.inf), 0) / (4 * np.pi)) * np.sin(polar) ** m
    previous, step, cosine = np.zeros_like(current), np.ones((band, 1)), np.cos(polar)
    table = np.zeros((band, band, band // 2), np.float32)
    for above in range(band):
        table[above, : band - above] = current + _NOT_DENORMAL
        m = m[: band - above - 1]
        l = m + above + 1
        previous = previous[: len(m)] / step[: len(m)]
        step = np.sqrt((4 * l * l - 1) / (l * l - m * m))
        current, previous = step * (cosine * current[: len(m)] - previous), current[: len(m)]
    return table
