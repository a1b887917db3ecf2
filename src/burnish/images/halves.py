"""Radiance as RGBA16F texels."""

import numpy as np

LARGEST_HALF = 65504

_ONE = 0x3C00
_TEXELS_AT_ONCE = 1 << 14  # stays in the cache
_SMALLEST_NORMAL = np.float32(2**-14)


def rgba_halves(rgb: np.ndarray, scale: float = 1.0) -> np.ndarray:
    """Non-negative RGB times `scale`, clipped to the largest half float, with an alpha of 1."""
    colours = rgb.reshape(-1, 3)
    texels = np.full((len(colours), 4), _ONE, np.uint16)
    for start in range(0, len(colours), _TEXELS_AT_ONCE):
        block = slice(start, start + _TEXELS_AT_ONCE)
        bits = _half_bits(np.minimum(colours[block] * np.float32(scale), LARGEST_HALF, dtype=np.float32))
        for channel in range(3):
            texels[block, channel] = bits[:, channel]
    return texels.view(np.float16).reshape(*rgb.shape[:-1], 4)


def _half_bits(values: np.ndarray) -> np.ndarray:
    """Round by integer arithmetic, since NumPy's cast is ten times slower for tiny values."""
    # Below the smallest normal, halves are evenly spaced, just as they are from there to twice that.
    tiny = values < _SMALLEST_NORMAL
    bits = (values + tiny * _SMALLEST_NORMAL).view(np.int32)
    rebias, half_step = (127 - 15) << 23, 1 << 12
    return ((bits - (rebias - half_step) >> 13) - tiny * np.int32(1 << 10)).astype(np.uint16)
