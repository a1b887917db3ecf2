"""Fill a batch's visibility buffer, with whichever rasteriser can draw it soonest."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from burnish.gpu import Commands
from burnish.rendering.gpu_scene import Draw, GpuScene
from burnish.rendering.raster.visibility import compute, hardware
from burnish.rendering.views import Views
from burnish.rendering.workspace import Workspace
from burnish.wgsl import Parts

OUTLINE_ROOM = 1.4  # for later views, in which the scene may look larger

Samples = dict[str, Any]  # the resources that `visible_at` reads


@dataclass
class VisibilityBuffer:
    scene: GpuScene
    space: Workspace
    commands: Commands
    views: Views
    most_views: int
    room: float  # how many times as many views a later batch may have
    ray_parts: Parts
    resources: dict[str, Any]

    def opaque(self, draws: Sequence[Draw], buffer: str) -> Samples:
        """`buffer` names the workspace's buffer that the compute rasteriser may use."""
        if self._prefers_compute(draws):
            return self._in_compute(buffer, draws, {})
        return self._in_hardware("keep_opaque", "opaque", draws, {})

    def layers(self, draws: Sequence[Draw], opaque: Samples) -> Iterator[Samples]:
        """The blended surfaces before `opaque`, nearest first, without end. Each lasts until the next is drawn."""
        in_compute, peeled = "packed_samples" in opaque and self._prefers_compute(draws), None
        for number in count():
            name = f"layer {number % 2}"
            if in_compute:
                limits = {"opaque_samples": opaque["packed_samples"], "peeled_layer": peeled}
                layer = self._in_compute(name, draws, limits)
                peeled = layer["packed_samples"]
            else:
                entry = "keep_next_layer" if number else "keep_first_layer"
                layer = self._in_hardware(entry, name, draws, {**opaque, "peeled_samples": peeled})
                peeled = layer["visible_samples"]
            yield layer

    def _prefers_compute(self, draws: Sequence[Draw]) -> bool:
        return compute.is_preferred(self.scene.device) and compute.can_draw(draws, self.views)

    def _in_compute(self, name: str, draws: Sequence[Draw], limits: dict[str, Any]) -> Samples:
        views, space, (width, height) = self.views, self.space, self.views.target_size
        cells = math.ceil(math.sqrt(self.room * views.count)) ** 2
        room = OUTLINE_ROOM * cells * max(views.cell_size) ** 2 / (width * height)
        layout = compute.TARGET_LAYOUT.pack(cell_size=views.cell_size, width=width)
        samples = {
            "packed_samples": space.buffer(name, 8 * width * height, room=room),
            "target_layout": space.uniform("layout", layout),
            "large_triangles": space.buffer("large_triangles", compute.QUEUE_BYTES, room=1),
        }
        self.commands.clear(samples["packed_samples"], 8 * width * height)
        self.commands.clear(samples["large_triangles"], 4)
        compute.draw(self.scene.device, self.commands, draws, views, self.most_views, self.resources | samples | limits)
        return samples

    def _in_hardware(self, entry: str, name: str, draws: Sequence[Draw], limits: dict[str, Any]) -> Samples:
        views, commands, resources = self.views, self.commands, self.resources | limits
        target = self.space.target(name, views.target_size, hardware.SAMPLE_FORMAT)
        commands.begin_drawing(target, self.space.target("depth", views.target_size, hardware.DEPTH_FORMAT))
        cells = [(x, y, *views.cell_size) for x, y in views.cell_corners.tolist()]
        if "batch_lenses" in resources:
            hardware.cast(self.scene.device, commands, entry, cells, self.most_views, self.ray_parts, resources)
            draws = [draw for draw in draws if draw.is_wide]
        hardware.draw(self.scene, commands, entry, draws, cells, self.most_views, resources)
        return {"visible_samples": target}
