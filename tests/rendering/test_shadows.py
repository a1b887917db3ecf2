import numpy as np
import pytest
from simple_scenes import ABOVE, left_half_solid, matte, radiance, scene_of

import burnish as bn
from burnish.rendering.raster.shadows import maps

SLANT = bn.DirectionalLight(direction=(1, -1, 0), intensity=np.pi * np.sqrt(2))


def direct(scene, camera=ABOVE, size=64, **options):
    """What comes straight from the lamps, since bounced light fills their shadows."""
    return bn.render(scene, camera, size=size, passes=["direct_diffuse"], **options).direct_diffuse[..., 0]


def floor_row(scene):
    """Along the X axis, from −2 to 2 in 64 pixels."""
    return direct(scene)[32]


def at(x):
    return int((x + 2) * 16)


def lamp_at(kind, scale):
    place = np.multiply((-2, 3, 0), scale)
    return {
        "directional": bn.DirectionalLight(direction=(1, -1.2, 0)),
        "point": bn.PointLight(position=place, intensity=20 * scale**2),
        "spot": bn.SpotLight(position=place, direction=(1, -1.2, 0), inner_angle=40, intensity=20 * scale**2),
    }[kind]


@pytest.mark.parametrize("kind", ["directional", "point", "spot"])
@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_shadows_touch_their_caster_and_leave_no_acne(kind, scale):
    floor = (bn.Plane(6 * scale), matte())
    box = (bn.Box(scale), matte(), (0, scale / 2, 0))
    ball = (bn.Sphere(0.4 * scale), matte(), np.multiply((-1, 0.4, 1.4), scale))
    scene = scene_of(floor, box, ball, lamp_at(kind, scale))
    camera = bn.Camera.orthographic((0, 5 * scale, 0), height=4 * scale)
    shadowed, plain = (direct(scene, camera, shadows=shadows) for shadows in (True, False))
    assert plain[32, at(0.5) : at(1.2)].min() > 0.05 and shadowed[26:38, at(0.5) : at(1.2)].max() < 1e-6
    near_floor, box_top, far_floor, ball_top = np.s_[:44, :24], np.s_[24:40, 24:40], np.s_[:16], np.s_[51:58, 12:19]
    for lit in (near_floor, box_top, far_floor, ball_top):
        np.testing.assert_allclose(shadowed[lit], plain[lit], atol=2e-3)


def test_a_coarse_smooth_sphere_has_no_steps_at_its_terminator():
    scene = scene_of((bn.Sphere(1.5, 16), matte()), bn.DirectionalLight(direction=(1, -0.3, 0.2)))
    assert np.abs(radiance(scene, ABOVE, 64) - radiance(scene, ABOVE, 64, shadows=False)).max() < 0.06


