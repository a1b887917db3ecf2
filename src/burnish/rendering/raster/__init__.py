"""Visibility: which triangle is nearest at each sample."""

from burnish.rendering.raster.compute import ComputeRaster
from burnish.rendering.raster.hardware import HardwareRaster

__all__ = ["ComputeRaster", "HardwareRaster"]
