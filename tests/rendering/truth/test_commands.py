"""Ground truth from `burnish render`."""

import numpy as np
import pytest
from dataset_models import write_box

import burnish as bn
from burnish.images import read_image

QUICK = ["--size", 24, "--quality", "draft", "--no-shadows", "--env", "none"]

pytestmark = pytest.mark.filterwarnings("ignore:the picture is nearly all black")


@pytest.fixture
def box(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_box(tmp_path / "box.glb")


def test_flow_is_the_renderers_in_each_kind_of_file(cli, box):
    words = "render", box, *QUICK, "--turntable", 3, "--passes", "flow"
    for _ in range(2):
        assert cli(*words, "-o", "a/", "--pass-format", "PNG").status == 0
    assert cli(*words, "-o", "b/").status == cli(*words[:-1], "flow,rgba", "-o", "c_#.flo").status == 0
    scene = bn.load(box)
    flow = bn.Renderer().render_batch(scene, bn.orbit(scene, 3, size=24), size=24, passes="flow").flow[1]
    assert np.abs(flow).max() > 3
    assert np.abs((read_image("a/box_0001.flow.png")[..., :2] - 32768.0) / 64 - flow).max() < 0.02
    assert np.abs(read_image("b/box_0001.flow.exr")[..., :2] - flow).max() < 0.01
    assert np.abs(np.fromfile("c_1.flo", "<f4", offset=12) - flow.ravel()).max() < 0.01


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--passes", "backward_flow"], "--time A:B or --turntable N"),
        (["-o", "a.flo"], "--time A:B or --turntable N"),
        (["-o", "a.flo", "--turntable", 2], "a_####.flo"),
        (["--passes", "annotations"], "coco"),
        (["--passes", "position", "--pass-format", "png"], "Use EXR"),
    ],
)
def test_what_cannot_be_written_leaves_no_file(cli, box, flags, words):
    result = cli("render", box, *QUICK, *flags)
    assert result.status == 1 and words in result.err and list(box.parent.iterdir()) == [box]
