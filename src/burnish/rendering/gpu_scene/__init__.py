"""A scene as the device holds it. Nothing here depends on the view."""

from burnish.rendering.gpu_scene.draws import Bin, Draw, ShaderVariant
from burnish.rendering.gpu_scene.scene import GpuScene

__all__ = ["Bin", "Draw", "GpuScene", "ShaderVariant"]
