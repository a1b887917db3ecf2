import pickle
from collections import Counter

import numpy as np
import pytest

import burnish as bn

PI = np.pi
# Each shape with its exact area and volume.
SOLIDS = [
    (bn.Box((1, 2, 3)), 22, 6),
    (bn.Sphere(2, 96), 16 * PI, 32 / 3 * PI),
    (bn.Cylinder(1, 3, 96), 8 * PI, 3 * PI),
    (bn.Cone(3, 4, 96), 24 * PI, 12 * PI),
    (bn.Torus(2, 0.5, 96), 4 * PI**2, PI**2),
]
SHAPES = [shape for shape, *_ in SOLIDS] + [bn.Plane(2, 3), bn.Grid(2, columns=3, rows=5)]


def doubled_areas(mesh):
    a, b, c = mesh.positions[mesh.indices.T].astype(float)
    return np.cross(b - a, c - a)


@pytest.mark.parametrize(("shape", "area", "volume"), SOLIDS, ids=repr)
def test_solids_are_closed_and_have_their_area_and_volume(shape, area, volume):
    faces = doubled_areas(shape)
    assert np.linalg.norm(faces, axis=1).sum() / 2 == pytest.approx(area, rel=0.005)
    assert (faces * shape.positions[shape.indices[:, 0]]).sum() / 6 == pytest.approx(volume, rel=0.005)
    welded = np.unique(shape.positions + 0.0, axis=0, return_inverse=True)[1].ravel()[shape.indices]
    edges = Counter(zip(welded.ravel().tolist(), np.roll(welded, 1, 1).ravel().tolist(), strict=True))
    assert all(count == 1 and edges[end, start] == 1 for (start, end), count in edges.items())


@pytest.mark.parametrize("shape", SHAPES, ids=repr)
def test_normals_and_tangents_agree_with_the_faces_and_uvs(shape):
    faces = doubled_areas(shape)
    faces /= np.linalg.norm(faces, axis=1, keepdims=True)
    assert (shape.normals[shape.indices] * faces[:, None]).sum(-1).min() > 0.99
    assert np.abs((shape.normals * shape.tangents[:, :3]).sum(1)).max() < 1e-6
    computed = bn.Mesh(shape.positions, shape.indices, normals=shape.normals, uvs=shape.uvs).tangents
    used = np.unique(shape.indices)
    assert (computed * shape.tangents).sum(1)[used].min() > 1.99  # the directions, and w
    assert (shape.uvs.min(), shape.uvs.max()) == (0, 1)


@pytest.mark.parametrize("kind", [bn.Box, bn.Sphere, bn.Cylinder, bn.Cone, bn.Torus, bn.Plane, bn.Grid])
def test_defaults_fit_the_unit_cube_and_pickle_read_only(kind):
    shape = pickle.loads(pickle.dumps(kind(), protocol=4))
    assert np.ptp(shape.positions, axis=0)[::2] == pytest.approx(1)
    assert shape.positions.min(0) == pytest.approx(-shape.positions.max(0))
    assert shape.with_tangents() is shape
    assert not shape.positions.flags.writeable


def test_a_plane_faces_up_with_the_top_of_its_image_at_the_back():
    plane = bn.Plane(4, depth=2)
    assert (plane.normals == (0, 1, 0)).all()
    assert (plane.positions[:, ::2] == (plane.uvs - 0.5) * (4, 2)).all()
    assert len(bn.Grid(columns=3, rows=5).indices) == 30


def test_bad_settings_and_edits_are_refused():
    with pytest.raises(bn.BurnishError, match="radius must be a finite number from 0"):
        bn.Sphere(-1)
    with pytest.raises(bn.BurnishError, match="segments must be a whole number from 3 to 2048"):
        bn.Torus(segments=10**9)
    with pytest.raises(bn.BurnishError, match="never changes"):
        bn.Sphere().radius = 2


def test_transform_scales_then_turns_about_x_y_z_then_moves():
    assert bn.transform((1, 2, 3), (0, 90, 0), 2) @ (0, 0, 1, 1) == pytest.approx((3, 2, 3, 1))
    steps = [bn.transform(rotate=angles) for angles in ((0, 0, 50), (0, -35, 0), (20, 0, 0))]
    whole = steps[0] @ steps[1] @ steps[2] @ np.diag([1, 2, -3, 1])
    assert bn.transform(rotate=(20, -35, 50), scale=(1, 2, -3)) == pytest.approx(whole)
    assert bn.transform(rotate=(90, 0, 90)) @ (0, 1, 0, 0) == pytest.approx((0, 0, 1, 0))
    with pytest.raises(bn.BurnishError, match="rotate must be"):
        bn.transform(rotate=(1, 2))
