"""Maps on the device: each image is uploaded once, however many materials read it."""

import os
import warnings
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from burnish.errors import BurnishWarning
from burnish.gpu import Device
from burnish.scene.texture import Texture
from burnish.shading.mips import mean_color, mip_chain, widened
from burnish.shading.variant import image_key

_ADDRESS_MODES = {"repeat": "repeat", "clamp": "clamp-to-edge", "mirror": "mirror-repeat"}
_THREADS = min(8, os.cpu_count() or 1)
_IMAGES_AT_ONCE = 2 * _THREADS  # bounds the mip chains that wait for their upload


@dataclass(frozen=True)
class DeviceImage:
    pixels: np.ndarray  # held so that no other array takes its identity
    view: Any
    mean: np.ndarray


class Textures:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._images: dict[tuple[int, bool], DeviceImage] = {}

    def keep(self, maps: Iterable[tuple[str, Texture]]) -> None:
        """Upload the images of these (slot, texture) pairs that are new, and free all others."""
        wanted = {image_key(slot, texture): texture.pixels for slot, texture in maps}
        self._images = {key: image for key, image in self._images.items() if key in wanted}
        missing = [key for key in wanted if key not in self._images]
        with ThreadPoolExecutor(_THREADS) as pool:
            for start in range(0, len(missing), _IMAGES_AT_ONCE):
                keys = missing[start : start + _IMAGES_AT_ONCE]
                for key, chain in zip(keys, pool.map(lambda k: mip_chain(wanted[k], k[1]), keys), strict=True):
                    self._images[key] = DeviceImage(wanted[key], self._upload(chain, key[1]), mean_color(chain, key[1]))

    def image(self, slot: str, texture: Texture) -> DeviceImage:
        return self._images[image_key(slot, texture)]

    def sampler(self, texture: Texture) -> Any:
        return self._device.sampler(
            address_mode_u=_ADDRESS_MODES[texture.wrap_u],
            address_mode_v=_ADDRESS_MODES[texture.wrap_v],
            mag_filter=texture.mag_filter,
            min_filter=texture.min_filter,
            # Just above 0 stays on the first level, and still tells minification from magnification.
            lod_max_clamp=32.0 if texture.mipmaps else 0.25,
        )

    def _upload(self, chain: list[np.ndarray], is_srgb: bool) -> Any:
        limit = self._device.limits["max-texture-dimension-2d"]
        levels = [level for level in chain if max(level.shape[:2]) <= limit]
        height, width = levels[0].shape[:2]
        if len(levels) < len(chain):
            warnings.warn(
                f"a texture of {chain[0].shape[1]}×{chain[0].shape[0]} was scaled down to {width}×{height}: "
                f"this device holds at most {limit} texels a side",
                BurnishWarning,
                stacklevel=2,
            )
        format = "rgba16float" if chain[0].dtype == np.float16 else "rgba8unorm-srgb" if is_srgb else "rgba8unorm"
        texture = self._device.texture((width, height), format, levels=len(levels))
        for index, level in enumerate(levels):
            self._device.write_texture(texture, widened(level), index)
        self._device.queue.submit([])  # lets go of the staging copies
        return texture.create_view()
