"""`pbr` over the whole sphere, through the functions that the path tracer calls."""

import brdf_reference as reference
import numpy as np
import pytest
from brdf_reference import random_directions, unit

import burnish as bn
from burnish.analysis.directions import direction
from burnish.analysis.probe import Probe
from burnish.analysis.sphere import BOUNDARIES, Sphere
from burnish.wgsl import Snippet, assemble

ANGLES = np.array([0, 20, 40, 43, 60, 80, 89])
VIEWS = direction(ANGLES, 25)
COLOR = np.array([0.81, 0.49, 0.25])


def glass(boundary="outside", **values):
    return bn.Brdf("pbr", **{"base_color": 1, "transmission": 1, "roughness": 0} | values).at_boundary(boundary)


def traced(views, **values):
    """The tracer's view of a material, even an opaque one."""
    brdf = bn.Brdf("pbr", **values)
    return Sphere(Probe(brdf.model, [brdf.parameters]), 0, 0, views)


@pytest.mark.parametrize("ior", [1.33, 1.5, 2.42])
@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_smooth_glass_obeys_fresnel_and_snell(boundary, ior):
    eta = 1 / ior if boundary == "inside" else ior
    brdf = glass(boundary, ior=ior, base_color=COLOR)
    reflected, transmitted, _ = brdf.delta_lobes(VIEWS)
    expected = reference.fresnel(VIEWS[:, 2:], eta)
    np.testing.assert_allclose(reflected, expected * np.ones(3), atol=1e-5)
    np.testing.assert_allclose(transmitted, (1 - expected) * COLOR ** (1 if boundary == "thin" else 0.5), atol=1e-5)

    lights, density, _ = brdf.sample(VIEWS, 4000)
    assert np.isinf(density).all()
    bent = VIEWS[:, None, :2] / (1 if boundary == "thin" else eta)
    np.testing.assert_allclose(lights[..., :2], -np.where(lights[..., 2:] > 0, VIEWS[:, None, :2], bent), atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(lights, axis=-1), 1, atol=1e-5)
    np.testing.assert_allclose(brdf.sample(VIEWS, 20_000).weight.mean(axis=1), reflected + transmitted, atol=0.01)


