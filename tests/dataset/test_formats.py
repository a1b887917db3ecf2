"""Read each format as its consumer does, from the written files alone."""

import csv
import io
import json
import math

import numpy as np
import pytest
import trimesh
from dataset_models import QUICK, distance_to_box, read_manifest, write_box, write_boxes
from PIL import Image

import burnish as bn
from burnish.dataset.layouts.colmap import _quaternion
from burnish.images import read_image

pytestmark = pytest.mark.usefixtures("without_processes")

VIEWS = QUICK | {"size": (48, 32), "cameras": "random", "distance": (1.2, 2.5), "contact_sheet": True}
OPENGL_AXES = np.diag([1, -1, -1, 1])


def unproject(depth_file, fx, fy, cx, cy, world_from_opencv):
    picture = Image.open(depth_file)
    assert picture.mode == "I;16"
    depth = np.array(picture) / 1000
    rows, columns = np.nonzero(depth)
    assert 40 < len(rows) < depth.size
    points = np.column_stack([(columns + 0.5 - cx) / fx, (rows + 0.5 - cy) / fy, np.ones(len(rows))])
    return points * depth[rows, columns, None] @ world_from_opencv[:3, :3].T + world_from_opencv[:3, 3]


def assert_on_the_box(depth_file, view):
    lens = [view[key] for key in ("fl_x", "fl_y", "cx", "cy")]
    points = unproject(depth_file, *lens, np.array(view["transform_matrix"]) @ OPENGL_AXES)
    assert distance_to_box(points, view["normalization"]).max() < 0.001
    assert np.abs(points).max() < 0.501


def assert_sheet_shows_boxes(folder):
    tiles = read_image(folder / "contact_sheet.png")[:128].reshape(128, -1, 128, 3)
    assert (tiles[64, :, 64] < 250).all() and (tiles[0, :, 0] == 255).all()


@pytest.fixture(scope="module")
def nerfstudio(tmp_path_factory, without_processes):
    root = tmp_path_factory.mktemp("nerfstudio")
    passes = ["depth", "id", "normal", "camera_normal", "distance"]
    bn.make_dataset(write_box(root / "box.glb"), root / "out", **VIEWS | {"environment": "white"}, passes=passes)
    return root / "out/box", json.loads((root / "out/box/transforms.json").read_text())


def test_nerfstudio(nerfstudio):
    folder, top = nerfstudio
    assert [top[key] for key in ("cx", "cy", "w", "h")] == [24, 16, 48, 32]
    assert top["fl_x"] == top["fl_y"] == pytest.approx(16 / math.tan(math.radians(20)))
    assert len(top["frames"]) == 3
    for frame in top["frames"]:
        assert_on_the_box(folder / frame["depth_file_path"], top | frame)
    assert_sheet_shows_boxes(folder.parent)
    cloud = trimesh.load(folder / top["ply_file_path"])
    assert len(cloud.vertices) > 500 and distance_to_box(cloud.vertices, top["normalization"]).max() < 1e-4


def test_files_hold_exactly_what_the_renderer_gives(nerfstudio):
    folder, top = nerfstudio
    scene, view = bn.load(folder.parents[1] / "box.glb"), top["frames"][1]
    scene.environment = bn.Environment.load("white")
    for item in scene.objects:
        item.transform = top["normalization"]["matrix"] @ item.transform
    assert np.ptp(scene.bounds(), axis=0).max() == pytest.approx(1) and np.allclose(scene.bounds().mean(0), 0)
    passes = ["id", "normal", "camera_normal", "distance"]
    camera = bn.Camera(np.array(view["transform_matrix"]), fov=40)
    frame = bn.render(scene, camera, size=(48, 32), quality="draft", shadows=False, passes=["rgba", "depth", *passes])
    assert np.array_equal(np.array(Image.open(folder / view["file_path"])), frame.rgba)
    for name in passes:
        assert np.array_equal(read_image(folder / view[f"{name}_file_path"]).squeeze(), getattr(frame, name))


