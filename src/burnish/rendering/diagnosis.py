"""Tell a picture that is empty, nearly all black or burnt out, and name the likely cure."""

import math

import numpy as np

from burnish.color import srgb_from_linear
from burnish.scene import Light, Scene

_SAMPLES_A_SIDE = (16, 128)  # a first look, and a closer one for a model that the first all but missed
_ENOUGH_SAMPLES = 16
_BLACK, _MOSTLY_BLACK = 12, 0.9  # a level, and the share of the model that lies under it
_WHITE, _MUCH_WHITE = 235, 0.2
_TOO_BRIGHT = 8.0  # the radiance of a white surface; under this, what is white was meant to be


def diagnose(rgba: np.ndarray, scene: Scene, exposure: float | None = None) -> str | None:
    """What is wrong with a uint8 H×W×4 picture of `scene`, or None. `exposure` is the render's, if it was given one."""
    stops = scene.exposure if exposure is None else exposure
    for side in _SAMPLES_A_SIDE:
        step = max(1, min(rgba.shape[:2]) // side)
        red, green, blue = _model_pixels(rgba[step // 2 :: step, step // 2 :: step], scene).T
        if len(red) >= _ENOUGH_SAMPLES or step == 1:
            break
    if not len(red):
        return _why_empty(rgba, scene)
    if np.count_nonzero(np.maximum(np.maximum(red, green), blue) < _BLACK) >= _MOSTLY_BLACK * len(red):
        return f"the picture is nearly all black: {_why_black(scene, stops)}"
    if np.count_nonzero(np.minimum(np.minimum(red, green), blue) > _WHITE) >= _MUCH_WHITE * len(red):
        return _why_white(scene, stops)
    return None


def _model_pixels(pixels: np.ndarray, scene: Scene) -> np.ndarray:
    """N×3 colours that are not the background's, as far as the picture can tell."""
    if isinstance(scene.background, tuple):
        level = np.rint(srgb_from_linear(scene.background) * 255).astype(np.int16)
        return pixels[(np.abs(pixels[..., :3] - level) > 1).any(-1), :3]
    return pixels[pixels[..., 3] == 255, :3]


def _why_empty(rgba: np.ndarray, scene: Scene) -> str | None:
    if not any(item.shown for item in scene.objects):
        return "the picture is empty: the scene has no visible object"
    if isinstance(scene.background, tuple):
        if len(_model_pixels(rgba, scene)):
            return None
        if max(scene.background) == 0 and _white_radiance(scene) == 0:
            return f"the picture is all black: {_why_black(scene, 0)}"
    elif rgba[..., 3].any():
        return None
    return (
        "the picture is empty: the camera may look past the model (leave it out to frame everything), "
        "or see only the backs of its faces (double_sided=True draws them)"
    )


def _why_black(scene: Scene, stops: float) -> str:
    radiance = _white_radiance(scene)
    if not radiance and not scene.lights:
        return "nothing lights the scene; give it an environment (--env studio, or bn.Environment.load('studio'))"
    if scene.lights and scene.environment is None:
        return (
            "only the scene's own lamps light it, and they miss this side or are too weak; "
            "leave them out (--no-lights, or lights=False), or add an environment (--env studio)"
        )
    if 0 < radiance * 2**stops < 0.1:
        return f"its light is too weak; try {_exposure_for(radiance)}"
    return "its materials may be black, or the light may not reach it (is the camera inside the model?)"


def _why_white(scene: Scene, stops: float) -> str | None:
    radiance = _white_radiance(scene)
    if radiance * 2**stops < _TOO_BRIGHT:
        return None
    other = ", or leave out the file's lamps (--no-lights, or lights=False)" if scene.lights else ""
    return f"the picture is burnt out; try {_exposure_for(radiance)}{other}"


def _exposure_for(radiance: float) -> str:
    stops = round(-math.log2(radiance))
    return f"--exposure {stops} (exposure={stops})"


def _white_radiance(scene: Scene) -> float:
    """Roughly what a white matte surface amid the objects would show, unshadowed and facing every lamp."""
    total = 0.0
    if (sky := scene.environment) is not None:
        step = max(1, len(sky.pixels) // 16)
        total = sky.intensity * float(sky.pixels[::step, ::step].mean())
    some = [item for item in scene.objects[:: max(1, len(scene.objects) // 8)] if len(item.mesh.positions)]
    if not scene.lights or not some:
        return total
    points = [item.mesh.positions[:: max(1, len(item.mesh.positions) // 16)].mean(0) for item in some]
    center = np.mean([item.transform[:3] @ (*point, 1) for item, point in zip(some, points, strict=True)], axis=0)
    return total + sum(_irradiance(light, center) for light in scene.lights) / math.pi


def _irradiance(light: Light, point: np.ndarray) -> float:
    settings = vars(light)
    if "sky" in settings:
        return math.pi * settings["intensity"] * max(settings["sky"])
    strength = settings["intensity"] * max(settings["color"])
    if "position" not in settings:
        return strength
    area = math.prod(settings.get("size", ()))
    squared_distance = math.dist(settings["position"], point) ** 2
    return strength * area / max(squared_distance, area / math.pi if "size" in settings else 1e-6)
