"""The manual's examples run, on small files of the names that they use, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh
from dataset_models import write_box, write_boxes
from gltf_builder import Builder
from manual import PAGES, ROOT, code_blocks

from burnish.images import write_image

RUN_ELSEWHERE = ("brdf.md", "brdf-tutorial.md", "patches.md", "scenes.md")  # their Python, by tests that check more
NEEDS_MORE = re.compile(r"burnish studio|--device|--scheduler|\$")  # a browser, GPUs or a cluster


def quick_code(page, language):
    """With fewer views, samples and pixels."""
    return re.sub(
        r"\b150\b|(?<=turntable )60|(?<=samples[= ])500|(?<=size[= ])720", "2", "".join(code_blocks(page, language))
    )


def commands(page):
    lines = quick_code(page, "sh").splitlines()
    return [line for line in lines if line.startswith("burnish ") and not NEEDS_MORE.search(line)]


@pytest.fixture
def among_named_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_boxes(tmp_path, "helmet", "model")
    write_box(tmp_path / "models/box.glb")
    trimesh.creation.box().export("part.stl")
    fox = Builder()
    fox.animate(fox.shape(), "translation", [0, 1], [(0, 0, 0), (1, 0, 0)], name="Run")
    fox.save(tmp_path / "fox.glb")
    for name in ("studio.hdr", "park.hdr", "studio_small_03_1k.hdr", "hdris/a.exr"):
        write_image(name, np.ones((8, 16, 3), np.float32))
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize("page", [page for page in PAGES if page not in RUN_ELSEWHERE and code_blocks(page, "python")])
def test_python_examples_run(page, among_named_files):
    names = {}
    exec(quick_code(page, "python"), names)
    assert "bn" in names


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_commands_run(page, cli, among_named_files):
    for line in commands(page):
        words = shlex.split(line, comments=True)[1:]
        result = cli(*(name for word in words for name in (Path().glob(word) if "*" in word else [word])))
        finds_a_broken_law = re.search("check (phong|.*with_f)", line) is not None
        assert result.status == finds_a_broken_law and "error:" not in result.err, f"{line}\n{result.err}"


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(r"\]\((?!https:)([^#)]*)#?(.*?)\)", PAGES[page].read_text("utf-8")):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if heading else [""]
        assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
