"""The rasteriser's mirrors, glass and caustics, against the laws of Snell, Fresnel and Beer."""

import numpy as np
import pytest
from simple_scenes import FRONT, centroid, matte, quad, radiance, scene_of, unlit

import burnish as bn

WHITE = bn.Environment(np.ones((8, 16, 3)))
MIRROR = bn.PbrMaterial(base_color=1, metallic=1, roughness=0)
THROUGH_A_FACE = 0.96
OVERHEAD = bn.DirectionalLight(direction=(0, -1, 0), intensity=np.pi)
LOW_OVER_THE_FLOOR = bn.Camera.orthographic((0, 0.1, 0), height=4)


def glass(**settings):
    return bn.PbrMaterial(**{"base_color": 1, "transmission": 1, "roughness": 0, "thickness": 1} | settings)


def test_a_mirror_shows_an_edge_sharply_and_in_its_place():
    behind_the_camera = (bn.Box((1, 4, 0.1)), unlit((1, 0.5, 0)), (0.5, 0, 7))
    row = radiance(scene_of((quad(), MIRROR), behind_the_camera))[16, :, :3]
    assert row[:15].max() < 0.01
    np.testing.assert_allclose(row[17:31], np.broadcast_to((1, 0.5, 0), (14, 3)), atol=0.01)


def test_a_periscope_has_two_mirrors():
    first = (quad(), MIRROR, bn.transform(rotate=(0, 45, 0)))
    second = (quad(), MIRROR, bn.transform((3, 0, 0), (0, -135, 0)))
    target = (bn.Box(0.5), unlit((0, 1, 0)), (3, 0, -3))
    assert radiance(scene_of(first, second, target))[16, 16, :3] == pytest.approx((0, 1, 0), abs=0.01)


def test_a_tilted_slab_shifts_what_lies_behind_it():
    spot = (quad(-0.2, 0.2, -0.2, 0.2, z=-3), unlit())
    slab = (bn.Box((4, 4, 1)), glass(), bn.transform(rotate=(0, 45, 0)))
    bare, through = (centroid(radiance(scene_of(spot, *more), size=64)[..., 0]) for more in ([], [slab]))
    inside = np.arcsin(np.sin(np.pi / 4) / 1.5)
    assert abs(through[0] - bare[0]) / 32 == pytest.approx(np.sin(np.pi / 4 - inside) / np.cos(inside), abs=0.02)


def test_glass_is_seen_through_glass_and_absorbs_by_its_depth():
    near = (bn.Box((3, 3, 0.5)), glass(attenuation_color=(1, 0.25, 1), attenuation_distance=1), (0, 0, 1))
    far = (bn.Box((3, 3, 1)), glass(attenuation_color=(1, 1, 0.25), attenuation_distance=1), (0, 0, -1))
    seen = radiance(scene_of(near, far, (quad(z=-3), unlit())))[16, 16, :3]
    assert seen == pytest.approx(np.multiply((1, 0.5, 0.25), THROUGH_A_FACE**4), abs=0.02)


def test_a_ball_turns_the_world_upside_down():
    above = (quad(-9, 9, 0, 9, z=-6), unlit())
    column = radiance(scene_of((bn.Sphere(0.9), glass()), above))[:, 16, 0]
    assert column[0] == 1 and column[9:14].max() < 0.1 and column[18:23].min() > 0.8


def test_rough_glass_blurs_and_keeps_the_light():
    edge = (quad(0, 9, -9, 9, z=-3), unlit())
    rows = [radiance(scene_of((bn.Box((9, 9, 0.2)), glass(roughness=r)), edge), size=64)[32, :, 0] for r in (0, 0.3)]
    assert rows[0][29] < 0.01 and 0.1 < rows[1][29] < 0.45
    assert rows[1].mean() == pytest.approx(rows[0].mean(), rel=0.1)


@pytest.mark.parametrize("transparent_glass", [False, True])
def test_glass_can_be_cut_out(transparent_glass):
    scene = scene_of((quad(), glass(thickness=0)), environment=WHITE, background="transparent")
    seen = radiance(scene, FRONT, transparent_glass=transparent_glass)[16, 16]
    assert seen[3] < 0.1 if transparent_glass else seen == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("thickness", [0, 0.2])
def test_a_pane_casts_a_tinted_shadow(thickness):
    pane = (bn.Box((2, 0.2, 2)) if thickness else bn.Plane(2), glass(base_color=(1, 0.2, 0.2), thickness=thickness))
    scene = scene_of((bn.Plane(8), matte(0.1)), (*pane, (0, 1, 0)), OVERHEAD)
    row = radiance(scene, LOW_OVER_THE_FLOOR)[16, :, :3] / 0.1
    assert row[16] == pytest.approx(np.multiply((1, 0.2, 0.2), THROUGH_A_FACE**2), abs=0.06)
    assert row[1] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("shape", [bn.Box((2, 0.2, 2)), bn.Sphere(1)])
def test_a_shadow_on_the_ground_is_tinted_too(shape):
    scene = scene_of((shape, glass(base_color=(1, 0.1, 0.1)), (0, 1.5, 0)), OVERHEAD, background=(1, 1, 1))
    scene.ground = bn.Ground(height=0)
    red, green, _, _ = radiance(scene, LOW_OVER_THE_FLOOR)[16, 21]
    assert red > 2 * green and green < 0.3


def test_a_ball_focuses_the_light_that_its_shadow_loses():
    scene = scene_of((bn.Plane(8), matte(0.1)), (bn.Sphere(1), glass(), (0, 1.5, 0)), OVERHEAD)
    floor = radiance(scene, LOW_OVER_THE_FLOOR, 64)[..., 0] / 0.1
    assert floor[31:33, 31:33].min() > 5 and floor[32, 44] < 0.35
    assert (floor - 1).sum() / 16**2 == pytest.approx(-0.17 * np.pi, abs=0.35)  # about what two faces reflect


@pytest.mark.parametrize(
    ("lamp", "mirrored"),
    [
        (bn.DirectionalLight(direction=(-1, -1, 0), intensity=np.pi * np.sqrt(2)), 1),
        (bn.PointLight(position=(20, 20, 0), intensity=800 * np.pi * np.sqrt(2)), (800 / (22**2 + 20**2)) ** 1.5),
    ],
)
def test_a_mirror_throws_a_lamp_on_the_floor(lamp, mirrored):
    mirror = (quad(-2, 2, 0, 2), MIRROR, bn.transform((-1, 0, 0), (0, 90, 0)))
    row = radiance(scene_of((bn.Plane(8), matte(0.1)), mirror, lamp), LOW_OVER_THE_FLOOR)[14:18, :, 0].mean(0) / 0.1
    assert row[12:20].mean() == pytest.approx(1 + mirrored, rel=0.04) and row[30] == pytest.approx(1.05, rel=0.1)