def test_a_point_light_among_objects_casts_shadows_every_way():
    walls = [(bn.Box((0.2, 1, 0.2)), matte(), (x, 0.5, z)) for x, z in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    scene = scene_of((bn.Plane(6), matte()), *walls, bn.PointLight(position=(0, 0.5, 0)))
    shadowed, plain = (direct(scene, shadows=shadows) for shadows in (True, False))
    assert not shadowed[[32, 32, 4, 60], [4, 60, 32, 32]].any()
    np.testing.assert_allclose(np.diag(shadowed), np.diag(plain), rtol=1e-3)


def test_cut_outs_cast_cut_out_shadows_and_veils_partial_ones():
    for material, left, right in (
        (matte(base_color_map=left_half_solid(), alpha_mode="mask"), 0, 1),
        (matte(opacity=0.5), 0.5, 0.5),
    ):
        row = floor_row(scene_of((bn.Plane(6), matte()), (bn.Plane(1), material, (-1, 2, 0)), SLANT))
        assert row[[at(0.75), at(1.25), at(0)]] == pytest.approx([left, right, 1], abs=0.02)


def test_a_shadow_stays_sharp_on_a_vast_floor():
    row = floor_row(scene_of((bn.Plane(2000), matte()), (bn.Plane(1), matte(), (-1, 2, 0)), SLANT))
    assert row[at(0.5) - 1 : at(0.5) + 1] == pytest.approx([1, 0], abs=0.01)


def test_a_sun_in_the_environment_casts_a_shadow():
    panorama = np.zeros((128, 256, 3))
    panorama[32, 0] = 1e4  # 45° up, toward −X
    scene = scene_of((bn.Plane(6), matte()), (bn.Plane(1), matte(0), (-1, 2, 0)), environment=bn.Environment(panorama))
    row, plain = (radiance(scene, ABOVE, 64, shadows=shadows)[32, :, 0] for shadows in (True, False))
    assert row[at(1)] < 0.01 * plain[at(1)] and row[at(0)] == pytest.approx(plain[at(0)], rel=0.01)


def test_64_lights_add_up_and_8_cast_shadows():
    random = np.random.default_rng(2)
    places = random.uniform((-2, 2, -2), (2, 3, 2), (64, 3))
    lights = [bn.PointLight(position=place, intensity=1, shadows=index % 8 == 0) for index, place in enumerate(places)]
    lid = (bn.Plane(40), matte(), (0, 1, 0))
    below = bn.Camera.orthographic((0, 0.5, 0), height=1e-3)
    shares = places[:, 1] / np.linalg.norm(places, axis=1) ** 3 / np.pi
    seen = direct(scene_of((bn.Plane(6), matte()), lid, *lights), below, 1)[0, 0]
    assert seen == pytest.approx(shares.sum() - shares[::8].sum(), rel=1e-3)


def test_lights_past_the_limit_lose_their_shadows_with_a_warning():
    scene = scene_of((bn.Plane(6), matte()), *(bn.DirectionalLight(direction=(i, -9, 0)) for i in range(13)))
    with pytest.warns(bn.BurnishWarning, match="13 lights ask for shadows"):
        radiance(scene, ABOVE, 4, quality="draft")


def test_maps_are_drawn_once_until_something_moves(monkeypatch):
    calls, draw = [], maps.ShadowMaps._draw_faces
    monkeypatch.setattr(maps.ShadowMaps, "_draw_faces", lambda *given: calls.append(1) or draw(*given))
    light = bn.DirectionalLight(direction=(1, -1, 0))
    scene = scene_of((bn.Plane(6), matte()), (bn.Plane(1), matte(), (-1, 2, 0)), light)
    floor_row(scene)
    light.intensity, scene.objects[0].material.albedo = 2, 0.5
    assert floor_row(scene)[at(1)] == 0 and len(calls) == 1
    scene.objects[1].transform = (-1, 1, 0)
    assert floor_row(scene)[at(0)] == 0 and len(calls) == 2
    light.direction = (2, -1, 0)
    assert floor_row(scene)[at(1)] == 0 and len(calls) == 3


def test_moving_one_light_of_several_gives_the_picture_of_a_fresh_renderer():
    lights = [bn.DirectionalLight(direction=(x, -1, z)) for x, z in ((1, 0), (0, 1), (-1, 0))]
    scene = scene_of((bn.Plane(6), matte()), (bn.Box(), matte(), (0, 0.5, 0)), *lights)
    before = radiance(scene, ABOVE)
    lights[1].direction = (0.3, -1, -1)
    with bn.Renderer() as fresh:
        expected = fresh.render(scene, ABOVE, size=32, passes=["radiance"]).radiance
    assert np.array_equal(radiance(scene, ABOVE), expected) and not np.array_equal(before, expected)


def test_the_ground_shows_only_shadows():
    sun = bn.DirectionalLight(direction=(1, -1, 0), intensity=3 * np.pi * np.sqrt(2))
    scene = scene_of((bn.Box(), matte(), (0, 7, 0)), sun, bn.HemisphereLight(), ground=True)
    camera = bn.Camera.orthographic((0, 20, 0), height=4)
    frame = bn.render(scene, camera, size=64, passes=["radiance", "id", "depth"])
    assert frame.radiance[32, at(1)] == pytest.approx((0, 0, 0, 0.75), abs=0.01)
    assert frame.radiance[32, at(-1), 3] == 0 and frame.radiance[32, 32, 3] == 1
    assert frame.id.sum() == 16 * 16 and np.count_nonzero(frame.depth) == 16 * 16
