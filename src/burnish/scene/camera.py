"""Cameras look down their own −Z, with +Y up."""

import math
from collections.abc import Sequence
from dataclasses import FrozenInstanceError, dataclass, fields
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.parameters import Parameter
from burnish.scene.arrays import finite_array, frozen
from burnish.scene.distortion import checked_coefficients, widest_angle
from burnish.scene.objects import warn_of_unknown

FOV = Parameter("fov", "number", 40.0, "The vertical field of view in degrees.", 0.001, 179)
_HEIGHT = Parameter("height", "number", 2.0, "The height of what an orthographic camera sees.", 1e-30)
APERTURE = Parameter("aperture", "number", 0.0, "The lens's diameter, in scene units. 0 keeps everything sharp.", 0)
FOCUS = Parameter("focus", "number", None, "The depth that is sharp, in scene units.", 1e-30)
_FISHEYE = Parameter("fisheye", "bool", False, "Whether `distortion` is that of OpenCV's fisheye model.")
_SIDE = Parameter("size", "integer", 512, "Pixels.", 1, 32768)
MOST_PIXELS = 1 << 28
_ROUNDING = 2e-3  # what a pose may be off by, as one typed with three decimals is
_OPENCV_AXES = np.diag([1.0, -1.0, -1.0, 1.0])


def checked_size(size: Any) -> tuple[int, int]:
    """(width, height) from one number or two."""
    sides = tuple(size) if isinstance(size, tuple | list | np.ndarray) else (size, size)
    if len(sides) != 2:
        raise BurnishError(f"size must be one number or (width, height), not {size!r}")
    width, height = _SIDE.check(sides[0]), _SIDE.check(sides[1])
    if width * height > MOST_PIXELS:
        raise BurnishError(f"size {width}×{height} is past the limit of {MOST_PIXELS:,} pixels (16384²)")
    return width, height


