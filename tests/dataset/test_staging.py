"""Framing, units, light for each view, motion, and scenes and cameras from Python."""

import json

import numpy as np
import pytest
import trimesh
from dataset_models import QUICK, QUICK_FLAGS, distance_to_box, read_manifest, write_box
from gltf_builder import Builder
from PIL import Image

import burnish as bn
from burnish.images import read_image, write_image

pytestmark = pytest.mark.usefixtures("without_processes")

LOOK = {"size": 24, "quality": "draft", "shadows": False}


def rendered(source, folder, **settings):
    """The folder of the one model, and each frame's fields with those at the top."""
    summary = bn.make_dataset(source, folder, **QUICK | settings)
    assert not summary.failed
    (path,) = folder.glob("*/transforms.json")
    top = json.loads(path.read_text())
    return path.parent, [top | frame for frame in top["frames"]]


def surface_points(folder, view):
    depth = read_image(folder / view["depth_file_path"])[..., 0]
    rows, columns = np.nonzero(depth)
    z = depth[rows, columns] / (1000 if depth.dtype == np.uint16 else 1)
    spread = 1 if view["camera_model"] == "ORTHOPHOTO" else z
    x, y = (columns + 0.5 - view["cx"]) / view["fl_x"], (view["cy"] - rows - 0.5) / view["fl_y"]
    return trimesh.transform_points(np.column_stack([x * spread, y * spread, -z]), view["transform_matrix"])


def slab():
    scene = bn.Scene()
    scene.add(bn.Box(), transform=bn.transform((5, 0, 0), scale=(2, 1, 0.5)))
    return scene


@pytest.mark.parametrize("lens", [{}, {"orthographic": True}, {"distance": 3}, {"normalize": False, "fov": (20, 70)}])
@pytest.mark.parametrize("framing", ["model", "tight"])
def test_a_framing_fills_the_picture_and_cuts_nothing_off(tmp_path, framing, lens):
    settings = {"framing": framing, "size": (48, 32), "cameras": "random", "views": 5} | lens
    _, views = rendered(scene := slab(), tmp_path, **settings)
    corners = trimesh.transform_points(next(scene.world_points())[0], views[0]["normalization"]["matrix"])
    reaches = []
    for view in views:
        x, y, z = trimesh.transform_points(corners, np.linalg.inv(view["transform_matrix"])).T
        spread = 1 if "orthographic" in lens else -z
        reaches.append(max(np.abs(x / spread).max() * view["fl_x"] / 24, np.abs(y / spread).max() * view["fl_y"] / 16))
    assert 0.95 < max(reaches) < 1 and (min(reaches) > 0.95) == (framing == "tight")


def test_six_orthographic_sides(tmp_path):
    folder, views = rendered(slab(), tmp_path, cameras="axes", views=None, ortho_height=1.5)
    sides = [np.count_nonzero(read_image(folder / view["depth_file_path"])) for view in views]
    assert sides == [16 * 8, 4 * 8] * 2 + [16 * 4] * 2
    assert surface_points(folder, views[4])[:, 1] == pytest.approx(0.25, abs=0.001)
    assert np.abs(trimesh.load(folder / "sparse_pc.ply").vertices).max(0) == pytest.approx((0.5, 0.25, 0.125), abs=1e-4)


def test_own_units_keep_the_surface_where_it_is(tmp_path):
    folder, views = rendered(write_box(tmp_path / "box.glb"), tmp_path / "out", normalize=False)
    assert views[0]["normalization"]["matrix"] == np.eye(4).tolist()
    assert "depth is written as EXR" in read_manifest(tmp_path / "out")["box"]["warnings"][0]
    for view in views:
        assert distance_to_box(surface_points(folder, view), view["normalization"]).max() < 0.001


def test_a_far_speck_does_not_shrink_the_model(tmp_path):
    scene = bn.Scene()
    scene.add(bn.Sphere())
    scene.add(bn.Mesh([(0, 0, 0), (0.01, 0, 0), (0, 0.01, 0)]), transform=(200, 0, -2000))
    _, views = rendered(scene, tmp_path, cameras="axes")
    assert views[0]["normalization"]["scale"] == pytest.approx(1 / np.ptp(bn.Sphere().positions), rel=0.01)


