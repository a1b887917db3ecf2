"""What drawing a scene with some options takes: the kernels, the draws, and how large a batch may be."""

import math
from dataclasses import replace
from typing import Any

from burnish.gpu import Kernel
from burnish.gpu.adapters import Adapter
from burnish.rendering.film import Film, OutputLayout
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.options import QUALITIES, Options
from burnish.rendering.raster.branches import Branching
from burnish.rendering.raster.branches.rounds import BRANCH_BYTES
from burnish.rendering.raster.passes import kernels
from burnish.rendering.raster.passes.kernels import FrameKind
from burnish.shading import LightingKey
from burnish.shading.shaders import ANISOTROPIC_TAPS
from burnish.wgsl import Parts

MOST_VIEWS = 32  # a work item has five bits for its view
SAMPLES = 5
VECTOR = 16

_LARGEST_SHADED_SIDE = 2048  # and eleven bits for each coordinate
_PIXELS_AT_ONCE = {False: 1 << 20, True: 1 << 23}  # shaded pixels in a batch, by whether the GPU has its own memory
_BRANCHING_COST = 4  # in memory, for each pixel
_LAYERED_BYTES = 400  # for each pixel of a batch with blended surfaces; it may take a quarter of a card

Size = tuple[int, int]


def most_views(adapter: Adapter) -> int:
    """In one batch. A software driver gains nothing from more than one, and reads a lone view's record faster."""
    return 1 if adapter.is_cpu else MOST_VIEWS


class Plan:
    """It holds for as long as `key` stays the same, so the frames of an animation share one."""

    def __init__(self, scene: GpuScene, options: Options, is_distorted: bool) -> None:
        self._scene, self._adapter = scene, scene.device.adapter
        self.key = Plan.key_for(scene, options)
        self.quality, self.film = QUALITIES[options.quality], Film(scene, options)
        draws, bins = scene.draw_list.draws, scene.draw_list.bins
        self.opaque = [draw for draw in draws if not draw.is_blended]
        self.blended = [draw for draw in draws if draw.is_blended]
        self.kind = FrameKind(
            OutputLayout(options.passes),
            most_views=most_views(self._adapter),
            supersample=self.quality.supersample,
            is_anti_aliased=self.quality.lattice != (1, 0),
            is_layered=bool(self.blended),
            is_sorted=len(bins) > 1,
            map_taps=ANISOTROPIC_TAPS if self.quality.is_high or not self._adapter.is_cpu else 1,
            branching=Branching.of(scene, options, self.film),
            is_distorted=is_distorted,
        )
        shows_shadows = any(not (bin.shader.variant.unlit or bin.shader.is_wide) for bin in bins)
        self.has_shadows = options.shadows and options.is_lit and shows_shadows and any(d.casts_shadows for d in draws)
        self._is_integrated = any(bin.shader.variant.is_integrated for bin in bins)
        self._shading: tuple[Any, list[tuple[int, bool, Kernel]]] = (None, [])

    @staticmethod
    def key_for(scene: GpuScene, options: Options) -> tuple[Any, ...]:
        revisions, film = scene.revisions, scene.snapshot.film
        return revisions.layout, revisions.materials, film, film[0] == "env" and revisions.environment, options

    def tile_size(self, size: Size) -> Size:
        """The size of the equal tiles that a picture is cut into."""
        longest = min(_LARGEST_SHADED_SIDE, math.isqrt(self._most_pixels)) // self.kind.supersample
        width, height = (math.ceil(side / math.ceil(side / longest)) for side in size)
        return width, height

    def batch_size(self, tile_size: Size) -> int:
        width, height = (side * self.kind.supersample for side in tile_size)
        cell = 2 * max(width, height) + min(width, height) + 128
        columns = self._scene.device.limits["max-texture-dimension-2d"] // cell
        # Cells are about square whatever the tile's shape, so the longer side sets their cost.
        return max(1, min(self.kind.most_views, self._most_pixels // max(width, height) ** 2, columns**2))

    def lighting_resources(self) -> dict[str, Any]:
        return self._scene.lighting.environment_light.cell_resources() if self._is_integrated else {}

    def shade_kernels(self, surroundings: Parts, has_probes: bool) -> list[tuple[int, bool, Kernel]]:
        """For each bin: one of its materials, whether it is blended, and its kernel."""
        key = self._scene.lighting.key
        if self._adapter.inlines_uniforms_badly:
            key = self._scene.lighting.fixed_key
        elif self._adapter.is_cpu:
            # A loop of unknown length costs an eighth of the shading, which beats a new shader for each environment.
            key = replace(key, sources=self._scene.lighting.steady_source_count)
        if (key, surroundings) != self._shading[0]:
            lighting = self._lighting_key(key, has_probes)
            self._shading = (
                (key, surroundings),
                [
                    (
                        bin.material,
                        bin.shader.variant.coverage == "blend",
                        kernels.shade(self._scene.device, self.kind, bin.shader, lighting, surroundings),
                    )
                    for bin in self._scene.draw_list.bins
                ],
            )
        return self._shading[1]

    def _lighting_key(self, key: LightingKey, has_probes: bool) -> LightingKey:
        """Bounced light and traced reflections come by way of the environment's terms, even where it is black."""
        is_ambient = key.has_environment or has_probes or self.kind.branching.traces_mirrors
        return replace(key, has_environment=is_ambient, high_quality=self.quality.is_high)

    @property
    def _most_pixels(self) -> int:
        branching = self.kind.branching
        per_pixel = max(SAMPLES * VECTOR * self.kind.channels, math.ceil(BRANCH_BYTES * branching.per_pixel) + 1)
        wanted = _PIXELS_AT_ONCE[self._adapter.is_discrete] // self.kind.channels
        if branching.rounds and self._adapter.is_discrete:
            wanted //= _BRANCHING_COST
        if self.kind.is_layered and self._adapter.is_discrete:
            wanted = min(wanted, self._adapter.memory // (4 * _LAYERED_BYTES))
        return min(wanted, self._scene.device.limits["max-storage-buffer-binding-size"] // per_pixel)
