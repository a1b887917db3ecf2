"""Shader text: includes, constants, and structs that Python and WGSL share. Opens no device."""

from burnish.wgsl.source import Snippet, Source, assemble, constants
from burnish.wgsl.struct import Struct

__all__ = ["Snippet", "Source", "Struct", "assemble", "constants"]
