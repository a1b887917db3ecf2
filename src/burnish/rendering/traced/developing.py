"""Put a traced picture through the film, as the rasteriser does with its own."""

from functools import lru_cache

import numpy as np

from burnish.color import linear_from_srgb
from burnish.gpu import Device, Kernel
from burnish.rendering.film import Film
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.lens import lens_parts, pack_lenses
from burnish.rendering.options import Options
from burnish.scene import Camera, Texture
from burnish.wgsl import Parts, Struct, assemble

_STRIP = Struct("Strip", size="vec2u", first_pixel="u32", pixels="u32", sky_samples="u32")
_PIXELS_AT_ONCE = 1 << 20
_SHARP_SKY_SAMPLES, _BLURRED_SKY_SAMPLES = 4, 256


def developed(
    light: np.ndarray, scene: GpuScene, camera: Camera, options: Options, samples: int
) -> dict[str, np.ndarray]:
    """`rgba` and `radiance`, if they are wanted, from H×W×4 light with premultiplied alpha."""
    device, film = scene.device, Film(scene, options)
    made = {"rgba": np.empty(light.shape, np.uint8)} if "rgba" in options.passes else {}
    if "radiance" in options.passes and film.background != "transparent":
        made["radiance"] = np.empty_like(light)
    sky_samples = min(samples, _BLURRED_SKY_SAMPLES if camera.aperture else _SHARP_SKY_SAMPLES)
    sky_samples *= film.background == "sky"
    lens = device.uniform(pack_lenses([camera], (light.shape[1], light.shape[0]), scene.origin))
    step, flat = _PIXELS_AT_ONCE // (sky_samples // 16 + 1), light.reshape(-1, 4)
    for first in range(0, len(flat) if made else 0, step):
        pixels = flat[first : first + step]
        strip = _STRIP.pack(size=light.shape[1::-1], first_pixel=first, pixels=len(pixels), sky_samples=sky_samples)
        own = {
            "radiance": device.buffer(pixels),
            "rgba": device.buffer(4 * len(pixels)),
            "strip": device.uniform(strip),
        }
        kernel = _kernel(device, film.parts, camera.distortion is not None)
        device.run(kernel, len(pixels), {**film.resources, "view_lens": lens, **own})
        for name, array in made.items():
            array.reshape(-1)[4 * first : 4 * (first + step)] = device.read(own[name], array.dtype, pixels.size)
    return {"radiance": light, **made}


@lru_cache(32)
def _kernel(device: Device, film: Parts, may_distort: bool) -> Kernel:
    return device.kernel(assemble(*film, *lens_parts(may_distort), _STRIP.wgsl, "rendering/traced/developing.wgsl"))


def background_through_glass(scene: GpuScene, options: Options) -> tuple[float, ...] | None:
    """The background's mean colour and its alpha, or None if glass shows the environment in its place."""
    background = scene.snapshot.film[0]
    if isinstance(background, str):
        return (0, 0, 0, 0) if options.transparent_glass and background == "transparent" else None
    if isinstance(background, Texture):
        some = background.pixels[::8, ::8, : 3 if background.pixels.shape[2] > 2 else 1]
        linear = some if some.dtype.kind == "f" else linear_from_srgb(some / np.iinfo(some.dtype).max)
        background = np.broadcast_to(linear.mean((0, 1)), 3)
    return *background, 1
