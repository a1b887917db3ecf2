"""Patches: scenes as dataflow graphs in TOML. Opens no device."""

from burnish.patch.errors import PatchError
from burnish.patch.functions import About, Color, Seed, Transform, Vector, node
from burnish.patch.nodes import node_types
from burnish.patch.patch import Patch
from burnish.patch.pins import Pin
from burnish.patch.registry import NodeType

__all__ = [
    "About",
    "Color",
    "NodeType",
    "Patch",
    "PatchError",
    "Pin",
    "Seed",
    "Transform",
    "Vector",
    "node",
    "node_types",
]
