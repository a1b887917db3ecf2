"""The JSON of materials and textures, with the specification's defaults."""

from typing import Annotated

import msgspec

from burnish.formats.gltf.schema_base import Index, Property, Vec2, extension

Color = Annotated[tuple[float, ...], msgspec.Meta(min_length=3, max_length=4)]  # exporters add or forget the alpha
WHITE = (1.0, 1.0, 1.0)
BLACK = (0.0, 0.0, 0.0)


class Image(Property, frozen=True):
    uri: str = ""
    buffer_view: Index | None = None


class Sampler(Property, frozen=True):
    mag_filter: int = 9729
    min_filter: int = 9987
    wrap_s: int = 10497
    wrap_t: int = 10497


class ImageChoice(Property, frozen=True):
    source: Index | None = None


class TextureExtensions(Property, frozen=True):
    webp: ImageChoice | None = extension("EXT_texture_webp")
    basisu: ImageChoice | None = extension("KHR_texture_basisu")


class Texture(ImageChoice, frozen=True):
    sampler: Index | None = None
    extensions: TextureExtensions = TextureExtensions()


class TextureTransform(Property, frozen=True):
    offset: Vec2 = (0.0, 0.0)
    rotation: float = 0.0
    scale: Vec2 = (1.0, 1.0)
    tex_coord: Index | None = None


class TextureInfoExtensions(Property, frozen=True):
    transform: TextureTransform | None = extension("KHR_texture_transform")


class TextureInfo(Property, frozen=True):
    index: Index | None = None
    tex_coord: Index = 0
    scale: float = 1.0  # of a normal map
    strength: float = 1.0  # of an occlusion map
    extensions: TextureInfoExtensions = TextureInfoExtensions()

    @property
    def uv_set(self) -> int:
        transform = self.extensions.transform
        return self.tex_coord if transform is None or transform.tex_coord is None else transform.tex_coord


class MetallicRoughness(Property, frozen=True):
    base_color_factor: Color = WHITE
    base_color_texture: TextureInfo | None = None
    metallic_factor: float = 1.0
    roughness_factor: float = 1.0
    metallic_roughness_texture: TextureInfo | None = None


class SpecularGlossiness(Property, frozen=True):
    diffuse_factor: Color = WHITE
    diffuse_texture: TextureInfo | None = None
    specular_factor: Color = WHITE
    glossiness_factor: float = 1.0
    specular_glossiness_texture: TextureInfo | None = None


class EmissiveStrength(Property, frozen=True):
    emissive_strength: float = 1.0


class Ior(Property, frozen=True):
    ior: float = 1.5


class Specular(Property, frozen=True):
    specular_factor: float = 1.0
    specular_texture: TextureInfo | None = None
    specular_color_factor: Color = WHITE
    specular_color_texture: TextureInfo | None = None


class Clearcoat(Property, frozen=True):
    clearcoat_factor: float = 0.0
    clearcoat_texture: TextureInfo | None = None
    clearcoat_roughness_factor: float = 0.0
    clearcoat_roughness_texture: TextureInfo | None = None
    clearcoat_normal_texture: TextureInfo | None = None


class Sheen(Property, frozen=True):
    sheen_color_factor: Color = BLACK
    sheen_color_texture: TextureInfo | None = None
    sheen_roughness_factor: float = 0.0
    sheen_roughness_texture: TextureInfo | None = None


class Anisotropy(Property, frozen=True):
    anisotropy_strength: float = 0.0
    anisotropy_rotation: float = 0.0
    anisotropy_texture: TextureInfo | None = None


class Iridescence(Property, frozen=True):
    iridescence_factor: float = 0.0
    iridescence_texture: TextureInfo | None = None
    iridescence_ior: float = 1.3
    iridescence_thickness_minimum: float = 100.0
    iridescence_thickness_maximum: float = 400.0
    iridescence_thickness_texture: TextureInfo | None = None


class Transmission(Property, frozen=True):
    transmission_factor: float = 0.0
    transmission_texture: TextureInfo | None = None


class DiffuseTransmission(Property, frozen=True):
    diffuse_transmission_factor: float = 0.0
    diffuse_transmission_texture: TextureInfo | None = None
    diffuse_transmission_color_factor: Color = WHITE
    diffuse_transmission_color_texture: TextureInfo | None = None


class Dispersion(Property, frozen=True):
    dispersion: float = 0.0


class Volume(Property, frozen=True):
    thickness_factor: float = 0.0
    thickness_texture: TextureInfo | None = None
    attenuation_distance: float | None = None
    attenuation_color: Color = WHITE


class MaterialExtensions(Property, frozen=True):
    unlit: Property | None = extension("KHR_materials_unlit")
    specular_glossiness: SpecularGlossiness | None = extension("KHR_materials_pbrSpecularGlossiness")
    emissive_strength: EmissiveStrength | None = extension("KHR_materials_emissive_strength")
    ior: Ior | None = extension("KHR_materials_ior")
    specular: Specular | None = extension("KHR_materials_specular")
    clearcoat: Clearcoat | None = extension("KHR_materials_clearcoat")
    sheen: Sheen | None = extension("KHR_materials_sheen")
    anisotropy: Anisotropy | None = extension("KHR_materials_anisotropy")
    iridescence: Iridescence | None = extension("KHR_materials_iridescence")
    transmission: Transmission | None = extension("KHR_materials_transmission")
    diffuse_transmission: DiffuseTransmission | None = extension("KHR_materials_diffuse_transmission")
    dispersion: Dispersion | None = extension("KHR_materials_dispersion")
    volume: Volume | None = extension("KHR_materials_volume")


class Material(Property, frozen=True):
    name: str = ""
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    normal_texture: TextureInfo | None = None
    occlusion_texture: TextureInfo | None = None
    emissive_texture: TextureInfo | None = None
    emissive_factor: Color = BLACK
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions = MaterialExtensions()
