"""Exposure, tone curves, backgrounds and saving."""

import pickle

import numpy as np
import pytest
from simple_scenes import FRONT, disc, quad, radiance, scene_of, unlit

import burnish as bn
from burnish.images import decode_image, read_image

CURVES = ["neutral", "agx", "aces", "none"]


def srgb_bytes(linear):
    linear = np.clip(linear, 0, 1)
    return 255 * np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def khronos_neutral(color):
    darkest = color.min()
    color = color - (darkest - 6.25 * darkest**2 if darkest < 0.08 else 0.04)
    peak = color.max()
    if peak < 0.76:
        return color
    new_peak = 1 - 0.24**2 / (peak + 0.24 - 0.76)
    fade = 1 - 1 / (0.15 * (peak - new_peak) + 1)
    return color * new_peak / peak * (1 - fade) + new_peak * fade


def swatches(colors, **options):
    edges = np.linspace(-1, 1, len(colors) + 1)
    glowing = [bn.PbrMaterial(base_color=0, emissive=color) for color in colors]
    scene = scene_of(*((quad(a, b), glow) for a, b, glow in zip(edges, edges[1:], glowing, strict=False)))
    return bn.render(scene, FRONT, size=len(colors), **options).rgba[0, :, :3].astype(float)


def test_the_default_curve_is_khronos_pbr_neutral():
    colors = np.random.default_rng(0).random((16, 3)) * np.geomspace(0.02, 40, 16)[:, None]
    np.testing.assert_allclose(swatches(colors), [srgb_bytes(khronos_neutral(color)) for color in colors], atol=0.6)


@pytest.mark.parametrize(("curve", "middle_grey"), [("agx", 127), ("aces", 91)])
def test_film_curves_rise_from_black_to_white(curve, middle_grey):
    greys = swatches([0, 0.02, 0.18, 1, 4, 1e20], tonemap=curve)
    assert greys[0].max() <= 1 and greys[-1].min() >= 253 and (np.diff(greys[:, 1]) > 0).all()
    assert greys[2] == pytest.approx([middle_grey] * 3, abs=2)


def test_exposure_is_in_stops_and_gamma_is_a_power_law():
    greys = np.array([0.001, 0.05, 0.2])
    np.testing.assert_allclose(swatches(greys, tonemap="none", exposure=2)[:, 0], srgb_bytes(4 * greys), atol=0.6)
    np.testing.assert_allclose(swatches(greys, tonemap="none", gamma=2.2)[:, 0], 255 * greys ** (1 / 2.2), atol=0.6)


@pytest.mark.parametrize("curve", CURVES)
def test_a_plain_background_keeps_its_value_under_every_curve(curve):
    for background, expected in (("white", [255, 255, 255, 255]), ("#336699", [0x33, 0x66, 0x99, 255])):
        scene = scene_of((disc(), unlit(0.5)), background=background)
        rgba = bn.render(scene, FRONT, size=16, tonemap=curve, exposure=-1).rgba
        assert rgba[0, 0].tolist() == expected and (rgba[..., 3] == 255).all()


def test_the_environment_shows_behind_only_when_asked_and_the_right_way_round():
    panorama = np.zeros((32, 64, 3))
    panorama[:16, :, 0] = 2  # above the horizon
    panorama[:, 16:48, 1] = 3  # +X
    scene = bn.Scene(environment=bn.Environment(panorama))
    camera = bn.Camera.look_at((0, 0, 0), (0, 0, -1), fov=90)
    assert not radiance(scene, camera).any()
    scene.background = "env"
    picture = radiance(scene, camera)
    assert picture[4, 28] == pytest.approx((2, 3, 0, 1), abs=0.01)
    assert picture[28, 4] == pytest.approx((0, 0, 0, 1), abs=0.01)
    scene.background_blur = 0.6
    assert 0.1 < radiance(scene, camera)[20, 12, 0] < 1


def test_a_frame_saves_and_shows_itself(tmp_path):
    frame = bn.render(scene_of((disc(), unlit((1, 0, 0)))), FRONT, size=32, passes=["rgba", "radiance", "id"])
    for name in ("a.PNG", "a.exr", "a.jpg", "a.webp"):
        frame.save(tmp_path / name)
    frame.save(tmp_path / "id.npy", "id")
    assert np.array_equal(read_image(tmp_path / "a.PNG"), frame.rgba)
    assert np.array_equal(read_image(tmp_path / "a.exr"), frame.radiance)
    assert np.array_equal(np.load(tmp_path / "id.npy"), frame.id)
    assert np.array_equal(read_image(tmp_path / "a.webp")[..., 3], frame.rgba[..., 3])
    assert read_image(tmp_path / "a.jpg")[0, 0].min() > 250
    assert np.array_equal(decode_image(frame._repr_png_(), "shown"), frame.rgba)
    assert np.array_equal(pickle.loads(pickle.dumps(frame)).id, frame.id)


def test_only_the_passes_asked_for_are_there(tmp_path):
    frame = bn.render(scene_of((disc(), unlit())), FRONT, size=16)
    assert list(frame.passes) == ["rgba"] and not hasattr(frame, "depth")
    with pytest.raises(bn.BurnishError, match=r"passes=\['radiance'\]"):
        frame.save(tmp_path / "a.exr")
    assert not list(tmp_path.iterdir())
