"""Group a stream of views into shots, and cut those into batches of tiles."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.rendering.annotations import Annotation, FrameMasks, PackedMasks, Subject
from burnish.rendering.frame import Frame
from burnish.rendering.neighbours import Neighbour, Neighbours
from burnish.rendering.options import PASSES
from burnish.rendering.snapshot import Snapshot
from burnish.rendering.views import Tile
from burnish.scene import Camera, Scene, SceneObject, Texture

DEFAULT_SIZE = (512, 512)

Size = tuple[int, int]


@dataclass(frozen=True)
class Capture:
    """A scene at one moment. `owner` is whatever keeps it on the device. The rest is for the passes that need it."""

    owner: Any
    snapshot: Snapshot
    subjects: list[Subject] | None = None
    scene: Scene | None = None
    shown: list[SceneObject] | None = None


@dataclass(eq=False)
class Row:
    """A view's place in arrays that have views along their first axis. The next view has the next row."""

    arrays: dict[str, np.ndarray]
    index: int


@dataclass(eq=False)
class View:
    """One frame on its way. If it has a `row`, then `passes` starts with that row of each array."""

    capture: Capture
    camera: Camera
    size: Size
    passes: dict[str, np.ndarray] = field(default_factory=dict)
    neighbours: Neighbours = (None, None)
    masks: list[PackedMasks] = field(default_factory=list)  # of each tile
    row: Row | None = None

    def array(self, name: str) -> np.ndarray:
        if name not in self.passes:
            self.passes[name] = np.empty(PASSES[name].shape(self.size), PASSES[name].dtype)
        return self.passes[name]

    def frame(self) -> Frame:
        passes: dict[str, Any] = dict(self.passes)
        if self.capture.subjects is not None:
            masks = FrameMasks(self.passes["annotations"], self.masks, len(self.capture.subjects))
            passes["annotations"] = [
                Annotation(subject, self.camera, masks, index) for index, subject in enumerate(self.capture.subjects)
            ]
        return Frame(self.camera, passes)


def picture_size(size: Size | None, camera: Camera | None, background: Any) -> Size:
    """The size that was asked for, or else the camera's own, or that of a photo in the background."""
    if camera is not None and not isinstance(camera, Camera):
        raise BurnishError(f"a view needs a bn.Camera, not {camera!r:.60}")
    of_photo = background.pixels.shape[1::-1] if isinstance(background, Texture) else None
    return size or (camera and camera.size) or of_photo or DEFAULT_SIZE


def until_error(views: Iterable[View], errors: list[Exception]) -> Iterator[View]:
    """The same views. An error in making one ends them, and is put in `errors`."""
    try:
        yield from views
    except Exception as error:
        errors.append(error)


def with_neighbours(views: Iterable[View]) -> Iterator[View]:
    """The same views, each held back until the next is known."""
    before = None
    for view in views:
        if before:
            before.neighbours = _neighbour(before, view), before.neighbours[1]
            view.neighbours = None, _neighbour(view, before)
            yield before
        before = view
    if before and not before.neighbours[1]:
        raise BurnishError(
            "flow leads from one frame to another, so it cannot be asked of a single frame. "
            "Give render_views, render_frames or render_batch two or more"
        )
    if before:
        yield before


def _neighbour(view: View, other: View) -> Neighbour:
    """An object is itself in the other frame. In another scene, it may instead be the one at its place in the list."""
    own, theirs, twins = view.capture, other.capture, []
    if own.snapshot is not theirs.snapshot:
        by_identity = {id(item): index for index, item in enumerate(theirs.shown or ())}
        twins = [by_identity.pop(id(item), -1) for item in own.shown or ()]
        if own.scene is not theirs.scene:
            by_place = {theirs.snapshot.tags[index][0]: index for index in by_identity.values()}
            twins = [
                by_place.get(tag[0], -1) if twin < 0 else twin
                for twin, tag in zip(twins, own.snapshot.tags, strict=True)
            ]
    return Neighbour(theirs.snapshot, other.camera, other.size, twins)


def shots(views: Iterable[View], most: int) -> Iterator[list[View]]:
    """Runs of views that can be drawn together: of one snapshot, size and kind of lens. Each is taken when needed."""
    shot: list[View] = []
    kind = None
    for view in views:
        before, kind = kind, _kind_of(view)
        if shot and kind != before:
            yield shot
            shot = []
        shot.append(view)
        if len(shot) == most or view.camera.aperture:
            yield shot
            shot = []
    if shot:
        yield shot


def _kind_of(view: View) -> tuple[Any, ...]:
    return view.capture.snapshot, view.size, view.camera.distortion is None, view.camera.aperture


def batches(shot: list[View], tile_size: Size, most: int) -> Iterator[tuple[list[Tile], list[View]]]:
    """Tiles, and the view of each. A tile seen through an aperture is a batch of its own."""
    width, height = shot[0].size
    corners = [(x, y) for y in range(0, height, tile_size[1]) for x in range(0, width, tile_size[0])]
    tiles = [Tile(view.camera, view.size, corner) for view in shot for corner in corners]
    views = [view for view in shot for _ in corners]
    # Batches of equal size, since a small last one costs nearly as much to record as a full one.
    most = 1 if shot[0].camera.aperture else math.ceil(len(tiles) / math.ceil(len(tiles) / most))
    return ((tiles[start : start + most], views[start : start + most]) for start in range(0, len(tiles), most))
