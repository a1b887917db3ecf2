"""All that is needed to pose one model, and what of the model depends on it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from burnish.scene.animation.clips import Clip
from burnish.scene.animation.deformers import Deformer
from burnish.scene.animation.skeleton import Skeleton
from burnish.scene.camera import Camera
from burnish.scene.mesh import Mesh

_SURFACE_ARRAYS = ("uvs", "uvs1", "colors")


class Skin(NamedTuple):
    joints: np.ndarray  # nodes of the skeleton
    inverse_binds: np.ndarray  # J×4×4

    def matrices(self, nodes: np.ndarray) -> np.ndarray:
        """J×4×4, from the mesh as it is stored to the model's space."""
        return nodes.take(self.joints, axis=0) @ self.inverse_binds


class Settings(NamedTuple):
    """The animated settings of a material, a lamp or a lens."""

    slots: np.ndarray
    of: Callable[[list[float]], dict[str, Any]]  # from the slots' values; None stands for a setting's default


class ShapeState(NamedTuple):
    inputs: bytes  # the weights and joint matrices that it was made from
    mesh: Mesh
    frame: np.ndarray | None


class Shape(NamedTuple):
    """A mesh that deforms, with the objects that show it."""

    deformer: Deformer
    rest: ShapeState
    is_mirrored: bool
    weights: slice  # slots
    skin: int | None
    objects: list[int]

    def at(self, weights: np.ndarray, joints: np.ndarray | None, last: ShapeState) -> ShapeState:
        """A shape that stands still keeps its mesh, which then stays on the device."""
        inputs = inputs_of(weights, joints)
        for known in (self.rest, last):
            if inputs == known.inputs:
                return known
        arrays, frame, _ = self.deformer.at(weights, joints, self.is_mirrored)
        rest = self.rest.mesh
        normals = None if rest.given_normals is None else arrays["normals"]
        tangents = None if rest.given_tangents is None else arrays["tangents"]
        if surface := {name: np.nan_to_num(arrays[name]) for name in _SURFACE_ARRAYS if name in arrays}:
            kept: dict[str, Any] = {
                name: getattr(rest, name) for name in (*_SURFACE_ARRAYS, "mode", "flat", "one_sided")
            }
            if "colors" in surface:
                surface["colors"] = surface["colors"].clip(0, 1)
            kept.update(surface)
            mesh = Mesh(arrays["positions"], rest.indices, normals=normals, tangents=tangents, **kept)
            return ShapeState(inputs, mesh, frame)  # a deformed mesh cannot have UVs or colours of its own
        return ShapeState(inputs, rest.deformed(arrays["positions"], normals, tangents), frame)


def inputs_of(weights: np.ndarray, joints: np.ndarray | None) -> bytes:
    return weights.tobytes() + (b"" if joints is None else joints.tobytes())


class Lamp(NamedTuple):
    node: int | None  # None if it stands still
    spatial: dict[str, Any]  # its position and direction in its node's space
    settings: Settings | None
    intensity: float  # at rest
    can_hide: bool


class Lens(NamedTuple):
    node: int | None
    rest: Camera
    settings: Settings | None


@dataclass(eq=False)
class Rig:
    """Objects, lamps, materials and cameras are known by their numbers in a `Player`'s lists."""

    clips: dict[str, Clip]
    rest: np.ndarray  # a value for each slot
    skeleton: Skeleton
    skins: list[Skin]
    offsets: np.ndarray  # for each object, from its mesh to its node; or to the model, if that stands still
    carried: np.ndarray  # the objects that their nodes move
    carriers: np.ndarray  # and those nodes
    hidden_by: dict[int, int] = field(default_factory=dict)  # objects that animation can hide, and their nodes
    shapes: list[Shape] = field(default_factory=list)
    materials: list[Settings] = field(default_factory=list)
    lamps: list[Lamp] = field(default_factory=list)
    lenses: list[Lens] = field(default_factory=list)
    hides: bool = False  # whether any clip animates visibility
