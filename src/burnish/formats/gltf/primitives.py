"""A primitive as a Mesh: decompressed, joined by its mode, morphed and skinned."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.gltf.accessors import DTYPES, Accessors, Elements
from burnish.formats.gltf.compression import decode_draco
from burnish.formats.gltf.document import Document
from burnish.formats.gltf.schema import Primitive
from burnish.formats.meshes import finite_points, repaired_mesh, used_vertices
from burnish.scene.animation.deformers import Arrays, Deformer, Influences, Target
from burnish.scene.animation.rig import ShapeState, inputs_of

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)
_MESH_MODES = ("points", "lines", "lines", "lines", "triangles", "triangles", "triangles")
_CORNERS_IN_LISTS = {POINTS: 1, LINES: 2, TRIANGLES: 3}
_WIDTHS = {
    "POSITION": (3,),
    "NORMAL": (3,),
    "TANGENT": (4,),
    "TEXCOORD": (2,),
    "COLOR": (3, 4),
    "JOINTS": (4,),
    "WEIGHTS": (4,),
}


@dataclass(frozen=True)
class Needs:
    """What a material asks of the vertices."""

    uv_sets: tuple[int | None, int | None]  # the file's sets that become `uvs` and `uvs1`, where maps use them
    tangents: bool
    tangent_transform: np.ndarray | None  # 2×2: tangents that are generated follow the UVs that the normal map sees
    mesh_units: bool  # it has a thickness, which is measured in them


class Part(NamedTuple):
    """A primitive at rest, and what can deform it."""

    rest: ShapeState
    deformer: Deformer | None
    is_skinned: bool
    is_mirrored: bool


def declared_size(accessors: Accessors, primitive: Primitive) -> tuple[int, int]:
    """At most how many vertices and triangles (or lines, or points) the primitive has. Nothing is read."""
    if "POSITION" not in primitive.attributes:
        return 0, 0
    vertices = accessors.check_extent(primitive.attributes["POSITION"])
    corners = vertices if primitive.indices is None else accessors.check_extent(primitive.indices)
    return min(vertices, corners), corners // _CORNERS_IN_LISTS.get(primitive.mode, 1)


class PrimitiveReader:
    def __init__(self, document: Document, accessors: Accessors, primitive: Primitive) -> None:
        self._source, self._accessors, self._primitive = document.source, accessors, primitive
        self._document = document
        self._decoded: dict[str, np.ndarray] = {}
        self._faces: np.ndarray | None = None
        if draco := primitive.extensions.draco:
            self._decoded, self._faces = decode_draco(document.view(draco.buffer_view), draco)

    def part(self, needs: Needs, weights: np.ndarray, morphs: bool, joints: np.ndarray | None) -> Part | None:
        """None if there is nothing to draw. With `joints`, the skin's matrices, the mesh is in the model's space."""
        count = self._vertex_count()
        indices = self._indices(count) if count else np.zeros(0, np.uint32)
        if not indices.size:
            self._source.warn("it has too few positions to draw", "it is left out")
            return None
        if self._primitive.mode == POINTS and self._faces is None:
            indices = finite_points(self._source, self._attribute("POSITION").floats(), indices)
        rows, indices = used_vertices(indices, count)
        wanted = self._wanted(needs)
        arrays = {name: self._attribute(attribute, count).floats(rows) for name, attribute in wanted.items()}
        numbers = [number for number, weight in enumerate(weights[: len(self._primitive.targets)]) if weight or morphs]
        targets = [
            self._target(number, name, attribute, count, rows, arrays[name].shape[1])
            for number in numbers
            for name, attribute in wanted.items()
            if attribute in self._primitive.targets[number]
        ]
        deformer, frame, is_mirrored = None, None, False
        if targets or joints is not None:
            influences = None if joints is None else self._influences(count, rows, len(joints))
            deformer = Deformer(_moving(arrays, targets), targets, influences, needs.mesh_units)
            deformed, frame, is_mirrored = deformer.at(weights, joints)
            arrays, indices = arrays | deformed, indices[:, ::-1] if is_mirrored else indices
            if not np.isfinite(arrays["positions"].astype(np.float32)).all():
                raise BurnishError("the position of a morphed or skinned vertex is NaN or infinite")
        mode = "triangles" if self._faces is not None else _MESH_MODES[self._primitive.mode]
        mesh = repaired_mesh(self._source, arrays, indices, mode)
        if needs.tangent_transform is not None and mesh.given_tangents is None:
            mesh = mesh.with_tangent_transform(needs.tangent_transform)
        return Part(ShapeState(inputs_of(weights, joints), mesh, frame), deformer, joints is not None, is_mirrored)

    def _vertex_count(self) -> int:
        if "POSITION" not in self._primitive.attributes:
            return 0
        stored = self._attribute("POSITION").stored
        is_unsourced = not stored.strides[0]  # all zero: the data is in an extension that is not supported
        return 0 if is_unsourced and not self._primitive.targets else len(stored)

    def _wanted(self, needs: Needs) -> dict[str, str]:
        """The attribute that fills each of Mesh's arrays."""
        present = self._primitive.attributes
        wanted = {"positions": "POSITION", "normals": "NORMAL", "colors": "COLOR_0", "tangents": "TANGENT"}
        for default, (name, needed) in enumerate(zip(("uvs", "uvs1"), needs.uv_sets, strict=True)):
            wanted[name] = f"TEXCOORD_{default if needed is None else needed}"
            if needed is not None and wanted[name] not in present:
                remedy = "TEXCOORD_0 is used" if "TEXCOORD_0" in present else "they show one texel"
                self._source.warn(f"its material's maps need {wanted[name]}, which it lacks", remedy)
                wanted[name] = "TEXCOORD_0"
        if not needs.tangents:
            del wanted["tangents"]
        return {name: attribute for name, attribute in wanted.items() if attribute in present}

    def _attribute(self, name: str, count: int | None = None) -> Elements:
        index, widths = self._primitive.attributes[name], _WIDTHS[name.partition("_")[0]]
        with self._source.at(name):
            if name in self._decoded:
                accessor, stored = self._accessors.describe(index), self._decoded[name]
                if stored.ndim != 2 or stored.shape[1] not in widths:
                    raise BurnishError(f"its Draco data has the shape {stored.shape}")
                if stored.dtype.kind != "f":  # the decoder widens integers, and normalising needs their true type
                    stored = stored.astype(DTYPES[accessor.component_type])
                elements = Elements(stored, accessor.normalized)
            else:
                elements = self._accessors.read(index, *(f"VEC{width}" for width in widths))
            if name.startswith(("COLOR", "WEIGHTS")):  # integers can only mean fractions, flagged or not
                elements = Elements(elements.stored, True)
            return _at_least(elements, count or 0)

    def _target(self, number: int, name: str, attribute: str, count: int, rows: Any, width: int) -> Target:
        with self._source.at(f"targets[{number}].{attribute}"):
            elements = self._accessors.read(self._primitive.targets[number][attribute], f"VEC{width}", "VEC3")
            offsets = _at_least(elements, count).floats(rows)[:, :width]
            target = Target.of(number, name, offsets if name == "positions" else _finite(offsets))
            self._document.reserve(target.offsets.nbytes)
        return target

    def _influences(self, count: int, rows: Any, joint_count: int) -> Influences:
        sets = range(influence_sets(self._primitive))
        joints = np.hstack([self._attribute(f"JOINTS_{n}", count).stored[rows] for n in sets])
        weights = np.hstack([self._attribute(f"WEIGHTS_{n}", count).floats(rows) for n in sets])
        joints = np.where(weights != 0, joints, 0).astype(np.intp)  # what has no weight is often left as rubbish
        if not 0 <= joints.min() <= joints.max() < joint_count:
            raise BurnishError(f"joint {joints.max()} is out of range: the skin has {joint_count}")
        totals = weights.sum(axis=1)
        if not (totals > 0).all():
            self._source.warn("some vertices have no joint weights", "they follow the first joint")
            weights = np.where((totals > 0)[:, None], weights, np.eye(1, weights.shape[1], dtype=np.float32))
        return Influences(joints, weights / weights.sum(axis=1, keepdims=True))

    def _indices(self, vertex_count: int) -> np.ndarray:
        if self._faces is not None:
            return self._faces
        if self._primitive.indices is None:
            corners = np.arange(vertex_count, dtype=np.uint32)
        else:
            with self._source.at("indices"):
                corners = self._accessors.read(self._primitive.indices, "SCALAR").stored[:, 0]
                if corners.dtype.kind == "f":
                    raise BurnishError("they must be integers, not floats")
                corners = corners.view(corners.dtype.str.replace("i", "u"))
        if size := _CORNERS_IN_LISTS.get(self._primitive.mode):
            if spare := len(corners) % size:
                self._source.warn(f"its count of corners is not a multiple of {size}", "the last are left out")
            return corners[: len(corners) - spare].reshape(-1, size)
        return _joined(corners, self._primitive.mode)


