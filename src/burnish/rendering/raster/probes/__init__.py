"""Blocked and bounced environment light, baked once for a scene into probes on its surfaces."""

from burnish.rendering.raster.probes.bake import Occlusion

__all__ = ["Occlusion"]
