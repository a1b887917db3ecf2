"""Everything that decides what a dataset holds."""

import dataclasses
import hashlib
import inspect
import os
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from burnish.dataset.conventions import CONVENTIONS, NERF_DEPTHS, Z_UP_FROM_Y_UP, Conventions
from burnish.dataset.job import VERSION
from burnish.dataset.lenses import check_lenses, coefficients
from burnish.dataset.lighting import Lighting
from burnish.dataset.poses import read_poses
from burnish.dataset.ranges import checked_range, varies
from burnish.dataset.rigs import AXES, FIRST_AZIMUTH, FRAMINGS, MODEL_RADIUS, RIGS, Extent, Rig, fitted_distance
from burnish.errors import BurnishError, BurnishWarning, unknown
from burnish.files import PathLike
from burnish.images.encodings import DEEPEST, FLOWS
from burnish.loading import load
from burnish.parameters import Checked, Parameter, setting
from burnish.rendering.options import Options, checked_passes
from burnish.scene import Camera, Scene, Texture
from burnish.scene.camera import FOV, checked_size

IMAGE_FORMATS = ("png", "jpg", "jpeg", "webp", "exr")
PASS_FORMATS = ("png", "png8", "exr")

_DEFAULT_VIEWS = 24
_DEFAULT_SIDE = 512
_ORBIT_ELEVATION = 15.0
_MOST_PICTURES = 100_000_000
_NERF_MARGIN = 0.9  # between a camera's distance and the depths that NeRF samples: a little over MODEL_RADIUS
_RANGES = (
    FOV,
    Parameter("distance", "number", None, "", 0.001),
    Parameter("elevation", "number", None, "", -90, 90),
    Parameter("ortho_height", "number", None, "", 1e-30),
    Parameter("env_intensity", "number", None, "", 0),
    Parameter("env_rotation", "number", None),
)
_TIME = Parameter("time", "number", None)
_RIG_ONLY = ("distance", "elevation", "azimuth", "framing", "orthographic", "ortho_height")
_LOOK = ("shadows", "quality", "exposure", "tonemap", "gamma", "shading", "transparent_glass")
_TRACING = ("samples", "bounces", "denoise", "clamp", "time_limit")


