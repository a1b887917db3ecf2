"""Raster passes on the device's own rasteriser, which handles every kind of draw."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from burnish.gpu import Commands, Device, Pipeline, Resources
from burnish.rendering.gpu_scene import PARTS as SCENE_PARTS
from burnish.rendering.gpu_scene import Draw, GpuScene
from burnish.rendering.gpu_scene.draws import MANY_TRIANGLES
from burnish.rendering.raster.visibility.compute import reader_parts
from burnish.rendering.raster.visibility.cull import culled
from burnish.rendering.views import VIEW
from burnish.shading import MaterialVariant, opacity_parts
from burnish.wgsl import assemble, constants

SAMPLE_FORMAT, DEPTH_FORMAT = "rg32uint", "depth32float"

Cell = tuple[int, int, int, int]  # x, y, width and height in the target

_FOLDER = "rendering/raster/visibility"


@dataclass(frozen=True)
class _PipelineKey:
    entry: str
    most_views: int
    is_wide: bool
    culls: bool
    transmits: bool
    reads_packed: bool
    variant: MaterialVariant | None
    has_extras: bool


def draw(
    scene: GpuScene,
    commands: Commands,
    entry: str,
    draws: Iterable[Draw],
    cells: Sequence[Cell],
    most_views: int,
    resources: Resources,
) -> None:
    """In a render pass, draw view i of `batch_views` into cell i, with an entry point of fragment.wgsl."""
    device, is_shadow = scene.device, entry == "keep_shadow"
    for each in draws:
        cut = each.cut_by
        key = _PipelineKey(
            entry,
            most_views,
            each.is_wide,
            culls=not (each.double_sided or is_shadow),
            transmits=each.transmits and is_shadow,
            reads_packed="packed_samples" in resources,
            variant=cut.shader.variant if cut else None,
            has_extras=bool(cut and cut.shader.has_extras),
        )
        maps = scene.materials.map_resources(cut.material) if cut else {}
        commands.draw_with(_pipeline(device, key), {**resources, **maps})
        for view, cell in enumerate(cells):
            if most_views == 1 and _is_worth_culling(scene, each):
                for indices in culled(device, each.ids, cell[2:], key.culls, resources):
                    commands.draw_indexed(cell, device.buffer(indices, "INDEX"), indices.size)
            else:
                commands.draw(cell, range(3 * each.ids.start, 3 * each.ids.stop), view)


def _is_worth_culling(scene: GpuScene, draw: Draw) -> bool:
    is_large = scene.draw_list.has_many and len(draw.ids) >= MANY_TRIANGLES
    return scene.device.adapter.is_cpu and is_large and not draw.is_wide


@lru_cache(64)
def _pipeline(device: Device, key: _PipelineKey) -> Pipeline:
    switches = constants(
        MOST_VIEWS=key.most_views, IS_WIDE=key.is_wide, TRANSMITS_LIGHT=key.transmits, HAS_EXTRAS=key.has_extras
    )
    opacity = (*opacity_parts(key.variant), f"{_FOLDER}/cut.wgsl") if key.variant else (f"{_FOLDER}/solid.wgsl",)
    stages = (f"{_FOLDER}/vertex.wgsl", f"{_FOLDER}/fragment.wgsl")
    source = assemble(switches, VIEW.wgsl, *SCENE_PARTS, *reader_parts(key.reads_packed), *stages, *opacity)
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
