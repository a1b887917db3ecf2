"""Image-based lighting: lift the bright sources out of a panorama, filter the rest, and look both up in WGSL."""

from burnish.ibl.light import EnvironmentLight
from burnish.ibl.sources import MAX_SOURCES, BrightSource

__all__ = ["MAX_SOURCES", "BrightSource", "EnvironmentLight"]
