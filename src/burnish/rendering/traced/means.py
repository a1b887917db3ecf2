"""From the means of the sums to a picture's light: the ground's shadow, and denoising."""

import numpy as np

from burnish.rendering.options import LIGHT_PARTS
from burnish.rendering.traced.denoising import denoised


def light_passes(means: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """`means` are H×W×4 (see sums.py). Returns `light`, with premultiplied alpha, and the light's parts."""
    light = means["light"]
    parts = {name: np.ascontiguousarray(means[name][..., :3]) for name in LIGHT_PARTS if name in means}
    light[..., 3] = np.maximum(1 - light[..., 3], 0)
    is_noisy = "albedo" in means
    if is_noisy:
        guides = means["albedo"][..., :3], means["normal"][..., :3]
        light[..., :3] = denoised(light[..., :3], *guides) * (light[..., 3:] > 0)
        parts = _sharing(light[..., :3], {name: denoised(part, *guides) for name, part in parts.items()})
    if "ground" in means:
        strength, in_the_open, arrived = np.moveaxis(means["ground"][..., :3], -1, 0)
        kept = np.divide(arrived, in_the_open, out=np.ones_like(arrived), where=in_the_open > 0)
        if is_noisy:
            kept = denoised(np.dstack([kept] * 3)).mean(2)
        light[..., 3] = np.minimum(light[..., 3] + strength * np.maximum(1 - kept, 0), 1)
    return {"light": light, **parts}


def _sharing(whole: np.ndarray, parts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Parts that were denoised one by one, scaled so that they add up to the whole again."""
    total = sum(part + 1e-20 for part in parts.values())
    return {name: (part + 1e-20) / total * whole for name, part in parts.items()}
