"""Mip levels, made by the host or drawn by the device, against exact means of areas."""

from itertools import pairwise

import numpy as np
import pytest

from burnish.color import linear_from_srgb, srgb_from_linear
from burnish.gpu import AssetCache
from burnish.shading.mips import mip_chain, widened
from burnish.shading.textures import device_images


@pytest.fixture(autouse=True)
def as_on_a_gpu(device, monkeypatch):
    monkeypatch.setattr(type(device.adapter), "is_cpu", False)


def halved(level, is_srgb):
    """In float64, by cutting each texel into as many parts as the next level has texels."""
    values = level / 255
    if is_srgb:
        values[..., :3] = linear_from_srgb(values[..., :3])
    for _ in range(2):
        half = max(1, len(values) // 2)
        values = values.repeat(half, 0).reshape(half, len(values), -1, 4).mean(1).swapaxes(0, 1)
    if is_srgb:
        values[..., :3] = srgb_from_linear(values[..., :3])
    return 255 * values


def on_device(device, pixels, is_srgb):
    (image,) = device_images(device, AssetCache(device), {(id(pixels), is_srgb): pixels}).values()
    return image


def drawn_chain(device, pixels, is_srgb):
    texture, chain = on_device(device, pixels, is_srgb).texture, []
    for level in range(texture.mip_level_count):
        width, height = (max(1, side >> level) for side in texture.size[:2])
        source, layout = {"texture": texture, "mip_level": level}, {"bytes_per_row": 4 * width}
        texels = device.queue.read_texture(source, layout, (width, height, 1))
        chain.append(np.frombuffer(texels, np.uint8).reshape(height, width, 4))
    return chain


@pytest.mark.parametrize("is_srgb", [False, True])
@pytest.mark.parametrize("shape", [(1, 1, 3), (7, 5, 4), (1, 9, 2), (32, 16, 1), (30, 52, 3)])
def test_each_level_is_the_mean_of_the_one_above_in_linear_light(device, shape, is_srgb):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for chain in drawn_chain(device, pixels, is_srgb), list(map(widened, mip_chain(pixels, is_srgb))):
        assert np.array_equal(chain[0], widened(pixels)) and chain[-1].shape == (1, 1, 4)
        for finer, coarser in pairwise(chain):
            assert np.abs(halved(finer, is_srgb) - coarser).max() < 1


@pytest.mark.parametrize("dtype, top", [(np.uint8, 255), (np.float32, 1)])
def test_the_last_level_is_the_mean_of_the_map(device, dtype, top):
    pixels = (np.random.default_rng(0).random((300, 518, 3)) * (0.3, 1, 0.6) * top).astype(dtype)
    assert on_device(device, pixels, False).mean[:3] == pytest.approx(pixels.mean((0, 1), float) / top, abs=0.006)
