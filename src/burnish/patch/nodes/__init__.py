"""The built-in nodes. Importing a module registers its nodes."""

from burnish.patch.nodes import colors, files, materials, numbers, objects, scatter, scenes, shapes, transforms  # noqa: F401
from burnish.patch.registry import NODE_TYPES, NodeType


def node_types() -> dict[str, NodeType]:
    """Every type of node, built in or added with `node`."""
    return dict(NODE_TYPES)