@dataclass(eq=False)
class Settings(Checked):
    """The keyword settings of `make_dataset`, checked. Those in `_RANGES` become (low, high)."""

    views: int = setting("integer", None, "Views of each model.", 1, 1_000_000)
    size: Any = None
    cameras: Any = "orbit"  # a rig's name, `own`, a transforms.json, or a list of cameras
    fov: Any = FOV.default
    distance: Any = None
    elevation: Any = None
    azimuth: float | None = setting("number", None, "Of the first view, in degrees.")
    framing: str | None = setting("choice", None, "What fills each view.", choices=FRAMINGS)
    orthographic: bool = setting("bool", False, "Give the rig orthographic cameras.")
    ortho_height: Any = None
    normalize: bool = setting("bool", True, "Centre each model, and scale it to a longest side of 1.")
    time: Any = None
    frames: int | None = setting("integer", None, "Moments of the animation.", 1, 1_000_000)
    seed: int = setting("integer", 0, "For random cameras, light, scenes and traced noise.", 0)
    environment: PathLike | None = None
    env_intensity: Any = 1.0
    env_rotation: Any = 0.0
    env_per: str | None = setting("choice", None, "How often the light is drawn.", choices=("model", "view"))
    background: Any = None
    ground: Any = False
    passes: Any = ("rgba", "depth")
    format: str = setting("choice", "nerfstudio", "The layout of the files.", choices=tuple(CONVENTIONS))
    image_format: str = setting("choice", "png", "The file type of colour.", choices=IMAGE_FORMATS)
    pass_format: str | None = setting("choice", None, "The file type of data passes.", choices=PASS_FORMATS)
    load_options: dict[str, Any] = field(default_factory=dict)
    look: dict[str, Any] = field(default_factory=dict)  # the renderer's own options
    lighting: Lighting = field(init=False)
    given_cameras: list[Camera] | None = field(init=False, default=None)  # in a Y-up world, as the renderer's is
    version: int = field(init=False, default=VERSION)  # that of the dataset which is being added to

    def __post_init__(self) -> None:
        for parameter in _RANGES:
            setattr(self, parameter.name, checked_range(parameter, getattr(self, parameter.name)))
        self.passes = tuple(name for name in checked_passes(self.passes) if name != "rgba")  # colour is always written
        self.image_format = self.image_format.replace("jpeg", "jpg")
        self.background = None if self.background is None else Scene(background=self.background).background
        self.ground = Scene(ground=self.ground).ground
        self.load_options = _checked_load_options(self.load_options)
        self._check_time()
        options = Options.of(self.look)
        self.look = {name: getattr(options, name) for name in _LOOK + _TRACING * (options.quality == "traced")}
        self.lighting = Lighting.of(self.environment, self.env_intensity, self.env_rotation, self.env_per)
        if _is_given(self.cameras):
            self._take_cameras()
        else:
            self._complete_rig()
        self._check_that_the_files_can_hold_it()

    @property
    def conventions(self) -> Conventions:
        return CONVENTIONS[self.format]

    @property
    def is_z_up(self) -> bool:
        """Whether the files' world is. The scene is always rendered with Y up."""
        return self.conventions.is_z_up and self.version > 1

    @property
    def side(self) -> float:
        """The longest side of a normalised model: 1, unless a narrow lens would put it beyond NeRF's depths."""
        if not self._fits_nerf or self.framing:
            return 1.0
        return min(1.0, (NERF_DEPTHS[1] - _NERF_MARGIN) / float(fitted_distance(self.fov[0], self.size)))

    @property
    def _fits_nerf(self) -> bool:
        is_open = self.normalize and not (self.distance or self.given_cameras)
        return self.format == "nerf" and self.version > 1 and is_open

    @property
    def rig(self) -> Rig:
        kind = "orbit" if self.cameras == "own" else self.cameras
        rig = Rig(kind, self.views, self.fov, self.elevation, self.distance, self.azimuth or 0.0)
        changes: dict[str, Any] = {"framing": self.framing or "cube", "height": self.ortho_height}
        if self.azimuth is None and kind != "axes":
            changes["azimuth"] = FIRST_AZIMUTH
        if self.format == "nerf" and self.framing:
            changes["framing"] = "model"  # it holds one lens
        if self._fits_nerf:
            changes["nearest"] = NERF_DEPTHS[0] + _NERF_MARGIN
            changes["distance"] = (sum(NERF_DEPTHS) / 2,) * 2 if self.framing else None
        return dataclasses.replace(rig, is_orthographic=self.orthographic, **changes)

    def cameras_for(self, random: np.random.Generator, extent: Extent | None = None) -> list[Camera]:
        if not self.given_cameras:
            return self.rig.cameras(self.size, random, extent or Extent(side=self.side))
        if not self.is_z_up or isinstance(self.cameras, list):
            return self.given_cameras
        turned = (Z_UP_FROM_Y_UP.T @ camera.world_from_camera for camera in self.given_cameras)  # the file's is Z-up
        pairs = zip(self.given_cameras, turned, strict=True)
        return [dataclasses.replace(camera, world_from_camera=pose) for camera, pose in pairs]

    def render_options(self) -> dict[str, Any]:
        return self.look | {"size": self.size, "seed": self.seed % 2**32}

    def describe(self) -> dict[str, Any]:
        """Plain values that are equal for two runs only if they render the same. Files count by their content."""
        described = {each.name: getattr(self, each.name) for each in dataclasses.fields(self) if each.init}
        described |= described.pop("look") | self.lighting.describe()
        described["exposure"] = described["exposure"] or 0.0
        described["load_options"] = {name: value for name, value in self.load_options.items() if name != "root"}
        if model := described["shading"]:
            described["shading"] = (
                f"{model.name}:{_digest(f'{model.checksum}{model.text}'.encode())}" if model.path else model.name
            )
        if isinstance(self.background, Texture):
            described["background"] = f"photo:{_digest(self.background.pixels.tobytes())}"
        if self.given_cameras:
            numbers = [number for camera in self.given_cameras for number in _numbers_of(camera, self.size)]
            described["cameras"] = f"given:{_digest(np.array(numbers).tobytes())}"
        return described

    def warn_of_what_readers_cannot_use(self) -> None:
        if self.format == "nerfstudio" and self.image_format == "exr":
            message = "nerfstudio cannot open EXR colour; to train with it, use --image-format png"
            warnings.warn(message, BurnishWarning, stacklevel=3)
        (near, far), radius = self._distances(), MODEL_RADIUS * self.side
        is_inside = self.normalize and NERF_DEPTHS[0] <= near - radius and far + radius <= NERF_DEPTHS[1]
        if self.format == "nerf" and not is_inside:
            cure = "begin a new dataset" if self.version == 1 else "normalise the models, with a distance of 2.9 to 5.1"
            message = f"NeRF samples only depths 2 to 6, and parts of these models may lie outside; to fit, {cure}"
            warnings.warn(message, BurnishWarning, stacklevel=3)

    def _distances(self) -> tuple[float, float]:
        if not self.given_cameras:
            return self.rig.distances(self.size, self.side)
        lengths = np.linalg.norm([camera.eye for camera in self.given_cameras], axis=1)
        return float(lengths.min()), float(lengths.max())

    def _check_time(self) -> None:
        """One moment is a matter of loading; `time` is left for a span, whose end is None for the animation's."""
        if isinstance(self.time, tuple | list) and len(self.time) == 2 and self.time[1] is None:
            self.time = _TIME.check(self.time[0]), None
        else:
            self.time = checked_range(_TIME, self.time)
        if self.time and "time" in self.load_options:
            raise BurnishError("give the time once: as `time`, or in `load_options`")
        if varies(self.time) and not self.frames:
            raise BurnishError("a span of time needs --frames N, the number of moments in it")
        if self.frames and ("time" in self.load_options or (self.time and not varies(self.time))):
            raise BurnishError("--frames needs a span, as in --time 0:2, or no time at all for the whole animation")
        if self.time and not varies(self.time):
            self.load_options["time"], self.time = self.time[0], None

    def _complete_rig(self) -> None:
        kind = self.cameras = str(self.cameras).strip().lower()
        if kind not in (*RIGS, "own"):
            raise unknown("cameras", kind, [*RIGS, "own", "the path of a transforms.json"])
        if kind == "axes" and (self.elevation or (self.views or 0) > len(AXES)):
            raise BurnishError(f"the axes rig has {len(AXES)} views at most, and takes no elevation")
        self.framing = None if self.framing == "cube" else self.framing
        self.orthographic = self.orthographic or self.ortho_height is not None
        if self.framing and self.ortho_height:
            raise BurnishError("give either a framing or an ortho_height")
        self.views = self.views or (len(AXES) if kind == "axes" else _DEFAULT_VIEWS)
        self.size = checked_size(_DEFAULT_SIDE if self.size is None else self.size)
        self.elevation = self.elevation or ((_ORBIT_ELEVATION,) * 2 if kind in ("orbit", "own") else (-90.0, 90.0))

    def _take_cameras(self) -> None:
        is_file = isinstance(self.cameras, str | os.PathLike)
        origin = self.cameras if is_file else "the list"
        for name in [name for name in _RIG_ONLY if getattr(self, name)] + ["a range of fov"] * varies(self.fov):
            raise BurnishError(f"the cameras come from {origin}: leave out {name}")
        if is_file:
            size = checked_size(_DEFAULT_SIDE if self.size is None else self.size)
            cameras = read_poses(self.cameras, size, self.fov[0])
        else:
            cameras = self.cameras = _checked_cameras(self.cameras)
        if (self.views or 0) > len(cameras):
            raise BurnishError(f"{self.views} views were asked for, but {origin} has {len(cameras)}")
        self.views = self.views or len(cameras)
        self.size = checked_size((cameras[0].size or _DEFAULT_SIDE) if self.size is None else self.size)
        self.given_cameras = cameras[: self.views]

    def _check_that_the_files_can_hold_it(self) -> None:
        if (pictures := self.views * (self.frames or 1)) > _MOST_PICTURES:
            raise BurnishError(f"views × frames is {pictures:,}; the limit is {_MOST_PICTURES:,}")
        make = Camera.orthographic if self.orthographic else Camera.look_at
        check_lenses(self.format, self.given_cameras or [make((0, 0, 1), (0, 0, 0), f) for f in self.fov], self.size)
        if self.image_format not in self.conventions.image_formats:
            raise BurnishError(
                f"readers of the {self.format} format open {' or '.join(self.conventions.image_formats)}, "
                f"so it cannot hold {self.image_format}"
            )
        if self.format == "trellis" and not (self.normalize and self.size[0] == self.size[1]):
            raise BurnishError("the trellis format needs square pictures of normalised models")
        if "annotations" in self.passes and self.format not in ("bop", "coco"):
            raise BurnishError("annotations are written by the formats bop and coco")
        self.passes = tuple(name for name in self.passes if name != "annotations")
        if not set(FLOWS).isdisjoint(self.passes) and (self.frames or self.views) == 1:
            raise BurnishError("flow leads from one picture to the next, so it needs two or more frames or views")
        is_png_depth = "depth" in self.passes and self.pass_format != "exr" and self.format != "bop"
        if is_png_depth and self.normalize and (farthest := self._distances()[1]) + MODEL_RADIUS > DEEPEST:
            raise BurnishError(
                f"a camera is {farthest:.4g} from the model, but depth in 16-bit millimetres ends at {DEEPEST}. "
                "Come nearer, or use --pass-format exr"
            )


