"""The shape of a tree with up to four children a node, without its boxes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from burnish.rendering.bvh.clustering import BinaryTrees, cluster

WIDTH = 4
_SLOTS = np.arange(WIDTH, dtype=np.int32)


@dataclass(frozen=True)
class Trees:
    """The records of one or more trees, level by level: first the roots. A node's children follow each other."""

    first: np.ndarray  # a node's first child, or a leaf's box among those that were given
    count: np.ndarray  # children; 0 for a leaf
    level_ends: tuple[int, ...]

    @classmethod
    def over(cls, boxes: np.ndarray, sizes: np.ndarray, most_depth: int) -> "Trees":
        """A tree for each run of `sizes` columns of the 6×N `boxes`, with at most `most_depth` nodes above a leaf."""
        binary = cluster(boxes, sizes, 2 * most_depth)
        firsts: list[np.ndarray] = []
        level, counts, ends = binary.roots, [], [0]
        while len(level):
            ends.append(ends[-1] + len(level))
            is_node = level >= binary.leaves
            children = _widened(binary, level[is_node], most_depth - len(firsts))
            is_child = children >= 0
            count = np.zeros(len(level), np.int8)
            count[is_node] = is_child.sum(0)
            firsts.append(np.where(is_node, ends[-1] + count.cumsum(dtype=np.int32) - count, level))
            counts.append(count)
            level = children.T[is_child.T]
        return cls(np.concatenate(firsts), np.concatenate(counts), tuple(ends[1:]))

    @cached_property
    def leaves(self) -> np.ndarray:
        return np.flatnonzero(self.count == 0)

    @cached_property
    def nodes(self) -> np.ndarray:
        return np.flatnonzero(self.count)

    @cached_property
    def children(self) -> np.ndarray:
        """4×nodes records. A node with fewer children repeats its last."""
        return self.first[self.nodes] + np.minimum(_SLOTS[:, None], self.count[self.nodes] - 1)

    @cached_property
    def levels_upward(self) -> list[slice]:
        """The parts of `nodes` that make up each level, from the deepest."""
        ends = [0, *np.searchsorted(self.nodes, self.level_ends[:-1]).tolist()]
        return [slice(ends[level - 1], ends[level]) for level in range(len(ends) - 1, 0, -1)]

    def tree_of_records(self) -> np.ndarray:
        trees, start = [np.arange(self.level_ends[0], dtype=np.int32)], 0
        for end in self.level_ends[:-1]:
            trees.append(trees[-1].repeat(self.count[start:end]))
            start = end
        return np.concatenate(trees)

    def fitted(self, leaf_boxes: np.ndarray) -> np.ndarray:
        """The box of each record (records×6), from those of the leaves in their order."""
        boxes = np.empty((len(self.first), 6), np.float32)
        boxes[self.leaves] = leaf_boxes
        return self.fit_nodes(boxes)

    def fit_nodes(self, boxes: np.ndarray) -> np.ndarray:
        """Complete, in place, boxes that are right for the leaves."""
        for level in self.levels_upward:
            boxes[self.nodes[level]] = np.maximum.reduce(boxes.take(self.children[:, level], 0))
        return boxes


def _widened(binary: BinaryTrees, nodes: np.ndarray, depth_left: int) -> np.ndarray:
    """4×nodes clusters (−1 for none): each node's two halves, with the largest opened, and then the largest again."""
    children = np.full((WIDTH, len(nodes)), -1, np.int32)
    children[:2] = binary.halves[:, nodes]
    for free in range(2, WIDTH):
        present = children[:free]
        # A cluster too tall for the levels below opens first, so that two binary levels fit in each of ours.
        worth = np.where(binary.heights[present] > 2 * (depth_left - 1), np.inf, binary.areas[present])
        columns = np.flatnonzero(worth.max(0) >= 0)
        rows = worth.argmax(0)[columns]
        children[rows, columns], children[free, columns] = binary.halves[:, children[rows, columns]]
    return children
