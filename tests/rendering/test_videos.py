"""`burnish render` over time, and what it may replace."""

import sys

import numpy as np
import pytest
from gltf_builder import QUAD, QUAD_INDICES, Builder, colored
from PIL import Image

import burnish as bn
from burnish.cli import progress
from burnish.images import read_image
from burnish.rendering.diagnosis import diagnose

QUICK = ("--env", "white", "--no-shadows", "--size")
RED = {"pbrMetallicRoughness": {"baseColorFactor": [0.6, 0.05, 0.02, 1], "metallicFactor": 0}, "doubleSided": True}


@pytest.fixture
def slider(tmp_path, monkeypatch):
    """A square that falls from y = 8 to 0 in a second, with a camera that falls beside it."""
    monkeypatch.chdir(tmp_path)
    gltf = Builder()
    camera = gltf.add("nodes", camera=gltf.add("cameras", perspective={"yfov": 1}), translation=[0, 0, 4])
    node = gltf.shape(QUAD, QUAD_INDICES, material=gltf.add("materials", **RED), node={"children": [camera]})
    gltf.animate(node, "translation", [0, 1], [[0, 8, 0], [0, 0, 0]], name="Fall")
    return gltf.save(tmp_path / "slider.glb").name


@pytest.fixture
def steps(monkeypatch):
    """The ground, the camera and the first object's height that each frame was rendered with."""
    seen, render_frames = [], bn.Renderer.render_frames

    def noted(scene, camera):
        seen.append((scene.ground, camera, scene.objects[0].transform[1, 3]))
        return scene, camera

    monkeypatch.setattr(
        bn.Renderer,
        "render_frames",
        lambda self, given, **options: render_frames(self, (noted(*each) for each in given), **options),
    )
    return seen


@pytest.mark.parametrize(
    ("output", "third"), [("a.png", "a_0002.png"), ("f/", "f/slider_0002.png"), ("b%02d.png", "b02.png")]
)
def test_numbered_frames_show_the_whole_motion(cli, slider, tmp_path, output, third):
    for _ in range(2):
        assert cli("render", slider, *QUICK, 48, "--time", "0:", "--fps", 4, "-o", output).status == 0
    files = sorted(tmp_path.rglob("*.png"))
    masks = [read_image(file)[..., 3] > 0 for file in files]
    assert len(files) == 4 and files[2] == tmp_path / third
    assert np.all(np.diff([np.argwhere(mask)[:, 0].mean() for mask in masks]) > 5)
    assert not any(mask[[0, -1]].any() for mask in masks)


def test_the_ground_stays_under_the_whole_motion_and_a_files_camera_moves(cli, slider, steps):
    done = cli("render", slider, *QUICK, 8, "--time", "0:1", "--fps", 4, "--camera", 0, "--ground-strength", 0.5)
    assert done.status == 0 and "slider.webp" in done.out
    assert [(height, camera.eye[1]) for _, camera, height in steps] == [(8, 8), (6, 6), (4, 4), (2, 2)]
    assert all(ground == bn.Ground(steps[0][0].height, 0.5) for ground, *_ in steps)
    assert steps[0][0].height == pytest.approx(1, abs=0.01)


def test_the_shorter_of_a_turn_and_a_motion_repeats(cli, slider, steps):
    assert (
        cli("render", slider, *QUICK, 8, "--time", "0:1", "--fps", 2, "--turntable", 4, "--aperture", 0.1).status == 0
    )
    assert [height for *_, height in steps] == [8, 4, 8, 4]
    first, _, opposite, _ = (camera for _, camera, _ in steps)
    assert opposite.eye[::2] == pytest.approx(-first.eye[::2]) and first.focus == pytest.approx(
        np.linalg.norm(first.eye - (0, 6, 0))
    )


@pytest.mark.parametrize(("name", "size"), [("a.mp4", (34, 26)), ("a.WEBM", (33, 25))])
def test_a_video_keeps_its_frames_rate_and_colours(cli, slider, name, size):
    av = pytest.importorskip("av")
    words = ("render", slider, *QUICK, "33x25", "--camera", 0, "--background", "#2060c0")
    assert cli(*words, "--time", "0:0.2", "--fps", 30, "-o", name).status == cli(*words, "-o", "a.png").status == 0
    with av.open(name) as video:
        frames = list(video.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(6) / 30, abs=1e-3)
    assert (frames[0].width, frames[0].height) == size
    decoded = frames[3].to_ndarray(format="rgb24", src_colorspace="ITU709").astype(int)
    assert np.abs(decoded[:25, :33] - read_image("a.png")[..., :3])[[1, 12], [1, 16]].max() <= 6


