"""The background and the tone curve of one render. develop.wgsl applies them, for every integrator."""

from functools import lru_cache
from typing import Any

from burnish.gpu import Device
from burnish.ibl import ENVIRONMENT_PARTS
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.options import TONE_CURVES, Options
from burnish.scene import Texture
from burnish.shading.textures import device_images
from burnish.wgsl import Parts, Struct, constants

_FILM = Struct(
    "FilmSettings", color="vec4f", exposure="f32", gamma="f32", background_blur="f32", photo_is_encoded="u32"
)
_BACKGROUNDS: dict[str, Parts] = {
    "transparent": ("rendering/film/plain.wgsl",),
    "color": ("rendering/film/plain.wgsl",),
    "sky": (*ENVIRONMENT_PARTS, "rendering/film/sky.wgsl"),
    "photo": ("rendering/film/photo.wgsl",),
}


class Film:
    """`background` is `transparent`, `color`, `sky` or `photo`."""

    def __init__(self, scene: GpuScene, options: Options) -> None:
        device, (given, blur, own_exposure) = scene.device, scene.snapshot.film
        self.resources: dict[str, Any] = {}
        color: tuple[float, ...] = (0.0, 0.0, 0.0, 1.0)
        self.background, is_encoded = "color", False
        if isinstance(given, Texture):
            self.background, is_encoded, key = "photo", given.pixels.dtype.kind != "f", (id(given.pixels), False)
            self.resources["photo"] = device_images(device, scene.cache, {key: given.pixels})[key].view
            self.resources["photo_sampler"] = device.sampler(
                mag_filter="linear", min_filter="linear", mipmap_filter="linear"
            )
        elif given == "transparent":
            self.background, color = given, (0.0, 0.0, 0.0, 0.0)
        elif given != "env":
            color = (*given, 1.0)
        elif scene.lighting.environment is not None:
            self.background = "sky"
            self.resources |= scene.lighting.environment_light.background_resources()
        exposure = own_exposure if options.exposure is None else options.exposure
        self.resources["film"] = _uniform(device, color, 2.0**exposure, options.gamma or 1, blur, is_encoded)
        self.parts = _parts(self.background, options.tonemap, options.gamma is not None)


@lru_cache(16)
def _uniform(device: Device, *fields: Any) -> Any:
    return device.uniform(_FILM.pack(**dict(zip(_FILM.fields, fields, strict=True))))


@lru_cache
def _parts(background: str, tonemap: str, has_gamma: bool) -> Parts:
    curves = {f"TONE_{name.upper()}": name == tonemap for name in TONE_CURVES}
    switches = constants(HAS_GAMMA=has_gamma, HAS_BACKGROUND=background != "transparent", **curves)
    return switches, _FILM.wgsl, "rendering/film/develop.wgsl", *_BACKGROUNDS[background]
