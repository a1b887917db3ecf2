import os
from pathlib import Path

import pytest

from burnish import BurnishError
from burnish.dataset import naming
from burnish.dataset.inputs import checked_shard, find_sources


def name_sources(sources, earlier):
    return naming.name_sources({source: Path(source).stem for source in sources}, earlier)


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return sorted(str(root / name) for name in names)


def test_a_folder_gives_each_model_once(tmp_path):
    models = touch(tmp_path, "a.glb", "deep/er/B.STL", "deep/c d.obj")
    touch(tmp_path, "._a.glb", ".git/x.glb", "notes.txt", "deep/c d.mtl", "out/a/points.ply")
    (tmp_path / "deep/loop").symlink_to(tmp_path)
    assert list(find_sources([tmp_path, tmp_path / "deep/../a.glb"], tmp_path / "out")) == models


def test_a_list_as_people_save_it(tmp_path, monkeypatch):
    models = touch(tmp_path, "lists/near.glb", "sub/é b.glb", "sub/c.glb", "more/d.ply")
    monkeypatch.chdir(tmp_path)
    text = f'\ufeffnear.glb \r\n\r\n# a comment\r\n"{tmp_path}/sub/é b.glb"\r\nsub\\c.glb\r\n../more\r\ngone.glb'
    (tmp_path / "lists/All.TXT").write_bytes(text.encode())
    assert list(find_sources("lists/All.TXT", tmp_path / "out")) == sorted([*models, str(tmp_path / "lists/gone.glb")])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_a_list_in_another_encoding_is_refused_by_name(tmp_path, encoding):
    (tmp_path / "list.txt").write_text("a.glb\n", encoding)
    with pytest.raises(BurnishError, match="UTF-8"):
        find_sources(tmp_path / "list.txt", tmp_path / "out")


@pytest.mark.parametrize(("name", "message"), [("", "no models"), ("modles", "no such"), ("a.glb", "does not exist")])
def test_inputs_without_a_model_are_refused(tmp_path, name, message):
    with pytest.raises(BurnishError, match=message):
        find_sources(tmp_path / name, tmp_path / "out")


def test_names_are_distinct_safe_and_independent_of_order():
    sources = ["/a/chair.glb", "/b/Chair.glb", "/b/chair.obj", "/a/lamp.glb", "/v1.2 (new).glb", "/....glb"]
    sources += ["/__meta__.glb", "/manifest.jsonl.glb", os.fsdecode(b"/caf\xe9.glb"), "/" + "𠜎" * 62 + ".glb"]
    names = name_sources(sources, {})
    assert names == name_sources(sources[::-1], {})
    assert len({name.lower() for name in names.values()}) == len(sources)
    assert list(names.values())[3:8] == ["lamp", "v1_2_new", "model", "meta", "manifest_jsonl"]
    assert max(len(name.encode()) for name in names.values()) < 240


def test_a_later_namesake_leaves_the_first_its_name():
    earlier = {"/a/chair.glb": "chair"}
    assert name_sources(["/a/chair.glb", "/b/chair.glb"], earlier)["/a/chair.glb"] == "chair"
    assert name_sources(["/b/chair.glb"], earlier)["/b/chair.glb"].startswith("chair-")


def test_names_do_not_depend_on_which_models_are_done():
    sources = ["/a/chair.glb", "/b/chair.glb"]
    names = name_sources(sources, {})
    assert name_sources(sources, {sources[0]: names[sources[0]]}) == names


def test_shards_count_from_zero_or_from_one():
    for first in (0, 1):
        assert {checked_shard(f"{first + index}/3") for index in range(3)} == {(0, 3), (1, 3), (2, 3)}
    for wrong in ("4/3", "0/0", "-1/2", "2", (1, 2, 3)):
        with pytest.raises(BurnishError, match="I/N"):
            checked_shard(wrong)


def test_names_keep_combining_marks():
    names = ["कुर्सी", "करसी", "เก้าอี้", "e\u0301"]
    assert list(name_sources([f"/{name}.glb" for name in names], {}).values()) == [*names[:3], "é"]


@pytest.mark.parametrize("tail", [" z", "\tZ", ",z", " up=z", "; UP: z", " --up z", " z-up"])
def test_a_list_gives_each_file_its_up_axis(tmp_path, tail):
    touch(tmp_path, "a b.stl", "c.stl", "more/d.stl", "part z/e.stl")
    (tmp_path / "list.txt").write_text(f'"a b.stl"{tail}\nc.stl\nmore{tail}\npart z\n')
    assert [each.up for each in find_sources(tmp_path / "list.txt", tmp_path / "out").values()] == [
        "z",
        None,
        "z",
        None,
    ]


@pytest.mark.parametrize(("text", "message"), [("a.stl x", "line 1: the up axis"), ("a.stl y\na.stl z", "two up axes")])
def test_an_up_axis_that_cannot_be(tmp_path, text, message):
    touch(tmp_path, "a.stl")
    (tmp_path / "list.txt").write_text(text)
    with pytest.raises(BurnishError, match=message):
        find_sources(tmp_path / "list.txt", tmp_path / "out")


def test_a_folder_is_the_root_of_its_models(tmp_path):
    touch(tmp_path, "in/a/models/a.obj", "else/where/b.obj", "lone.obj")
    (tmp_path / "in/link").symlink_to(tmp_path / "else")
    found = find_sources([tmp_path / "in/a", tmp_path / "in", tmp_path / "lone.obj"], tmp_path / "out")
    assert [each.root for each in found.values()] == [str(tmp_path / "else"), str(tmp_path / "in"), None]
