"""Many pictures, patches and the command line."""

import numpy as np
import pytest
from simple_scenes import FRONT, matte, quad
from traced_scenes import sunlit, traced

import burnish as bn
from burnish.cli import progress
from burnish.images import read_image

FLAGS = "--quality", "traced", "--samples", 8, "--size", 16


@pytest.fixture
def patch(tmp_path):
    patch = bn.Patch()
    patch.add(
        "RenderScene",
        "out",
        mesh=patch.add("Sphere", segments=12),
        material=patch.add("PbrMaterial"),
        lights=patch.add("AreaLight", position=(0, 2, 2), direction=(0, -1, -1)),
    )
    patch.save(tmp_path / "ball.toml")
    return tmp_path / "ball.toml"


def test_each_frame_is_traced_as_its_scene_was_when_it_was_yielded():
    scene = sunlit((quad(-0.5, 0.5), matte()), (quad(0, 0.3, z=0.5), bn.PbrMaterial()))

    def steps():
        for step in range(3):
            scene.objects[1].transform = bn.transform((0.3 * step, 0, 0))
            scene.objects[0].material.albedo = scene.lights[0].intensity = 1 - 0.3 * step
            yield scene, FRONT

    frames = list(bn.Renderer().render_frames(steps(), size=16, passes=["radiance"], quality="traced", samples=32))
    for frame, _ in zip(frames, steps(), strict=True):
        assert np.array_equal(frame.radiance, traced(scene))
    assert not np.array_equal(frames[0].radiance, frames[1].radiance)


def test_a_patch_is_traced_and_tells_the_time_left(cli, patch, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    done = cli("render", patch, *FLAGS, "--turntable", 2, "-o", patch.with_name("ball.exr"))
    assert done.status == 0 and "50%, 0:00:" in done.err
    assert cli("render", patch, *FLAGS, "-o", patch.with_name("still.exr")).status == 0
    expected = traced(bn.load(patch), None, samples=8)
    assert expected[..., :3].max() > 0.1
    assert read_image(patch.with_name("still.exr")) == pytest.approx(expected, rel=2e-3, abs=1e-4)


def test_ctrl_c_leaves_finished_frames_and_an_older_picture(cli, patch, monkeypatch):
    def interrupting(after):
        def report(done, total):
            if done > after:
                raise KeyboardInterrupt

        monkeypatch.setattr(progress, "_lines", lambda title: report)

    folder, older = patch.parent / "frames", patch.with_name("older.png")
    older.write_bytes(b"an older picture")
    interrupting(0)
    assert cli("render", patch, *FLAGS, "-o", older).status == 130
    assert older.read_bytes() == b"an older picture"
    interrupting(2)
    done = cli("render", patch, *FLAGS, "--turntable", 4, "-o", folder / "ball.png")
    assert done.status == 130 and "interrupted" in done.err
    assert [read_image(path).shape for path in folder.iterdir()] == [(16, 16, 4)] * 2
