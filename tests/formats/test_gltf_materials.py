"""Materials, their extensions, and the images behind their maps."""

import sys
import threading

import numpy as np
import pytest
from gltf_builder import UNLIT, colored, data_uri, encoded, solid_ktx2
from PIL import Image

import burnish as bn
from burnish.formats import image_pool
from burnish.images import encode_image

RED = [[[255, 0, 0]]]
# Each extension's fields, and the settings that they become. "texture" stands for a new one.
EXTENSIONS = {
    "ior": {"ior": (1.33, "ior")},
    "emissive_strength": {"emissiveStrength": (7, "emissive_strength")},
    "specular": {
        "specularFactor": (0.5, "specular"),
        "specularColorFactor": ((2, 1, 0), "specular_color"),
        "specularTexture": ("texture", "specular_map"),
        "specularColorTexture": ("texture", "specular_color_map"),
    },
    "clearcoat": {
        "clearcoatFactor": (0.9, "clearcoat"),
        "clearcoatRoughnessFactor": (0.2, "clearcoat_roughness"),
        "clearcoatTexture": ("texture", "clearcoat_map"),
        "clearcoatRoughnessTexture": ("texture", "clearcoat_roughness_map"),
        "clearcoatNormalTexture": ("texture", "clearcoat_normal_map"),
    },
    "sheen": {
        "sheenColorFactor": ((0, 0.5, 1), "sheen_color"),
        "sheenRoughnessFactor": (0.3, "sheen_roughness"),
        "sheenColorTexture": ("texture", "sheen_color_map"),
        "sheenRoughnessTexture": ("texture", "sheen_roughness_map"),
    },
    "anisotropy": {"anisotropyStrength": (0.6, "anisotropy"), "anisotropyTexture": ("texture", "anisotropy_map")},
    "iridescence": {
        "iridescenceFactor": (0.8, "iridescence"),
        "iridescenceIor": (1.8, "iridescence_ior"),
        "iridescenceThicknessMinimum": (50, "iridescence_thickness_min"),
        "iridescenceThicknessMaximum": (900, "iridescence_thickness"),
        "iridescenceTexture": ("texture", "iridescence_map"),
        "iridescenceThicknessTexture": ("texture", "iridescence_thickness_map"),
    },
    "transmission": {
        "transmissionFactor": (0.7, "transmission"),
        "transmissionTexture": ("texture", "transmission_map"),
    },
    "volume": {
        "thicknessFactor": (2, "thickness"),
        "attenuationDistance": (3, "attenuation_distance"),
        "attenuationColor": ((0.1, 0.2, 0.3), "attenuation_color"),
        "thicknessTexture": ("texture", "thickness_map"),
    },
}


def test_every_extensions_field_reaches_its_setting(gltf, load):
    extensions, expected = {}, {}
    for name, fields in EXTENSIONS.items():
        for field, (value, setting) in fields.items():
            expected[setting] = len(expected) if value == "texture" else value
            given = gltf.texture([[expected[setting]]]) if value == "texture" else value
            extensions.setdefault(f"KHR_materials_{name}", {})[field] = given
    extensions["KHR_materials_anisotropy"]["anisotropyRotation"] = 2.5 * np.pi
    gltf.quad({"extensions": extensions, "emissiveFactor": [1, 1, 1]})
    scene = load()
    values = scene.objects[0].material.values
    assert {name: values[name].pixels.item() if "_map" in name else values[name] for name in expected} == expected
    assert values["anisotropy_rotation"] == pytest.approx(90)
    assert scene.warnings == []


def test_core_settings_and_samplers(gltf, load):
    sampler = {"wrapS": 33071, "wrapT": 33648, "magFilter": 9728, "minFilter": 9729}
    gltf.quad(
        {
            "name": "paint",
            "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0},
            "normalTexture": gltf.texture(RED, sampler, scale=-2),
            "occlusionTexture": gltf.texture(RED, strength=0.25),
            "alphaMode": "MASK",
            "alphaCutoff": 0.3,
            "doubleSided": True,
        }
    )
    m = load().objects[0].material
    assert (m.name, m.base_color, m.opacity, m.metallic, m.roughness) == ("paint", (0.1, 0.2, 0.3), 0.4, 0, 1)
    assert (m.coverage, m.alpha_cutoff, m.double_sided) == ("mask", 0.3, True)
    assert (m.normal_scale, m.occlusion_strength, m.occlusion_map.mipmaps) == (-2, 0.25, True)
    t = m.normal_map
    assert (t.wrap_u, t.wrap_v, t.mag_filter, t.min_filter, t.mipmaps) == (
        "clamp",
        "mirror",
        "nearest",
        "linear",
        False,
    )


