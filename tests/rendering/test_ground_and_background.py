"""The shadow-catching ground, and what lies behind a picture."""

import numpy as np
import pytest
from simple_scenes import matte, radiance, scene_of

import burnish as bn

SUN = bn.DirectionalLight(direction=(1, -1, 0), intensity=3)
FROM_ABOVE = bn.Camera.orthographic((0, 20, 0), height=8)
ALONG_X = (np.arange(64) + 0.5) / 8 - 4


def shadow_row(height, ground):
    """Of a small sheet at this height, under a sun at 45°."""
    scene = scene_of((bn.Plane(1), matte(), (-2, height, 0)), SUN, ground=ground)
    return np.where(ALONG_X > -1.4, radiance(scene, FROM_ABOVE, 64)[32, :, 3], 0)


@pytest.mark.parametrize(("height", "ground_height"), [(1.2, 0), (1.6, 0), (1.2, -0.3)])
def test_a_jump_leaves_a_ground_that_has_a_height(height, ground_height):
    row = shadow_row(height, bn.Ground(height=ground_height))
    assert row @ ALONG_X / row.sum() == pytest.approx(height - ground_height - 2, abs=0.1)


def test_strength_scales_the_shadow():
    full, half = (shadow_row(1.2, bn.Ground(height=0, strength=strength)) for strength in (1, 0.5))
    assert full.max() > 0.95
    np.testing.assert_allclose(half, full / 2, atol=1e-3)


def test_a_product_shot_on_white_has_a_white_border():
    scene = scene_of((bn.Box(), matte(0.5)), environment=bn.Environment.load("studio"), background="white", ground=True)
    picture = bn.render(scene, size=(96, 64), passes=["rgba", "id"])
    border = np.concatenate([picture.rgba[[0, -1]].reshape(-1, 4), picture.rgba[:, [0, -1]].reshape(-1, 4)])
    assert border.min() == 255 and picture.rgba[picture.id == 0].min() < 220


def test_a_photo_is_unchanged_but_for_what_covers_and_shades_it():
    photo = np.random.default_rng(0).integers(60, 256, (64, 64, 3), np.uint8)
    scene = scene_of((bn.Plane(1), matte(), (-2, 1.2, 0)), SUN, ground=bn.Ground(height=0, strength=0.5))
    scene.background = photo
    picture = bn.render(scene, FROM_ABOVE, size=64).rgba
    assert picture[..., 3].min() == 255
    assert np.array_equal(picture[:24, :, :3], photo[:24]) and np.array_equal(picture[:, 34:, :3], photo[:, 34:])
    shaded = np.s_[30:34, 24:28]
    assert np.all(picture[shaded][..., :3] < 0.8 * photo[shaded]) and np.all(
        picture[shaded][..., :3] > 0.6 * photo[shaded]
    )


@pytest.mark.parametrize("settings", [{"height": np.nan}, {"strength": -1}, {"strength": "dark"}])
def test_a_wrong_ground_is_refused_by_name(settings):
    with pytest.raises(bn.BurnishError, match=next(iter(settings))):
        bn.Ground(**settings)
