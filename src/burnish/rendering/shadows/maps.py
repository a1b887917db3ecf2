"""Draw a scene's shadow maps into one atlas."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from burnish.gpu import Binder, Device
from burnish.rendering.raster.hardware import DEPTH_FORMAT, HardwareRaster
from burnish.rendering.shadows.fitting import Projection, pack_squares
from burnish.rendering.stage import Stage
from burnish.rendering.views import VIEW
from burnish.wgsl import Struct

MOST_MAPS = 16  # lights, each with one face or six

_CASTER = Struct("ShadowCaster", light="vec4f", texel="f32")
_FACE = Struct("ShadowFace", clip_from_world="mat4x4f", place="vec4f")
_SET = Struct("ShadowSet", casters=(_CASTER, MOST_MAPS), faces=(_FACE, 6 * MOST_MAPS), texel="vec2f")
PARTS = (_CASTER.wgsl, _FACE.wgsl, _SET.wgsl, "rendering/shadows/lookup.wgsl")


def draw_maps(device: Device, stage: Stage, projections: Sequence[Projection]) -> dict[str, Any]:
    """The resources of lookup.wgsl."""
    matrices = np.concatenate([projection.clip_from_world for projection in projections])
    sizes = [projection.size for projection in projections for _ in projection.clip_from_world]
    corners, atlas_size = pack_squares(sizes)
    atlas = device.texture(atlas_size, DEPTH_FORMAT, "RENDER_ATTACHMENT").create_view()

    raster = HardwareRaster(device, stage, Binder())
    draws = [draw for draw in stage.draw_list.draws if draw.casts_shadows]
    encoder = device.raw.create_command_encoder()
    render_pass = raster.begin(encoder, None, atlas)
    for matrix, (x, y), size in zip(matrices, corners.tolist(), sizes, strict=True):
        view = {"batch_views": device.uniform(VIEW.pack(clip_from_world=matrix))}
        raster.draw(render_pass, "keep_shadow", draws, [(x, y, size, size)], 1, {**stage.resources, **view})
    render_pass.end()
    device.queue.submit([encoder.finish()])

    half = np.array(sizes)[:, None] / 2
    casters = _CASTER.pack(
        len(projections),
        light=[projection.light for projection in projections],
        texel=[projection.texel for projection in projections],
    )
    faces = _FACE.pack(len(sizes), clip_from_world=matrices, place=np.hstack([corners + half, half, -half]))
    return {
        "shadow_set": device.uniform(_SET.pack(casters=casters, faces=faces, texel=np.divide(1, atlas_size))),
        "shadow_atlas": atlas,
        "shadow_sampler": device.sampler(compare="greater-equal", mag_filter="linear", min_filter="linear"),
    }
