"""Convolution on the sphere, as a product of spherical harmonics.

Every prefiltering lobe depends only on the angle from its axis, so filtering scales each degree l of the panorama's
harmonics by one number (the Funk-Hecke theorem). One transform serves every roughness, and the result is the sum
over all texels: there is no sampling noise for a sun to turn into fireflies, and the mean radiance is kept.

The transform is an FFT along each row, then a product with Legendre functions down each column.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from burnish.images.sphere import panorama_solid_angles

_ORDERS_AT_ONCE = 32
_ROWS_AT_ONCE = 256
_NOT_DENORMAL = 1e-12  # added to the tables, whose tiny values near the poles would slow every product


@dataclass(frozen=True)
class Spectrum:
    """The harmonics of an RGB panorama below the degree `band`, indexed [m, l − m, channel]."""

    coefficients: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, band: int, top: int = 0, height: int | None = None) -> "Spectrum":
        """Transform a panorama at least `band` rows high, or the strip of one that starts at the row `top`."""
        height, width = height or len(rows), rows.shape[1]
        solid_angles = panorama_solid_angles(height, width).astype(np.float32)
        gathered = np.zeros((band, band, 6), np.float32)  # [m, grid row, channel and real or imaginary part]
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            waves = np.fft.rfft(rows[start : start + _ROWS_AT_ONCE], axis=1, norm="forward")[:, :band]
            here = slice(top + start, top + start + len(waves))
            waves = waves * (width * solid_angles[here, None, None] * _half_texel(band, width).conj())
            for parity in (0, 1):
                gathered[parity::2] += _along_rows(_interpolation(band, height, parity)[here].T, waves[:, parity::2])
        north, south = gathered[:, : band // 2], gathered[:, : band // 2 - 1 : -1]
        folded = north + south, north - south
        coefficients = np.zeros((band, band, 6), np.float32)
        for orders, degrees, table in _legendre_blocks(band):
            coefficients[orders, degrees] = table @ folded[degrees.start][orders]
        return cls(coefficients.view(np.complex64))

    @property
    def band(self) -> int:
        return len(self.coefficients)

    def panorama(self, gains: np.ndarray, height: int) -> np.ndarray:
        """The panorama with degree l scaled by gains[l]. It needs as many rows as there are gains (an even number)."""
        band = len(gains)
        by_order = sliding_window_view(np.pad(gains.astype(np.float32), (0, band - 1)), band)
        scaled = self.coefficients[:band, :band].view(np.float32) * by_order[..., None]
        halves = np.empty((2, band, band // 2, 6), np.float32)
        for orders, degrees, table in _legendre_blocks(band):
            halves[degrees.start, orders] = table.swapaxes(1, 2) @ scaled[orders, degrees]
        grid = np.concatenate([halves[0] + halves[1], (halves[0] - halves[1])[:, ::-1]], 1).view(np.complex64)
        grid = grid.swapaxes(0, 1) * _half_texel(band, 2 * height)
        waves = np.zeros((height, height + 1, 3), np.complex64)
        for parity in (0, 1):
            rows = _along_rows(_interpolation(band, height, parity), grid[:, parity::2])
            waves[:, parity:band:2] = rows.swapaxes(0, 1).view(np.complex64)
        return np.fft.irfft(waves, 2 * height, axis=1, norm="forward")


def _half_texel(band: int, width: int) -> np.ndarray:
    """The phase of each order at the first texel's centre."""
    return np.exp(1j * np.pi / width * np.arange(band)).astype(np.complex64)[:, None]


def _along_rows(matrix: np.ndarray, waves: np.ndarray) -> np.ndarray:
    """`matrix` times complex [row, m, channel], as real [m, row, channel and part]."""
    flat = np.ascontiguousarray(waves).view(np.float32).reshape(len(waves), -1)
    return (matrix @ flat).reshape(len(matrix), -1, 6).swapaxes(0, 1)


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
    m = np.arange(band)[:, None]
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
