"""The maps of emitters and panes as texels of one table, since a kernel that samples a light cannot bind them."""

from functools import partial

import numpy as np

from burnish.gpu import AssetCache, Heap, Span
from burnish.scene import Mesh
from burnish.scene.texture import WRAPS, Texture
from burnish.shading.mips import mip_chain, widened
from burnish.wgsl import Struct, constants

MAP = Struct(
    "ColorMap",
    row_u="vec3f",  # the texture's transform, times its size
    wrap_u="u32",
    row_v="vec3f",
    wrap_v="u32",
    size="vec2u",
    pixels="u32",  # their first texel: a word for each pixel of sRGB bytes, or two words of halves
    has_halves="bool",
    is_nearest="bool",
    uv_set="u32",
)
PARTS = (
    constants(**{f"WRAP_{wrap.upper()}": index for index, wrap in enumerate(WRAPS)}),
    MAP.wgsl,
    MAP.loader("load_color_map", "emitter_texel({})"),
    "rendering/emitters/maps.wgsl",
)


class ColorMap:
    def __init__(self, cache: AssetCache, heap: Heap, texture: Texture, uv_set: int) -> None:
        self._pixels = cache.get(texture.pixels, "color pixels", lambda: _stored(heap, texture.pixels))
        size = np.array(texture.pixels.shape[1::-1])
        rows = (np.eye(2, 3) if texture.transform is None else texture.transform) * size[:, None]
        record = MAP.pack(
            row_u=rows[0],
            wrap_u=WRAPS.index(texture.wrap_u),
            row_v=rows[1],
            wrap_v=WRAPS.index(texture.wrap_v),
            size=size,
            pixels=self._pixels.first,
            has_halves=texture.pixels.dtype != np.uint8,
            is_nearest=texture.mag_filter == "nearest",
            uv_set=uv_set,
        )
        self.span = heap.store(record)
        self.nbytes = self.span.nbytes


def color_map(cache: AssetCache, heap: Heap, texture: Texture, mesh: Mesh) -> ColorMap:
    """For use on this mesh. Hold it, so that its texels stay in the heap."""
    uv_set = texture.uv_set if mesh.uvs1 is not None else 0
    return cache.get(texture, ("color map", uv_set), partial(ColorMap, cache, heap, texture, uv_set))


def _stored(heap: Heap, pixels: np.ndarray) -> Span:
    level = pixels if pixels.dtype == np.uint8 else mip_chain(pixels, pixels.dtype.kind != "f")[0]
    words = widened(level).reshape(-1).view(np.uint32)
    return heap.store(np.pad(words, (0, -len(words) % 4)))
