"""Keep the device busy with a stream of views: record a batch while earlier ones are drawn and read back."""

from collections import deque
from collections.abc import Iterable, Iterator

from burnish.gpu import Device
from burnish.rendering import stream
from burnish.rendering.options import Options
from burnish.rendering.raster import plan
from burnish.rendering.readback import HostMemory, Readback
from burnish.rendering.stream import View


class RasterQueue:
    def __init__(self, device: Device) -> None:
        self._device, adapter = device, device.adapter
        # On a GPU, one batch is drawn and one is copied while the caller reads a third; on a CPU, copying is quick.
        # OpenGL cannot wait for one batch while it is given the next.
        self._batches_ahead = 0 if adapter.backend == "OpenGL" else 1 if adapter.is_cpu else 2
        self._memory = HostMemory(device, self._batches_ahead + 1)

    def rasterised(self, views: Iterable[View], options: Options) -> Iterator[View]:
        """The same views, once their passes are filled."""
        waiting: deque[Readback] = deque()
        for readback in self._submitted(views, options):
            waiting.append(readback)
            if self._batches_ahead > 1 and len(waiting) > 1:
                with self._device.in_use():
                    waiting[-2].start_copying()
            if len(waiting) > self._batches_ahead:
                yield from self._collect(waiting.popleft())
        while waiting:
            yield from self._collect(waiting.popleft())

    def _submitted(self, views: Iterable[View], options: Options) -> Iterator[Readback]:
        for shot in stream.shots(views, plan.most_views(self._device.adapter)):
            owner, snapshot = shot[0].capture.owner, shot[0].capture.snapshot
            with owner.holding(snapshot) as integrators:
                chosen = integrators.raster.plan(options, shot[0].camera)
            tile_size = chosen.tile_size(shot[0].size)
            for tiles, views_of_tiles in stream.batches(shot, tile_size, chosen.batch_size(tile_size)):
                # Another render may have come between two batches, so each takes the device anew.
                with owner.holding(snapshot) as integrators:
                    commands, neighbours = self._device.commands(), [view.neighbours for view in views_of_tiles]
                    output = integrators.raster.encode(commands, tiles, tile_size, options, neighbours)
                    readback = Readback(commands, output, self._memory, tiles, views_of_tiles)
                yield readback

    def _collect(self, readback: Readback) -> list[View]:
        with self._device.in_use():
            return readback.collect()
