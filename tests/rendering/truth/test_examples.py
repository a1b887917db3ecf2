"""The examples for machine learning do what they say."""

import runpy
import subprocess
import sys

import numpy as np
import pytest
from manual import ROOT
from truth_scenes import pixels_of

import burnish as bn
from burnish.scene.distortion import distorted

FOLDER = ROOT / "examples/learning"


def example(name):
    return runpy.run_path(FOLDER / f"{name}.py")


def test_the_loaders_batches_depend_on_their_index_alone():
    tabletops = example("data_loader")["Tabletops"]
    first, second = tabletops(2, views=2, size=32)
    again = tabletops(2, views=2, size=32)[1]
    assert first["rgb"].shape == (2, 32, 32, 3) and set(first["label"].flat) == {0, 1, 2, 3, 4}
    assert all((second[name] == again[name]).all() and (first[name] != second[name]).any() for name in first)


def test_pytorch_reads_the_loader_and_lends_its_tensors():
    torch = pytest.importorskip("torch")
    printed = subprocess.run([sys.executable, FOLDER / "data_loader.py"], capture_output=True, text=True, check=True)
    assert printed.stdout.count("'rgb': (8, 128, 128, 3)") == 4
    scene, out = bn.Scene(), {"id": torch.zeros(2, 8, 8, dtype=torch.int32), "depth": torch.zeros(2, 8, 8)}
    scene.add(bn.Box())
    bn.Renderer().render_batch(scene, bn.orbit(scene, 2), size=8, out=out)
    assert out["id"].max() == 1 and ((out["depth"] > 0) == (out["id"] > 0)).all()


def test_the_body_lies_where_its_vertices_project_and_shades_the_photo():
    names = example("body_over_photo")
    photo, (vertices, faces) = names["stand_in_photo"]()[::4, ::4], names["stand_in_body"](110)
    fits = [(photo, names["stand_in_body"](0)[0]), (photo, vertices)]
    _, frame = names["overlays"](fits, faces, size=(160, 120), passes=["rgba", "id"])
    pixels = (distorted(vertices, names["DISTORTION"], False) * 520 + (320, 240)) / 4 - 0.5
    drawn = pixels_of(frame.id)
    assert np.abs(drawn.min(0) - pixels.min(0)).max() < 1.5 and np.abs(drawn.max(0) - pixels.max(0)).max() < 1.5
    change = frame.rgba[..., :3].astype(int) - photo
    assert not change[:50, :60].any()
    assert (change.max(2) < -20)[90:][frame.id[90:] == 0].sum() > 30


def test_the_texture_is_recovered():
    names, torus, secret = example("fit_texture"), bn.Torus(), np.random.default_rng(0).random((8, 8, 3))
    assert np.abs(names["fit"](torus, *names["photograph"](torus, secret, 48), side=8) - secret).max() < 0.02
