"""Optical flow: where each visible point lies in the frames before and after its own."""

from burnish.rendering.raster.flow.motion import Motion, flow_parts

__all__ = ["Motion", "flow_parts"]
