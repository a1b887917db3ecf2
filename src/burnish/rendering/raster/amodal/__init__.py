"""Amodal masks: while the visibility buffer is drawn, each instance marks the pixels that it covers, hidden or not."""

from burnish.rendering.raster.amodal.masks import AmodalMasks, amodal_parts

__all__ = ["AmodalMasks", "amodal_parts"]
