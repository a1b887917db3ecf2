import io
import struct

import numpy as np
import pytest
from PIL import Image

from burnish import BurnishError
from burnish.images import decode_image, encode_image, read_image, write_image
from burnish.images.halves import rgba_halves


def noise(dtype, channels=3):
    values = np.random.default_rng(0).random((19, 23, channels))
    return (values * (np.iinfo(dtype).max if np.dtype(dtype).kind == "u" else 100)).astype(dtype)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize(
    ("suffix", "dtype"), [("png", "u1"), ("PNG", "u2"), ("exr", "f2"), ("exr", "f4"), ("exr", "u4")]
)
def test_lossless_formats_give_back_every_bit(tmp_path, suffix, dtype, channels):
    pixels = noise(dtype, channels)[::-1, ::2]
    write_image(tmp_path / f"é a.{suffix}", pixels)
    assert np.array_equal(read_image(tmp_path / f"é a.{suffix}"), pixels)


@pytest.mark.parametrize(("suffix", "dtype"), [("jpg", "u1"), ("webp", "u1"), ("hdr", "f4")])
def test_lossy_formats_come_close(suffix, dtype):
    pixels = (np.mgrid[:32, :32, :3].sum(0) * 3 + 20).astype(dtype)
    assert np.abs(decode_image(encode_image(pixels, suffix), "x") - pixels.astype(float)).mean() < 2


def test_a_palette_is_expanded_with_its_transparency():
    image, file = Image.fromarray(np.array([[0, 1]], np.uint8)), io.BytesIO()
    image.putpalette([255, 0, 0, 0, 0, 255])
    image.save(file, "PNG", transparency=1)
    assert decode_image(file.getvalue(), "x").tolist() == [[[255, 0, 0, 255], [0, 0, 255, 0]]]


@pytest.mark.parametrize("kept", [0, 0.01, 0.1, 0.5, 0.9])
@pytest.mark.parametrize(
    ("suffix", "dtype"), [("png", "u1"), ("png", "u2"), ("jpg", "u1"), ("webp", "u1"), ("hdr", "f4"), ("exr", "f4")]
)
def test_a_cut_file_is_an_error_that_names_it(suffix, dtype, kept):
    data = encode_image(noise(dtype), suffix)
    with pytest.raises(BurnishError, match=r"picture is (cut short|empty)"):
        decode_image(data[: int(kept * len(data))], "picture")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"\xef\xbb\xbf\n<!DOCTYPE html>", "web page"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">IIB", 10**5, 10**5, 8) + bytes(20), "limit"),
        pytest.param(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 40000\n" + bytes(9999), "limit", id="wide"),
    ],
)
def test_what_is_not_a_usable_image_is_named(data, message):
    with pytest.raises(BurnishError, match=message):
        decode_image(data, "picture")


def test_a_refused_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.png").write_bytes(b"old")
    with pytest.raises(BurnishError, match="float32"):
        write_image(tmp_path / "a.png", noise("f4"))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_halves_are_the_nearest_and_never_infinite():
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16)
    values = halves.astype(np.float32)[:, None] * np.array([1, 1.0002, 0.9998], np.float32)
    assert np.all(rgba_halves(values)[:, :3] == halves[:, None])
    assert rgba_halves(np.array([1e30, 0.5, 0]), 2).tolist() == [65504, 1, 0, 1]
