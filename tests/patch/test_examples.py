import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from gltf_builder import Builder
from manual import ROOT, code_blocks

import burnish as bn
from burnish.demo import demo_scene
from burnish.images import read_image
from burnish.patch import node_types

EXAMPLES = sorted(path for path in (ROOT / "examples").iterdir() if path.suffix in (".py", ".toml"))


@pytest.fixture
def drawn(monkeypatch, tmp_path):
    """Makes `bn.render` small and quick, runs in a scratch folder, and gathers each scene with its frame."""
    pairs, render = [], bn.render

    def quickly(scene, size):
        width, height = np.broadcast_to(size, 2).tolist()
        frame = render(scene, size=(width // 4, height // 4), quality="draft", shadows=False, passes=["rgba", "id"])
        pairs.append((scene, frame))
        return frame

    monkeypatch.setattr(bn, "render", quickly)
    monkeypatch.chdir(tmp_path)
    return pairs


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_an_example_shows_all_of_its_objects(example, drawn):
    if example.suffix == ".toml":
        bn.render(bn.load(example), size=512).save(f"{example.stem}.png")
    else:
        runpy.run_path(str(example), run_name="__main__")
    ((scene, frame),) = drawn
    assert set(np.unique(frame.id)) - {0} == set(range(1, len(scene.objects) + 1))
    assert read_image(f"{example.stem}.png")[frame.id > 0][:, :3].std() > 10
    assert f"images/{example.stem}.png" in (ROOT / "docs" / "patches.md").read_text("utf-8")


def test_set_overrides_a_pin_from_the_command_line(cli, tmp_path):
    example, output = ROOT / "examples" / "three_materials.toml", tmp_path / "green.png"
    words = ["render", example, "-o", output, "--size", 48, "--no-shadows", "--set"]
    assert cli(*words, "looks.base_color=0,1,0").status == 0
    pixels = read_image(output)
    red, green, blue, _ = pixels[pixels[..., 3] == 255].mean(0)
    assert green > 2 * max(red, blue)
    refused = cli(*words, "looks.roughness=2")
    assert refused.status == 1
    assert "node 'looks', pin 'roughness'" in refused.err


def test_the_demo_shows_a_gold_knot(cli, tmp_path):
    assert cli("demo", "-o", tmp_path / "demo.png", "--size", 64, "--quality", "draft").status == 0
    scene = demo_scene()
    ids = bn.render(scene, size=64, passes=["id"]).id
    assert len(np.unique(ids)) == len(scene.objects) + 1
    knot = 1 + [item.name for item in scene.objects].index("knot")
    red, green, blue = read_image(tmp_path / "demo.png")[ids == knot].mean(0)[:3]
    assert red > green > 1.2 * blue


@pytest.mark.parametrize(("page", "objects"), [("patches.md", 12), ("scenes.md", 40)])
def test_the_code_in_the_docs_runs(page, objects, drawn):
    fox = Builder()
    fox.animate(fox.shape(), "translation", [0, 1], [(0, 0, 0), (1, 0, 0)], name="Run")
    fox.save(Path("fox.glb"))
    code = "".join(code_blocks(page, "python"))
    Path("page.py").write_text(code, "utf-8")
    assert len(runpy.run_path("page.py")["scene"].objects) == objects


def test_the_reference_lists_every_node():
    page = (ROOT / "docs" / "patches.md").read_text("utf-8")
    assert set(re.findall(r"^\| \*\*(\w+)\*\* →", page, re.MULTILINE)) == set(node_types())
