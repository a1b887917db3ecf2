"""Ambient occlusion, soft shadows, radiosity and caustics, kept in probes on surfaces (see docs/lighting.md)."""

from burnish.rendering.raster.probes.bake import NO_PROBES, Probes

__all__ = ["NO_PROBES", "Probes"]
