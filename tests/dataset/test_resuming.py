"""Going on with a dataset that was moved, damaged, or begun by the first release."""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from dataset_models import QUICK, contents, read_manifest, write_boxes

import burnish as bn

pytestmark = pytest.mark.usefixtures("without_processes")

RELEASED = {"views": 2, "size": 12, "quality": "draft", "shadows": False, "cameras": "random"}


def counts(*arguments, **settings):
    summary = bn.make_dataset(*arguments, **QUICK | settings)
    assert not summary.failed
    return summary.ok, summary.skipped


def move_and_link(old, new):
    old.symlink_to(shutil.move(old, new))


@pytest.mark.parametrize(
    ("change", "old", "new", "models", "views"),
    [
        (shutil.move, "one", "two", "two/models", "two/views"),
        (shutil.copytree, "one", "two", "two/models", "two/views"),
        (shutil.move, "one/models", "elsewhere", "elsewhere", "one/views"),
        (shutil.move, "one/views", "elsewhere", "one/models", "elsewhere"),
        (move_and_link, "one/models", "elsewhere", "elsewhere", "one/views"),
    ],
)
def test_a_moved_project_goes_on(tmp_path, change, old, new, models, views):
    write_boxes(tmp_path / "one/models", "a/model", "b/model")
    counts(tmp_path / "one/models", tmp_path / "one/views")
    before = read_manifest(tmp_path / "one/views")
    change(tmp_path / old, tmp_path / new)
    write_boxes(tmp_path / models, "c/model")
    assert counts(tmp_path / models, tmp_path / views) == (1, 2)
    after = read_manifest(tmp_path / views)
    for name, row in before.items():
        assert after[name]["source"] == str(tmp_path / models / Path(row["source"]).parent.name / "model.glb")


def test_a_failed_model_that_was_moved_and_mended_keeps_its_row(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/a.glb").write_text("cut")
    assert bn.make_dataset(tmp_path / "old", tmp_path / "views", **QUICK).failed
    write_boxes((tmp_path / "old").rename(tmp_path / "new"), "a")
    assert counts(tmp_path / "new", tmp_path / "views") == (1, 0)
    assert {name: row["status"] for name, row in read_manifest(tmp_path / "views").items()} == {"a": "ok"}


def test_another_model_of_the_same_name_is_no_move(tmp_path):
    for batch, height in ("first", 1), ("second", 2):
        (tmp_path / batch).mkdir()
        (tmp_path / batch / "model.obj").write_text(f"v 0 0 0\nv 1 0 0\nv 0 {height} 0\nf 1 2 3\n")
    counts(tmp_path / "first", tmp_path / "views")
    shutil.rmtree(tmp_path / "first")
    with pytest.warns(bn.BurnishWarning, match="added as a new one"):
        assert counts(tmp_path / "second", tmp_path / "views") == (1, 0)


@pytest.mark.parametrize(
    ("format", "lost"),
    [
        ("nerfstudio", "a/depth/0002.png"),
        ("nerfstudio", "a/model.json"),
        ("colmap", "a/sparse/0/images.bin"),
        ("zero123", "a/001.npy"),
        ("bop", "train/000000/mask/000001_000000.png"),
        ("bop", "models/obj_000001.ply"),
    ],
)
def test_a_deleted_file_is_made_again_and_the_users_own_are_kept(tmp_path, format, lost):
    models, out = write_boxes(tmp_path / "in", "a", "b"), tmp_path / "out"
    counts(models, out, format=format)
    (out / read_manifest(out)["a"]["output"] / "notes.txt").write_text("mine")
    before = contents(out)
    (out / lost).unlink()
    assert counts(models, out, format=format) == (1, 1)
    assert contents(out) == before


def test_a_dataset_among_its_models_is_no_input(tmp_path):
    write_boxes(tmp_path, "a")
    (tmp_path / "contact_sheet.png").write_text("mine")
    with pytest.warns(bn.BurnishWarning, match="contact_sheet-2"):
        assert [counts(tmp_path, tmp_path, contact_sheet=True) for _ in range(2)] == [(1, 0), (0, 1)]
    assert (tmp_path / "contact_sheet.png").read_text() == "mine"


@pytest.fixture
def released(tmp_path):
    """Three models, of which the first release rendered one to `nerf` and `tars`, and all to `whole`."""
    shutil.unpack_archive(Path(__file__).with_name("released_datasets.zip"), tmp_path)
    return tmp_path


def test_a_nerf_dataset_of_the_first_release_keeps_its_names_and_cameras(released):
    def go_on():
        with pytest.warns(bn.BurnishWarning, match="depths 2 to 6"):
            summary = bn.make_dataset(released / "models", released / "nerf", format="nerf", **RELEASED)
        return summary.ok, summary.skipped

    assert go_on() == (2, 1)
    (released / "nerf/a/images/0001.png").unlink()
    assert [go_on(), go_on()] == [(1, 2), (0, 3)]
    ours, theirs = contents(released / "nerf"), contents(released / "whole")
    assert ours.keys() == theirs.keys() and ours["dataset.json"] == theirs["dataset.json"]
    for name, row in read_manifest(released / "whole").items():
        new, old = (json.loads(files[f"{name}/transforms_train.json"]) for files in (ours, theirs))
        assert np.allclose(*([frame["transform_matrix"] for frame in each.pop("frames")] for each in (new, old)))
        assert new == old and read_manifest(released / "nerf")[name]["version"] == row["version"] == 1


def test_tar_shards_of_the_first_release_go_on(released):
    assert bn.make_dataset(released / "models", released / "tars", format="webdataset", **RELEASED).skipped == 1
    names = []
    for path in released.glob("tars/*.tar"):
        with tarfile.open(path) as tar:
            names += [name.partition("/")[0] for name in tar.getnames() if name.endswith("0000.json")]
    assert sorted(names) == sorted(read_manifest(released / "whole"))
