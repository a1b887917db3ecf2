"""What blocks and bounces a scene's light, for all views: shadow maps and probes. surroundings.wgsl joins them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from burnish.gpu import Commands
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.options import Quality
from burnish.rendering.raster.passes.kernels import UNBLOCKED
from burnish.rendering.raster.probes import NO_PROBES, Probes
from burnish.rendering.raster.shadows import ShadowMaps
from burnish.wgsl import Parts

_PREVIEW_SHADOW_SIZE = 512  # a preview is small, and a CPU would spend most of its time on filling larger maps


@dataclass(frozen=True)
class Surroundings:
    """`parts` fill the slots of shading/surroundings.wgsl."""

    parts: Parts = UNBLOCKED
    resources: dict[str, Any] = field(default_factory=dict)
    has_probes: bool = False


class SurroundingsBaker:
    def __init__(self, scene: GpuScene, quality: Quality) -> None:
        self._scene = scene
        self._maps, self._probes = ShadowMaps(scene, quality.shadow_size), Probes(scene, quality)

    @cached_property
    def _preview_maps(self) -> ShadowMaps:
        return ShadowMaps(self._scene, _PREVIEW_SHADOW_SIZE)

    def current(self, commands: Commands, may_bake: bool = True) -> Surroundings:
        """Record the work that the scene's edits call for, which is none if there were none."""
        probes = self._probes.current(commands) if may_bake else self._probes.last_if_in_place()
        has_probes = probes is not NO_PROBES
        shadows = (self._maps if may_bake or has_probes else self._preview_maps).current(commands, has_probes)
        parts = (*shadows.parts, *probes.parts, "rendering/raster/surroundings.wgsl")
        return Surroundings(parts, shadows.resources | probes.resources, has_probes)
