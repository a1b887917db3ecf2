"""What a frame says of each instance: its masks, its boxes and its pose."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from burnish.scene import Camera, SceneObject

Box = tuple[int, int, int, int]

_OPENCV_AXES = (1, -1, -1, 1)
_BLOCK_BYTES = 8 << 20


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


class Region(NamedTuple):
    """A mask, as the box round it, the booleans within that box, and how many of those are true."""

    box: Box = (0, 0, 0, 0)
    inside: np.ndarray = np.zeros((0, 0), bool)
    area: int = 0

    @classmethod
    def of(cls, pixels: np.ndarray, x: int = 0, y: int = 0) -> "Region":
        """From booleans whose top left is at this pixel."""
        if not (area := int(np.count_nonzero(pixels))):
            return cls()
        # Searching bytes is several times faster than `any` and `nonzero` on arrays this small.
        flat, width = pixels.tobytes(), pixels.shape[1]
        top, bottom = flat.find(1) // width, flat.rfind(1) // width + 1
        columns = np.bitwise_or.reduce(pixels[top:bottom].view(np.uint8)).tobytes()
        left, right = columns.find(1), columns.rfind(1) + 1
        return cls((x + left, y + top, right - left, bottom - top), pixels[top:bottom, left:right], area)

    @classmethod
    def joined(cls, parts: Iterable["Region"]) -> "Region":
        """Of parts whose boxes do not overlap."""
        parts = [part for part in parts if part.area]
        if len(parts) < 2:
            return parts[0] if parts else cls()
        boxes = np.array([part.box for part in parts])
        (x, y), (right, bottom) = boxes[:, :2].min(0).tolist(), (boxes[:, :2] + boxes[:, 2:]).max(0).tolist()
        inside = np.zeros((bottom - y, right - x), bool)
        for part in parts:
            part.moved(-x, -y).drawn_on(inside)
        return cls((x, y, right - x, bottom - y), inside, sum(part.area for part in parts))

    def moved(self, right: int, down: int) -> "Region":
        x, y, width, height = self.box
        return self._replace(box=(x + right, y + down, width, height))

    def drawn_on(self, picture: np.ndarray) -> np.ndarray:
        self.cut_from(picture)[...] = self.inside
        return picture

    def cut_from(self, picture: np.ndarray) -> np.ndarray:
        """A view of the pixels within the box."""
        x, y, width, height = self.box
        return picture[y : y + height, x : x + width]


@dataclass(frozen=True)
class PackedMasks:
    """One tile's amodal masks, in the order of the instances. Each is a rectangle of bits, in rows of whole words."""

    corners: np.ndarray  # N×2, in the picture
    sizes: np.ndarray
    first_words: np.ndarray
    words: np.ndarray

    def unpacked(self, index: int) -> Region:
        (x, y), (width, height) = self.corners[index].tolist(), self.sizes[index].tolist()
        first, row = int(self.first_words[index]), -(-width // 32)
        packed = self.words[first : first + row * height].view(np.uint8).reshape(height, 4 * row)
        return Region.of(np.unpackbits(packed, axis=1, count=width, bitorder="little").view(bool), x, y)


class FrameMasks:
    """What the annotations of one frame share: its `instance` pass, its tiles' amodal masks, and blank masks to fill.

    Those come in blocks, which the allocator keeps for the next frame. Single ones go back to the system, and touching
    their pages again takes longer than a GPU takes to draw the frame.
    """

    def __init__(self, instances: np.ndarray, tiles: Sequence[PackedMasks], count: int) -> None:
        self.instances, self.tiles = instances, tiles
        self._per_block = max(1, min(count, _BLOCK_BYTES // (2 * instances.size)))
        self._blocks: dict[int, np.ndarray] = {}

    def blank_pair(self, index: int) -> np.ndarray:
        """2×H×W booleans, for the instance at this place in the frame's list."""
        block, row = divmod(index, self._per_block)
        if block not in self._blocks:
            self._blocks.setdefault(block, np.zeros((self._per_block, 2, *self.instances.shape), bool))
        return self._blocks[block][row]


class Annotation:
    """One instance in one frame. Masks are H×W booleans, true where it covers a pixel's centre.

    The amodal mask is what it would cover if nothing hid it. Boxes are x, y, width and height in whole pixels, and
    zeros for an empty mask. Each is worked out when it is first read.
    """

    def __init__(self, subject: Subject, camera: Camera, masks: FrameMasks, index: int) -> None:
        self.instance, self.label, self.name, self._transform = subject
        self._camera, self._masks, self._index = camera, masks, index

    @cached_property
    def mask(self) -> np.ndarray:
        return self.region.drawn_on(self._masks.blank_pair(self._index)[0])

    @cached_property
    def amodal_mask(self) -> np.ndarray:
        return self.amodal_region.drawn_on(self._masks.blank_pair(self._index)[1])

    @property
    def bbox(self) -> Box:
        return self.region.box

    @property
    def amodal_bbox(self) -> Box:
        return self.amodal_region.box

    @property
    def visible_fraction(self) -> float:
        """Of the amodal mask's pixels; 0 if it has none."""
        return self.region.area / (self.amodal_region.area or 1)

    @cached_property
    def camera_from_object(self) -> np.ndarray:
        """4×4, from the object's or group's own space to OpenCV's axes. It keeps any scale of its transform."""
        return _camera_from_world(self._camera) @ self._transform

    @cached_property
    def region(self) -> Region:
        """`mask`, without the cost of a whole picture."""
        whole = self.amodal_region
        seen = whole.cut_from(self._masks.instances) == self.instance
        return whole if np.count_nonzero(seen) == whole.area else Region.of(seen, *whole.box[:2])

    @cached_property
    def amodal_region(self) -> Region:
        return Region.joined(tile.unpacked(self._index) for tile in self._masks.tiles)

    def __repr__(self) -> str:
        return f"Annotation({self.name!r}, instance={self.instance}, label={self.label}, bbox={self.bbox})"


@lru_cache(1)  # a frame's annotations share their camera
def _camera_from_world(camera: Camera) -> np.ndarray:
    return np.linalg.inv(camera.world_from_camera * _OPENCV_AXES)
