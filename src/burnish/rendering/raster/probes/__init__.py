"""Ambient occlusion, soft shadows and radiosity, kept in probes on the scene's surfaces. docs/lighting.md has the method."""

from burnish.rendering.raster.probes.bake import NO_PROBES, Probes

__all__ = ["NO_PROBES", "Probes"]
