import pickle
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pytest

import burnish as bn
from burnish.patch import About, Color, Vector, node_types


def places(scene):
    return [item.transform[:3, 3].tolist() for item in scene.objects]


def test_three_materials_pair_with_three_places(file):
    scene = pickle.loads(pickle.dumps(bn.load(file)))
    assert places(scene) == [[-1, 0, 0], [0, 0, 0], [1, 0, 0]]
    assert [item.material.metallic for item in scene.objects] == [1, 0, 0]
    assert scene.objects[0].material.base_color == pytest.approx((1, 0.546, 0.093), abs=1e-3)
    assert len({item.mesh for item in scene.objects}) == 1
    assert np.array_equal(scene.environment.pixels, bn.Environment.load("studio").pixels)


def test_shorter_spreads_wrap_round_and_each_object_has_its_own_material(patch):
    patch.set("row.count", [7, 1, 1])
    patch.set("looks.metallic", [1, 0])
    objects = patch.evaluate().objects
    assert [item.material.metallic for item in objects] == [1, 0, 1, 1, 0, 1, 1]
    assert [patch.material_source(item.material) for item in objects[2:5]] == [("looks", 2), ("looks", 0), ("looks", 1)]
    objects[0].material.roughness = 1
    assert objects[3].material.roughness == 0.3
    assert patch.lengths == {"ball": 1, "looks": 3, "row": 7, "things": 7, "out": 1}


@pytest.mark.parametrize(
    ("address", "value"), [("looks.roughness", []), ("ball.radius", []), ("row.count", [3, 0, 1]), ("row.spacing", [])]
)
def test_an_empty_spread_gives_an_empty_result(patch, address, value):
    patch.set(address, value)
    assert patch.evaluate().objects == []


@pytest.mark.parametrize("name", sorted(node_types().keys() - {"RenderScene"}))
def test_every_node_has_help_runs_on_its_defaults_and_is_emptied_by_any_empty_pin(name):
    node_type = node_types()[name]
    assert node_type.help
    assert all(pin.help for pin in node_type.pins.values())
    required = [pin.name for pin in node_type.pins.values() if pin.required]
    patch = bn.Patch()
    if not required:
        assert patch.spread(patch.add(name))
    for pin in node_type.pins:
        assert patch.spread(patch.add(name, **{key: [] for key in (pin, *required)})) == []


def test_the_pins_type_settles_what_three_numbers_are():
    patch = bn.Patch()
    assert len(patch.spread(patch.add("PbrMaterial", base_color=[1, 0, 0]))) == 1
    assert len(patch.spread(patch.add("PbrMaterial", metallic=[1, 0, 0]))) == 3
    mixed = patch.add("ColorPicker", color=[[1, 0, 0], 0.5, "#fff"])
    assert patch.spread(mixed) == [(1, 0, 0), (0.5, 0.5, 0.5), (1, 1, 1)]
    greys = patch.add("ColorPicker", color=patch.add("Number", value=[1, 0, 0]))
    assert patch.spread(greys) == [(1, 1, 1), (0, 0, 0), (0, 0, 0)]


def test_a_list_of_wires_joins_their_spreads(patch):
    floor = patch.add("SceneObject", "floor", mesh=patch.add("Plane"))
    patch.connect(floor, "out.objects", join=True)
    assert [item.name for item in patch.evaluate().objects] == ["things[0]", "things[1]", "things[2]", "floor"]
    assert patch.spread(patch.add("Number", value=[9, patch.add("LinearSpread", count=2), 7])) == [9, 0, 1, 7]


