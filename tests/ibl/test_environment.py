import pickle
from dataclasses import replace

import numpy as np
import OpenImageIO as oiio
import pytest
from cube_reference import cube_texels
from ibl_reference import convolve, texels

import burnish as bn
from burnish.ibl.sources import lift_sources
from burnish.images import write_image
from burnish.images.sphere import resize_panorama

GRADIENT = (1 + 0.9 * texels(32, 64)[0]).astype(np.float32)
FACES = (1 + 0.9 * cube_texels(16)[0]).astype(np.float32)


def shows_the_gradient(environment):
    return np.abs(environment.pixels - 1 - 0.9 * texels(*environment.pixels.shape[:2])[0]).max() < 0.02


def test_pixels_are_a_read_only_copy_that_settings_keep():
    mine = GRADIENT.copy()
    environment = bn.Environment(mine)
    mine[:] = 0
    assert shows_the_gradient(environment) and not environment.pixels.flags.writeable
    assert replace(environment, rotation=30).pixels is environment.pixels
    assert bn.Environment.load("sky").pixels is bn.Environment.load(" Sky", intensity=2).pixels
    assert shows_the_gradient(pickle.loads(pickle.dumps(environment)))


@pytest.mark.parametrize("value", [np.ones((4, 8)), np.ones((0, 0, 3)), np.ones((3, 4, 8)), "studio", None, [[1], []]])
def test_other_arrays_are_refused(value):
    with pytest.raises(bn.BurnishError, match="an environment needs"):
        bn.Environment(value)


@pytest.mark.parametrize("compression", ["none", "rle", "zips", "zip", "piz", "pxr24", "b44", "b44a", "dwaa", "dwab"])
@pytest.mark.parametrize(("kind", "channels"), [("half", 4), ("float", 3)])
def test_exr_in_any_compression(tmp_path, compression, kind, channels):
    image = oiio.ImageBuf(np.ascontiguousarray(np.dstack([GRADIENT, GRADIENT * 0 + 0.5])[..., :channels]))
    image.specmod()["compression"] = compression
    assert image.write(str(tmp_path / "a.EXR"), kind, "openexr")
    assert bn.Environment.load(tmp_path / "a.EXR").pixels == pytest.approx(GRADIENT, abs=0.06)


@pytest.mark.parametrize("grey", [np.uint8(188), np.uint16(188 * 257)])
def test_integers_are_srgb(tmp_path, grey):
    write_image(tmp_path / "a.png", np.full((4, 8), grey))
    assert bn.Environment.load(tmp_path / "a.png").pixels == pytest.approx(0.503, abs=1e-3)


def test_crosses_and_strips(tmp_path):
    (px, nx, py, ny, pz, nz), gap = FACES, np.zeros_like(FACES[0])
    for rows in (
        [[gap, py, gap, gap], [nx, pz, px, nz], [gap, ny, gap, gap]],
        [[gap, py, gap], [nx, pz, px], [gap, ny, gap], [gap, nz[::-1, ::-1], gap]],
        [list(FACES)],
        [[face] for face in FACES],
    ):
        write_image(tmp_path / "a.exr", np.vstack([np.hstack(row) for row in rows]))
        assert shows_the_gradient(bn.Environment.load(tmp_path / "a.exr"))


@pytest.mark.parametrize(
    "names", ["px nx py ny pz nz", "PosX NegX PosY NegY PosZ NegZ", "right left top bottom front back"]
)
def test_six_faces(tmp_path, names):
    paths = [tmp_path / f"sky-{name}.exr" for name in names.split()]
    for path, face in zip(paths, FACES, strict=True):
        write_image(path, face)
    assert shows_the_gradient(bn.Environment.load(tmp_path)) and shows_the_gradient(bn.Environment.load(paths))
    paths[3].unlink()
    with pytest.raises(bn.BurnishError, match="no image for the face ny"):
        bn.Environment.load(tmp_path)


def test_bad_texels_are_repaired_with_a_warning():
    pixels = np.full((8, 16, 3), 2.0)
    pixels[0, 0], pixels[3, 3], pixels[3, 4], pixels[6, 6] = np.nan, np.inf, 9, -1
    with pytest.warns(bn.BurnishWarning, match="1 NaN, 1 infinite, 1 negative"):
        repaired = bn.Environment(pixels).pixels
    assert repaired[[0, 3, 6], [0, 3, 6], 0].tolist() == [2, 9, 0]


def test_a_missing_file_names_the_built_in_ones():
    with pytest.raises(bn.BurnishError, match=r"stduio.*studio, sky, white"):
        bn.Environment.load("stduio")


def test_the_studio_exposes_white_well():
    up, front = convolve(bn.Environment.load("studio").pixels, np.eye(3)[1:], 1)
    assert up == pytest.approx(0.8, abs=0.15) and front == pytest.approx(0.8, abs=0.15)


def test_the_studio_lights_every_side_with_three_wide_sources():
    pixels = bn.Environment.load("studio").pixels
    level = texels(1, 12)[0][0]
    assert convolve(resize_panorama(pixels, 32), level, 1).min() > 0.4
    radii = [found.source.radius for found in lift_sources(resize_panorama(pixels, 512))]
    assert len(radii) == 3 and min(radii) > np.radians(8)


def test_the_studio_has_light_and_dark_on_every_side():
    grey, directions = bn.Environment.load("studio").pixels.mean(2), texels(256, 512)[0]
    for axis in texels(1, 24)[0][0]:
        dark, light = np.percentile(grey[directions @ axis > np.cos(np.radians(30))], [5, 95])
        assert light > 4 * dark


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("height", [1, 7, 16, 33, 50, 200])
def test_resizing_keeps_energy(height, smooth):
    pixels = np.random.default_rng(0).random((32, 64, 3), np.float32) ** 20
    resized = resize_panorama(pixels, height, smooth=smooth)
    before, after = (np.tensordot(texels(*p.shape[:2])[1], p, 2) for p in (pixels, resized))
    assert after == pytest.approx(before, rel=1e-5)
    assert resized.min() >= 0 and resized.max() <= pixels.max()
