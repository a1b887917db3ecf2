"""Animation, morph targets and skins, against values worked out by hand."""

import numpy as np
import pytest
from gltf_builder import TRIANGLE
from numpy.testing import assert_allclose

import burnish as bn

ROOT_HALF = 0.5**0.5


@pytest.mark.parametrize(
    ("method", "time", "x"),
    [("LINEAR", 1.5, 3), ("LINEAR", -9, 2), ("LINEAR", 9, 6), ("STEP", 2.99, 2), ("STEP", 3, 6), ("STEP", 0, 2)],
)
def test_step_and_linear_keys(gltf, load, method, time, x):
    gltf.animate(gltf.shape(), "translation", [1, 3], [[2, 0, 0], [6, 0, 0]], method)
    assert load(time=time).objects[0].transform[0, 3] == pytest.approx(x)


@pytest.mark.parametrize("time", [1, 1.3, 2.5, 3])
def test_a_cubic_spline_reproduces_a_cubic(gltf, load, time):
    keys = [[value, 0, 0] for value in (99, 1, 3, 27, 27, 99)]  # t³ and its slopes at 1 and 3
    gltf.animate(gltf.shape(), "translation", [1, 3], keys, "CUBICSPLINE")
    assert load(time=time).objects[0].transform[0, 3] == pytest.approx(time**3)


@pytest.mark.parametrize("sign", [1, -1])
def test_rotations_turn_evenly_the_short_way(gltf, load, sign):
    gltf.animate(gltf.shape(), "rotation", [0, 1], [[0, 0, 0, 1], [0, 0, sign * ROOT_HALF, sign * ROOT_HALF]])
    assert_allclose(load(time=1 / 3).objects[0].transform[:2, 0], [0.75**0.5, 0.5], atol=1e-6)


def test_choosing_an_animation(gltf, load):
    node = gltf.shape(node={"scale": [7, 7, 7]})
    gltf.animate(node, "scale", [0], [[2, 2, 2]], name="Walk")
    gltf.animate(node, "scale", [0, 1], [[3, 3, 3], [5, 5, 5]], name="Run")
    choices = [{}, {"time": 0}, {"animation": "run"}, {"animation": 1, "time": 0.5}]
    assert [load(**choice).objects[0].transform[0, 0] for choice in choices] == [7, 2, 3, 4]
    with pytest.raises(bn.BurnishError, match=r"unknown animation 2. Allowed: Walk, Run"):
        load(animation=2)
    with pytest.raises(bn.BurnishError, match="time must be a finite number"):
        load(time=float("nan"))


def test_morph_weights_come_from_the_mesh_the_node_or_the_animation(gltf, load):
    targets = [
        {"POSITION": gltf.accessor([[0, 0, 1]] * 3), "NORMAL": gltf.accessor([[1, 0, -1]] * 3)},
        {"POSITION": gltf.accessor([[0, 0, 10]] * 3)},
    ]
    mesh = gltf.add("meshes", primitives=[gltf.primitive(targets=targets, NORMAL=[[0, 0, 1]] * 3)], weights=[0.5, 0])
    gltf.animate(gltf.node(mesh=mesh), "weights", [0, 1], [0, 0, 1, 0.5])
    gltf.node(mesh=mesh, weights=[0, 1])
    at_rest = load().objects
    assert [item.mesh.positions[0, 2] for item in at_rest] == [0.5, 10]
    assert_allclose(at_rest[0].mesh.normals[0], [ROOT_HALF, 0, ROOT_HALF], atol=1e-6)
    assert [item.mesh.positions[0, 2] for item in load(time=0.5).objects] == [3, 10]


