"""Move and scale a scene, keeping its look, in a way that can be undone before its next pose."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from burnish.scene import Camera, Ground, Light, Scene

_CAMERA_LENGTHS = ("height", "near", "far", "aperture", "focus")


class Edits:
    """Sets attributes, and remembers what they were."""

    def __init__(self) -> None:
        self._earlier: list[tuple[Any, str, Any]] = []

    def set(self, owner: Any, name: str, value: Any) -> None:
        self._earlier.append((owner, name, getattr(owner, name)))
        setattr(owner, name, value)

    def undo(self) -> None:
        while self._earlier:
            setattr(*self._earlier.pop())


@dataclass(frozen=True)
class Normalization:
    """normalised = (p − center) × scale."""

    center: tuple[float, float, float] = (0.0, 0.0, 0.0)
    scale: float = 1.0

    @classmethod
    def of(cls, bounds: np.ndarray, side: float = 1.0) -> "Normalization":
        """Centres a box on the origin, and gives it this longest side."""
        low, high = bounds
        return cls(tuple(((low + high) / 2).tolist()), side / (float((high - low).max()) or 1))

    @property
    def matrix(self) -> np.ndarray:
        matrix = np.diag([self.scale, self.scale, self.scale, 1])
        matrix[:3, 3] -= self.scale * np.array(self.center)
        return matrix

    def apply(self, scene: Scene, edits: Edits) -> None:
        if self == Normalization():
            return
        matrix, objects = self.matrix, dict.fromkeys(scene.checked_objects())
        volumes = {
            material: material.replace(attenuation_distance=material.attenuation_distance * self.scale)
            for material in {item.material for item in objects}
            if material.attenuation_distance
        }
        for item in objects:
            edits.set(item, "transform", matrix @ item.transform)
            if item.material in volumes:
                edits.set(item, "material", volumes[item.material])
        edits.set(scene, "lights", [self._light(light) for light in scene.lights])
        if isinstance(scene.ground, Ground) and scene.ground.height is not None:
            height = (scene.ground.height - self.center[1]) * self.scale
            edits.set(scene, "ground", dataclasses.replace(scene.ground, height=height))

    def camera(self, camera: Camera) -> Camera:
        pose = camera.world_from_camera.copy()
        pose[:3, 3] = (camera.eye - self.center) * self.scale
        lengths = {name: length * self.scale for name in _CAMERA_LENGTHS if (length := getattr(camera, name))}
        return dataclasses.replace(camera, world_from_camera=pose, **lengths)

    def _light(self, light: Light) -> Light:
        settings, scale = vars(light), self.scale
        if "position" not in settings:
            return light
        changes = {name: np.multiply(settings[name], scale) for name in settings.keys() & {"range", "radius", "size"}}
        if "size" not in settings:  # an area light's intensity is a radiance, which distance does not change
            changes["intensity"] = settings["intensity"] * scale**2
        changes["position"] = np.subtract(settings["position"], self.center) * scale
        return dataclasses.replace(light, **changes)
