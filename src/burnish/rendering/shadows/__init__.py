"""What blocks light: shadow maps for lamps and suns, joined with the occlusion bake for the rest."""

from burnish.rendering.shadows.blocking import Blocking

__all__ = ["Blocking"]
