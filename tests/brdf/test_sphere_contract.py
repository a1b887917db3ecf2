"""Every model behind the tracer's interface: users' files with and without transmission, and copies of pbr.wgsl."""

import json
from pathlib import Path

import numpy as np
import pytest
from brdf_reference import random_directions

import burnish as bn
from burnish.analysis import curves
from burnish.analysis.directions import direction
from burnish.analysis.probe import Probe
from burnish.analysis.sphere import Sphere
from burnish.brdf import load_model

PBR = load_model("pbr")
RELEASED = (Path(__file__).parent / "released" / "pbr.wgsl").read_text("utf-8")
VIEWS = direction([10, 65], 30)
GLOSSY = """
fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    return Lobes(vec3f(0.1), vec3f(0.5 * d_ggx(half_vector(l, v), 0.03) * v_smith_correlated(l.z, v.z, 0.03)));
}
"""
PAPER = """
struct Parameters {
    fault: i32, // = 0 in [0, 9] unswept
}
fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes { return Lobes(vec3f(0.5 / PI), vec3f()); }
fn bsdf(p: Parameters, l: vec3f, v: vec3f, boundary: Boundary) -> Lobes {
    var behind = select(0.3, 0.4, p.fault == 1 && boundary.thin) - f32(p.fault == 2);
    behind /= select(1.0, f32(l.z < -0.1), p.fault == 3);
    return Lobes(vec3f(select(behind, 0.5, l.z > 0.0) / PI), vec3f());
}
fn delta_lobes(p: Parameters, v: vec3f, boundary: Boundary) -> DeltaLobes {
    return DeltaLobes(vec3f(0.05), vec3f(select(0.15, 0.25, p.fault == 4)), 0.8);
}
"""
PAPER_SAMPLER = """
fn sample_sphere(p: Parameters, v: vec3f, boundary: Boundary, u: vec3f) -> vec3f {
    return select(sample_cosine(u.xy), flipped(sample_cosine(u.xy)), u.z < select(0.5, 0.47, p.fault == 5));
}
fn pdf_sphere(p: Parameters, l: vec3f, v: vec3f, boundary: Boundary) -> f32 { return 0.5 * abs(l.z) / PI; }
"""


@pytest.mark.parametrize(
    "model", ["lambert", "phong", "blinn-phong", "cook-torrance", "kurt", GLOSSY], ids=lambda text: text.strip()[:7]
)
def test_a_model_that_only_reflects_is_traced_by_its_brdf(model):
    brdf = bn.Brdf(model)
    sphere = Sphere(Probe(brdf.model, [brdf.parameters]), 0, 0, VIEWS[:, None])
    lights, density, weights = sphere.samples(np.random.default_rng(0).random((2, 40_000, 3)))
    assert not brdf.model.transmits and (lights[..., 2] > 0).all() and np.isfinite(density).all()
    np.testing.assert_allclose(weights.mean(axis=1), brdf.albedo(VIEWS), rtol=0.02)
    lights = random_directions(0, 50)
    np.testing.assert_allclose(sphere.values(lights)[0].sum(axis=2), brdf.evaluate(lights, VIEWS[:, None]), rtol=1e-4)


def test_a_model_that_transmits_needs_no_sampler():
    paper = bn.Brdf(PAPER)
    np.testing.assert_allclose(paper.albedos(VIEWS)[..., 0], [[0.55, 0.45]] * 2, rtol=1e-3)
    lights, _, weights = paper.sample(VIEWS, 40_000)
    np.testing.assert_allclose((weights[..., 0] * (lights[..., 2] < 0)).mean(axis=1), 0.45, rtol=0.03)


