"""An object: a mesh with a material, in a place."""

import math
import warnings
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from burnish.errors import BurnishError, BurnishWarning, unknown
from burnish.parameters import Parameter
from burnish.scene.arrays import finite_array, frozen
from burnish.scene.material import Material, PbrMaterial
from burnish.scene.mesh import Mesh

if TYPE_CHECKING:
    from burnish.scene.group import Group

IDENTITY = frozen(np.eye(4))
VISIBLE = Parameter("visible", "bool", True, "Whether it is drawn and casts shadows.")
LABEL = Parameter("label", "integer", 0, "Its class, as the `label` pass shows it; 0 is none.", 0, 2**32 - 1)
_SETTINGS = ("mesh", "material", "transform", "name", "visible", "label")


class SceneObject:
    """A mesh with a material, placed by a 4×4 matrix or an (x, y, z) position. Objects may share both.

    `transform` leads to world space, in a group too. `label` is the object's own, or else its group's.
    """

    mesh: Mesh
    material: Material
    transform: np.ndarray
    name: str
    visible: bool = True
    label: int = 0
    shown: bool = True  # it and its group are visible
    instance: int = 0  # its value in the `instance` pass, once it is in a scene
    _own_label: int = 0
    # Weak, because a cycle would keep the meshes and textures of a dropped scene until the collector next ran.
    _group: "weakref.ref[Group] | None" = None

    def __init__(
        self, mesh: Mesh, material: Material | None = None, transform: Any = None, name: str = "", *, label: int = 0
    ) -> None:
        material = PbrMaterial() if material is None else material
        if type(self) is SceneObject and isinstance(mesh, Mesh) and isinstance(material, Material):
            # Scenes have up to 100,000 of these, and `__setattr__` takes three times as long.
            self.__dict__.update(mesh=mesh, material=material, transform=checked_transform(transform), name=name)
        else:
            self.mesh, self.material, self.transform, self.name = mesh, material, transform, name
        if label is not LABEL.default:
            self.label = label

    @classmethod
    def unchecked(cls, mesh: Mesh, material: Material, transform: np.ndarray, name: str) -> "SceneObject":
        """For making thousands from parts that are known to be right. `transform` must be a read-only 4×4."""
        item = object.__new__(cls)
        item.__dict__.update(mesh=mesh, material=material, transform=transform, name=name)
        return item

    @property
    def group(self) -> "Group | None":
        return self._group() if self._group else None

    def alone(self) -> "SceneObject":
        """A copy that looks the same and has the same label, in no group and no scene."""
        twin = SceneObject.unchecked(self.mesh, self.material, self.transform, self.name)
        if self.label or not self.shown:
            twin.__dict__.update(visible=self.shown, shown=self.shown, label=self.label, _own_label=self.label)
        return twin

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "transform":
            self.__dict__[name] = checked_transform(value)
        elif name in ("mesh", "material"):
            if not isinstance(value, Mesh if name == "mesh" else Material):
                raise BurnishError(f"an object's {name} must be a {name.title()}, not {type(value).__name__}")
            self.__dict__[name] = value
        elif name == "visible":
            self.__dict__[name] = VISIBLE.check(value)
            self._inherit(self.group)
        elif name == "label":
            self.__dict__["_own_label"] = checked_label(value)
            self._inherit(self.group)
        elif name in ("shown", "instance", "group"):
            raise BurnishError(f"an object's {name} cannot be set; these can: {', '.join(_SETTINGS)}")
        else:
            if name not in _SETTINGS and type(self) is SceneObject:
                warn_of_unknown("object", name, _SETTINGS)
            object.__setattr__(self, name, value)

    def _inherit(self, group: "Group | None") -> None:
        self.__dict__["shown"] = self.visible and (group is None or group.visible)
        self.__dict__["label"] = self._own_label or (0 if group is None else group.label)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_group"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickling and copying would make the transform writable."""
        self.__dict__.update(state, transform=frozen(state["transform"]))

    def __repr__(self) -> str:
        return f"SceneObject({self.name!r}, {self.mesh!r})"


def warn_of_unknown(what: str, name: str, allowed: tuple[str, ...]) -> None:
    if not name.startswith("_"):
        message = f"{unknown(f'{what} attribute', name, allowed)} It is kept, but changes no picture."
        warnings.warn(message, BurnishWarning, stacklevel=3)


def checked_label(value: Any) -> int:
    return 0 if value is None else LABEL.check(value)


def checked_transform(value: Any) -> np.ndarray:
    """A read-only float64 4×4 matrix from a matrix, a position or None."""
    if type(value) is np.ndarray and value.shape == (4, 4) and value.dtype.kind == "f":
        # Every moving object comes here in every frame, and plain floats are checked faster than an array is.
        numbers = value.ravel().tolist()
        if numbers[12:] == [0, 0, 0, 1] and math.isfinite(sum(numbers)):
            return frozen(value.astype(np.float64, order="C"))
    if value is None:
        return IDENTITY
    given = finite_array("transform", value, (4, 4), (3,))
    if given.ndim == 1:
        matrix = IDENTITY.copy()
        matrix[:3, 3] = given
        return frozen(matrix)
    x, y, z, w = given[3].tolist()
    if abs(x) + abs(y) + abs(z) + abs(w - 1) > 1e-5:
        raise BurnishError(f"a transform's last row must be 0, 0, 0, 1, not {given[3]}; is it transposed?")
    return given
