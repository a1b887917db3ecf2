"""Lights, cameras, the ground, time, and the node that gathers a scene."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from burnish.errors import BurnishError
from burnish.parameters import parameters_of
from burnish.patch.context import Context
from burnish.patch.errors import PatchError
from burnish.patch.nodes.objects import OBJECT_PINS, each_its_own, objects
from burnish.patch.pins import Pin
from burnish.patch.registry import register
from burnish.patch.spreads import Inputs, Spread, check_length, rows
from burnish.scene import (
    AreaLight,
    Camera,
    DirectionalLight,
    Environment,
    Ground,
    HemisphereLight,
    PointLight,
    Scene,
    SpotLight,
)
from burnish.scene.camera import APERTURE, FOCUS, FOV

_EYE = Pin("eye", "vector", (0.0, 1.0, 4.0), "Where the camera is.")
_TARGET = Pin("target", "vector", (0.0, 0.0, 0.0), "What it looks at.")
_CAMERA_PINS = (
    _EYE,
    _TARGET,
    Pin.of(FOV),
    Pin("up", "vector", None, "The way that is up in the picture, if not +Y."),
    Pin("height", "number", None, "Makes it orthographic, seeing this much from top to bottom.", 1e-30),
    Pin.of(APERTURE),
    Pin.of(FOCUS, help="The distance that is sharp, if not the target's."),
)
_AREA_SIDES = [Pin(side, "number", 1.0, f"The rectangle's {side}.", 1e-30) for side in ("width", "height")]
_TIME_PINS = (
    Pin("value", "number", 0.0, "The time that it gives when none is asked for."),
    Pin("speed", "number", 1.0, "Multiplies the time."),
)
_SCENE_PINS = (
    Pin("objects", "object", help="What is drawn.", gathers=True),
    *(Pin.of(pin, gathers=True) for pin in OBJECT_PINS),
    Pin("lights", "light", help="The lamps.", gathers=True),
    Pin("environment", "environment", help="The light from all round; `studio` unless one is wired."),
    Pin("camera", "camera", help="The first is used. Without one, the scene is framed by itself.", gathers=True),
    Pin(
        "background",
        "color",
        "transparent",
        "What is seen behind; a wired image is a photo.",
        0,
        choices=("transparent", "env"),
        also_takes="texture",
    ),
    *(Pin.of(each, also_takes="ground" if name == "ground" else "") for name, each in parameters_of(Scene).items()),
)


def _each(make: Callable[..., Any], inputs: Inputs, _: Context) -> Spread:
    try:
        return [make(**row) for row in rows(inputs)]
    except BurnishError as error:  # a rule beyond ranges, such as eye ≠ target: blame the pin that it names
        named = (word for word in re.findall(r"\w+", str(error)) if word in inputs)
        raise PatchError(str(error), pin=next(named, None)) from error


def _camera(
    eye: Any = _EYE.default,
    target: Any = _TARGET.default,
    fov: float = FOV.default,
    up: Any = None,
    height: Any = None,
    **lens: Any,
) -> Camera:
    if not height:
        return Camera.look_at(eye, target, fov, up=up, **lens)
    if lens.get("aperture"):
        raise BurnishError("aperture needs a perspective camera, and `height` makes this one orthographic")
    return Camera.orthographic(eye, target, height, up=up)


def _area_light(width: float = 1.0, height: float = 1.0, **settings: Any) -> AreaLight:
    return AreaLight(size=(width, height), **settings)


def _time(inputs: Inputs, context: Context) -> Spread:
    asked = context.asked("time")
    settings = rows({pin.name: [pin.default] for pin in _TIME_PINS} | inputs)
    return [(row["value"] if asked is None else asked) * row["speed"] for row in settings]


def _scene(inputs: Inputs, context: Context) -> Spread:
    parallel: Inputs = {pin.name: inputs[pin.name] for pin in OBJECT_PINS if pin.name in inputs}
    if parallel and "mesh" not in parallel:
        raise PatchError("pairs with `mesh`, which is not set; `objects` bring their own", pin=next(iter(parallel)))
    drawn = inputs.get("objects", []) + (objects(parallel, context) if parallel else [])
    check_length(len(drawn), "mesh")
    settings = {}
    for pin in (pin.name for pin in _SCENE_PINS if not pin.gathers and inputs.get(pin.name)):
        if len(inputs[pin]) > 1:
            raise PatchError(f"a scene has one {pin}, but this spread has {len(inputs[pin]):,}", pin=pin)
        settings[pin] = inputs[pin][0]
    if "environment" not in inputs:
        settings["environment"] = context.read(Environment.load, "studio")
    cameras = inputs.get("camera", [])
    scene = Scene(lights=inputs.get("lights", []), camera=cameras[0] if cameras else None, cameras=cameras, **settings)
    scene.refill(each_its_own(drawn, context, shared=len(inputs.get("objects", []))))
    return [scene]


for _light in (DirectionalLight, PointLight, SpotLight, HemisphereLight):
    _pins = map(Pin.of, parameters_of(_light).values())
    register(_light.__name__, "Lights", _light.__doc__ or "", _pins, "light", partial(_each, _light))

_AREA_PINS = [*_AREA_SIDES, *map(Pin.of, parameters_of(AreaLight).values())]
register("AreaLight", "Lights", AreaLight.__doc__ or "", _AREA_PINS, "light", partial(_each, _area_light))
register(
    "Time", "Spreads", "The time in seconds, which `--time` sets. It makes a patch move.", _TIME_PINS, "number", _time
)
register("Camera", "Scene", "A view of the scene.", _CAMERA_PINS, "camera", partial(_each, _camera))
register(
    "Ground",
    "Scene",
    f"{Ground.__doc__} Wire it to RenderScene's `ground`.",
    map(Pin.of, parameters_of(Ground).values()),
    "ground",
    partial(_each, Ground),
)
register(
    "RenderScene",
    "Scene",
    "The patch's result. It takes `objects`, or parallel spreads of `mesh`, `material`, `transform` and `label`.",
    _SCENE_PINS,
    "scene",
    _scene,
)
