"""Decode each pass as the manual says, with OpenCV."""

import numpy as np
import pytest

from burnish import BurnishError
from burnish.images.encodings import encode_pass

cv2 = pytest.importorskip("cv2")
RANDOM = np.random.default_rng(0).random((5, 7, 3), np.float32)


def stored(name, values, bits=None):
    pixels = cv2.imdecode(np.frombuffer(encode_pass(name, values, "png", bits), np.uint8), cv2.IMREAD_UNCHANGED)
    return pixels[..., ::-1] if pixels.ndim == 3 else pixels


@pytest.mark.parametrize("bits", [8, 16])
def test_values_come_back_within_half_a_step(bits):
    top = 2**bits - 1
    assert stored("normal", RANDOM * 2 - 1, bits) / top * 2 - 1 == pytest.approx(RANDOM * 2 - 1, abs=1.01 / top)
    assert stored("roughness", RANDOM[..., 0], bits) / top == pytest.approx(RANDOM[..., 0], abs=0.51 / top)
    assert stored("uv", RANDOM[..., :2] - 1, bits)[..., :2] / top == pytest.approx(RANDOM[..., :2], abs=0.51 / top)
    assert stored("albedo", np.full((1, 1, 3), 0.21404, np.float32), bits) / top == pytest.approx(0.5, abs=0.6 / top)
    assert np.array_equal(stored("mask", RANDOM[..., 0] > 0.5, bits), (RANDOM[..., 0] > 0.5) * top)
    assert stored("label", np.array([[0, 7, top]], np.uint32), bits).tolist() == [[0, 7, top]]


def test_depth_is_millimetres_and_zero_only_for_nothing():
    assert stored("depth", np.array([[0, 1e-5, 1.2344, 65.53]], np.float32)).tolist() == [[0, 1, 1234, 65530]]


def test_flow_is_kittis_png_and_middleburys_flo(tmp_path):
    flow = np.array([[[1.5, -20.25], [600, 0]]], np.float32)
    assert stored("flow", flow).tolist() == [[[32768 + 96, 32768 - 1296, 1], [65535, 32768, 0]]]
    assert stored("flow", flow, 8)[0, 0].tolist() == [130, 108, 1]
    (tmp_path / "a.flo").write_bytes(encode_pass("backward_flow", flow, ".FLO"))
    assert np.array_equal(cv2.readOpticalFlow(str(tmp_path / "a.flo")), flow)


@pytest.mark.parametrize(
    ("name", "values", "suffix", "bits", "message"),
    [
        ("id", np.array([[256]], np.uint32), "png", 8, "end at 255"),
        ("depth", np.array([[70.0]]), "png", None, "65.535"),
        ("depth", np.array([[-1.0]]), "png", None, "negative"),
        ("depth", RANDOM[..., 0], "png", 8, "16 bits"),
        ("position", RANDOM * 3, "png", None, "Use EXR"),
        ("emission", RANDOM, "png", None, "use .exr"),
        ("normal", RANDOM, "flo", None, "holds flow"),
        ("normal", RANDOM, "exr", 16, "bits"),
    ],
)
def test_what_a_file_cannot_hold_is_refused(name, values, suffix, bits, message):
    with pytest.raises(BurnishError, match=message):
        encode_pass(name, values, suffix, bits)
