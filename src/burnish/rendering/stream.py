"""Cut cameras into batches of tiles, and join the tiles that come back into frames."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice

import numpy as np

from burnish.errors import BurnishError
from burnish.rendering.frame import Frame
from burnish.rendering.views import Tile
from burnish.scene import Camera

DEFAULT_SIZE = (512, 512)

Size = tuple[int, int]


def batches(
    cameras: Iterable[Camera], size: Size | None, tile_size_for: Callable[[Size], Size], most: Callable[[Size], int]
) -> Iterator[tuple[list[Tile], Size]]:
    """Runs of tiles that have one size, each with that size. Cameras are taken only as they are needed."""

    def picture_size(camera: Camera) -> Size:
        if not isinstance(camera, Camera):
            raise BurnishError(f"a view needs a bn.Camera, not {camera!r:.60}")
        return size or camera.size or DEFAULT_SIZE

    for (width, height), alike in groupby(cameras, picture_size):
        tile_size = tile_size_for((width, height))
        corners = [(x, y) for y in range(0, height, tile_size[1]) for x in range(0, width, tile_size[0])]
        tiles = (Tile(camera, (width, height), corner) for camera in alike for corner in corners)
        while batch := list(islice(tiles, most(tile_size))):
            yield batch, tile_size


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
