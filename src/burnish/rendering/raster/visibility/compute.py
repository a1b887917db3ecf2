"""The raster pass in compute shaders, for solid triangles on GPUs with 64-bit atomics (see compute.wgsl)."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from burnish.gpu import Commands, Device, Kernel, Resources, groups_for
from burnish.rendering.gpu_scene import PARTS as SCENE_PARTS
from burnish.rendering.gpu_scene import Draw
from burnish.rendering.raster.amodal import amodal_parts
from burnish.rendering.views import VIEW, Views
from burnish.wgsl import Parts, Struct, assemble, constants

TARGET_LAYOUT = Struct("TargetLayout", cell_size="vec2u", width="u32")
QUEUE_BYTES = 8 << 20  # of `large_triangles`

_ID_RANGE = Struct("IdRange", first="u32", count="u32")
_FEATURES = {"shader-int64", "shader-int64-atomic-min-max"}
_LARGE_GROUPS = (2048, 4, 1)


def reader_parts(is_packed: bool) -> Parts:
    """What defines `visible_at`, for samples that the compute rasteriser left, or else the hardware."""
    return TARGET_LAYOUT.wgsl, f"rendering/raster/visibility/read_{'buffer' if is_packed else 'texture'}.wgsl"


def is_preferred(device: Device) -> bool:
    """Other back ends may offer the atomics, but it has not been run on them."""
    return device.features >= _FEATURES and device.adapter.backend == "Vulkan" and not device.adapter.is_cpu


def can_draw(draws: Sequence[Draw], views: Views) -> bool:
    return views.needs_no_clipping and not any(draw.cut_by or draw.is_wide for draw in draws)


def draw(
    device: Device, commands: Commands, draws: Sequence[Draw], views: Views, most_views: int, resources: Resources
) -> None:
    """Draw into `packed_samples`, which must have been cleared, as must the first word of `large_triangles`."""
    marks = "amodal_bits" in resources
    for ids in _joined([each.ids for each in draws]):
        own = {**resources, "id_range": _id_range(device, ids)}
        commands.dispatch(_kernel(device, "cover_small", most_views, marks), own, (*groups_for(len(ids)), views.count))
    commands.dispatch(_kernel(device, "cover_large", most_views, marks), resources, _LARGE_GROUPS)


def _joined(runs: list[range]) -> list[range]:
    joined = runs[:1]
    for run in runs[1:]:
        joined[-1:] = [range(joined[-1].start, run.stop)] if joined[-1].stop == run.start else [joined[-1], run]
    return joined


@lru_cache(16)
def _kernel(device: Device, entry: str, most_views: int, marks: bool) -> Kernel:
    parts = (constants(MOST_VIEWS=most_views), VIEW.wgsl, _ID_RANGE.wgsl, *SCENE_PARTS, TARGET_LAYOUT.wgsl)
    return device.kernel(assemble(*parts, *amodal_parts(marks), "rendering/raster/visibility/compute.wgsl"), entry)


@lru_cache(16)
def _id_range(device: Device, ids: range) -> Any:
    return device.uniform(_ID_RANGE.pack(first=ids.start, count=len(ids)))
