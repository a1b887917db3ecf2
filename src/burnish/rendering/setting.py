"""All that views of a scene share: the staged objects, the lighting, and what blocks the light."""

from typing import Any

from burnish.gpu import Binder, Device
from burnish.rendering.gpu_scene import GpuScene, ShaderVariant
from burnish.rendering.options import QUALITIES, Options
from burnish.rendering.raster.shadows import Surroundings
from burnish.rendering.raster.visibility import ComputeRaster
from burnish.rendering.workspace import Workspace
from burnish.scene import Scene
from burnish.shading import Lighting
from burnish.wgsl import Snippet


class Setting:
    resources: dict[str, Any]

    def __init__(self, device: Device) -> None:
        self.binder = Binder()
        self.stage = GpuScene(device)
        self.lighting = Lighting(device)
        prefers_compute = ComputeRaster.runs_on(device) and not device.adapter.is_cpu
        self.compute_raster = ComputeRaster(device, self.binder) if prefers_compute else None
        # One for each quality, so that a viewer can move between draft and default without baking again.
        self._blockings = {
            name: Surroundings(device, self.stage, self.lighting, each) for name, each in QUALITIES.items()
        }
        self._workspaces = [Workspace(device, self.binder) for _ in range(2)]
        self.resources = {}

    def update(self, scene: Scene, options: Options) -> None:
        self.lighting.expect(scene)
        self.stage.update(scene, options.shading)
        self.lighting.update(scene, self.stage.origin, QUALITIES[options.quality].is_high)
        if any(bin.shader.variant.is_integrated for bin in self.stage.draw_list.bins):
            self.lighting.divide_sources()
        resources = self.stage.resources | self.lighting.resources
        self._blocking_parts = Surroundings.NONE
        if options.shadows and options.is_lit and self._has_shadows():
            blocking = self._blockings[options.quality]
            blocking.update(scene)
            self._blocking_parts = blocking.parts
            resources |= blocking.resources
        if resources != self.resources:
            self.binder.clear()
        self.resources = resources

    def _has_shadows(self) -> bool:
        draw_list = self.stage.draw_list
        casts = len(self.stage.focus) > 0 and any(draw.casts_shadows for draw in draw_list.draws)
        return casts and any(_shows_shadows(bin.shader) for bin in draw_list.bins)

    def blocking_parts(self, shader: ShaderVariant) -> tuple[str | Snippet, ...]:
        return self._blocking_parts if _shows_shadows(shader) else Surroundings.NONE

    def workspace(self, for_backdrop: bool) -> Workspace:
        return self._workspaces[for_backdrop]


def _shows_shadows(shader: ShaderVariant) -> bool:
    return not (shader.variant.unlit or shader.is_wide)
