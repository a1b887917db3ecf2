"""The raster pass in compute shaders, for solid triangles on GPUs with 64-bit atomics (see compute.wgsl)."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from burnish.gpu import Binder, Device, Kernel, Resources, groups_for
from burnish.rendering.gpu_scene import Draw
from burnish.rendering.gpu_scene.scene import PARTS as SCENE_PARTS
from burnish.rendering.views import VIEW, Views
from burnish.wgsl import Struct, assemble, constants

TARGET_LAYOUT = Struct("TargetLayout", cell_size="vec2u", width="u32")
_ID_RANGE = Struct("IdRange", first="u32", count="u32", double_sided="u32")
_FEATURES = {"shader-int64", "shader-int64-atomic-min-max"}
_QUEUE_BYTES = 8 << 20
_LARGE_GROUPS = (2048, 4)


@cache
def _kernel(device: Device, entry: str, most_views: int) -> Kernel:
    structs = (VIEW.wgsl, TARGET_LAYOUT.wgsl, _ID_RANGE.wgsl, *SCENE_PARTS)
    return device.kernel(
        assemble(constants(MOST_VIEWS=most_views), *structs, "rendering/raster/visibility/compute.wgsl"), entry
    )


@lru_cache(16)
def _id_range(device: Device, ids: range, double_sided: bool) -> Any:
    return device.uniform(_ID_RANGE.pack(first=ids.start, count=len(ids), double_sided=double_sided))


class ComputeRaster:
    def __init__(self, device: Device, binder: Binder) -> None:
        self._device, self._binder = device, binder
        self._queue = device.buffer(_QUEUE_BYTES)

    @staticmethod
    def runs_on(device: Device) -> bool:
        return device.features >= _FEATURES

    @staticmethod
    def can_draw(draws: Sequence[Draw], views: Views) -> bool:
        return views.needs_no_clipping and not any(draw.cut_by or draw.is_wide for draw in draws)

    def draw(self, encoder: Any, draws: Sequence[Draw], views: Views, most_views: int, resources: Resources) -> None:
        encoder.clear_buffer(resources["packed_samples"], 0, 8 * views.target_size[0] * views.target_size[1])
        encoder.clear_buffer(self._queue, 0, 4)
        resources = {**resources, "large_triangles": self._queue}
        compute = encoder.begin_compute_pass()
        for draw in draws:
            id_range = _id_range(self._device, draw.ids, draw.double_sided)
            kernel = _kernel(self._device, "cover_small", most_views)
            self._binder.use(compute, kernel, {**resources, "id_range": id_range})
            compute.dispatch_workgroups(*groups_for(len(draw.ids)), views.count)
        self._binder.use(compute, _kernel(self._device, "cover_large", most_views), resources)
        compute.dispatch_workgroups(*_LARGE_GROUPS)
        compute.end()
