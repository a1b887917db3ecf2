"""`burnish render`: one picture, or a turntable."""

import argparse
import dataclasses
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from burnish.cli.model_options import add_model_arguments, model_options
from burnish.cli.picture_options import add_picture_arguments, background_of, picture_options
from burnish.errors import BurnishError, unknown
from burnish.loading import load
from burnish.parameters import Parameter
from burnish.rendering import Frame, Renderer
from burnish.rendering.frame import pass_for
from burnish.rendering.options import PASSES, Options, checked_passes
from burnish.rendering.stream import DEFAULT_SIZE
from burnish.scene import Camera, Environment, Scene, frame_scene
from burnish.scene.camera import FOV
from burnish.scene.framing import orbit, turned

_TURNS = Parameter("--turntable", "integer", None, low=1, high=3600)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, help="a model (.glb, .gltf, .obj, .ply, .stl) or a patch (.toml)")
    parser.add_argument(
        "-o", "--output", type=Path, help=".png, .jpg, .webp, .exr or .npy (default: INPUT's name, .png)"
    )
    parser.add_argument("--passes", metavar="A,B", help=f"also write these as OUTPUT.NAME.exr: {', '.join(PASSES)}")
    parser.add_argument("--turntable", type=int, metavar="N", help="write N views round the model to a .webp or .gif")
    parser.add_argument("--set", action="append", default=[], metavar="NODE.PIN=VALUE", help="override a patch's pin")
    view = parser.add_argument_group("the camera (default: the patch's own, or one that shows everything)")
    view.add_argument("--eye", metavar="X,Y,Z", help="where it is")
    view.add_argument("--target", metavar="X,Y,Z", help="what it looks at (default: the scene's centre)")
    view.add_argument("--fov", type=float, metavar="DEG", help="the vertical field of view (default: 40)")
    view.add_argument("--camera", metavar="NAME|N", help="one of the file's own cameras")
    light = parser.add_argument_group("the light")
    light.add_argument("--env", metavar="FILE|NAME", help="a panorama, a bake, studio (default), sky, white or none")
    light.add_argument("--env-intensity", type=float, metavar="K", help="multiplies its radiance")
    light.add_argument("--env-rotation", type=float, metavar="DEG", help="turns it about +Y")
    light.add_argument("--background", metavar="B", help="transparent (default), env, or a colour such as #ffffff")
    light.add_argument("--background-blur", type=float, metavar="R", help="blurs an env background, from 0 to 1")
    light.add_argument("--ground", action="store_true", help="catch shadows on a transparent floor")
    add_picture_arguments(parser)
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output or Path(arguments.input.stem + (".webp" if arguments.turntable else ".png"))
    main_pass = "rgba" if arguments.turntable is not None else pass_for(output)
    extra = [name for name in checked_passes(arguments.passes or main_pass) if name != main_pass]
    options = picture_options(arguments) | {"passes": [main_pass, *extra]}
    size = Options.of(options).size or DEFAULT_SIZE
    scene = _scene(arguments)
    camera = _camera(arguments, scene, size)
    with Renderer(arguments.device) as renderer:
        if arguments.turntable is None:
            frame = renderer.render(scene, camera or frame_scene(scene, size, fov=_fov(arguments)), **options)
            frame.save(output)
            for name in extra:
                frame.save(output.with_suffix(f".{name}{'.png' if name == 'rgba' else '.exr'}"), name)
        elif extra:
            raise BurnishError("--turntable writes colour only; `burnish dataset` writes other passes for many views")
        else:
            count = _TURNS.check(arguments.turntable)
            cameras = turned(camera, scene, count) if camera else orbit(scene, count, fov=_fov(arguments), size=size)
            _write_turntable(output, renderer.render_views(scene, cameras, **options), count)
        print(f"Wrote {output} with {renderer.adapter}")


def _scene(arguments: argparse.Namespace) -> Scene:
    is_patch = arguments.input.suffix.lower() == ".toml"
    name = arguments.env or (None if is_patch else "studio")
    environment = None if name is None or name.strip().lower() == "none" else Environment.load(name)
    scene = load(arguments.input, overrides=dict(map(_override, arguments.set)), **model_options(arguments))
    if name is not None:
        scene.environment = environment
    changes = {"intensity": arguments.env_intensity, "rotation": arguments.env_rotation}
    for setting, value in changes.items():
        if value is not None and scene.environment is not None:
            setattr(scene.environment, setting, value)
    if arguments.background is not None:
        scene.background = background_of(arguments.background)
    if arguments.background_blur is not None:
        scene.background_blur = arguments.background_blur
    scene.ground = scene.ground or arguments.ground
    return scene


def _override(text: str) -> tuple[str, str]:
    pin, equals, value = text.partition("=")
    if not equals:
        raise BurnishError(f"--set takes NODE.PIN=VALUE, not {text!r}")
    return pin.strip(), value.strip()


def _fov(arguments: argparse.Namespace) -> float:
    return FOV.default if arguments.fov is None else FOV.check(arguments.fov)


def _camera(arguments: argparse.Namespace, scene: Scene, size: tuple[int, int]) -> Camera | None:
    """The camera that the flags or the scene ask for, or None to frame the scene."""
    eye, target = (_point(flag, getattr(arguments, flag)) for flag in ("eye", "target"))
    if arguments.camera is not None and (eye or target):
        raise BurnishError("give either --camera, or --eye and --target")
    if eye is not None:
        return Camera.look_at(eye, target or scene.bounds().mean(0), _fov(arguments))
    if target is not None:
        return frame_scene(scene, size, fov=_fov(arguments), target=target)
    camera = scene.camera if arguments.camera is None else _file_camera(scene, arguments.camera)
    if camera is None or arguments.fov is None:
        return camera
    return dataclasses.replace(camera, fov=arguments.fov, height=None, k=None)


def _point(flag: str, text: str | None) -> Any:
    if text is not None and len(re.findall(r"[^,;\s]+", text)) != 3:
        raise BurnishError(f"--{flag} must be three numbers, as in 0,1,3, not {text!r}")
    return None if text is None else Parameter(f"--{flag}", "vector", None).parse(text)


def _file_camera(scene: Scene, wanted: str) -> Camera:
    by_name = {str(index): camera for index, camera in enumerate(scene.cameras)}
    by_name |= {camera.name: camera for camera in reversed(scene.cameras) if camera.name}
    if wanted not in by_name:
        raise unknown("camera", wanted, by_name)
    return by_name[wanted]


def _write_turntable(output: Path, frames: Iterable[Frame], count: int) -> None:
    from rich.console import Console
    from rich.progress import track

    from burnish.images.animation import write_animation

    console = Console(stderr=True)
    shown = track(frames, "Rendering", count, console=console, transient=True, disable=not console.is_terminal)
    pictures: Iterator[np.ndarray] = (frame.rgba for frame in shown)
    write_animation(output, pictures)
