"""Passes and panoramas as 8-bit pictures to look at, as a notebook shows them. They are not for measuring."""

from collections.abc import Mapping

import numpy as np

from burnish.color import srgb_from_linear
from burnish.images.writing import encode_image

_ID_STEPS = np.array([0.8191725, 0.6710436, 0.5497005])  # an additive recurrence keeps neighbours' colours apart
_PANORAMA_WIDTH = 640
_MOST_COLUMNS = 3


def viewable(name: str, pixels: np.ndarray, exposure: float = 0.0) -> np.ndarray:
    """A pass as H×W×3 or H×W×4 bytes. Light is exposed but gets no tone curve, so that its parts add up."""
    if name == "rgba":
        return pixels
    if pixels.dtype.kind in "iu":
        shades = (0.25 + 0.7 * (pixels[..., None] * _ID_STEPS % 1)) * (pixels[..., None] > 0)
    else:
        shades = np.atleast_3d(_shades(name, np.nan_to_num(pixels, posinf=1e6, neginf=0), exposure))
    return np.rint(np.clip(shades, 0, 1) * 255).astype(np.uint8).repeat(3 if shades.shape[2] == 1 else 1, axis=2)


def frame_preview(passes: Mapping[str, np.ndarray]) -> bytes | None:
    """A PNG of the colour picture or, if there is none, of every pass, in rows."""
    if "rgba" in passes:
        return encode_image(passes["rgba"], ".png")
    tiles = [_opaque(viewable(name, pixels)) for name, pixels in passes.items() if isinstance(pixels, np.ndarray)]
    if not tiles:
        return None
    columns = min(len(tiles), _MOST_COLUMNS)
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % columns)
    rows = [np.hstack(tiles[start : start + columns]) for start in range(0, len(tiles), columns)]
    return encode_image(np.vstack(rows), ".png")


def panorama_preview(pixels: np.ndarray, intensity: float = 1.0) -> bytes:
    """A PNG of a panorama after Reinhard's curve, which keeps the shape of its lamps."""
    height, width = pixels.shape[:2]
    across = np.arange(_PANORAMA_WIDTH) * width // _PANORAMA_WIDTH
    down = np.arange(_PANORAMA_WIDTH // 2) * height // (_PANORAMA_WIDTH // 2)
    sums = np.add.reduceat(np.add.reduceat(pixels, down, axis=0, dtype=np.float64), across, axis=1)
    counts = np.outer(np.diff(down, append=height).clip(1), np.diff(across, append=width).clip(1))
    radiance = intensity * sums / counts[..., None]
    return encode_image(viewable("radiance", radiance / (1 + radiance)), ".png")


def _shades(name: str, pixels: np.ndarray, exposure: float) -> np.ndarray:
    seen = np.asarray(pixels.any(axis=-1, keepdims=True))
    if name in ("depth", "distance"):
        return _nearness(pixels)
    if name.endswith("normal"):
        return (pixels / 2 + 0.5) * seen
    if name == "position":
        found = pixels[seen[..., 0]] if seen.any() else np.zeros((1, 3))
        return (pixels - found.min(axis=0)) / (np.ptp(found, axis=0).max() or 1) * seen
    if name.endswith("flow"):
        return np.dstack([pixels / (2 * np.abs(pixels).max() or 1) + 0.5, np.full(pixels.shape[:2], 0.5)])
    if name == "uv":
        return np.dstack([pixels % 1, np.zeros(pixels.shape[:2])])
    if pixels.ndim == 2 or name == "barycentric":
        return pixels
    return srgb_from_linear(pixels[..., :3] * (1 if name == "albedo" else 2**exposure))


def _nearness(depth: np.ndarray) -> np.ndarray:
    """White for the nearest surface and dark grey for the farthest, evenly in 1/depth."""
    inverse = np.divide(1, depth, out=np.zeros_like(depth), where=depth > 0)
    far = inverse.min(where=depth > 0, initial=inverse.max())
    return np.where(depth > 0, 0.15 + 0.85 * (inverse - far) / (inverse.max() - far or 1), 0)


def _opaque(rgb: np.ndarray) -> np.ndarray:
    return np.pad(rgb, ((0, 0), (0, 0), (0, 1)), constant_values=255)
