"""The way into every format: choose the reader, and finish what it read."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from burnish.errors import BurnishError, unknown
from burnish.files import PathLike
from burnish.formats.contents import Choice, Contents, Selection
from burnish.formats.source import Source, is_binary_stl, read_file
from burnish.parameters import Parameter
from burnish.scene import Scene
from burnish.scene.animation.player import TIME
from burnish.scene.placing import moved_camera, moved_settings, spatial_settings

_FORMATS = {".glb": "gltf", ".gltf": "gltf", ".obj": "obj", ".ply": "ply", ".stl": "stl"}
MODEL_SUFFIXES = tuple(_FORMATS)

LIGHTS = Parameter("lights", "bool", True, "Whether the file's own lamps are kept.")
EDGES = Parameter("edges", "bool", False, "Keep the lines that only trace an OBJ's faces.")
_UP = Parameter("up", "choice", "y", choices=("y", "z"))
_Y_UP_FROM_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def load_model(model: Any, **options: Any) -> Scene:
    """The scene of `read_model`: without an environment, and with its warnings recorded but not issued."""
    return read_model(model, **options).scene


def read_model(
    model: Any,
    *,
    scene: Choice = None,
    animation: Choice = None,
    time: float | None = None,
    variant: Choice = None,
    up: str = "y",
    strict: bool = False,
    allow_outside: bool = False,
    root: PathLike | None = None,
    lights: bool = True,
    edges: bool = False,
    meanwhile: Callable[[], object] = lambda: None,
) -> Contents:
    """Read a path or a trimesh object. The options are those of `bn.load`, and `Source.meanwhile`."""
    selection = Selection(scene, animation, None if time is None else TIME.check(time), variant)
    is_z_up = _UP.check(up) == "z"
    path = Path(model) if isinstance(model, str | os.PathLike) else None
    name = type(model).__name__ if path is None else str(path)
    folder = Path() if path is None else path.parent
    source = Source(name, folder, strict=strict, allow_outside=allow_outside, root=root, meanwhile=meanwhile)
    lights, edges = LIGHTS.check(lights), EDGES.check(edges)
    with source.at(name), np.errstate(all="ignore"):  # what overflows is refused or repaired where it is used
        contents = (
            _read_object(source, model, selection) if path is None else _read_path(source, path, selection, edges)
        )
        if not contents.scene.objects:
            source.warn("there is nothing to draw in it", "the scene is empty")
    if not lights:
        contents.scene.lights = []
    if is_z_up:
        _stand_up(contents.scene)
    contents.scene.warnings = source.warnings
    return contents


def _read_path(source: Source, path: Path, selection: Selection, edges: bool) -> Contents:
    data = read_file(path)
    kind = "gltf" if data.startswith(b"glTF") and not is_binary_stl(data) else _FORMATS.get(path.suffix.lower())
    if kind is None:
        raise unknown("model format", path.suffix, MODEL_SUFFIXES)
    read = getattr(import_module(f"burnish.formats.{kind}"), f"read_{kind}")  # the others would slow every start
    if kind == "gltf":
        return read(source, data, selection)
    selection.check_is_plain()
    return Contents(read(source, data, path, **({"edges": edges} if kind == "obj" else {})), kind.upper())


def _read_object(source: Source, model: Any, selection: Selection) -> Contents:
    if not any(cls.__module__.startswith("trimesh.") for cls in type(model).__mro__):
        raise BurnishError("a model must be a path or a trimesh object")
    from burnish.formats.from_trimesh import read_trimesh

    selection.check_is_plain()
    return Contents(read_trimesh(source, model), "trimesh")


def _stand_up(scene: Scene) -> None:
    turn = _Y_UP_FROM_Z_UP
    for item in scene.objects:
        item.transform = turn @ item.transform
    for light in scene.lights:
        vars(light).update(moved_settings(spatial_settings(light), turn))
    cameras = {id(camera): moved_camera(camera, turn) for camera in scene.cameras}
    scene.cameras = list(cameras.values())
    for player in scene.players:
        player.placement, player.cameras = turn, [cameras[id(camera)] for camera in player.cameras]
