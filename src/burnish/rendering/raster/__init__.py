"""The raster integrator: a visibility buffer, shaded in compute under shadow maps and probes."""

from burnish.rendering.raster.integrator import RasterIntegrator, RasterOutput

__all__ = ["RasterIntegrator", "RasterOutput"]
