from functools import partial

import numpy as np
import pytest
from shading.probe import shade, tilted

from burnish.errors import BurnishWarning
from burnish.gpu import AssetCache
from burnish.images.sphere import panorama_directions
from burnish.scene import DirectionalLight, Environment, LambertMaterial, PbrMaterial, Texture
from burnish.scene.material import MAP_SLOTS
from burnish.shading import Materials, kernel_within_limits, material_parts, variant_of
from burnish.shading.textures import device_images
from burnish.wgsl import Snippet, assemble

RAMP = np.array([[0, 0.25, 0.5, 1]])


def looked_up(texture, **points):
    return shade(PbrMaterial(unlit=True, base_color=1, base_color_map=texture), **points).emission[:, 0]


def along(*us):
    return [(u, 0.5) for u in us]


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize(("value", "dtype"), [(128, np.uint8), (128 * 257, np.uint16), (0.21586, np.float32)])
def test_colour_maps_are_srgb_unless_they_are_floats(channels, value, dtype):
    assert looked_up(np.full((3, 5, channels), value, dtype)) == pytest.approx(0.21586, abs=0.002)


def test_data_maps_are_linear_and_use_their_channels():
    texel = np.array([[(0, 128, 64)]], np.uint8)
    shaded = shade(PbrMaterial(roughness=1, metallic=1, metallic_roughness_map=texel))
    assert (shaded.roughness[0], shaded.metallic[0]) == pytest.approx((128 / 255, 64 / 255))


@pytest.mark.parametrize(("wrap", "expected"), [("repeat", 0.25), ("clamp", 1), ("mirror", 0.5)])
def test_wrapping(wrap, expected):
    assert looked_up(Texture(RAMP, wrap_u=wrap), uv0=along(1.375)) == pytest.approx(expected)


def test_filters_coordinate_sets_and_transforms():
    assert looked_up(Texture(RAMP), uv0=along(0.7)) == pytest.approx(0.65, abs=0.003)
    assert looked_up(Texture(RAMP, mag_filter="nearest"), uv0=along(0.7)) == pytest.approx(0.5)
    swapped = Texture(RAMP, uv_set=1, transform=[[0, 2, 0.125], [1, 0, 0]])
    assert looked_up(swapped, uv1=[(0.9, 0.125), (0.1, 0.375)]) == pytest.approx([0.25, 1])


def test_a_distant_checker_is_half_as_bright_in_linear_light():
    checker = (np.indices((16, 16)).sum(0) % 2 * 255).astype(np.uint8)
    place = {"uv0": [(1 / 32, 1 / 32)], "footprint": 0.5}
    assert looked_up(Texture(checker), **place) == pytest.approx(0.5, abs=0.006)
    assert looked_up(Texture(checker, mipmaps=False), **place) == pytest.approx(0, abs=0.006)


def test_a_normal_map_follows_the_bitangent_when_mirrored():
    material = PbrMaterial(base_color=1, specular=0, normal_map=np.array([[tilted(30, 90) / 2 + 0.5]]))
    shaded = shade(material, [DirectionalLight(direction=-tilted(30, 90))], handedness=[1, -1])
    assert shaded.normal == pytest.approx(tilted(30, [90, -90]), abs=0.002)
    assert shaded.total[:, 0] == pytest.approx([1, 0.5], abs=0.003)


def test_an_edit_is_written_in_place_and_plain_materials_share_a_variant(device):
    materials = [PbrMaterial(roughness=0.1), PbrMaterial(base_color=0.2, emissive=1)]
    table = Materials(device, AssetCache(device))
    assert variant_of(materials[0]) == variant_of(materials[1])
    assert table.update(materials) and table.is_mirror.tolist() == [True, False]
    materials[1].roughness = 0
    assert not table.update(materials) and table.is_mirror.all()
    materials[1].base_color_map = RAMP
    assert table.update(materials)


def test_a_map_past_the_devices_size_is_scaled_down_with_a_warning(device, monkeypatch):
    monkeypatch.setattr(device, "limits", device.limits | {"max-texture-dimension-2d": 2})
    with pytest.warns(BurnishWarning, match="4×1 was scaled down to 2×1"):
        device_images(device, AssetCache(device), {(0, False): Texture(RAMP).pixels})


def test_a_material_with_every_map_loses_only_what_the_device_cannot_bind(device, monkeypatch):
    monkeypatch.setattr(device, "limits", device.limits | {"max-sampled-textures-per-shader-stage": 16})
    variant = variant_of(PbrMaterial(transmission=1, **{slot: np.ones((1, 1)) for slot in MAP_SLOTS}))
    monkeypatch.setattr(device, "kernel", lambda source, entry: source)

    def source_with(other_textures):
        names = [f"other_{index}" for index in range(other_textures)]
        others = "".join(f"@group(0) var {name}: texture_2d<f32>;\n" for name in names)
        uses = "".join(f"_ = textureDimensions({name});" for name in names)
        main = Snippet(f"{others}@compute @workgroup_size(1) fn main() {{ _ = read_inputs(Surface()); {uses} }}")
        return lambda kept: assemble(*material_parts(kept), main)

    spare = 16 - len({use.binding for use in variant.maps}) - 1  # one is the table of materials
    kernel_within_limits(device, variant, source_with(spare))
    with pytest.warns(BurnishWarning, match=f"left out: {variant.maps[-1].slot}$"):
        kernel_within_limits(device, variant, source_with(spare + 1))


def bump(degrees):
    return np.array([[tilted(degrees) / 2 + 0.5]])


def test_a_steep_bump_does_not_mirror_what_is_behind_its_surface():
    behind = Environment(np.repeat(1.0 * (panorama_directions(64, 128)[..., 2:] < -0.2), 3, 2))
    mirror = PbrMaterial(base_color=1, metallic=1, roughness=0, normal_map=bump(65))
    assert shade(mirror, environment=behind).total[0, 0] < 0.01


@pytest.mark.parametrize("kind", [partial(PbrMaterial, specular=0), LambertMaterial])
def test_a_bump_gets_its_own_colour_from_below_its_horizon(kind):
    colors = {"base_color" if kind is not LambertMaterial else "albedo": (1, 0.5, 0.2)}
    seen = shade(kind(normal_map=bump(60), **colors), environment=Environment.load("white")).total[0]
    albedo, below = np.array([1, 0.5, 0.2]), (1 - np.cos(np.radians(60))) / 2
    assert seen == pytest.approx(albedo * (1 - below + below * albedo), abs=0.003)


def test_an_occlusion_map_spares_a_mirror_that_is_seen_head_on():
    grey = {"base_color": 1, "metallic": 1, "occlusion_map": np.full((1, 1), 0.5)}
    mirror, rough = shade(
        [PbrMaterial(roughness=r, **grey) for r in (0, 1)], environment=Environment.load("white")
    ).total
    assert mirror[0] == pytest.approx(1.5**0.5 - 0.5, abs=0.01) and rough[0] == pytest.approx(0.5, abs=0.01)
