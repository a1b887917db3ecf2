"""Light between surfaces, against answers that can be worked out by hand."""

import numpy as np
import pytest
from simple_scenes import matte, scene_of
from traced_scenes import WHITE, assert_mean, chalk, glass, patchy_sky, traced

import burnish as bn

PLACES = [(1, 0), (1e-3, 0), (1e4, 0), (1, 3e6)]  # a scale, and a distance from the origin


def inside(scale=1, far=0):
    return bn.Camera.look_at(np.array([0.1, 0.05, 0.2]) * scale + far, np.array([-1, -0.8, -1]) * scale + far, fov=100)


@pytest.mark.parametrize(("scale", "far"), PLACES)
def test_a_glowing_shell_sums_every_bounce_at_any_scale_and_place(scale, far):
    albedo = np.array([0.2, 0.5, 0.6])
    shell = (
        bn.Box(),
        matte(albedo, emissive=1, double_sided=True),
        bn.transform((far,) * 3, (10, 20, 30), np.array([1, 2, 1.5]) * scale),
    )
    picture = traced(scene_of(shell), inside(scale, far), samples=96, bounces=40)
    assert_mean(picture[..., :3], 1 / (1 - albedo), within=0.015)
    assert (picture[..., 3] == 1).all()


@pytest.mark.parametrize("bounces", [0, 1, 2])
def test_bounces_count_the_times_that_light_scatters(bounces):
    scene = scene_of((bn.Sphere(1, 12), matte(0.5, emissive=1, double_sided=True)))
    assert_mean(traced(scene, inside(), bounces=bounces)[..., :3], 2 - 0.5**bounces)


def crowd(material):
    """Coarse, smooth-shaded balls and boxes that touch each other and a floor."""
    balls = [(bn.Sphere(0.4, 10), material, (x, -0.2, z)) for x in (-0.8, 0, 0.8) for z in (-0.4, 0.4)]
    boxes = [(bn.Box((0.8, 0.5, 0.8)), material, (x, 0.45, 0)) for x in (-0.4, 0.4)]
    return scene_of(
        *balls,
        *boxes,
        (bn.Box((3, 0.1, 3)), glass(transmission=0), (0, -0.65, 0)),
        (bn.Box(0.01), glass(), (9, 9, 9)),
        environment=WHITE,
    )


@pytest.mark.parametrize(
    ("material", "within"),
    [
        (chalk(), 0.01),
        (bn.PbrMaterial(base_color=1, roughness=0.4), 0.01),
        (bn.PbrMaterial(base_color=1, metallic=1, roughness=0), 0.01),
        (bn.PbrMaterial(base_color=1, metallic=1, roughness=0.7), 0.01),
        (glass(), 0.01),
        (glass(roughness=0.4), 0.02),
        (glass(roughness=0.4, thickness=0), 0.02),
    ],
    ids=["matte", "plastic", "mirror", "rough metal", "glass", "rough glass", "thin rough glass"],
)
def test_a_white_crowd_vanishes_in_the_furnace(material, within):
    picture = traced(crowd(material), bn.Camera.look_at((1, 2, 3), fov=30), bounces=200)
    assert abs(picture[..., :3].sum() / picture[..., 3].sum() / 3 - 1) < within


def test_steep_bumps_lose_no_light_and_let_none_through():
    bumps = np.random.default_rng(0).uniform(0.1, 0.9, (8, 8, 3))
    bumps[..., 2] = 0.9
    material = matte(normal_map=bumps, double_sided=True)
    assert_mean(
        traced(scene_of((bn.Plane(50), material), environment=WHITE), bn.Camera.look_at((0, 1, 2), fov=10))[..., :3], 1
    )
    assert traced(scene_of((bn.Box(), material), environment=WHITE), inside())[..., :3].max() == 0


@pytest.mark.parametrize(("scale", "far"), PLACES)
def test_a_sealed_room_is_exactly_black(scale, far):
    """Its walls are separate sheets, and a coarse ball and a glass block stand in them."""
    scene, room = bn.Scene(environment=patchy_sky()), bn.transform((far,) * 3, (5, 25, 10), scale)
    for turn in [(0, 0, 0), (180, 0, 0), (90, 0, 0), (-90, 0, 0), (0, 0, 90), (0, 0, -90)]:
        scene.add(bn.Plane(2), chalk(0.9), room @ bn.transform(rotate=turn) @ bn.transform((0, -1, 0)))
    scene.add(bn.Sphere(0.5, 6), chalk(), room @ bn.transform((-0.7, -0.7, -0.2)))
    scene.add(bn.Box(0.5), glass(), room @ bn.transform((0, -0.75, -0.75)))
    scene.add(bn.Plane(), chalk(0, emissive=50, double_sided=True), room @ bn.transform((0, 1.01, 0)))
    scene.add(bn.DirectionalLight(direction=(0.3, 1, 0.2), intensity=100, radius=1))
    scene.add(bn.AreaLight((room @ (0, -1.01, 0, 1))[:3], (0, 1, 0), size=scale / 100))
    picture = traced(scene, inside(scale, far), samples=16)
    assert picture[..., :3].max() == 0
    assert picture[..., 3].min() == 1
