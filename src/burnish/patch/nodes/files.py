"""Nodes that read files."""

import copy
import dataclasses
from typing import Any

from burnish.errors import BurnishError
from burnish.formats import load_model
from burnish.formats.model import EDGES
from burnish.parameters import parameters_of
from burnish.patch.context import Context
from burnish.patch.errors import PatchError, at
from burnish.patch.pins import Pin
from burnish.patch.registry import register
from burnish.patch.spreads import Inputs, Spread, rows
from burnish.scene import Environment, Scene, Texture
from burnish.scene.skies import SKIES
from burnish.scene.texture import FILTERS, WRAPS

MOST_MODELS = 10_000

_MODEL_PINS = (
    Pin("path", "path", help="A glTF, OBJ, PLY or STL file.", required=True),
    Pin("scene", "text", help="Which of the file's scenes, by name or number.", takes_index=True),
    Pin("animation", "text", help="The animation to pose it by, by name or number.", takes_index=True),
    Pin("time", "number", None, "Seconds into that animation. Wire a Time here to play it."),
    Pin("variant", "text", help="The material variant, by name or number.", takes_index=True),
    Pin("up", "choice", "y", "The axis that is up in the file.", choices=("y", "z")),
    Pin.of(EDGES),
)
_IMAGE_PINS = (
    Pin("path", "path", help="A PNG, JPEG, WebP, EXR or HDR file.", required=True),
    Pin("repeat", "number", 1.0, "How many times the image fits across the UV square."),
    Pin("wrap", "choice", WRAPS[0], "What lies beyond the image's edges.", choices=WRAPS),
    Pin("filter", "choice", FILTERS[0], "How texels are blended.", choices=FILTERS),
    Pin("uv_set", "integer", 0, "Which of the mesh's UV sets lays it on.", 0, 1),
)
_SOURCE = Pin("path", "path", "studio", "A panorama, a bake's folder, or a built-in name.", choices=(*SKIES, "none"))


def _models(inputs: Inputs, context: Context) -> Spread:
    if len({tuple(row.values()) for row in rows(inputs)}) > MOST_MODELS:
        longest = max(inputs, key=lambda pin: len(inputs[pin]))
        raise PatchError(f"one node may load {MOST_MODELS:,} different models or poses; that is the limit", pin=longest)
    models = [_model(context, **row) for row in rows(inputs)]
    context.warnings += [warning for model in dict.fromkeys(models) for warning in model.warnings]
    return models


def _model(context: Context, animation: Any = None, time: float | None = None, **options: Any) -> Scene:
    """A file is read once, however many poses are taken of it."""
    folder = context.folder
    options |= {"allow_outside": folder.allow_outside, "strict": folder.strict, "root": folder.root or folder.path}
    with at(pin="path"):
        model = context.read(load_model, **options)
    if animation is None and (time is None or not model.animations):
        return model
    with at(pin="animation"):
        posed = context.kept((model, animation, time), model.posed, animation, time)
        if folder.strict and posed.warnings:
            raise BurnishError(f"{posed.warnings[0]} (strict reading stops here)")
    return posed


def _images(inputs: Inputs, context: Context) -> Spread:
    textures = []
    for row in rows({pin.name: [pin.default] for pin in _IMAGE_PINS} | inputs):
        with at(pin="path"):
            image = context.read(Texture.load, row["path"])
        times, wrap, blend = row["repeat"], row["wrap"], row["filter"]
        tiling = None if times == 1 else [[times, 0, 0], [0, times, 0]]
        sampling = {"wrap_u": wrap, "wrap_v": wrap, "mag_filter": blend, "min_filter": blend}
        textures.append(dataclasses.replace(image, uv_set=row["uv_set"], transform=tiling, **sampling))
    return textures


def _environments(inputs: Inputs, context: Context) -> Spread:
    with at(pin="path"):
        lit = (row for row in rows({"path": [_SOURCE.default]} | inputs) if row["path"] != "none")
        return [_adjusted(context.read(Environment.load, row.pop("path")), row) for row in lit]


def _adjusted(environment: Environment, settings: dict[str, Any]) -> Environment:
    """A copy that shares its pixels without checking them again, since this may run for every view."""
    twin = copy.copy(environment)
    vars(twin).update(settings)
    return twin


register(
    "LoadModel",
    "Files",
    "A model. Wire it to `objects` as it is, or to `mesh` to place or dress all of its parts.",
    _MODEL_PINS,
    "model",
    _models,
)
register("LoadImage", "Files", "An image, for a material's map.", _IMAGE_PINS, "texture", _images)
register(
    "Environment",
    "Lights",
    "Light from all round the scene.",
    [_SOURCE, *map(Pin.of, parameters_of(Environment).values())],
    "environment",
    _environments,
)
