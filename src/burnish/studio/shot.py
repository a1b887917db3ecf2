"""All that the Scene view's controls say about a picture."""

from typing import Annotated, Any, Self

import msgspec

from burnish.errors import BurnishError
from burnish.parameters import Vector
from burnish.scene import Camera
from burnish.studio.painter import Pace

Side = Annotated[int, msgspec.Meta(ge=1, le=16384)]


class Request(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """The options of a call for a picture."""

    size: tuple[Side, Side]
    pace: Pace = "resting"
    exposure: float = 0.0

    @classmethod
    def of(cls, options: dict[str, Any]) -> Self:
        try:
            return msgspec.convert(options, cls)
        except msgspec.ValidationError as error:
            raise BurnishError(f"cannot draw that: {error}") from None


class View(msgspec.Struct):
    eye: Vector
    target: Vector
    fov: float

    @property
    def camera(self) -> Camera:
        return Camera.look_at(self.eye, self.target, self.fov)


class Shot(Request, kw_only=True):
    """None leaves a setting as the scene has it."""

    dressed: bool = False  # with the materials that were changed by hand
    view: View | None = None
    environment: str | None = None  # a built-in name, `none`, or a file
    rotation: float | None = None
    intensity: float | None = None
    background: str | float | list[float] | None = None
    blur: float | None = None
    ground: bool | None = None
    tonemap: str = "neutral"
    shadows: bool = True
    shown: str = "rgba"  # the pass

    @property
    def options(self) -> dict[str, Any]:
        """Those of `Renderer.render`."""
        return {"exposure": self.exposure, "tonemap": self.tonemap, "shadows": self.shadows}

    @property
    def scene_settings(self) -> dict[str, Any]:
        return _given(background=self.background, background_blur=self.blur, ground=self.ground)

    @property
    def environment_settings(self) -> dict[str, Any]:
        return _given(rotation=self.rotation, intensity=self.intensity)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