def checked_settings(given: dict[str, Any], *, has_random_patch: bool = False) -> Settings:
    """With the defaults of the format, and with a random patch's own cameras unless a rig is asked for."""
    own = [each.name for each in dataclasses.fields(Settings) if each.init and each.name != "look"]
    for name in given.keys() - {*own, *_LOOK, *_TRACING}:
        if name in inspect.signature(load).parameters:
            raise BurnishError(f"{name} says how a model is read, so it goes in load_options={{{name!r}: ...}}")
        raise unknown("dataset setting", name, [*own, *_LOOK, *_TRACING])
    given = {name: value for name, value in given.items() if value is not None}
    conventions = CONVENTIONS.get(str(given.get("format")).strip().lower(), Conventions())
    defaults = dict(conventions.defaults)
    if has_random_patch:
        defaults |= {} if any(map(given.get, ("fov", *_RIG_ONLY))) else {"cameras": "own"}
    elif not _is_given(given.get("cameras", "orbit")):
        defaults |= conventions.rig_defaults
        if given.get("framing") or given.get("normalize") is False:
            defaults.pop("distance", None)
        if str(given.get("cameras")).strip().lower() == "axes":
            defaults.pop("views", None)
    look = {name: given.pop(name) for name in _LOOK + _TRACING if name in given}
    return Settings(**defaults | given, look=look)


