"""Streams, tiles, edits between frames, and the two rasterisers."""

import itertools
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from simple_scenes import FRONT, matte, quad, radiance, scene_of, unlit

import burnish as bn
from burnish.gpu import Device
from burnish.gpu.adapters import Adapter
from burnish.rendering import readback
from burnish.rendering.gpu_scene.instances import INSTANCE
from burnish.rendering.raster import plan
from burnish.rendering.raster.visibility import compute, hardware

PASSES = ["radiance", "depth", "id"]


def jumble(seed=0):
    """Large and small triangles, both windings, and objects that leave the picture."""
    random = np.random.default_rng(seed)
    shapes = [bn.Sphere(), bn.Box(), bn.Torus(), quad()]
    items = []
    for index in range(12):
        placed = bn.transform(random.normal(size=3), random.uniform(0, 360, 3), random.choice([-1, 1, 2], 3))
        items.append((shapes[index % 4], unlit(random.random(3), double_sided=index % 8 == 3), placed))
    return scene_of(*items)


def assert_alike(a, b):
    assert (a.id != b.id).mean() < 0.003
    assert (np.abs(a.depth - b.depth) > 1e-3).mean() < 0.003
    assert np.abs(a.radiance - b.radiance).mean() < 1e-3


def test_a_stream_gives_each_cameras_own_frame_and_they_stay_valid():
    scene = jumble()
    cameras = bn.orbit(scene, 5)
    with bn.Renderer() as renderer:
        frames = list(renderer.render_views(scene, cameras, size=40, passes=PASSES))
    assert [frame.camera for frame in frames] == cameras
    for frame in frames:
        assert_alike(frame, bn.render(scene, frame.camera, size=40, passes=PASSES))


def test_a_stream_takes_cameras_only_as_it_needs_them():
    endless = bn.Renderer().render_views(scene_of((quad(), unlit())), itertools.repeat(FRONT), size=4)
    assert [frame.rgba[0, 0, 3] for frame in itertools.islice(endless, 3)] == [255] * 3


def test_cameras_bring_their_own_sizes():
    cameras = [bn.Camera.from_opencv(np.eye(3), np.eye(4), size) for size in ((8, 6), (8, 6), (3, 5))]
    frames = bn.Renderer().render_views(jumble(), cameras)
    assert [frame.rgba.shape for frame in frames] == [(6, 8, 4), (6, 8, 4), (5, 3, 4)]


def test_two_streams_can_share_a_renderer():
    renderer = bn.Renderer()
    scenes = [scene_of((quad(), unlit(grey))) for grey in (0.25, 0.5)]
    streams = [renderer.render_views(scene, [FRONT] * 70, size=4, passes=["radiance"]) for scene in scenes]
    assert {(a.radiance[0, 0, 0], b.radiance[0, 0, 0]) for a, b in zip(*streams, strict=True)} == {(0.25, 0.5)}


def test_tiles_join_without_seams(monkeypatch):
    scene = jumble(1)
    whole = bn.render(scene, size=(101, 70), passes=PASSES)
    monkeypatch.setattr(plan, "_LARGEST_SHADED_SIDE", 32)
    assert_alike(bn.render(scene, size=(101, 70), passes=PASSES), whole)


def test_a_picture_wider_than_any_texture():
    ids = bn.render(scene_of((quad(0, 1e4), unlit())), FRONT, size=(17000, 2), passes=PASSES).id
    assert not ids[:, :8500].any() and ids[:, 8500:].all()


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    """Renderers draw one view at a time in hardware, until this is called. Texture filtering stays as it is."""

    def switch(in_compute):
        monkeypatch.setattr(plan, "most_views", lambda _: plan.MOST_VIEWS)
        monkeypatch.setattr(compute, "is_preferred", lambda _: in_compute)

    monkeypatch.setattr(plan, "most_views", lambda _: 1)
    monkeypatch.setattr(compute, "is_preferred", lambda _: False)
    return switch


def has_atomics(device):
    return "shader-int64-atomic-min-max" in device.features


def frames_of(scene, *runs, size=(56, 40)):
    renderer = bn.Renderer()
    return [frame for run in runs for frame in renderer.render_views(scene, run, size=size, passes=PASSES)]


@pytest.mark.parametrize("in_compute", [False, True])
def test_the_gpu_path_matches_the_cpu_path(device, as_on_a_gpu, in_compute):
    if in_compute and not has_atomics(device):
        pytest.skip("this back end has no 64-bit atomics")
    scene = jumble(2)
    far = [*bn.orbit(scene, 34), *bn.orbit(scene, 2, fov=8, distance=20)]
    runs = far, [FRONT, bn.Camera.look_at((0, 0, 0.1))]  # the second needs clipping
    expected = frames_of(scene, *runs)
    as_on_a_gpu(in_compute)
    for a, b in zip(frames_of(scene, *runs), expected, strict=True):
        assert_alike(a, b)


