"""Scenes in, frames out. docs/architecture.md describes the passes."""

from burnish.rendering.frame import Frame
from burnish.rendering.renderer import Renderer, render

__all__ = ["Frame", "Renderer", "render"]
