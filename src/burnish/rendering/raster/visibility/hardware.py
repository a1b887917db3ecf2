"""Raster passes on the device's own rasteriser, which handles every kind of draw."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from burnish.gpu import Binder, Device, Pipeline, Resources
from burnish.rendering.gpu_scene import Draw, GpuScene
from burnish.rendering.gpu_scene.draws import MANY_TRIANGLES
from burnish.rendering.gpu_scene.scene import PARTS as SCENE_PARTS
from burnish.rendering.raster.visibility.cull import culled
from burnish.rendering.views import VIEW
from burnish.shading import MaterialVariant, opacity_parts
from burnish.wgsl import assemble, constants

SAMPLE_FORMAT, DEPTH_FORMAT = "rg32uint", "depth32float"

Cell = tuple[int, int, int, int]  # x, y, width and height in the target


@dataclass(frozen=True)
class _PipelineKey:
    entry: str
    most_views: int
    is_wide: bool
    culls: bool
    transmits: bool
    variant: MaterialVariant | None
    has_extras: bool


@lru_cache(64)
def _pipeline(device: Device, key: _PipelineKey) -> Pipeline:
    switches = constants(
        MOST_VIEWS=key.most_views,
        IS_WIDE=key.is_wide,
        TRANSMITS=key.transmits,
        HAS_EXTRAS=key.has_extras,
    )
    cut = (*opacity_parts(key.variant), "rendering/raster/visibility/cut.wgsl") if key.variant else ()
    stages = ("rendering/raster/visibility/vertex.wgsl", "rendering/raster/visibility/fragment.wgsl")
    source = assemble(switches, VIEW.wgsl, *SCENE_PARTS, *stages, *(cut or ["rendering/raster/visibility/solid.wgsl"]))
    pipeline = Pipeline(device.raw, source, {"VERTEX": "place_corner", "FRAGMENT": key.entry})
    targets = [] if key.entry == "keep_shadow" else [{"format": SAMPLE_FORMAT}]
    pipeline.raw = device.raw.create_render_pipeline(
        layout=pipeline.layout,
        vertex={"module": pipeline.module, "entry_point": "place_corner"},
        primitive={"cull_mode": "back" if key.culls else "none"},
        depth_stencil={"format": DEPTH_FORMAT, "depth_write_enabled": True, "depth_compare": "greater"},
        fragment={"module": pipeline.module, "entry_point": key.entry, "targets": targets},
    )
    return pipeline


class HardwareRaster:
    def __init__(self, device: Device, stage: GpuScene, binder: Binder) -> None:
        self._device, self._stage, self._binder = device, stage, binder

    @staticmethod
    def begin(encoder: Any, samples: Any | None, depth: Any, clears: bool = True) -> Any:
        """A pass over these targets. Without `samples` it keeps the depth, for a shadow map."""
        color = {"view": samples, "load_op": "clear", "store_op": "store", "clear_value": (0, 0, 0, 0)}
        return encoder.begin_render_pass(
            color_attachments=[color] if samples else [],
            depth_stencil_attachment={
                "view": depth,
                "depth_load_op": "clear" if clears else "load",
                "depth_clear_value": 0.0,
                "depth_store_op": "discard" if samples else "store",
            },
        )

    @staticmethod
    def aim(render_pass: Any, cell: Cell) -> None:
        render_pass.set_viewport(*cell, 0, 1)
        render_pass.set_scissor_rect(*cell)

    def draw(
        self,
        render_pass: Any,
        entry: str,
        draws: Iterable[Draw],
        cells: Sequence[Cell],
        most_views: int,
        resources: Resources,
    ) -> None:
        """Draw view i of `batch_views` into cell i, with an entry point of fragment.wgsl."""
        is_shadow = entry == "keep_shadow"
        for draw in draws:
            cut = draw.cut_by
            key = _PipelineKey(
                entry,
                most_views,
                draw.is_wide,
                culls=not (draw.double_sided or is_shadow),
                transmits=draw.transmits and is_shadow,
                variant=cut.shader.variant if cut else None,
                has_extras=bool(cut and cut.shader.has_extras),
            )
            maps = self._stage.materials.map_resources(cut.material) if cut else {}
            self._binder.use(render_pass, _pipeline(self._device, key), {**resources, **maps})
            for view, cell in enumerate(cells):
                self.aim(render_pass, cell)
                if most_views == 1 and self._is_worth_culling(draw):
                    for indices in culled(self._device, draw.ids, cell[2:], key.culls, resources):
                        render_pass.set_index_buffer(self._device.buffer(indices, "INDEX"), "uint32")
                        render_pass.draw_indexed(indices.size)
                else:
                    render_pass.draw(3 * len(draw.ids), 1, 3 * draw.ids.start, view)

    def _is_worth_culling(self, draw: Draw) -> bool:
        is_large = self._stage.draw_list.has_many and len(draw.ids) >= MANY_TRIANGLES
        return self._device.adapter.is_cpu and is_large and not draw.is_wide
