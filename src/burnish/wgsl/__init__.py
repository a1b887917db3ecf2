"""Shader text: includes, constants, and structs that Python and WGSL share. Opens no device."""

from burnish.wgsl.source import Parts, Snippet, Source, assemble, constants
from burnish.wgsl.struct import Struct

__all__ = ["Parts", "Snippet", "Source", "Struct", "assemble", "constants"]
