"""The node hierarchy: which nodes a scene shows, and where."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.gltf.accessors import Accessors
from burnish.formats.gltf.document import item
from burnish.formats.gltf.schema import Instancing, Node
from burnish.formats.limits import check_limit
from burnish.formats.source import Source
from burnish.scene.animation.skeleton import composed

_INSTANCE_ATTRIBUTES = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


class Hierarchy:
    """Walked without recursion, so that depth costs nothing. A node with several parents is shown under each."""

    def __init__(self, source: Source, nodes: Sequence[Node], roots: Sequence[int] | None, hiding: set[int]) -> None:
        """Without `roots`, every node is in the scene. Animation can show the nodes in `hiding`, so they are kept."""
        check_limit("objects", len(nodes))
        self._parents = _parents(source, nodes)
        self.order = _parents_first(nodes, self._parents)
        if roots is None:
            roots = [index for index, parents in enumerate(self._parents) if not parents]
        self.reached = _reached(nodes, roots, lambda _: True)  # a hidden node keeps its camera
        self.shown = _reached(nodes, roots, lambda index: nodes[index].is_visible or index in hiding)
        self.copies = [1] * len(nodes)
        for index in self.order:
            self.copies[index] = sum(self.copies[parent] for parent in self.placing_parents(index)) or 1
            check_limit("objects", self.copies[index])
        check_limit("objects", sum(self.copies))
        self.local_matrices = _local_matrices(source, nodes)

    @cached_property
    def worlds(self) -> list[np.ndarray]:
        """For each node at rest, K×4×4 matrices: one for each copy."""
        worlds = list(self.local_matrices[:, None])
        for index in self.order:
            if above := [worlds[parent] for parent in self.placing_parents(index)]:
                worlds[index] = (above[0] if len(above) == 1 else np.concatenate(above)) @ worlds[index]
        return worlds

    def placing_parents(self, index: int) -> list[int]:
        parents = self._parents[index]
        if index not in self.shown:  # it may still be a joint, or carry a camera
            return ([parent for parent in parents if parent in self.reached] or parents)[:1]
        return [parent for parent in parents if parent in self.shown]


def _parents(source: Source, nodes: Sequence[Node]) -> list[list[int]]:
    parents: list[list[int]] = [[] for _ in nodes]
    for index, node in enumerate(nodes):
        if node.children:
            with source.at(f"nodes[{index}]"):
                for child in dict.fromkeys(node.children):
                    item(parents, child, "nodes").append(index)
    return parents


def _parents_first(nodes: Sequence[Node], parents: list[list[int]]) -> list[int]:
    waiting = [len(above) for above in parents]
    order = [index for index, count in enumerate(waiting) if not count]
    depths = [1] * len(nodes)
    for index in order:  # grows as it is walked
        for child in dict.fromkeys(nodes[index].children):
            waiting[child] -= 1
            depths[child] = depths[index] + 1
            if not waiting[child]:
                order.append(child)
    if len(order) < len(nodes):
        index, seen = next(index for index, count in enumerate(waiting) if count), set()
        while index not in seen:
            seen.add(index)
            index = next(parent for parent in parents[index] if waiting[parent])
        raise BurnishError(f"nodes[{index}] is its own ancestor: the nodes form a cycle")
    check_limit("levels of nodes", max(depths, default=0))
    return order


def _reached(nodes: Sequence[Node], roots: Sequence[int], enters: Callable[[int], bool]) -> dict[int, None]:
    """The nodes under `roots`, depth first: the order in which objects get their ids."""
    reached: dict[int, None] = {}
    stack = list(reversed(roots))
    while stack:
        index = stack.pop()
        node = item(nodes, index, "nodes")
        if index not in reached and enters(index):
            reached[index] = None
            stack.extend(reversed(node.children))
    return reached


def _local_matrices(source: Source, nodes: Sequence[Node]) -> np.ndarray:
    matrices = composed(
        np.reshape([node.translation for node in nodes], (-1, 3)),
        np.reshape([node.rotation for node in nodes], (-1, 4)),
        np.reshape([node.scale for node in nodes], (-1, 3)),
    )
    for index, node in enumerate(nodes):
        if node.matrix is not None:
            matrices[index, :3] = np.reshape(node.matrix, (4, 4)).T[:3]
            if max(*map(abs, node.matrix[3:12:4]), abs(node.matrix[15] - 1)) > 1e-4:
                with source.at(f"nodes[{index}]"):
                    source.warn("its matrix's last row is not 0, 0, 0, 1", "that row is ignored")
    return matrices


def instance_count(accessors: Accessors, instancing: Instancing | None) -> int:
    counts = {accessors.check_extent(index) for index in instancing.attributes.values()} if instancing else set()
    if len(counts) > 1:
        raise BurnishError(f"its instance attributes differ in count: {sorted(counts)}")
    return counts.pop() if counts else 1


def instance_matrices(source: Source, accessors: Accessors, instancing: Instancing) -> np.ndarray:
    """EXT_mesh_gpu_instancing's transforms, which apply before the node's own."""
    count = instance_count(accessors, instancing)
    for name in sorted(instancing.attributes.keys() - _INSTANCE_ATTRIBUTES.keys()):
        source.warn(f"the instance attribute {name} has no meaning in glTF", "it is ignored")
    parts = [
        accessors.read(instancing.attributes[name], f"VEC{len(default)}").floats().astype(np.float64)
        if name in instancing.attributes
        else np.full((count, len(default)), default, np.float64)
        for name, default in _INSTANCE_ATTRIBUTES.items()
    ]
    return composed(*parts)
