"""The compute kernels of a frame, specialised by what the scene and the options use."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from burnish.gpu import Device, Kernel
from burnish.rendering.gpu_scene import ShaderVariant
from burnish.rendering.gpu_scene.scene import PARTS as SCENE_PARTS
from burnish.rendering.options import LIGHT_PARTS, PASSES
from burnish.rendering.raster.passes.backdrop import BACKDROP
from burnish.rendering.raster.visibility.compute import TARGET_LAYOUT
from burnish.rendering.views import VIEW
from burnish.shading import LightingKey, shade_parts
from burnish.wgsl import Snippet, Struct, assemble, constants

BATCH = Struct(
    "Batch",
    background="vec4f",  # a plain colour with alpha 1, or zero
    tile_size="vec2u",
    shaded_size="vec2u",
    output_pixels="u32",
    exposure="f32",
    gamma="f32",
    background_blur="f32",
)
_NOT_WANTED = 0xFFFF

Parts = tuple[str | Snippet, ...]


@dataclass(frozen=True)
class FrameKind:
    """What every kernel of a frame is specialised by."""

    passes: tuple[str, ...]
    most_views: int
    supersample: int
    is_anti_aliased: bool
    is_layered: bool

    @cached_property
    def places(self) -> dict[str, int]:
        """For each pass, the words of each pixel that come before it in the output."""
        words = [PASSES[name].words for name in self.passes]
        return {name: sum(words[:index]) for index, name in enumerate(self.passes)}

    @cached_property
    def words(self) -> int:
        return sum(PASSES[name].words for name in self.passes)

    @cached_property
    def is_lit(self) -> bool:
        return any(PASSES[name].is_light for name in self.passes)

    @cached_property
    def channels(self) -> int:
        """The vectors that an item's light takes: its total, and each part if any is wanted."""
        return 1 + len(LIGHT_PARTS) * any(name in LIGHT_PARTS for name in self.passes)

    def list_parts(self) -> Parts:
        """For kernels that only handle the work list, and so serve any set of passes."""
        switches = constants(MOST_VIEWS=self.most_views, IS_LAYERED=self.is_layered, CHANNELS=self.channels)
        return switches, VIEW.wgsl, BATCH.wgsl

    def output_parts(self) -> Parts:
        places = {f"PLACE_{name.upper()}": self.places.get(name, _NOT_WANTED) for name in PASSES}
        return *self.list_parts(), constants(NOT_WANTED=_NOT_WANTED, SUPERSAMPLE=self.supersample, **places)


@lru_cache(64)
def classify(device: Device, kind: FrameKind, is_peeled: bool, is_packed: bool) -> Kernel:
    reader = (
        "rendering/raster/visibility/read_buffer.wgsl" if is_packed else "rendering/raster/visibility/read_texture.wgsl"
    )
    switches = constants(IS_ANTI_ALIASED=kind.is_anti_aliased, IS_PEELED=is_peeled)
    parts = (*kind.list_parts(), switches, TARGET_LAYOUT.wgsl, reader, "rendering/raster/passes/classify.wgsl")
    return device.kernel(assemble(*parts))


@lru_cache(16)
def sort(device: Device, entry: str) -> Kernel:
    return device.kernel(assemble(*SCENE_PARTS, "rendering/raster/passes/sort.wgsl"), entry)


@lru_cache(256)
def shade(
    device: Device, kind: FrameKind, shader: ShaderVariant, lighting: LightingKey, surroundings: Parts, is_sorted: bool
) -> Kernel:
    switches = constants(
        IS_WIDE=shader.is_wide,
        HAS_EXTRAS=shader.has_extras,
        IS_GROUND=shader.is_ground,
        IS_SORTED=is_sorted,
        IS_LIT=kind.is_lit,
    )
    ground = (*lighting.parts(), "rendering/raster/passes/ground.wgsl")
    own = ground if shader.is_ground else shade_parts(shader.variant, lighting)
    behind = (BACKDROP.wgsl, "rendering/raster/passes/backdrop.wgsl") if shader.variant.transmits else ()
    parts = (
        *kind.output_parts(),
        switches,
        *SCENE_PARTS,
        *own,
        *surroundings,
        *behind,
        "rendering/raster/passes/shade.wgsl",
    )
    return device.kernel(assemble(*parts))


@lru_cache(16)
def composite(device: Device, kind: FrameKind) -> Kernel:
    return device.kernel(assemble(*kind.list_parts(), "rendering/raster/passes/composite.wgsl"))


@lru_cache(64)
def resolve(device: Device, kind: FrameKind, tonemap: str, has_gamma: bool, has_background: bool, sky: Parts) -> Kernel:
    """`sky` is the environment's WGSL if that is the background, and otherwise empty."""
    behind = "vec4f(environment_background(direction, batch.background_blur), 1.0)" if sky else "vec4f(0.0)"
    chosen = Snippet(
        f"fn tone_curve(light: vec3f) -> vec3f {{ return tone_{tonemap}(light); }}\n"
        f"fn seen_behind(direction: vec3f) -> vec4f {{ return {behind}; }}"
    )
    switches = constants(HAS_GAMMA=has_gamma, HAS_BACKGROUND=has_background)
    return device.kernel(assemble(*kind.output_parts(), switches, chosen, *sky, "rendering/raster/passes/resolve.wgsl"))