@dataclass(frozen=True, eq=False)
class Camera:
    """A pose and one of three lenses: a vertical `fov`, an orthographic `height`, or a matrix `k` for a `size`.

    `k` has pixel centres at +0.5. Without `near` and `far`, everything in front of the camera is seen.
    `distortion` goes with `k`, in OpenCV's order. A lens whose diameter `aperture` is above 0 is sharp only at the
    depth `focus`.
    """

    world_from_camera: np.ndarray
    fov: float | None = None
    height: float | None = None
    k: np.ndarray | None = None
    size: tuple[int, int] | None = None
    near: float | None = None
    far: float | None = None
    name: str = ""
    aperture: float = 0.0
    focus: float | None = None
    distortion: tuple[float, ...] | None = None
    fisheye: bool = False

    def __post_init__(self) -> None:
        pose = finite_array("a camera's pose", self.world_from_camera, (4, 4))
        if not _is_rigid(pose):
            raise BurnishError("a camera's pose must be a rotation and a translation, with no scale or mirror")
        object.__setattr__(self, "world_from_camera", pose)
        if sum(lens is not None for lens in (self.fov, self.height, self.k)) != 1:
            raise BurnishError("a camera needs exactly one of fov, height and k")
        for parameter in (FOV, _HEIGHT):
            if (value := getattr(self, parameter.name)) is not None:
                parameter.check(value)
        if self.k is not None:
            k = finite_array("K", self.k, (3, 3))
            if k[0, 0] <= 0 or k[1, 1] <= 0 or k[1, 0] or k[2].tolist() != [0, 0, 1]:
                raise BurnishError("K must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]] with positive fx and fy")
            object.__setattr__(self, "k", k)
            object.__setattr__(self, "size", checked_size(self.size))
        if not 0 <= (self.near or 0) < (math.inf if self.far is None else self.far):
            raise BurnishError(f"a camera needs 0 ≤ near < far, not near={self.near} and far={self.far}")
        if self.aperture != 0 or self.focus is not None:
            self._check_focus()
        if self.distortion is not None or self.fisheye is not False:
            self._check_distortion()

    def _check_focus(self) -> None:
        self.__dict__["aperture"] = APERTURE.check(self.aperture)
        if self.focus is not None:
            self.__dict__["focus"] = FOCUS.check(self.focus)
        if self.aperture and self.is_orthographic:
            raise BurnishError("an orthographic camera has no depth of field, so its aperture must be 0")
        if self.aperture and self.focus is None:
            raise BurnishError("a camera with an aperture needs a focus: the depth that is sharp")

    def _check_distortion(self) -> None:
        fisheye = _FISHEYE.check(self.fisheye)
        self.__dict__.update(fisheye=fisheye, distortion=checked_coefficients(self.distortion, fisheye))
        if self.distortion is not None:
            if self.k is None or self.size is None:
                raise BurnishError("distortion needs a camera with a matrix K: use Camera.from_opencv")
            widest_angle(self.k, self.size, self.distortion, fisheye)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickling and copying would make the arrays writable."""
        self.__dict__.update({name: frozen(v) if isinstance(v, np.ndarray) else v for name, v in state.items()})

    @classmethod
    def look_at(
        cls,
        eye: Any,
        target: Any = (0, 0, 0),
        fov: float = 40.0,
        *,
        up: Any = None,
        aperture: float = 0.0,
        focus: float | None = None,
    ) -> "Camera":
        """With an `aperture` and no `focus`, the target is sharp."""
        pose = _aimed(eye, target, up)
        if cls is Camera and aperture == 0 and focus is None and fov is not None:
            # The pose is rigid as it was made, and checking it again would take longer than making it.
            FOV.check(fov)
            camera = object.__new__(cls)
            vars(camera).update(_DEFAULTS, world_from_camera=pose, fov=fov)
            return camera
        if focus is None and aperture != 0:
            focus = math.dist(_point("eye", eye), _point("target", target))
        return cls(pose, fov=fov, aperture=aperture, focus=focus)

    @classmethod
    def orthographic(cls, eye: Any, target: Any = (0, 0, 0), height: float = 2.0, *, up: Any = None) -> "Camera":
        return cls(_aimed(eye, target, up), height=height)

    @classmethod
    def from_opencv(
        cls,
        K: Any,
        world_to_camera: Any,
        size: Any,
        distortion: Any = None,
        *,
        fisheye: bool = False,
        aperture: float = 0.0,
        focus: float | None = None,
    ) -> "Camera":
        """From OpenCV's conventions: x right, y down, z forward, and pixel centres on integers.

        `distortion` is k1, k2, p1, p2[, k3[, k4, k5, k6]], or with `fisheye` the k1 to k4 of `cv2.fisheye`.
        """
        extrinsics = np.eye(4)
        given = finite_array("world_to_camera", world_to_camera, (4, 4), (3, 4))
        extrinsics[: len(given)] = given
        if abs(np.linalg.det(extrinsics)) < 1e-6:
            raise BurnishError("world_to_camera must be a rotation and a translation, but it is singular")
        k = finite_array("K", K, (3, 3)) + np.array([[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]])
        pose = np.linalg.inv(extrinsics) @ _OPENCV_AXES
        return cls(pose, k=k, size=size, distortion=distortion, fisheye=fisheye, aperture=aperture, focus=focus)

    @property
    def eye(self) -> np.ndarray:
        return self.world_from_camera[:3, 3]

    @property
    def is_orthographic(self) -> bool:
        return self.height is not None

    def intrinsics(self, size: Any) -> np.ndarray:
        """The 3×3 matrix from (x right, y down, 1) to pixels with centres at +0.5, for a picture of this size.

        x and y are per unit of depth, or in scene units for an orthographic camera.
        """
        width, height = checked_size(size)
        if self.k is not None and self.size is not None:
            return np.diag([width / self.size[0], height / self.size[1], 1.0]) @ self.k
        focal = height / (self.height or 2 * math.tan(math.radians(self.fov or 0) / 2))
        return np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])


_DEFAULTS = {field.name: field.default for field in fields(Camera)}


def _set_attribute(camera: Camera, name: str, value: Any) -> None:
    if name in Camera.__dataclass_fields__ or hasattr(Camera, name):
        raise FrozenInstanceError(f"a camera never changes; make another with dataclasses.replace(camera, {name}=…)")
    warn_of_unknown("camera", name, tuple(Camera.__dataclass_fields__))
    camera.__dict__[name] = value


Camera.__setattr__ = _set_attribute  # type: ignore[assignment, method-assign]  # a frozen dataclass may not define it


# Plain floats below: NumPy's calls on three numbers would take longer than a GPU takes to render the view.


def _aimed(eye: Any, target: Any, up: Any) -> np.ndarray:
    (x, y, z), (to_x, to_y, to_z) = _point("eye", eye), _point("target", target)
    distance = math.hypot(x - to_x, y - to_y, z - to_z)
    if not distance:
        raise BurnishError(f"the camera's eye and target are the same point, {x, y, z}")
    if distance == math.inf:
        raise BurnishError("the camera's eye and target are too far apart")
    back = (x - to_x) / distance, (y - to_y) / distance, (z - to_z) / distance
    if up is None:  # straight up or down, +Y says nothing: keep +X to the right
        upward = [0, 1, 0] if math.hypot(back[0], back[2]) > 1e-6 else [0, 0, -back[1]]
    else:
        upward = _point("up", up)
    across = _cross(upward, back)
    if (length := math.hypot(*across)) <= 1e-7 * math.hypot(*upward):
        raise BurnishError(f"the camera's up, {tuple(upward)}, is zero or along its line of sight")
    if not length < math.inf:
        raise BurnishError(f"the camera's up, {tuple(upward)}, is too long")
    right = across[0] / length, across[1] / length, across[2] / length
    top = _cross(back, right)
    rows = (right[0], top[0], back[0], x), (right[1], top[1], back[1], y), (right[2], top[2], back[2], z)
    return frozen(np.array((*rows, (0.0, 0.0, 0.0, 1.0))))


def _point(name: str, value: Any) -> list[float]:
    parts = value.tolist() if isinstance(value, np.ndarray) else value
    if type(parts) in (list, tuple) and len(parts) == 3:
        x, y, z = parts
        if type(x) is type(y) is type(z) is float and math.isfinite(x + y + z):
            return [x, y, z]
    return finite_array(name, value, (3,)).tolist()


def _cross(a: Sequence[float], b: Sequence[float]) -> tuple[float, float, float]:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _is_rigid(pose: np.ndarray) -> bool:
    x, y, z = pose[:3, :3].tolist()
    errors = math.dist(_cross(x, y), z), *(abs(math.hypot(*row) - 1) for row in (x, y, z))
    is_square = abs(x[0] * y[0] + x[1] * y[1] + x[2] * y[2]) < _ROUNDING
    return is_square and max(errors) < _ROUNDING and math.dist(pose[3].tolist(), (0, 0, 0, 1)) < _ROUNDING
