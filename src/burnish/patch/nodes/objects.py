"""Objects, and models as groups of them."""

from collections import Counter
from typing import Any

from burnish.patch.context import Context
from burnish.patch.nodes.materials import with_values
from burnish.patch.pins import Pin
from burnish.patch.registry import register
from burnish.patch.spreads import Inputs, Spread, check_length, run_count, wrapped
from burnish.scene import Group, Material, PbrMaterial, Scene, SceneObject
from burnish.scene.objects import IDENTITY, LABEL

MESH = Pin("mesh", "mesh", help="The shape, or a whole model.", takes_models=True)
MATERIAL = Pin("material", "material", help="Its look. Without one, a shape is grey and a model keeps its own.")
TRANSFORM = Pin("transform", "transform", help="Its place.")
NAME = Pin("name", "text", help="What annotations call it, if not the node's name.")
OBJECT_PINS = (MESH, MATERIAL, TRANSFORM, Pin.of(LABEL))

_UNSET: Inputs = {"material": [None], "transform": [IDENTITY], "label": [0], "name": [""]}


def object_rows(inputs: Inputs, context: Context, count: int) -> list[tuple[Any, ...]]:
    """The mesh or model, material, transform, label and name of each of `count` things."""
    meshes, *others, names = (wrapped((_UNSET | inputs)[pin], count) for pin in ("mesh", *_UNSET))
    check_length(sum(len(mesh.objects) if isinstance(mesh, Scene) else 1 for mesh in meshes), "mesh")
    names = [name or (f"{context.node}[{index}]" if count > 1 else context.node) for index, name in enumerate(names)]
    return list(zip(meshes, *others, names, strict=True))


def objects(inputs: Inputs, context: Context) -> Spread:
    grey = context.kept("grey", PbrMaterial)
    made: Spread = []
    for mesh, material, transform, label, name in object_rows(inputs, context, run_count(inputs)):
        if isinstance(mesh, Scene):
            made += dressed(context.group(mesh, transform, name, label), material)
        else:
            made.append(SceneObject.unchecked(mesh, material or grey, transform, name))
            if label:
                made[-1].label = label
    return made


def dressed(group: Group, material: Material | None) -> Spread:
    """A new group's members, named after it, and in `material` if there is one."""
    for part in group.objects:
        part.__dict__.update(name=f"{group.name}/{part.name}", material=material or part.material)
    return group.objects


def each_its_own(given: Spread, context: Context, shared: int) -> Spread:
    """Where a material comes round again the object gets a copy, so that editing one object changes no other.

    The first `shared` objects belong to other nodes, so they are copied before they are changed.
    """
    uses: Counter[Material] = Counter()
    separate: dict[SceneObject, None] = {}
    for index, item in enumerate(given):
        material = item.material
        if earlier := uses[material]:
            # A member must stay the object that its group knows.
            if index < shared and (item in separate or not item.group):
                item = item.alone()
            item.__dict__["material"] = context.kept((material, earlier), with_values, material, material.values)
        uses[material] = earlier + 1
        separate[item] = None
    return list(separate)


def _model(inputs: Inputs, _: Context) -> Spread:
    return [Scene([item.alone() for item in inputs["objects"]])] if inputs["objects"] else []


register(
    "SceneObject",
    "Scene",
    "A mesh with a material, in a place. A model stays one instance.",
    [Pin.of(MESH, required=True), *OBJECT_PINS[1:], NAME],
    "object",
    objects,
)
register(
    "Model",
    "Scene",
    "Objects joined into a model, which is then placed, labelled or scattered as one thing.",
    [Pin("objects", "object", help="Its parts.", required=True, gathers=True)],
    "model",
    _model,
)
