"""`burnish brdf`, and the arrays behind its plots."""

import json
from xml.etree import ElementTree

import brdf_reference as reference
import numpy as np
import pytest

import burnish as bn
from burnish.analysis import curves
from burnish.brdf import BUILT_IN
from burnish.images import read_image

UP = ("--light", "0,0,1", "--view", "0,0,1")


def test_list(cli):
    listed = json.loads(cli("brdf", "list", "--json").out)
    assert tuple(listed) == BUILT_IN
    assert listed["lambert"]["parameters"]["albedo"]["range"] == [0, 1]
    assert "one of ggx, beckmann, blinn" in cli("brdf", "list").out


def test_eval_prints_the_value_with_its_terms(cli):
    settings = ("--set", "base_color=0.5", "--set", "roughness = 0.4", "--set", "g=Kelemen")
    done = cli("brdf", "eval", "Cook-Torrance", "--light", "-3,0,4", "--view", "1, 0, 1", *settings, "--json")
    printed = json.loads(done.out)
    l, v = np.array([-0.6, 0, 0.8]), reference.unit(np.array([1.0, 0, 1]))
    expected = reference.cook_torrance(l, v, 0.5, 0, 0.4, g="kelemen")
    assert printed["value"] == pytest.approx([expected[0]] * 3, rel=1e-4)
    assert printed["specular"][0] == pytest.approx(
        printed["D"] * printed["G"] * printed["F"][0] / (4 * l[2] * v[2]), 1e-4
    )
    assert cli("brdf", "eval", "lambert:albedo=1,0,0", *UP).out.split()[:4] == ["value", "0.31831", "0", "0"]


def test_check_exits_with_the_verdict(cli):
    assert cli("brdf", "check", "lambert").status == 0
    done = cli("brdf", "check", "phong", "--no-sweep")
    assert done.status == 1
    assert "reciprocity   BROKEN" in done.out
    assert "--set shininess=32" in done.out


def test_values_that_are_not_finite_leave_strict_json_and_empty_plots(cli, authored, tmp_path):
    brdf = authored("fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes { return Lobes(log(-l.zzz), vec3f()); }")
    verdicts = json.loads(cli("brdf", "check", brdf.model.path, "--json").out, parse_constant=pytest.fail)
    assert (verdicts["finite"]["holds"], verdicts["finite"]["worst"]) == (False, None)
    done = cli("brdf", "plot", brdf.model.path, "--kind", "polar,cartesian", "--log", "-o", tmp_path / "plot.pdf")
    assert (done.status, done.err) == (0, "")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("eval", "ward", *UP), "lambert, phong, blinn-phong"),
        (("eval", "phong", "--light", "0,0,0", "--view", "0,0,1"), "--light must be a finite, non-zero"),
        (("eval", "phong", "--light", "1", "--view", "0,0,1"), "three numbers"),
        (("eval", "phong", *UP, "--set", "shininess"), "NAME=VALUE"),
        (("check", "phong", "--set", "roughness=1"), "albedo, specular, shininess"),
        (("check", "kurt", "--set", "mx=-1"), "from 0.001 to 2"),
        (("plot", "phong", "-o", "plot.gif"), ".png, .svg"),
        (("plot", "phong", "--kind", "pie"), "polar, cartesian"),
        (("plot", "phong", "--kind", "d"), "term_d"),
        (("plot", "phong", "--incidence", "120"), "from 0 to 89"),
        (("fit", "absent.binary"), "cannot read"),
    ],
)
def test_mistakes(cli, words, message):
    done = cli("brdf", *words)
    assert (done.status, done.out) == (1, "")
    assert message in done.err


def test_every_kind_of_plot_overlaid(cli, tmp_path):
    models = ("cook-torrance:d=ggx", "cook-torrance:d=blinn")
    done = cli("brdf", "plot", *models, "--set", "roughness=0.3", "-o", tmp_path / "plot.svg")
    assert (done.status, done.err) == (0, "")
    text = (tmp_path / "plot.svg").read_text()
    assert ElementTree.fromstring(text).tag.endswith("svg")
    for words in (
        "(d=blinn)",
        "Polar",
        "Slice",
        "albedo",
        "normals",
        "Masking",
        "Fresnel",
        "Lobe",
        "slice at",
        "sphere",
    ):
        assert words in text


def test_side_by_side_has_a_column_for_each_model(cli, tmp_path):
    models = ("lambert:albedo=1,0,0", "lambert:albedo=0,0,1")
    assert (
        cli(
            "brdf", "plot", *models, "--kind", "sphere,cartesian", "--side-by-side", "--log", "-o", tmp_path / "p.png"
        ).status
        == 0
    )
    left, right = (half.mean(axis=(0, 1)) for half in np.split(read_image(tmp_path / "p.png"), 2, axis=1))
    assert left[0] > left[2] + 10
    assert right[2] > right[0] + 10


def test_curves_hit_the_peak_of_a_narrow_lobe():
    brdf = bn.Brdf("phong", albedo=0, specular=1, shininess=100_000, normalized=True)
    angles, values = curves.incidence_slice(brdf, 37.3, 20)
    assert angles[values[:, 0].argmax()] == 37.3
    assert values.max() == pytest.approx(100_002 / (2 * np.pi), rel=1e-3)
    assert curves.lobe(brdf, 37.3, 20)[1].max() == pytest.approx(values.max(), rel=1e-3)


def test_term_curves_and_the_half_difference_slice():
    brdf = bn.Brdf("cook-torrance", base_color=0.5, metallic=1, g="implicit")
    angles, fresnel = curves.term_curve(brdf, "F")
    cosines = np.cos(np.radians(angles))
    np.testing.assert_allclose(fresnel[:, 0], reference.schlick(0.5, cosines), rtol=1e-4)
    np.testing.assert_allclose(curves.term_curve(brdf, "G")[1][:, 0], cosines**2, rtol=1e-4)
    assert curves.term_curve(brdf, "D")[1][0, 0] == pytest.approx(16 / np.pi)
    picture = curves.half_difference_slice(brdf)[..., 0]  # with this G, the value is D(θh) F(θd) / 4
    assert picture[0, 0] == pytest.approx(2 / np.pi, rel=1e-3)
    assert picture[-1, 0] == pytest.approx(4 / np.pi, rel=0.02)


def test_a_white_sphere_shows_one_where_it_faces_the_light():
    picture = curves.lit_sphere(bn.Brdf("lambert", albedo=1), 45, size=100)
    assert picture[25, 25] == pytest.approx([1, 1, 1, 1], abs=1e-3)
