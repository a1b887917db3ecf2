"""Lamps and cameras under a transform. As in glTF, they move and turn with it. It scales only an area light's size."""

import dataclasses
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.scene.camera import Camera
from burnish.scene.lights import SIDE, Light, rectangle_axes


def spatial_settings(light: Light) -> dict[str, Any]:
    """The settings of a lamp that a transform changes."""
    return {name: value for name in ("position", "direction", "up", "size") if (value := getattr(light, name, None))}


def moved_settings(settings: dict[str, Any], matrix: np.ndarray) -> dict[str, Any]:
    """`spatial_settings` under a transform. A direction that it flattens to nothing stays as it was."""
    moved = {}
    if "size" in settings:
        stretch = np.linalg.norm(rectangle_axes(settings["direction"], settings["up"]) @ matrix[:3, :3].T, axis=1)
        moved["size"] = tuple(np.maximum(stretch * settings["size"], SIDE.low).tolist())
    for name in settings.keys() - {"size"}:
        vector = matrix[:3, :3] @ (value := settings[name])
        if name == "position":
            vector += matrix[:3, 3]
        elif length := np.linalg.norm(vector):
            vector *= np.linalg.norm(value) / length
        else:
            vector = np.array(value)
        moved[name] = tuple(vector.tolist())
    return moved


def moved_camera(camera: Camera, matrix: np.ndarray) -> Camera:
    return dataclasses.replace(camera, world_from_camera=rigid(matrix @ camera.world_from_camera))


def rigid(matrix: np.ndarray) -> np.ndarray:
    """The pose without scale, shear or mirror that looks the same way and has the same up."""
    (_, ux, bx, x), (_, uy, by, y), (_, uz, bz, z) = matrix[:3].tolist()
    rx, ry, rz = uy * bz - uz * by, uz * bx - ux * bz, ux * by - uy * bx
    across, back = float(np.linalg.norm((rx, ry, rz))), float(np.linalg.norm((bx, by, bz)))
    if not 0 < across < np.inf:
        raise BurnishError("its node is scaled to nothing")
    rx, ry, rz, bx, by, bz = rx / across, ry / across, rz / across, bx / back, by / back, bz / back
    ux, uy, uz = by * rz - bz * ry, bz * rx - bx * rz, bx * ry - by * rx
    return np.array([[rx, ux, bx, x], [ry, uy, by, y], [rz, uz, bz, z], [0, 0, 0, 1]])
