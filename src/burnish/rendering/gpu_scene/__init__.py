"""A scene as the device holds it. Nothing here depends on the view or on the integrator."""

from burnish.rendering.gpu_scene.draws import Bin, Draw, ShaderVariant
from burnish.rendering.gpu_scene.instances import MASKS, PARTS
from burnish.rendering.gpu_scene.scene import GpuScene

__all__ = ["MASKS", "PARTS", "Bin", "Draw", "GpuScene", "ShaderVariant"]
