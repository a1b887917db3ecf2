"""Each kind of material, on tiles that lie in XY and so cannot see each other."""

import numpy as np
import pytest
from manual import ROOT
from simple_scenes import FRONT, matte, quad, radiance, scene_of
from traced_scenes import chalk, fresnel, sunlit, traced

import burnish as bn
from burnish.brdf import load_model

LIGHT = np.array([0.48, 0.36, 0.8])


def strips(materials):
    edges = np.linspace(-1, 1, len(materials) + 1)
    return [(quad(*edges[index : index + 2]), material) for index, material in enumerate(materials)]


def tilted(degrees, height):
    angle = np.radians(degrees)
    return bn.Camera.orthographic((0, -5 * np.sin(angle), 5 * np.cos(angle)), (0, 0, 0), height=height)


def strip_means(picture, count):
    return picture[..., :3].reshape(len(picture), count, -1, 3).mean((0, 2))


def test_every_model_shows_its_value_under_a_lamp_and_its_albedo_under_white(tmp_path):
    measured = tmp_path / "paint.binary"
    cells = np.linspace(600, 100, 90)[:, None, None] * np.ones((3, 90, 90, 180))
    measured.write_bytes(np.array([90, 90, 180], "<i4").tobytes() + cells.astype("<f8").tobytes())
    models = "pbr", "lambert", "phong", "blinn-phong", "cook-torrance", "kurt", ROOT / "examples/brdf/finished.wgsl"
    models = *models, measured
    scene = sunlit(*strips([bn.Material(model) for model in models]), direction=-LIGHT)
    both = strip_means(traced(scene, samples=64), 8)
    scene.lights[0].intensity = 1e-9
    of_sky = strip_means(traced(scene, samples=64), 8)
    for model, lamp, sky in zip(models, both - of_sky, of_sky, strict=True):
        brdf = bn.Brdf(model)
        assert lamp == pytest.approx(np.pi * LIGHT[2] * brdf.evaluate(LIGHT, (0, 0, 1)), rel=2e-3), model
        assert sky == pytest.approx(brdf.albedo((0, 0, 1)), rel=0.015), model


def test_a_copy_of_pbr_gives_its_pixels(tmp_path):
    copy = tmp_path / "mine.wgsl"
    copy.write_text(load_model("pbr").text, "utf-8")
    ours, theirs = (traced(sunlit(*strips([bn.Material(model), matte()]))) for model in ("pbr", copy))
    assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("degrees", [0, 60, 80])
def test_a_smooth_non_metal_reflects_what_fresnel_says_and_its_body_gets_the_rest(degrees):
    scene = sunlit((quad(), bn.PbrMaterial(base_color=(0, 0.5, 1), roughness=0)), intensity=1e-9)
    reflected = fresnel(np.cos(np.radians(degrees)), 1.5)[0]
    expected = reflected + (1 - reflected) * np.array([0, 0.5, 1])
    assert traced(scene, tilted(degrees, 0.1))[..., :3].mean((0, 1)) == pytest.approx(expected, abs=2e-3)


def test_layers_act_and_light_passes_a_leaf():
    leaf = chalk((0.8, 0.4, 0), diffuse_transmission=0.25, diffuse_transmission_color=(0, 1, 0.5), double_sided=True)
    layers = [
        {"base_color": 0, "specular": 0, "sheen_color": (1, 0.5, 0), "sheen_roughness": 0.8},
        {"base_color": (1, 0.6, 0.2), "metallic": 1, "anisotropy": 0.8},
        {"base_color": 0.1, "metallic": 1, "iridescence": 1},
    ]
    scene = sunlit(*strips([leaf, *(bn.PbrMaterial(**each) for each in layers)]), direction=LIGHT)
    through, *others = strip_means(traced(scene), 4)
    passed = 0.25 * np.array([0, 1, 0.5])
    assert through == pytest.approx(0.75 * np.array([0.8, 0.4, 0]) + passed * (1 + LIGHT[2]), abs=0.01)
    for found, layer in zip(others, layers, strict=True):
        assert found == pytest.approx(bn.Brdf("pbr", **layer).albedo((0, 0, 1)), rel=0.03, abs=2e-3), layer


@pytest.mark.parametrize("degrees", [0, 60, 80])
def test_white_keeps_its_light_when_it_is_brushed_or_coated(degrees):
    layers = [
        {"metallic": 1, "roughness": 0.1, "anisotropy": 1, "anisotropy_rotation": 90},
        {"metallic": 1, "roughness": 0.4, "anisotropy": 0.8},
        {"metallic": 1, "roughness": 0.8, "anisotropy": 0.8, "anisotropy_rotation": 45},
        {"clearcoat": 1, "clearcoat_roughness": 0.3},
    ]
    scene = sunlit(*strips([bn.PbrMaterial(base_color=1, **each) for each in layers]), intensity=1e-9)
    assert strip_means(traced(scene, tilted(degrees, 0.25), (64, 8), 64), 4) == pytest.approx(1, abs=0.01)


def test_maps_and_vertex_colours_are_the_rasterisers_but_occlusion_maps_are_ignored():
    rng = np.random.default_rng(0)
    names = "base_color_map", "metallic_roughness_map", "emissive_map"
    maps = {name: rng.uniform(0.5, 0.8, (2, 2, 3)) for name in names} | {"normal_map": np.array([[[0.6, 0.3, 0.9]]])}
    material = bn.PbrMaterial(metallic=0.5, roughness=1, emissive=0.1, **maps)
    sheet = quad(colors=rng.uniform(0.3, 1, (4, 3)))
    scene = scene_of((sheet, material), bn.DirectionalLight(direction=-LIGHT))
    assert traced(scene, size=32, samples=128) == pytest.approx(radiance(scene, FRONT, shadows=False), abs=0.015)
    scene.add(bn.HemisphereLight())
    plain = traced(scene)
    scene.objects[0].material = material.replace(occlusion_map=np.zeros((1, 1, 3)))
    assert np.array_equal(traced(scene), plain)


def test_without_shadows_objects_neither_block_nor_reflect_each_other():
    mirror = bn.PbrMaterial(base_color=1, metallic=1, roughness=0)
    scene = sunlit(*strips([mirror, chalk(0.5)]), (quad(-99, 99, -99, 99, z=6), chalk(0)), direction=-LIGHT)
    assert strip_means(traced(scene), 2).max() < 0.01
    assert strip_means(traced(scene, shadows=False), 2)[:, 0] == pytest.approx([1, 0.5 + 0.5 * LIGHT[2]], abs=1e-3)