def test_render_scene_takes_parallel_spreads_and_the_rest_of_a_scene(patch):
    expected = places(patch.evaluate())
    patch.remove("things")
    for pin, source in {"mesh": "ball", "material": "looks", "transform": "row"}.items():
        patch.connect(source, f"out.{pin}")
    patch.set("out.lights", [patch.add("PointLight", intensity=[1, 2]), patch.add("HemisphereLight")])
    patch.set("out.camera", patch.add("Camera", eye=[[0, 0, 5], [5, 0, 0]], height=3))
    patch.set("out.environment", patch.add("Environment", "sky", path="White", intensity=2))
    patch.set("out.background", "#fff")
    patch.set("out.ground", True)
    scene = patch.evaluate()
    assert places(scene) == expected
    assert [type(light) for light in scene.lights] == [bn.PointLight, bn.PointLight, bn.HemisphereLight]
    assert (scene.camera.eye.tolist(), scene.camera.height, len(scene.cameras)) == ([0, 0, 5], 3, 2)
    assert (scene.environment.intensity, scene.background, scene.ground) == (2, (1, 1, 1), True)
    patch.set("sky.path", "none")
    assert patch.evaluate().environment is None


def test_grids_run_x_fastest_and_parents_apply_last():
    patch = bn.Patch()
    grid = patch.spread(patch.add("GridTransforms3D", count=[2, 2, 2], spacing=[2, 4, 6]))
    assert [matrix[:3, 3].tolist() for matrix in grid] == [[x, y, z] for z in (-3, 3) for y in (-2, 2) for x in (-1, 1)]
    turn = patch.add("Transform3D", rotate=[[0, 90, 0], [0, 180, 0]], scale=2)
    moved = patch.spread(patch.add("Translate3D", translate=[0, 0, 1], parent=turn))
    assert np.array(moved)[:, :3, 3] == pytest.approx(np.array([[2, 0, 0], [0, 0, -2]]))
    rows = patch.spread(patch.add("GridTransforms3D", count=[2, 1, 1], parent=turn))
    assert np.array(rows)[:, :3, 3] == pytest.approx(np.array([[0, 0, 1], [0, 0, -1], [1, 0, 0], [-1, 0, 0]]))


@pytest.mark.parametrize(
    ("name", "pins", "expected"),
    [
        ("LinearSpread", {"count": 3, "start": 1, "stop": 2}, [1, 1.5, 2]),
        ("LinearSpread", {"count": [4, 1], "stop": 360, "endpoint": False}, [0, 90, 180, 270, 0]),
        ("LinearSpread", {"count": 1, "start": 3}, [3]),
        ("RandomSpread", {"count": 2, "high": 10}, [8.4442185, 7.5795440]),
        ("Repeat", {"value": [1, 2], "count": 2}, [1, 1, 2, 2]),
        ("Add", {"a": [1, 2, 3], "b": [10, 20]}, [11, 22, 13]),
        ("Subtract", {"a": 1, "b": 3}, [-2]),
        ("Multiply", {"a": 2, "b": 3}, [6]),
        ("Divide", {"a": 1, "b": 4}, [0.25]),
        ("Modulo", {"a": -1, "b": 4}, [3]),
        ("Power", {"a": 2, "b": 3}, [8]),
        ("Minimum", {"a": [1, 5], "b": 3}, [1, 3]),
        ("Maximum", {"a": [1, 5], "b": 3}, [3, 5]),
        ("Sine", {"angle": 30}, [0.5]),
        ("Cosine", {"angle": 60}, [0.5]),
        ("Vector", {"x": [1, 2], "z": 3}, [[1, 0, 3], [2, 0, 3]]),
        ("MixColors", {"a": "#f00", "b": [0, 0, 1], "amount": 0.25}, [[0.75, 0, 0.25]]),
        ("HsvColor", {"hue": [120, -120], "saturation": 1, "value": [1, 0.5]}, [[0, 1, 0], [0, 0, 0.2140411]]),
    ],
)
def test_known_answers(name, pins, expected):
    patch = bn.Patch()
    assert np.array(patch.spread(patch.add(name, **pins))) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("name", ["RandomSpread", "RandomVectors", "RandomColors"])
def test_random_spreads_follow_their_seed_and_bounds(name):
    patch = bn.Patch()
    a, again, b = (patch.spread(patch.add(name, count=200, low=0.2, high=0.4, seed=seed)) for seed in (1, 1, 2))
    assert a == again != b
    assert 0.2 <= np.min(a) < 0.21 < 0.39 < np.max(a) <= 0.4


