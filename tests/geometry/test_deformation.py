import pickle

import numpy as np
import pytest
from simple_meshes import WING_TRIANGLES, WING_UVS, WINGS, assert_sound, welded_cube

import burnish as bn

TURN = bn.transform(rotate=(70, 130, -40))[:3, :3]
MAP = np.array([500_000.0, 4_500_000, 100])


def degrees(a, b):
    return np.degrees(np.arccos(np.clip((a[:, :3] * b[:, :3]).sum(1), -1, 1))).max()


def test_a_deformed_mesh_shares_its_rest_meshs_arrays():
    rest = bn.Mesh(WINGS, WING_TRIANGLES, uvs=WING_UVS, colors=np.abs(WINGS), one_sided=[1, 0, 0, 1])
    moved = rest.deformed(rest.positions * 2).deformed(rest.positions * 3)
    assert moved.rest is rest is rest.rest
    assert all(getattr(moved, name) is getattr(rest, name) for name in ("indices", "uvs", "colors", "one_sided"))
    split = moved.with_tangents()
    assert split.rest is rest.with_tangents() and split.with_tangents() is split
    assert (split.positions[split.indices] == moved.positions[moved.indices]).all()
    assert not pickle.loads(pickle.dumps(moved, 4)).rest.positions.flags.writeable


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_computed_normals_are_those_of_a_new_mesh(scale):
    ring = bn.Torus(segments=12)
    points = (ring.positions + np.random.default_rng(0).normal(0, 0.02, ring.positions.shape)) * scale
    moved = bn.Mesh(ring.positions, ring.indices).deformed(points)
    assert moved.normals == pytest.approx(bn.Mesh(points, ring.indices).normals, abs=1e-4)


@pytest.mark.parametrize(
    "rest",
    [bn.Sphere(segments=9), bn.Box(), bn.Cone(), bn.Mesh(WINGS, WING_TRIANGLES, uvs=WING_UVS), welded_cube(flat=True)],
)
def test_a_rigid_turn_turns_normals_and_tangents(rest):
    before, after = rest.with_tangents(), rest.deformed(rest.positions @ TURN.T + 1).with_tangents()
    used = np.unique(before.indices)
    assert after.normals[used] == pytest.approx(before.normals[used] @ TURN.T, abs=1e-4)
    assert after.tangents[used, :3] == pytest.approx(before.tangents[used, :3] @ TURN.T, abs=1e-4)
    assert (after.tangents[:, 3] == before.tangents[:, 3]).all()


def test_a_sheared_sphere_has_an_ellipsoids_normals_and_no_seam():
    ball, shear = bn.Sphere(), np.array([[2, 0.5, 0], [0, 1, 0.3], [0, 0, 0.7]])
    moved, used = ball.deformed(ball.positions @ shear.T), np.unique(ball.indices)
    for got, wanted in (
        (moved.normals, ball.normals @ np.linalg.inv(shear)),
        (moved.tangents, ball.tangents[:, :3] @ shear.T),
    ):
        assert degrees(got[used], (wanted / np.linalg.norm(wanted, axis=1, keepdims=True))[used]) < 3
    seam = moved.normals.reshape(25, 49, 3)
    assert (seam[:, 0] == seam[:, -1]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(6))
def test_collapsed_faces_leave_a_sound_frame(seed):
    rng, rest = (
        np.random.default_rng(seed),
        (bn.Sphere(segments=5), welded_cube(), bn.Mesh(WINGS, mode="lines"))[seed % 3],
    )
    assert_sound(rest.deformed(rng.integers(0, 1 + seed // 3, rest.positions.shape)).with_tangents())


def test_wrong_positions_are_refused():
    with pytest.raises(bn.BurnishError, match=r"24×3, not \(5, 3\)"):
        bn.Box().deformed(np.zeros((5, 3)))
    with pytest.raises(bn.BurnishError, match="NaN"):
        bn.Box().deformed(np.full((24, 3), np.nan))


def test_map_coordinates_keep_their_digits():
    ring = bn.Torus()
    points = ring.positions + MAP
    for mesh in (bn.Mesh(points, ring.indices), ring.deformed(points), bn.Mesh(points, ring.indices).with_tangents()):
        assert (mesh.positions == points).all() and mesh.offsets.dtype == np.float32
        assert mesh.origin + mesh.offsets == pytest.approx(points, abs=1e-7, rel=0)
        assert degrees(mesh.normals, ring.normals) < 10
    assert ring.offsets is ring.positions and not ring.origin.any()


def test_integer_colours_are_srgb():
    for colors in (np.full((3, 4), 128, np.uint8), np.full((3, 4), 128 * 257, np.uint16), [[128] * 4] * 3):
        assert bn.Mesh(np.eye(3), colors=colors).colors[0] == pytest.approx([0.21586] * 3 + [128 / 255], abs=1e-5)
    with pytest.warns(bn.BurnishWarning, match="uint8"):
        bn.Mesh(np.eye(3), colors=np.full((3, 3), 128.0))
