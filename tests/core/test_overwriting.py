"""What Burnish may replace, and what it never does."""

import os
import warnings

import numpy as np
import pytest
from PIL import Image

import burnish as bn
from burnish import overwriting
from burnish.files import read_bytes, write_bytes
from burnish.images import read_image, write_image
from burnish.overwriting import default_output

PIXELS = np.full((4, 8, 3), 200, np.uint8)


@pytest.mark.parametrize("spelling", ["a.png", "sub/../a.png", "new/../a.png", "soft.png", "hard.png", "linked/a.png"])
def test_a_file_that_was_read_is_kept_under_any_spelling(tmp_path, spelling):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "a.png")
    (tmp_path / "sub").mkdir()
    (tmp_path / "soft.png").symlink_to("a.png")
    (tmp_path / "linked").symlink_to(tmp_path)
    os.link(tmp_path / "a.png", tmp_path / "hard.png")
    before = read_bytes(tmp_path / "a.png")
    with pytest.raises(bn.BurnishError, match="Burnish read that file"):
        write_image(tmp_path / spelling, PIXELS)
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / spelling).resolve().read_bytes() == before


def test_its_own_output_and_a_document_saved_back_are_replaced(tmp_path):
    for value in (1, 2):
        write_image(tmp_path / "a.png", PIXELS // value)
        assert read_image(tmp_path / "a.png").max() == 200 // value
    (tmp_path / "a.toml").write_text("old")
    read_bytes(tmp_path / "a.toml")
    write_bytes(tmp_path / "a.toml", b"new", saving_back=True)
    assert (tmp_path / "a.toml").read_text() == "new"


def test_a_reused_inode_is_another_file(tmp_path):
    (tmp_path / "input").write_text("input")
    read_bytes(tmp_path / "input")
    (tmp_path / "input").rename(tmp_path / "output").write_text("something else")
    write_bytes(tmp_path / "output", b"new")
    assert (tmp_path / "output").read_text() == "new"


def test_the_record_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(overwriting, "_MOST_REMEMBERED", 3)
    overwriting.forget_files()
    for name in "abcde":
        (tmp_path / name).write_text(name)
        read_bytes(tmp_path / name)
    assert [bool(overwriting.read_as(tmp_path / name)) for name in "abcde"] == [False, False, True, True, True]


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".webp", ".exr"])
def test_a_default_name_replaces_only_burnishs_own_picture(tmp_path, suffix):
    theirs = tmp_path / f"a{suffix}"
    theirs.write_text("a thumbnail")
    for _ in range(2):
        overwriting.forget_files()
        with pytest.warns(bn.BurnishWarning, match="a-2"):
            assert default_output(theirs) == tmp_path / f"a-2{suffix}"
        write_image(tmp_path / f"a-2{suffix}", PIXELS)
    with warnings.catch_warnings(action="ignore"):
        assert (
            default_output(tmp_path / "b.png", lambda path: [theirs.with_stem(path.stem.replace("b", "a"))]).stem
            == "b-2"
        )


@pytest.mark.parametrize("theirs", ["skybox.exr", "preview.png", "ibl.json"])
def test_a_bake_replaces_neither_its_input_nor_a_strangers_file(cli, tmp_path, theirs):
    write_image(tmp_path / "skybox.exr" if theirs == "skybox.exr" else tmp_path / "in.exr", np.ones((8, 16, 3), "f4"))
    source = next(tmp_path.iterdir())
    if theirs != source.name:
        (tmp_path / theirs).write_text("{}")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = cli("bake", source, "-o", tmp_path, "--size", 8, "--quality", "draft", "--format", "exr-panorama")
    assert result.status and theirs in result.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_document_saved_back_keeps_its_mode_and_its_links(tmp_path):
    (tmp_path / "a.toml").touch(0o600)
    (tmp_path / "link.toml").symlink_to("a.toml")
    write_bytes(tmp_path / "link.toml", b"new", saving_back=True)
    assert (tmp_path / "link.toml").is_symlink() and (tmp_path / "a.toml").read_text() == "new"
    assert (tmp_path / "a.toml").stat().st_mode & 0o777 == 0o600


def test_a_chosen_name_is_found_through_a_folder_that_is_yet_to_be_made(tmp_path):
    (tmp_path / "preview.png").write_text("theirs")
    assert not overwriting.is_free(tmp_path / "new/../preview.png")
    with pytest.raises(bn.BurnishError, match="in the way"):
        overwriting.check_chosen(tmp_path / "new/../preview.png", is_listed=False)
