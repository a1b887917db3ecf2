"""Keep the device busy with a stream of views: record a batch while earlier ones are drawn and read back."""

from collections import deque
from collections.abc import Iterable, Iterator

from burnish.gpu import Device
from burnish.rendering import stream
from burnish.rendering.options import Options
from burnish.rendering.raster import plan
from burnish.rendering.readback import HostMemory, Readback
from burnish.rendering.stream import Size, View
from burnish.rendering.views import Tile


class RasterQueue:
    def __init__(self, device: Device) -> None:
        self._device, self.memory = device, HostMemory(device)

    def rasterised(self, views: Iterable[View], options: Options) -> Iterator[View]:
        """The same views, once their passes are filled.

        While the host records a batch, the device draws the one before it, and threads copy the one before that.
        """
        waiting: deque[Readback] = deque()
        # On a CPU copying is quick, and OpenGL cannot wait for one batch while it is given the next.
        ahead = 0 if self._device.adapter.backend == "OpenGL" else 1 if self._device.adapter.is_cpu else 2
        for tiles, views_of_tiles, tile_size in self._batches(views, options):
            capture = views_of_tiles[0].capture
            # Another render may have come between two batches, so each takes the device anew.
            with capture.owner.holding(capture.snapshot) as integrators:
                commands = self._device.commands(is_awaited=not waiting)
                neighbours = [view.neighbours for view in views_of_tiles]
                output = integrators.raster.encode(commands, tiles, tile_size, options, neighbours)
                waiting.append(Readback(commands, output, self.memory, tiles, views_of_tiles))
                if len(waiting) > 1:
                    waiting[-2].start_copying(is_awaited=ahead == 1)
                finished = waiting.popleft().collect() if len(waiting) > ahead else []
            yield from finished
        while waiting:
            with self._device.in_use():
                finished = waiting.popleft().collect()
            yield from finished

    def _batches(self, views: Iterable[View], options: Options) -> Iterator[tuple[list[Tile], list[View], Size]]:
        for shot in stream.shots(views, plan.most_views(self._device.adapter)):
            capture = shot[0].capture
            with capture.owner.holding(capture.snapshot) as integrators:
                chosen = integrators.raster.plan(options, shot[0].camera)
            tile_size = chosen.tile_size(shot[0].size)
            for tiles, views_of_tiles in stream.batches(shot, tile_size, chosen.batch_size(tile_size)):
                yield tiles, views_of_tiles, tile_size