def test_smooth_glass_agrees_with_mitsuba():
    mitsuba = pytest.importorskip("mitsuba")
    mitsuba.set_variant("scalar_rgb")
    theirs = mitsuba.load_dict({"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0})
    for boundary, side in (("outside", 1), ("inside", -1)):
        for view, reflected, _, through in zip(VIEWS, *glass(boundary).delta_lobes(VIEWS), strict=True):
            hit = mitsuba.SurfaceInteraction3f()
            hit.wi = mitsuba.Vector3f(view * [1, 1, side])
            mirrored, passed = (theirs.sample(mitsuba.BSDFContext(), hit, u, [0, 0])[0] for u in (0, 0.999999))
            assert reflected[0] == pytest.approx(mirrored.pdf, rel=1e-4)
            if mirrored.pdf < 1:
                np.testing.assert_allclose(through * [1, 1, side], passed.wo, atol=1e-5)


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_an_index_of_one_is_invisible_however_rough(boundary):
    lights, _, weights = glass(boundary, ior=1, roughness=0.7).sample(VIEWS, 50)
    np.testing.assert_allclose(lights, -VIEWS[:, None] + 0 * lights, atol=1e-5)
    np.testing.assert_allclose(weights, 1, atol=1e-5)


@pytest.mark.parametrize(("boundary", "eta"), [("outside", 1.5), ("inside", 1 / 1.5)])
def test_rough_glass_is_walters_where_facets_hardly_shadow(boundary, eta):
    brdf, view = glass(boundary, roughness=0.2), direction(25, 70)
    jitter = (random_directions(0, 200) - random_directions(1, 200)) * np.geomspace(1e-4, 0.1, 200)[:, None]
    lights = unit(np.stack([view * [-1, -1, 1], brdf.delta_lobes(view).through])[:, None] + jitter)
    expected = reference.rough_dielectric(lights, view, 0.04, eta)
    np.testing.assert_allclose(brdf.evaluate(lights, view), expected * np.ones(3), rtol=0.02)


@pytest.mark.parametrize(
    "values",
    [{"roughness": 0.05}, {"roughness": 0.4}, {"roughness": 1, "ior": 2.4}, {"roughness": 0.3, "anisotropy": 0.8}],
)
@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_white_rough_glass_keeps_its_energy(boundary, values):
    brdf = glass(boundary, **values)
    np.testing.assert_allclose(brdf.albedo(VIEWS), 1, atol=0.004)
    np.testing.assert_allclose(brdf.sample(VIEWS, 500).weight, 1, atol=1e-5)


def test_a_plain_sum_over_the_sphere_agrees():
    lights, solid_angles = reference.hemisphere(100, 200)
    brdf, view = glass("inside", roughness=0.8), direction(50)
    sums = [(brdf.evaluate(lights * [1, 1, z], view) * lights[:, 2:] * solid_angles).sum(axis=0) for z in (1, -1)]
    np.testing.assert_allclose(brdf.albedos(view), sums, atol=0.003)


@pytest.mark.parametrize(
    "values",
    [
        *({"roughness": roughness, "metallic": metallic} for roughness in (0, 0.15, 0.4, 1) for metallic in (0, 1)),
        {"clearcoat": 1},
        {"clearcoat": 1, "clearcoat_roughness": 0.4, "metallic": 1},
        {"sheen_color": 1, "sheen_roughness": 0.5},
        {"diffuse_transmission": 0.5},
        {"transmission": 0.6, "metallic": 0.3, "clearcoat": 0.5, "sheen_color": 1, "diffuse_transmission": 0.5},
    ],
)
def test_white_loses_under_one_percent_in_twelve_bounces(values):
    cosines, weights = np.polynomial.legendre.leggauss(8)
    cosines = (cosines + 1) / 2
    albedos = traced(direction(np.degrees(np.arccos(cosines))), base_color=1, **values).albedos(1).sum(axis=1)[:, 0]
    np.testing.assert_allclose(albedos, 1, atol=0.004)
    assert (albedos @ (weights * cosines)) ** 12 == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("layer", "loss"),
    [
        ({"metallic": 1, "roughness": 0.1}, 0.005),
        ({"anisotropy": 1, "metallic": 1, "roughness": 0.3}, 0.105),
        ({"iridescence": 1, "iridescence_thickness": 150, "roughness": 0}, 0.09),
        ({"clearcoat": 1, "metallic": 1, "roughness": 0.3}, 0.055),
        ({"sheen_color": 1, "sheen_roughness": 0.5, "roughness": 1}, 0.14),
    ],
)
def test_layers_lose_no_more_than_the_manual_says(layer, loss):
    albedos = bn.Brdf("pbr", base_color=1, **layer).albedo(direction(ANGLES[:, None], [0, 90]))
    assert 1 - loss <= albedos.min() <= albedos.max() <= 1.01


def test_opaque_pbr_is_traced_by_its_brdf():
    values = {"base_color": COLOR, "metallic": 0.4, "anisotropy": 0.5, "iridescence": 0.7, "specular": 0.6}
    lights, views = random_directions(0, 200), random_directions(1, 200)
    expected = bn.Brdf("pbr", **values).evaluate(lights, views)
    np.testing.assert_allclose(traced(views, **values).values(lights)[0].sum(axis=1), expected, rtol=1e-4)
    assert not traced(views, **values).values(-lights)[0].any()


def test_a_mirror_is_a_delta_lobe():
    mirror = traced(VIEWS, base_color=COLOR, metallic=1, roughness=0.04)
    lights, density, weights = mirror.samples(np.full(3, 0.5))
    assert np.isinf(density).all()
    np.testing.assert_allclose(lights, VIEWS * [-1, -1, 1], atol=1e-6)
    np.testing.assert_allclose(weights, reference.schlick(COLOR, VIEWS[:, 2:]), rtol=1e-5)


def test_diffuse_transmission_is_taken_from_the_body():
    leaf = bn.Brdf("pbr", base_color=0.5, specular=0, diffuse_transmission=0.4, diffuse_transmission_color=COLOR)
    np.testing.assert_allclose(leaf.albedos(VIEWS[3]), [[0.3] * 3, 0.4 * COLOR], rtol=1e-3)
    np.testing.assert_allclose(leaf.evaluate(-VIEWS, VIEWS[1]), 0.4 * COLOR / np.pi + 0 * VIEWS, rtol=1e-4)


@pytest.mark.parametrize("roughness", [0, 0.35])
def test_every_layer_at_once_is_sampled_rightly(roughness):
    layers = {"clearcoat": 0.7, "clearcoat_roughness": roughness, "sheen_color": 0.5, "diffuse_transmission": 0.5}
    brdf = glass("inside", base_color=COLOR, transmission=0.6, metallic=0.2, roughness=roughness, **layers)
    assert all(brdf.check(sweep=False).values())
    np.testing.assert_allclose(brdf.sample(VIEWS, 20_000).weight.mean(axis=1), brdf.albedo(VIEWS), rtol=0.02)


def test_specular_does_not_scale_the_film():
    def fresnel(**values):
        return bn.Brdf("pbr", **values).terms(VIEWS * [-1, -1, 1], VIEWS)["F"]

    np.testing.assert_allclose(fresnel(iridescence=1, specular=0), fresnel(iridescence=1), rtol=1e-5)
    blended = (fresnel(iridescence=1) + 0.2 * reference.schlick(0.04, VIEWS[:, 2:])) / 2
    np.testing.assert_allclose(fresnel(iridescence=0.5, specular=0.2), blended, rtol=1e-4)


def test_dispersion_and_what_the_rasteriser_lets_through(device):
    main = Snippet("""@group(0) var<storage, read_write> found: array<vec4f>;
        @compute @workgroup_size(1) fn main() {
            found[0] = vec4f(ior_at_wavelength(1.6, 0.5, 486.13), ior_at_wavelength(1.6, 0.5, 587.56),
                ior_at_wavelength(1.6, 0.5, 656.27), ior_at_wavelength(1.6, 0.0, 400.0));
            var p = Parameters();
            p.base_color = vec3f(0.81, 0.49, 0.25);
            p.specular_color = vec3f(1.0);
            p.specular = 1.0;
            p.transmission = 0.5;
            found[1] = vec4f(specular_transmittance(p, vec3f(0.0, 0.0, 1.0), Boundary(1.5, true)), model_ior(p));
            found[2] = specular_transmittance(p, vec3f(0.0, 0.0, 1.0), Boundary(1.0 / 1.5, false)).rgbb;
            found[3] = specular_transmittance(p, vec3f(0.8, 0.0, 0.6), Boundary(1.0 / 1.5, false)).rgbb;
        }""")
    buffer = device.buffer(64)
    device.run(device.kernel(assemble(*bn.Brdf("pbr").model.bsdf_parts(), main)), 1, {"found": buffer})
    (blue, yellow, red, plain), thin, solid, trapped = device.read(buffer, np.float32).reshape(4, 4)
    assert (yellow, plain) == pytest.approx((1.6, 1.6), abs=1e-5)
    assert (yellow - 1) / (blue - red) == pytest.approx(20 / 0.5, rel=1e-3)  # the Abbe number
    np.testing.assert_allclose(thin, [*0.48 * COLOR, 1e4], rtol=1e-3)
    np.testing.assert_allclose(solid[:3], 0.48 * np.sqrt(COLOR), rtol=1e-3)
    assert not trapped.any()