def test_a_patch_moves_with_its_time_node(cli, tmp_path, steps):
    patch = bn.Patch()
    place = patch.add("Translate3D", translate=patch.add("Vector", y=patch.add("Time", speed=2)))
    patch.add("RenderScene", mesh=patch.add("Box"), transform=place)
    patch.save(tmp_path / "rise.toml")
    assert (
        cli("render", tmp_path / "rise.toml", *QUICK, 8, "--time", "1:2", "--fps", 2, "-o", tmp_path / "a.gif").status
        == 0
    )
    assert [height for *_, height in steps] == [2, 3] and steps[0][1] is steps[1][1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--time", "1:0"], "must end after"),
        (["--time", "0:1:2"], "takes seconds"),
        (["--time", "0:nan"], "finite"),
        (["--time", "0:1e9"], "the limit is"),
        (["--time", "0:1", "--fps", "0"], "--fps must be"),
        (["--time", "0:1", "--fps", "60"], "fps of a .gif"),
        (["--time", "0:1", "--animation", "Rise"], "Allowed: Fall"),
        (["--time", "0:1", "--passes", "depth"], "colour only"),
        (["--time", "0:1", "-o", "old.avi"], ".mp4"),
        (["--time", "0:1", "-o", "old.mp4"], "burnish[video]"),
        (["--time", "0:1", "-o", "old.png"], "old_0003.png is in the way"),
        (["--time", "0.5"], "holds many frames"),
        (["--fps", "10", "-o", "old.png"], "--fps goes with"),
    ],
)
def test_a_mistake_is_named_and_earlier_output_stays(cli, slider, tmp_path, monkeypatch, words, message):
    monkeypatch.setitem(sys.modules, "av", None)
    for name in ("old.gif", "old.mp4", "old_0003.png"):
        (tmp_path / name).write_text("earlier")
    done = cli("render", slider, "-o", "old.gif", *words)
    assert done.status == 1 and message in done.err
    assert [path.read_text() for path in tmp_path.iterdir() if path.name != slider] == ["earlier"] * 3


@pytest.mark.parametrize("name", ["a.png", "a.webp", "a.mp4"])
def test_an_interruption_leaves_earlier_output_whole(cli, slider, tmp_path, monkeypatch, name):
    if name == "a.mp4":
        pytest.importorskip("av")
    words = ("render", slider, "--time", "0:1", "--fps", 3, "-o", name, *QUICK)
    cli(*words, 8)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(progress, "_lines", lambda title: interrupt)
    assert cli(*words, 12).status == 130 and {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_log_gets_progress_and_the_time_left(cli, slider, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    assert "Rendering: 50%, 0:00:" in cli("render", slider, *QUICK, 8, "--turntable", 2).err


def test_no_output_replaces_an_input_or_a_strangers_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("crate.png", "x.rgba.png", "crate-2.png", "photo.png"):
        Image.new("RGB", (6, 4), "red").save(name)
    (tmp_path / "link.png").symlink_to("crate.png")
    gltf = Builder()
    gltf.quad(colored(gltf.texture("crate.png"), emissiveTexture=gltf.texture("x.rgba.png"), emissiveFactor=[1, 1, 1]))
    words = ("render", gltf.save(tmp_path / "crate.gltf").name, *QUICK, 8)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for output in (
        ["./crate.png"],
        ["link.png"],
        ["photo.png", "--background", "photo.png"],
        ["x.exr", "--passes", "rgba"],
    ):
        assert "Burnish read that file" in cli(*words, "-o", *output).err
    for _ in range(2):
        assert "crate.png is an input, so the output is crate-3.png" in cli(*words).err
    assert all(path.read_bytes() == data for path, data in before.items())


def test_a_picture_gone_wrong_names_its_cure(cli, slider):
    words = ("render", slider, *QUICK, 24)
    assert cli(*words).err == ""
    assert "picture is empty" in cli(*words, "--eye", "0,0,5", "--target", "0,0,9", "--background", "grey").err
    assert "nothing lights the scene" in cli(*words, "--env", "none").err
    assert "burnt out; try --exposure -12" in cli(*words, "--env-intensity", 4096).err
    assert cli(*words, "--env-intensity", 4096, "--exposure", -12).err == ""


def test_what_is_meant_to_be_white_or_tiny_is_no_fault():
    scene = bn.Scene(environment=bn.Environment.load("white"))
    scene.add(bn.Box())
    picture = np.zeros((512, 512, 4), np.uint8)
    picture[1, 1] = 200, 0, 0, 255
    assert diagnose(picture, scene) is None and diagnose(picture | 255, scene) is None
    scene.environment, scene.lights = None, [bn.PointLight()]
    assert "--no-lights" in diagnose(picture | np.uint8([0, 0, 0, 255]), scene)


def test_the_tracers_flags_reach_it_and_it_reports_progress(cli, slider, monkeypatch):
    reports = []
    monkeypatch.setattr(progress, "_lines", lambda title: lambda done, total: reports.append(done / total))
    words = ("--quality", "traced", "--samples", 3, "--bounces", 2, "--seed", 5, "--clamp", 9, "--time-limit", 60)
    assert cli("render", slider, "--camera", 0, "--size", 6, *words, "-o", "a.npy").status == 0
    scene = bn.load(slider)
    options = {"quality": "traced", "samples": 3, "bounces": 2, "seed": 5, "clamp": 9, "passes": ["radiance"]}
    assert np.array_equal(np.load("a.npy"), bn.render(scene, scene.cameras[0], size=6, **options).radiance)
    assert reports[0] == 0 and reports[-1] == 1 and reports == sorted(reports)
    assert "does nothing without --quality traced" in cli("render", slider, *QUICK, 6, "--samples", 3).err