@pytest.mark.parametrize(
    ("fault", "laws"),
    [(0, set()), (1, {"energy"}), (2, {"non_negative"}), (3, {"finite", "energy"}), (4, {"energy"}), (5, {"sampling"})],
)
def test_faults_on_the_far_side_are_found(fault, laws):
    verdicts = bn.Brdf(PAPER + PAPER_SAMPLER, fault=fault).check()
    assert {law for law, verdict in verdicts.items() if not verdict} == laws
    if fault == 1:
        assert "--boundary thin" in str(verdicts)
        assert verdicts["energy"].worst == pytest.approx(1.1, abs=1e-3)


def test_older_files_keep_helpers_that_have_the_new_names():
    helpers = """
        struct Boundary { x: f32 }
        fn bsdf(p: Parameters, l: vec3f, v: vec3f, b: Boundary) -> Lobes { return Lobes(vec3f(b.x), vec3f()); }
        fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes { return bsdf(p, l, v, Boundary(0.25)); }
    """
    assert not load_model(helpers).transmits
    assert bn.Brdf(helpers).evaluate(*VIEWS)[0] == 0.25
    assert not load_model(GLOSSY + "fn transmittance(p: Parameters) -> f32 { return 1.0; }").defines("transmittance")
    with pytest.raises(bn.BurnishError, match=r"<text>:5: write it as `fn bsdf"):
        load_model(GLOSSY + "fn bsdf(p: Parameters, b: Boundary) -> Lobes { return Lobes(); }")


@pytest.mark.parametrize("text", [PBR.text, RELEASED], ids=["current", "released"])
def test_a_copy_of_pbr_is_pbr(authored, text):
    retyped = "\ufeff/* Mine. */" + text.replace("= 0.5 in", "= 0.3 in").replace("    ", "\t").replace("\n", "\r\n")
    copy = authored(retyped).model
    assert copy.is_pbr and copy.bsdf_parts() == PBR.bsdf_parts()
    assert copy.struct.fields == PBR.struct.fields and copy.parameters["roughness"].default == 0.3


def test_an_edited_copy_shows_its_edit_and_still_transmits():
    edited = RELEASED.replace("    return lobes;", "    return Lobes(0.5 * lobes.diffuse, lobes.specular);")
    assert not load_model(edited).is_pbr
    values = {"base_color": 1, "transmission": 0.5, "roughness": 0.3}
    ours, theirs = (bn.Brdf(model, **values).at_boundary("outside") for model in (PBR, edited))
    lights = np.concatenate([random_directions(0, 50), -random_directions(1, 50)])
    before, after = ours.terms(lights, VIEWS[1]), theirs.terms(lights, VIEWS[1])
    np.testing.assert_allclose(after["specular"], before["specular"], rtol=1e-4, atol=1e-7)
    np.testing.assert_allclose(after["diffuse"], before["diffuse"] / 2, rtol=1e-4)
    weights = theirs.sample(VIEWS[0], 20_000).weight
    assert weights.mean() == pytest.approx(1 - 0.96 / 4, abs=0.01)


def test_the_commands_cover_the_whole_sphere(cli, tmp_path):
    glass = "pbr:transmission=1:base_color=1"
    energy = json.loads(cli("brdf", "check", glass, "--no-sweep", "--json").out)["energy"]
    assert (energy["worst"], energy["loss"]) == pytest.approx((1, 0), abs=0.005)
    done = cli("brdf", "eval", f"{glass}:roughness=0", "--light", "0,0,-1", "--view", "0,0,1", "--boundary", "Inside")
    assert "passed    0.96 0.96 0.96" in done.out and "Nothing" not in done.out
    done = cli("brdf", "plot", f"{glass}:roughness=0", "--kind", "polar", "--incidence", "0", "-o", tmp_path / "p.svg")
    assert done.status == 0 and "96.0%" in (tmp_path / "p.svg").read_text("utf-8")

    angles, values = curves.far_slice(bn.Brdf("pbr", transmission=1, roughness=0.1).at_boundary("outside"), 45)
    assert 180 - angles[values[:, 0].argmax()] == pytest.approx(28.1255, abs=0.05)  # Snell's angle
