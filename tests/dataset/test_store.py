"""The folder's own rules, with models made by hand in place of rendered ones."""

import json
import resource
import shutil
import tarfile
from contextlib import contextmanager

import pytest
from dataset_models import contents, read_manifest

from burnish import BurnishError
from burnish.dataset import shards
from burnish.dataset.job import Outcome, Reading
from burnish.dataset.settings import checked_settings
from burnish.dataset.store import Store

SOURCES = {f"/models/{name}.glb": Reading() for name in "abcde"}


def store_in(folder, shard=(0, 1), **settings):
    return Store(folder, checked_settings(settings), shard)


def made(store, job, is_tar=False):
    place, data = store.scratch / job.name, shards.tar_member(f"{job.name}/0000.png", job.name.encode() * 3000)
    if is_tar:
        place.write_bytes(data + shards.END_OF_TAR)
    else:
        place.mkdir()
        (place / "model.json").write_text(json.dumps({"generator": "Burnish", "files": []}))
    return Outcome(job, scratch=str(place), bytes=len(data))


def run(folder, count=None, **settings):
    """Add the first `count` missing models. Returns the names that were missing."""
    store = store_in(folder, **settings)
    with store.opened():
        jobs, _ = store.plan(SOURCES)
        for job in jobs[:count]:
            store.add(made(store, job, settings.get("format") == "webdataset"))
        store.finish()
    return "".join(job.name for job in jobs)


def models_in(shard):
    with tarfile.open(shard, "r|") as tar:
        return "".join(member.name[0] for member in tar if len(tar.extractfile(member).read()) == 3000)


def cut_last_row(folder, keep=0):
    *rows, last = (folder / "manifest.jsonl").read_text().splitlines(keepends=True)
    (folder / "manifest.jsonl").write_text("".join(rows) + last[:keep])


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("format", ["nerfstudio", "webdataset"])
@pytest.mark.parametrize("keep", [0, 20])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_kill_between_a_model_and_the_end_of_its_row(tmp_path, monkeypatch, format, keep, count):
    monkeypatch.setattr(shards, "SHARD_BYTES", 7000)
    run(tmp_path / "whole", format=format)
    run(tmp_path / "cut", count, format=format)
    cut_last_row(tmp_path / "cut", keep)
    assert run(tmp_path / "cut", format=format) == "abcde"[count - 1 :]
    assert contents(tmp_path / "cut") == contents(tmp_path / "whole")


def test_shards_fill_up_and_a_deleted_one_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 7000)
    run(tmp_path, format="webdataset")
    assert list(map(models_in, sorted(tmp_path.glob("*.tar")))) == ["ab", "cd", "e"]
    (tmp_path / "shard-000000.tar").unlink()
    assert run(tmp_path, format="webdataset") == "ab"
    assert list(map(models_in, sorted(tmp_path.glob("*.tar")))) == ["cd", "ea", "b"]


def test_a_shard_is_whole_while_a_model_goes_in(tmp_path, monkeypatch):
    seen = []

    def copy_slowly(source, target, _):
        while part := source.read(700):
            target.write(part)
            target.flush()
            seen.append(models_in(tmp_path / "shard-000000.tar"))

    monkeypatch.setattr(shutil, "copyfileobj", copy_slowly)
    run(tmp_path, 2, format="webdataset")
    assert set(seen) == {"a"} and models_in(tmp_path / "shard-000000.tar") == "ab"


@pytest.mark.parametrize(("format", "file"), [("webdataset", "shard-000000.tar"), ("nerfstudio", "manifest.jsonl")])
def test_a_write_that_runs_out_of_room_is_taken_back(tmp_path, format, file):
    run(tmp_path, 2, format=format)
    before = (tmp_path / file).read_bytes()
    with files_limited_to(len(before) + 50), pytest.raises(BurnishError, match="cannot write"):
        run(tmp_path, format=format)
    assert (tmp_path / file).read_bytes() == before
    assert run(tmp_path, format=format) == "cde"


def test_other_settings_are_refused_and_nothing_changes(tmp_path):
    run(tmp_path, 2, views=3)
    before = contents(tmp_path)
    with pytest.raises(BurnishError, match=r"views 3, not 4; .*tonemap neutral, not agx"):
        run(tmp_path, views=4, tonemap="agx")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("file", ["dataset.json", "manifest.jsonl"])
def test_a_newer_format_is_refused(tmp_path, file):
    run(tmp_path, 1)
    (tmp_path / file).write_text(json.dumps(json.loads((tmp_path / file).read_text()) | {"version": 3}))
    with pytest.raises(BurnishError, match="format version 3"):
        run(tmp_path)


@pytest.mark.parametrize(
    ("name", "text"), [("mine.txt", "mine"), ("model.json", '{"version": 1}'), ("model.json", "[")]
)
def test_a_folder_of_the_users_is_never_replaced(tmp_path, name, text):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / name).write_text(text)
    run(tmp_path)
    assert "in the way" in read_manifest(tmp_path)["b"]["reason"]
    assert contents(tmp_path / "b") == {name: text.encode()}


@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("webdataset", "shard-000001.tar"),
        ("coco", "annotations.json"),
        ("bop", "camera.json"),
        ("trellis", "metadata.csv"),
    ],
)
def test_a_new_dataset_does_not_begin_over_the_users_files(tmp_path, format, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(BurnishError, match="in the way"):
        run(tmp_path, format=format)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_tar_that_the_user_adds_later_is_kept(tmp_path):
    run(tmp_path, 1, format="webdataset")
    (tmp_path / "shard-000001.tar").write_bytes(theirs := shards.tar_member("mine/0.png", b"1") + shards.END_OF_TAR)
    run(tmp_path, format="webdataset")
    assert (tmp_path / "shard-000001.tar").read_bytes() == theirs


def test_what_a_killed_shard_left_is_not_kept_beside_a_whole_runs_copy(tmp_path):
    run(tmp_path, 2, shard=(0, 2), format="webdataset")
    cut_last_row(tmp_path)
    assert run(tmp_path, format="webdataset") == "bcde"
    assert sorted("".join(map(models_in, tmp_path.glob("*.tar")))) == list("abcde")


def test_shards_share_a_folder_but_one_shard_runs_once(tmp_path):
    first = store_in(tmp_path, (0, 2))
    with first.opened():
        jobs, _ = first.plan(SOURCES)
        unfinished = [made(first, job) for job in jobs]
        assert run(tmp_path, shard=(1, 2)) == "bd"
        for overlapping in (0, 2), (0, 1), (1, 3):
            with pytest.raises(BurnishError, match="another run"):
                run(tmp_path, shard=overlapping)
        for outcome in unfinished:
            first.add(outcome)
    assert sorted(read_manifest(tmp_path)) == list("abcde")
    assert run(tmp_path) == ""
