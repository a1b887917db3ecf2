"""wgpu's C interface, for the calls that every frame makes.

A frame in which something moved makes a hundred of them, and has a millisecond for all. wgpu's Python objects take
up to ten times as long as the calls that they wrap.
"""

from functools import cache
from typing import Any, NamedTuple


class Calls(NamedTuple):
    ffi: Any
    checked: Any  # functions that raise wgpu's errors
    unchecked: Any  # the same, for those whose errors are reported when their commands are finished


@cache
def calls() -> Calls:
    from wgpu.backends.wgpu_native._api import ffi, lib, libf

    return Calls(ffi, libf, lib)


def texture_region(texture: Any, level: int, corner: tuple[int, int], size: tuple[int, int, int]) -> tuple[Any, Any]:
    """The place and the extent that a copy into a texture takes."""
    ffi, _, lib = calls()
    place = texture._internal, level, (*corner, 0), lib.WGPUTextureAspect_All
    return ffi.new("WGPUTexelCopyTextureInfo *", place), ffi.new("WGPUExtent3D *", size)
