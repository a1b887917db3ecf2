"""A node for each shading model, one for a model file, and the presets."""

from functools import partial
from typing import Any

from burnish import scene
from burnish.brdf import BUILT_IN, Model, load_model
from burnish.patch.context import Context
from burnish.patch.errors import at
from burnish.patch.pins import Pin
from burnish.patch.registry import register
from burnish.patch.spreads import Inputs, Spread, rows
from burnish.scene import Material
from burnish.scene.material import MAP_SLOTS, SURFACE_SETTINGS, settings_for
from burnish.scene.presets import PRESETS, preset, preset_name

_MODEL = Pin("model", "path", help="A .wgsl shading model, or a MERL .binary.", choices=BUILT_IN, required=True)
_PRESET = Pin("name", "choice", "plastic", "Which preset.", choices=tuple(PRESETS), spelling=preset_name)


def with_values(material: Material, values: dict[str, Any]) -> Material:
    """A copy that holds `values`. Their pins have checked them, and checking again would double a patch's time."""
    copy = object.__new__(type(material))
    copy.__dict__.update(material.__dict__, values=values)
    return copy


def _pins(model: Model) -> list[Pin]:
    """The model's parameters, the settings that all models share, and the maps that have something to act on."""
    settings = model.parameters | SURFACE_SETTINGS
    pins = [Pin.of(parameter) for parameter in settings.values()]
    for name, slot in MAP_SLOTS.items():
        scaled = [f"`{key}` by {channels.upper()}" for key, channels in slot.scales.items() if key in settings]
        if scaled:
            pins.append(Pin(name, "texture", help=f"Multiplies {' and '.join(scaled)}."))
        elif not slot.scales and (name in ("normal_map", "occlusion_map") or name.partition("_")[0] in settings):
            pins.append(Pin(name, "texture", help=f"The {name.replace('_', ' ')}, as glTF defines it."))
    return pins


def _materials(cls: type[Material], inputs: Inputs, context: Context) -> Spread:
    blank = cls(name=context.node)
    return [with_values(blank, row) for row in rows(inputs)]


def _presets(inputs: Inputs, _: Context) -> Spread:
    inputs = {"name": [_PRESET.default]} | inputs
    made = {name: preset(name) for name in set(inputs["name"])}
    return [with_values(base := made[row.pop("name")], base.values | row) for row in rows(inputs)]


def _model_pins(table: dict[str, Any], context: Context) -> list[Pin]:
    with at(pin="model"):
        names = [name for name in _MODEL.items(table.get("model", [])) if isinstance(name, str)]
        models = [load_model(name if name in BUILT_IN else context.locate(name)) for name in dict.fromkeys(names)]
    return [pin for model in reversed(models) for pin in _pins(model)]


def _custom_materials(inputs: Inputs, context: Context) -> Spread:
    """Each material takes the pins that its own model has."""
    with at(pin="model"):
        models = {path: load_model(path) for path in set(inputs["model"])}
    materials = []
    for row in rows(inputs):
        model = models[row.pop("model")]
        values = {key: value for key, value in row.items() if key in MAP_SLOTS or key in settings_for(model)}
        materials.append(Material(model, **values).replace(name=context.node))
    return materials


for _name in BUILT_IN:
    _type, _model = f"{_name.title().replace('-', '')}Material", load_model(_name)
    _run = partial(_materials, getattr(scene, _type))
    register(_type, "Materials", f"A material with the `{_name}` shading model.", _pins(_model), "material", _run)

register(
    "CustomMaterial",
    "Materials",
    "A material with a shading model from a file. The model's parameters become pins.",
    [_MODEL],
    "material",
    _custom_materials,
    further_pins=_model_pins,
)
register(
    "Preset",
    "Materials",
    "An everyday material. Any of PbrMaterial's pins changes it.",
    [_PRESET, *(Pin.of(pin, default=None) for pin in _pins(load_model("pbr")))],
    "material",
    _presets,
)
