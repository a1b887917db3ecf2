"""Share a probe's rays out among a scene's lights."""

import math
from functools import lru_cache

import numpy as np

from burnish.color import LUMINANCE
from burnish.ibl import BrightSource
from burnish.rendering.raster.probes.kernels import MOST_LIGHT_RAYS, TOWARD

_EMITTER_SHARES = 3  # times the rays of area lights: those only find a shadow, and these the light itself
_RAYS_A_RADIAN = 35  # of a source's radius; more would draw the same shadow again
_LAMP_RAYS = 4  # lamps have shadow maps, so these only find the light that bounces
_FEWEST_FOR_AN_AREA = 12


@lru_cache(16)
def light_slots(
    sources: tuple[BrightSource, ...],
    lamps: int,
    areas: int,
    has_emitters: bool,
    source_rays: int,
    area_rays: int,
    most: int,
) -> np.ndarray:
    """For each ray: its kind of light, which light that is, its number among that light's rays, and their count."""
    shares = [("TOWARD_SOURCE", index, count) for index, count in enumerate(_source_rays(sources, source_rays))]
    shares += [("TOWARD_LAMP", 0, min(lamps, _LAMP_RAYS))]
    shares += [
        ("TOWARD_AREA", index, max(area_rays // min(areas, 4), _FEWEST_FOR_AN_AREA)) for index in range(min(areas, 4))
    ]
    shares += [("TOWARD_EMITTER", 0, _EMITTER_SHARES * area_rays * has_emitters)]
    total, room = sum(count for *_, count in shares), min(most, MOST_LIGHT_RAYS)
    if total > room:  # every light keeps a ray, and gives up the same part of the others
        kept = max(room - len(shares), 0) / total
        shares = [(kind, index, math.ceil(count * kept) or min(count, 1)) for kind, index, count in shares]
    slots = [(TOWARD[kind], index, ray, count) for kind, index, count in shares for ray in range(count)]
    return np.array(slots, np.uint32).reshape(-1, 4)[:room]


def _source_rays(sources: tuple[BrightSource, ...], total: int) -> list[int]:
    """Bright and wide sources get the most, because the steps in their penumbras show most."""
    radii = np.array([source.radius for source in sources])
    needs = np.sqrt([source.irradiance @ LUMINANCE for source in sources] * radii)
    counts = np.minimum(total * needs / max(needs.sum(), 1e-300), _RAYS_A_RADIAN * radii)
    return np.maximum(np.rint(counts), 1).astype(int).tolist()
