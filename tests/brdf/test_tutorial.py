"""The tutorial's files and the manual's examples run, and do what the text says."""

import runpy

import numpy as np
import pytest
from manual import ROOT, code_blocks

import burnish as bn

EXAMPLES = ROOT / "examples" / "brdf"


@pytest.mark.parametrize(
    ("file", "values", "broken"),
    [
        ("albedo", {"albedo": 1}, {"reciprocity", "energy"}),
        ("matte", {"albedo": 1}, set()),
        ("with_d", {"f0": 0.5}, {"energy"}),
        ("with_g", {"f0": 0.5, "albedo": 1}, set()),
        ("with_f", {"albedo": 1, "roughness": 0.1}, {"energy"}),
        ("finished", {"albedo": 1, "roughness": 0.1}, set()),
    ],
)
def test_each_step_breaks_the_laws_that_the_text_says(file, values, broken):
    verdicts = bn.Brdf(EXAMPLES / f"{file}.wgsl", **values).check(sweep=False)
    assert {law for law, verdict in verdicts.items() if not verdict.holds} == broken


def test_each_step_changes_the_picture_as_the_text_says():
    tutorial = runpy.run_path(str(EXAMPLES / "tutorial.py"))
    frames = {step: tutorial["render_step"](step, 32).rgba.astype(float) for step in tutorial["STEPS"]}
    inside = frames["albedo"][..., 1] < 17  # wholly on a ball
    red = {step: frame[inside, 0] for step, frame in frames.items()}
    np.testing.assert_allclose(red["albedo"], 127.5, atol=1)
    assert red["lambert"].min() == 0 < red["ambient"].min()
    np.testing.assert_allclose(255 * (red["gamma"] / 255) ** 2.2, red["ambient"], atol=2)
    assert red["d"].max() > red["gamma"].max()
    assert red["g"].sum() < red["d"].sum()
    assert (red["f"] - red["g"]).max() > 5
    assert red["finished"].min() > 0
    assert all((ROOT / "docs" / "images" / f"tutorial-{step}.png").is_file() for step in frames)


def test_the_tutorial_quotes_its_files():
    sources = [path.read_text("utf-8") for path in EXAMPLES.glob("*.*")]
    for block in code_blocks("brdf-tutorial.md", "(?:wgsl|python)"):
        assert any(block in source for source in sources), block


def test_the_manuals_examples(authored):
    (model,), (script,) = code_blocks("brdf.md", "wgsl"), code_blocks("brdf.md", "python")
    assert authored(model, k=1).albedo((0, 0, 1)) == pytest.approx([0.8 * 2 / 3] * 3, rel=1e-3)
    names = {}
    exec(script, names)
    np.testing.assert_allclose(names["weight"].mean(axis=0), names["brdf"].albedo(names["view"]), rtol=0.02)
    assert names["material"].normalized
    assert len(names["figure"].axes) == 2
