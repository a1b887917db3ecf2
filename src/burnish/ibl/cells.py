"""A source of the environment as a binary tree of cells, over which any BRDF can be summed."""

import numpy as np

from burnish.ibl.sources import BrightSource

DEPTH = 9
TREE_TEXELS = 2 * 2 ** (DEPTH + 1)


def cell_tree(source: BrightSource) -> np.ndarray:
    """Cells × 2 × 4: a direction and a share of the irradiance. The n cells of one depth start at index n.

    A cell splits at its centre of energy, across the axis along which it is longer. Placing its light at that centre
    leaves an error of second order in its size.
    """
    directions, shares = source.texel_directions, source.texel_shares
    weights = shares.sum(1)
    side = np.cross(source.direction, np.eye(3)[np.abs(source.direction).argmin()])
    side /= np.linalg.norm(side)
    places = np.stack([side, np.cross(source.direction, side)]) @ directions.T
    cell = np.zeros(len(weights), np.intp)

    def sums(rows: np.ndarray, count: int) -> np.ndarray:
        return np.array([np.bincount(cell, row, count) for row in rows])

    for depth in range(DEPTH):
        centres = sums(places * weights, 2**depth) / np.maximum(np.bincount(cell, weights, 2**depth), 1e-30)
        offsets = places - centres.take(cell, 1)
        across, down = sums(offsets * offsets * weights, 2**depth)
        cell = 2 * cell + (np.where((across > down)[cell], *offsets) > 0)

    tree = np.zeros((2 ** (DEPTH + 1), 2, 4))
    tree[2**DEPTH :, 0, :3], tree[2**DEPTH :, 1, :3] = (
        sums(directions.T * weights, 2**DEPTH).T,
        sums(shares.T, 2**DEPTH).T,
    )
    for count in 2 ** np.arange(DEPTH)[::-1]:
        tree[count : 2 * count] = tree[2 * count : 4 * count].reshape(count, 2, 2, 4).sum(1)
    tree[:, 0] /= np.maximum(np.linalg.norm(tree[:, 0], axis=1, keepdims=True), 1e-30)
    return tree.astype(np.float32)
