"""Whatever gives off light, laid out so that shaders can draw samples of it."""

from burnish.rendering.emitters.meshes import Emitters

__all__ = ["Emitters"]
