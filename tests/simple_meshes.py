import numpy as np
import pytest

import burnish as bn

# Two unit squares that face +Z and share the edge x = 0. The left one's UVs mirror the right one's.
WINGS = [(x, y, 0) for x in (-1, 0, 1) for y in (0, 1)]
WING_TRIANGLES = [(0, 2, 3), (0, 3, 1), (2, 4, 5), (2, 5, 3)]
WING_UVS = [(abs(x), 1 - y) for x, y, _ in WINGS]


def welded_cube(scale=1.0, **options):
    box = bn.Box()
    corners, index = np.unique(box.positions, axis=0, return_inverse=True)
    return bn.Mesh(corners * scale, index.ravel()[box.indices], **options)


def assert_sound(mesh):
    assert np.linalg.norm(mesh.normals, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.linalg.norm(mesh.tangents[:, :3], axis=1) == pytest.approx(1, abs=1e-5)
    assert (mesh.normals * mesh.tangents[:, :3]).sum(1) == pytest.approx(0, abs=1e-3)
    assert set(mesh.tangents[:, 3]) <= {-1, 1}