def test_nerfstudio_with_given_lenses_puts_them_on_each_frame(tmp_path):
    pose = bn.Camera.look_at((1, -1, 1.5), (0.1, 0, 0), up=(1, 1, 0)).world_from_camera.tolist()
    frames = [{"transform_matrix": pose, "fl_x": focal, "fl_y": 50, "cx": 20, "cy": 18} for focal in (40, 60)]
    (tmp_path / "poses.json").write_text(json.dumps({"w": 48, "h": 32, "frames": frames}))
    settings = QUICK | {"views": None, "size": None, "cameras": tmp_path / "poses.json", "image_format": "exr"}
    with pytest.warns(bn.BurnishWarning, match="nerfstudio cannot open EXR"):
        bn.make_dataset(write_box(tmp_path / "box.glb"), tmp_path / "out", contact_sheet=True, **settings)
    top = json.loads((tmp_path / "out/box/transforms.json").read_text())
    assert not {"fl_x", "fl_y", "cx", "cy"} & top.keys()
    for written, given in zip(top["frames"], frames, strict=True):
        assert given.items() <= written.items()
        assert_on_the_box(tmp_path / "out/box" / written["depth_file_path"], top | written)
        assert read_image(tmp_path / "out/box" / written["file_path"]).dtype == np.float32
    assert_sheet_shows_boxes(tmp_path / "out")


def test_nerf(tmp_path):
    bn.make_dataset(write_box(tmp_path / "box.glb"), tmp_path, format="nerf", **VIEWS | {"distance": 3})
    for split, count in ("train", 3), ("val", 1), ("test", 1):
        top = json.loads((tmp_path / f"box/transforms_{split}.json").read_text())
        assert len(top["frames"]) == count
        for frame in top["frames"]:
            height, width, channels = np.array(Image.open(tmp_path / f"box/{frame['file_path']}.png")).shape
            focal = width / 2 / math.tan(top["camera_angle_x"] / 2)
            lens = {"fl_x": focal, "fl_y": focal, "cx": width / 2, "cy": height / 2}
            assert channels == 4
            assert_on_the_box(tmp_path / "box" / frame["depth_file_path"], top | frame | lens)


@pytest.mark.parametrize("other", ["txt", "bin"])
def test_colmap_through_pycolmap(tmp_path, other):
    pycolmap = pytest.importorskip("pycolmap")
    bn.make_dataset(
        write_box(tmp_path / "box.glb"), tmp_path, format="colmap", fov=(30, 50), image_format="jpg", **VIEWS
    )
    for name in ("cameras", "images", "points3D"):
        (tmp_path / f"box/sparse/0/{name}.{other}").unlink()
    model = pycolmap.Reconstruction(tmp_path / "box/sparse/0")
    normalization = json.loads((tmp_path / "box/model.json").read_text())["normalization"]
    assert (model.num_reg_images(), model.num_cameras()) == (3, 3)
    for image in model.images.values():
        assert Image.open(tmp_path / "box/images" / image.name).size == (image.camera.width, image.camera.height)
        depth = (tmp_path / "box/depth" / image.name).with_suffix(".png")
        points = unproject(depth, *image.camera.params, image.cam_from_world().inverse().matrix())
        assert distance_to_box(points, normalization).max() < 0.001
    assert distance_to_box(np.array([point.xyz for point in model.points3D.values()]), normalization).max() < 0.001
    model.update_point_3d_errors()
    assert model.compute_mean_reprojection_error() < 0.001
    assert_sheet_shows_boxes(tmp_path)


