"""A scene's shadow maps, in one atlas."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any

import numpy as np

from burnish.gpu import Binder, Device, Pipeline
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.raster.shadows.fitting import Projection, pack_squares
from burnish.rendering.raster.visibility.hardware import DEPTH_FORMAT, Cell, HardwareRaster
from burnish.rendering.views import VIEW
from burnish.wgsl import Struct, assemble

MOST_MAPS = 16  # lights, each with one face or six

_CASTER = Struct("ShadowCaster", light="vec4f", texel="f32")
_FACE = Struct("ShadowFace", clip_from_world="mat4x4f", place="vec4f")
_SET = Struct("ShadowSet", casters=(_CASTER, MOST_MAPS), faces=(_FACE, 6 * MOST_MAPS), texel="vec2f")
PARTS = (_CASTER.wgsl, _FACE.wgsl, _SET.wgsl, "rendering/raster/shadows/lookup.wgsl")


@cache
def _wiper(device: Device) -> Any:
    pipeline = Pipeline(device.raw, assemble("rendering/raster/shadows/wipe.wgsl"), {"VERTEX": "cover"})
    return device.raw.create_render_pipeline(
        layout=pipeline.layout,
        vertex={"module": pipeline.module, "entry_point": "cover"},
        depth_stencil={"format": DEPTH_FORMAT, "depth_write_enabled": True, "depth_compare": "always"},
    )


class ShadowMaps:
    """`resources` are those of lookup.wgsl."""

    def __init__(self, device: Device, stage: GpuScene) -> None:
        self._device, self._stage = device, stage
        self.resources: dict[str, Any] = {}
        self._faces: Sequence[Hashable] = []

    def draw(self, projections: Sequence[Projection], casters: Hashable) -> None:
        """Draw the faces that have changed. `casters` is equal for as long as what casts shadows stays the same."""
        drawn, self._faces = self._faces, []
        if not projections:
            self.resources = {}
            return
        matrices = np.concatenate([projection.clip_from_world for projection in projections])
        sizes = [projection.size for projection in projections for _ in projection.clip_from_world]
        corners, atlas_size = pack_squares(sizes)
        if not self.resources or self.resources["shadow_atlas"].size[:2] != tuple(atlas_size):
            self.resources, drawn = self._allocate(atlas_size), []
        cells = [(x, y, size, size) for (x, y), size in zip(corners.tolist(), sizes, strict=True)]
        faces = [(casters, cell, matrix.tobytes()) for cell, matrix in zip(cells, matrices, strict=True)]
        stale = [index for index, face in enumerate(faces) if face not in drawn]
        self._draw_faces([cells[index] for index in stale], matrices[stale], keeps_others=len(stale) < len(faces))

        half = np.array(sizes)[:, None] / 2
        lights = _CASTER.pack(
            len(projections),
            light=[projection.light for projection in projections],
            texel=[projection.texel for projection in projections],
        )
        places = _FACE.pack(len(sizes), clip_from_world=matrices, place=np.hstack([corners + half, half, -half]))
        record = _SET.pack(casters=lights, faces=places, texel=np.divide(1, atlas_size))
        self._device.write(self.resources["shadow_set"], record)
        self._faces = faces

    def _allocate(self, atlas_size: tuple[int, int]) -> dict[str, Any]:
        return {
            "shadow_set": self._device.uniform(_SET.dtype.itemsize),
            "shadow_atlas": self._device.texture(atlas_size, DEPTH_FORMAT, "RENDER_ATTACHMENT").create_view(),
            "shadow_sampler": self._device.sampler(compare="greater-equal", mag_filter="linear", min_filter="linear"),
        }

    def _draw_faces(self, cells: Sequence[Cell], matrices: np.ndarray, keeps_others: bool) -> None:
        device, stage = self._device, self._stage
        raster = HardwareRaster(device, stage, Binder())
        draws = [draw for draw in stage.draw_list.draws if draw.casts_shadows]
        encoder = device.raw.create_command_encoder()
        render_pass = raster.begin(encoder, None, self.resources["shadow_atlas"], clears=not keeps_others)
        for cell, matrix in zip(cells, matrices, strict=True):
            if keeps_others:
                raster.aim(render_pass, cell)
                render_pass.set_pipeline(_wiper(device))
                render_pass.draw(3)
            view = {"batch_views": device.uniform(VIEW.pack(clip_from_world=matrix))}
            raster.draw(render_pass, "keep_shadow", draws, [cell], 1, {**stage.resources, **view})
        render_pass.end()
        device.queue.submit([encoder.finish()])
