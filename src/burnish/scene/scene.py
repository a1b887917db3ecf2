"""Objects, and the scene that holds them with their light."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np

from burnish.errors import BurnishError
from burnish.parameters import Checked, Parameter, setting
from burnish.scene.arrays import finite_array, frozen
from burnish.scene.camera import Camera
from burnish.scene.environment import Environment
from burnish.scene.lights import Light
from burnish.scene.material import Material, PbrMaterial
from burnish.scene.mesh import Mesh

_IDENTITY = frozen(np.eye(4))
_BACKGROUND = Parameter("background ('transparent', 'env' or a colour)", "color", None, low=0)
_POINTS_AT_ONCE = 1 << 20


class SceneObject:
    """A mesh with a material, placed by a 4×4 matrix or an (x, y, z) position. Objects may share both."""

    mesh: Mesh
    material: Material
    transform: np.ndarray
    name: str

    def __init__(self, mesh: Mesh, material: Material | None = None, transform: Any = None, name: str = "") -> None:
        self.mesh = mesh
        self.material = PbrMaterial() if material is None else material
        self.transform = transform
        self.name = name

    @classmethod
    def unchecked(cls, mesh: Mesh, material: Material, transform: np.ndarray, name: str) -> "SceneObject":
        """For making thousands from parts that are known to be right. `transform` must be a read-only 4×4."""
        item = object.__new__(cls)
        item.__dict__.update(mesh=mesh, material=material, transform=transform, name=name)
        return item

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "transform":
            value = checked_transform(value)
        elif name in ("mesh", "material") and not isinstance(value, Mesh if name == "mesh" else Material):
            raise BurnishError(f"an object's {name} must be a {name.title()}, not {type(value).__name__}")
        self.__dict__[name] = value

    def __repr__(self) -> str:
        return f"SceneObject({self.name!r}, {self.mesh!r})"


def checked_transform(value: Any) -> np.ndarray:
    if value is None:
        return _IDENTITY
    given = finite_array("transform", value, (4, 4), (3,))
    if given.ndim == 1:
        matrix = np.eye(4)
        matrix[:3, 3] = given
        return frozen(matrix)
    x, y, z, w = given[3].tolist()
    if abs(x) + abs(y) + abs(z) + abs(w - 1) > 1e-5:
        raise BurnishError(f"a transform's last row must be 0, 0, 0, 1, not {given[3]}; is it transposed?")
    return given


@dataclass(eq=False, repr=False)
class Scene(Checked):
    """An object's value in the `id` pass is its index in `objects` plus one."""

    objects: list[SceneObject] = field(default_factory=list)
    lights: list[Light] = field(default_factory=list)
    environment: Environment | None = None
    background: Any = "transparent"  # or "env", or a colour
    background_blur: float = setting("number", 0.0, "Blurs an `env` background as this roughness would.", 0, 1)
    ground: bool = setting("bool", False, "Catch shadows on an otherwise transparent floor under the scene.")
    camera: Camera | None = None  # taken when a render is given none
    cameras: list[Camera] = field(default_factory=list)  # all that the file held
    warnings: list[str] = field(default_factory=list)  # what was repaired or left out while loading

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "background":
            word = value.strip().lower() if isinstance(value, str) else "transparent" if value is None else ""
            value = word if word in ("transparent", "env") else _BACKGROUND.check(value)
        elif name in ("objects", "lights"):
            value = list(value)
        elif name in ("environment", "camera") and value is not None:
            wanted = Environment if name == "environment" else Camera
            if not isinstance(value, wanted):
                raise BurnishError(f"a scene's {name} must be None or a bn.{wanted.__name__}, not {value!r:.60}")
        super().__setattr__(name, value)

    @overload
    def add(self, item: Light) -> Light: ...
    @overload
    def add(
        self, item: Mesh | SceneObject, material: Material | None = None, transform: Any = None, name: str = ""
    ) -> SceneObject: ...
    def add(self, item: Any, material: Material | None = None, transform: Any = None, name: str = "") -> Any:
        """Add a light, an object, or a mesh with its material and transform. Returns what was added."""
        if isinstance(item, Light):
            self.lights.append(item)
            return item
        self.objects.append(item if isinstance(item, SceneObject) else SceneObject(item, material, transform, name))
        return self.objects[-1]

    def world_points(self) -> Iterator[np.ndarray]:
        """Every vertex of every object in world space, as arrays of bounded size whose last axis is x, y, z."""
        placed: defaultdict[Mesh, list[np.ndarray]] = defaultdict(list)
        for item in self.objects:
            placed[item.mesh].append(item.transform)
        for mesh, matrices in placed.items():
            if not len(mesh.indices):
                continue
            transforms = np.array(matrices)
            step = max(1, _POINTS_AT_ONCE // len(mesh.positions))
            for start in range(0, len(transforms), step):
                some = transforms[start : start + step]
                yield np.swapaxes(some[:, :3, :3] @ mesh.positions.T + some[:, :3, 3:], 1, 2)

    def bounds(self) -> np.ndarray:
        """The lowest and highest corners of the box round all objects, 2×3. Zero for an empty scene."""
        corners = [(points.min((0, 1)), points.max((0, 1))) for points in self.world_points()]
        return np.array([np.min(corners, (0, 1)), np.max(corners, (0, 1))]) if corners else np.zeros((2, 3))

    def bounding_sphere(self) -> tuple[np.ndarray, float]:
        """The centre of `bounds`, and the distance from it to the farthest vertex (1 if there is none)."""
        center = self.bounds().mean(0)
        reach = max((((points - center) ** 2).sum(-1).max() for points in self.world_points()), default=0.0)
        return center, float(np.sqrt(reach)) or 1.0

    def __repr__(self) -> str:
        return f"Scene({len(self.objects)} objects, {len(self.lights)} lights)"
