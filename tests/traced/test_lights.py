"""Each kind of light on a white floor, seen from above."""

import numpy as np
import pytest
from simple_scenes import ABOVE, matte, scene_of
from traced_scenes import assert_mean, floor_points, form_factor, patchy_sky, traced

import burnish as bn
from burnish.images.sphere import panorama_directions, panorama_solid_angles, resize_panorama

FLOOR = bn.Plane(4), matte()
POINTS = floor_points()


def rectangle(x, y, z, width, depth):
    return [(x + i * width / 2, y, z + j * depth / 2) for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def facing_down(x, y, z, width, depth):
    return bn.transform((x, y, z), (180, 0, 0), (width, 1, depth))


def seen_factor(*place):
    return form_factor(POINTS, rectangle(*place)).mean(-1)[..., None]


def lit(*items, **options):
    """Every scene gets a lamp with a size that lights nothing, so that they share a kernel."""
    idle = bn.AreaLight((0, -5, 0), (0, -1, 0), intensity=1e-6)
    return traced(scene_of(FLOOR, idle, *items), ABOVE, **options)[..., :3]


def test_an_area_light_gives_its_form_factor_from_its_front_only():
    light = bn.AreaLight((0.5, 1, -0.3), (0, -1, 0), size=(2, 0.7), color=(1, 0.5, 0.25), intensity=3)
    assert_mean(lit(light, samples=64), 3 * seen_factor(0.5, 1, -0.3, 2, 0.7) * (1, 0.5, 0.25))
    light.direction = (0, 1, 0)
    assert lit(light).max() == 0


@pytest.mark.parametrize("radius", [0, 0.4])
def test_bulbs_follow_the_inverse_square_whatever_their_size(radius):
    places = np.random.default_rng(1).uniform((-2, 0.8, -2), (2, 2, 2), (37, 3))
    lamps = [
        bn.PointLight(position=place, intensity=1 + index % 5, radius=radius) for index, place in enumerate(places)
    ]
    offsets = places - POINTS[..., None, :]
    irradiance = (offsets[..., 1] / np.linalg.norm(offsets, axis=-1) ** 3) @ [lamp.intensity for lamp in lamps]
    assert_mean(lit(*lamps, samples=256), irradiance.mean(-1)[..., None] / np.pi, within=0.02)


def test_a_spot_light_is_the_rasterisers():
    spot = bn.SpotLight(position=(0, 2, 0), direction=(0.2, -1, 0), inner_angle=10, outer_angle=40, range=4)
    drawn = bn.render(scene_of(FLOOR, spot), ABOVE, size=64, passes=["radiance"], shadows=False).radiance[..., :3]
    assert lit(spot, samples=128) == pytest.approx(drawn.reshape(16, 4, 16, 4, 3).mean((1, 3)), abs=0.02)


def test_a_lamp_without_shadows_shines_through_a_roof():
    roof = bn.Plane(40), matte(0), facing_down(0, 0.5, 0, 1, 1)
    light = bn.AreaLight((0, 1, 0), size=1)
    assert lit(roof, light).max() == 0
    assert_mean(lit(roof, light, shadows=False, samples=64), 10 * seen_factor(0, 1, 0, 1, 1))
    light.shadows = False
    assert_mean(lit(roof, light, samples=64), 10 * seen_factor(0, 1, 0, 1, 1))


def test_glowing_meshes_give_their_form_factors_as_they_move():
    places = [(x, 1 + 0.1 * x, z, 0.3, 0.15 + 0.05 * z) for x in np.linspace(-1.5, 1.5, 5) for z in (-1, 0, 1)]
    sheet, glow = bn.Plane(), matte(0, emissive=(1, 2, 3), emissive_strength=2)
    scene = scene_of(FLOOR, *((sheet, glow, facing_down(*place)) for place in places))
    for _ in range(2):
        expected = sum(seen_factor(*place) for place in places) * (2, 4, 6)
        assert_mean(traced(scene, ABOVE, samples=64)[..., :3], expected, within=0.02)
        places[0] = (0, 3, 5, 4, 1)
        scene.objects[1].transform = facing_down(*places[0]) @ bn.transform(scale=(-1, 1, 1))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_the_few_glowing_texels_of_a_map_are_found(dtype):
    """They are a 4000th of the sheet. Points that were drawn evenly over it would leave most pixels black."""
    pixels = np.zeros((256, 256, 3), dtype)
    pixels[62:66, 190:194] = (255, 128, 0) if dtype == np.uint8 else (1, 0.2159, 0)
    texture = bn.Texture(pixels, mag_filter="nearest", transform=[[1, 0, -2], [0, 1, 1]])
    sheet = bn.Plane(), matte(0, emissive=1, emissive_map=texture), facing_down(0, 1, 0, 4, 4)
    picture = traced(scene_of(FLOOR, sheet), ABOVE, samples=64)
    assert_mean(picture[..., :2], seen_factor(1, 1, 1, 1 / 16, 1 / 16) * (1, 0.2159), within=0.02)
    assert picture[..., 2].max() == 0


def test_the_sky_suns_and_hemisphere_lights_add_up():
    sky = patchy_sky()
    sky.rotation, sky.intensity = 70, 0.5
    suns = [
        bn.DirectionalLight(direction=(1, -1, 0), intensity=2, radius=20),
        bn.DirectionalLight(direction=(0, -1, 0)),
    ]
    scene = scene_of(FLOOR, *suns, bn.HemisphereLight(sky=(0.1, 0.2, 0.3), ground=5), environment=sky)
    weights = panorama_directions(64, 128)[..., 1].clip(0) * panorama_solid_angles(64, 128)[:, None] / np.pi
    of_sky = (resize_panorama(sky.pixels, 64) * weights[..., None]).sum((0, 1)) * 0.5
    assert_mean(
        traced(scene, ABOVE, samples=64)[..., :3], of_sky + np.sqrt(2) / np.pi + 1 + (0.1, 0.2, 0.3), within=0.02
    )