def test_layers_without_effect_cost_nothing(gltf, load):
    never = gltf.texture("never read.png")
    layers = ("clearcoat", "sheen", "anisotropy", "iridescence", "transmission", "volume")
    gltf.quad({})
    gltf.quad({"emissiveTexture": never, "extensions": {f"KHR_materials_{name}": {} for name in layers}})
    gltf.quad({"normalTexture": never, **UNLIT})
    scene = load()
    assert scene.objects[0].material.values == scene.objects[1].material.values
    assert scene.objects[2].material.unlit
    assert scene.warnings == []


def test_specular_glossiness_keeps_f0_and_inverts_gloss(gltf, load):
    old = {
        "diffuseFactor": [0.1, 0.2, 0.3, 1],
        "specularFactor": [1, 0.5, 0.04],
        "glossinessFactor": 0.5,
        "specularGlossinessTexture": gltf.texture([[[9, 9, 9, 0], [9, 9, 9, 204]]]),
    }
    gltf.quad({"extensions": {"KHR_materials_pbrSpecularGlossiness": old}})
    m = load().objects[0].material
    assert (m.base_color, m.metallic, m.roughness) == ((0.1, 0.2, 0.3), 0, 1)
    assert np.multiply(m.specular_color, ((m.ior - 1) / (m.ior + 1)) ** 2) == pytest.approx([1, 0.5, 0.04])
    assert m.metallic_roughness_map.pixels.ravel().tolist() == [255, 153]


