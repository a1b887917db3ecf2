"""A material: a shading model, values for its parameters, and the maps and settings that all models share."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Self

from burnish.brdf import Model, load_model
from burnish.errors import BurnishError, BurnishWarning, unknown
from burnish.files import PathLike
from burnish.parameters import Parameter
from burnish.scene.texture import Texture

SURFACE_SETTINGS = {
    parameter.name: parameter
    for parameter in (
        Parameter("opacity", "number", 1.0, "How much of what lies behind is hidden.", 0, 1),
        Parameter(
            "alpha_mode",
            "choice",
            "auto",
            "What opacity does. `auto` blends when `opacity` is under 1, and is otherwise opaque.",
            choices=("auto", "opaque", "mask", "blend"),
        ),
        Parameter("alpha_cutoff", "number", 0.5, "With `mask`, opacity under this is cut out.", 0),
        Parameter("double_sided", "bool", False, "Whether back faces are drawn."),
        Parameter(
            "unlit", "bool", False, "Ignore the light: the colour is the radiance. The tone curve still applies."
        ),
        Parameter("emissive", "color", (0.0, 0.0, 0.0), "The radiance that the surface gives off.", 0),
        Parameter("emissive_strength", "number", 1.0, "Multiplies `emissive`.", 0),
        Parameter("normal_scale", "number", 1.0, "The strength of `normal_map`."),
        Parameter("clearcoat_normal_scale", "number", 1.0, "The strength of `clearcoat_normal_map`."),
        Parameter("occlusion_strength", "number", 1.0, "The strength of `occlusion_map`.", 0, 1),
        Parameter("thickness", "number", 0.0, "With transmission, the depth of the volume in mesh units.", 0),
        Parameter("attenuation_color", "color", (1.0, 1.0, 1.0), "What white turns into inside the volume.", 0, 1),
        Parameter("attenuation_distance", "number", 0.0, "How far light goes to take that colour; 0 is clear.", 0),
    )
}


@dataclass(frozen=True)
class MapSlot:
    """Where a texture goes. `scales` names the channels that multiply each value, as glTF packs them."""

    is_color: bool
    scales: dict[str, str]


MAP_SLOTS = {
    "base_color_map": MapSlot(True, {"base_color": "rgb", "albedo": "rgb", "opacity": "a"}),
    "metallic_roughness_map": MapSlot(False, {"roughness": "g", "metallic": "b"}),
    "normal_map": MapSlot(False, {}),
    "occlusion_map": MapSlot(False, {}),
    "emissive_map": MapSlot(True, {"emissive": "rgb"}),
    "transmission_map": MapSlot(False, {"transmission": "r"}),
    "clearcoat_map": MapSlot(False, {"clearcoat": "r"}),
    "clearcoat_roughness_map": MapSlot(False, {"clearcoat_roughness": "g"}),
    "clearcoat_normal_map": MapSlot(False, {}),
    "specular_map": MapSlot(False, {"specular": "a"}),
    "specular_color_map": MapSlot(True, {"specular_color": "rgb"}),
    "sheen_color_map": MapSlot(True, {"sheen_color": "rgb"}),
    "sheen_roughness_map": MapSlot(False, {"sheen_roughness": "a"}),
    "anisotropy_map": MapSlot(False, {"anisotropy": "b"}),
    "iridescence_map": MapSlot(False, {"iridescence": "r"}),
    "iridescence_thickness_map": MapSlot(False, {}),
    "thickness_map": MapSlot(False, {"thickness": "g"}),
    "diffuse_transmission_map": MapSlot(False, {"diffuse_transmission": "a"}),
    "diffuse_transmission_color_map": MapSlot(True, {"diffuse_transmission_color": "rgb"}),
}


@lru_cache(64)
def settings_for(model: Model) -> dict[str, Parameter]:
    """Every setting, other than the maps, of a material with this model."""
    return SURFACE_SETTINGS | model.parameters


class Material:
    """`Material("phong", shininess=50)`, a .wgsl or .binary file, or WGSL text. Settings are checked attributes.

    `values` holds only what was set, and is replaced by each edit, which is how the renderer sees one.
    A material made from a path follows that file: `model` is replaced by the first render or edit after it changes.
    """

    model: Model
    name: str
    values: dict[str, Any]
    model_file: str | None = None  # absolute

    def __init__(self, source: PathLike | Model | None = None, /, **values: Any) -> None:
        """The model comes first, or as `model=`. A model's own parameters may be called `model` or `name` too."""
        given = values.pop("model", "pbr") if source is None else source
        model = load_model(given)
        self.__dict__.update(model=model, name="")
        if model.is_file and given is not model:
            self.__dict__["model_file"] = str(Path(model.path).absolute())
        if "name" in values and not self._is_parameter("name", values["name"]):
            self.__dict__["name"] = values.pop("name")
        self.__dict__["values"] = self._checked(values)

    def _is_parameter(self, key: str, value: Any) -> bool:
        """Whether `name=` or `model=` means the model's parameter of that name, rather than the material's own."""
        parameter = self.model.parameters.get(key)
        return parameter is not None and (not isinstance(value, str | Model) or value in parameter.choices)

    def _adopt(self, model: Model) -> None:
        """Take an edited model. Values that it no longer accepts return to their defaults, with a warning."""
        if model is self.model or model == self.model:
            return
        edited = Material(model)
        values: dict[str, Any] = {}
        for key, value in self.values.items():
            try:
                values |= edited._checked({key: value})
            except BurnishError as error:
                warnings.warn(f"{model.path} changed, so {key} is no longer set: {error}", BurnishWarning, stacklevel=2)
        self.__dict__.update(model=model, values=values)

    def _checked(self, values: dict[str, Any]) -> dict[str, Any]:
        settings = settings_for(self.model)
        checked = {}
        for key, value in values.items():
            if key in settings:
                checked[key] = settings[key].check(value)
            elif key not in MAP_SLOTS:
                raise unknown(f"{self.model.name} material setting", key, [*self.model.parameters, *_SHARED_NAMES])
            elif value is not None:
                checked[key] = _as_texture(value)
        return checked

    def __getattr__(self, key: str) -> Any:
        if "values" in self.__dict__:
            if key in self.values or key in MAP_SLOTS:
                return self.values.get(key)
            if key in (settings := settings_for(self.model)):
                return settings[key].default
        raise AttributeError(f"this material has no setting {key!r}")

    def __setattr__(self, key: str, value: Any) -> None:
        if self.model_file:
            reload_models([self])
        if key == "name" and not self._is_parameter(key, value):
            self.__dict__["name"] = value
        elif key == "model" and not self._is_parameter(key, value):
            raise BurnishError("a material keeps its model; make another with material.with_model(…)")
        else:
            others = {name: kept for name, kept in self.values.items() if name != key}
            self.__dict__["values"] = others | self._checked({key: value})

    def replace(self, /, **values: Any) -> Self:
        """A copy with some settings changed."""
        copy = object.__new__(type(self))
        copy.__dict__.update(self.__dict__)
        for key, value in values.items():
            setattr(copy, key, value)
        return copy

    def with_model(self, model: PathLike | Model) -> "Material":
        """The nearest look under another model: colour, roughness, maps and surface settings carry over."""
        target = load_model(model)
        if target == self.model:
            return self
        own = {parameter.name: parameter.default for parameter in self.model.swept}
        own |= {name: value for name, value in self.values.items() if name in self.model.parameters}
        offered = _translations(own) | own
        carried = {key: value for key, value in self.values.items() if key in _SHARED_NAMES}
        for name, parameter in target.parameters.items():
            is_same_kind = name not in own or self.model.parameters[name].kind == parameter.kind
            if name in offered and is_same_kind and parameter.kind in ("number", "color"):
                value = offered[name]
                clamp = lambda x, p=parameter: min(max(x, p.low), p.high)  # noqa: E731
                carried[name] = tuple(map(clamp, value)) if isinstance(value, tuple) else clamp(value)
        material = Material(model, **carried)
        material.__dict__["name"] = self.name
        return material

    @property
    def coverage(self) -> str:
        """`opaque`, `mask` or `blend`, with `auto` settled."""
        mode = self.values.get("alpha_mode", "auto")
        return mode if mode != "auto" else "blend" if self.values.get("opacity", 1) < 1 else "opaque"

    def __repr__(self) -> str:
        return f"Material({', '.join([repr(self.model.name), *(f'{k}={v!r}' for k, v in self.values.items())])})"


