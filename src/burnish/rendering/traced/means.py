"""From the means of the sums to a picture's light: the ground's shadow, and denoising."""

import math

import numpy as np

from burnish.rendering.options import LIGHT_PARTS
from burnish.rendering.traced.denoising import SurfaceDenoiser, denoised, denoised_coverage, kept_where_converged
from burnish.rendering.traced.sums import subset_share


def light_passes(means: dict[str, np.ndarray], samples: int) -> dict[str, np.ndarray]:
    """`means` are H×W×4 (see sums.py). Returns `light`, with premultiplied alpha, and the light's parts."""
    light, has_guides = means["light"].copy(), "albedo" in means
    parts = {name: np.ascontiguousarray(means[name][..., :3]) for name in LIGHT_PARTS if name in means}
    light[..., 3] = np.maximum(1 - light[..., 3], 0)
    if has_guides:
        traced, coverage, noise = light[..., :3], light[..., 3:], _noise(means, samples)
        denoise = SurfaceDenoiser(coverage, means["albedo"], means["normal"], samples)
        coverage = denoised_coverage(coverage, noise[..., 3:])
        light = np.dstack([kept_where_converged(traced, denoise(traced) * coverage, noise[..., :3]), coverage])
        parts = _sharing(light[..., :3], {name: denoise(part) for name, part in parts.items()})
    if "ground" in means:
        strength, in_the_open, arrived = np.moveaxis(means["ground"][..., :3], -1, 0)
        kept = np.divide(arrived, in_the_open, out=np.ones_like(arrived), where=in_the_open > 0)
        if has_guides:
            kept = denoised(np.dstack([kept] * 3)).mean(2)
            strength = strength * (1 - light[..., 3]) / np.maximum(means["light"][..., 3], 1e-6)  # as coverage changed
        light[..., 3] = np.minimum(light[..., 3] + strength * np.maximum(1 - kept, 0), 1)
    return {"light": light, **parts}


def _noise(means: dict[str, np.ndarray], samples: int) -> np.ndarray:
    """One draw of each pixel's error, from how a subset of its samples differs from them all."""
    if share := subset_share(samples):
        return (means["subset"] - share * means["light"]) / math.sqrt(share * (1 - share))
    return means["light"] * np.array([1, 1, 1, 0], np.float32)  # one sample is all noise, but keeps its outline


def _sharing(whole: np.ndarray, parts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Parts that were denoised one by one, scaled so that they add up to the whole again."""
    total = sum(part + 1e-20 for part in parts.values())
    return {name: (part + 1e-20) / total * whole for name, part in parts.items()}
