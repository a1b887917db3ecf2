"""`bn.load`: any model or patch as a scene that is ready to render."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError, BurnishWarning
from burnish.files import PathLike
from burnish.formats import load_model
from burnish.scene import Environment, Scene

__all__ = ["load"]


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
) -> Scene:
    """Read a model (.glb, .gltf, .obj, .ply, .stl, or a trimesh object) or a patch (.toml).

    `scene`, `animation` and `variant` choose among a glTF file's own, by name or number; `time` is in seconds.
    `up="z"` stands a Z-up model upright. `allow_outside` lets a model read files outside its folder.
    What is repaired or left out is listed in the scene's `warnings`, or is an error if `strict`.
    `overrides` sets a patch's pins, as in `{"ball.radius": 2}`.
    A model without lights of its own gets the `studio` environment.
    """
    choices = {"scene": scene, "animation": animation, "time": time, "variant": variant}
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".toml":
        if given := [name for name, value in choices.items() if value is not None] + ["up"] * (up != "y"):
            raise BurnishError(f"{source}: {given[0]} is for models; in a patch, set that pin of its LoadModel node")
        loaded = _load_patch(source, overrides or {}, allow_outside)
        if strict and loaded.warnings:
            raise BurnishError(f"{loaded.warnings[0]} (strict reading stops here)")
    elif overrides:
        raise BurnishError(f"only a patch (.toml) has pins to set, such as {next(iter(overrides))!r}")
    else:
        loaded = load_model(
            source, **choices, up=up, strict=strict, allow_outside=allow_outside, root=root, lights=lights, edges=edges
        )
        if not loaded.lights:
            loaded.environment = Environment.load("studio")
    for warning in loaded.warnings:
        warnings.warn(warning, BurnishWarning, stacklevel=2)
    return loaded


def _load_patch(path: Any, overrides: Mapping[str, Any], allow_outside: bool) -> Scene:
    from burnish.patch import Patch

    patch = Patch.load(path, allow_outside=allow_outside)
    for pin, value in overrides.items():
        patch.set(pin, value)
    return patch.evaluate()
