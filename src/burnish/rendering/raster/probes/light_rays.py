"""Share a probe's rays out among a scene's lights."""

from functools import lru_cache

import numpy as np

from burnish.color import LUMINANCE
from burnish.ibl import BrightSource
from burnish.rendering.raster.probes.kernels import TOWARD

EMITTER_SHARES = 3  # times the rays of other lights: those only find a shadow, and these the light itself

_RAYS_A_RADIAN = 35  # of a source's radius; more would draw the same shadow again
_LAMP_RAYS = 4  # lamps have shadow maps, so these only find the light that bounces
_FEWEST_FOR_AN_AREA = 12


@lru_cache(16)
def light_slots(sources: tuple[BrightSource, ...], lamps: int, areas: int, has_emitters: bool, rays: int) -> np.ndarray:
    """For each ray: its kind of light, which light that is, its number among that light's rays, and their count."""
    shares = [("TOWARD_SOURCE", index, count) for index, count in enumerate(_source_rays(sources, rays))]
    shares += [("TOWARD_LAMP", 0, min(lamps, _LAMP_RAYS))]
    shares += [
        ("TOWARD_AREA", index, max(rays // min(areas, 4), _FEWEST_FOR_AN_AREA)) for index in range(min(areas, 4))
    ]
    shares += [("TOWARD_EMITTER", 0, EMITTER_SHARES * rays * has_emitters)]
    slots = [(TOWARD[kind], index, ray, count) for kind, index, count in shares for ray in range(count)]
    return np.array(slots, np.uint32).reshape(-1, 4)


def _source_rays(sources: tuple[BrightSource, ...], total: int) -> list[int]:
    """Bright and wide sources get the most, because the steps in their penumbras show most."""
    radii = np.array([source.radius for source in sources])
    needs = np.sqrt([source.irradiance @ LUMINANCE for source in sources] * radii)
    counts = np.minimum(total * needs / max(needs.sum(), 1e-300), _RAYS_A_RADIAN * radii)
    return np.maximum(np.rint(counts), 1).astype(int).tolist()
