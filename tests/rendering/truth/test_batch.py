import numpy as np
import pytest
from truth_scenes import camera_at, table

import burnish as bn
from burnish.errors import BurnishError
from burnish.rendering.raster import plan

CAMERAS = [camera_at((x, 2, 3)) for x in range(3)]
PASSES = ["rgba", "depth", "instance"]


class Tensor:
    """As PyTorch's: it lends its memory, unless that is on a GPU."""

    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        if self.array is None:
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        return self.array


@pytest.mark.parametrize("is_tiled", [False, True])
def test_a_batch_is_its_frames_written_where_asked(monkeypatch, is_tiled):
    scene = table()
    frames = list(bn.Renderer().render_views(scene, CAMERAS, passes=PASSES))
    if is_tiled:
        monkeypatch.setattr(plan, "_LARGEST_SHADED_SIDE", 37)
    planes, numbers = np.zeros((3, 4, 60, 80), np.uint8), np.zeros((3, 60, 80), np.int32)
    out = {"rgba": planes.transpose(0, 2, 3, 1), "instance": Tensor(numbers)}
    batch = bn.Renderer().render_batch(scene, iter(CAMERAS), passes=PASSES, out=out)
    assert batch.rgba is out["rgba"] and np.shares_memory(batch.instance, numbers) and numbers.max() == 4
    assert len(batch) == 3 and batch[1].camera is CAMERAS[1]
    assert batch[1:].cameras == CAMERAS[1:] and batch[1:].depth.shape == (2, 60, 80)
    for name in PASSES:
        agrees = np.isclose(batch.passes[name], [frame.passes[name] for frame in frames], atol=1e-4)
        assert agrees.mean() >= (0.9999 if is_tiled else 1)  # a tile may round a sample on an edge the other way


def test_out_alone_names_the_passes_and_annotations_are_lists():
    renderer = bn.Renderer()
    assert list(renderer.render_batch(table(), CAMERAS, out={"depth": np.zeros((3, 60, 80), "f4")}).passes) == ["depth"]
    assert [len(each) for each in renderer.render_batch(table(), CAMERAS, passes="annotations").annotations] == [4] * 3
    assert renderer.render_batch(table(), [], size=(4, 2)).rgba.shape == (0, 2, 4, 4)


@pytest.mark.parametrize(
    "depth, words",
    [
        (np.zeros((3, 80, 60), "f4"), r"float32 of shape \(3, 60, 80\), not float32 of \(3, 80, 60\)"),
        (np.zeros((3, 60, 80)), "not float64"),
        (np.broadcast_to(np.float32(0), (3, 60, 80)), "read-only"),
        ([[[np.float32(0)] * 80] * 60] * 3, "not a list"),
        (Tensor(None), "host's memory"),
        (None, "share memory"),
    ],
)
def test_a_wrong_array_is_refused_before_anything_is_written(depth, words):
    rgba = np.zeros((3, 60, 80, 4), np.uint8)
    out = {"rgba": rgba, "depth": rgba.view("f4")[..., 0] if depth is None else depth}
    with pytest.raises(BurnishError, match=words):
        bn.Renderer().render_batch(table(), CAMERAS, passes=PASSES, out=out)
    assert not rgba.any()


@pytest.mark.parametrize(
    "cameras, options, words",
    [
        ([*CAMERAS[:2], "front"], {}, "needs a bn.Camera"),
        ([*CAMERAS[:2], bn.Camera.look_at((0, 0, 3))], {}, "one size"),
        (CAMERAS[0], {}, "list of cameras"),
        (CAMERAS, {"passes": ["depth"]}, "out has 'rgba'"),
    ],
)
def test_so_is_a_wrong_call(cameras, options, words):
    rgba = np.zeros((3, 60, 80, 4), np.uint8)
    with pytest.raises(BurnishError, match=words):
        bn.Renderer().render_batch(table(), cameras, out={"rgba": rgba}, **options)
    assert not rgba.any()


def test_traced_light_comes_with_the_rasterisers_flow_and_annotations():
    scene, rgba = table(), np.zeros((3, 60, 80, 4), np.uint8)
    options = {"passes": ["rgba", "flow", "annotations"]}
    traced = bn.Renderer().render_batch(scene, CAMERAS, out={"rgba": rgba}, quality="traced", samples=4, **options)
    raster = bn.Renderer().render_batch(scene, CAMERAS, **options)
    assert np.abs(rgba[..., 3] - raster.rgba[..., 3].astype(int)).mean() < 2
    assert (traced.flow == raster.flow).all() and traced[2].annotations[1].bbox == raster[2].annotations[1].bbox


def test_frames_before_a_bad_step_still_arrive():
    scene = table()
    frames = bn.Renderer().render_frames([*((scene, camera) for camera in CAMERAS), None], passes=PASSES)
    assert [next(frames).camera for _ in CAMERAS] == CAMERAS
    with pytest.raises(BurnishError, match="each step"):
        next(frames)
