"""A renderer for a viewer, which shows one changing scene and must always be ready for the next input."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from burnish.rendering.frame import Frame
from burnish.rendering.options import Options
from burnish.rendering.readback import Readback
from burnish.rendering.renderer import Renderer
from burnish.rendering.stream import View
from burnish.rendering.views import Tile
from burnish.scene import Camera, Scene

_APRON = 1  # pixels drawn round a tile and dropped, since anti-aliasing borrows the light of neighbours
_LONGEST_SIDE = 1024  # leaves room for the apron within the 2048 that a work item can address


class _PreviewOptions(Options):
    is_preview = True


class InteractiveRenderer(Renderer):
    """Each scene takes the place of the last on the device, so an edited copy costs only what differs."""

    _scenes_kept = 1

    def render_preview(self, scene: Scene, camera: Camera, **options: Any) -> Frame:
        """A frame that bakes nothing, follows no mirrors and sees through one pane of glass.

        Unlike others it depends on the frames before it: it has the last bake's occlusion and soft shadows until
        something moves, and then shadow maps alone.
        """
        checked = _PreviewOptions.of(options)
        (frame,) = self._frames([self._view_of((scene, camera), checked)], checked)
        return frame

    def render_tiles(
        self, scene: Scene, camera: Camera, tile_side: Callable[[], int], **options: Any
    ) -> Iterator[tuple[int, Frame]]:
        """Rasterise what `render` gives, a tile for each step. Yields the tile's pixel count, and the frame so far.

        `tile_side` is asked before each row of tiles.
        """
        checked = Options.of(options)
        view = self._view_of((scene, camera), checked)
        scratch, (width, height), top = View(view.capture, camera, view.size), view.size, 0
        while top < height:
            with view.capture.owner.holding(view.capture.snapshot) as integrators:
                widest, highest = integrators.raster.plan(checked, camera).tile_size(view.size)
            side = min(tile_side(), _LONGEST_SIDE)
            columns, rows = min(_even_step(width, side), widest), min(_even_step(height - top, side), highest)
            for left in range(0, width, columns):
                right, bottom = min(left + columns, width), top + rows
                self._draw_region(scratch, (left, top), (right, bottom), checked)
                for name in checked.passes:
                    view.array(name)[top:bottom, left:right] = scratch.array(name)[top:bottom, left:right]
                yield (right - left) * rows, view.frame()
            top += rows

    def _draw_region(self, view: View, start: tuple[int, int], end: tuple[int, int], options: Options) -> None:
        left, top = (max(0, each - _APRON) for each in start)
        right, bottom = (min(each + _APRON, most) for each, most in zip(end, view.size, strict=True))
        tiles, size = [Tile(view.camera, view.size, (left, top))], (right - left, bottom - top)
        with view.capture.owner.holding(view.capture.snapshot) as integrators:
            commands = self._device.commands()
            output = integrators.raster.encode(commands, tiles, size, options, [view.neighbours])
            Readback(commands, output, self._queue.memory, tiles, [view]).collect()


def _even_step(length: int, near: int) -> int:
    return math.ceil(length / max(1, round(length / near)))
