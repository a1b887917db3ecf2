"""The nodes that animation moves or hides, and their matrices in the model's space."""

import numpy as np

# The slots of an animated node, counted from its first. A node that has a matrix keeps it while HAS_MATRIX is 1.
TRANSLATION, ROTATION, SCALE, HAS_MATRIX, VISIBLE = range(3), range(3, 7), range(7, 10), range(10, 11), range(11, 12)
NODE_SLOTS = 12
ROOT = -1

_EYE = np.eye(3)


def _rotation_terms() -> np.ndarray:
    """16×9: from the products of a unit quaternion (v, w)'s parts to R − I = 2 (v vᵀ − |v|² I + w [v]×)."""
    terms = np.zeros((4, 4, 3, 3))
    for i, j in np.ndindex(3, 3):
        terms[i, j] = np.outer(_EYE[i], _EYE[j]) - (i == j) * _EYE
        terms[3, i, :, j] = np.cross(_EYE[i], _EYE[j])
    return 2 * terms.reshape(16, 9)


_ROTATION_TERMS = _rotation_terms()


def composed(translations: np.ndarray, rotations: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """N×4×4 matrices that scale, then rotate by quaternions (x, y, z, w) of any length, then translate."""
    products = (rotations[:, :, None] * rotations[:, None]).reshape(-1, 16)
    turns = products @ _ROTATION_TERMS / np.maximum(np.vecdot(rotations, rotations), 1e-300)[:, None]
    matrices = np.zeros((len(rotations), 4, 4))
    matrices[:, :3, :3] = (turns.reshape(-1, 3, 3) + _EYE) * scales[:, None]
    matrices[:, :3, 3] = translations
    matrices[:, 3, 3] = 1
    return matrices


class Skeleton:
    """A forest of nodes, each with a parent (or `ROOT`) and a matrix. Those in `first_slots` are animated."""

    def __init__(self, parents: list[int], matrices: list[np.ndarray], first_slots: dict[int, int]) -> None:
        self._matrices = np.array([*matrices, np.eye(4)])  # the last is what `ROOT` indexes
        self._animated = np.array(list(first_slots), np.intp)
        self._slots = np.array(list(first_slots.values()), np.intp)[:, None] + np.arange(NODE_SLOTS)
        # Pointer jumping: each round joins a node's chain to its ancestor's, so depth d takes log2(d) array operations.
        self._ancestors = []
        ancestors = np.array([*parents, ROOT], np.intp)
        while (ancestors != ROOT).any():
            self._ancestors.append(ancestors)
            ancestors = ancestors[ancestors]

    def matrices(self, values: np.ndarray) -> np.ndarray:
        """Each node's matrix to the model's space."""
        own, matrices = values[self._slots], self._matrices.copy()
        rows = self._animated
        if np.count_nonzero(has_matrix := own[:, HAS_MATRIX.start]):
            own, rows = own[has_matrix == 0], rows[has_matrix == 0]
        matrices[rows] = composed(*(own[:, part.start : part.stop] for part in (TRANSLATION, ROTATION, SCALE)))
        for ancestors in self._ancestors:
            matrices = matrices.take(ancestors, axis=0) @ matrices
        return matrices

    def visibility(self, values: np.ndarray) -> np.ndarray:
        """Whether each node and all above it are visible."""
        visible = np.ones(len(self._matrices), bool)
        visible[self._animated] = values[self._slots[:, VISIBLE.start]] != 0
        for ancestors in self._ancestors:
            visible = visible & visible[ancestors]
        return visible
