"""The raster pass in compute shaders, for triangles without holes on GPUs with 64-bit atomics (see compute.wgsl)."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from burnish.gpu import Commands, Device, Kernel, Resources, groups_for
from burnish.rendering.gpu_scene import PARTS as SCENE_PARTS
from burnish.rendering.gpu_scene import Draw
from burnish.rendering.raster.amodal import amodal_parts
from burnish.rendering.views import VIEW, Views
from burnish.shading import MaterialVariant, opacity_parts
from burnish.wgsl import Parts, Struct, assemble, constants

TARGET_LAYOUT = Struct("TargetLayout", cell_size="vec2u", width="u32")
QUEUE_BYTES = 8 << 20  # of `large_triangles`

_ID_RANGE = Struct("IdRange", first="u32", count="u32")
_FEATURES = {"shader-int64", "shader-int64-atomic-min-max"}
_LARGE_GROUPS = (8192, 1, 1)
_FOLDER = "rendering/raster/visibility"


def reader_parts(is_packed: bool) -> Parts:
    """What defines `visible_at`, for samples that the compute rasteriser left, or else the hardware."""
    return TARGET_LAYOUT.wgsl, f"{_FOLDER}/read_{'buffer' if is_packed else 'texture'}.wgsl"


def is_preferred(device: Device) -> bool:
    """Other back ends may offer the atomics, but it has not been run on them."""
    return device.features >= _FEATURES and device.adapter.backend == "Vulkan" and not device.adapter.is_cpu


def can_draw(draws: Sequence[Draw], views: Views) -> bool:
    return views.needs_no_clipping and all(not draw.is_wide and _has_even_opacity(draw) for draw in draws)


def _has_even_opacity(draw: Draw) -> bool:
    """Over each triangle: no map or vertex colour can cut holes in it."""
    if draw.cut_by is None:
        return True
    shader = draw.cut_by.shader
    return (
        draw.is_blended and not shader.has_extras and all(use.slot != "base_color_map" for use in shader.variant.maps)
    )


def draw(
    device: Device, commands: Commands, draws: Sequence[Draw], views: Views, most_views: int, resources: Resources
) -> None:
    """Draw into `packed_samples`, which must have been cleared, as must the first word of `large_triangles`.

    Blended draws need `opaque_samples` too, and `peeled_layer`, which is None for the first layer.
    """
    if not draws:
        return
    marks, is_first = "amodal_bits" in resources, resources.get("peeled_layer") is None
    if is_first and draws[0].is_blended:  # something must be bound, though it is not read
        resources = {**resources, "peeled_layer": resources["opaque_samples"]}
    shared = {**resources, "is_first_layer": device.number(int(is_first))}
    for variant, alike in groupby(draws, lambda draw: draw.cut_by.shader.variant if draw.cut_by else None):
        small = _kernel(device, "cover_small", most_views, marks, variant)
        for ids in _joined([each.ids for each in alike]):
            commands.dispatch(
                small, shared | {"id_range": _id_range(device, ids)}, (*groups_for(len(ids)), views.count)
            )
    commands.dispatch(_kernel(device, "cover_large", most_views, marks, variant), shared, _LARGE_GROUPS)


def _joined(runs: list[range]) -> list[range]:
    joined = runs[:1]
    for run in runs[1:]:
        joined[-1:] = [range(joined[-1].start, run.stop)] if joined[-1].stop == run.start else [joined[-1], run]
    return joined


@lru_cache(32)
def _kernel(device: Device, entry: str, most_views: int, marks: bool, blended: MaterialVariant | None) -> Kernel:
    parts = (constants(MOST_VIEWS=most_views), VIEW.wgsl, _ID_RANGE.wgsl, *SCENE_PARTS, TARGET_LAYOUT.wgsl)
    keeping = (*opacity_parts(blended), f"{_FOLDER}/keep_layer.wgsl") if blended else (f"{_FOLDER}/keep_opaque.wgsl",)
    return device.kernel(assemble(*parts, *amodal_parts(marks), *keeping, f"{_FOLDER}/compute.wgsl"), entry)


@lru_cache(16)
def _id_range(device: Device, ids: range) -> Any:
    return device.uniform(_ID_RANGE.pack(first=ids.start, count=len(ids)))
