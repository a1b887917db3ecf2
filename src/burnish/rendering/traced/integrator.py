"""Trace paths through a scene that is on the device."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from burnish.gpu import Kernel, Resources
from burnish.rendering.bvh.cutouts import Cutouts
from burnish.rendering.emitters import Emitters
from burnish.rendering.gpu_scene import MASKS, GpuScene
from burnish.rendering.lens import lens_parts, pack_lenses
from burnish.rendering.options import Options
from burnish.rendering.traced import kernels
from burnish.rendering.traced.developing import background_through_glass
from burnish.rendering.traced.lights import Lights
from burnish.rendering.traced.queues import Queues
from burnish.rendering.traced.records import JOB
from burnish.rendering.traced.sums import channels_for, sums_parts
from burnish.rendering.traced.wavefront import Wavefront
from burnish.rendering.workspace import Workspace
from burnish.scene import Camera, Texture
from burnish.wgsl import Parts, constants

_VECTOR = 16
_NO_CLAMP = 3e38


@dataclass
class Accumulation:
    """A picture that is being traced. Between passes, `sums` holds each tile's buffer, by its first pixel."""

    camera: Camera
    size: tuple[int, int]
    options: Options
    sums: dict[int, Any] = field(default_factory=dict)


class PathIntegrator:
    def __init__(self, scene: GpuScene, workspace: Workspace) -> None:
        self._scene, self._device = scene, scene.device
        self._wavefront = Wavefront(scene.device, workspace)
        self._emitters = Emitters(scene.device, scene.cache, stores_maps=True)
        self._cutouts = Cutouts(scene.device, scene.cache)
        self._revisions: Any = None

    def trace(self, picture: Accumulation, samples: range, count_paths: Callable[[int], None]) -> dict[str, np.ndarray]:
        """Add `samples` to each pixel. Returns the means of all samples so far, H×W×4 for each channel of sums.py."""
        scene, camera, options, (width, height) = self._scene, picture.camera, picture.options, picture.size
        pixels, channels = width * height, channels_for(options, scene.has_ground)
        shared, queues = self._bind((*sums_parts(channels), *lens_parts(camera.distortion is not None)))
        shared["view_lens"] = self._device.uniform(pack_lenses([camera], picture.size, scene.origin))
        lanes = self._wavefront.lanes(pixels, options.samples)
        tile_pixels, job = self._wavefront.tile_pixels(lanes), self._job(picture, lanes, samples)
        means = np.zeros((len(channels), pixels, 4), np.float32)
        if not queues:  # there is no surface, so every path ends on the background
            means[0, :, 3] = 1
        for first in range(0, pixels if queues else 0, tile_pixels):
            count = min(tile_pixels, pixels - first)
            job["first_pixel"], job["slots"] = first, count * lanes
            sums = picture.sums.pop(first, None) or self._device.buffer(_VECTOR * len(channels) * count * lanes)
            self._wavefront.run(job, sums, shared, queues, count_paths)
            means[:, first : first + count] = self._wavefront.means(job, sums)
            if samples.stop < options.samples:
                picture.sums[first] = sums
        return dict(zip(channels, means.reshape(-1, height, width, 4), strict=True))

    def _bind(self, view_parts: Parts) -> tuple[dict[str, Any], list[tuple[Kernel, Resources]]]:
        """What all kernels read, and each queue's kernel with its maps."""
        scene, commands = self._scene, self._device.commands()
        bvh = scene.bvh(commands)
        commands.submit()
        if scene.revisions != self._revisions:
            self._queues, self._lights = Queues(scene), Lights(scene, self._emitters)
            self._revisions = replace(scene.revisions)
        masks = int(np.bitwise_or.reduce(scene.masks, initial=0))
        switches = constants(
            HAS_MANY_QUEUES=len(self._queues.queues) > 1,
            HAS_PANES=self._queues.has_panes,
            HAS_STAINED_PANES=self._queues.pane_maps is not None,
            HAS_GROUND=scene.has_ground,
            HAS_GLASS=bool(masks & MASKS["MASK_GLASS"]),
            HAS_SOLIDS=bool(masks & MASKS["MASK_VOLUME"]),
            HAS_ALPHA=bool(masks & MASKS["MASK_HAS_ALPHA"]),
            HAS_TWINS=bool(masks & MASKS["MASK_HAS_TWINS"]),
            **self._lights.switches,
        )
        queues: list[tuple[Kernel, Resources]] = [
            (kernels.integrator(self._device, queue.shader, (switches, *view_parts)), queue.maps)
            for queue in self._queues.queues
        ]
        return {**self._cutouts.resources(scene), **scene.resources, **bvh.resources, **self._lights.resources}, queues

    def _job(self, picture: Accumulation, lanes: int, samples: range) -> np.ndarray:
        options, snapshot = picture.options, self._scene.snapshot
        background, given = background_through_glass(self._scene, options), snapshot.film[0]
        return JOB.pack(
            background=background or 0,
            sees_through=background is not None,
            size=picture.size,
            lanes=lanes,
            first_sample=samples.start,
            samples=samples.stop,
            bounces=options.bounces,
            seed=options.seed,
            clamp=min(options.clamp or _NO_CLAMP, _NO_CLAMP),
            has_shadows=options.shadows,
            traits=self._queues.traits.first,
            pane_maps=self._queues.pane_maps.first if self._queues.pane_maps else 0,
            ground_strength=snapshot.ground.strength if snapshot.ground else 0,
            fades_ground=not isinstance(given, Texture) and not (given == "env" and snapshot.environment),
        )
