"""All that the Scene view's controls say about a picture."""

from typing import Annotated, Any, Literal, Self, TypeVar

import msgspec

from burnish.errors import BurnishError
from burnish.parameters import Vector
from burnish.scene import Camera

Side = Annotated[int, msgspec.Meta(ge=1, le=16384)]
Size = tuple[int, int]
Pace = Literal["moving", "held", "resting"]  # only a moving picture may be smaller than was asked
Wanted = TypeVar("Wanted")


def converted(sent: Any, wanted: type[Wanted], failure: str) -> Wanted:
    """What the page sent, checked."""
    try:
        return msgspec.convert(sent, wanted)
    except msgspec.ValidationError as error:
        raise BurnishError(f"{failure}: {error}") from None


class Request(msgspec.Struct, kw_only=True, forbid_unknown_fields=True, frozen=True):
    """The options of a call for a picture."""

    size: tuple[Side, Side]
    pace: Pace = "resting"
    exposure: float | None = None

    @classmethod
    def of(cls, options: dict[str, Any]) -> Self:
        return converted(options, cls, "cannot draw that")


class View(msgspec.Struct, frozen=True, omit_defaults=True):
    eye: Vector
    target: Vector
    fov: float
    height: float | None = None  # makes it orthographic

    @property
    def camera(self) -> Camera:
        if self.height is None:
            return Camera.look_at(self.eye, self.target, self.fov)
        return Camera.orthographic(self.eye, self.target, self.height)


class Settings(Request, kw_only=True, frozen=True):
    """None leaves a setting as the scene has it."""

    dressed: bool = False  # with the overrides: what was changed by hand
    view: View | None = None
    camera: Annotated[int, msgspec.Meta(ge=0)] | None = None  # one of the scene's, unless there is a `view`
    animation: str | None = None
    time: float = 0.0
    environment: str | None = None  # a built-in name, `none`, or a file
    rotation: float | None = None
    intensity: float | None = None
    background: str | float | Vector | None = None
    blur: float | None = None
    ground: bool | None = None
    ground_height: float | None = None
    tonemap: str = "neutral"
    shadows: bool = True
    samples: int | None = None  # paths for each pixel; None does not trace
    denoise: bool = False
    shown: str = "rgba"  # the pass

    @property
    def options(self) -> dict[str, Any]:
        """Those of `Renderer.render`."""
        options = _given(exposure=self.exposure, tonemap=self.tonemap, shadows=self.shadows)
        if self.samples is not None and self.pace != "moving":
            options |= {"quality": "traced", "samples": self.samples, "denoise": self.denoise}
        return options

    @property
    def surroundings(self) -> "Settings":
        """Only what changes the scene round the objects."""
        names = ("rotation", "intensity", "background", "blur", "ground", "ground_height")
        return Settings(size=(1, 1), **{name: getattr(self, name) for name in names})

    @property
    def scene_settings(self) -> dict[str, Any]:
        return _given(background=self.background, background_blur=self.blur, ground=self.ground)

    @property
    def environment_settings(self) -> dict[str, Any]:
        return _given(rotation=self.rotation, intensity=self.intensity)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
