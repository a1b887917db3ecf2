"""Raster passes on the device's own rasteriser, which handles every kind of draw."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from burnish.gpu import Commands, Device, Pipeline, Resources
from burnish.rendering.gpu_scene import PARTS as SCENE_PARTS
from burnish.rendering.gpu_scene import Draw, GpuScene
from burnish.rendering.gpu_scene.draws import MANY_TRIANGLES
from burnish.rendering.raster.amodal import amodal_parts
from burnish.rendering.raster.lenses.distortion import beam_parts
from burnish.rendering.raster.visibility.compute import reader_parts
from burnish.rendering.raster.visibility.cull import culled
from burnish.rendering.views import VIEW
from burnish.shading import MaterialVariant, opacity_parts
from burnish.wgsl import Parts, Source, assemble, constants

SAMPLE_FORMAT, DEPTH_FORMAT = "rg32uint", "depth32float"

Cell = tuple[int, int, int, int]  # x, y, width and height in the target

_LINE_PIECES = 32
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
    marks: bool
    is_distorted: bool
    line_pieces: int


def draw(
    scene: GpuScene,
    commands: Commands,
    entry: str,
    draws: Iterable[Draw],
    cells: Sequence[Cell],
    most_views: int,
    resources: Resources,
) -> None:
    """In a render pass, draw view i of `batch_views` into cell i, with an entry point of fragment.wgsl.

    Where `resources` hold distorting lenses, only lines and points can be drawn; `cast` finds the triangles.
    """
    device, is_shadow = scene.device, entry == "keep_shadow"
    is_distorted = "batch_lenses" in resources
    for each in draws:
        cut = each.cut_by
        pieces = _LINE_PIECES if is_distorted and any(mesh.mode == "lines" for mesh in scene.meshes) else 1
        key = _PipelineKey(
            entry,
            most_views,
            each.is_wide,
            culls=not (each.double_sided or is_shadow),
            transmits=each.transmits and is_shadow,
            reads_packed="packed_samples" in resources,
            variant=cut.shader.variant if cut else None,
            has_extras=bool(cut and cut.shader.has_extras),
            marks="amodal_bits" in resources,
            is_distorted=is_distorted,
            line_pieces=pieces,
        )
        maps = scene.materials.map_resources(cut.material) if cut else {}
        commands.draw_with(_pipeline(device, key), {**resources, **maps})
        for view, cell in enumerate(cells):
            if most_views == 1 and _is_worth_culling(scene, each):
                for indices in culled(device, each.ids, cell[2:], key.culls, resources):
                    commands.draw_indexed(cell, device.buffer(indices, "INDEX"), indices.size)
            else:
                for piece in range(pieces):
                    commands.draw(cell, range(3 * each.ids.start, 3 * each.ids.stop), view * pieces + piece)


def cast(
    device: Device,
    commands: Commands,
    entry: str,
    cells: Sequence[Cell],
    most_views: int,
    ray_parts: Parts,
    resources: Resources,
) -> None:
    """In a render pass, fill the cells of distorted views with the triangles that their samples' rays meet."""
    commands.draw_with(_casting_pipeline(device, entry, most_views, ray_parts, "amodal_bits" in resources), resources)
    for view, cell in enumerate(cells):
        commands.draw(cell, range(6), view)


def _is_worth_culling(scene: GpuScene, draw: Draw) -> bool:
    is_large = scene.draw_list.has_many and len(draw.ids) >= MANY_TRIANGLES
    return scene.device.adapter.is_cpu and is_large and not draw.is_wide


@lru_cache(64)
def _pipeline(device: Device, key: _PipelineKey) -> Pipeline:
    switches = constants(
        MOST_VIEWS=key.most_views,
        IS_WIDE=key.is_wide,
        TRANSMITS_LIGHT=key.transmits,
        HAS_EXTRAS=key.has_extras,
        LINE_PIECES=key.line_pieces,
    )
    opacity = (*opacity_parts(key.variant), f"{_FOLDER}/cut.wgsl") if key.variant else (f"{_FOLDER}/solid.wgsl",)
    stages = (f"{_FOLDER}/vertex.wgsl", f"{_FOLDER}/fragment.wgsl")
    slots = (*reader_parts(key.reads_packed), *amodal_parts(key.marks), *beam_parts(key.is_distorted), *opacity)
    return _built(device, assemble(switches, VIEW.wgsl, *SCENE_PARTS, *stages, *slots), key.entry, key.culls)


@lru_cache(16)
def _casting_pipeline(device: Device, entry: str, most_views: int, ray_parts: Parts, marks: bool) -> Pipeline:
    switches = constants(MOST_VIEWS=most_views, CASTS_BLENDED=entry != "keep_opaque", MARKS_COVERAGE=marks)
    slots = (*reader_parts(is_packed=False), *amodal_parts(marks), *beam_parts(is_distorted=True), *ray_parts)
    return _built(device, assemble(switches, VIEW.wgsl, *slots, "rendering/raster/lenses/cast.wgsl"), entry, False)


def _built(device: Device, source: Source, entry: str, culls: bool) -> Pipeline:
    pipeline = Pipeline(device.raw, source, {"VERTEX": "place_corner", "FRAGMENT": entry})
    targets = [] if entry == "keep_shadow" else [{"format": SAMPLE_FORMAT}]
    pipeline.raw = device.raw.create_render_pipeline(
        layout=pipeline.layout,
        vertex={"module": pipeline.module, "entry_point": "place_corner"},
        primitive={"cull_mode": "back" if culls else "none"},
        depth_stencil={"format": DEPTH_FORMAT, "depth_write_enabled": True, "depth_compare": "greater"},
        fragment={"module": pipeline.module, "entry_point": entry, "targets": targets},
    )
    return pipeline
