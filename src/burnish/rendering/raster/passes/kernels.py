"""The compute kernels of a frame, specialised by what the scene and the options use."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from burnish.gpu import Device, Kernel
from burnish.rendering.film import OutputLayout
from burnish.rendering.gpu_scene import PARTS as SCENE_PARTS
from burnish.rendering.gpu_scene import ShaderVariant
from burnish.rendering.options import FLOWS, LIGHT_PARTS
from burnish.rendering.raster.branches import Branching
from burnish.rendering.raster.flow import flow_parts
from burnish.rendering.raster.lenses.aperture import APERTURE
from burnish.rendering.raster.lenses.distortion import beam_parts
from burnish.rendering.raster.visibility.compute import reader_parts
from burnish.rendering.views import VIEW
from burnish.shading import LightingKey, MaterialVariant, kernel_within_limits, shade_parts
from burnish.wgsl import Parts, Source, Struct, assemble, constants

BATCH = Struct(
    "Batch",
    tile_size="vec2u",
    shaded_size="vec2u",
    output_pixels="u32",
    ground_strength="f32",
    fades_ground="u32",
)
UNBLOCKED: Parts = ("shading/unblocked.wgsl",)

_FOLDER = "rendering/raster/passes"


@dataclass(frozen=True)
class FrameKind:
    """What every kernel of a frame is specialised by."""

    layout: OutputLayout
    most_views: int
    supersample: int
    is_anti_aliased: bool
    is_layered: bool
    is_sorted: bool
    map_taps: int
    branching: Branching
    is_distorted: bool

    @cached_property
    def channels(self) -> int:
        """The vectors that an item's light takes: its total, and each part if any is wanted."""
        return 1 + len(LIGHT_PARTS) * self.layout.has_light_parts

    @cached_property
    def has_flow(self) -> bool:
        return any(name in FLOWS for name in self.layout.passes)

    @cached_property
    def has_annotations(self) -> bool:
        return "annotations" in self.layout.passes

    @cached_property
    def list_parts(self) -> Parts:
        """For kernels that only handle the work list, and so serve any set of passes."""
        switches = constants(MOST_VIEWS=self.most_views, IS_LAYERED=self.is_layered, CHANNELS=self.channels)
        return switches, VIEW.wgsl, BATCH.wgsl

    @cached_property
    def pixel_parts(self) -> Parts:
        return *self.list_parts, constants(SUPERSAMPLE=self.supersample)


@lru_cache(64)
def classify(device: Device, kind: FrameKind, is_peeled: bool, is_packed: bool) -> Kernel:
    switches = constants(IS_ANTI_ALIASED=kind.is_anti_aliased, IS_PEELED=is_peeled)
    return device.kernel(assemble(*kind.list_parts, switches, *reader_parts(is_packed), f"{_FOLDER}/classify.wgsl"))


@lru_cache(16)
def sort(device: Device, entry: str, has_branches: bool) -> Kernel:
    return device.kernel(assemble(constants(HAS_BRANCHES=has_branches), *SCENE_PARTS, f"{_FOLDER}/sort.wgsl"), entry)


@lru_cache(256)
def shade(device: Device, kind: FrameKind, shader: ShaderVariant, lighting: LightingKey, surroundings: Parts) -> Kernel:
    switches = constants(
        IS_WIDE=shader.is_wide,
        HAS_EXTRAS=shader.has_extras,
        IS_GROUND=shader.is_ground,
        IS_TRANSLUCENT="diffuse_transmission" in shader.variant.layers,
        IS_SORTED=kind.is_sorted,
        IS_LIT=kind.layout.is_lit,
        HAS_BRANCHES=kind.branching.rounds > 0,
    )
    shared = (*kind.pixel_parts, *kind.layout.parts, switches, *SCENE_PARTS)
    shared += (*beam_parts(kind.is_distorted), *flow_parts(kind.has_flow))
    blocking = UNBLOCKED if shader.variant.unlit or shader.is_wide else surroundings
    own = (*blocking, *kind.branching.shade_parts(lighting))

    def source_for(variant: MaterialVariant) -> Source:
        ground = (*lighting.parts(), f"{_FOLDER}/ground.wgsl")
        shading = ground if shader.is_ground else shade_parts(variant, lighting, kind.map_taps)
        return assemble(*shared, *shading, *own, f"{_FOLDER}/shade.wgsl")

    return kernel_within_limits(device, shader.variant, source_for)


@lru_cache(16)
def composite(device: Device, kind: FrameKind) -> Kernel:
    return device.kernel(assemble(*kind.list_parts, f"{_FOLDER}/composite.wgsl"))


@lru_cache(64)
def resolve(device: Device, kind: FrameKind, film: Parts) -> Kernel:
    return device.kernel(assemble(*_developing_parts(kind, film), f"{_FOLDER}/resolve.wgsl"))


@lru_cache(16)
def aperture(device: Device, kind: FrameKind, film: Parts, entry: str) -> Kernel:
    return device.kernel(
        assemble(*_developing_parts(kind, film), APERTURE.wgsl, "rendering/raster/lenses/aperture.wgsl"), entry
    )


def _developing_parts(kind: FrameKind, film: Parts) -> Parts:
    return *kind.pixel_parts, *kind.layout.parts, *beam_parts(kind.is_distorted), *film
