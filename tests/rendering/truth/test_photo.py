"""A photo as the background."""

import numpy as np
import pytest
from PIL import Image, ImageOps
from truth_scenes import SIZE, camera_at, unlit

import burnish as bn
from burnish.cli.picture_options import background_of

PHOTO = np.random.default_rng(0).integers(0, 256, (*SIZE[::-1], 3), np.uint8)


@pytest.mark.parametrize(
    "lens, aperture, options",
    [("pinhole", 0, {"exposure": 2, "tonemap": "aces"}), ("barrel", 0, {"gamma": 2.2}), ("pinhole", 0.2, {})],
)
def test_it_is_unchanged_where_nothing_covers_it(lens, aperture, options):
    scene = bn.Scene(background=PHOTO)
    scene.add(bn.Sphere(), unlit())
    frame = bn.render(scene, camera_at((0, 1, 4), lens, aperture=aperture, focus=3), passes="rgba,id", **options)
    rows, columns = np.nonzero(frame.id)
    is_far = np.ones(frame.id.shape, bool)
    is_far[rows.min() - 3 : rows.max() + 4, columns.min() - 3 : columns.max() + 4] = False
    changed = (frame.rgba[..., :3] != PHOTO).any(2)
    assert changed[frame.id > 0].all() and not changed[is_far].any() and (frame.rgba[..., 3] == 255).all()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_file_is_turned_as_a_viewer_turns_it(tmp_path, orientation):
    exif, path = Image.Exif(), tmp_path / "phone.jpg"
    exif[0x0112] = orientation
    Image.fromarray(PHOTO).save(path, exif=exif)
    with Image.open(path) as image:
        upright = np.asarray(ImageOps.exif_transpose(image))
    for photo in (bn.Scene(background=path).background, background_of(str(path))):
        np.testing.assert_array_equal(photo.pixels, upright)


@pytest.mark.parametrize("mode", ["P", "CMYK", "RGB"])
def test_a_pillow_image_gives_its_colours(mode):
    image = Image.fromarray(PHOTO).convert(mode)
    np.testing.assert_array_equal(bn.Scene(background=image).background.pixels, image.convert("RGB"))
