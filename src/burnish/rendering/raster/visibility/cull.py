"""Spare a software rasteriser the triangles that cover no sample.

Mesa sets triangles up one at a time on one thread, while its compute shaders run eight lanes on every core.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from burnish.gpu import Device, Kernel, Resources
from burnish.rendering.gpu_scene import PARTS as SCENE_PARTS
from burnish.rendering.gpu_scene.draws import SPAN
from burnish.rendering.views import VIEW
from burnish.wgsl import Struct, assemble, constants

_CULL = Struct("Cull", cell_size="vec2f", first="u32", spans="u32", culls="f32")
_IDS_AT_ONCE = 1 << 22


@cache
def _kernel(device: Device) -> Kernel:
    parts = (constants(MOST_VIEWS=1, SPAN=SPAN), VIEW.wgsl, _CULL.wgsl, *SCENE_PARTS)
    return device.kernel(assemble(*parts, "rendering/raster/visibility/cull.wgsl"))


def culled(
    device: Device, ids: range, cell_size: tuple[int, int], culls: bool, resources: Resources
) -> Iterator[np.ndarray]:
    """Runs of vertex indices, in order, for the triangles that the one view in `batch_views` may show."""
    for first in ids[::_IDS_AT_ONCE]:
        spans = min(_IDS_AT_ONCE, ids.stop - first) // SPAN
        cull = device.uniform(_CULL.pack(cell_size=cell_size, first=first, spans=spans, culls=culls))
        kept = device.buffer(4 * spans)
        device.run(_kernel(device), spans, {**resources, "cull": cull, "kept": kept})
        words = device.read(kept, np.uint8, 4 * spans).reshape(spans, 4)[:, : SPAN // 8]
        chosen = np.flatnonzero(np.unpackbits(words, bitorder="little").view(bool)).astype(np.uint32)
        if len(chosen):
            yield np.stack([3 * (chosen + first) + corner for corner in range(3)], 1)
