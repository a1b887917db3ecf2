import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from burnish import disk_cache
from burnish.disk_cache import remembered


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BURNISH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_result_is_worked_out_once_for_the_same_inputs(folder):
    assert remembered([b"a", b"bc"], lambda: {"x": (1, b"2")}) == {"x": (1, b"2")}
    assert remembered([b"a", b"bc"], pytest.fail) == {"x": (1, b"2")}
    assert remembered([b"ab", b"c"], lambda: "other") == "other"


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"?", lambda data: bytes(len(data))]
)
def test_a_damaged_entry_is_worked_out_again_and_mended(folder, damage):
    remembered([b"key"], lambda: b"value")
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert remembered([b"key"], lambda: b"value") == b"value"
    assert remembered([b"key"], pytest.fail) == b"value"


def test_the_least_recently_used_go_first_and_other_files_stay(folder, monkeypatch):
    monkeypatch.setattr(disk_cache, "MOST_BYTES", 2500)
    folder.mkdir()
    (theirs := folder / "notes.burnish-cache").write_bytes(bytes(9000))
    for key in (b"a", b"b"):
        remembered([key], lambda: bytes(1000))
    for path in folder.iterdir():
        os.utime(path, (1, 1))
    remembered([b"a"], pytest.fail)
    remembered([b"c"], lambda: bytes(1000))
    assert theirs.exists() and len(list(folder.iterdir())) == 3
    assert [remembered([key], lambda: None) for key in (b"a", b"c", b"b")] == [bytes(1000), bytes(1000), None]


def test_writers_that_race_and_prune_each_get_their_own_result(folder, monkeypatch):
    monkeypatch.setattr(disk_cache, "MOST_BYTES", 30_000)
    keys = [bytes([number % 5]) for number in range(100)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda key: remembered([key], lambda: key * 10_000), keys))
    assert found == [key * 10_000 for key in keys]


@pytest.mark.parametrize("setting", ["off", "a file/cache"])
def test_without_a_usable_folder_nothing_is_kept(tmp_path, monkeypatch, setting):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BURNISH_CACHE", setting)
    (tmp_path / "a file").touch()
    assert [remembered([b"key"], lambda value=value: value) for value in (1, 2)] == [1, 2]
    assert [path.name for path in tmp_path.iterdir()] == ["a file"]