def skinned_triangle(gltf, tip, root=None, **attributes):
    """Vertex 0 follows the root, vertex 1 the joint at x = 1, and vertex 2 both."""
    joint = gltf.add("nodes", **{"translation": [1, 0, 0]} | tip)
    binds = np.float32([np.eye(4), bn.transform(translate=(-1, 0, 0)).T]).reshape(2, 16)
    joints = [gltf.node(children=[joint], **(root or {})), joint]
    skin = gltf.add("skins", joints=joints, inverseBindMatrices=gltf.accessor(binds))
    attributes = {
        "JOINTS_0": np.uint8([[0, 1, 200, 0]] * 3),
        "WEIGHTS_0": [[1, 0, 0, 0], [0, 1, 0, 0], [0.5, 0.5, 0, 0]],
        "NORMAL": [[0, 0, 1]] * 3,
    } | attributes
    gltf.shape(node={"skin": skin, "translation": [50, 50, 50]}, **attributes)
    return joint


def test_a_skin_is_posed_in_world_space_and_framed_so(gltf, load):
    joint = skinned_triangle(gltf, {})
    gltf.animate(joint, "translation", [0, 1], [[1, 0, 0], [1, 0, 8]])
    assert_allclose(load().bounds(), [[0, 0, 0], [1, 1, 0]])
    scene = load(time=1)
    assert_allclose(scene.objects[0].mesh.positions, [[0, 0, 0], [1, 0, 8], [0, 1, 4]])
    assert_allclose(scene.bounds(), [[0, 0, 0], [1, 1, 8]])


def test_skinned_normals_turn_and_survive_uneven_scale(gltf, load):
    tip = {"rotation": [ROOT_HALF, 0, 0, ROOT_HALF], "scale": [2, 1, 1]}
    skinned_triangle(gltf, tip, NORMAL=[[ROOT_HALF, 0, ROOT_HALF]] * 3)
    assert_allclose(load().objects[0].mesh.normals[1], np.array([1, -2, 0]) / 5**0.5, atol=1e-6)


def test_eight_influences_are_normalised_and_follow_the_morph(gltf, load):
    skinned_triangle(
        gltf,
        {"scale": [1, 1, 3]},
        WEIGHTS_0=np.uint8([[50, 0, 0, 0]] * 3),
        JOINTS_1=np.uint16([[1, 0, 0, 0]] * 3),
        WEIGHTS_1=np.uint8([[150, 0, 0, 0]] * 3),
        targets=[{"POSITION": gltf.accessor([[0, 0, 1]] * 3)}],
    )
    gltf.tree["meshes"][0]["weights"] = [1]
    assert_allclose(load().objects[0].mesh.positions, TRIANGLE + np.array([0, 0, 2.5]), atol=1e-6)


def test_a_mirrored_skeleton_keeps_the_front_in_front(gltf, load):
    skinned_triangle(gltf, {}, root={"scale": [-1, 1, 1]})
    mesh = load().objects[0].mesh
    a, b, c = mesh.positions[mesh.indices[0]]
    assert_allclose([np.cross(b - a, c - a), mesh.normals[0]], [[0, 0, 1]] * 2)


def test_a_joint_scaled_to_nothing_needs_no_repair(gltf, load):
    skinned_triangle(gltf, {"scale": [0, 0, 0]})
    assert load().warnings == []


def test_a_joint_out_of_range_is_named(gltf, load):
    skinned_triangle(gltf, {}, JOINTS_0=np.uint8([[0, 5, 0, 0]] * 3))
    with pytest.raises(bn.BurnishError, match=r"primitives\[0\]: joint 5 is out of range"):
        load()


def test_draco_and_quantization_agree_with_their_plain_twins(corpus):
    for plain, packed in [
        ("RiggedFigure.glb", "RiggedFigure-Draco/RiggedFigure.gltf"),
        ("AnimatedMorphCube.glb", "AnimatedMorphCube-Quantized/AnimatedMorphCube.gltf"),
    ]:
        bounds = [bn.load(corpus / "models" / name, time=0.7).bounds() for name in (plain, packed)]
        assert_allclose(*bounds, atol=0.01)