@pytest.mark.parametrize("more", [{}, {"fov": 8}, {"size": (16, 64)}, {"fov": 100}, {"framing": "tight"}])
def test_nerf_is_upright_in_a_z_up_world_and_between_depths_2_and_6(tmp_path, more):
    scene = bn.Scene()
    scene.add(bn.Box(), transform=bn.transform(scale=(0.9, 1, 0.8)))
    settings = QUICK | {"cameras": "sphere", "views": 8, "passes": "distance,depth,normal"} | more
    bn.make_dataset({"box": scene}, tmp_path, format="nerf", **settings)
    top = json.loads((tmp_path / "box/transforms_train.json").read_text())
    assert np.array(top["normalization"]["matrix"])[:3, 1] / top["normalization"]["scale"] == pytest.approx((0, 0, 1))
    for frame in top["frames"]:
        pose, depth = np.array(frame["transform_matrix"]), read_image(tmp_path / "box" / frame["depth_file_path"])
        assert abs(pose[2, 0]) < 1e-9 and pose[2, 1] > 0
        assert depth[depth > 0].min() > 2000 and read_image(tmp_path / "box" / frame["distance_file_path"]).max() < 6
        normals = read_image(tmp_path / "box" / frame["normal_file_path"])[depth[..., 0] > 0]
        assert (normals @ pose[:3, 3] > 0).all()


def test_nerf_takes_its_own_poses_back_and_warns_of_depths_that_it_misses(tmp_path):
    box, settings = write_box(tmp_path / "box.glb"), QUICK | {"format": "nerf"}
    with pytest.warns(bn.BurnishWarning, match="depths 2 to 6"):
        bn.make_dataset(box, tmp_path / "a", distance=2, **settings)
        bn.make_dataset(box, tmp_path / "b", cameras=tmp_path / "a/box/transforms_train.json", **settings)
    assert np.array_equal(*(read_image(tmp_path / each / "box/depth/0002.png") for each in "ab"))


def test_trellis(tmp_path):
    models, settings = write_boxes(tmp_path / "in", "box", "007"), QUICK | {"format": "trellis", "passes": "depth"}
    bn.make_dataset(models, tmp_path, contact_sheet=True, **settings)
    rows = list(csv.DictReader((tmp_path / "metadata.csv").read_text().splitlines()))
    assert [(row["sha256"], row["rendered"]) for row in rows] == [("_007", "True"), ("box", "True")]
    folder = tmp_path / "renders/box"
    top, mesh = json.loads((folder / "transforms.json").read_text()), trimesh.load(folder / "mesh.ply")
    x, y, z = np.concatenate([*bn.load(models[0]).world_points()], axis=1)[0].T  # Blender's importer turns a glTF so
    corners = np.column_stack([x, -z, y]) * top["scale"] + top["offset"]
    assert np.linalg.norm(corners[:, None] - mesh.vertices, axis=-1).min(1).max() < 1e-5 < mesh.volume
    for index, frame in enumerate(top["frames"]):
        assert frame["file_path"] == f"{index:03}.png" and Image.open(folder / frame["file_path"]).mode == "RGBA"
        assert np.linalg.norm(np.array(frame["transform_matrix"])[:3, 3]) == pytest.approx(2)
        focal = 12 / math.tan(frame["camera_angle_x"] / 2)
        lens = {"fl_x": focal, "fl_y": focal, "cx": 12, "cy": 12}
        assert_on_the_box(folder / frame["depth_file_path"], top | frame | lens)
    assert_sheet_shows_boxes(tmp_path)
    (tmp_path / "metadata.csv").write_text("as TRELLIS's next step left it")
    with pytest.warns(bn.BurnishWarning, match="left alone"):
        bn.make_dataset(models, tmp_path, **settings)
    assert (tmp_path / "metadata.csv").read_text() == "as TRELLIS's next step left it"


def test_zero123(tmp_path):
    for shard in ("0/2", "1/2"):
        models = write_boxes(tmp_path / "in", "a", "b")
        bn.make_dataset(models, tmp_path, format="zero123", passes="depth", shard=shard, **QUICK)
    assert json.loads((tmp_path / "valid_paths.json").read_text()) == ["a", "b"]
    for index in range(3):
        matrix = np.load(tmp_path / f"b/{index:03}.npy")
        eye, focal = -matrix[:, :3].T @ matrix[:, 3], 24 * 35 / 32
        assert 1.5 <= np.linalg.norm(eye) <= 2.2 and abs(matrix[0, 2]) < 1e-9 < matrix[1, 2]
        assert Image.open(tmp_path / f"b/{index:03}.png").mode == "RGBA"
        view = {"fl_x": focal, "fl_y": focal, "cx": 12, "cy": 12} | read_manifest(tmp_path)["b"]
        view["transform_matrix"] = np.column_stack([matrix[:, :3].T, eye])
        assert_on_the_box(tmp_path / f"b/depth/{index:03}.png", view)


