"""`burnish render` and `burnish doctor`."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from burnish.images import read_image

QUICK = ("--env", "white", "--no-shadows", "--size")


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "wall.obj"
    path.write_text("v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n")
    return path


def command(*words, **variables):
    arguments = [sys.executable, "-m", "burnish", *map(str, words)]
    return subprocess.run(arguments, capture_output=True, text=True, env=os.environ | variables, timeout=200)


def test_flags_place_the_camera_and_passes_go_beside_the_picture(cli, model, tmp_path):
    view = ("--eye", "-0.5,0,3", "--target=-0.5 0 0", "--fov", 90)
    done = cli("render", model, *QUICK, "24X12", *view, "--passes", "Depth, id", "-o", tmp_path / "a.png")
    assert done.status == 0 and "a.png" in done.out
    depth = read_image(tmp_path / "a.depth.exr")[..., 0]
    assert depth.shape == (12, 24) and np.flatnonzero(depth[6]).tolist() == [11, 12, 13, 14]
    assert depth[6, 12] == pytest.approx(3)
    assert np.array_equal(read_image(tmp_path / "a.png")[..., 3] > 127, depth > 0)
    assert (tmp_path / "a.id.exr").exists()


def test_an_exr_holds_linear_light(cli, model, tmp_path):
    for name, intensity in (("a.exr", 1), ("b.exr", 8)):
        cli("render", model, *QUICK, 8, "--exposure", -3, "--env-intensity", intensity, "-o", tmp_path / name)
    dim, bright = (read_image(tmp_path / name)[4, 4] for name in ("a.exr", "b.exr"))
    assert dim[0] > 0.2 and bright == pytest.approx(dim * (8, 8, 8, 1), rel=1e-3)


def test_a_turntable_is_an_animation(cli, model, tmp_path):
    assert cli("render", model, *QUICK, 16, "--turntable", 5, "--eye", "1,1,4", "-o", tmp_path / "a.gif").status == 0
    assert Image.open(tmp_path / "a.gif").n_frames >= 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--size", "0"], "size must be"),
        (["--size", "12x"], "N or WxH"),
        (["--size", "100000"], "size must be"),
        (["--eye", "1,2"], "three numbers"),
        (["--eye", "1,1,1", "--target", "1,1,1"], "same point"),
        (["--fov", "0"], "fov"),
        (["--env", "gone.hdr"], "gone.hdr"),
        (["--background", "mauve"], "--background"),
        (["--camera", "3"], "unknown camera"),
        (["--passes", "colour"], "unknown pass"),
        (["--turntable", "0"], "--turntable"),
        (["--device", "gpu:99"], "no adapter matches"),
        (["--tonemap", "film"], "neutral"),
    ],
)
def test_a_mistake_is_one_clear_line_and_the_old_output_stays(cli, model, tmp_path, words, message):
    output = tmp_path / "old.png"
    output.write_bytes(b"earlier")
    done = cli("render", model, "-o", output, *words)
    assert done.status != 0 and message in done.err and len(done.err.splitlines()) <= 2
    assert output.read_bytes() == b"earlier" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("content", [None, b"", b"glTF\x02\x00\x00\x00\xff\xff\x00\x00"])
def test_a_missing_empty_or_cut_model_is_named(cli, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.glb").write_bytes(content)
    done = cli("render", tmp_path / "bad.glb", "-o", tmp_path / "a.png")
    assert done.status == 1 and "bad.glb" in done.err and not (tmp_path / "a.png").exists()


def test_doctor_renders_and_drivers_stay_quiet():
    done = command("doctor")
    assert (done.returncode, done.stderr) == (0, "") and "Chosen:" in done.stdout and "Test render: ok" in done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="hides drivers in Linux's way")
def test_with_no_driver_the_cure_is_given():
    hidden = dict.fromkeys(("VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"), "/nonexistent")
    done = command("doctor", **hidden)
    assert done.returncode == 1 and "mesa-vulkan-drivers" in done.stderr and len(done.stderr.splitlines()) == 1


def test_import_and_help_load_nothing_heavy():
    script = "import sys, burnish.cli.main as m\ntry: m.main(['--help'])\nfinally: print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "burnish" in loaded and not {"numpy", "wgpu", "PIL", "rich"} & set(loaded)


def test_a_models_warnings_are_shown_though_the_device_opens_meanwhile(model, tmp_path):
    model.write_text(f"mtllib gone.mtl\n{model.read_text()}")
    done = command("render", model, "--env", "none", "--camera", "7", "-o", tmp_path / "a.png")
    assert done.returncode == 1 and done.stderr.startswith("warning:") and "gone.mtl" in done.stderr


def test_output_that_nobody_reads_ends_the_command_quietly(model):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        words = [sys.executable, "-m", "burnish", "info", model]
        done = subprocess.run(words, stdout=pipe, stderr=subprocess.PIPE, timeout=200)
    assert (done.returncode, done.stderr) == (141, b"")
