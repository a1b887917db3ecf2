"""Linear blend skinning, done once on the host so that framing, shadows and every pass see the posed shape."""

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.gltf.accessors import Accessors
from burnish.formats.gltf.document import item
from burnish.formats.gltf.schema import Skin
from burnish.formats.source import Source

_VERTICES_AT_ONCE = 1 << 16


def joint_matrices(accessors: Accessors, skin: Skin, worlds: list[np.ndarray]) -> np.ndarray:
    """J×4×4, from the mesh as it is stored to the world."""
    matrices = np.array([item(worlds, joint, "nodes")[0] for joint in skin.joints])
    if skin.inverse_bind_matrices is None:
        return matrices
    binds = accessors.read(skin.inverse_bind_matrices, "MAT4").floats(slice(len(matrices)))
    if len(binds) < len(matrices):
        raise BurnishError(f"it has {len(matrices)} joints but {len(binds)} inverse bind matrices")
    return matrices @ binds.reshape(-1, 4, 4).transpose(0, 2, 1)


def skinned(
    source: Source, arrays: dict[str, np.ndarray], joints: np.ndarray, weights: np.ndarray, matrices: np.ndarray
) -> tuple[dict[str, np.ndarray], bool]:
    """The posed arrays, and whether the pose mirrors the mesh. `joints` and `weights` are N×4, N×8, and so on."""
    joints = np.where(weights != 0, joints, 0).astype(np.intp)  # what has no weight is often left as rubbish
    if not 0 <= joints.min() <= joints.max() < len(matrices):
        raise BurnishError(f"joint {joints.max()} is out of range: the skin has {len(matrices)}")
    totals = weights.sum(axis=1)
    if not (totals > 0).all():
        source.warn("some vertices have no joint weights", "they follow the first joint")
        weights = np.where((totals > 0)[:, None], weights, np.eye(1, weights.shape[1], dtype=np.float32))
    weights = weights / weights.sum(axis=1, keepdims=True)

    posed = {name: arrays[name].copy() for name in ("positions", "normals", "tangents") if name in arrays}
    handedness = 0.0
    for start in range(0, len(joints), _VERTICES_AT_ONCE):
        rows = slice(start, start + _VERTICES_AT_ONCE)
        blended = np.einsum("nk,nkij->nij", weights[rows], matrices[joints[rows], :3])
        handedness += _transform({name: array[rows] for name, array in posed.items()}, blended)
    return arrays | posed, handedness < 0


def _transform(arrays: dict[str, np.ndarray], matrices: np.ndarray) -> float:
    """Move each vertex in place by its own 3×4 matrix. Returns how many more keep their handedness than lose it."""
    linear = matrices[:, :, :3]
    arrays["positions"][:] = np.einsum("nij,nj->ni", linear, arrays["positions"]) + matrices[:, :, 3]
    linear = linear / np.abs(linear).max(axis=(1, 2), keepdims=True)  # directions keep their length at any scale
    cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
    signs = np.where(np.einsum("ni,ni->n", linear[:, 0], cofactors[:, 0]) < 0, -1.0, 1.0)
    is_collapsed = ~np.isfinite(linear).all(axis=(1, 2))  # a joint scaled to nothing, which is how parts are hidden
    linear[is_collapsed] = cofactors[is_collapsed] = np.eye(3)
    if "normals" in arrays:
        arrays["normals"][:] = np.einsum("nij,nj->ni", cofactors, arrays["normals"]) * signs[:, None]
    if "tangents" in arrays:
        arrays["tangents"][:, :3] = np.einsum("nij,nj->ni", linear, arrays["tangents"][:, :3])
        arrays["tangents"][:, 3] *= signs
    return float(signs.sum())
