"""Any pass as 8-bit pixels to look at."""

import numpy as np

from burnish.color import srgb_from_linear
from burnish.rendering.options import PASSES

_ID_STEPS = np.array([0.8191725, 0.6710436, 0.5497005])  # an additive recurrence keeps neighbours' colours apart
_OUTLINE = np.array([255, 176, 64, 255], np.uint8)


def viewable(name: str, pixels: np.ndarray, exposure: float) -> np.ndarray:
    """The parts of the light are exposed but get no tone curve, which would hide how they add up."""
    if name == "rgba":
        return pixels
    if PASSES[name].is_light or name == "albedo":
        shades = srgb_from_linear(pixels * (2**exposure if PASSES[name].is_light else 1))
    elif name == "id":
        shades = (0.25 + 0.7 * (pixels[..., None] * _ID_STEPS % 1)) * (pixels[..., None] > 0)
    elif name in ("depth", "distance"):
        shades = _nearness(pixels)
    elif PASSES[name].channels == 3:
        shades = (pixels / 2 + 0.5) * pixels.any(axis=-1, keepdims=True)
    else:
        shades = pixels
    return np.rint(np.clip(shades, 0, 1) * 255).astype(np.uint8)


def _nearness(depth: np.ndarray) -> np.ndarray:
    """White for the nearest surface and dark grey for the farthest, evenly in 1/depth."""
    inverse = np.divide(1, depth, out=np.zeros_like(depth), where=depth > 0)
    far = inverse.min(where=depth > 0, initial=inverse.max())
    return np.where(depth > 0, 0.15 + 0.85 * (inverse - far) / (inverse.max() - far or 1), 0)


def outline(inside: np.ndarray, thickness: int) -> np.ndarray:
    """Clear RGBA pixels, with a line just outside the places where `inside` is true."""
    grown = inside.copy()
    for _ in range(thickness):
        grown[1:] |= grown[:-1]
        grown[:-1] |= grown[1:]
        grown[:, 1:] |= grown[:, :-1]
        grown[:, :-1] |= grown[:, 1:]
    return (grown & ~inside)[..., None] * _OUTLINE
