"""The scenes that a renderer keeps on the device, so that going back to one uploads and bakes nothing."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from burnish.brdf import Model
from burnish.gpu import AssetCache, Device
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.raster import RasterIntegrator
from burnish.rendering.snapshot import Snapshot
from burnish.rendering.traced import PathIntegrator
from burnish.rendering.workspace import Workspace
from burnish.scene import Scene


class Integrators:
    """A scene on the device, with what draws it. Each integrator is made when it is first asked for."""

    def __init__(self, scene: GpuScene, workspace: Workspace) -> None:
        self.scene, self._workspace = scene, workspace

    @cached_property
    def raster(self) -> RasterIntegrator:
        return RasterIntegrator(self.scene, self._workspace)

    @cached_property
    def traced(self) -> PathIntegrator:
        return PathIntegrator(self.scene, self._workspace)


class Resident:
    """One scene's place on the device. It can hold any snapshot, and changes only what differs from the last."""

    def __init__(self, device: Device, cache: AssetCache, workspace: Workspace) -> None:
        self._device, self._cache, self._workspace = device, cache, workspace
        self.scene: weakref.ref[Scene] | None = None
        self._captured: Snapshot | None = None
        self._integrators: Integrators | None = None

    def capture(self, scene: Scene, shading: Model | None) -> Snapshot:
        self._captured = Snapshot.of(scene, shading, self._captured)
        return self._captured

    @contextmanager
    def holding(self, snapshot: Snapshot) -> Iterator[Integrators]:
        """Hold the device, with `snapshot` on it. Work that fails may be half done, so the next starts afresh."""
        with self._device.in_use():
            integrators, self._integrators = self._integrators, None
            integrators = integrators or Integrators(GpuScene(self._device, self._cache), self._workspace)
            integrators.scene.update(snapshot)
            yield integrators
            self._integrators = integrators


class Residence:
    def __init__(self, device: Device, asset_budget: int | None, scenes_kept: int) -> None:
        self._device, self._cache, self._workspace = device, AssetCache(device, asset_budget), Workspace(device)
        self._scenes_kept = scenes_kept
        self._residents: list[Resident] = []  # the most recently used last

    def of(self, scene: Scene) -> Resident:
        """The scene's own place. A new scene takes over that of one which is gone, or of the least recently used."""
        alive, spare = [], []
        for resident in self._residents:
            owner = resident.scene and resident.scene()
            if owner is scene:
                spare.append(resident)
            elif owner is None:
                spare.insert(0, resident)
            else:
                alive.append(resident)
        if not spare:
            is_full = len(alive) >= self._scenes_kept
            spare = [alive.pop(0) if is_full else Resident(self._device, self._cache, self._workspace)]
        spare[-1].scene = weakref.ref(scene)
        self._residents = [*alive, spare[-1]]
        return spare[-1]
