"""What the renderer draws is what the lab evaluates."""

from pathlib import Path

import brdf_reference as reference
import numpy as np

import burnish as bn
from burnish.analysis.directions import direction
from burnish.brdf import load_model


def seen_on_a_floor(material, view, **lighting):
    """The radiance toward `view`, a direction in the floor's own frame: x, −z and y of the world."""
    camera = bn.Camera.orthographic(3 * in_the_world(view), (0, 0, 0), height=0.1)
    scene = bn.Scene([bn.SceneObject(bn.Plane(), material)], **lighting)
    return bn.render(scene, camera, size=4, passes=["radiance"], shadows=False).radiance[2, 2, :3]


def in_the_world(local):
    return np.array([local[0], local[2], -local[1]])


def test_a_lamp_shows_the_value_and_a_copy_shows_the_same(authored):
    values = {"albedo": (0.1, 0.3, 0.5), "f0": 0.5, "mx": 0.5, "my": 0.1}
    light, view = direction(50, 170), direction(30, 5)
    lights = [bn.DirectionalLight(direction=-in_the_world(light), intensity=1)]
    seen = seen_on_a_floor(bn.KurtMaterial(**values), view, lights=lights)
    np.testing.assert_allclose(seen, bn.Brdf("kurt", **values).evaluate(light, view) * light[2], rtol=5e-3)
    copy = authored(load_model("kurt").text).model
    np.testing.assert_array_equal(seen_on_a_floor(bn.Material(copy, **values), view, lights=lights), seen)


def test_another_model_does_not_take_kurts_unset_index():
    assert bn.KurtMaterial().with_model("pbr").ior == 1.5
    assert bn.KurtMaterial(ior=2).with_model("pbr").ior == 2


def test_cook_torrance_takes_half_alpha_for_k_under_an_environment():
    values, view = {"base_color": 1, "metallic": 1, "roughness": 0.5}, direction(65)
    seen = seen_on_a_floor(bn.CookTorranceMaterial(**values), view, environment=bn.Environment.load("white"))
    lights, solid_angles = reference.hemisphere(100, 200)
    expected = (reference.cook_torrance(lights, view, **values, k=0.125) * lights[:, 2:] * solid_angles).sum()
    np.testing.assert_allclose(seen, expected, rtol=0.02)
    assert expected > 1.3 * bn.Brdf("cook-torrance", **values).albedo(view)[0]


def test_the_glass_of_a_copy_of_pbr_shows_what_is_behind():
    released = (Path(__file__).parent / "released" / "pbr.wgsl").read_text("utf-8")
    values, white = {"base_color": 1, "transmission": 1, "roughness": 0.3}, bn.Environment.load("white")
    own, copied, edited = (
        seen_on_a_floor(bn.Material(model, **values), direction(20), environment=white)
        for model in ("pbr", released, released + "const EDITED = true;")
    )
    np.testing.assert_array_equal(copied, own)
    np.testing.assert_allclose([own, edited], 1, atol=0.01)
