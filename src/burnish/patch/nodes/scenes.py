"""Lights, cameras, objects, and the node that gathers them."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from burnish.errors import BurnishError
from burnish.parameters import parameters_of
from burnish.patch.context import Context
from burnish.patch.errors import PatchError
from burnish.patch.nodes.materials import with_values
from burnish.patch.pins import Pin
from burnish.patch.registry import register
from burnish.patch.spreads import Inputs, Spread, check_length, rows, run_count, wrapped
from burnish.scene import (
    Camera,
    DirectionalLight,
    Environment,
    HemisphereLight,
    PbrMaterial,
    PointLight,
    Scene,
    SceneObject,
    SpotLight,
)
from burnish.scene.arrays import frozen
from burnish.scene.camera import FOV
from burnish.scene.objects import checked_transform

_EYE = Pin("eye", "vector", (0.0, 1.0, 4.0), "Where the camera is.")
_TARGET = Pin("target", "vector", (0.0, 0.0, 0.0), "What it looks at.")
_CAMERA_PINS = (
    _EYE,
    _TARGET,
    Pin.of(FOV),
    Pin("up", "vector", None, "The way that is up in the picture, if not +Y."),
    Pin("height", "number", None, "Makes it orthographic, seeing this much from top to bottom.", 1e-30),
)
_MESH = Pin("mesh", "mesh", help="The shape, or a whole model.", takes_models=True)
_MATERIAL = Pin("material", "material", help="Its look. Without one, a shape is grey and a model keeps its own.")
_TRANSFORM = Pin("transform", "transform", help="Its place.")
_SCENE_PINS = (
    Pin("objects", "object", help="What is drawn.", gathers=True),
    *(Pin.of(pin, gathers=True) for pin in (_MESH, _MATERIAL, _TRANSFORM)),
    Pin("lights", "light", help="The lamps.", gathers=True),
    Pin("environment", "environment", help="The light from all round; `studio` unless one is wired."),
    Pin("camera", "camera", help="The first is used. Without one, the scene is framed by itself.", gathers=True),
    Pin("background", "color", "transparent", "What is seen behind.", 0, choices=("transparent", "env")),
    *map(Pin.of, parameters_of(Scene).values()),
)


def _each(make: Callable[..., Any], inputs: Inputs, _: Context) -> Spread:
    try:
        return [make(**row) for row in rows(inputs)]
    except BurnishError as error:  # a rule beyond ranges, such as eye ≠ target: blame the pin that it names
        named = (word for word in re.findall(r"\w+", str(error)) if word in inputs)
        raise PatchError(str(error), pin=next(named, None)) from error


def _camera(
    eye: Any = _EYE.default, target: Any = _TARGET.default, fov: float = FOV.default, up: Any = None, height: Any = None
) -> Camera:
    return Camera.orthographic(eye, target, height, up=up) if height else Camera.look_at(eye, target, fov, up=up)


def _objects(inputs: Inputs, context: Context) -> Spread:
    inputs = {"material": [None], "transform": [checked_transform(None)], **inputs}
    count = run_count(inputs)
    meshes, materials, transforms = (wrapped(inputs[pin], count) for pin in ("mesh", "material", "transform"))
    check_length(sum(len(mesh.objects) if isinstance(mesh, Scene) else 1 for mesh in meshes), "mesh")
    grey = PbrMaterial()
    objects: Spread = []
    for index, (mesh, material, transform) in enumerate(zip(meshes, materials, transforms, strict=True)):
        name = f"{context.node}[{index}]" if count > 1 else context.node
        if isinstance(mesh, Scene):
            objects.extend(_parts(mesh, material, transform, name))
        else:
            objects.append(SceneObject.unchecked(mesh, material or grey, transform, name))
    return objects


def _parts(model: Scene, material: Any, transform: Any, name: str) -> Iterator[SceneObject]:
    for part in model.objects:
        placed = frozen(transform @ part.transform)
        yield SceneObject.unchecked(part.mesh, material or part.material, placed, f"{name}/{part.name}")


def _each_its_own(objects: Spread) -> Spread:
    """Where a material comes round again the object gets a copy, so that editing one object changes no other."""
    seen, separate = set(), []
    for item in objects:
        if id(item.material) in seen:
            material = with_values(item.material, item.material.values)
            item = SceneObject.unchecked(item.mesh, material, item.transform, item.name)
        seen.add(id(item.material))
        separate.append(item)
    return separate


def _scene(inputs: Inputs, context: Context) -> Spread:
    parallel: Inputs = {pin: inputs[pin] for pin in ("mesh", "material", "transform") if pin in inputs}
    if parallel and "mesh" not in parallel:
        raise PatchError("pairs with `mesh`, which is not set; `objects` bring their own", pin=next(iter(parallel)))
    objects = inputs.get("objects", []) + (_objects(parallel, context) if parallel else [])
    check_length(len(objects), "mesh")
    settings = {}
    for pin in (pin.name for pin in _SCENE_PINS if not pin.gathers and inputs.get(pin.name)):
        if len(inputs[pin]) > 1:
            raise PatchError(f"a scene has one {pin}, but this spread has {len(inputs[pin]):,}", pin=pin)
        settings[pin] = inputs[pin][0]
    if "environment" not in inputs:
        settings["environment"] = context.read(Environment.load, "studio")
    cameras = inputs.get("camera", [])
    first = cameras[0] if cameras else None
    return [Scene(_each_its_own(objects), inputs.get("lights", []), camera=first, cameras=cameras, **settings)]


for _light in (DirectionalLight, PointLight, SpotLight, HemisphereLight):
    _pins = map(Pin.of, parameters_of(_light).values())
    register(_light.__name__, "Lights", _light.__doc__ or "", _pins, "light", partial(_each, _light))

register("Camera", "Scene", "A view of the scene.", _CAMERA_PINS, "camera", partial(_each, _camera))
register(
    "SceneObject",
    "Scene",
    "A mesh with a material, in a place.",
    [Pin.of(_MESH, required=True), _MATERIAL, _TRANSFORM],
    "object",
    _objects,
)
register(
    "RenderScene",
    "Scene",
    "The patch's result. It takes `objects`, or parallel spreads of `mesh`, `material` and `transform`.",
    _SCENE_PINS,
    "scene",
    _scene,
)
