"""The JSON of a glTF file, as far as a renderer needs it, with the specification's defaults."""

import math
from typing import Annotated, Literal

import msgspec

from burnish.formats.gltf.schema_base import Index, Property, Vec3, Vec4, extension
from burnish.formats.gltf.schema_materials import WHITE, Color, Image, Material, Sampler, Texture

SUPPORTED_EXTENSIONS = frozenset(
    {
        "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",
        "EXT_texture_webp",
        "KHR_animation_pointer",
        "KHR_draco_mesh_compression",
        "KHR_lights_punctual",
        "KHR_materials_anisotropy",
        "KHR_materials_clearcoat",
        "KHR_materials_diffuse_transmission",
        "KHR_materials_dispersion",
        "KHR_materials_emissive_strength",
        "KHR_materials_ior",
        "KHR_materials_iridescence",
        "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_sheen",
        "KHR_materials_specular",
        "KHR_materials_transmission",
        "KHR_materials_unlit",
        "KHR_materials_variants",
        "KHR_materials_volume",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "KHR_node_visibility",
        "KHR_texture_basisu",
        "KHR_texture_transform",
    }
)
# These describe the model, and change no picture.
METADATA_EXTENSIONS = ("KHR_xmp", "EXT_structural_metadata", "EXT_mesh_features", "EXT_instance_features")


def is_supported(extension: str) -> bool:
    return extension in SUPPORTED_EXTENSIONS or extension.startswith(METADATA_EXTENSIONS)


class Named(Property, frozen=True):
    name: str = ""


class Buffer(Property, frozen=True):
    byte_length: Index = 0
    uri: str = ""


class Meshopt(Property, frozen=True):
    buffer: Index
    byte_length: Index
    byte_stride: Index
    count: Index
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Index = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class BufferViewExtensions(Property, frozen=True):
    ext_meshopt: Meshopt | None = extension("EXT_meshopt_compression")
    khr_meshopt: Meshopt | None = extension("KHR_meshopt_compression")


class BufferView(Property, frozen=True):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Index = 0
    extensions: BufferViewExtensions = BufferViewExtensions()


class SparsePart(Property, frozen=True):
    buffer_view: Index
    byte_offset: Index = 0
    component_type: Literal[5121, 5123, 5125] = 5125  # of the indices


class Sparse(Property, frozen=True):
    count: Index
    indices: SparsePart
    values: SparsePart


class Accessor(Property, frozen=True):
    component_type: Literal[5120, 5121, 5122, 5123, 5124, 5125, 5126]
    count: Index
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Draco(Property, frozen=True):
    buffer_view: Index
    attributes: dict[str, Index]


class VariantMapping(Property, frozen=True):
    material: Index
    variants: tuple[Index, ...]


class VariantMappings(Property, frozen=True):
    mappings: tuple[VariantMapping, ...] = ()


class PrimitiveExtensions(Property, frozen=True):
    draco: Draco | None = extension("KHR_draco_mesh_compression")
    variants: VariantMappings | None = extension("KHR_materials_variants")


class Primitive(Property, frozen=True):
    attributes: dict[str, Index] = msgspec.field(default_factory=dict)
    indices: Index | None = None
    material: Index | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: tuple[dict[str, Index], ...] = ()
    extensions: PrimitiveExtensions = PrimitiveExtensions()


class Mesh(Named, frozen=True):
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[float, ...] = ()


class Instancing(Property, frozen=True):
    attributes: dict[str, Index] = msgspec.field(default_factory=dict)


class LightChoice(Property, frozen=True):
    light: Index


class Visibility(Property, frozen=True):
    visible: bool = True


class NodeExtensions(Property, frozen=True):
    instancing: Instancing | None = extension("EXT_mesh_gpu_instancing")
    light: LightChoice | None = extension("KHR_lights_punctual")
    visibility: Visibility | None = extension("KHR_node_visibility")


class Node(Named, frozen=True):
    children: tuple[Index, ...] = ()
    matrix: Annotated[tuple[float, ...], msgspec.Meta(min_length=16, max_length=16)] | None = None
    translation: Vec3 = (0.0, 0.0, 0.0)
    rotation: Vec4 = (0.0, 0.0, 0.0, 1.0)
    scale: Vec3 = (1.0, 1.0, 1.0)
    mesh: Index | None = None
    skin: Index | None = None
    camera: Index | None = None
    weights: tuple[float, ...] = ()
    extensions: NodeExtensions = NodeExtensions()

    @property
    def is_visible(self) -> bool:
        return self.extensions.visibility is None or self.extensions.visibility.visible


class Scene(Named, frozen=True):
    nodes: tuple[Index, ...] = ()


class Skin(Property, frozen=True):
    joints: Annotated[tuple[Index, ...], msgspec.Meta(min_length=1)]
    inverse_bind_matrices: Index | None = None


class Pointer(Property, frozen=True):
    pointer: str = ""


class AnimationTargetExtensions(Property, frozen=True):
    pointer: Pointer | None = extension("KHR_animation_pointer")


class AnimationTarget(Property, frozen=True):
    path: str
    node: Index | None = None
    extensions: AnimationTargetExtensions = AnimationTargetExtensions()


class AnimationChannel(Property, frozen=True):
    sampler: Index
    target: AnimationTarget


class AnimationSampler(Property, frozen=True):
    input: Index
    output: Index
    interpolation: str = "LINEAR"


class Animation(Named, frozen=True):
    channels: tuple[AnimationChannel, ...] = ()
    samplers: tuple[AnimationSampler, ...] = ()


class Lens(Property, frozen=True):
    yfov: float = 0.0
    ymag: float = 0.0
    xmag: float = 0.0  # with `aspect_ratio`, unused but valid to animate
    aspect_ratio: float = 0.0
    znear: float | None = None
    zfar: float | None = None


class Camera(Named, frozen=True):
    type: str = "perspective"
    perspective: Lens = Lens()
    orthographic: Lens = Lens()


class Spot(Property, frozen=True):
    inner_cone_angle: float = 0.0
    outer_cone_angle: float = math.pi / 4


class Light(Property, frozen=True):
    type: str = ""
    color: Color = WHITE
    intensity: float = 1.0
    range: float = 0.0
    spot: Spot = Spot()


class Lights(Property, frozen=True):
    lights: tuple[Light, ...] = ()


class Variants(Property, frozen=True):
    variants: tuple[Named, ...] = ()


class RootExtensions(Property, frozen=True):
    lights: Lights = msgspec.field(default=Lights(), name="KHR_lights_punctual")
    variants: Variants = msgspec.field(default=Variants(), name="KHR_materials_variants")


class Asset(Property, frozen=True):
    version: str | float = "2.0"
    min_version: str | float = "2.0"
    generator: str = ""


class Header(Property, frozen=True):
    """What says whether the rest can be read."""

    asset: Asset | None = None
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()


class Gltf(Header, frozen=True):
    scene: Index = 0
    scenes: tuple[Scene, ...] = ()
    nodes: tuple[Node, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    skins: tuple[Skin, ...] = ()
    animations: tuple[Animation, ...] = ()
    cameras: tuple[Camera, ...] = ()
    materials: tuple[Material, ...] = ()
    textures: tuple[Texture, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    images: tuple[Image, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    extensions: RootExtensions = RootExtensions()
