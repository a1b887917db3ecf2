from itertools import product
from pathlib import Path

import numpy as np
import pytest
from ibl_reference import patchy_sky, relative_rms, texels
from shading import reference
from shading.probe import shade, tilted, unit

from burnish.brdf import load_model
from burnish.scene import Environment, LambertMaterial, Material, PbrMaterial

WHITE = Environment(np.ones((8, 16, 3)))
UP = np.array([0.0, 0.0, 1.0])
GLOSSY = [
    ("cook-torrance", reference.cook_torrance, {"base_color": 0.9, "metallic": 1, "roughness": 0.2}),
    ("cook-torrance", reference.cook_torrance, {"base_color": 0.5, "metallic": 0, "roughness": 0.6}),
    ("kurt", reference.kurt, {"albedo": 0.1, "f0": 0.9, "mx": 0.3, "my": 0.05}),
]


@pytest.mark.parametrize("high_quality", [False, True])
def test_white_furnace_holds_even_where_the_normal_faces_away(high_quality):
    cases = list(product(np.linspace(0, 1, 9), (0, 0.3, 0.7, 1), (0, 45, 80, 89.9, 120)))
    materials = [PbrMaterial(base_color=1, roughness=r, metallic=m) for r, m, _ in cases]
    shaded = shade(materials, environment=WHITE, view=tilted([case[2] for case in cases]), high_quality=high_quality)
    assert shaded.total == pytest.approx(1, abs=0.003)


def test_layers_add_no_energy_in_the_furnace():
    rng = np.random.default_rng(0)
    names = "metallic roughness clearcoat clearcoat_roughness sheen_color sheen_roughness anisotropy iridescence"
    rows = [dict(zip(names.split(), rng.uniform(0.01, 1, 8), strict=True)) for _ in range(300)]
    materials = [PbrMaterial(base_color=1, transmission=0.5, **row) for row in rows]
    shaded = shade(materials, environment=WHITE, view=tilted(rng.uniform(0, 90, 300), rng.uniform(0, 360, 300)))
    total = shaded.total + shaded.passed
    assert total.min() > 0.9 and total.max() < 1.003


@pytest.mark.parametrize("material", [LambertMaterial(albedo=1), PbrMaterial(base_color=1, specular=0)])
def test_a_vertical_matte_surface_under_half_a_sky_reads_half(material):
    pixels = np.zeros((32, 64, 3))
    pixels[:16] = 1
    assert shade(material, environment=Environment(pixels)).total == pytest.approx(0.5, abs=0.005)


def test_a_one_texel_sun_keeps_its_energy_at_every_roughness():
    pixels = np.zeros((256, 512, 3))
    pixels[128, 384] = 1e6
    directions, solid_angles = texels(256, 512)
    toward, irradiance = directions[128, 384], 1e6 * solid_angles[128, 384]
    sun, normals = Environment(pixels), tilted([0, 40, 70])
    matte = shade(PbrMaterial(base_color=1, specular=0), environment=sun, normal=normals).total[:, 0]
    assert matte == pytest.approx(irradiance * (normals @ toward) / np.pi, rel=0.01)

    angles = np.geomspace(1e-3, 89.9, 600)
    views = tilted(angles[:, None], np.arange(0, 360, 15)).reshape(-1, 3)
    for roughness in (0, 0.1, 0.3):
        seen = shade(PbrMaterial(base_color=1, metallic=1, roughness=roughness), environment=sun, view=views).total
        ring_means = seen[:, 0].reshape(600, -1).mean(1)
        flux = np.trapezoid(ring_means * np.pi * np.sin(np.radians(2 * angles)), np.radians(angles))
        assert flux == pytest.approx(irradiance, rel=0.03)


@pytest.mark.parametrize(("model", "brdf", "values"), GLOSSY)
def test_other_models_match_a_float64_sum(model, brdf, values):
    normals = reference.sphere_normals(60)
    sky = Environment(patchy_sky(128))
    expected = reference.under_lights(brdf, reference.texel_lights(sky.pixels), normals, UP, **values)
    assert relative_rms(shade(Material(model, **values), environment=sky, normal=normals).total, expected) < 0.03


@pytest.mark.parametrize("name", ["studio_small_03_1k.hdr", "rooitou_park_1k.hdr"])
def test_a_model_without_a_sampler_matches_a_float64_sum_of_real_panoramas(corpus, tmp_path, name):
    model, brdf, values = GLOSSY[0]
    path = Path(tmp_path, "mine.wgsl")
    path.write_text(load_model(model).text.split("fn sample")[0], encoding="utf-8")
    environment, normals = Environment.load(corpus / "environments" / name), reference.sphere_normals(60)
    expected = reference.under_lights(brdf, reference.merged_lights(environment.pixels, 4), normals, UP, **values)
    assert relative_rms(shade(Material(path, **values), environment=environment, normal=normals).total, expected) < 0.03


@pytest.mark.parametrize(
    "material",
    [Material("kurt", albedo=0, f0=1, mx=0.4, my=0.05), PbrMaterial(metallic=1, roughness=0.2, anisotropy=0.7)],
)
def test_anisotropy_stretches_a_reflection_along_the_tangent(material):
    directions, _ = texels(64, 128)
    lamp = Environment(np.repeat(50.0 * (directions[..., 2:] > 0.99), 3, 2))
    along, across = shade(material, environment=lamp, normal=unit([(0.3, 0, 1), (0, 0.3, 1)])).total[:, 0]
    assert along > 10 * across


def test_an_occlusion_map_dims_the_environment():
    grey = np.full((2, 2), 0.25)
    materials = [PbrMaterial(base_color=1, occlusion_map=grey, occlusion_strength=s) for s in (1, 0.5, 0)]
    assert shade(materials, environment=WHITE).total[:, 0] == pytest.approx([0.25, 0.625, 1], abs=0.003)
