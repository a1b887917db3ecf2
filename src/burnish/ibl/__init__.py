"""Image-based lighting: lift the bright sources out of a panorama, filter the rest, and look both up in WGSL."""

from burnish.ibl.light import ENVIRONMENT_PARTS, EnvironmentLight
from burnish.ibl.sources import MAX_SOURCES, BrightSource

__all__ = ["ENVIRONMENT_PARTS", "MAX_SOURCES", "BrightSource", "EnvironmentLight"]
