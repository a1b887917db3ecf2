"""The raster integrator: a visibility buffer, shaded in compute under shadow maps and probes."""

from burnish.rendering.raster.batch import RasterOutput
from burnish.rendering.raster.integrator import RasterIntegrator

__all__ = ["RasterIntegrator", "RasterOutput"]
