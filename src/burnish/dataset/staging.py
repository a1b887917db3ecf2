"""Turn a job into what is rendered: for each picture a scene, normalised and lit, and a camera."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from burnish.dataset.conventions import Z_UP_FROM_Y_UP
from burnish.dataset.job import VIEWS_A_PART, Job
from burnish.dataset.lenses import check_lenses
from burnish.dataset.normalization import Edits, Normalization
from burnish.dataset.notes import noting
from burnish.dataset.rigs import MODEL_RADIUS, Extent
from burnish.dataset.scenes import open_scenes
from burnish.dataset.settings import Settings
from burnish.errors import BurnishError
from burnish.images.encodings import FLOWS
from burnish.scene import Camera, Scene
from burnish.scene.subject import Subject


@dataclass(frozen=True)
class Shot:
    """One picture: a view at a moment. Its scene may be edited as soon as the next shot is asked for."""

    index: int  # among the job's files. The frames of one view are consecutive
    scene: Scene
    camera: Camera
    record: dict[str, Any]  # what differs from one shot to the next, as it is written


class Stage:
    """A job's shots. They depend on the seed and the model's name alone, so its place in the run does not matter."""

    def __init__(self, job: Job, settings: Settings) -> None:
        self.job, self._settings, self._is_random = job, settings, job.reading.is_random
        self._scenes = open_scenes(job, settings.load_options, bool(settings.frames))
        self._seed = int.from_bytes(hashlib.sha256(f"{settings.seed}/{job.name.partition('@')[0]}".encode()).digest())
        self._has_flow = not set(FLOWS).isdisjoint(settings.passes)
        if self._is_random and self._has_flow and not settings.frames:
            raise BurnishError("each view of a random patch is another scene, so flow needs --time and --frames")
        first = (job.part or 0) * VIEWS_A_PART
        self._views = range(settings.views)[first : first + VIEWS_A_PART if self._is_random else None]
        self.times: list[Any] = [None]
        if settings.frames:
            start, stop = settings.time or (0.0, None)
            self.times = np.linspace(start, self._scenes.duration() if stop is None else stop, settings.frames).tolist()
        self.count = len(self._views) * len(self.times)
        self.is_normalized = settings.normalize and not self._is_random and not self._is_labelled_for_bop()
        self.is_still = not (self._is_random or settings.frames or settings.lighting.is_per_view)

        for_cameras, for_light = np.random.default_rng(self._seed).spawn(2)
        with noting([]) as framing_warnings:
            self._place_cameras(for_cameras)
        self.scene = self._scenes.at(self.times[0], self._scene_seed(self._views[0]))
        self.warnings = self.scene.warnings + framing_warnings * (settings.version > 1)
        self._light = None if settings.lighting.is_per_view else settings.lighting.draw(for_light)
        self.record: dict[str, Any] = {"normalization": self._normalization_record(), "environment": {"per": "view"}}
        if self._light and not self._is_random:
            self.record["environment"] = self._light.apply(self.scene, edits := Edits(), self.warnings)
            edits.undo()
        if self.is_still:
            self._dress(self.scene, Edits())
            self._light_up(self.scene, 0, Edits())

    def takes(self) -> Iterator[Iterator[Shot]]:
        """Shots in the order of rendering. Flow leads from each to the next within a take."""
        views, frames = self._views, range(len(self.times))
        if self._has_flow and len(frames) > 1:
            yield from (self._shots((view, frame) for frame in frames) for view in views)
        else:  # each pose is then made once
            keeps_order = self._has_flow or self._light or self._settings.format == "webdataset"
            order = views if keeps_order else sorted(views, key=self._environment_of)
            yield self._shots((view, frame) for frame in frames for view in order)

    def _is_labelled_for_bop(self) -> bool:
        """BOP has one model for a label in all scenes, so no scene may get a scale of its own."""
        return self._settings.format == "bop" and any(item.label for item in next(self._moments()).objects)

    def _environment_of(self, view: int) -> str:
        """Views are grouped by this, since another environment costs the renderer more than a turn of the same."""
        return self._settings.lighting.draw(self._random_for(view, 1)).source or ""

    def _shots(self, order: Iterator[tuple[int, int]]) -> Iterator[Shot]:
        if self.is_still:
            yield from (self._shot(self.scene, view, frame, {}) for view, frame in order)
            return
        for (seed, frame), pairs in groupby(order, lambda pair: (self._scene_seed(pair[0]), pair[1])):
            scene, dressing = self._scenes.at(self.times[frame], seed), Edits()
            self.warnings += [warning for warning in scene.warnings if warning not in self.warnings]
            self._dress(scene, dressing)
            for view, _ in pairs:
                record: dict[str, Any] = {"seed": seed} if self._is_random else {}
                if self._settings.frames:
                    record |= {"view": view, "frame": frame, "time": self.times[frame]}
                environment = self._light_up(scene, view, lighting := Edits())
                if self._is_random or not self._light:
                    record["environment"] = environment
                yield self._shot(scene, view, frame, record)
                lighting.undo()
            dressing.undo()

    def _shot(self, scene: Scene, view: int, frame: int, record: dict[str, Any]) -> Shot:
        camera = self._cameras[view] if self._cameras else self._own_camera(scene)
        return Shot((view - self._views[0]) * len(self.times) + frame, scene, camera, record)

    def _scene_seed(self, view: int) -> int:
        return int(self._random_for(view, 0).integers(2**31)) if self._is_random else 0

    def _random_for(self, view: int, purpose: int) -> np.random.Generator:
        return np.random.default_rng([purpose, view, self._seed])

    def _dress(self, scene: Scene, edits: Edits) -> None:
        self._normalization.apply(scene, edits)
        if self._settings.background is not None:
            edits.set(scene, "background", self._settings.background)
        edits.set(scene, "ground", scene.ground or self._settings.ground)

    def _light_up(self, scene: Scene, view: int, edits: Edits) -> dict[str, Any] | None:
        light = self._light or self._settings.lighting.draw(self._random_for(view, 1))
        return light.apply(scene, edits, self.warnings)

    def _moments(self) -> Iterator[Scene]:
        """The whole motion. Every part of a random patch measures the same scene, its first."""
        return (self._scenes.at(time, self._scene_seed(0)) for time in self.times)

    def _place_cameras(self, random: np.random.Generator) -> None:
        def points() -> Iterator[np.ndarray]:
            return ((some.T - fit.center) * fit.scale for some in subject.world_points())

        settings, subject = self._settings, Subject(self._moments())  # it leaves out far specks, unlike version 1
        bounds = subject.bounds() if settings.version > 1 else next(self._moments()).bounds()
        fit = self._normalization = Normalization.of(bounds, settings.side) if self.is_normalized else Normalization()
        extent = Extent(side=settings.side, points=points)
        if not self.is_normalized:
            extent = Extent(tuple(bounds.mean(0).tolist()), float(np.ptp(bounds, axis=0).max()) or 1.0, points)
        first = next(self._moments())
        has_own = settings.cameras == "own" and (first.camera or first.cameras)
        self._cameras = [] if has_own else settings.cameras_for(random, extent)
        eyes = np.array([camera.eye for camera in self._cameras or [self._own_camera(first)]])
        self.farthest = float(np.linalg.norm(eyes - extent.center, axis=1).max()) + MODEL_RADIUS * extent.side
        if not settings.given_cameras and np.ptp(first.bounds(), axis=0).max() * fit.scale > 2 * extent.side:
            # A far speck in the picture would be too deep for a PNG.
            self._cameras = [replace(camera, far=2 * self.farthest) for camera in self._cameras]

    def _own_camera(self, scene: Scene) -> Camera:
        camera = self._normalization.camera(scene.camera or scene.cameras[0])
        check_lenses(self._settings.format, [camera], self._settings.size)
        return camera

    def _normalization_record(self) -> dict[str, Any]:
        fit = self._normalization
        matrix = Z_UP_FROM_Y_UP @ fit.matrix if self._settings.is_z_up else fit.matrix
        return {"center": list(fit.center), "scale": fit.scale, "matrix": matrix.tolist()}
