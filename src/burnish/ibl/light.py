"""An environment on the device, as ibl/lookup.wgsl reads it."""

from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from burnish.gpu import Device
from burnish.ibl import chain as layout
from burnish.ibl.harmonics import transformed
from burnish.ibl.sources import MAX_SOURCES, BrightSource
from burnish.images.halves import rgba_halves
from burnish.images.sphere import resize_panorama, turn_about_y, with_border
from burnish.scene import Environment
from burnish.wgsl import Snippet, Struct, constants

_SOURCE = Struct("EnvironmentSource", direction="vec3f", radius="f32", irradiance="vec3f", fade_start="f32")
_UNIFORM = Struct(
    "EnvironmentUniform",
    diffuse=("vec4f", 9),
    sources=(_SOURCE, MAX_SOURCES),
    turn="f32",  # added to a panorama's u
    levels_scale="f32",
    mips_scale="f32",
    sharp_scale="f32",
)
_BAKES_KEPT = 16  # about 10 MB of device memory each
_BACKGROUND_ROWS = 4096
_HALF_FLOAT_PEAK = 2.0**15
_ATLAS_SIZE = (2 * layout.SHARP_ROWS + 16, 2 * layout.SHARP_ROWS - layout.level_rows(layout.LEVELS - 1) + 8)


class EnvironmentLight:
    """The bindings and WGSL that light a scene with one environment at a time. None gives darkness.
    Call `update` first.

    `sources` are in world space, after rotation and intensity, brightest first.
    """

    sources: list[BrightSource]
    resources: dict[str, Any]

    def __init__(self, device: Device) -> None:
        self._device = device
        self._uniform = device.uniform(_UNIFORM.dtype.itemsize)
        self._sampler = device.sampler(
            address_mode_u="repeat", mag_filter="linear", min_filter="linear", mipmap_filter="linear"
        )
        self._bakes: OrderedDict[int, _Bake] = OrderedDict()
        self._state: tuple[_Bake, float, float] | None = None
        self._expected: tuple[np.ndarray, Future[layout.Chain]] | None = None

    def expect(self, environment: Environment | None) -> None:
        """Start to filter new pixels on another thread, for an `update` that will follow."""
        environment = environment or _DARKNESS
        if id(environment.pixels) not in self._bakes:
            helper = ThreadPoolExecutor(1)
            self._expected = environment.pixels, helper.submit(_chain_of, environment)
            helper.shutdown(wait=False)

    def update(self, environment: Environment | None) -> None:
        """Follow `environment`. Only new pixels change `resources` and `parts`."""
        environment = environment or _DARKNESS
        self._bake = bake = self._bakes.pop(id(environment.pixels), None) or self._new_bake(environment)
        self._bakes[id(environment.pixels)] = bake
        if len(self._bakes) > _BAKES_KEPT:
            self._bakes.popitem(last=False)
        state = bake, environment.intensity, environment.rotation
        if state == self._state:
            return
        self._state, self._intensity, self._turn = state, environment.intensity, environment.rotation / 360 % 1
        rotation = turn_about_y(environment.rotation)
        self.sources = [source.placed(rotation, self._intensity) for source in bake.sources]
        self._device.write(self._uniform, self._record(rotation))
        self.resources = {
            "environment_uniform": self._uniform,
            "environment_sampler": self._sampler,
            "environment_levels": bake.levels,
            "environment_mips": bake.mips,
        }

    def _new_bake(self, environment: Environment) -> "_Bake":
        expected, self._expected = self._expected, None
        chain = expected[1].result() if expected and expected[0] is environment.pixels else _chain_of(environment)
        return _Bake(self._device, environment.pixels, chain)

    @property
    def parts(self) -> tuple[str | Snippet, ...]:
        first, slope, curve = layout.ROUGHNESS_CURVE
        numbers = constants(
            SOURCE_COUNT=len(self.sources),
            ENVIRONMENT_SHARP_ROWS=float(layout.SHARP_ROWS),
            ENVIRONMENT_LAST_LEVEL=float(layout.LEVELS - 1),
            ENVIRONMENT_FADE_LEVELS=layout.FADE_LEVELS,
            ENVIRONMENT_MIP_ROWS=float(layout.MIP_ROWS[0]),
            ENVIRONMENT_ATLAS_WIDTH=float(_ATLAS_SIZE[0]),
            ENVIRONMENT_ATLAS_HEIGHT=float(_ATLAS_SIZE[1]),
            ENVIRONMENT_FIRST_ROUGHNESS=first,
            ENVIRONMENT_ROUGHNESS_SLOPE=slope,
            ENVIRONMENT_ROUGHNESS_CURVE=curve,
        )
        return numbers, _SOURCE.wgsl, _UNIFORM.wgsl, "ibl/lookup.wgsl"

    def background_resources(self) -> dict[str, Any]:
        """`resources`, and the full picture that `environment_background` reads."""
        return {**self.resources, "environment_sharp": self._bake.sharp}

    def residual(self, height: int) -> np.ndarray:
        """A world-space panorama, height×2·height×3, of what is left once the sources are out."""
        rest = self._bake.rest
        whole, part = divmod(self._turn * rest.shape[1], 1)
        turned = (1 - part) * np.roll(rest, -int(whole), 1) + part * np.roll(rest, -int(whole) - 1, 1)
        return resize_panorama(turned, height) * self._intensity

    def _record(self, rotation: np.ndarray) -> np.ndarray:
        bake, intensity = self._bake, self._intensity
        record = _UNIFORM.pack(
            diffuse=np.pad(transformed(bake.diffuse, rotation) * intensity, ((0, 0), (0, 1))),
            turn=self._turn,
            levels_scale=bake.levels_scale * intensity,
            mips_scale=bake.mips_scale * intensity,
            sharp_scale=bake.sharp_scale * intensity,
        )
        for index, (source, fade_start) in enumerate(zip(self.sources, bake.fade_starts, strict=True)):
            record["sources"][0, index] = source.direction, source.radius, source.irradiance, fade_start
        return record