def test_only_what_lies_downstream_of_an_edit_runs_again(patch):
    runs = []

    @bn.node
    def Counted(label: str, value: float = 0.25) -> float:
        runs.append(label)
        return value

    patch.set("ball.radius", patch.add("Counted", "size", label="size"))
    patch.set("looks.roughness", patch.add("Counted", label="rough", value=patch.add("Number", "knob")))
    first, text = patch.evaluate(), patch.text
    runs.clear()
    patch.move("size", 10, 20)
    assert patch.evaluate().objects == first.objects
    patch.set("knob.value", 0.75)
    second = patch.evaluate()
    assert runs == ["rough"]
    assert second.objects[0].material.roughness == 0.75
    assert second.objects[0].mesh is first.objects[0].mesh
    assert second.environment is first.environment

    patch.set("knob.value", 2)
    with pytest.raises(bn.BurnishError, match="roughness"):
        patch.evaluate()
    patch.text = text  # an undo
    assert patch.evaluate().objects[0].material.roughness == 0
    assert "size" not in runs


def test_a_typed_function_becomes_a_node(tmp_path):
    @bn.node(name="Stack")
    def stack(
        meshes: list[bn.Mesh],
        gap: Annotated[float, About("Between them.", 0, 5)] = 1,
        tint: Color = "#f00",
        axis: Literal["x", "y"] = "y",
        start: Vector | None = None,
        note: Path | None = None,
    ) -> list[bn.SceneObject]:
        """Meshes in a line."""
        step = np.eye(3)["xy".index(axis)] * gap
        return [bn.SceneObject(mesh, bn.PbrMaterial(base_color=tint), step * n) for n, mesh in enumerate(meshes)]

    pins = node_types()["Stack"].pins
    assert [pin.kind for pin in pins.values()] == ["mesh", "number", "color", "choice", "vector", "path"]
    assert (pins["gap"].help, pins["gap"].high, pins["tint"].default) == ("Between them.", 5, (1, 0, 0))
    patch = bn.Patch(folder=tmp_path)
    patch.add("RenderScene", objects=patch.add("Stack", meshes=[patch.add("Box"), patch.add("Cone")], gap=[2, 3]))
    assert places(patch.evaluate()) == [[0, 0, 0], [0, 2, 0], [0, 0, 0], [0, 3, 0]]


def test_mistakes_in_a_users_node_are_named():
    def untyped(a) -> float: ...
    def Sphere() -> float: ...

    with pytest.raises(bn.BurnishError, match="untyped: a needs one of these type annotations"):
        bn.node(untyped)
    with pytest.raises(bn.BurnishError, match="built-in"):
        bn.node(Sphere)

    @bn.node
    def Wrong(a: float) -> bn.Mesh:
        return 1 / a

    patch = bn.Patch()
    with pytest.raises(bn.BurnishError, match="node 'w': ZeroDivisionError"):
        patch.spread(patch.add("Wrong", "w", a=0))
    patch.set("w.a", 1)
    with pytest.raises(bn.BurnishError, match="node 'w': the result must be a mesh"):
        patch.spread("w")


def test_a_node_that_is_not_finished_waits_without_stopping_the_rest(patch):
    patch.add("PbrMaterial", normal_map=patch.add("LoadImage"))
    assert len(patch.evaluate().objects) == 3
    assert patch.lengths.keys() == {"ball", "looks", "row", "things", "out"}


def test_a_long_chain_needs_no_recursion():
    patch = bn.Patch()
    last = patch.add("Number", "n")
    for step in range(2000):
        last = patch.add("Add", f"n{step}", a=last, b=1)
    assert patch.spread(last) == [2000]


def test_loading_imports_neither_an_editor_nor_a_driver(file):
    code = "import sys, burnish; burnish.load(sys.argv[1], overrides={'ball.radius': 1}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code, file], capture_output=True, text=True, check=True).stdout
    assert not {"tomlkit", "wgpu"} & set(modules.split())


def test_ten_thousand_objects_each_have_their_own_look(patch):
    patch.set("row.count", [100, 1, 100])
    patch.set("looks.base_color", patch.add("RandomColors", count=10_000))
    objects = patch.evaluate().objects
    assert len({item.material.base_color for item in objects}) == len(objects) == 10_000