def still_life(kind):
    """A textured floor and a painted box under a lamp and the sky, with a ball of this kind before them."""
    checks = bn.Texture(np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8))
    paint = bn.PbrMaterial(base_color=(0.8, 0.3, 0.1), roughness=0.6)
    ball = {
        "blended": bn.PbrMaterial(base_color=(0.1, 0.3, 0.9), roughness=0.6, opacity=0.4, double_sided=True),
        "glass": bn.PbrMaterial(transmission=1, roughness=0.05, thickness=1),
    }[kind]
    floor = bn.Plane(3), bn.PbrMaterial(base_color_map=checks, roughness=0.6), (0, -0.5, 0)
    scene = scene_of(floor, (bn.Box(0.8), paint, (0.4, -0.1, -0.5)), (bn.Sphere(), ball, (-0.2, 0, 0.3)))
    if kind == "blended":
        scene.add(bn.Box(0.6), ball, (0.2, 0, 0.2))  # through the ball, for four layers
        scene.add(bn.Box(2), ball.replace(opacity=0), (0, 0.6, 0))  # in no pass, not even depth
    scene.lights.append(bn.DirectionalLight(direction=(-1, -2, -1), intensity=2))
    scene.environment = bn.Environment.load("studio")
    return scene


@pytest.mark.parametrize("kind", ["blended", "glass"])
def test_the_gpu_path_matches_the_cpu_path_in_lit_scenes(device, as_on_a_gpu, monkeypatch, kind):
    scene = still_life(kind)
    cameras = bn.orbit(scene, 5)
    expected = frames_of(scene, cameras)
    as_on_a_gpu(has_atomics(device))
    drawn, draw = [], compute.draw
    monkeypatch.setattr(compute, "draw", lambda *a: drawn.append((a[2][0].is_blended, a[3].count)) or draw(*a))
    for a, b in zip(frames_of(scene, cameras), expected, strict=True):
        assert_alike(a, b)
        assert {1, 3} <= set(np.unique(a.id)) <= {0, 1, 2, 3, 4} and a.radiance[a.id == 1, :3].std() > 0.05
    assert not has_atomics(device) or set(drawn) == {(False, 5), (kind == "blended", 5)}


@pytest.mark.parametrize("queue_bytes", [compute.QUEUE_BYTES, 512], ids=["in parts", "past the queue's end"])
def test_large_triangles_are_covered_whole_in_compute(device, as_on_a_gpu, monkeypatch, queue_bytes):
    if not has_atomics(device):
        pytest.skip("this back end has no 64-bit atomics")
    scene = jumble(4)
    cameras, size = bn.orbit(scene, 2), 480 if queue_bytes > 512 else 90
    scene.add(bn.Plane(7), unlit(0.3), (0, -1, 0))
    expected = frames_of(scene, cameras, size=size)
    as_on_a_gpu(True)
    monkeypatch.setattr(compute, "QUEUE_BYTES", queue_bytes)
    for a, b in zip(frames_of(scene, cameras, size=size), expected, strict=True):
        assert_alike(a, b)


@pytest.mark.parametrize("into_batch", [False, True])
def test_threads_copy_each_view_to_its_own_place(as_on_a_gpu, monkeypatch, into_batch):
    as_on_a_gpu(False)
    monkeypatch.setattr(Adapter, "is_cpu", False)  # so that a stream runs as far ahead as on a GPU
    monkeypatch.setattr(readback, "_BYTES_WORTH_A_THREAD", 0)
    monkeypatch.setattr(readback, "_SHARE_BYTES", 300)
    scene, renderer = scene_of((quad(-9, 9, -9, 9), unlit())), bn.Renderer()
    cameras = [bn.Camera.orthographic((0, 0, 1 + index), height=1) for index in range(150)]
    if into_batch:
        depths = renderer.render_batch(scene, cameras, size=4, passes=PASSES).depth
    else:
        depths = [frame.depth.copy() for frame in renderer.render_views(scene, cameras, size=4, passes=PASSES)]
    assert np.allclose(depths, np.arange(1, 151)[:, None, None])


def test_a_slice_of_a_frame_outlives_the_frames_after_it(as_on_a_gpu):
    as_on_a_gpu(False)
    scene, renderer = scene_of((quad(-9, 9, -9, 9), unlit())), bn.Renderer()
    cameras = [bn.Camera.orthographic((0, 0, 1 + index), height=1) for index in range(200)]
    frames = renderer.render_views(scene, cameras, size=4, passes=PASSES)
    kept = [frame.depth[1:3, 1:].T for frame in itertools.islice(frames, 0, None, 7)]
    renderer.close()
    assert np.allclose(kept, np.arange(1, 201, 7)[:, None, None])
    kept[0][:] = 0  # and it is the program's to write in


