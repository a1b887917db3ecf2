"""The shipped WGSL against the formulas."""

import itertools

import brdf_reference as reference
import numpy as np
import pytest
from brdf_reference import random_directions, unit

import burnish as bn
from burnish.analysis.directions import direction
from burnish.brdf import BUILT_IN, load_model

COLOR = (0.9, 0.5, 0.1)
VIEWS = random_directions(1, 600)
# Half of the lights lie near the mirror direction, at every scale, so that highlights are tested too.
_JITTER = random_directions(2, 300) * np.geomspace(1e-4, 0.3, 300)[:, None]
LIGHTS = np.concatenate([random_directions(3, 300), unit(VIEWS[300:] * [-1, -1, 1] + _JITTER)])


def assert_matches(name, formula, rtol=1e-3, **values):
    got = bn.Brdf(name, **values).evaluate(LIGHTS, VIEWS)
    np.testing.assert_allclose(got, formula(LIGHTS, VIEWS, **values), rtol=rtol, atol=1e-5, err_msg=str(values))


def test_lambert():
    assert_matches("lambert", reference.lambert, albedo=COLOR)


@pytest.mark.parametrize(("name", "formula"), [("phong", reference.phong), ("blinn-phong", reference.blinn_phong)])
def test_phong_models(name, formula):
    for shininess, normalized in itertools.product([1, 32, 2000, 100_000], [False, True]):
        assert_matches(
            name, formula, albedo=COLOR, specular=(0.1, 0.2, 0.3), shininess=shininess, normalized=normalized
        )


def test_cook_torrance_with_every_choice_of_terms():
    choices = [load_model("cook-torrance").parameters[term].choices for term in "dgf"]
    assert [len(names) for names in choices] == [3, 6, 3]
    for d, g, f in itertools.product(*choices):
        for roughness, metallic in ((0.04, 1), (0.3, 0), (0.9, 0.4)):
            values = {"base_color": COLOR, "metallic": metallic, "roughness": roughness, "d": d, "g": g, "f": f}
            assert_matches("cook-torrance", reference.cook_torrance, rtol=4e-3, **values)


def test_cook_torrance_defaults_to_ggx_and_schlick():
    values = {"base_color": COLOR, "metallic": 0.5, "roughness": 0.5}
    assert_matches("cook-torrance", reference.cook_torrance, **values)


@pytest.mark.parametrize("visibility", ["power", "max"])
def test_kurt(visibility):
    for mx, my, exponent in ((0.3, 0.3, 0.5), (0.05, 0.6, 0), (1, 0.01, 1)):
        values = {"albedo": COLOR, "f0": (0.1, 0.5, 1), "mx": mx, "my": my, "exponent": exponent}
        assert_matches("kurt", reference.kurt, visibility=visibility, **values)


def test_kurt_takes_an_index_of_refraction():
    by_index, by_reflectance = bn.Brdf("kurt", ior=2), bn.Brdf("kurt", f0=1 / 9)
    np.testing.assert_allclose(by_index.evaluate(LIGHTS, VIEWS), by_reflectance.evaluate(LIGHTS, VIEWS), rtol=1e-4)


def test_terms_multiply_to_the_specular_lobe():
    for name in ("cook-torrance", "kurt"):
        terms = bn.Brdf(name).terms(LIGHTS, VIEWS)
        product = (terms["D"] * terms["G"] / (4 * LIGHTS[:, 2] * VIEWS[:, 2]))[:, None] * terms["F"]
        np.testing.assert_allclose(terms["specular"], product, rtol=1e-4, atol=1e-9)


@pytest.mark.parametrize("name", BUILT_IN)
def test_samples_average_to_the_albedo(name):
    brdf, views = bn.Brdf(name), direction([10, 70], 30)
    samples = brdf.sample(views, 20_000)
    assert samples.light.shape == samples.weight.shape == (2, 20_000, 3)
    np.testing.assert_allclose(samples.weight.mean(axis=1), brdf.albedo(views), rtol=0.02)


@pytest.mark.parametrize("name", BUILT_IN)
def test_formulas_can_be_typeset(name):
    parser = pytest.importorskip("matplotlib.mathtext").MathTextParser("path")
    model = load_model(name)
    assert model.description
    assert all(parser.parse(f"${formula}$").width > 0 for formula in model.formulas)


def test_directions_broadcast_and_need_no_unit_length():
    brdf = bn.Brdf("phong")
    grid = brdf.evaluate(5 * LIGHTS[:4, None], VIEWS[:7])
    assert grid.shape == (4, 7, 3)
    np.testing.assert_allclose(grid[2, 5], brdf.evaluate(LIGHTS[2], VIEWS[5]), rtol=1e-5)
    assert brdf.evaluate(np.empty((0, 3)), (0, 0, 1)).shape == (0, 3)


def test_long_arrays_are_evaluated_to_their_end():
    values = bn.Brdf("phong").evaluate(np.tile(LIGHTS, (500, 1, 1)), VIEWS)
    assert (values == values[0]).all()


def test_nothing_is_reflected_under_the_horizon():
    assert not bn.Brdf("phong").evaluate([(0, 1, -1), (1, 0, 0), (0, 0, 1)], [(0, 0, 1), (0, 0, 1), (1, 0, -1)]).any()


def test_a_new_value_compiles_nothing(device, monkeypatch):
    bn.Brdf("cook-torrance").check(sweep=False)
    monkeypatch.delattr(type(device), "kernel")
    assert bn.Brdf("cook-torrance", roughness=0.77, d="blinn").check(sweep=False)["distribution"].holds


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: bn.Brdf("fong"), "Did you mean 'phong'.*lambert"),
        (lambda: bn.Brdf("phong", shine=3), "albedo, specular, shininess, normalized"),
        (lambda: bn.Brdf("cook-torrance", roughness=2), "from 0 to 1"),
        (lambda: bn.Brdf("cook-torrance", d="gauss"), "ggx, beckmann, blinn"),
        (lambda: bn.Brdf("phong").evaluate((0, 0, 0), (0, 0, 1)), "light must be a finite, non-zero"),
        (lambda: bn.Brdf("phong").evaluate((0, 0, 1), (0, np.nan, 1)), "view must be a finite"),
        (lambda: bn.Brdf("phong").evaluate((0, 1), (0, 0, 1)), "three numbers"),
        (lambda: bn.Brdf("phong").evaluate(LIGHTS[:2], VIEWS[:3]), "do not broadcast"),
        (lambda: bn.Brdf("phong").albedo((1, 0, -1)), "above the surface"),
        (lambda: bn.Brdf("phong").sample((0, 0, 1), -1), "count must be"),
    ],
)
def test_mistakes_say_what_is_allowed(mistake, words):
    with pytest.raises(bn.BurnishError, match=words):
        mistake()
