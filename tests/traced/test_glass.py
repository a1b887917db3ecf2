"""Snell, Fresnel and Beer, through slabs that lie in XY."""

import numpy as np
import pytest
from simple_scenes import ABOVE, FRONT, scene_of
from traced_scenes import WHITE, assert_mean, chalk, fresnel, glass, traced

import burnish as bn


def slab(thickness, z=0.0, side=40, **settings):
    return bn.Box((side, side, thickness)), glass(**settings), (0, 0, z)


def wall(left=-50, z=-3):
    """It glows from `left` on to the right, and is otherwise black."""
    return bn.Plane(100), chalk(0, emissive=1), bn.transform((left + 50, 0, z), (90, 0, 0))


def through(*items):
    """A speck that disperses, out of sight, makes all these scenes share a kernel."""
    return scene_of(*items, (bn.Box(1e-3), glass(dispersion=1), (0, 0, -50)))


def slanted(degrees, height=0.5):
    angle = np.radians(degrees)
    return bn.Camera.orthographic((-5 * np.sin(angle), 0, 5 * np.cos(angle)), (0, 0, 0), height=height)


@pytest.mark.parametrize("degrees", [0, 45, 70])
def test_a_slab_passes_what_fresnel_and_beer_allow(degrees):
    color = np.array([1, 0.6, 0.2])
    reflected, cosine = fresnel(np.cos(np.radians(degrees)), 1.6)
    kept = color ** (0.5 / cosine / 0.8)
    scene = through(slab(0.5, ior=1.6, attenuation_color=color, attenuation_distance=0.8), wall())
    assert_mean(
        traced(scene, slanted(degrees), samples=64)[..., :3],
        (1 - reflected) ** 2 * kept / (1 - (reflected * kept) ** 2),
    )


def edge_place(profile, height):
    """Where a step up lies, from the middle of the picture."""
    return (0.5 - (profile / profile[-4:].mean()).mean()) * height


def shifted_edge(ior, degrees=45):
    """Where the edge of `wall(3)` is seen through a slab 1 thick."""
    angle = np.radians(degrees)
    return np.sin(angle) * (1 - np.cos(angle) / np.sqrt(ior**2 - np.sin(angle) ** 2))


def test_a_slab_shifts_an_edge_as_snell_says():
    picture = traced(through(slab(1), wall(3)), slanted(45, 1), size=32, bounces=2)
    assert edge_place(picture[..., 0].mean(0), 1) == pytest.approx(shifted_edge(1.5), abs=0.004)


def test_dispersion_bends_blue_more_and_each_colour_keeps_its_light():
    picture = traced(through(slab(1, dispersion=10), wall(3)), slanted(45, 1.4), size=32, bounces=2)[..., :3]
    iors = 1.5 + 0.5 * 10 / 20 * (523655 / np.array([630, 550, 470]) ** 2 - 1.5168)
    for channel, ior in enumerate(iors):
        assert edge_place(picture[..., channel].mean(0), 1.4) == pytest.approx(shifted_edge(ior), abs=0.012)
    passed = [stack_transmittance([1, ior, 1]) for ior in iors]
    assert_mean(traced(through(slab(1, dispersion=10), wall()))[..., :3], passed, within=0.03)


def stack_transmittance(iors):
    """Of clear layers at normal incidence, for which the ratios R/T add up (Stokes)."""
    reflectances = ((np.diff(iors)) / (np.add(iors[1:], iors[:-1]))) ** 2
    return 1 / (1 + (reflectances / (1 - reflectances)).sum())


@pytest.mark.parametrize("liquid", ["within", "touching", "overlapping"])
def test_liquid_in_a_glass_meets_the_glass_and_not_air(liquid):
    """The indices are high, so that a film of air would show. Only green is absorbed, and only by the liquid."""
    walls = [slab(2, ior=2.4)] if liquid == "within" else [slab(0.5, z, ior=2.4) for z in (0.75, -0.75)]
    depth = 1.002 if liquid == "overlapping" else 1
    wine = slab(depth, side=30, ior=2, attenuation_color=(1, 0.5, 1), attenuation_distance=1)
    picture = traced(through(*walls, wine, wall()), samples=64, bounces=30)
    assert_mean(picture[..., :1], stack_transmittance([1, 2.4, 2, 2.4, 1]), within=0.015)
    assert picture[..., 1].mean() / picture[..., 0].mean() == pytest.approx(0.5, abs=0.02)


def test_a_camera_under_water_sees_the_denser_light_and_the_absorption():
    scene = through(slab(2, z=5, ior=1.33, attenuation_color=0.5, attenuation_distance=1), wall())
    assert_mean(traced(scene, bounces=1)[..., :3], 0.5 * 1.33**2 * (1 - fresnel(1, 1.33)[0]))


def test_lamps_shine_through_a_window_pane_and_the_sky_is_not_counted_twice():
    pane = bn.Plane(400), glass(thickness=0, base_color=(1, 0.5, 0.25)), (0, 6, 0)
    floor = bn.Plane(4), chalk()
    sun = bn.DirectionalLight(direction=(1, -1, 0), radius=30)
    cosine = np.sqrt(0.5)
    expected = cosine * np.array([1, 0.5, 0.25])
    picture = traced(scene_of(floor, pane, sun), ABOVE, bounces=1)[..., :3]
    assert picture.mean((0, 1)) / expected == pytest.approx(1 - fresnel(cosine, 1.5)[0], abs=0.015)


def test_a_sun_of_no_size_casts_the_colours_of_a_stained_pane():
    stain = bn.Texture(np.array([[(1, 0, 0), (0, 0.5, 1)]], np.float32), mag_filter="nearest")
    pane = bn.Plane(4), glass(thickness=0, base_color_map=stain), (0, 6, 0)
    picture = traced(
        scene_of((bn.Plane(4), chalk()), pane, bn.DirectionalLight(direction=(0, -1, 0))), ABOVE, bounces=1
    )
    assert np.allclose(picture[:, :8, :3], (0.96, 0, 0), atol=0.005)
    assert np.allclose(picture[:, 8:, :3], (0, 0.48, 0.96), atol=0.005)


@pytest.mark.parametrize("kind", ["faded", "nested six deep", "bumpy"])
def test_unusual_solids_neither_gain_nor_lose_light(kind):
    bumps = np.dstack([np.random.default_rng(0).uniform(0.2, 0.8, (8, 8, 2)), np.full((8, 8), 0.9)])
    balls = {
        "faded": [(bn.Sphere(), glass(opacity=0.5))],
        "nested six deep": [(bn.Sphere(0.5 - 0.06 * index), glass(ior=1.2 + 0.1 * index)) for index in range(6)],
        "bumpy": [(bn.Sphere(), glass(normal_map=bumps))],
    }[kind]
    picture = traced(scene_of(*balls, environment=WHITE), bn.Camera.look_at((0, 0, 3), fov=14), 8, bounces=128)
    assert picture[..., 0].sum() / picture[..., 3].sum() == pytest.approx(1, abs=0.02)


def test_transparent_glass_lets_the_background_through():
    scene = scene_of(slab(0.5), (bn.Box(0.01), chalk(), (9, 9, 9)), environment=WHITE)
    assert traced(scene)[..., 3].min() == 1
    picture = traced(scene, FRONT, transparent_glass=True)
    assert picture[..., 3].mean() == pytest.approx(0.04, abs=0.045)
    assert picture[..., 0] == pytest.approx(picture[..., 3], abs=1e-4)  # what it hides of white, it reflects
