"""All that views of a scene share: the staged objects, the lighting, and what blocks the light."""

from typing import Any

from burnish.gpu import Binder, Device
from burnish.rendering.options import QUALITIES, Options
from burnish.rendering.raster import ComputeRaster
from burnish.rendering.shadows import Blocking
from burnish.rendering.stage import Finish, Stage
from burnish.rendering.workspace import Workspace
from burnish.scene import Scene
from burnish.shading import Lighting
from burnish.wgsl import Snippet


class Setting:
    resources: dict[str, Any]

    def __init__(self, device: Device) -> None:
        self.binder = Binder()
        self.stage = Stage(device)
        self.lighting = Lighting(device)
        prefers_compute = ComputeRaster.runs_on(device) and not device.adapter.is_cpu
        self.compute_raster = ComputeRaster(device, self.binder) if prefers_compute else None
        self._blocking = Blocking(device, self.stage, self.lighting)
        self._workspaces = [Workspace(device, self.binder) for _ in range(2)]
        self.resources = {}

    def update(self, scene: Scene, options: Options) -> None:
        quality = QUALITIES[options.quality]
        self.stage.update(scene, options.shading)
        self.lighting.update(scene, self.stage.origin, quality.is_high)
        self._casts_shadows = options.shadows and options.is_lit
        if self._casts_shadows:
            self._blocking.update(scene, quality)
        resources = {**self.stage.resources, **self.lighting.resources, **self._blocking.resources}
        if resources != self.resources:
            self.binder.clear()
        self.resources = resources

    def blocking_parts(self, finish: Finish) -> tuple[str | Snippet, ...]:
        is_shadowed = self._casts_shadows and not (finish.look.unlit or finish.is_wide)
        return self._blocking.parts if is_shadowed else Blocking.NONE

    def workspace(self, for_backdrop: bool) -> Workspace:
        return self._workspaces[for_backdrop]