_SHARED_NAMES = (*SURFACE_SETTINGS, *MAP_SLOTS)


def reload_models(materials: Iterable[Material]) -> None:
    """Read the materials' model files again, each file once. A file that is gone leaves its last model in force."""
    latest: dict[str, Model | None] = {}
    for material in materials:
        if file := material.model_file:
            if file not in latest:
                latest[file] = load_model(file) if Path(file).is_file() else None
            material._adopt(latest[file] or material.model)


def _as_texture(value: Any) -> Texture:
    if isinstance(value, Texture):
        return value
    return Texture.load(value) if isinstance(value, str) or hasattr(value, "__fspath__") else Texture(value)


def _translations(values: dict[str, Any]) -> dict[str, Any]:
    """The same look in the other models' words. Shininess follows Walter et al. 2007: 2/α² − 2."""
    words: dict[str, Any] = {}
    if (color := values.get("base_color", values.get("albedo"))) is not None:
        words |= {"base_color": color, "albedo": color}
    if "roughness" in values:
        alpha = max(values["roughness"], 0.04) ** 2
        words |= {"shininess": 2 / alpha**2 - 2, "mx": alpha, "my": alpha}
    elif "shininess" in values:
        words["roughness"] = math.sqrt(math.sqrt(2 / (values["shininess"] + 2)))
    return words


class _BuiltInMaterial(Material):
    _MODEL: ClassVar[str]

    def __init__(self, /, **values: Any) -> None:
        super().__init__(self._MODEL, **values)


class PbrMaterial(_BuiltInMaterial):
    """The default model: `base_color`, `metallic`, `roughness`, and glTF's layers and maps."""

    _MODEL = "pbr"


class LambertMaterial(_BuiltInMaterial):
    """A matte surface: `albedo`."""

    _MODEL = "lambert"


class PhongMaterial(_BuiltInMaterial):
    """`albedo`, `specular`, `shininess`, `normalized`."""

    _MODEL = "phong"


class BlinnPhongMaterial(_BuiltInMaterial):
    """`albedo`, `specular`, `shininess`, `normalized`."""

    _MODEL = "blinn-phong"


class CookTorranceMaterial(_BuiltInMaterial):
    """`base_color`, `metallic`, `roughness`, and the terms `d`, `g` and `f` by name."""

    _MODEL = "cook-torrance"


class KurtMaterial(_BuiltInMaterial):
    """An anisotropic surface: `albedo`, `f0` or `ior`, `mx`, `my`, `exponent`, `visibility`."""

    _MODEL = "kurt"
