"""Nodes, triangles and instances as traversal reads them. All are four texels, with the kind in the same word."""

import numpy as np

from burnish.rendering.bvh.tree import Trees
from burnish.wgsl import Struct, constants

# `kind` is the number of children. Their boxes are bytes, one child in each, that count steps from `corner`.
NODE = Struct("BvhNode", corner="vec3f", kind="u32", step="vec3f", first_child="u32", low="vec3u", high="vec3u")
TRIANGLE = Struct("BvhTriangle", a="vec3f", kind="u32", b="vec3f", row="u32", c="vec3f", slack="f32", normal="vec3f")
# `x`, `y` and `z` are the rows of the inverse of the transform's 3×3 part, each followed by a part of its translation.
INSTANCE = Struct("BvhInstance", root="u32", index="u32", mask="u32", kind="u32", x="vec4f", y="vec4f", z="vec4f")
TEXELS = NODE.texels
TRIANGLE_KIND, INSTANCE_KIND = 5, 6

BLAS_DEPTH, TLAS_DEPTH = 24, 18  # the most nodes above a leaf, which together size the traversal's stack

# Triangles are widened by this much of the coordinates involved: more than rounding can part two that should meet.
SLACK = 2.0**-22
BOX_SLACKS = 10.0  # boxes are widened by this many slacks, so that they hold every hit that a triangle can report
_STEP_PER_SIDE = (1 + 2**-20) / 255
_STEP_MARGIN = 1e-3  # covers the rounding of a count of steps, here and in traversal

CONSTANTS = constants(
    BVH_RECORD_TEXELS=TEXELS,
    BVH_TRIANGLE=TRIANGLE_KIND,
    BVH_INSTANCE=INSTANCE_KIND,
    BVH_STACK_SIZE=BLAS_DEPTH + TLAS_DEPTH,
    BVH_SLACK=SLACK,
    BVH_BOX_SLACKS=BOX_SLACKS,
    BVH_STEP_PER_SIDE=_STEP_PER_SIDE,
    BVH_STEP_MARGIN=_STEP_MARGIN,
)

_AT_ONCE = 1 << 14


def blank_records(count: int) -> np.ndarray:
    """count×4×4 words. A record of zeros is a node without children."""
    return np.zeros((count, TEXELS, 4), np.uint32)


def triangle_boxes(corners: np.ndarray) -> np.ndarray:
    """6×N widened boxes, as (−low, high), of 3×N×3 corners."""
    boxes = np.empty((6, corners.shape[1]), np.float32)
    boxes[:3], boxes[3:] = -corners.min(0).T, corners.max(0).T
    boxes += boxes.max(0) * np.float32(SLACK * BOX_SLACKS)
    return boxes


def write_triangles(records: np.ndarray, places: np.ndarray, corners: np.ndarray, rows: np.ndarray) -> None:
    """Fill `records[places]` from 3×N×3 corners and their rows in the mesh."""
    for start in range(0, len(places), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        exact = corners[:, part].transpose(0, 2, 1).astype(np.float64, order="C")
        normals = np.cross(exact[1] - exact[0], exact[2] - exact[0], axis=0)
        block = blank_records(exact.shape[2])
        numbers = block.view(np.float32)
        numbers[:, :3, :3] = corners[:, part].swapaxes(0, 1)
        numbers[:, 2, 3] = np.abs(exact).max((0, 1)) * SLACK
        numbers[:, 3, :3] = (normals / (np.abs(normals).max(0) + 1e-300)).T
        block[:, 0, 3], block[:, 1, 3] = TRIANGLE_KIND, rows[part]
        records[places[part]] = block


def link_nodes(records: np.ndarray, trees: Trees, addresses: np.ndarray) -> None:
    """Give the nodes their children. `addresses` says where in the table each record will lie."""
    records[trees.nodes, 0, 3] = trees.count[trees.nodes]
    records[trees.nodes, 1, 3] = addresses[trees.first[trees.nodes]]


def write_boxes(records: np.ndarray, trees: Trees, boxes: np.ndarray) -> None:
    """Give the nodes their children's boxes, rounded outward. refit.wgsl does the same on the device."""
    for start in range(0, len(trees.nodes), _AT_ONCE):
        nodes, children = trees.nodes[start : start + _AT_ONCE], trees.children[:, start : start + _AT_ONCE]
        own = boxes.take(nodes, 0).reshape(-1, 2, 3)
        step = (own[:, :1] + own[:, 1:]) * _STEP_PER_SIDE + np.float32(1e-37)
        insets = (own - boxes.take(children, 0).reshape(4, -1, 2, 3)) / step - _STEP_MARGIN
        words = np.empty((len(nodes), TEXELS, 3), np.uint32)
        numbers = words.view(np.float32)
        numbers[:, :1], numbers[:, 1:2] = -own[:, :1], step
        words.view(np.uint8).reshape(-1, TEXELS, 3, 4)[:, 2:] = insets.transpose(1, 2, 3, 0)
        words[:, 3] ^= 0xFFFFFFFF  # steps down from the top become steps up from the corner
        records[nodes, :, :3] = words
