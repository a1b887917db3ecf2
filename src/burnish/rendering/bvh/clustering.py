"""Join boxes into binary trees by parallel locally-ordered clustering (PLOC; Meister and Bittner 2018).

The boxes are sorted along a Morton curve. In each round, two neighbours merge when each is the other's best partner:
the one whose union with it has the least surface area. That matches a surface area heuristic (SAH) in linear time.

A box is six numbers, (−low, high), so that the union of two is their maximum.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import as_strided

_BLOCK = 4096  # clusters compared at once, so that the temporaries stay in the processor's cache
_NEAR, _FAR = 6, 15  # neighbours tried on each side, among many clusters and among few
_FEW = 1024
_AREA_BITS = np.uint32(0xFFFE0000)  # areas within 1.5% tie, or a slowly widening strip would merge one pair a round
_NO_PARTNER = np.uint32(0xFFFFFFFF)
_SPREAD_STEPS = (
    (32, 0x1F00000000FFFF),
    (16, 0x1F0000FF0000FF),
    (8, 0x100F00F00F00F00F),
    (4, 0x10C30C30C30C30C3),
    (2, 0x1249249249249249),
)


@dataclass(frozen=True)
class BinaryTrees:
    """Clusters below `leaves` are the boxes that were given. The arrays have a column for each cluster,
    and a last one like a leaf's, so that −1 can stand for none.
    """

    leaves: int
    roots: np.ndarray
    halves: np.ndarray  # 2×clusters
    areas: np.ndarray  # −1 for a leaf
    heights: np.ndarray


def cluster(boxes: np.ndarray, sizes: np.ndarray, most_height: int) -> BinaryTrees:
    """One tree for each run of `sizes` (none is 0) columns of the 6×N float32 `boxes`."""
    leaves = boxes.shape[1]
    tree_of = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    boxes = _in_unit_cubes(boxes, sizes)
    active = np.argsort(_morton_codes(boxes, tree_of)).astype(np.int32)
    boxes = boxes.take(active, 1)
    total = 2 * leaves - len(sizes)
    halves, heights = np.zeros((2, total + 1), np.int32), np.zeros(total + 1, np.int8)
    areas = np.full(total + 1, -1, np.float32)
    made, tallest = leaves, 0
    while made < total:
        # Merging plain pairs halves the clusters each round, which always ends within the height that is left.
        must_balance = tallest + len(active).bit_length() + 1 >= most_height
        left, right = _mutual_partners(boxes, tree_of, 1 if must_balance else 0)
        new = slice(made, made + len(left))
        union = np.maximum(boxes.take(left, 1), boxes.take(right, 1))
        halves[:, new] = active[left], active[right]
        areas[new], heights[new] = _area(union), heights[halves[:, new]].max(0) + 1
        boxes[:, left], active[left] = union, np.arange(new.start, new.stop)
        stays = np.ones(len(active), bool)
        stays[right] = False
        kept = stays.nonzero()[0]
        boxes, active, tree_of = boxes.take(kept, 1), active[kept], tree_of[kept]
        made, tallest = new.stop, max(tallest, int(heights[new].max()))
    return BinaryTrees(leaves, active, halves, areas, heights)


def _in_unit_cubes(boxes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each tree's boxes, moved and scaled alike on all axes, so that no area overflows or vanishes."""
    whole = np.maximum.reduceat(boxes, np.cumsum(sizes) - sizes, axis=1)
    side = (whole[:3] + whole[3:]).max(0) + np.float32(1e-37)
    shift = np.concatenate([-whole[:3], whole[:3]])
    if len(sizes) > 1:
        shift, side = shift.repeat(sizes, 1), side.repeat(sizes)
    return (boxes + shift) / side


def _morton_codes(boxes: np.ndarray, tree_of: np.ndarray) -> np.ndarray:
    bits = (63 - int(tree_of[-1]).bit_length()) // 3
    cells = ((boxes[3:] - boxes[:3]) * np.float32(((1 << bits) - 1) / 2)).astype(np.int64)
    for shift, mask in _SPREAD_STEPS:
        cells |= cells << shift
        cells &= mask
    return tree_of.astype(np.int64) << 3 * bits | cells[0] << 2 | cells[1] << 1 | cells[2]


def _area(boxes: np.ndarray) -> np.ndarray:
    x, y, z = boxes[:3] + boxes[3:]
    return x * (y + z) + y * z


@cache
def _tie_breaks(reach: int) -> np.ndarray:
    """The low bits of the pair (i, i + step)'s key: the step, then a bit that tells it from the pair (i − step, i)."""
    steps = np.arange(1, reach + 1, dtype=np.uint32)[:, None]
    return steps << 1 | np.arange(_BLOCK + 2 * reach, dtype=np.uint32) // steps & 1


def _mutual_partners(boxes: np.ndarray, tree_of: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """The places of the clusters that merge. A `reach` of 1 pairs neighbours whatever their areas."""
    count, by_area = len(tree_of), reach != 1
    reach = reach or min(_FAR if count < _FEW else _NEAR, count - 1)
    best, looks_ahead = np.full(count + reach, _NO_PARTNER), np.empty(count, bool)
    boxes = np.concatenate([boxes, boxes[:, :reach]], 1)
    tree_of = np.concatenate([tree_of, np.full(reach, -1, np.int32)])
    for start in range(0, count, _BLOCK):
        size = min(_BLOCK, count - start)
        here = slice(start, start + size)
        padded = np.full((reach, size + reach), _NO_PARTNER)
        keys = padded[:, :size]  # row r, column i: the pair (i, i + r + 1)
        keys[:] = _tie_breaks(reach)[:, :size]
        if by_area:
            ahead = as_strided(boxes[:, start + 1 :], (6, reach, size), (boxes.strides[0], 4, 4))
            keys |= _area(np.maximum(boxes[:, None, here], ahead)).view(np.uint32) & _AREA_BITS
        if tree_of[start] != tree_of[start + size + reach - 1]:
            keys[as_strided(tree_of[start + 1 :], (reach, size), (4, 4)) != tree_of[here]] = _NO_PARTNER
        # Rows one shorter slide row r along by r, which puts each pair under its second member.
        behind = padded.reshape(-1)[: reach * (size + reach - 1)].reshape(reach, -1).min(0)
        seconds = best[start + 1 : start + size + reach]
        np.minimum(seconds, behind, out=seconds)
        forward = keys.min(0)
        looks_ahead[here] = forward < best[here]
        np.minimum(best[here], forward, out=best[here])
    left = looks_ahead.nonzero()[0]
    right = left + (best[left] >> 1 & 15)
    is_mutual = (best[right] == best[left]) & ~looks_ahead[right]
    return left[is_mutual], right[is_mutual]
