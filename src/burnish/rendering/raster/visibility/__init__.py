"""Visibility: which triangle is nearest at each sample."""

from burnish.rendering.raster.visibility.compute import ComputeRaster
from burnish.rendering.raster.visibility.hardware import HardwareRaster

__all__ = ["ComputeRaster", "HardwareRaster"]
