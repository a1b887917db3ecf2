"""Maps on the device: each image is uploaded once, however many materials and scenes read it."""

import os
import warnings
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from burnish.errors import BurnishWarning
from burnish.gpu import AssetCache, Device
from burnish.scene.texture import Texture
from burnish.shading.mips import mean_color, mip_chain, widened

_ADDRESS_MODES = {"repeat": "repeat", "clamp": "clamp-to-edge", "mirror": "mirror-repeat"}
_THREADS = min(8, os.cpu_count() or 1)
_IMAGES_AT_ONCE = 2 * _THREADS  # bounds the mip chains that wait for their upload

ImageKey = tuple[int, bool]  # the identity of the pixels, and whether they are sRGB


@dataclass(frozen=True, eq=False)
class DeviceImage:
    view: Any
    mean: np.ndarray
    nbytes: int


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
            chains = {key: pool.submit(mip_chain, wanted[key], key[1], for_strips.map) for key in keys}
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


def _upload(device: Device, pixels: np.ndarray, chain: Future[list[np.ndarray]], is_srgb: bool) -> DeviceImage:
    """Bytes that fit are their own first level, which goes up while the others are still being made."""
    limit, first = device.limits["max-texture-dimension-2d"], pixels
    if pixels.dtype != np.uint8 or max(pixels.shape[:2]) > limit:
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
    texture = device.texture((width, height), format, levels=max(width, height).bit_length())
    device.write_texture(texture, widened(first))
    levels = chain.result()[-texture.mip_level_count :]
    for index, level in enumerate(levels[1:], 1):
        device.write_texture(texture, widened(level), index)
    device.commands().submit()  # lets go of the staging copies
    nbytes = sum(4 * level[..., 0].nbytes for level in levels)
    return DeviceImage(texture.create_view(), mean_color(levels, is_srgb), nbytes)