def _chain_of(environment: Environment) -> layout.Chain:
    baked = environment.prefiltered
    return layout.chain_from_bake(baked) if baked else layout.filter_chain(environment.pixels)


class _Bake:
    """One environment's textures. Each is scaled to fill the range of half floats, so nothing is clamped."""

    def __init__(self, device: Device, pixels: np.ndarray, chain: layout.Chain) -> None:
        self._device = device
        self._pixels = pixels  # held, so that no other array takes its id
        self.sources, self.fade_starts, self.diffuse = chain.sources, chain.fade_starts, chain.diffuse
        self.rest = resize_panorama(chain.mips[0], 128)
        self.levels_scale, self.mips_scale = _scale_for(chain.levels), _scale_for(chain.mips)
        self.sharp_scale = _scale_for([self._pixels])
        self.levels = self._atlas(chain.levels)
        self.mips = self._texture(chain.mips, self.mips_scale)

    @cached_property
    def sharp(self) -> Any:
        rows = min(_BACKGROUND_ROWS, self._device.limits["max-texture-dimension-2d"] // 2)
        height, width = self._pixels.shape[:2]
        fitted = resize_panorama(self._pixels, min(height, rows), min(width, 2 * rows))
        return self._texture([fitted], self.sharp_scale)

    def _atlas(self, levels: list[np.ndarray]) -> Any:
        """Levels of one size lie side by side on a shelf, each with a border of one texel."""
        texture = self._device.texture(_ATLAS_SIZE, "rgba16float")
        for level, pixels in enumerate(levels):
            shelf, rows = (level + 1).bit_length() - 1, len(pixels)
            corner = (level + 1 - (1 << shelf)) * (2 * rows + 2), 2 * (layout.SHARP_ROWS - rows + shelf)
            self._device.write_texture(texture, with_border(rgba_halves(pixels, 1 / self.levels_scale)), at=corner)
        return texture.create_view()

    def _texture(self, mips: list[np.ndarray], scale: float) -> Any:
        texture = self._device.texture(mips[0].shape[1::-1], "rgba16float", levels=len(mips))
        for level, pixels in enumerate(mips):
            self._device.write_texture(texture, rgba_halves(pixels, 1 / scale), level)
        return texture.create_view()


def _scale_for(pictures: list[np.ndarray]) -> float:
    """A power of two, so that scaling rounds nothing."""
    peak = max(1e-20, *(float(pixels.max()) for pixels in pictures))
    return float(2 ** np.ceil(np.log2(peak / _HALF_FLOAT_PEAK)))


_DARKNESS = Environment(np.zeros((1, 2, 3)))
