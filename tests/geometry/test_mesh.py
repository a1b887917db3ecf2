import copy
import pickle

import numpy as np
import pytest
from simple_meshes import WING_TRIANGLES, WING_UVS, WINGS, assert_sound, welded_cube

import burnish as bn


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_normals_ignore_triangulation_and_scale(scale):
    assert welded_cube(scale).normals == pytest.approx(np.sign(welded_cube().positions) / 3**0.5, abs=1e-6)


def test_a_vertex_where_uvs_mirror_is_split():
    mesh = bn.Mesh(WINGS, WING_TRIANGLES, uvs=WING_UVS, colors=np.abs(WINGS))
    split = mesh.with_tangents()
    assert len(split.positions) == 8
    assert (split.colors[split.indices] == mesh.colors[mesh.indices]).all()
    assert (split.tangents[split.indices[:2]] == (-1, 0, 0, -1)).all()
    assert (split.tangents[split.indices[2:]] == (1, 0, 0, 1)).all()
    assert split is mesh.with_tangents() is split.with_tangents()
    assert_sound(mesh)


def test_the_second_uv_set_can_give_the_tangents():
    mesh = bn.Mesh(WINGS, WING_TRIANGLES, uvs=WING_UVS, uvs1=[(y, x) for x, y, _ in WINGS])
    assert (mesh.with_tangents(1).tangents == (0, 1, 0, 1)).all()


def test_repeating_vertices_does_not_change_tangents():
    ball = bn.Sphere(segments=12)
    uvs = ball.uvs + 0.03 * np.sin(9 * ball.uvs[:, ::-1])
    shared = bn.Mesh(ball.positions, ball.indices, normals=ball.normals, uvs=uvs).with_tangents()
    at = ball.indices.ravel()
    loose = bn.Mesh(ball.positions[at], normals=ball.normals[at], uvs=uvs[at]).with_tangents()
    assert loose.tangents == pytest.approx(shared.tangents[shared.indices.ravel()], abs=1e-6)


def test_a_flat_meshs_tangents_lie_in_its_faces():
    mesh = welded_cube(flat=True, uvs=np.random.default_rng(0).random((8, 2))).with_tangents()
    assert np.abs(mesh.normals).max(1) == pytest.approx(1)
    assert_sound(mesh)


def test_without_uvs_tangents_are_those_of_the_shapes():
    ball, plane = bn.Sphere(), bn.Plane()
    off_pole = np.abs(ball.normals[:, 1]) < 1
    bare = bn.Mesh(ball.positions, ball.indices, normals=ball.normals).with_tangents()
    assert bare.given_tangents[off_pole] == pytest.approx(ball.tangents[off_pole], abs=1e-6)
    assert (bn.Mesh(plane.positions, plane.indices).tangents == plane.tangents).all()


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.filterwarnings("error")
def test_degenerate_input_gives_a_sound_frame(seed):
    rng = np.random.default_rng(seed)
    positions, uvs = rng.integers(0, 3, (30, 3)) * 10.0 ** rng.integers(-38, 38), rng.integers(0, 2, (30, 2))
    normals = rng.integers(-1, 2, (30, 3)) * 3e38 if seed % 2 else None
    mode = ("triangles", "triangles", "triangles", "lines", "points")[seed % 5]
    indices = rng.integers(0, 28, 6 * seed)
    mesh = bn.Mesh(positions, indices, normals=normals, uvs=uvs, mode=mode, flat=seed % 3 == 0)
    assert_sound(mesh)
    assert_sound(mesh.with_tangents())


def test_given_vectors_are_kept_unless_they_have_no_length():
    normals = [(0, 0, 0), *[(0, 3, 4)] * 5]
    tangents = [*[(2, 0, 0, -1)] * 4, (0, 0, 0, 0), (0, 0.6, 0.8, -1)]
    mesh = bn.Mesh(WINGS, WING_TRIANGLES, uvs=WING_UVS, normals=normals, tangents=tangents)
    assert mesh.normals[:2] == pytest.approx(np.array([(0, 0, 1), (0, 0.6, 0.8)]))
    assert mesh.tangents[3:] == pytest.approx(np.array([(1, 0, 0, -1), (1, 0, 0, 1), (1, 0, 0, 1)]))


@pytest.mark.parametrize("again", [copy.deepcopy, lambda mesh: pickle.loads(pickle.dumps(mesh, 4))])
def test_copies_stay_read_only(again):
    mesh = bn.Mesh(WINGS, WING_TRIANGLES, uvs=WING_UVS)
    assert_sound(mesh.with_tangents())
    for made in (again(mesh), again(mesh).with_tangents()):
        assert not any(array.flags.writeable for array in (made.positions, made.indices, made.normals, made.tangents))


@pytest.mark.parametrize("name", ["NormalTangentMirrorTest.glb", "AnisotropyStrengthTest.glb"])
def test_tangents_agree_with_those_that_exporters_supplied(corpus, name):
    meshes = {item.mesh for item in bn.load(corpus / "models" / name).objects if item.mesh.given_tangents is not None}
    assert meshes
    for mesh in meshes:
        ours = bn.Mesh(mesh.positions, mesh.indices, normals=mesh.normals, uvs=mesh.uvs).with_tangents()
        computed, supplied = ours.tangents[ours.indices], mesh.tangents[mesh.indices]
        assert (computed[..., 3] == supplied[..., 3]).all()
        assert (computed[..., :3] * supplied[..., :3]).sum(-1).min() > np.cos(np.radians(0.5))


def test_normals_are_turned_to_agree_with_the_winding():
    ball = bn.Sphere(segments=12)
    used, half = np.unique(ball.indices), np.where(ball.positions[:, :1] > 0, -1, 1)
    for indices, given, sign in ((ball.indices, -1, 1), (ball.indices[:, ::-1], 1, -1), (ball.indices, half, 1)):
        mesh = bn.Mesh(ball.positions, indices, normals=ball.normals * given)
        assert (mesh.normals[used] == sign * ball.normals[used]).all()


def test_normals_bent_by_hand_are_kept():
    leaves = np.random.default_rng(0).normal(size=(300, 3))
    assert (bn.Mesh(leaves, normals=[(0, 1, 0)] * 300).normals == (0, 1, 0)).all()


def test_tangents_follow_a_normal_maps_transform():
    plane = bn.Plane()
    mesh = bn.Mesh(plane.positions, plane.indices, uvs=plane.uvs).with_tangent_transform([[0, 2], [-1, 0]])
    assert (mesh.with_tangents().tangents == (0, 0, 1, 1)).all()


def test_copied_textures_stay_read_only():
    texture = bn.Texture(np.zeros((2, 2)), transform=np.eye(2, 3))
    for made in (copy.deepcopy(texture), pickle.loads(pickle.dumps(texture, 4))):
        assert not made.pixels.flags.writeable and not made.transform.flags.writeable
