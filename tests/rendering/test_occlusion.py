"""Blocked and bounced environment light, against form factors that have a closed form."""

import numpy as np
import pytest
from simple_scenes import ABOVE, matte, quad, radiance, scene_of

import burnish as bn
from burnish.rendering.raster.probes import Probes

WHITE = bn.Environment(np.ones((8, 16, 3)))
ALONG_X = (np.arange(64) + 0.5) / 16 - 2  # the pixels of a row, seen from ABOVE


def share_hidden_by_a_ball(radius, height):
    return radius**2 * height / np.hypot(ALONG_X, height) ** 3


def floor_under(ball, scale=1, floor=None, **options):
    """A row of the floor, seen from between it and a ball of radius 0.8 that hangs 1.2 above it."""
    parts = (bn.Plane(40 * scale), floor or matte()), (bn.Sphere(0.8 * scale), ball, (0, 1.2 * scale, 0))
    camera = bn.Camera.orthographic((0, 0.2 * scale, 0), height=4 * scale)
    return radiance(scene_of(*parts, environment=WHITE), camera, 64, **options)[32, :, :3]


@pytest.mark.parametrize(("scale", "quality"), [(1e-3, "default"), (1, "default"), (1e3, "default"), (1, "high")])
def test_a_black_ball_takes_its_form_factor_from_the_floor(scale, quality):
    row = floor_under(matte(0), scale, quality=quality)[:, 0]
    np.testing.assert_allclose(row, 1 - share_hidden_by_a_ball(0.8, 1.2), atol=0.025)


def test_a_glowing_ball_lights_the_floor_by_its_form_factor():
    row = floor_under(matte(0, emissive=(3, 1, 0)))
    expected = 1 + np.outer(share_hidden_by_a_ball(0.8, 1.2), (2, 0, -1))
    np.testing.assert_allclose(row, expected, atol=0.05)


def test_a_red_ball_bounces_red_and_blocks_the_rest():
    red, green, _ = floor_under(matte((1, 0, 0)))[32]
    assert red == pytest.approx(1, abs=0.03) and green == pytest.approx(1 - (0.8 / 1.2) ** 2, abs=0.025)


def test_a_long_wall_hides_what_the_formula_for_a_strip_says():
    wall = (bn.Box((0.1, 1, 16)), matte(0), (-2.05, 0.5, 0))
    row = radiance(scene_of((bn.Plane(60), matte()), wall, environment=WHITE), ABOVE, 64)[32, :, 0]
    away = ALONG_X + 2
    np.testing.assert_allclose(row[3:], 0.5 + 0.5 * (away / np.hypot(away, 1))[3:], atol=0.035)


@pytest.mark.parametrize("shadows", [{"shadows": False}, {"quality": "draft"}])
def test_occlusion_can_be_turned_off(shadows):
    np.testing.assert_allclose(floor_under(matte(0), **shadows), 1, atol=2e-3)


@pytest.mark.parametrize("material", [matte(), bn.PbrMaterial(base_color=1, metallic=1, roughness=0.4)])
def test_white_objects_that_crowd_each_other_vanish_in_the_furnace(material):
    balls = [(bn.Sphere(0.5), material, (x, 0.5, z)) for x in (-0.5, 0.5) for z in (-0.5, 0.5)]
    scene = scene_of((bn.Plane(6), material), (bn.Torus(), material, (0, 1.1, 0)), *balls, environment=WHITE)
    seen = radiance(scene, bn.Camera.look_at((2, 2, 3), (0, 0.4, 0)), 64)
    errors = np.abs(seen[..., 0] - seen[..., 3])[seen[..., 3] > 0]
    assert np.quantile(errors, 0.98) < 0.02 and errors.max() < 0.06  # the worst lie where objects touch


@pytest.mark.parametrize("shape", [bn.Sphere(1), bn.Sphere(1, 8), bn.Box(), bn.Cylinder(), bn.Cone()])
def test_a_convex_shape_does_not_shade_itself(shape):
    scene, camera = scene_of((shape, matte(0.2)), environment=WHITE), bn.Camera.look_at((2, 2, 3), (0, 0, 0))
    np.testing.assert_allclose(radiance(scene, camera), radiance(scene, camera, shadows=False), atol=2e-3)


def test_a_mirror_shows_the_dark_floor_below_it_and_the_sky_above():
    mirror = bn.PbrMaterial(base_color=1, metallic=1, roughness=0.1)
    scene = scene_of((bn.Plane(400), matte(0), (0, -1, 0)), (bn.Sphere(0.9), mirror), environment=WHITE)
    column = radiance(scene, size=32)[:, 16, 0]
    assert column[6:11].min() > 0.9 and column[21:26].max() < 0.1


def test_an_occlusion_map_counts_only_where_it_is_darker_than_the_geometry():
    grey = bn.Texture(np.full((1, 1, 3), 204, np.uint8))
    row = floor_under(matte(0), floor=matte(occlusion_map=grey))[:, 0]
    np.testing.assert_allclose(row, np.minimum(1 - share_hidden_by_a_ball(0.8, 1.2), 0.8), atol=0.025)


def test_each_side_of_a_sheet_has_its_own_light():
    sheet, lid = (quad(), matte(double_sided=True)), (quad(-9, 9, -9, 9, z=-0.5), matte(0, double_sided=True))
    scene = scene_of(sheet, lid, environment=WHITE)
    from_behind = bn.Camera.orthographic((0, 0, -0.25), (0, 0, 0), height=0.1)
    assert radiance(scene, size=3)[1, 1, 0] == pytest.approx(1, abs=0.01)
    assert radiance(scene, from_behind, 3)[1, 1, 0] < 0.03


def test_a_hemisphere_light_adds_the_same_with_and_without_an_environment():
    parts = (bn.Plane(6), matte(0.8)), (bn.Sphere(0.5), matte(0.8), (0, 0.5, 0))
    both, sky, hemisphere = (
        radiance(scene_of(*parts, *lights, environment=environment), ABOVE)[..., :3]
        for lights, environment in (([bn.HemisphereLight()], WHITE), ([], WHITE), ([bn.HemisphereLight()], None))
    )
    np.testing.assert_allclose(both, sky + hemisphere, atol=1e-4)


def test_the_bake_serves_every_view_until_the_scene_changes(monkeypatch):
    bakes, bake = [], Probes._bake
    monkeypatch.setattr(Probes, "_bake", lambda *given: bakes.append(1) or bake(*given))
    scene = scene_of((bn.Plane(6), matte()), (bn.Box(), matte(0), (-1, 0.5, 0)), environment=WHITE)
    first, *_ = (radiance(scene, camera) for camera in (ABOVE, *bn.orbit(scene, 3)))
    assert len(bakes) == 1
    scene.objects[1].transform = (1, 0.5, 0)
    np.testing.assert_allclose(radiance(scene, ABOVE)[:, ::-1], first, atol=0.06)
    assert len(bakes) == 2
