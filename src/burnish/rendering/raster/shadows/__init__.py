"""Shadow maps, for lamps and for suns in the environment."""

from burnish.rendering.raster.shadows.maps import NO_SHADOWS, ShadowMaps, Shadows

__all__ = ["NO_SHADOWS", "ShadowMaps", "Shadows"]
