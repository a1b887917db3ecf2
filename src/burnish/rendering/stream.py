"""Group a stream of views into shots, cut those into batches of tiles, and join the tiles that come back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.rendering.frame import Frame
from burnish.rendering.snapshot import Snapshot
from burnish.rendering.views import Tile
from burnish.scene import Camera, Texture

DEFAULT_SIZE = (512, 512)

Size = tuple[int, int]


@dataclass(frozen=True)
class View:
    """One frame to draw. `owner` is whatever keeps the scene on the device."""

    owner: Any
    snapshot: Snapshot
    camera: Camera


@dataclass(frozen=True)
class Shot:
    """Views of one snapshot that have one size, and so can be drawn together."""

    owner: Any
    snapshot: Snapshot
    cameras: list[Camera]
    size: Size


def picture_size(size: Size | None, camera: Camera | None, background: Any) -> Size:
    """The size that was asked for, or else the camera's own, or that of a photo in the background."""
    if camera is not None and not isinstance(camera, Camera):
        raise BurnishError(f"a view needs a bn.Camera, not {camera!r:.60}")
    of_photo = background.pixels.shape[1::-1] if isinstance(background, Texture) else None
    return size or (camera and camera.size) or of_photo or DEFAULT_SIZE


def shots(views: Iterable[View], size: Size | None, most: int) -> Iterator[Shot]:
    """Views are taken only as they are needed."""
    shot = None
    for view in views:
        own_size = picture_size(size, view.camera, view.snapshot.film[0])
        if shot and (view.snapshot is not shot.snapshot or own_size != shot.size):
            yield shot
            shot = None
        shot = shot or Shot(view.owner, view.snapshot, [], own_size)
        shot.cameras.append(view.camera)
        if len(shot.cameras) == most:
            yield shot
            shot = None
    if shot:
        yield shot


def batches(shot: Shot, tile_size: Size, most: int) -> Iterator[list[Tile]]:
    width, height = shot.size
    corners = [(x, y) for y in range(0, height, tile_size[1]) for x in range(0, width, tile_size[0])]
    tiles = [Tile(camera, shot.size, corner) for camera in shot.cameras for corner in corners]
    return (tiles[start : start + most] for start in range(0, len(tiles), most))


def frames(tiles: Iterable[tuple[Tile, dict[str, np.ndarray]]]) -> Iterator[Frame]:
    whole: dict[str, np.ndarray] = {}
    for tile, passes in tiles:
        (x, y), (width, height) = tile.corner, tile.size
        tile_height, tile_width = next(iter(passes.values())).shape[:2]
        if (tile_width, tile_height) == tile.size:
            yield Frame(tile.camera, passes)
            continue
        if tile.corner == (0, 0):
            whole = {name: np.empty((height, width, *part.shape[2:]), part.dtype) for name, part in passes.items()}
        for name, part in passes.items():
            whole[name][y : y + tile_height, x : x + tile_width] = part[: height - y, : width - x]
        if x + tile_width >= width and y + tile_height >= height:
            yield Frame(tile.camera, whole)
