"""An environment on the device, as ibl/lookup.wgsl reads it."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from burnish.gpu import AssetCache, Device, Table
from burnish.ibl import cells
from burnish.ibl import chain as layout
from burnish.ibl.sources import MAX_SOURCES, SPREAD_POINTS, BrightSource
from burnish.ibl.stored import stored_chain
from burnish.images.halves import rgba_halves
from burnish.images.sphere import resize_panorama, turn_about_y, with_border
from burnish.scene import Environment
from burnish.wgsl import Struct, constants

_SOURCE = Struct("EnvironmentSource", direction="vec3f", radius="f32", irradiance="vec3f", fade_start="f32")
_UNIFORM = Struct(
    "EnvironmentUniform",
    diffuse=("vec4f", 9),
    sources=(_SOURCE, MAX_SOURCES),
    turn="f32",  # added to a panorama's u
    levels_scale="f32",
    mips_scale="f32",
    sharp_scale="f32",
    turn_axis="vec2f",  # the cosine and sine of the rotation
    source_count="u32",
)
_BACKGROUND_ROWS = 4096
_HALF_FLOAT_PEAK = 2.0**15
_ATLAS_SIZE = (2 * layout.SHARP_ROWS + 16, 2 * layout.SHARP_ROWS - layout.level_rows(layout.LEVELS - 1) + 8)
_DARKNESS = Environment(np.zeros((1, 2, 3)))

ENVIRONMENT_PARTS = (
    constants(
        ENVIRONMENT_SHARP_ROWS=float(layout.SHARP_ROWS),
        ENVIRONMENT_LAST_LEVEL=float(layout.LEVELS - 1),
        ENVIRONMENT_FADE_LEVELS=layout.FADE_LEVELS,
        ENVIRONMENT_MIP_ROWS=float(layout.MIP_ROWS[0]),
        ENVIRONMENT_ATLAS_WIDTH=float(_ATLAS_SIZE[0]),
        ENVIRONMENT_ATLAS_HEIGHT=float(_ATLAS_SIZE[1]),
        ENVIRONMENT_FIRST_ROUGHNESS=layout.ROUGHNESS_CURVE[0],
        ENVIRONMENT_ROUGHNESS_SLOPE=layout.ROUGHNESS_CURVE[1],
        ENVIRONMENT_ROUGHNESS_CURVE=layout.ROUGHNESS_CURVE[2],
        SOURCE_SPREAD_POINTS=SPREAD_POINTS,
        SOURCE_CELL_DEPTH=cells.DEPTH,
    ),
    _SOURCE.wgsl,
    _UNIFORM.wgsl,
    "ibl/lookup.wgsl",
)


class EnvironmentLight:
    """The bindings of ENVIRONMENT_PARTS for one environment at a time. None, with which it starts, is darkness.

    `sources` are as they lie in the panorama, brightest first. `directions` are theirs in the world.
    """

    def __init__(self, device: Device, cache: AssetCache) -> None:
        self._device, self._cache = device, cache
        self._uniform = device.uniform(_UNIFORM.dtype.itemsize)
        self._sampler = device.sampler(
            address_mode_u="repeat", mag_filter="linear", min_filter="linear", mipmap_filter="linear"
        )
        self._expected: tuple[np.ndarray, Future[layout.Chain]] | None = None
        self.update(None)

    def expect(self, environment: Environment | None) -> None:
        """Start to filter new pixels on another thread, so that `update` finds it done."""
        if environment is not None and not self._cache.holds(environment.pixels, "filtered"):
            helper = ThreadPoolExecutor(1)
            self._expected = environment.pixels, helper.submit(_chain_of, environment)
            helper.shutdown(wait=False)

    def update(self, environment: Environment | None) -> None:
        self._environment = environment = environment or _DARKNESS
        self._maps = maps = self._cache.get(environment.pixels, "filtered", self._new_maps)
        self.sources: list[BrightSource] = maps.sources
        self.directions: np.ndarray = maps.directions @ turn_about_y(environment.rotation).T
        self.intensity = environment.intensity
        self.brightness = maps.brightness * environment.intensity  # about the most that a white surface shows
        self._device.write(self._uniform, self._record())
        self.resources = {
            "environment_uniform": self._uniform,
            "environment_sampler": self._sampler,
            "environment_levels": maps.levels,
            "environment_mips": maps.mips,
            "source_spreads": maps.spreads,
        }

    def background_resources(self) -> dict[str, Any]:
        """`resources`, and the full picture that `environment_background` reads."""
        pixels, scale = self._environment.pixels, self._maps.sharp_scale
        sharp = self._cache.get(pixels, "background", lambda: _Background(self._device, pixels, scale))
        return {**self.resources, "environment_sharp": sharp.view}

    def cell_resources(self) -> dict[str, Any]:
        """What models that are integrated numerically read. Others are spared the work."""
        return {"source_cells": self._maps.cells}

    def _new_maps(self) -> "_Maps":
        environment, expected, self._expected = self._environment, self._expected, None
        chain = expected[1].result() if expected and expected[0] is environment.pixels else _chain_of(environment)
        return _Maps(self._device, environment.pixels, chain)

    def _record(self) -> np.ndarray:
        record, environment = self._maps.record.copy(), self._environment
        for name in ("diffuse", "levels_scale", "mips_scale", "sharp_scale"):
            record[name] *= environment.intensity
        sources, angle = record["sources"][0], math.radians(environment.rotation)
        sources["irradiance"] *= environment.intensity
        sources["direction"][: len(self.sources)] = self.directions
        record["turn"], record["turn_axis"] = environment.rotation / 360 % 1, (math.cos(angle), math.sin(angle))
        return record


def _chain_of(environment: Environment) -> layout.Chain:
    if environment is _DARKNESS:
        return layout.Chain([], [], np.zeros((9, 3)), [environment.pixels], [environment.pixels])
    baked = environment.prefiltered
    return layout.chain_from_bake(baked) if baked else stored_chain(environment.pixels)


class _Background:
    def __init__(self, device: Device, pixels: np.ndarray, scale: float) -> None:
        rows = min(_BACKGROUND_ROWS, device.limits["max-texture-dimension-2d"] // 2)
        fitted = resize_panorama(pixels, min(pixels.shape[0], rows), min(pixels.shape[1], 2 * rows))
        self.view, self.nbytes = _texture(device, [fitted], scale), 8 * fitted[..., 0].size


class _Maps:
    """One environment's textures. Each is scaled to fill the range of half floats, so nothing is clamped."""

    nbytes = 10 << 20  # the atlas and the mips

    def __init__(self, device: Device, pixels: np.ndarray, chain: layout.Chain) -> None:
        self._device, self.sources = device, chain.sources
        self.directions = np.reshape([source.direction for source in chain.sources], (-1, 3))
        self.brightness = float(chain.diffuse[0].max() + sum(each.irradiance.max() for each in chain.sources) / np.pi)
        self.levels_scale, mips_scale, self.sharp_scale = map(_scale_for, (chain.levels, chain.mips, [pixels]))
        self.levels, self.mips = self._atlas(chain.levels), _texture(device, chain.mips, mips_scale)
        spreads = np.zeros((MAX_SOURCES, SPREAD_POINTS, 4), np.float32)
        self.record = _UNIFORM.pack(
            diffuse=np.pad(chain.diffuse, ((0, 0), (0, 1))),
            levels_scale=self.levels_scale,
            mips_scale=mips_scale,
            sharp_scale=self.sharp_scale,
            source_count=len(chain.sources),
        )
        for index, (source, fade_start) in enumerate(zip(chain.sources, chain.fade_starts, strict=True)):
            self.record["sources"][0, index] = source.direction, source.radius, source.irradiance, fade_start
            spreads[index, :, :3] = source.spread
        self.spreads = Table.of(device, spreads).view

    @cached_property
    def cells(self) -> Any:
        return Table.of(self._device, np.array([cells.cell_tree(source) for source in self.sources], np.float32)).view

    def _atlas(self, levels: list[np.ndarray]) -> Any:
        """Levels of one size lie side by side on a shelf, each with a border of one texel."""
        if len(levels) == 1:
            return _texture(self._device, levels, 1)
        texture = self._device.texture(_ATLAS_SIZE, "rgba16float")
        for level, pixels in enumerate(levels):
            shelf, rows = (level + 1).bit_length() - 1, len(pixels)
            corner = (level + 1 - (1 << shelf)) * (2 * rows + 2), 2 * (layout.SHARP_ROWS - rows + shelf)
            self._device.write_texture(texture, with_border(rgba_halves(pixels, 1 / self.levels_scale)), at=corner)
        return texture.create_view()


def _texture(device: Device, mips: list[np.ndarray], scale: float) -> Any:
    texture = device.texture(mips[0].shape[1::-1], "rgba16float", levels=len(mips))
    for level, pixels in enumerate(mips):
        device.write_texture(texture, rgba_halves(pixels, 1 / scale), level)
    return texture.create_view()


def _scale_for(pictures: list[np.ndarray]) -> float:
    """A power of two, so that scaling rounds nothing."""
    peak = max(1e-20, *(float(pixels.max()) for pixels in pictures))
    return float(2 ** np.ceil(np.log2(peak / _HALF_FLOAT_PEAK)))
