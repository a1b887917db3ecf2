"""BOP and COCO, read back as their toolkits read them."""

import json
import shutil

import numpy as np
import pytest
import trimesh
from dataset_models import LOCAL, QUICK, contents, read_manifest, write_boxes
from manual import ROOT
from PIL import Image

import burnish as bn
from burnish.dataset.layouts.coco import run_lengths
from burnish.dataset.layouts.meshes import diameter
from burnish.images import read_image
from burnish.rendering.annotations import Region

pytestmark = pytest.mark.usefixtures("without_processes")

VIEWS = QUICK | {"size": (64, 48)}


def shelf():
    """A model of two parts twice over, one of them hidden in part, a mirrored box, and a floor without a label."""
    model, scene = bn.Scene(), bn.Scene()
    model.add(bn.Box(), transform=bn.transform((1, 0, 0), (0, 20, 0), (0.5, 1, 0.5)))
    model.add(bn.Box(), transform=bn.transform((1, 0.6, 0.2), scale=0.4))
    for place, turn in ((0, 0.2, 0), (10, 40, 0)), ((-0.1, 0.2, -0.3), (70, 0, 30)):
        scene.add(model, transform=bn.transform(place, turn, 0.3), name="bottle", label=7)
    scene.add(bn.Box(), transform=bn.transform((-0.3, 0.1, 0.2), (0, 30, 0), (-0.1, 0.2, 0.3)), name="book", label=2)
    scene.add(bn.Box(), transform=bn.transform((0, -0.1, 0), scale=(1, 0.02, 1)))
    return scene


def read(path):
    return json.loads(path.read_text())


