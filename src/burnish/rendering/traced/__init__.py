"""The path tracer. integrator.wgsl is its loop, and integrator.py runs it."""

from burnish.rendering.traced.frames import traced_frames
from burnish.rendering.traced.integrator import PathIntegrator

__all__ = ["PathIntegrator", "traced_frames"]
