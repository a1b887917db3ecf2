"""What blocks light: shadow maps for lamps and suns, joined with the occlusion bake for the rest."""

from burnish.rendering.raster.shadows.blocking import Surroundings

__all__ = ["Surroundings"]
