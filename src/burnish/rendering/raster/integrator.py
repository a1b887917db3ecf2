"""Encode the passes that turn a batch of views into pixels."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from burnish.gpu import Device
from burnish.rendering.gpu_scene import Draw
from burnish.rendering.options import QUALITIES, Options
from burnish.rendering.raster.passes import kernels
from burnish.rendering.raster.passes.kernels import BATCH, FrameKind
from burnish.rendering.raster.visibility import ComputeRaster, HardwareRaster
from burnish.rendering.raster.visibility.compute import TARGET_LAYOUT
from burnish.rendering.raster.visibility.hardware import DEPTH_FORMAT, SAMPLE_FORMAT
from burnish.rendering.setting import Setting
from burnish.rendering.views import Tile, Views
from burnish.scene import Scene

MOST_LAYERS = 64  # of blended surfaces in one pixel

_MOST_VIEWS = 32  # a work item has five bits for its view
_LARGEST_SHADED_SIDE = 2048  # and eleven for each coordinate
_PIXELS_AT_ONCE = {False: 1 << 20, True: 1 << 23}  # shaded pixels in a batch, by whether the GPU has its own memory
_OUTLINE_ROOM = 1.4  # for views in which the scene looks larger
_SAMPLES = 5
_VECTOR = 16


class RasterIntegrator:
    """Draws one scene with one set of options. `skips_glass` leaves transmitting surfaces out, for their backdrop."""

    def __init__(
        self, device: Device, setting: Setting, scene: Scene, options: Options, skips_glass: bool = False
    ) -> None:
        self._device, self._setting, self._options = device, setting, options
        self._stage, self._binder = setting.stage, setting.binder
        self._space = setting.workspace(skips_glass)
        self._quality = QUALITIES[options.quality]
        draws = [draw for draw in self._stage.draw_list.draws if not (skips_glass and draw.transmits)]
        self.has_glass = any(draw.transmits for draw in self._stage.draw_list.draws)
        self._opaque = [draw for draw in draws if not draw.is_blended]
        self._blended = [draw for draw in draws if draw.is_blended]
        self._bins = [
            (number, bin)
            for number, bin in enumerate(self._stage.draw_list.bins)
            if not (skips_glass and bin.shader.variant.transmits)
        ]
        self.kind = FrameKind(
            options.passes,
            most_views=1 if device.adapter.is_cpu else _MOST_VIEWS,
            supersample=self._quality.supersample,
            is_anti_aliased=self._quality.lattice != (1, 0),
            is_layered=bool(self._blended),
        )
        self._raster = HardwareRaster(device, self._stage, self._binder)
        self._cell_size = (0, 0)
        self._read_background(scene)
        self._exposure = scene.exposure if options.exposure is None else options.exposure

    def _read_background(self, scene: Scene) -> None:
        environment = self._setting.lighting.environment
        shows_sky = scene.background == "env" and environment is not None
        self._sky_parts = environment.parts if environment and shows_sky else ()
        self._sky_resources = environment.background_resources() if environment and shows_sky else {}
        plain = (0, 0, 0, scene.background == "env" and not shows_sky)
        self._background = plain if isinstance(scene.background, str) else (*scene.background, 1)
        self._background_blur = scene.background_blur
        self._has_background = scene.background != "transparent"

    def tile_size(self, size: tuple[int, int]) -> tuple[int, int]:
        """The size of the equal tiles that a picture is cut into."""
        width, height = (math.ceil(side / math.ceil(side / self.longest_side)) for side in size)
        return width, height

    @property
    def longest_side(self) -> int:
        return min(_LARGEST_SHADED_SIDE, math.isqrt(self._most_pixels)) // self.kind.supersample

    def batch_size(self, tile_size: tuple[int, int]) -> int:
        if self.has_glass:  # each view needs its own backdrop
            return 1
        width, height = (side * self.kind.supersample for side in tile_size)
        cell = 2 * max(width, height) + min(width, height) + 128
        columns = self._device.limits["max-texture-dimension-2d"] // cell
        # Cells are about square whatever the tile's shape, so the longer side sets their cost.
        return max(1, min(self.kind.most_views, self._most_pixels // max(width, height) ** 2, columns**2))

    @property
    def _most_pixels(self) -> int:
        fitting = self._device.limits["max-storage-buffer-binding-size"] // (_SAMPLES * _VECTOR)
        return min(_PIXELS_AT_ONCE[self._device.adapter.is_discrete], fitting) // self.kind.channels

    def paint(self, tiles: Sequence[Tile], tile_size: tuple[int, int], extra: dict[str, Any]) -> tuple[Any, Views]:
        """Encode a batch into `output`, and return the encoder unfinished. `extra` are further resources."""
        views = Views(tiles, tile_size, self._quality, self._stage.hull, self._stage.origin, self._cell_size)
        self._cell_size = views.cell_size
        # Growing a buffer costs a GPU as much as a hundred views, so the first is made for a full batch.
        self._room = self.batch_size(tile_size) / views.count if self._device.adapter.is_discrete else 1
        resources = {**self._setting.resources, **self._sky_resources, **extra, **self._buffers(views, tile_size)}
        self.output = resources["output_words"]
        encoder = self._device.raw.create_command_encoder()
        encoder.clear_buffer(self.output, 0, 4 * self.kind.words * views.count * tile_size[0] * tile_size[1])
        opaque = self._draw_opaque(encoder, views, resources)
        if self._blended:
            encoder = self._paint_layers(encoder, views, {**resources, "opaque_samples": opaque["visible_samples"]})
        compute = self._shade(encoder, views, {**resources, **opaque}, is_peeled=False)
        if self.kind.is_lit:
            has_gamma = self._options.gamma is not None
            variant = (self._options.tonemap, has_gamma, self._has_background, self._sky_parts)
            self._binder.use(compute, kernels.resolve(self._device, self.kind, *variant), resources)
            extent = tile_size if self._has_background else views.rect_sizes.max(0) // self.kind.supersample + 2
            compute.dispatch_workgroups(*_groups_over(extent), views.count)
        compute.end()
        return encoder, views

    def _buffers(self, views: Views, tile_size: tuple[int, int]) -> dict[str, Any]:
        space, kind, bin_count = self._space, self.kind, len(self._stage.draw_list.bins)
        output_pixels = views.count * tile_size[0] * tile_size[1]
        pixels = output_pixels * kind.supersample**2
        items = int(views.rect_sizes.prod(1).sum()) * (_SAMPLES if kind.is_anti_aliased else 1)
        accumulators = pixels * (kind.channels + 2) if kind.is_layered else kind.channels + 2
        room, item_room = self._room, self._room * _OUTLINE_ROOM
        record = BATCH.pack(
            background=self._background,
            tile_size=tile_size,
            shaded_size=np.multiply(tile_size, kind.supersample),
            output_pixels=output_pixels,
            exposure=2**self._exposure,
            gamma=self._options.gamma or 1,
            background_blur=self._background_blur,
        )
        return {
            "batch": space.uniform("batch", record),
            "batch_views": space.uniform("batch_views", views.records(), kind.most_views),
            "item_count": space.buffer("item_count", 4),
            "items": space.buffer("items", 8 * items, room=item_room),
            "order": space.buffer("order", 4 * items * (bin_count > 1), room=item_room),
            "results": space.buffer("results", _VECTOR * kind.channels * items, room=item_room),
            "pixel_work": space.buffer("pixel_work", 4 * pixels, room=room),
            "accumulators": space.buffer("accumulators", _VECTOR * accumulators, room=room),
            "tallies": space.buffer("tallies", 8 * bin_count),
            "dispatches": space.buffer("dispatches", _VECTOR * (bin_count + 1), "STORAGE|INDIRECT"),
            "output_words": space.buffer("output_words", 4 * kind.words * output_pixels, room=room),
        }

    def _draw_opaque(self, encoder: Any, views: Views, resources: dict[str, Any]) -> dict[str, Any]:
        """Rasterise the opaque surfaces, and return the resources that hold their samples."""
        in_compute = self._setting.compute_raster
        if in_compute is None or self._blended or not ComputeRaster.can_draw(self._opaque, views):
            return {"visible_samples": self._draw(encoder, "keep_opaque", "opaque", self._opaque, views, resources)}
        width, height = views.target_size
        cells = math.ceil(math.sqrt(self._room * views.count)) ** 2
        room = _OUTLINE_ROOM * cells * max(views.cell_size) ** 2 / (width * height)
        packed = {
            "packed_samples": self._space.buffer("packed_samples", 8 * width * height, room=room),
            "target_layout": self._space.uniform("layout", TARGET_LAYOUT.pack(cell_size=views.cell_size, width=width)),
        }
        in_compute.draw(encoder, self._opaque, views, self.kind.most_views, {**resources, **packed})
        return packed

    def _draw(
        self, encoder: Any, entry: str, name: str, draws: Sequence[Draw], views: Views, resources: dict[str, Any]
    ) -> Any:
        samples = self._space.target(name, views.target_size, SAMPLE_FORMAT)
        render_pass = self._raster.begin(encoder, samples, self._space.target("depth", views.target_size, DEPTH_FORMAT))
        cells = [(x, y, *views.cell_size) for x, y in views.cell_corners.tolist()]
        self._raster.draw(render_pass, entry, draws, cells, self.kind.most_views, resources)
        render_pass.end()
        return samples

    def _paint_layers(self, encoder: Any, views: Views, resources: dict[str, Any]) -> Any:
        """Peel blended surfaces from the front until a layer comes up empty. Returns the encoder to go on with."""
        encoder.clear_buffer(resources["accumulators"])
        peeled = None
        for layer in range(MOST_LAYERS):
            entry = "keep_next_layer" if layer else "keep_first_layer"
            peeled = self._draw(
                encoder, entry, f"layer {layer % 2}", self._blended, views, {**resources, "peeled_samples": peeled}
            )
            compute = self._shade(encoder, views, {**resources, "visible_samples": peeled}, is_peeled=True)
            self._binder.use(compute, kernels.composite(self._device, self.kind), resources)
            compute.dispatch_workgroups(*_groups_over(views.rect_sizes.max(0)), views.count)
            compute.end()
            self._device.queue.submit([encoder.finish()])
            encoder = self._device.raw.create_command_encoder()
            if not self._device.read(resources["item_count"], np.uint32, 1)[0]:
                break
        return encoder

    def _shade(self, encoder: Any, views: Views, resources: dict[str, Any], is_peeled: bool) -> Any:
        """List, sort and shade the visible surfaces. Returns the compute pass, still open."""
        device, setting, use = self._device, self._setting, self._binder.use
        dispatches, is_sorted = resources["dispatches"], len(self._stage.draw_list.bins) > 1
        encoder.clear_buffer(resources["item_count"])
        encoder.clear_buffer(resources["tallies"])
        compute = encoder.begin_compute_pass()
        use(compute, kernels.classify(device, self.kind, is_peeled, "packed_samples" in resources), resources)
        compute.dispatch_workgroups(*_groups_over(views.rect_sizes.max(0)), views.count)
        for entry in ("plan_all", "count_bins", "plan_bins", "fill_bins") if is_sorted else ("plan_all",):
            use(compute, kernels.sort(device, entry), resources)
            if entry.startswith("plan"):
                compute.dispatch_workgroups(1)
            else:
                compute.dispatch_workgroups_indirect(dispatches, 0)
        numbers = self._space.numbers(len(self._stage.draw_list.bins))
        for number, bin in self._bins:
            if (bin.shader.variant.coverage == "blend") == is_peeled:
                blocking = setting.blocking_parts(bin.shader)
                kernel = kernels.shade(device, self.kind, bin.shader, setting.lighting.key, blocking, is_sorted)
                maps = self._stage.materials.map_resources(bin.material)
                use(compute, kernel, {**resources, **maps, "bin_number": numbers[number]})
                compute.dispatch_workgroups_indirect(dispatches, _VECTOR * (number + 1) * is_sorted)
        return compute


def _groups_over(extent: Any) -> tuple[int, int]:
    return -(-int(extent[0]) // 8), -(-int(extent[1]) // 8)
