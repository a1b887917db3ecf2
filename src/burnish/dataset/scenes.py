"""What a job renders: a model, a patch or a given scene, at any moment and for any seed."""

import json
from functools import lru_cache
from typing import Any

from burnish.dataset.job import Job
from burnish.errors import BurnishError, unknown
from burnish.loading import is_patch, load, patch_scenes
from burnish.scene import Scene


class PosedModel:
    """A scene that is posed in place."""

    def __init__(self, scene: Scene, animation: int | str | None) -> None:
        self._scene, self._animation = scene, animation

    def duration(self) -> float:
        return self._scene.animations[self._animation_name()]

    def at(self, time: float | None, seed: int = 0) -> Scene:
        if time is not None:
            self._scene.pose(self._animation_name(), time)
        return self._scene

    def _animation_name(self) -> str:
        names, wanted = list(self._scene.animations), str(self._animation or 0)
        if not names:
            raise BurnishError("it has no animation; leave out --frames and the span of time")
        by_name = {str(number): name for number, name in enumerate(names)} | {name: name for name in names}
        if wanted not in by_name:
            raise unknown("animation", wanted, names)
        return by_name[wanted]


class EvaluatedPatch:
    """A patch, which keeps what it has loaded from one scene to the next."""

    def __init__(self, source: str, options: dict[str, Any]) -> None:
        self._time = options.pop("time", None)
        self._scene_at = patch_scenes(source, options.pop("overrides", {}), options.pop("seed", 0), **options)

    def duration(self) -> float:
        raise BurnishError("a patch has no length of its own; give one, as in --time 0:2")

    def at(self, time: float | None, seed: int = 0) -> Scene:
        return self._scene_at(self._time if time is None else time, seed)


def open_scenes(job: Job, load_options: dict[str, Any], is_moving: bool) -> PosedModel | EvaluatedPatch:
    reading = job.reading
    options: dict[str, Any] = {"root": reading.root} | load_options | ({"up": reading.up} if reading.up else {})
    if reading.scene is not None:
        model = PosedModel(reading.scene.copy(), options.get("animation"))
        model.at(options.get("time"))
        return model
    if reading.is_random:
        return _kept_patch(job.source, json.dumps(options, default=str))
    if is_moving and is_patch(job.source):
        return EvaluatedPatch(job.source, options)
    return PosedModel(load(job.source, **options), options.get("animation"))


@lru_cache(1)
def _kept_patch(source: str, options: str) -> EvaluatedPatch:
    """The next job is most often another part of the same patch."""
    return EvaluatedPatch(source, json.loads(options))
