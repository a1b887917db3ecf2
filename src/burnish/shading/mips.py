"""A map's mip chain as RGBA, averaged in linear light. Needs no device, and frees the GIL for most of its work."""

from collections.abc import Callable, Iterable
from functools import cache, partial

import numpy as np

from burnish.color import LINEAR_FROM_BYTE, linear_from_srgb, srgb_from_linear

_LARGEST_HALF = 65504.0
_FINE = (1 << 14) - 1  # four linear values of 14 bits add up within 16
_STRIP = 1 << 17  # texels that are worked on at once: few enough for the cache, and enough to seldom need the GIL

Map = Callable[..., Iterable[np.ndarray]]


def mip_chain(pixels: np.ndarray, is_srgb: bool, map: Map = map) -> list[np.ndarray]:
    """Every level down to 1×1, to be read through `widened`.

    Bytes stay bytes, encoded as they were; the rest becomes linear half floats. `map` may share out the strips.
    """
    if pixels.dtype == np.uint8:
        return _chain(pixels, is_srgb, map)
    linear = _rgba(pixels.astype(np.float32), 65535 if pixels.dtype == np.uint16 else 1)
    if pixels.dtype == np.uint16:
        linear /= 65535
    if is_srgb:
        linear[..., :3] = linear_from_srgb(linear[..., :3])
    return [level.astype(np.float16) for level in _chain(linear.clip(0, _LARGEST_HALF), False, map)]


def _rgba(pixels: np.ndarray, opaque: int) -> np.ndarray:
    channels = pixels.shape[2]
    rgba = np.empty((*pixels.shape[:2], 4), pixels.dtype)
    rgba[..., :3] = pixels[..., : 3 if channels > 2 else 1]
    rgba[..., 3] = pixels[..., -1] if channels in (2, 4) else opaque
    return rgba


def widened(pixels: np.ndarray) -> np.ndarray:
    """A level with four channels."""
    if pixels.shape[2] != 3:
        return np.ascontiguousarray(pixels) if pixels.shape[2] == 4 else _rgba(pixels, 255)
    # Overlapping 4-byte reads widen RGB several times faster than copying three channels does.
    source = np.ascontiguousarray(pixels).reshape(-1)
    words = np.empty(len(source) // 3, "<u4")
    np.bitwise_or(np.ndarray(len(words) - 1, "<u4", source, strides=(3,)), 0xFF000000, out=words[:-1])
    rgba = words.view(np.uint8).reshape(*pixels.shape[:2], 4)
    rgba[-1, -1] = (*pixels[-1, -1], 255)
    return rgba


def _chain(level: np.ndarray, is_srgb: bool, map: Map) -> list[np.ndarray]:
    chain = [level]
    while max(level.shape[:2]) > 1:
        if level.dtype != np.uint8:
            level = _halved(level)
        elif level.shape[0] % 2 or level.shape[1] % 2:
            fine = _halved(_fine_from_bytes(widened(level), is_srgb))
            level = _bytes_from_fine(np.rint(fine).astype(np.uint16), is_srgb)
        else:
            rows = 2 * max(1, _STRIP // level.shape[1] // 2)
            strips = [level[top : top + rows] for top in range(0, len(level), rows)]
            quartered = partial(_quartered, is_srgb=is_srgb)
            level = np.concatenate(list(map(quartered, strips))) if len(strips) > 1 else quartered(level)
        chain.append(level)
    return chain


def _halved(level: np.ndarray) -> np.ndarray:
    """Half the size, rounded down. Each texel is the exact mean of the area that it covers."""
    for _ in range(2):
        size, half = len(level), len(level) // 2
        if size % 2 == 0:
            level = (level[::2] + level[1::2]) * np.float32(0.5)
        elif size > 1:
            rising = np.arange(1, half + 1, dtype=np.float32)[:, None, None] / size
            level = level[:-1:2] * rising[::-1] + level[1::2] * np.float32(half / size) + level[2::2] * rising
        level = level.swapaxes(0, 1)
    return level


def _quartered(strip: np.ndarray, is_srgb: bool) -> np.ndarray:
    """`_halved` for bytes of even size. A texel's four 16-bit channels are added as one 64-bit number."""
    strip = widened(strip)
    wide = (_fine_from_bytes(strip, True) if is_srgb else strip.astype(np.uint16)).view(np.uint64)[..., 0]
    pairs = wide[::2] + wide[1::2]
    means = ((pairs[:, ::2] + pairs[:, 1::2])[..., None].view(np.uint16) + 2) >> 2
    return _bytes_from_fine(means, True) if is_srgb else means.astype(np.uint8)


@cache
def _tables(is_srgb: bool) -> tuple[np.ndarray, np.ndarray]:
    """Look-ups between pairs of bytes and pairs of 14-bit linear values, and from one such value to its byte."""
    ramp = np.arange(_FINE + 1) / _FINE
    fine = np.rint((LINEAR_FROM_BYTE if is_srgb else np.arange(256) / 255) * _FINE).astype("<u4")
    encoded = np.rint((srgb_from_linear(ramp) if is_srgb else ramp) * 255).astype(np.uint8)
    return (fine[:, None] << 16 | fine).ravel(), encoded


def _fine_from_bytes(level: np.ndarray, is_srgb: bool) -> np.ndarray:
    fine = _tables(is_srgb)[0].take(np.ascontiguousarray(level).view("<u2")).view("<u2")
    fine[..., 3] = level[..., 3].astype(np.uint16) << 6  # alpha is never sRGB
    return fine


def _bytes_from_fine(fine: np.ndarray, is_srgb: bool) -> np.ndarray:
    encoded = _tables(is_srgb)[1].take(fine)
    encoded[..., 3] = (fine[..., 3] + 32) >> 6
    return np.ascontiguousarray(encoded)
