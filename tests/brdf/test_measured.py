"""MERL files, synthesised to the format's description, and fits to them."""

import json
import pickle

import brdf_reference as reference
import numpy as np
import pytest

import burnish as bn
from burnish.analysis.probe import Probe
from burnish.analysis.sphere import Sphere
from burnish.brdf import load_model

VALUES = {"base_color": (0.6, 0.3, 0.1), "metallic": 0.3, "roughness": 0.35, "g": "kelemen"}
HEADER = np.array([90, 90, 180], "<i4").tobytes()
SCALES = np.array([1, 1.15, 1.66]) / 1500


def cell_centres(i, j, k):
    """The light and view of a cell: the difference vector, tilted about Y by θh."""
    theta_h, theta_d, phi_d = np.radians((i + 0.5) ** 2 / 90), np.radians(j + 0.5), np.radians(k + 0.5)
    x, y, z = np.sin(theta_d) * np.cos(phi_d), np.sin(theta_d) * np.sin(phi_d), np.cos(theta_d)
    c, s = np.cos(theta_h), np.sin(theta_h)
    return [np.stack(np.broadcast_arrays(c * a * x + s * z, a * y, c * z - s * a * x), axis=-1) for a in (1, -1)]


def write_merl(path, values):
    path.write_bytes(HEADER + np.moveaxis(values / SCALES, -1, 0).astype("<f8").tobytes())
    return path


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    l, v = cell_centres(*np.ogrid[:90, :90, :180])
    above = np.minimum(l[..., 2:], v[..., 2:]) > 0
    with np.errstate(all="ignore"):
        values = np.where(above, reference.cook_torrance(l, v, **VALUES), -1)
    return write_merl(tmp_path_factory.mktemp("merl") / "Paint.BINARY", values)


def test_each_cell_is_where_the_format_says(tmp_path):
    values = np.random.default_rng(0).uniform(0.5, 1, (90, 90, 180, 3))
    cells = np.random.default_rng(1).integers((3, 1, 0), (55, 50, 180), (500, 3)).T
    l, v = cell_centres(*cells)
    brdf = bn.Brdf(write_merl(tmp_path / "noise.binary", values))
    np.testing.assert_allclose(brdf.evaluate(l, v), values[tuple(cells)], atol=0.01)
    np.testing.assert_allclose(brdf.evaluate(v, l), values[tuple(cells)], atol=0.01)


def test_values_between_cells(measured):
    l, v = reference.random_directions(0, 2000, 0.15), reference.random_directions(1, 2000, 0.15)
    np.testing.assert_allclose(bn.Brdf(measured).evaluate(l, v), reference.cook_torrance(l, v, **VALUES), rtol=0.01)


def test_the_tracers_samples_average_to_the_albedo(measured):
    brdf, view = bn.Brdf(measured), np.array([0.6, 0, 0.8])
    weights = Sphere(Probe(brdf.model, [{}]), 0, 0, view).samples(np.random.default_rng(0).random((40_000, 3)))[2]
    np.testing.assert_allclose(weights.mean(axis=0), brdf.albedo(view), rtol=0.02)


def test_check_and_plot(measured, cli, tmp_path):
    verdicts = json.loads(cli("brdf", "check", measured, "--json").out)
    assert {law: verdict["holds"] for law, verdict in verdicts.items()} == dict.fromkeys(
        ["finite", "non_negative", "reciprocity", "energy", "sampling"], True
    )
    assert cli("brdf", "plot", measured, "--kind", "polar", "-o", tmp_path / "plot.png").status == 0


def test_fit_finds_the_numbers_and_the_terms(measured, cli):
    found = json.loads(cli("brdf", "fit", measured, "--model", "cook-torrance", "--json").out)
    assert found["error"] < 0.005
    assert [found["parameters"][term] for term in "dgf"] == ["ggx", "kelemen", "schlick"]
    for name in ("base_color", "metallic", "roughness"):
        assert found["parameters"][name] == pytest.approx(VALUES[name], abs=0.005)


def test_fit_keeps_what_is_set(measured):
    fit = bn.Brdf("cook-torrance", metallic=0, d="beckmann", g="implicit", f="none").fit(measured)
    assert fit.brdf.parameters["metallic"] == 0
    assert fit.brdf.parameters["d"] == "beckmann"
    assert fit.error > 0.02


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("phong", {"albedo": 0.2, "specular": 0.6, "shininess": 900, "normalized": True}),
        ("kurt", {"albedo": 0.1, "f0": 0.7, "mx": 0.08, "my": 0.4, "exponent": 0.6}),
        ("pbr", {"base_color": 0.9, "metallic": 1, "roughness": 0.15}),
    ],
)
def test_fit_recovers_a_model_from_its_own_values(name, values):
    found = bn.Brdf(name).fit(bn.Brdf(name, **values)).brdf.parameters
    for key, value in values.items():
        np.testing.assert_allclose(found[key], value, rtol=0.01, err_msg=key)


def test_fit_changes_several_choices_at_once():
    target = bn.Brdf("cook-torrance", base_color=(0.9, 0.6, 0.3), metallic=0.5, roughness=0.8, d="blinn", g="smith")
    assert bn.Brdf("cook-torrance", d="blinn").fit(target).error < 1e-4


def test_a_measurement_pickles_and_compares_by_its_data(measured):
    model = load_model(measured)
    assert load_model(measured) is model
    assert {pickle.loads(pickle.dumps(model))} == {model}
    assert type(model)(model.name, model.text, data=model.data * 2) != model


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[:1000], "cut short: it has 1,000 of a MERL file's 34,992,012 bytes"),
        (lambda data: b"", "cut short"),
        (lambda data: data + b"\0", "longer than"),
        (lambda data: b"<html>" + data[6:], "not a MERL file"),
        (lambda data: data[:-8] + np.float64("nan").tobytes(), "not finite"),
    ],
)
def test_damaged_files(measured, tmp_path, damage, words):
    path = tmp_path / "bad.binary"
    path.write_bytes(damage(measured.read_bytes()))
    with pytest.raises(bn.BurnishError, match=words):
        bn.Brdf(path)
    path.unlink()


def test_a_measurement_renders_as_the_model_that_made_it(measured):
    def picture(material):
        scene = bn.Scene([bn.SceneObject(bn.Sphere(), material)], lights=[bn.DirectionalLight()])
        return bn.render(scene, size=32, passes=["radiance"], shadows=False).radiance

    expected = picture(bn.CookTorranceMaterial(**VALUES))
    assert expected[..., :3].max() > 1
    np.testing.assert_allclose(picture(bn.Material(measured)), expected, rtol=0.02, atol=0.005)