def test_variants(gltf, load):
    gltf.tree["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "Beach"}, {"name": "Street"}]}}
    mappings = [{"material": gltf.add("materials", name="sand"), "variants": [0]}]
    gltf.shape(
        material=gltf.add("materials", name="plain"), extensions={"KHR_materials_variants": {"mappings": mappings}}
    )
    names = [load(variant=choice).objects[0].material.name for choice in (None, "beach", 0, "Street")]
    assert names == ["plain", "sand", "sand", "plain"]
    with pytest.raises(bn.BurnishError, match="Allowed: Beach, Street"):
        load(variant="Moon")


def palette_image():
    image = Image.new("P", (5, 3), 1)
    image.putpalette([0, 0, 0, 10, 20, 30])
    return image


@pytest.mark.parametrize(
    ("data", "texel"),
    [
        (lambda: encoded(np.full((3, 5), 7)), [7]),
        (lambda: encoded(np.full((3, 5, 2), [7, 8])), [7, 8]),
        (lambda: encoded(palette_image()), [10, 20, 30]),
        (lambda: encode_image(np.full((3, 5, 3), [1, 2, 60001], np.uint16), ".png"), [1, 2, 60001]),
        (lambda: encoded(np.full((3, 5), 128), "jpeg"), [128]),
    ],
)
def test_kinds_of_image_whatever_their_mime_type_says(gltf, load, data, texel):
    gltf.quad(colored(gltf.texture(data_uri(data(), "image/gif"))))
    pixels = load("model.gltf").objects[0].material.base_color_map.pixels
    assert (pixels.shape[:2], pixels[2, 4].tolist()) == ((3, 5), texel)


@pytest.mark.parametrize("extension", ["EXT_texture_webp", "KHR_texture_basisu"])
def test_webp_and_basis_images(gltf, load, extension):
    rgba = [10, 200, 30, 128]
    if extension == "KHR_texture_basisu":
        pytest.importorskip("opengl_basisu")
    data = encoded([[rgba]], "webp", lossless=True) if "webp" in extension else solid_ktx2(rgba)
    gltf.quad(colored(gltf.texture(data)))
    gltf.tree["textures"] = [{"extensions": {extension: {"source": 0}}}]
    assert load().objects[0].material.base_color_map.pixels[0, 0].tolist() == rgba


def test_a_missing_decoder_says_what_to_install(gltf, load, monkeypatch):
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    gltf.quad(colored(gltf.texture(solid_ktx2([0, 0, 0, 0]))))
    with pytest.raises(bn.BurnishError, match="pip install opengl_basisu"):
        load()


@pytest.mark.parametrize(
    ("uri", "name", "is_exact"),
    [
        ("a b.png", "a b.png", True),
        ("a%20b%E2%9D%A4.png", "a b❤.png", True),
        ("100%25.png", "100%25.png", True),
        ("maps\\é#1.png", "maps/é#1.png", True),
        ("./maps/../a.png", "a.png", True),
        ("Maps/WOOD.PNG", "maps/wood.png", False),
        ("e\u0301.png", "\u00e9.png", False),
        ("C:\\Users\\someone\\wood.png", "wood.png", False),
        ("file:///D:/work/wood.png", "Textures/wood.png", False),
    ],
)
def test_image_names(gltf, load, tmp_path, uri, name, is_exact):
    for folder in ("maps", "Textures"):
        (tmp_path / folder).mkdir()
    (tmp_path / name).write_bytes(encoded(RED))
    gltf.quad(colored(gltf.texture(uri)))
    scene = load()
    assert scene.objects[0].material.base_color_map.pixels.tolist() == RED
    assert not (is_exact and scene.warnings)


def test_images_are_decoded_once_each_and_at_the_same_time(gltf, load, tmp_path, monkeypatch):
    both_running, calls = threading.Barrier(2, timeout=60), []

    def decode(data, name):
        calls.append(both_running.wait())
        return np.zeros((1, 1, 3), np.uint8)

    monkeypatch.setattr(image_pool, "decode_texture", decode)
    monkeypatch.setattr(image_pool.os, "cpu_count", lambda: 2)
    (tmp_path / "red.png").write_bytes(encoded(RED))
    for image in ("red.png", "./red.png", RED, [[0]]):
        gltf.quad(colored(gltf.texture(image, {"wrapS": 33071})))
    arrays = [item.material.base_color_map.pixels for item in load().objects]
    assert len(calls) == 2
    assert arrays[0] is arrays[1] is arrays[2] is not arrays[3]
    assert not arrays[0].flags.writeable


def test_what_careless_exporters_write_is_read_with_a_warning(gltf, load):
    pbr = {"baseColorFactor": [2, 0.5, -1], "metallicFactor": None, "roughnessFactor": "0.25"}
    gltf.quad({"name": 12, "pbrMetallicRoughness": pbr, "normalTexture": {"index": -1}, "alphaMode": "blend"})
    gltf.tree["accessors"][0] |= {"count": 4.0, "min": [float("nan")] * 3}
    gltf.tree["nodes"][0] |= {"camera": -1, "children": None, "extensions": []}
    scene = load()
    m = scene.objects[0].material
    assert (m.name, m.base_color, m.metallic, m.roughness, m.coverage) == ("12", (1, 0.5, 0), 1, 0.25, "blend")
    assert "breaks the specification" in scene.warnings[0]
    assert "materials[0]: base_color is outside 0 to 1; it is clamped" in scene.warnings[-1]


def test_diffuse_transmission_and_dispersion(gltf, load):
    texture = gltf.texture(np.full((2, 2, 4), 200))
    leaf = {"diffuseTransmissionFactor": 0.5, "diffuseTransmissionColorFactor": [1, 0.5, 0]}
    leaf |= {"diffuseTransmissionTexture": texture, "diffuseTransmissionColorTexture": texture}
    gltf.quad({"extensions": {"KHR_materials_diffuse_transmission": leaf}})
    prism = {"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_dispersion": {"dispersion": 0.4}}
    gltf.quad({"extensions": prism})
    first, second = (item.material for item in load(strict=True).objects)
    assert (first.diffuse_transmission, first.diffuse_transmission_color, second.dispersion) == (0.5, (1, 0.5, 0), 0.4)
    assert first.diffuse_transmission_map.pixels is first.diffuse_transmission_color_map.pixels
