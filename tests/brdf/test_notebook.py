"""Working in a notebook: models as text, files that change, and objects that show themselves."""

import base64
import io
import os
import subprocess
import sys

import numpy as np
import pytest
from manual import ROOT
from PIL import Image

import burnish as bn
from burnish.errors import BurnishWarning
from burnish.images.previews import frame_preview, panorama_preview
from burnish.scene.material import reload_models

MATTE = """
struct Parameters {
    level: f32, // = 0.5 in [0, 1]
}
fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes { return Lobes(vec3f(1.0 * p.level / PI), vec3f()); }
"""


def pixels_of(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def test_the_teaching_notebook_runs_in_a_kernel(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(ROOT / "examples/brdf/notebook.ipynb", 4)
    client = nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}})
    client.execute()
    results = [[each for each in cell.outputs if "data" in each] for cell in notebook.cells if cell.cell_type == "code"]
    plot, broken, mended, *pictures = (only.data for (only,) in results)
    assert (broken["text/html"].count("BROKEN"), mended["text/html"].count("<td")) == (2, 16)
    assert "BROKEN" not in mended["text/html"]
    assert len(pictures) == 4
    assert all(pixels_of(base64.b64decode(shown["image/png"])).std() > 10 for shown in (plot, *pictures))


def test_text_is_a_model_however_it_was_typed():
    indented = "\ufeff" + '#include "brdf/pbr/film.wgsl"' + MATTE
    for text in (indented.replace("\n", "\r\n"), "\n    " + indented[1:].replace("\n", "\n    ") + "// mine.wgsl"):
        assert bn.Material(text, level=0.25).level == 0.25
    with pytest.raises(bn.BurnishError, match=r"<text>:3: .*from 0 to 1"):
        bn.Brdf(MATTE.replace("= 0.5", "= 5"))


def test_a_render_reads_an_edited_file_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "mine.wgsl"
    path.write_text(MATTE)
    light = bn.DirectionalLight(direction=(0, -1, 0), intensity=np.pi)
    scene = bn.Scene([bn.SceneObject(bn.Plane(), bn.Material("mine.wgsl", level=0.8))], lights=[light])
    camera, renderer = bn.Camera.orthographic((0, 2, 1), (0, 0, 0), height=0.1), bn.Renderer()
    monkeypatch.chdir(tmp_path.parent)
    for factor in (1.0, 0.5):
        path.write_text(MATTE.replace("1.0", str(factor)))
        frame = renderer.render(scene, camera, size=4, passes=["radiance"], shadows=False)
        assert frame.radiance[2, 2, 0] == pytest.approx(0.8 * factor, rel=0.01)


def test_a_material_outlives_edits_of_its_file(tmp_path):
    path = tmp_path / "mine.wgsl"
    path.write_text(MATTE)
    material = bn.Material(path, level=0.8, opacity=0.5)
    fixed, values = bn.Material(material.model), material.values
    reload_models([material])
    assert material.values is values

    path.write_text(MATTE[:-5])
    with pytest.raises(bn.BurnishError, match="cut short"):
        reload_models([material])
    path.unlink()
    reload_models([material])
    assert material.values is values

    path.write_text(MATTE.replace("level", "gain"))
    with pytest.warns(BurnishWarning, match="level is no longer set"):
        material.gain = 0.1
    reload_models([fixed])
    assert (material.values, fixed.level) == ({"opacity": 0.5, "gain": 0.1}, 0.5)


@pytest.mark.parametrize("name", ["model", "name", "source", "values"])
def test_a_parameter_may_share_a_name_with_an_argument(name):
    text = MATTE.replace("level", name)
    material = bn.Material(text, **{name: 0.25})
    assert material.values == bn.Brdf(text, **{name: 0.25}).values == {name: 0.25}
    assert material.replace(**{name: 1}).values == {name: 1}
    assert material.with_model(text + "\n// Another.").values == {name: 0.25}
    assert bn.Material(text, name="paint").name == bn.Material(model="phong", name="paint").name == "paint"


def test_verdicts_keep_a_models_words_as_text():
    text = MATTE.replace("level: f32, // = 0.5 in [0, 1]", "level: u32, // = <b> in [<b>]").replace("p.level", "9.0")
    table = bn.Brdf(text).check()._repr_html_()
    assert "level=&lt;b&gt;" in table


def test_overlaid_albedos_show_each_channel():
    figure = bn.Brdf("lambert", albedo=(1, 0.5, 0.25)).plot("Albedo", against=[bn.Brdf("lambert", albedo=0.1)])
    (axes,) = figure.axes
    assert [line.get_ydata()[0] for line in axes.lines[:4]] == pytest.approx([1, 0.5, 0.25, 0.1], rel=1e-3)


def test_a_matte_lobe_is_drawn_whole():
    pixels = pixels_of(bn.Brdf("lambert").plot("lobe")._repr_png_())
    heights = (pixels[..., 2] - pixels[..., 0] > 40).sum(axis=0)
    assert heights[heights > 0][[0, -1]].max() < heights.max() / 4  # a dome that is cut off ends in walls


def test_two_versions_of_a_model_are_told_apart():
    (legend,) = bn.Brdf(MATTE).plot("cartesian", against=bn.Brdf(MATTE.replace("1.0", "0.5"))).legends
    assert [text.get_text() for text in legend.texts] == ["custom 1", "custom 2"]


def test_passes_and_panoramas_show_as_pictures():
    depth = np.array([[0, 1, 2]], np.float32)
    normal = np.array([[[0, 0, 0], [1, 0, 0], [0, 0, -1]]], np.float32)
    radiance = np.array([[[np.nan] * 4, [0.214] * 4, [np.inf] * 4]], np.float32)
    shown = pixels_of(frame_preview({"depth": depth, "normal": normal, "radiance": radiance, "annotations": []}))
    assert shown[0, :, 0].tolist() == [0, 255, 38, 0, 255, 128, 0, 127, 255]
    for size in ((2, 4), (700, 1400)):
        assert np.ptp(pixels_of(panorama_preview(np.full((*size, 3), 0.5, np.float32), 2)) - 188) == 0


def test_a_default_plot_spares_another_plot_png(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plot.png").write_text("mine")
    for _ in range(2):
        assert cli("brdf", "plot", "lambert", "--kind", "cartesian").out == "wrote plot-2.png\n"
    assert (tmp_path / "plot.png").read_text() == "mine"


def test_the_list_prints_in_a_windows_code_page():
    command = [sys.executable, "-m", "burnish", "brdf", "list"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert b"kurt: Kurt" in done.stdout
