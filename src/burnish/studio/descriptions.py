"""Parameters, scenes, node types and patches as the page reads them. Infinite bounds travel as null."""

from contextlib import suppress
from typing import Any

from burnish.errors import BurnishError
from burnish.parameters import Parameter
from burnish.patch import NodeType, PatchError, Pin, node_types
from burnish.patch.pins import WRITTEN, Wire
from burnish.patch.registry import NODE_TYPES
from burnish.scene import Ground, Material, Mesh, Scene, SceneObject, Texture
from burnish.scene.material import MAP_SLOTS, settings_for
from burnish.studio.cost import SceneCost
from burnish.studio.editor import Editor

_MOST_VALUES_SHOWN = 8
_MOST_VALUES_TYPED = 1000
_USUAL_SHAPE = 50_000  # triangles


def parameter(given: Parameter) -> dict[str, Any]:
    return {key: getattr(given, key) for key in Parameter.__dataclass_fields__}


def title(item: SceneObject, index: int) -> str:
    return item.name or f"Object {index + 1}"


def material(given: Material) -> dict[str, Any]:
    settings = given.model.parameters | settings_for(given.model)  # the model's own come first
    return {
        "model": given.model.name,
        "maps": [slot for slot in MAP_SLOTS if slot in given.values],
        "parameters": [parameter(setting) for setting in settings.values()],
        "values": {name: given.values.get(name, setting.default) for name, setting in settings.items()},
    }


def scene(given: Scene, cost: SceneCost) -> dict[str, Any]:
    """What the scene holds and offers. `own` has its values for the controls that the settings may override."""
    own = {
        "background": "photo" if isinstance(given.background, Texture) else given.background,
        "blur": given.background_blur,
        "ground": bool(given.ground),
        "ground_height": given.ground.height if isinstance(given.ground, Ground) else None,
        "exposure": given.exposure,
    }
    if given.environment:
        own |= {"rotation": given.environment.rotation, "intensity": given.environment.intensity}
    return {
        "objects": cost.objects,
        "triangles": cost.triangles,
        "heavy": cost.is_heavy,
        "lamps": len(given.lights),
        "cameras": [camera.name for camera in given.cameras],
        "warnings": given.warnings,
        "own": own,
    }


def _pin(pin: Pin) -> dict[str, Any]:
    collects = pin.gathers and pin.kind in ("object", "light")  # a new wire joins the others, and replaces none
    wiring = {"accepts": pin.accepts, "collects": collects, "required": pin.required}
    return parameter(pin) | wiring | {"typed": pin.kind in WRITTEN}


def catalogue() -> dict[str, Any]:
    def node_type(given: NodeType) -> dict[str, Any]:
        pins = [_pin(pin) for pin in given.pins.values()]
        return {"category": given.category, "help": given.help.replace("`", ""), "output": given.output, "pins": pins}

    return {name: node_type(given) for name, given in node_types().items()}


def graph(editor: Editor, cost: SceneCost, refusal: BurnishError | None = None) -> dict[str, Any]:
    patch, error = editor.patch, refusal or editor.error
    lengths, layout = patch.lengths, patch.layout
    nodes = [
        {"name": name, "length": lengths.get(name), "place": layout.get(name)} | _node(editor, name, table)
        for name, table in patch.nodes.items()
    ]
    place = {"node": error.node, "pin": error.pin, "reason": error.reason} if isinstance(error, PatchError) else {}
    return {
        "nodes": nodes,
        "error": error and {"text": str(error)} | place,
        "heaviest": _heaviest(editor, cost) if cost.is_heavy and not editor.error else None,
        "conflict": editor.conflict,
        "changed": editor.is_changed,
        "canUndo": bool(editor.past),
        "canRedo": bool(editor.future),
    }


def _heaviest(editor: Editor, cost: SceneCost) -> str | None:
    """The node to lighten: the first with the longest spread, or else the largest shape or model."""
    lengths = editor.patch.lengths
    longest = max(lengths, key=lengths.__getitem__)
    if lengths[longest] > 1 and cost.triangles / lengths[longest] < _USUAL_SHAPE:
        return longest
    types = {name: NODE_TYPES[table["type"]] for name, table in editor.patch.nodes.items() if name in lengths}
    shapes = [name for name, node_type in types.items() if node_type.output in ("mesh", "model")]
    return max(shapes, key=lambda name: sum(map(_triangles, editor.patch.spread(name))), default=longest)


def _triangles(shape: Mesh | Scene) -> int:
    return len(shape.indices) if isinstance(shape, Mesh) else sum(len(item.mesh.indices) for item in shape.objects)


def _node(editor: Editor, name: str, table: dict[str, Any]) -> dict[str, Any]:
    type_name = table.pop("type")
    pins = usual = NODE_TYPES[type_name].pins if type_name in NODE_TYPES else {}
    with suppress(BurnishError):  # evaluation reports it
        pins = editor.patch.pins(name)
    return {
        "type": type_name,
        "furtherPins": [_pin(pin) for key, pin in pins.items() if key not in usual],
        "inputs": {key: _input(pins.get(key), written) for key, written in table.items()},
    }


def _input(pin: Pin | None, written: Any) -> dict[str, Any]:
    """What is on a pin: its wires, and either the `values` that controls can show or a `summary` of them."""
    listed = written if isinstance(written, list) else [written]
    wires = [str(item.get("from")) for item in listed if isinstance(item, dict)]
    try:
        items = pin.items(written) if pin else None
    except BurnishError:
        items = None
    if items is None:
        return {"wires": wires, "summary": f"{written!s:.40}"}
    if wires:
        others = sum(type(item) is not Wire for item in items)
        return {"wires": wires, "summary": ", ".join(wires) + (f" + {others}" if others else "")}
    if not 0 < len(items) <= _MOST_VALUES_SHOWN:
        typable = {"written": listed} if len(items) <= _MOST_VALUES_TYPED else {}
        return {"wires": [], "summary": f"{len(items):,} values"} | typable
    # `written` lets the page change one value and leave the spelling of the others.
    return {"wires": [], "values": items, "written": listed if len(listed) == len(items) else [written]}