def test_scenes_and_cameras_from_python_are_rendered_as_they_are(tmp_path):
    scene = slab()
    scene.environment, before = bn.Environment.load("white"), scene.bounds()
    cameras = [bn.Camera.look_at((5, 1, 3), (5, 0, 0), fov) for fov in (30, 60)]
    folder, views = rendered([scene], tmp_path / "a", cameras=cameras, views=None, normalize=False, environment=None)
    for view, camera in zip(views, cameras, strict=True):
        assert np.array_equal(read_image(folder / view["file_path"]), bn.render(scene, camera, **LOOK).rgba)
    summaries = [bn.make_dataset([scene, slab()], tmp_path / "b", **QUICK) for _ in range(2)]
    assert [each.ok for each in summaries] == [2, 0] and np.array_equal(scene.bounds(), before)


def test_a_list_stands_each_file_up_and_a_folder_is_the_root(cli, tmp_path):
    (tmp_path / "in/models").mkdir(parents=True)
    Image.new("RGB", (2, 2), "red").save(tmp_path / "in/red.png")
    (tmp_path / "in/models/a.mtl").write_text("newmtl m\nmap_Kd ../red.png\n")
    (tmp_path / "in/models/a.obj").write_text(
        "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 0 2\nvt 0 0\nf 1/1 2/1 3/1\n"
    )
    (tmp_path / "list.txt").write_text("in z\n")
    assert cli("dataset", tmp_path / "list.txt", "-o", tmp_path / "out", *QUICK_FLAGS, "--passes", "albedo").status == 0
    assert read_manifest(tmp_path / "out")["a"]["normalization"]["center"] == [0.5, 1, 0]
    assert read_image(tmp_path / "out/a/albedo/0000.exr").max((0, 1)) == pytest.approx((1, 0, 0), abs=0.01)


def test_light_drawn_for_each_view_is_recorded_as_it_was_rendered(tmp_path):
    for name, color in ("red", (1, 0, 0)), ("blue", (0, 0, 1)):
        write_image(
            tmp_path / f"skies/{name}.exr", np.linspace(0, 1, 16, dtype="f4")[:, None] * np.full((8, 1, 3), color)
        )
    light = {"environment": tmp_path / "skies", "env_rotation": "-20:40", "env_intensity": (0.5, 2)}
    folder, views = rendered(scene := slab(), tmp_path / "out", views=10, normalize=False, **light)
    drawn = [view["environment"] for view in views]
    assert [len({each[key] for each in drawn}) for key in ("source", "intensity", "rotation")] == [2, 10, 10]
    skies = {source: bn.Environment.load(source) for source in {each["source"] for each in drawn}}
    for view, each in zip(views, drawn, strict=True):
        assert -20 <= each["rotation"] <= 40 and 0.5 <= each["intensity"] <= 2
        scene.environment = sky = skies[each["source"]]
        sky.intensity, sky.rotation = each["intensity"], each["rotation"]
        frame = bn.render(scene, bn.Camera(np.array(view["transform_matrix"]), fov=40), **LOOK)
        assert np.abs(read_image(folder / view["file_path"]).astype(int) - frame.rgba).max() <= 1
    assert [each["environment"] for each in json.loads((folder / "model.json").read_text())["views"]] == drawn
    _, views = rendered(scene, tmp_path / "once", env_per="model", **light)
    assert len({json.dumps(view["environment"]) for view in views}) == 1


def test_a_photo_lies_behind_every_view_and_counts_as_a_setting(cli, tmp_path):
    photo = np.random.default_rng(0).integers(0, 256, (24, 24, 3), np.uint8)
    write_image(tmp_path / "photo.png", photo)
    words = "dataset", write_box(tmp_path / "box.glb"), "-o", tmp_path / "out", *QUICK_FLAGS
    assert cli(*words, "--background", tmp_path / "photo.png").status == 0
    picture, depth = (read_image(tmp_path / f"out/box/{name}/0002.png") for name in ("images", "depth"))
    assert np.array_equal((picture[..., :3] != photo).any(2), depth[..., 0] > 0)
    write_image(tmp_path / "other.png", photo[::-1])
    assert "background" in cli(*words, "--background", tmp_path / "other.png").err