def test_culling_out_triangles_changes_no_pixel(monkeypatch):
    scene = jumble(3)
    for index in range(30):
        scene.add(bn.Sphere(), unlit(index / 30), bn.transform((index / 9 - 1.5, 0, 3), scale=(-1) ** index * 0.2))
    monkeypatch.setattr(Adapter, "is_cpu", True)
    for camera in (None, bn.Camera.look_at((0, 0.2, 3.1), fov=100), FRONT):
        culled = bn.Renderer().render(scene, camera, size=64, passes=PASSES)
        with monkeypatch.context() as patch:
            patch.setattr(hardware, "MANY_TRIANGLES", 10**9)
            plain = bn.Renderer().render(scene, camera, size=64, passes=PASSES)
        assert np.array_equal(culled.radiance, plain.radiance) and np.array_equal(culled.depth, plain.depth)


def test_an_edit_uploads_only_what_changed(monkeypatch):
    scene = scene_of(*((bn.Box(), unlit(0.5), (x, 0, 0)) for x in range(0, 600, 2)))
    radiance(scene)
    uploaded, write_texture = [], Device.write_texture
    monkeypatch.setattr(Device, "write_texture", lambda *a, **k: uploaded.append(a[2].nbytes) or write_texture(*a, **k))
    assert radiance(scene)[16, 16, 0] == 0.5 and not uploaded
    scene.objects[0].material.base_color = 0.25
    assert radiance(scene)[16, 16, 0] == 0.25 and 0 < sum(uploaded) <= 256
    uploaded.clear()
    scene.objects[0].transform = (0, 5, 0)
    assert radiance(scene)[16, 16, 3] == 0 and sum(uploaded) == INSTANCE.dtype.itemsize


def test_every_kind_of_edit_shows():
    scene = scene_of((quad(), unlit(0.5)))
    item = scene.objects[0]

    def seen():
        return radiance(scene, size=4)[1, 1, [0, 3]].tolist()

    assert seen() == [0.5, 1]
    item.material = unlit(0.25)
    assert seen() == [0.25, 1]
    item.material.opacity = 0.5
    assert seen() == [0.125, 0.5]
    item.transform = bn.transform(rotate=(0, 180, 0))
    assert seen() == [0, 0]
    item.material.double_sided = True
    assert seen() == [0.125, 0.5]
    item.mesh = quad(5, 6)
    assert seen() == [0, 0]
    scene.add(quad(), unlit(1))
    assert seen() == [1, 1]
    scene.objects.clear()
    assert seen() == [0, 0]


def test_each_of_many_objects_has_its_own_id_material_and_texture():
    greys = np.arange(64, dtype=np.uint8).reshape(8, 8) * 4
    scene = bn.Scene()
    for (row, column), grey in np.ndenumerate(greys):
        textured = unlit(base_color_map=np.full((1, 1), grey / 255))
        place = (column / 4 - 0.875, 0.875 - row / 4, 0)
        scene.add(quad(), textured if grey % 8 else unlit(grey / 255), bn.transform(place, scale=0.125))
    frame = bn.render(scene, FRONT, size=8, passes=PASSES)
    assert frame.id.ravel().tolist() == list(range(1, 65))
    np.testing.assert_allclose(frame.radiance[..., 0], greys / 255, atol=1e-3)


def test_shading_replaces_every_model_and_leaves_the_scene_alone():
    scene = scene_of((quad(), bn.PbrMaterial(base_color=0.5, metallic=1)), bn.DirectionalLight(direction=(0, 0, -1)))
    assert radiance(scene, shading="lambert", shadows=False)[4, 4, 0] == pytest.approx(0.5)
    assert radiance(scene, shadows=False)[4, 4, 0] > 1


def test_a_scene_survives_pickling():
    scene = jumble()
    scene.add(bn.Sphere(), matte(base_color_map=np.zeros((2, 2), np.uint8)))
    copy = pickle.loads(pickle.dumps(scene))
    assert np.array_equal(bn.render(copy, size=24, passes=["id"]).id, bn.render(scene, size=24, passes=["id"]).id)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"size": 0}, "size must be"),
        ({"size": (10, 2.5)}, "whole number"),
        ({"size": 30000}, "past the limit"),
        ({"size": "big"}, "size must be"),
        ({"passes": ["dept"]}, "Did you mean 'depth'"),
        ({"passes": []}, "at least one"),
        ({"tonemap": "filmic"}, "neutral, agx, aces, none"),
        ({"exposure": float("nan")}, "exposure"),
        ({"quailty": "high"}, "Did you mean 'quality'"),
        ({"shading": "toon"}, "lambert"),
        ({"device": "abacus"}, "no adapter matches"),
        ({"camera": (0, 0, 1)}, "needs a bn.Camera"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(bn.BurnishError, match=words):
        bn.render(bn.Scene(), **options)


FORKING = """
import os, burnish as bn
renderer = bn.Renderer()
if not os.fork():
    for call in (renderer.render, bn.render):
        try:
            call(bn.Scene(), size=4)
        except bn.BurnishError as error:
            print(error, flush=True)
    os._exit(0)
os.wait()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_rendering_after_a_fork_raises():
    done = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, text=True, timeout=120)
    assert done.stdout.count("'spawn'") == 2
