"""The top level (TLAS): a tree over the instances' boxes in the world."""

import numpy as np

from burnish.gpu import Heap
from burnish.rendering.bvh import records
from burnish.rendering.bvh.tree import Trees

_MOST_DRIFT = 0.25  # the mean change in the logarithm of the nodes' sizes, past which a new shape pays for itself
_FEW = 64  # instances that a GPU takes less time to find in a rough tree than the host takes to build a good one
_MORTON = np.array([int(f"{cell:b}", 8) for cell in range(32)])  # each bit moved to three times its place
_AXIS_BITS = np.array([4, 1, 2])
_WORLD_SLACK = 4 * records.BOX_SLACKS * records.SLACK


class Tlas:
    """Its shape is kept while it suits the boxes; a few instances just trade leaves. No hit depends on the shape."""

    _trees: Trees
    _leaf_of: np.ndarray  # each instance's record
    _instance_of: np.ndarray  # each leaf's instance
    _leaves_in_rough_order: np.ndarray
    _sizes_as_built: np.ndarray

    def __init__(self, heap: Heap, is_cpu: bool) -> None:
        self._heap, self._few = heap, 0 if is_cpu else _FEW
        self._count = -1
        self.root = 0

    def place(
        self, tags: np.ndarray, linear: np.ndarray, translations: np.ndarray, inverses: np.ndarray, boxes: np.ndarray
    ) -> None:
        """Store N instances: the first texel of their records (N×4), 3×3×N matrices, 3×N translations, the matrices'
        inverses, and the 6×N boxes of their meshes.
        """
        if not len(tags):
            self._allocate(records.blank_records(1), 0)
        else:
            fitted = self._fitted(_world_boxes(linear, translations, boxes))
            records.write_boxes(self._records, self._trees, fitted)
            instances = np.empty((len(tags), records.TEXELS, 4), np.uint32)
            numbers = instances.view(np.float32)
            instances[:, 0], numbers[:, 1:, :3], numbers[:, 1:, 3] = tags, inverses.transpose(2, 0, 1), translations.T
            self._records[self._leaf_of] = instances
        self._heap.table.write(self._records, self._span.first)

    def _fitted(self, boxes: np.ndarray) -> np.ndarray:
        if boxes.shape[1] == self._count <= self._few:
            self._leaf_of[_rough_order(boxes)] = self._leaves_in_rough_order
            fitted = np.empty((len(self._records), 6), np.float32)
            fitted[self._leaf_of] = boxes.T
            return self._trees.fit_nodes(fitted)
        if boxes.shape[1] == self._count:
            fitted = self._trees.fitted(boxes.T.take(self._instance_of, 0))
            if np.abs(self._log_sizes(fitted) - self._sizes_as_built).sum() <= _MOST_DRIFT * len(self._sizes_as_built):
                return fitted
        trees = self._trees = Trees.over(boxes, np.array([boxes.shape[1]]), records.TLAS_DEPTH)
        self._allocate(records.blank_records(len(trees.first)), boxes.shape[1])
        records.link_nodes(self._records, trees, self.root + np.arange(len(trees.first)))
        self._instance_of = trees.first[trees.leaves]
        self._leaf_of = trees.leaves[np.argsort(self._instance_of)]
        fitted = trees.fitted(boxes.T.take(self._instance_of, 0))
        self._sizes_as_built = self._log_sizes(fitted)
        if self._count <= self._few:
            self._leaves_in_rough_order = self._leaf_of[_rough_order(boxes)]
        return fitted

    def _log_sizes(self, fitted: np.ndarray) -> np.ndarray:
        return np.log(fitted.take(self._trees.nodes, 0).sum(1) + 1e-30)

    def _allocate(self, table: np.ndarray, count: int) -> None:
        if count != self._count:  # with room for any shape, so that the root stays where it is
            self._span = self._heap.allocate(max(2 * count, 1) * records.TEXELS)
        self._records, self._count, self.root = table, count, self._span.first // records.TEXELS


def _rough_order(boxes: np.ndarray) -> np.ndarray:
    """Along a Morton curve, after those that span most of the scene. Neighbours in it tend to share a node."""
    whole = np.maximum.reduce(boxes, 1)
    side = max((whole[:3] + whole[3:]).tolist()) + 1e-30
    centres = boxes[3:] - boxes[:3]
    centres -= np.minimum.reduce(centres, 1, keepdims=True)
    codes = _AXIS_BITS @ _MORTON.take((centres * (31 / (np.maximum.reduce(centres, None) + 1e-30))).astype(int))
    codes[np.add.reduce(boxes) > side] = -1
    return codes.argsort()


def _world_boxes(linear: np.ndarray, translations: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """6×N, as (−low, high). They are widened to hold every hit that traversal can report within an instance."""
    low, high = linear * -boxes[:3], linear * boxes[3:]
    world = np.concatenate([-translations - np.minimum(low, high).sum(1), translations + np.maximum(low, high).sum(1)])
    world += _WORLD_SLACK * (np.abs(linear).sum(1) * boxes.max(0) + np.abs(translations)).max(0)
    return world.astype(np.float32)
