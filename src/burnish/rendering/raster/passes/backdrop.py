"""The picture behind transmitting surfaces, as a mipmapped texture."""

from typing import Any

import numpy as np

from burnish.gpu import Device
from burnish.wgsl import Struct, assemble

BACKDROP = Struct("Backdrop", uv_from_world="mat4x3f", scale="f32")
_SCALE = 4.0  # half floats then hold radiances from 2e-7 to 260,000


class Backdrop:
    def __init__(self, device: Device, size: tuple[int, int]) -> None:
        self._device, self.size = device, size
        sizes = [(max(1, size[0] >> level), max(1, size[1] >> level), 1) for level in range(max(size).bit_length())]
        self._texture = device.texture(size, "rgba16float", levels=len(sizes))
        # OpenGL cannot read one level of a texture while it writes another, so each is made apart and copied in.
        self._levels = [device.texture(each[:2], "rgba16float", "STORAGE_BINDING|COPY_SRC") for each in sizes]
        self._views = [level.create_view() for level in self._levels]
        source = assemble(BACKDROP.wgsl, "rendering/raster/passes/backdrop_levels.wgsl")
        self._copy, halve = device.kernel(source, "copy_picture"), device.kernel(source, "halve")
        self.resources = {
            "backdrop_view": device.uniform(BACKDROP.dtype.itemsize),
            "backdrop_picture": self._texture.create_view(),
            "backdrop_sampler": device.sampler(mag_filter="linear", min_filter="linear", mipmap_filter="linear"),
        }
        self._halvings = [
            (halve, halve.bind({**self.resources, "larger": larger, "level": level}))
            for larger, level in zip(self._views, self._views[1:], strict=False)
        ]

    def fill(self, pixels: Any, picture_from_world: np.ndarray) -> None:
        """Take a buffer of radiance, and the 3×4 matrix from the world to its pixels."""
        uv_from_world = picture_from_world / np.array([*self.size, 1])[:, None]
        self._device.write(self.resources["backdrop_view"], BACKDROP.pack(uv_from_world=uv_from_world, scale=_SCALE))
        first = self._copy, self._copy.bind({**self.resources, "picture_pixels": pixels, "level": self._views[0]})
        encoder = self._device.raw.create_command_encoder()
        compute = encoder.begin_compute_pass()
        for (kernel, bound), level in zip([first, *self._halvings], self._levels, strict=True):
            kernel.use(compute, bound)
            compute.dispatch_workgroups(-(-level.width // 8), -(-level.height // 8))
        compute.end()
        for index, level in enumerate(self._levels):
            encoder.copy_texture_to_texture(
                {"texture": level}, {"texture": self._texture, "mip_level": index}, level.size
            )
        self._device.queue.submit([encoder.finish()])
