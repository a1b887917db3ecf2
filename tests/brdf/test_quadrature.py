"""Integrals against closed forms and plain float64 sums."""

import brdf_reference as reference
import numpy as np
import pytest

import burnish as bn
from burnish.analysis.directions import direction

LOBES = """
struct Parameters {
    shape: u32,   // = ridge in [ridge, retro]
    width: f32,   // = 0.1 in [0.0001, 1] log
    turn: f32,    // = 0 in [0, 7]
}

// Both shapes integrate, with the cosine, to the chance that a sample stays above the horizon.
fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    let ridge = pdf_from_distribution(term_d(p, half_vector(l, v)), half_vector(l, v), v);
    let retro = pdf_phong(l, mirrored(v), shininess_from_alpha(p.width));
    return Lobes(vec3f(), vec3f(select(retro, ridge, p.shape == 0u) / l.z));
}

fn term_d(p: Parameters, h: vec3f) -> f32 {
    let turned = mat2x2f(cos(p.turn), sin(p.turn), -sin(p.turn), cos(p.turn)) * h.xy;
    return d_beckmann_anisotropic(vec3f(turned, h.z), vec2f(0.1, p.width));
}
"""


@pytest.mark.parametrize("shininess", [0.1, 1, 50, 100_000])
def test_normalised_phong_models_reflect_their_specular_colour_head_on(shininess):
    for name in ("phong", "blinn-phong"):
        brdf = bn.Brdf(name, albedo=0, specular=(1, 0.5, 0.25), shininess=shininess, normalized=True)
        np.testing.assert_allclose(brdf.albedo((0, 0, 1)), (1, 0.5, 0.25), rtol=5e-4)


def test_lambert_reflects_its_albedo_at_every_angle():
    albedos = bn.Brdf("lambert", albedo=0.6).albedo(direction([0, 1, 45, 89, 89.9], 33))
    np.testing.assert_allclose(albedos, 0.6, rtol=3e-4)


def test_a_mirror_reflects_its_fresnel_term():
    angles = np.array([0, 40, 70, 85])
    brdf = bn.Brdf("cook-torrance", base_color=0.5, metallic=1, roughness=0, d="beckmann", g="smith")
    expected = reference.schlick(0.5, np.cos(np.radians(angles)))
    np.testing.assert_allclose(brdf.albedo(direction(angles))[:, 0], expected, rtol=5e-4)


@pytest.mark.parametrize(
    ("name", "formula", "values"),
    [
        (
            "cook-torrance",
            reference.cook_torrance,
            {"base_color": 1, "metallic": 0.5, "roughness": 0.5, "g": "v-cavity"},
        ),
        ("kurt", reference.kurt, {"albedo": 0.2, "f0": 0.8, "mx": 0.5, "my": 0.15, "exponent": 0.5}),
    ],
)
def test_albedo_agrees_with_a_plain_sum(name, formula, values):
    lights, solid_angles = reference.hemisphere(200, 800)
    for view in direction([0, 55, 80], 25):
        expected = (formula(lights, view, **values) * lights[:, 2:] * solid_angles).sum()
        np.testing.assert_allclose(bn.Brdf(name, **values).albedo(view), expected, rtol=1e-3)


def test_a_thin_ridge_is_found_at_any_azimuth(authored):
    views = direction(30, np.random.default_rng(0).uniform(0, 360, 200))
    for width in (1e-2, 1e-3, 1e-4):
        np.testing.assert_allclose(authored(LOBES, width=width, turn=1.234).albedo(views), 1, atol=2e-3)


def test_a_narrow_retro_reflection_is_found(authored):
    albedos = authored(LOBES, shape="retro", width=0.005).albedo(direction([0, 3, 20, 50, 85], 77))
    np.testing.assert_allclose(albedos, 1, atol=2e-3)
