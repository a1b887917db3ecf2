"""What a frame says of each instance: its masks, its boxes and its pose."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from burnish.scene import Camera, SceneObject

Box = tuple[int, int, int, int]

_OPENCV_AXES = (1, -1, -1, 1)


class Subject(NamedTuple):
    """An instance as it was when its frame was asked for."""

    instance: int
    label: int
    name: str
    transform: np.ndarray


def subjects_of(shown: Iterable[SceneObject]) -> list[Subject]:
    """In the order of their numbers. A group without a label takes that of its first object that has one."""
    subjects: dict[int, Subject] = {}
    for item in shown:
        if item.instance not in subjects or (item.label and not subjects[item.instance].label):
            whole = item.group or item
            subjects[item.instance] = Subject(item.instance, whole.label or item.label, whole.name, whole.transform)
    return [subjects[instance] for instance in sorted(subjects)]


@dataclass(frozen=True)
class PackedMasks:
    """One tile's amodal masks, in the order of the instances. Each is a rectangle of bits, in rows of whole words."""

    corners: np.ndarray  # N×2, in the picture
    sizes: np.ndarray
    first_words: np.ndarray
    words: np.ndarray

    def unpacked(self, index: int) -> tuple[int, int, np.ndarray]:
        """Its x, its y and its pixels."""
        (x, y), (width, height) = self.corners[index].tolist(), self.sizes[index].tolist()
        first, row = int(self.first_words[index]), -(-width // 32)
        packed = self.words[first : first + row * height].view(np.uint8).reshape(height, 4 * row)
        return x, y, np.unpackbits(packed, axis=1, count=width, bitorder="little").view(bool)


class Annotation:
    """One instance in one frame. Masks are H×W booleans, true where it covers a pixel's centre.

    The amodal mask is what it would cover if nothing hid it. Boxes are x, y, width and height in whole pixels, and
    zeros for an empty mask. Each is worked out when it is first read.
    """

    def __init__(
        self, subject: Subject, camera: Camera, instances: np.ndarray, tiles: Sequence[PackedMasks], index: int
    ) -> None:
        self.instance, self.label, self.name, self._transform = subject
        self._camera, self._instances, self._tiles, self._index = camera, instances, tiles, index

    @cached_property
    def mask(self) -> np.ndarray:
        return self._whole(self._visible)

    @cached_property
    def amodal_mask(self) -> np.ndarray:
        return self._whole(self._amodal)

    @cached_property
    def bbox(self) -> Box:
        return _box_round(self._visible)

    @cached_property
    def amodal_bbox(self) -> Box:
        return _box_round(self._amodal)

    @cached_property
    def visible_fraction(self) -> float:
        """Of the amodal mask's pixels; 0 if it has none."""
        visible, whole = (sum(np.count_nonzero(part) for _, _, part in each) for each in (self._visible, self._amodal))
        return float(visible / (whole or 1))

    @cached_property
    def camera_from_object(self) -> np.ndarray:
        """4×4, from the object's or group's own space to OpenCV's axes. It keeps any scale of its transform."""
        return np.linalg.solve(self._camera.world_from_camera * _OPENCV_AXES, self._transform)

    @cached_property
    def _amodal(self) -> list[tuple[int, int, np.ndarray]]:
        return [tile.unpacked(self._index) for tile in self._tiles]

    @cached_property
    def _visible(self) -> list[tuple[int, int, np.ndarray]]:
        return [
            (x, y, self._instances[y : y + part.shape[0], x : x + part.shape[1]] == self.instance)
            for x, y, part in self._amodal
        ]

    def _whole(self, parts: list[tuple[int, int, np.ndarray]]) -> np.ndarray:
        mask = np.zeros(self._instances.shape, bool)
        for x, y, part in parts:
            mask[y : y + part.shape[0], x : x + part.shape[1]] = part
        return mask

    def __repr__(self) -> str:
        return f"Annotation({self.name!r}, instance={self.instance}, label={self.label}, bbox={self.bbox})"


def _box_round(parts: list[tuple[int, int, np.ndarray]]) -> Box:
    xs, ys = [], []
    for x, y, part in parts:
        if len(rows := part.any(1).nonzero()[0]):
            columns = part.any(0).nonzero()[0]
            xs += x + int(columns[0]), x + int(columns[-1])
            ys += y + int(rows[0]), y + int(rows[-1])
    return (min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1) if xs else (0, 0, 0, 0)
