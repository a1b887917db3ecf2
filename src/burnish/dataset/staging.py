"""Make a model ready to render: load it, normalise it, light it and place the cameras."""

import dataclasses
import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from burnish.dataset.settings import Settings
from burnish.loading import load
from burnish.scene import Camera, PointLight, Scene, SceneObject


@dataclass(frozen=True)
class Stage:
    name: str
    scene: Scene
    cameras: list[Camera]
    record: dict[str, Any]  # the normalisation and the environment, as they are written


def stage_model(source: str, name: str, settings: Settings) -> Stage:
    scene = load(source, **settings.load_options)
    if settings.background is not None:
        scene.background = settings.background
    scene.ground = scene.ground or settings.ground
    # Seeded by the model's name alone, so that neither its place in the run nor its worker matters.
    seed = int.from_bytes(hashlib.sha256(f"{settings.seed}/{name}".encode()).digest())
    for_cameras, for_light = np.random.default_rng(seed).spawn(2)
    record = {"normalization": normalize(scene), "environment": settings.lighting.apply(scene, for_light)}
    return Stage(name, scene, settings.cameras_for(for_cameras), record)


def normalize(scene: Scene) -> dict[str, Any]:
    """Centre the scene's box on the origin and make its longest side 1, keeping its look. Returns the transform."""
    low, high = scene.bounds()
    center, scale = (low + high) / 2, 1 / (float((high - low).max()) or 1)
    matrix = np.diag([scale, scale, scale, 1])
    matrix[:3, 3] -= scale * center
    materials = {
        material: material.replace(attenuation_distance=material.attenuation_distance * scale)
        for material in {item.material for item in scene.objects}
        if material.attenuation_distance
    }
    scene.objects = [
        SceneObject(item.mesh, materials.get(item.material, item.material), matrix @ item.transform, item.name)
        for item in scene.objects
    ]
    scene.lights = [_moved(light, center, scale) if isinstance(light, PointLight) else light for light in scene.lights]
    return {"center": center.tolist(), "scale": scale, "matrix": matrix.tolist()}


def _moved(light: PointLight, center: np.ndarray, scale: float) -> PointLight:
    position = (light.position - center) * scale
    return dataclasses.replace(
        light, position=position, range=light.range * scale, intensity=light.intensity * scale**2
    )
