"""Rooms, bounced lamps, emitters and area lights in the rasteriser, against closed forms."""

import numpy as np
import pytest
from simple_scenes import matte, radiance, scene_of

import burnish as bn
from burnish.ibl.sources import lift_sources
from burnish.rendering.raster.probes.kernels import MOST_LIGHT_RAYS
from burnish.rendering.raster.probes.light_rays import light_slots

INSIDE = bn.Camera.look_at((1.2, 0.3, 1.3), (-2, -0.6, -2), fov=100)
UNDER_THE_PANEL = bn.Camera.orthographic((0, 0.5, 0), height=4)
ALONG_X = (np.arange(32) + 0.5) / 8 - 2


def slabs(material, side=4, thickness=0.1):
    """The six walls of a room, which overlap at its seams."""
    sizes = [np.where(np.arange(3) == axis, thickness, side + 2 * thickness) for axis in range(3)]
    places = [np.eye(3)[axis] * way * (side + thickness) / 2 for axis in range(3) for way in (-1, 1)]
    return [(bn.Box(tuple(sizes[index // 2])), material, place) for index, place in enumerate(places)]


def inside_out(mesh):
    return bn.Mesh(mesh.positions, mesh.indices[:, ::-1], normals=-mesh.normals)


def sunny_sky():
    pixels = np.ones((64, 128, 3))
    pixels[14, 20] = 5e3
    return bn.Environment(pixels)


def under_a_square(half_side, height):
    """The form factor from points along the X axis to a square above the origin."""

    def to_corner(a, b):
        first, second = np.hypot(a, height), np.hypot(b, height)
        return (a / first * np.arctan(b / first) + b / second * np.arctan(a / second)) / (2 * np.pi)

    return 2 * (to_corner(half_side - ALONG_X, half_side) + to_corner(half_side + ALONG_X, half_side))


@pytest.mark.parametrize("walls", [slabs(matte(0.8)), [(bn.Box(4), matte(0.8, double_sided=True))]])
def test_no_sky_leaks_into_a_sealed_room(walls):
    scene = scene_of(*walls, (bn.Sphere(0.5), matte(0.8), (-1, -1.5, -1)), environment=sunny_sky())
    seen = radiance(scene, INSIDE, 48)
    assert seen[..., 3].min() == 1 and seen[..., :3].max() < 1e-3


@pytest.mark.parametrize("albedo", [0.3, 0.8])
def test_a_lamp_in_a_ball_bounces_without_end(albedo):
    scene = scene_of((inside_out(bn.Sphere(2)), matte(albedo)), bn.PointLight(position=(0, 0, 0), intensity=4 * np.pi))
    seen = radiance(scene, bn.Camera.look_at((0.5, 0.2, 0.5), (-1, 0, -1), fov=100))[..., 0]
    np.testing.assert_allclose(seen, albedo / (1 - albedo), rtol=0.04)


def test_a_glowing_room_is_even():
    scene = scene_of((inside_out(bn.Box(4)), matte(0.6, emissive=1)))
    np.testing.assert_allclose(radiance(scene, INSIDE)[..., 0], 1 / (1 - 0.6), rtol=0.06)


@pytest.mark.parametrize("environment", [None, bn.Environment(np.full((8, 16, 3), 1e-3))])
@pytest.mark.parametrize("quality", ["draft", "default"])
@pytest.mark.parametrize("kind", ["emitter", "area light"])
def test_a_panel_lights_the_floor_by_its_form_factor(kind, quality, environment):
    panel = {
        "emitter": (bn.Plane(1), matte(0, emissive=1, emissive_strength=5), bn.transform((0, 1.5, 0), (180, 0, 0))),
        "area light": bn.AreaLight((0, 1.5, 0), (0, -1, 0), size=(1, 1), intensity=5),
    }[kind]
    seen = radiance(scene_of((bn.Plane(6), matte()), panel, environment=environment), UNDER_THE_PANEL, quality=quality)
    expected = 5 * under_a_square(0.5, 1.5)
    # The floor is symmetric, so a tartan would show as a difference between its two axes.
    for line in (seen[15:17, :, 0].mean(0), seen[:, 15:17, 0].mean(1)):
        np.testing.assert_allclose(line, expected, atol=0.04 * expected.max())


def test_an_area_lights_shadow_has_a_core_and_a_penumbra():
    light = bn.AreaLight((0, 3, 0), (0, -1, 0), size=(1, 1), intensity=5)
    scene = scene_of((bn.Plane(6), matte()), (bn.Plane(1), matte(0), (0, 1.5, 0)), light)
    shadowed, plain = (radiance(scene, UNDER_THE_PANEL, shadows=shadows)[16, :, 0] for shadows in (True, False))
    np.testing.assert_allclose(shadowed / plain, np.clip(np.abs(ALONG_X) - 0.5, 0, 1), atol=0.12)


def test_a_wide_source_bounces_all_its_light():
    """The underside of a small tile, which only the floor lights."""
    pixels = np.zeros((64, 128, 3))
    pixels[:8] = 10  # a disc overhead, of 22.5° radius
    scene = scene_of((bn.Plane(60), matte(0.5)), (bn.Box((0.5, 0.02, 0.5)), matte(0.5), (0, 4, 0)))
    scene.environment = bn.Environment(pixels)
    underside = radiance(scene, bn.Camera.look_at((0, 3, 0.01), (0, 4, 0), fov=10))[..., 0].mean()
    floor = 0.5 * 10 * np.sin(np.pi / 8) ** 2
    assert underside == pytest.approx(0.5 * floor * 0.985, rel=0.02)  # the floor fills 98.5% of its view


@pytest.mark.parametrize("most", [20, 100, 1000])
def test_every_light_keeps_rays_when_they_do_not_all_fit(most):
    sources = tuple(lift.source for lift in lift_sources(bn.Environment.load("studio").pixels.copy()))
    slots = light_slots(sources, 5, 4, True, 120, 40, most)
    lights, counts = np.unique(slots[:, :2], axis=0, return_counts=True)
    assert len(slots) <= min(most, MOST_LIGHT_RAYS) and len(lights) == len(sources) + 6
    assert sorted(slots[slots[:, 2] == 0, 3]) == sorted(counts)