def _is_given(cameras: Any) -> bool:
    return not isinstance(cameras, str | os.PathLike) or str(cameras).lower().endswith(".json")


def _checked_cameras(value: Any) -> list[Camera]:
    cameras = list(value) if hasattr(value, "__iter__") else [value]
    if not cameras or not all(isinstance(camera, Camera) for camera in cameras):
        raise BurnishError(f"cameras must be a rig's name, a transforms.json or a list of bn.Camera, not {value!r:.60}")
    return cameras


def _numbers_of(camera: Camera, size: tuple[int, int]) -> list[float]:
    """A plain pinhole camera adds nothing to its pose and intrinsics, as in datasets of version 1."""
    more = camera.is_orthographic, camera.fisheye, camera.near, camera.far, camera.aperture, camera.focus
    extras = [float(value or 0) for value in (*more, *coefficients(camera).values())]
    return [*camera.world_from_camera.flat, *camera.intrinsics(size).flat, *(extras if any(extras) else ())]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _checked_load_options(options: dict[str, Any]) -> dict[str, Any]:
    allowed = list(inspect.signature(load).parameters.values())[1:]
    for name in options.keys() - {each.name for each in allowed}:
        raise unknown("load option", name, [each.name for each in allowed])
    return {each.name: options[each.name] for each in allowed if options.get(each.name, each.default) != each.default}
