"""The buffers and kernels of branches. A round traces one more ray of each, and shades what those rays meet."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from burnish.gpu import Device, Kernel
from burnish.rendering.film import Film
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.options import QUALITIES, Options
from burnish.rendering.workspace import Workspace
from burnish.shading import LightingKey
from burnish.wgsl import Parts, assemble, constants

BRANCH_BYTES = 96  # the largest of the structs in branch.wgsl
_FOUND_BYTES = _START_BYTES = 32
_EDGE_ROOM = 1.25  # items for each pixel; past that, a branch is left to the probes
_PREVIEW_ROUNDS = 2  # into glass, and out again

_FOLDER = "rendering/raster/branches"


@dataclass(frozen=True)
class Branching:
    """How far a render follows mirrors and glass. With 0 rounds it has no branches."""

    rounds: int = 0
    traces_mirrors: bool = False
    has_glass: bool = False
    shows_background: bool = False

    @classmethod
    def of(cls, scene: GpuScene, options: Options, film: Film) -> "Branching":
        quality = QUALITIES[options.quality]
        has_glass = options.is_lit and any(draw.transmits for draw in scene.draw_list.draws)
        mirrors = options.is_lit and options.shadows and quality.occlusion and bool(scene.materials.is_mirror.any())
        mirrors = mirrors and not options.is_preview
        rounds = quality.glass_rays if has_glass else quality.mirror_rays * mirrors
        rounds = min(rounds, _PREVIEW_ROUNDS) if options.is_preview else rounds
        is_see_through = options.transparent_glass if film.background == "transparent" else film.background != "sky"
        return cls(rounds, mirrors, has_glass, has_glass and is_see_through)

    @property
    def per_pixel(self) -> float:
        return _EDGE_ROOM * (self.traces_mirrors + self.has_glass)

    def shade_parts(self, lighting: LightingKey) -> Parts:
        """Fills the slots of passes/shade.wgsl. A branch reads the lighting, even at an unlit surface."""
        if not self.rounds:
            return (f"{_FOLDER}/none.wgsl",)
        switches = constants(BRANCH_ROUNDS=self.rounds, TRACES_MIRRORS=self.traces_mirrors)
        return switches, *lighting.parts(), f"{_FOLDER}/shade.wgsl"

    def buffers(self, space: Workspace, pixels: int, items: int, room: float) -> dict[str, Any]:
        if not self.rounds:
            return {}
        branches = space.buffer("branches", BRANCH_BYTES * (int(self.per_pixel * pixels) + 64), room=room)
        capacity = branches.size // BRANCH_BYTES
        return {
            "branches": branches,
            "found": space.buffer("found", _FOUND_BYTES * capacity, room=1),
            "starts": space.buffer("starts", _START_BYTES * capacity, room=1),
            "branch_links": space.buffer("branch_links", 8 * items, room=room),
            "branch_count": space.buffer("branch_count", 4),
            "branch_list_0": space.buffer("branch_list_0", 8 * capacity, room=1),
            "branch_list_1": space.buffer("branch_list_1", 8 * capacity, room=1),
            "branch_order": space.buffer("branch_order", 4 * capacity, room=1),
        }


@lru_cache(16)
def trace_kernel(device: Device, ray_parts: Parts, shows_background: bool, entry: str = "main") -> Kernel:
    return device.kernel(
        assemble(constants(SHOWS_BACKGROUND=shows_background), *ray_parts, f"{_FOLDER}/trace.wgsl"), entry
    )


@lru_cache(16)
def gather_kernel(device: Device, frame_parts: Parts, film_parts: Parts) -> Kernel:
    return device.kernel(assemble(*frame_parts, *film_parts, f"{_FOLDER}/gather.wgsl"))
