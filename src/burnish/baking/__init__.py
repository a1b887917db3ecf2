"""Bake image-based lighting for other engines, with the filter that Burnish itself lights with."""

from burnish.baking.bake import bake

__all__ = ["bake"]