@pytest.mark.parametrize(
    ("lens", "model"),
    [
        ({"distortion_params": [-0.2, 0.05, 0, 0, 0.01, -0.02]}, "OPENCV"),
        ({"camera_model": "FULL_OPENCV", "k1": 0.3, "k3": 0.02, "k4": 0.1, "k6": 0.01}, "FULL_OPENCV"),
        ({"camera_model": "OPENCV_FISHEYE", "k1": 0.05, "k4": 0.01}, "OPENCV_FISHEYE"),
    ],
)
def test_given_distortion_is_rendered_and_written(tmp_path, lens, model):
    pycolmap = pytest.importorskip("pycolmap")
    frames = [{"transform_matrix": bn.Camera.look_at((0.5, 0.6, 1)).world_from_camera.tolist()}]
    (tmp_path / "poses.json").write_text(json.dumps({"fl_x": 30, "w": 48, "h": 32, "frames": frames} | lens))
    settings = QUICK | {"views": None, "size": None, "cameras": tmp_path / "poses.json"}
    bn.make_dataset(write_box(tmp_path / "box.glb"), tmp_path, format="colmap", **settings)
    found = pycolmap.Reconstruction(tmp_path / "box/sparse/0")
    found.update_point_3d_errors()
    assert found.cameras[1].model.name == model and found.num_points3D() > 200
    assert max(point.error for point in found.points3D.values()) < 0.05


def test_data_passes_as_png(tmp_path):
    box, settings = write_box(tmp_path / "box.glb"), QUICK | {"passes": "normal,distance,depth"}
    for kind in ("exr", "png", "png8"):
        bn.make_dataset(box, tmp_path / kind, pass_format=kind, **settings)
    normal, depth = (read_image(tmp_path / f"exr/box/{name}/0001.exr") for name in ("normal", "depth"))
    for kind, top in ("png", 65535), ("png8", 255):
        assert read_image(tmp_path / kind / "box/normal/0001.png") / top * 2 - 1 == pytest.approx(normal, abs=1.1 / top)
        assert read_image(tmp_path / kind / "box/depth/0001.png") / 1000 == pytest.approx(depth, abs=0.00051)


def test_webdataset_through_its_reader(tmp_path):
    webdataset = pytest.importorskip("webdataset")
    models = write_boxes(tmp_path / "in", "a.v2", "b ü")
    bn.make_dataset(models, tmp_path / "out", format="webdataset", fov=(30, 50), image_format="webp", **VIEWS)
    (shard,) = {row["output"] for row in read_manifest(tmp_path / "out").values()}
    samples = list(webdataset.WebDataset(str(tmp_path / "out" / shard), shardshuffle=False))
    assert [each["__key__"] for each in samples] == [f"{name}/000{n}" for name in ("a_v2", "b_ü") for n in range(3)]
    for sample in samples:
        assert Image.open(io.BytesIO(sample["webp"])).mode == "RGBA"
        assert_on_the_box(io.BytesIO(sample["depth.png"]), json.loads(sample["json"]))
    assert_sheet_shows_boxes(tmp_path / "out")


def test_quaternions_of_any_rotation_and_of_half_turns():
    for wanted in (*np.random.default_rng(0).normal(size=(50, 4)), *np.eye(4), (0, 1, 1, 0)):
        w, x, y, z = wanted = np.array(wanted) / np.linalg.norm(wanted)
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        assert abs(_quaternion(np.eye(3) + 2 * w * cross + 2 * cross @ cross) @ wanted) == pytest.approx(1)