def test_black_and_burnt_out_pictures_are_recorded(tmp_path):
    bright = slab()
    bright.add(bn.HemisphereLight(ground=1, intensity=5000))
    bn.make_dataset({"dark": slab(), "bright": bright}, tmp_path, **QUICK | {"environment": None})
    rows = read_manifest(tmp_path)
    assert "black picture in 3 of 3 views" in rows["dark"]["warnings"][0]
    assert (
        "burnt-out picture in 3 of 3" in rows["bright"]["warnings"][0] and "--exposure" in rows["bright"]["warnings"][0]
    )


@pytest.fixture
def sliding(tmp_path):
    """A box of side 1 that moves from x = 0 to x = 3 in 2 seconds."""
    builder, box = Builder(), trimesh.creation.box()
    builder.animate(
        builder.shape(box.vertices.tolist(), box.faces.ravel().astype("u2")),
        "translation",
        [0, 2],
        [(0, 0, 0), (3, 0, 0)],
    )
    builder.save(tmp_path / "sliding.glb")
    return tmp_path / "sliding.glb"


@pytest.mark.parametrize("time", [None, "0:2", (0, None)])
def test_a_motion_has_one_normalisation(tmp_path, sliding, time):
    folder, views = rendered(sliding, tmp_path / "out", views=2, size=64, time=time, frames=3)
    assert [(view["view"], view["time"]) for view in views] == [(view, time) for view in (0, 1) for time in (0, 1, 2)]
    assert views[0]["normalization"]["scale"] == 0.25 and views[0]["transform_matrix"] == views[2]["transform_matrix"]
    for view in views:
        offsets = surface_points(folder, view) - (0.375 * (view["time"] - 1), 0, 0)
        assert np.abs(offsets).max(1) == pytest.approx(0.125, abs=0.001)


def test_flow_follows_each_view_through_time(tmp_path, sliding):
    settings = {"cameras": "axes", "views": 3, "ortho_height": 1.5, "frames": 2, "passes": "depth,flow"}
    folder, views = rendered(sliding, tmp_path / "out", **settings)
    for view, wanted in zip(views, (12, 0, 0, 0, -12, 0), strict=True):
        flow = np.fromfile(folder / view["flow_file_path"], "<f4", offset=12).reshape(24, 24, 2)
        covered = read_image(folder / view["depth_file_path"])[..., 0] > 0
        assert covered.any() and np.abs(flow[covered] - (wanted, 0)).max() < 0.05


def test_a_model_without_an_animation_fails_alone(tmp_path, sliding):
    summary = bn.make_dataset([sliding, write_box(tmp_path / "box.glb")], tmp_path / "out", frames=2, **QUICK)
    assert summary.ok == 1 and "no animation" in summary.failed[str(tmp_path / "box.glb")]


def test_traced_settings_reach_the_renderer_and_count_as_settings(cli, tmp_path):
    words = "dataset", write_box(tmp_path / "box.glb"), "-o", tmp_path / "out", "--views", 1, "--size", 12
    assert cli(*words, "--quality", "traced", "--samples", 2, "--bounces", 1, "--seed", 5).status == 0
    top = json.loads((tmp_path / "out/box/transforms.json").read_text())
    scene = bn.load(tmp_path / "box.glb")
    scene.objects[0].transform = top["normalization"]["matrix"] @ scene.objects[0].transform
    camera = bn.Camera(np.array(top["frames"][0]["transform_matrix"]), fov=40)
    frame = bn.render(scene, camera, size=12, quality="traced", samples=2, bounces=1, seed=5)
    assert np.array_equal(read_image(tmp_path / "out/box/images/0000.png"), frame.rgba)
    assert "samples 2, not 3" in cli(*words, "--quality", "traced", "--samples", 3, "--bounces", 1, "--seed", 5).err
