"""Maps on the device: each image is uploaded once, however many materials and scenes read it."""

import os
import warnings
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from burnish.errors import BurnishWarning
from burnish.gpu import AssetCache, Device
from burnish.gpu.pipeline import Pipeline
from burnish.scene.texture import Texture
from burnish.shading.mips import Map, mip_chain, widened
from burnish.wgsl import assemble

_ADDRESS_MODES = {"repeat": "repeat", "clamp": "clamp-to-edge", "mirror": "mirror-repeat"}
_THREADS = min(8, os.cpu_count() or 1)
_IMAGES_AT_ONCE = 2 * _THREADS  # bounds the mip chains that wait for their upload

ImageKey = tuple[int, bool]  # the identity of the pixels, and whether they are sRGB


@dataclass(frozen=True, eq=False)
class DeviceImage:
    device: Device
    texture: Any
    view: Any
    nbytes: int

    @cached_property
    def mean(self) -> np.ndarray:
        """RGBA of a map that is not sRGB, read back from its last level."""
        dtype = np.dtype(np.float16 if "float" in self.texture.format else np.uint8)
        self.device.commands().submit()  # raises if the device is lost, where the read's own submit would abort
        last = {"texture": self.texture, "mip_level": self.texture.mip_level_count - 1}
        texel = self.device.queue.read_texture(last, {"bytes_per_row": 4 * dtype.itemsize}, (1, 1, 1))
        return np.frombuffer(texel, dtype) / (255.0 if dtype == np.uint8 else np.float64(1))


def device_images(
    device: Device, cache: AssetCache, wanted: Mapping[ImageKey, np.ndarray]
) -> dict[ImageKey, DeviceImage]:
    """These images on the device. The mip chains of new ones are made on several threads."""

    def kept(key: ImageKey, chain: Future[list[np.ndarray]]) -> DeviceImage:
        return cache.get(wanted[key], ("image", key[1]), partial(_upload, device, wanted[key], chain, key[1]))

    images = {key: kept(key, Future()) for key, pixels in wanted.items() if cache.holds(pixels, ("image", key[1]))}
    missing = [key for key in wanted if key not in images]
    for start in range(0, len(missing), _IMAGES_AT_ONCE):
        keys = missing[start : start + _IMAGES_AT_ONCE]
        keys.sort(key=lambda key: key[1])  # sRGB takes longest, so the others are uploaded meanwhile
        with ThreadPoolExecutor(_THREADS) as for_strips, ThreadPoolExecutor(_THREADS) as pool:
            chains = {key: pool.submit(_host_levels, device, wanted[key], key[1], for_strips.map) for key in keys}
            images |= {key: kept(key, chain) for key, chain in chains.items()}
    return images


def sampler_for(device: Device, texture: Texture) -> Any:
    return device.sampler(
        address_mode_u=_ADDRESS_MODES[texture.wrap_u],
        address_mode_v=_ADDRESS_MODES[texture.wrap_v],
        mag_filter=texture.mag_filter,
        min_filter=texture.min_filter,
        mipmap_filter="linear" if texture.mipmaps else "nearest",
        # Just above 0 stays on the first level, and still tells minification from magnification.
        lod_max_clamp=32.0 if texture.mipmaps else 0.25,
    )


def _draws_mips(device: Device, pixels: np.ndarray) -> bool:
    """A GPU does that for bytes that fit. A software driver is slower at it than NumPy."""
    fits = max(pixels.shape[:2]) <= device.limits["max-texture-dimension-2d"]
    return pixels.dtype == np.uint8 and fits and not device.adapter.is_cpu


def _host_levels(device: Device, pixels: np.ndarray, is_srgb: bool, map: Map) -> list[np.ndarray]:
    return [widened(pixels)] if _draws_mips(device, pixels) else mip_chain(pixels, is_srgb, map)


def _upload(device: Device, pixels: np.ndarray, chain: Future[list[np.ndarray]], is_srgb: bool) -> DeviceImage:
    """Bytes that fit are their own first level, which goes up while the others are still being made."""
    limit, first = device.limits["max-texture-dimension-2d"], pixels
    if pixels.dtype != np.uint8 or max(pixels.shape[:2]) > limit or _draws_mips(device, pixels):
        first = next(level for level in chain.result() if max(level.shape[:2]) <= limit)
    height, width = first.shape[:2]
    if (height, width) != pixels.shape[:2]:
        warnings.warn(
            f"a texture of {pixels.shape[1]}×{pixels.shape[0]} was scaled down to {width}×{height}: "
            f"this device holds at most {limit} texels a side",
            BurnishWarning,
            stacklevel=2,
        )
    format = "rgba16float" if first.dtype == np.float16 else "rgba8unorm-srgb" if is_srgb else "rgba8unorm"
    count = max(width, height).bit_length()
    usage = "COPY_DST|COPY_SRC" + "|RENDER_ATTACHMENT" * _draws_mips(device, pixels)
    texture = device.texture((width, height), format, usage, count)
    device.write_texture(texture, widened(first))
    levels = chain.result()[-count:]
    for index, level in enumerate(levels[1:], 1):
        device.write_texture(texture, widened(level), index)
    _draw_mips(device, texture, range(len(levels), count))
    texels = sum(max(1, width >> index) * max(1, height >> index) for index in range(count))
    return DeviceImage(device, texture, texture.create_view(), 4 * first.itemsize * texels)


def _draw_mips(device: Device, texture: Any, levels: range) -> None:
    """Each from the one before. The submit also lets go of the staging copies of what was written."""
    encoder = device.raw.create_command_encoder()
    for level in levels:
        finer, coarser = (texture.create_view(base_mip_level=index, mip_level_count=1) for index in (level - 1, level))
        pipeline = _halving(device, texture.format)
        drawing = encoder.begin_render_pass(
            color_attachments=[{"view": coarser, "load_op": "clear", "store_op": "store", "clear_value": (0, 0, 0, 0)}]
        )
        drawing.set_pipeline(pipeline.raw)
        drawing.set_bind_group(0, *pipeline.bind_groups({"finer": finer}))
        drawing.draw(3)
        drawing.end()
    device.queue.submit([encoder.finish()])


@lru_cache(8)
def _halving(device: Device, format: str) -> Pipeline:
    pipeline = Pipeline(device.raw, assemble("shading/mips.wgsl"), {"VERTEX": "cover_level", "FRAGMENT": "halve"})
    pipeline.raw = device.raw.create_render_pipeline(
        layout=pipeline.layout,
        vertex={"module": pipeline.module, "entry_point": "cover_level"},
        fragment={"module": pipeline.module, "entry_point": "halve", "targets": [{"format": format}]},
    )
    return pipeline
