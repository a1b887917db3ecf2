"""A light tree (after Conty Estevez and Kulla 2018), which picks one of n emitters in log n steps.

It is a complete binary tree: node 1 is the root, and node i has the children 2i and 2i + 1. tree.wgsl walks it.
"""

import numpy as np

from burnish.wgsl import Struct

NODE = Struct("LightNode", center="vec3f", radius="f32", axis="vec3f", share="f32")
TREE = Struct("LightTree", first="u32", depth="u32", intensity="f32", leaves="u32")
PARTS = (NODE.wgsl, TREE.wgsl, NODE.loader("load_light_node", "table_texel(emitter_table, {})"))

_BRIGHTEST = 1e30


class LightTree:
    """Emitters are given by their bounding spheres, their peak radiant intensities and their axes.

    An axis is the mean direction of the light: of length 1 for a flat emitter, and 0 for one that shines all round.
    `leaf_of` is the node that holds each emitter.
    """

    def __init__(self, centers: np.ndarray, radii: np.ndarray, intensities: np.ndarray, axes: np.ndarray) -> None:
        count = len(centers)
        self._depth, self._intensity = (count - 1).bit_length(), float(intensities.sum())
        order = _median_order(centers[np.arange(1 << self._depth) % count])
        self._emitters = order % count
        self.leaf_of = np.argsort(order)[:count] + len(order)
        # The leaves that pad the tree repeat an emitter's place, and are never picked.
        shares = np.where(order < count, intensities[self._emitters] / self._intensity, 0)
        self._nodes = _nodes(centers[self._emitters], radii[self._emitters], shares, axes[self._emitters])

    def texels(self) -> np.ndarray:
        """N×4 words: the nodes, then the emitter of each leaf."""
        emitters = np.resize(self._emitters.astype(np.uint32), (-(-len(self._emitters) // 4), 4))
        return np.vstack([self._nodes.view(np.uint32).reshape(-1, 4), emitters])

    def record(self, first: int) -> np.ndarray:
        """For shaders, once `texels` are in the table from `first` on."""
        leaves = first + NODE.texels * len(self._nodes)
        return TREE.pack(first=first, depth=self._depth, intensity=min(self._intensity, _BRIGHTEST), leaves=leaves)


def _median_order(points: np.ndarray) -> np.ndarray:
    """Halve 2ⁿ points again and again, each part across its longest side."""
    order, columns = np.arange(len(points))[None], points.T.astype(np.float32)
    while order.shape[1] > 2:
        parts = columns[:, order]
        along = parts[np.ptp(parts, axis=2).argmax(0), np.arange(len(order))]
        order = np.take_along_axis(order, along.argpartition(order.shape[1] // 2), 1).reshape(2 * len(order), -1)
    return order.ravel()


def _nodes(centers: np.ndarray, radii: np.ndarray, shares: np.ndarray, axes: np.ndarray) -> np.ndarray:
    count = len(centers)
    rows = np.zeros((2 * count, 8))
    center, radius, moment, share = rows[:, :3], rows[:, 3], rows[:, 4:7], rows[:, 7]
    center[count:], radius[count:], moment[count:], share[count:] = centers, radii, axes * shares[:, None], shares
    low, high = centers - radii[:, None], centers + radii[:, None]
    while count := count // 2:
        level, below = slice(count, 2 * count), slice(2 * count, 4 * count)
        low, high = np.minimum(low[::2], low[1::2]), np.maximum(high[::2], high[1::2])
        center[level] = (low + high) / 2
        reach = np.linalg.norm(center[below] - center[level].repeat(2, 0), axis=1) + radius[below]
        radius[level] = np.minimum(np.maximum(reach[::2], reach[1::2]), np.linalg.norm(high - low, axis=1) / 2)
        rows[level, 4:] = rows[below, 4:][::2] + rows[below, 4:][1::2]
    return NODE.pack(
        len(rows), center=center, radius=radius, axis=moment / np.maximum(share, 1e-300)[:, None], share=share
    )
