"""Patches that move, patches that are random, labels, and patches written for the first release."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from gltf_builder import Builder
from manual import ROOT
from numpy.testing import assert_allclose

import burnish as bn
from burnish.images import write_image
from burnish.patch import PatchError, Seed

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def runner(tmp_path):
    gltf = Builder()
    gltf.shape()
    gltf.animate(gltf.shape(), "translation", [0, 1], [[0, 0, 0], [4, 0, 0]], name="Run")
    gltf.save(tmp_path / "runner.glb")
    patch = bn.Patch(folder=tmp_path)
    model = patch.add("LoadModel", "model", path="runner.glb", time=patch.add("Time", "time", value=0.25))
    row = patch.add("GridTransforms3D", count=(1, 1, 2))
    patch.add("RenderScene", "out", objects=patch.add("SceneObject", "pair", mesh=model, transform=row, label=[3, 4]))
    return patch


def test_time_poses_a_model_without_reading_it_again(runner, tmp_path):
    scenes = [runner.evaluate(time=time) for time in (None, 0.5, 0.75)]
    assert [scene.objects[3].transform[0, 3] for scene in scenes] == [1, 2, 3]
    assert len({item.mesh for scene in scenes for item in scene.objects}) == 2
    assert runner.is_animated and not runner.is_random
    runner.save(tmp_path / "a.toml")
    assert bn.load(tmp_path / "a.toml", time=1).objects[1].transform[0, 3] == 4
    runner.set("model.animation", "Walk")
    with pytest.raises(PatchError, match="pin 'animation': unknown animation"):
        runner.evaluate()


def test_a_model_is_one_instance_and_numbers_do_not_depend_on_earlier_evaluations(runner):
    runner.connect(runner.add("SceneObject", mesh=runner.add("Plane"), label=9, name="floor"), "out.objects", join=True)
    runner.connect("model", "out.objects", join=True)
    for time in (0, 1):
        scene = runner.evaluate(time=time)
        assert [item.instance for item in scene.objects] == [1, 1, 2, 2, 3, 4, 4]
        assert [item.label for item in scene.objects] == [3, 3, 4, 4, 9, 0, 0]
        assert [group.name for group in scene.groups] == ["pair[0]", "pair[1]", "model"]
        assert len({item.material for item in scene.objects}) == 7 and scene.objects[4].name == "floor"


def test_a_patch_stores_its_look(tmp_path):
    write_image(tmp_path / "photo.png", np.zeros((2, 3, 3), np.uint8))
    patch = bn.Patch(folder=tmp_path)
    wires = {
        "ground": patch.add("Ground", height=-1, strength=0.5),
        "background": patch.add("LoadImage", path="photo.png"),
        "lights": [patch.add("AreaLight", width=2), patch.add("PointLight", radius=0.1)],
        "camera": patch.add("Camera", eye=(0, 0, 5), aperture=0.2),
    }
    patch.add("RenderScene", exposure=-2, **wires)
    scene = patch.evaluate()
    assert (scene.exposure, scene.ground, scene.background.pixels.shape) == (-2, bn.Ground(-1, 0.5), (2, 3, 3))
    assert (scene.lights[0].size, scene.lights[1].radius, scene.camera.focus) == ((2, 1), 0.1, 5)


def test_view_seeds_differ_between_views_and_nodes_and_repeat():
    @bn.node
    def Dice(seed: Seed = 0) -> float:
        return seed / 2**32

    patch = bn.Patch()
    draws = [patch.add("RandomSpread", count=1, seed=seed) for seed in ("view", " View", 7)]
    patch.add("RenderScene", lights=patch.add("PointLight", intensity=[*draws, patch.add("Dice", seed="view")]))
    first, second, again = ([light.intensity for light in patch.evaluate(seed=seed).lights] for seed in (1, 2, 1))
    assert patch.is_random and first == again and first[2] == second[2] and len({*first, *second}) == 7


def footprint(group):
    return np.concatenate([points.reshape(-1, 3) for points in bn.Scene(group.objects).world_points()])


def are_apart(first, second):
    """Some vertical plane parts them."""
    angles = np.radians(np.arange(360))
    directions = np.array([np.cos(angles), 0 * angles, np.sin(angles)])
    return ((first @ directions).max(0) < (second @ directions).min(0)).any()


def test_the_tabletop_is_arranged_anew_from_the_same_assets():
    patch = bn.Patch.load(ROOT / "examples/tabletop.toml")
    scenes = [patch.evaluate(seed=seed) for seed in range(4)]
    for scene in scenes:
        assert [(group.instance, group.label) for group in scene.groups] == [(n, n) for n in range(1, 16)]
        shapes = [footprint(group)[::3] for group in scene.groups]
        assert all(are_apart(*pair) for pair in itertools.combinations(shapes, 2))
        assert_allclose([footprint(group)[:, 1].min() for group in scene.groups], 0, atol=1e-8)
        assert (np.abs(np.concatenate(shapes)[:, ::2]) <= (0.4, 0.31)).all()
        assert_allclose([np.linalg.det(group.transform) for group in scene.groups], 1)
        assert scene.environment.pixels is scenes[0].environment.pixels
        for item, first in zip(scene.objects, scenes[0].objects, strict=True):
            assert item.mesh is first.mesh and item.material is first.material
    for varying in (lambda s: s.camera.eye[0], lambda s: s.lights[0].direction, lambda s: s.groups[0].transform[0, 3]):
        assert len(set(map(varying, scenes))) == 4
    assert np.array_equal(bn.load(ROOT / "examples/tabletop.toml", seed=3).bounds(), scenes[3].bounds())
    assert all(patch.evaluate(seed=seed).objects for seed in range(4, 100))  # a long run must not jam


@pytest.fixture
def beads():
    """Small boxes on the top of a round table that is off centre."""
    patch = bn.Patch()
    place = patch.add("Translate3D", translate=(5, 1, 0))
    table = patch.add("SceneObject", "table", mesh=patch.add("Cylinder", radius=1), transform=place)
    scatter = patch.add("Scatter", "beads", mesh=patch.add("Box", "box", size=0.1), surface=table, count=60, gap=0.02)
    patch.add("RenderScene", objects=scatter)
    return patch


def test_things_stay_within_any_outline_and_keep_their_gap(beads):
    centers = np.array([group.transform[:3, 3] for group in beads.evaluate().groups]) - (5, 1.55, 0)
    radius = 0.1 / 2**0.5
    assert len(centers) == 60 and np.abs(centers[:, 1]).max() < 1e-6
    assert 0.8 < np.linalg.norm(centers, axis=1).max() <= 1 - radius
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(centers, 2)) >= 2 * radius + 0.02 - 1e-6


@pytest.mark.parametrize(
    ("pin", "value", "message"),
    [
        ("beads.count", 500, "500 things cannot fit .* 32.%"),
        ("beads.gap", 1, "cannot fit"),
        ("beads.seed", [1, 2], "takes one value"),
        ("table.transform", {"from": "tilt"}, "no level face"),
    ],
)
def test_what_cannot_be_scattered_is_refused(beads, pin, value, message):
    beads.add("Transform3D", "tilt", rotate=(45, 0, 0))
    beads.set(pin, value)
    with pytest.raises(PatchError, match=f"node 'beads'.*{message}"):
        beads.evaluate()


def test_a_root_lets_a_patch_read_beside_its_folder(runner, tmp_path):
    runner.save(tmp_path / "patches/a.toml")
    with pytest.raises(PatchError, match="--root"):
        bn.load(tmp_path / "patches/a.toml")
    assert len(bn.load(tmp_path / "patches/a.toml", root=tmp_path).objects) == 4


def described(scene):
    """What `released/*.json` recorded of each patch, with that release."""
    numbers = [
        [*item.transform.ravel(), *item.mesh.positions.max(0), item.material.roughness] for item in scene.objects
    ]
    return {
        "names": [item.name for item in scene.objects],
        "numbers": np.round(numbers, 5).tolist(),
        "colors": [list(item.material.base_color) for item in scene.objects],
        "lights": [[type(light).__name__, light.intensity] for light in scene.lights],
        "eyes": [camera.eye.tolist() for camera in scene.cameras],
        "look": [scene.ground, str(scene.background), scene.environment.rotation],
    }


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.toml")), ids=lambda path: path.stem)
def test_a_patch_of_the_first_release_gives_the_same_scene(path):
    patch = bn.Patch.load(path)
    assert described(patch.evaluate()) == json.loads(path.with_suffix(".json").read_text())
    assert patch.text == path.read_text()
