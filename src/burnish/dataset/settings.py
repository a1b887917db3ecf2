"""Everything that decides what a dataset holds."""

import dataclasses
import hashlib
import inspect
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from burnish.dataset.lighting import Lighting
from burnish.dataset.poses import read_poses
from burnish.dataset.rigs import MODEL_RADIUS, RIGS, Range, Rig
from burnish.errors import BurnishError, unknown
from burnish.files import PathLike
from burnish.loading import load
from burnish.parameters import Checked, Parameter, setting
from burnish.rendering.options import Options, checked_passes
from burnish.scene import Camera, Scene
from burnish.scene.camera import FOV, checked_size

FORMATS = ("nerfstudio", "nerf", "colmap", "webdataset")
IMAGE_FORMATS = ("png", "jpg", "jpeg", "webp", "exr")
DEEPEST = 65.535  # what 16 bits of millimetres hold

_DEFAULT_VIEWS = 24
_DEFAULT_SIDE = 512
_ORBIT_ELEVATION = 15.0
_DISTANCE = Parameter("distance", "number", None, "", 0.001)
_ELEVATION = Parameter("elevation", "number", None, "", -90, 90)
_LOOK = ("shadows", "quality", "exposure", "tonemap", "gamma", "shading")


@dataclass(eq=False)
class Settings(Checked):
    """The keyword settings of `make_dataset`, checked. `fov`, `distance` and `elevation` become ranges."""

    views: int = setting("integer", None, "Views of each model.", 1, 1_000_000)
    size: Any = None
    cameras: PathLike = "orbit"
    fov: Any = FOV.default
    distance: Any = None
    elevation: Any = None
    seed: int = setting("integer", 0, "For random cameras and environments.", 0)
    environment: PathLike | None = None
    env_intensity: float = setting("number", 1.0, "Multiplies the environment.", 0)
    env_rotation: float = setting("number", 0.0, "Turns the environment, in degrees.")
    background: Any = None
    ground: bool = setting("bool", False, "Catch shadows on an otherwise transparent floor.")
    passes: Any = ("rgba", "depth")
    format: str = setting("choice", "nerfstudio", "The layout of the files.", choices=FORMATS)
    image_format: str = setting("choice", "png", "The file type of colour.", choices=IMAGE_FORMATS)
    load_options: dict[str, Any] = field(default_factory=dict)
    look: dict[str, Any] = field(default_factory=dict)  # the renderer's own options
    lighting: Lighting = field(init=False)
    rig: Rig | list[Camera] = field(init=False)

    def __post_init__(self) -> None:
        self.fov, self.distance = _checked_range(FOV, self.fov), _checked_range(_DISTANCE, self.distance)
        self.elevation = _checked_range(_ELEVATION, self.elevation)
        self.passes = tuple(name for name in checked_passes(self.passes) if name != "rgba")  # colour is always written
        self.image_format = self.image_format.replace("jpeg", "jpg")
        self.background = None if self.background is None else Scene(background=self.background).background
        self.load_options = _checked_load_options(self.load_options)
        self.rig = self._given_cameras() if str(self.cameras).lower().endswith(".json") else self._rig()
        options = Options.of(self.look)
        self.look = {name: getattr(options, name) for name in _LOOK}
        self.lighting = Lighting.of(self.environment, self.env_intensity, self.env_rotation)
        self._check_that_the_files_can_hold_it()

    def cameras_for(self, random: np.random.Generator) -> list[Camera]:
        return self.rig.cameras(self.size, random) if isinstance(self.rig, Rig) else self.rig

    def render_options(self) -> dict[str, Any]:
        return self.look | {"size": self.size}

    def describe(self) -> dict[str, Any]:
        """Plain values that are equal for two runs only if they render the same. Files count by their content."""
        described = {each.name: getattr(self, each.name) for each in dataclasses.fields(self) if each.init}
        described |= described.pop("look")
        described["environment"] = self.lighting.describe()
        if model := described["shading"]:
            described["shading"] = (
                f"{model.name}:{_digest(f'{model.checksum}{model.text}'.encode())}" if model.path else model.name
            )
        if not isinstance(self.rig, Rig):
            numbers = [(*camera.world_from_camera.flat, *camera.intrinsics(self.size).flat) for camera in self.rig]
            described["cameras"] = f"given:{_digest(np.array(numbers).tobytes())}"
        return described

    def _rig(self) -> Rig:
        kind = self.cameras = str(self.cameras).strip().lower()
        if kind not in RIGS:
            raise unknown("cameras", kind, [*RIGS, "the path of a transforms.json"])
        self.views = self.views or _DEFAULT_VIEWS
        self.size = checked_size(_DEFAULT_SIDE if self.size is None else self.size)
        self.elevation = self.elevation or ((_ORBIT_ELEVATION,) * 2 if kind == "orbit" else (-90.0, 90.0))
        return Rig(kind, self.views, self.fov, self.elevation, self.distance)

    def _given_cameras(self) -> list[Camera]:
        if self.distance or self.elevation or self.fov[0] != self.fov[1]:
            raise BurnishError(
                f"the cameras come from {self.cameras}: leave out distance, elevation and a range of fov"
            )
        cameras = read_poses(self.cameras, checked_size(_DEFAULT_SIDE if self.size is None else self.size), self.fov[0])
        if (self.views or 0) > len(cameras):
            raise BurnishError(f"{self.views} views were asked for, but {self.cameras} has {len(cameras)}")
        self.views = self.views or len(cameras)
        self.size = checked_size(cameras[0].size if self.size is None else self.size)
        return cameras[: self.views]

    def _check_that_the_files_can_hold_it(self) -> None:
        if isinstance(self.rig, Rig):
            farthest, is_one_lens = self.rig.farthest(self.size), self.fov[0] == self.fov[1]
        else:
            farthest = max(float(np.linalg.norm(camera.eye)) for camera in self.rig)
            focal, (width, height) = self.rig[0].intrinsics(self.size)[0, 0], self.size
            centred = [[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]
            is_one_lens = all(np.allclose(camera.intrinsics(self.size), centred) for camera in self.rig)
        if "depth" in self.passes and farthest + MODEL_RADIUS > DEEPEST:
            raise BurnishError(
                f"a camera is {farthest:.4g} from the model, but depth in 16-bit millimetres ends at {DEEPEST}. "
                "Come nearer, or take the distance pass instead of depth"
            )
        if self.format == "nerf" and not is_one_lens:
            raise BurnishError(
                "the nerf format holds one field of view, centred and with square pixels, but these cameras' "
                "intrinsics vary or differ from that. Use nerfstudio, colmap or webdataset"
            )
        if self.format == "nerf" and self.image_format != "png":
            raise BurnishError(
                f"readers of the nerf format add .png to each path, so it cannot hold {self.image_format}"
            )


def checked_settings(given: dict[str, Any]) -> Settings:
    own = [each.name for each in dataclasses.fields(Settings) if each.init and each.name != "look"]
    for name in given.keys() - {*own, *_LOOK}:
        raise unknown("dataset setting", name, [*own, *_LOOK])
    given = {name: value for name, value in given.items() if value is not None}
    look = {name: given.pop(name) for name in _LOOK if name in given}
    return Settings(**given, look=look)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _checked_range(parameter: Parameter, value: Any) -> Range | None:
    """(low, high) from one number or two, or from text such as `30,60`, `30:60` or `30..60`."""
    if value is None:
        return None
    if isinstance(value, str):
        ends = [parameter.parse(part) for part in re.split(r"\s*(?:\.\.|[,:;]|(?<=\d)-)\s*|\s+", value.strip())]
    else:
        ends = [parameter.check(end) for end in (value if isinstance(value, tuple | list | np.ndarray) else [value])]
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise BurnishError(
            f"{parameter.name} must be one number, or the low and then the high of a range, not {value!r}"
        )
    return ends[0], ends[-1]


def _checked_load_options(options: dict[str, Any]) -> dict[str, Any]:
    allowed = list(inspect.signature(load).parameters.values())[1:]
    for name in options.keys() - {each.name for each in allowed}:
        raise unknown("load option", name, [each.name for each in allowed])
    return {each.name: options[each.name] for each in allowed if options.get(each.name, each.default) != each.default}