def influence_sets(primitive: Primitive) -> int:
    """How many sets of four joints and weights each vertex has."""
    count = 0
    while f"JOINTS_{count}" in primitive.attributes and f"WEIGHTS_{count}" in primitive.attributes:
        count += 1
    return count


def _moving(arrays: Arrays, targets: list[Target]) -> Arrays:
    """Copies of the arrays that deform, because views would keep the whole file in memory."""
    names = {"positions", "normals", "tangents", *(target.name for target in targets)}
    return {
        name: array.copy() if name == "positions" else _finite(array) for name, array in arrays.items() if name in names
    }


def _finite(array: np.ndarray) -> np.ndarray:
    """A direction that is zero is taken as missing, and computed from the faces."""
    return np.where(np.isfinite(array).all(axis=1, keepdims=True), array, np.float32(0))


def _at_least(elements: Elements, count: int) -> Elements:
    if len(elements.stored) < count:
        raise BurnishError(f"its count is {len(elements.stored):,}, but there are {count:,} positions")
    return elements


def _joined(corners: np.ndarray, mode: int) -> np.ndarray:
    """A loop, strip or fan as separate lines or triangles."""
    if mode == LINE_LOOP:
        return np.column_stack([corners, np.roll(corners, -1)])
    if mode == LINE_STRIP:
        return np.column_stack([corners[:-1], corners[1:]])
    if mode == TRIANGLE_FAN:
        return np.column_stack([corners[1:-1], corners[2:], np.repeat(corners[:1], len(corners[2:]))])
    triangles = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    triangles[1::2, 1:] = triangles[1::2, :0:-1].copy()  # every other one winds backward
    return triangles