def farthest_from_models(dataset):
    """Millimetres from each visible pixel's depth to the surface of its posed model, at most."""
    gaps = []
    for folder in dataset.glob("train*/*"):
        cameras, infos = read(folder / "scene_camera.json"), read(folder / "scene_gt_info.json")
        for picture, truths in read(folder / "scene_gt.json").items():
            depth = np.array(Image.open(folder / f"depth/{picture:0>6}.png")) * cameras[picture]["depth_scale"]
            for number, (truth, info) in enumerate(zip(truths, infos[picture], strict=True)):
                name = f"{picture:0>6}_{number:06}.png"
                visible, whole = (np.array(Image.open(folder / kind / name)) == 255 for kind in ("mask_visib", "mask"))
                assert (visible.sum(), whole.sum()) == (info["px_count_visib"], info["px_count_valid"])
                assert depth[whole].all()
                assert not (visible & ~whole).any()
                rows, columns = np.nonzero(visible)
                if not len(rows):
                    continue
                assert info["bbox_visib"] == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
                rays = np.linalg.inv(np.reshape(cameras[picture]["cam_K"], (3, 3))) @ [columns, rows, rows**0]
                turn = np.reshape(truth["cam_R_m2c"], (3, 3))
                assert np.allclose(turn @ turn.T, np.eye(3)) and np.linalg.det(turn) > 0
                points = ((rays * depth[rows, columns]).T - truth["cam_t_m2c"]) @ turn
                model = trimesh.load(dataset / f"models/obj_{truth['obj_id']:06}.ply", process=False)
                gaps.append(trimesh.proximity.closest_point_naive(model, points[:: 1 + len(points) // 8])[1].max())
    return max(gaps)


def test_bop_poses_put_its_models_on_its_depth(tmp_path):
    bn.make_dataset(shelf(), tmp_path, format="bop", framing="tight", **VIEWS)
    assert farthest_from_models(tmp_path) < 1
    assert [each["obj_id"] for each in read(tmp_path / "train/000000/scene_gt.json")["2"]] == [7, 7, 2]
    infos = [info for each in read(tmp_path / "train/000000/scene_gt_info.json").values() for info in each]
    assert (
        0 < min(info["visib_fract"] for info in infos) < 0.9
        and Image.open(tmp_path / "train/000000/rgb/000000.png").mode == "RGB"
    )
    book, scale = (
        read(tmp_path / "models/models_info.json")["2"],
        read_manifest(tmp_path)["scene-0000"]["normalization"]["scale"],
    )
    wanted = np.array([100, 300, 200, -100, np.sqrt(140_000)]) * scale
    assert [book[key] for key in ("size_x", "size_y", "size_z", "min_z", "diameter")] == pytest.approx(wanted)
    assert trimesh.load(tmp_path / "models/obj_000002.ply").volume == pytest.approx(6e6 * scale**3)


@pytest.mark.parametrize("has_labels", [True, False])
def test_bop_measures_silhouettes_on_a_canvas_three_times_the_picture(tmp_path, has_labels):
    scene, cameras = shelf(), [bn.Camera.look_at((0.1, 0.5, 1), (x, 0.2, 0), 25) for x in (-0.4, 0.1, 0.9)]
    cameras += [bn.Camera.look_at((0.1, 0.5, 1), (0.2, y, 0), 15) for y in (0.1, 0.45)]
    cameras.append(bn.Camera.look_at((0.3, 0.25, 0.13), (0, 0.2, 0.2), 70))  # with a part behind it
    for thing in () if has_labels else (*scene.groups, *scene.objects):
        thing.label = 0
    bn.make_dataset(scene, tmp_path, format="bop", normalize=False, cameras=cameras, **VIEWS | {"views": None})
    infos, shares = read(tmp_path / "train/000000/scene_gt_info.json").values(), []
    for camera, found in zip(cameras, infos, strict=True):
        k = camera.intrinsics((64, 48)) + np.array([[0, 0, 64], [0, 0, 48], [0, 0, 0]])
        frame = bn.render(scene, bn.Camera(camera.world_from_camera, k=k, size=(192, 144)), passes="annotations,depth")
        masks = [each.amodal_mask for each in frame.annotations if each.label] or [frame.depth > 0]
        for mask, info in zip(masks, found, strict=True):
            assert info["px_count_all"] == pytest.approx(mask.sum(), abs=2)
            if info["px_count_visib"]:
                rows, columns = np.nonzero(mask)
                assert info["bbox_obj"] == [columns.min() - 64, rows.min() - 48, np.ptp(columns) + 1, np.ptp(rows) + 1]
                assert info["visib_fract"] == info["px_count_visib"] / info["px_count_all"]
                shares.append(info["px_count_valid"] / info["px_count_all"])
    assert sum(share < 0.9 for share in shares) >= 3


def test_bop_takes_a_model_without_labels_as_one_object_in_any_shard(tmp_path):
    models = write_boxes(tmp_path / "in", "a", "b", "c")
    for out, shard in ("whole", "0/1"), ("shards", "1/2"), ("shards", "0/2"):
        bn.make_dataset(models, tmp_path / out, format="bop", image_format="jpg", shard=shard, **VIEWS)
    assert contents(tmp_path / "shards") == contents(tmp_path / "whole")
    assert list(read(tmp_path / "whole/models/models_info.json")) == ["1", "2", "3"]
    assert (tmp_path / "whole/train_pbr/000002/rgb/000002.jpg").exists() and farthest_from_models(
        tmp_path / "whole"
    ) < 1


def test_bop_refuses_two_shapes_under_one_label(tmp_path):
    mixed, other = shelf(), shelf()
    mixed.groups[0].label = 2
    other.objects[-2].mesh = bn.Sphere()
    summary = bn.make_dataset({"a": shelf(), "b": mixed, "c": other}, tmp_path, format="bop", workers=1, **VIEWS)
    assert "label 2 is on objects that differ" in summary.failed["scene:b"]
    assert "obj_000002.ply holds another model" in summary.failed["scene:c"]
    assert [path.name for path in tmp_path.glob("train/*")] == ["000000"] and farthest_from_models(tmp_path) < 1


@pytest.mark.parametrize("kind", ["bbox", "segm"])
def test_pycocotools_scores_the_annotations_1_against_themselves(tmp_path, kind):
    coco, evaluation = (pytest.importorskip(f"pycocotools.{name}") for name in ("coco", "cocoeval"))
    inputs = [shelf(), *write_boxes(tmp_path / "in", "box")]
    for shard in ("0/2", "1/2"):
        bn.make_dataset(inputs, tmp_path, format="coco", passes="label", shard=shard, **VIEWS)
    truth = coco.COCO(tmp_path / "annotations.json")
    assert {number: each["name"] for number, each in truth.cats.items()} == {2: "book", 7: "bottle", 8: "box"}
    assert len(truth.imgs) == 6 and len(truth.anns) == 12
    for image in truth.imgs.values():
        labels, painted = np.array(Image.open(tmp_path / image["file_name"].replace("images", "label"))), 0
        for each in truth.imgToAnns[image["id"]]:
            assert truth.annToMask(each).sum() == each["area"]
            painted += truth.annToMask(each) * (each["category_id"] % 8)
        assert np.array_equal(painted, labels)
    key = {"bbox": "bbox", "segm": "segmentation"}[kind]
    found = [
        {name: each[name] for name in ("image_id", "category_id", key)} | {"score": 1} for each in truth.anns.values()
    ]
    scores = evaluation.COCOeval(truth, truth.loadRes(found), kind)
    scores.evaluate(), scores.accumulate(), scores.summarize()
    assert scores.stats[0] == pytest.approx(1)


@pytest.mark.parametrize("fisheye", [False, True])
def test_coco_through_a_real_lens_has_cameras_that_opencv_agrees_with(tmp_path, fisheye):
    cv2, coco = pytest.importorskip("cv2"), pytest.importorskip("pycocotools.coco")
    pose, k = bn.Camera.look_at((0.2, 0.7, 1), (0, 0.2, 0)).world_from_camera, [[25, 0, 15], [0, 26, 13], [0, 0, 1]]
    camera = bn.Camera(pose, k=k, size=(32, 24), distortion=(-0.1, 0.02, 0.004, -0.003), fisheye=fisheye)
    settings = VIEWS | {"views": None, "cameras": [camera], "normalize": False, "passes": "position,instance"}
    bn.make_dataset({"shelf": shelf()}, tmp_path, format="coco", **settings)
    lens, truth = read(tmp_path / "shelf/transforms.json"), coco.COCO(tmp_path / "annotations.json")
    world_to_camera = np.linalg.inv(np.array(lens["frames"][0]["transform_matrix"]) * (1, -1, -1, 1))
    k = np.array([[lens["fl_x"], 0, lens["cx"] - 0.5], [0, lens["fl_y"], lens["cy"] - 0.5], [0, 0, 1]])
    distortion = np.array([lens[key] for key in ("k1", "k2", *(("k3", "k4") if fisheye else ("p1", "p2")))])
    turn, shift = cv2.Rodrigues(world_to_camera[:3, :3])[0], world_to_camera[:3, 3].copy()
    positions, instances = (
        read_image(tmp_path / "shelf" / name) for name in ("position/0000.exr", "instance/0000.png")
    )
    assert truth.anns and (lens["camera_model"] == "OPENCV_FISHEYE") == fisheye
    for each in truth.anns.values():
        mask = truth.annToMask(each) > 0
        points = positions[mask][:, None].astype(float)
        pixels = (cv2.fisheye if fisheye else cv2).projectPoints(points, turn, shift, k, distortion)[0][:, 0]
        assert np.abs(pixels - np.argwhere(mask)[:, ::-1]).max() < 0.05
        assert np.array_equal(mask, instances[..., 0] == each["instance"])


def test_run_lengths_are_those_of_pycocotools():
    masks, random = pytest.importorskip("pycocotools.mask"), np.random.default_rng(0)
    for share in (0, 1e-5, 0.002, 0.5, 0.999, 1):
        for x, y in (0, 0), (150, 0), (3, 7):
            mask = np.zeros((300, 200), bool)
            mask[y:, x:] = random.random((300 - y, 200 - x)) < share
            wanted = masks.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()
            assert run_lengths(Region.of(mask), (200, 300)) == wanted


def test_the_diameter_of_many_points():
    random = np.random.default_rng(0)
    points = random.normal(size=(500, 3)) * (1, 2, 3) + 50
    assert diameter(points) == pytest.approx(np.linalg.norm(points[:, None] - points, axis=-1).max())
    ball = random.normal(size=(20_000, 3))
    assert 1.996 < diameter(ball / np.linalg.norm(ball, axis=1, keepdims=True)) < 2 + 1e-9


def test_a_random_patch_is_a_new_scene_in_each_view_however_it_is_cut_up(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    patch, settings = tmp_path / "examples/tabletop.toml", VIEWS | {"format": "bop"}
    assert not bn.make_dataset(patch, tmp_path / "whole", **settings).failed
    for module in ("naming", "staging"):
        monkeypatch.setattr(f"burnish.dataset.{module}.VIEWS_A_PART", 2)
    assert [bn.make_dataset(patch, tmp_path / "parts", shard=shard, **settings).views for shard in ("1/2", "0/1")] == [
        1,
        2,
    ]
    whole = list(read(tmp_path / "whole/train/000000/scene_gt.json").values())
    parts = [each for path in sorted(tmp_path.glob("parts/train/*/scene_gt.json")) for each in read(path).values()]
    assert whole == parts and whole[0] != whole[1] and len(whole[0]) == 15
    assert farthest_from_models(tmp_path / "parts") < 1


def test_things_that_cannot_fit_fail_with_nothing_written(tmp_path):
    text = (ROOT / "examples/tabletop.toml").read_text().replace('turn = "tumbled"', "count = 200")
    (tmp_path / "full.toml").write_text(text)
    (reason,) = bn.make_dataset(tmp_path / "full.toml", tmp_path / "out", format="bop", **VIEWS).failed.values()
    assert "200 things cannot fit" in reason and contents(tmp_path / "out").keys() == {"dataset.json", "manifest.jsonl"}


def test_trellis_refuses_a_random_patch(tmp_path):
    (reason,) = bn.make_dataset(ROOT / "examples/tabletop.toml", tmp_path, format="trellis", **QUICK).failed.values()
    assert "one normalised mesh" in reason and contents(tmp_path).keys() == {"dataset.json", "manifest.jsonl"}


@pytest.mark.parametrize("format", ["bop", "coco", "trellis", "zero123"])
def test_dask_and_shards_write_the_files_of_one_run(tmp_path, format, scheduler):
    inputs, settings = [shelf(), *write_boxes(tmp_path / "in", "box")], QUICK | {"format": format}
    assert bn.make_dataset(inputs, tmp_path / "whole", **settings).ok == 2
    assert bn.make_dataset(inputs, tmp_path / "dask", scheduler=scheduler, shard="1/2", **settings).ok == 1
    summary = bn.make_dataset(inputs, tmp_path / "dask", scheduler=scheduler, **settings)
    assert (summary.ok, summary.skipped) == (1, 1) and contents(tmp_path / "dask") == contents(tmp_path / "whole")


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **LOCAL) as cluster:
        yield cluster.scheduler_address


def test_bop_keeps_sizes_and_millimetres_whatever_surrounds_the_objects(tmp_path):
    outdoors = shelf()
    outdoors.add(bn.Box(), transform=bn.transform((0, 0, -300), scale=(200, 200, 1)))
    camera = bn.Camera.look_at((0, 0.4, 2), (0, 0.2, 0))
    summary = bn.make_dataset([shelf(), outdoors], tmp_path, format="bop", **VIEWS | {"cameras": camera, "views": 1})
    assert summary.ok == 2 and farthest_from_models(tmp_path) < 1
    assert read(tmp_path / "models/models_info.json")["2"]["size_y"] == pytest.approx(300)


@pytest.mark.parametrize("given", [".", "models"])
def test_bops_own_models_are_no_input(tmp_path, given):
    write_boxes(tmp_path / "models", "a")
    first, second = (bn.make_dataset(tmp_path / given, tmp_path, format="bop", **VIEWS) for _ in range(2))
    assert (first.ok, second.ok, second.skipped) == (1, 0, 1)
