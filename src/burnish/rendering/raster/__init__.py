"""The raster integrator: a visibility buffer, shaded in compute under shadow maps and probes."""

from burnish.rendering.raster.integrator import RasterIntegrator, RasterOutput
from burnish.rendering.raster.workspace import Workspace

__all__ = ["RasterIntegrator", "RasterOutput", "Workspace"]
