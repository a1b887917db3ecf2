"""`bn.load`: any model or patch as a scene that is ready to render."""

import os
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError, BurnishWarning
from burnish.files import PathLike
from burnish.formats import load_model
from burnish.formats.model import LIGHTS
from burnish.scene import Environment, Scene

__all__ = ["load"]

_FOR_MODELS = {"scene": None, "animation": None, "variant": None, "up": "y", "edges": False}


def load(
    source: Any,
    *,
    scene: int | str | None = None,
    animation: int | str | None = None,
    time: float | None = None,
    variant: int | str | None = None,
    up: str = "y",
    strict: bool = False,
    allow_outside: bool = False,
    overrides: Mapping[str, Any] | None = None,
    root: PathLike | None = None,
    lights: bool = True,
    edges: bool = False,
    seed: int | None = None,
) -> Scene:
    """Read a model (.glb, .gltf, .obj, .ply, .stl, or a trimesh object) or a patch (.toml).

    `scene`, `animation` and `variant` choose among a glTF file's own, by name or number; `time` is in seconds.
    `up="z"` stands a Z-up model upright. `edges` keeps the lines that only trace an OBJ's faces.
    A model may read the files under its own folder and under `root`, where missing ones are also sought;
    `allow_outside` lets it read any. What is repaired or left out is listed in the scene's `warnings`, or is an error
    if `strict`. `lights=False` leaves out the file's lamps, and a model without lamps gets the `studio` environment.
    `overrides` sets a patch's pins, as in `{"ball.radius": 2}`, and `seed` picks one of a random patch's scenes.
    """
    options: dict[str, Any] = {
        "scene": scene,
        "animation": animation,
        "variant": variant,
        "up": up,
        "edges": edges,
        "lights": lights,
    }
    options |= {"strict": strict, "allow_outside": allow_outside, "root": root}
    if is_patch(source):
        loaded = patch_scenes(source, overrides or {}, seed or 0, **options)(time)
    elif overrides:
        raise BurnishError(f"only a patch (.toml) has pins to set, such as {next(iter(overrides))!r}")
    elif seed is not None:
        raise BurnishError("only a patch (.toml) takes a seed")
    else:
        loaded = load_model(source, time=time, meanwhile=_import_renderer, **options)
        if not loaded.lights:
            loaded.environment = Environment.load("studio")
    for warning in loaded.warnings:
        warnings.warn(warning, BurnishWarning, stacklevel=2)
    return loaded


def _import_renderer() -> None:
    """A render nearly always follows, and its imports take as long as decoding does. They open no device."""
    from burnish.gpu.native import native_gpu

    import_module("burnish.rendering")
    with suppress(ImportError, OSError, RuntimeError):  # models load even where wgpu does not
        native_gpu()


def is_patch(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".toml"


def patch_scenes(path: PathLike, overrides: Mapping[str, Any], seed: int, **options: Any) -> Callable[..., Scene]:
    """A function from a time, and perhaps another seed, to the patch's scene. The options are those of `load`."""
    from burnish.patch import Patch

    for name, unset in _FOR_MODELS.items():
        if options.get(name, unset) != unset:
            raise BurnishError(f"{path}: {name} is for models; in a patch, set that pin of its LoadModel node")
    patch = Patch.load(path, allow_outside=options.get("allow_outside", False), root=options.get("root"))
    for pin, value in overrides.items():
        patch.set(pin, value)

    def scene_at(time: float | None, seed: int = seed) -> Scene:
        if time is not None and not patch.is_animated:
            cure = "in a patch, set that pin of its LoadModel node, or wire a Time node to what should move"
            raise BurnishError(f"{path}: time is for models and Time nodes; {cure}")
        scene = patch.evaluate(time=time, seed=seed)
        if options.get("strict") and scene.warnings:
            raise BurnishError(f"{scene.warnings[0]} (strict reading stops here)")
        if not LIGHTS.check(options.get("lights", True)):
            scene.lights = []
        return scene

    return scene_at
