"""`burnish render`: one picture, a turntable, or an animation."""

import argparse
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from burnish.cli.model_options import add_model_arguments
from burnish.cli.outputs import Output
from burnish.cli.picture_options import add_picture_arguments, picture_options
from burnish.cli.progress import Report, progress
from burnish.cli.shots import Shots, is_sequence
from burnish.errors import BurnishWarning
from burnish.gpu import open_device
from burnish.rendering import Frame, Renderer
from burnish.rendering.diagnosis import diagnose
from burnish.rendering.options import PASSES, Options

_ARRAYS = [name for name in PASSES if name != "annotations"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, help="a model (.glb, .gltf, .obj, .ply, .stl) or a patch (.toml)")
    parser.add_argument("-o", "--output", help=".png, .jpg, .webp, .exr or .npy (default: INPUT's name, .png)")
    parser.add_argument("--passes", metavar="A,B", help=f"also write these as OUTPUT.NAME.exr: {', '.join(_ARRAYS)}")
    parser.add_argument(
        "--pass-format", type=str.lower, choices=("exr", "png"), default="exr", help="of data passes (default: exr)"
    )
    parser.add_argument("--set", action="append", default=[], metavar="NODE.PIN=VALUE", help="override a patch's pin")
    parser.add_argument(
        "--seed", type=int, metavar="N", help="chooses traced noise, and a random patch's scene (default: 0)"
    )
    movie = parser.add_argument_group(
        "many frames (with --time A:B or --turntable, OUTPUT is .mp4, .webm, .webp, .gif, or numbered .png, .jpg, .exr)"
    )
    movie.add_argument("--turntable", type=int, metavar="N", help="go once round the model in N frames")
    movie.add_argument("--fps", type=float, metavar="N", help="frames a second (default: 25)")
    view = parser.add_argument_group("the camera (default: the patch's own, or one that shows everything)")
    view.add_argument("--eye", metavar="X,Y,Z", help="where it is")
    view.add_argument("--target", metavar="X,Y,Z", help="what it looks at (default: the scene's centre)")
    view.add_argument("--fov", type=float, metavar="DEG", help="the vertical field of view (default: 40)")
    view.add_argument("--camera", metavar="NAME|N", help="one of the file's own cameras")
    view.add_argument(
        "--aperture", type=float, metavar="D", help="the lens's diameter, which blurs what is not in focus"
    )
    view.add_argument("--focus", type=float, metavar="D", help="the distance that is sharp (default: the target's)")
    light = parser.add_argument_group("the light")
    light.add_argument("--env", metavar="FILE|NAME", help="a panorama, a bake, studio (default), sky, white or none")
    light.add_argument("--env-intensity", type=float, metavar="K", help="multiplies its radiance")
    light.add_argument("--env-rotation", type=float, metavar="DEG", help="turns it about +Y")
    light.add_argument(
        "--background", metavar="B", help="transparent (default), env, a colour such as #fff, or a photo"
    )
    light.add_argument("--background-blur", type=float, metavar="R", help="blurs an env background, from 0 to 1")
    light.add_argument("--ground", action="store_true", help="catch shadows on a transparent floor")
    light.add_argument("--ground-height", type=float, metavar="Y", help="that floor's (default: the lowest point's)")
    light.add_argument("--ground-strength", type=float, metavar="S", help="how dark its shadows are, from 0 to 1")
    add_picture_arguments(parser)
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    output = Output.of(
        arguments.output, arguments.input, arguments.passes, is_sequence(arguments), arguments.pass_format
    )
    options = picture_options(arguments) | {"passes": output.passes, "seed": arguments.seed or 0}
    with _opening_meanwhile(arguments.device):
        shots = Shots(arguments, Options.of(options).size)
    output.claim(shots.count)
    is_long = output.is_sequence or arguments.quality == "traced"
    with Renderer(arguments.device) as renderer, progress("Rendering") if is_long else nullcontext() as report:
        frames = _frames(renderer, shots, options | {"size": shots.size}, report or (lambda *_: None))
        written = output.write(frames, shots.count, shots.fps)
    print(f"Wrote {written} with {renderer.adapter}")


@contextmanager
def _opening_meanwhile(device: str | None) -> Iterator[None]:
    """Open the device on another thread. If that fails, `Renderer` tries again and says why.

    The block's warnings wait, because the standard error stream is shut off while drivers start.
    """
    held: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True) as held, ThreadPoolExecutor(1) as helper:
            helper.submit(open_device, device)
            yield
    finally:
        for each in held:
            warnings.showwarning(each.message, each.category, each.filename, each.lineno)


def _frames(renderer: Renderer, shots: Shots, options: dict[str, Any], report: Report) -> Iterator[Frame]:
    """A fault is named only if every frame has one: an animation may well begin in the dark."""
    done, fault = 0, None
    if options.get("quality") == "traced":
        options = options | {"progress": lambda part, whole: report(done + part / whole, shots.count)}
    for frame in renderer.render_frames(shots, **options):
        if "rgba" in frame.passes and (fault or not done):
            fault = diagnose(frame.rgba, shots.scene, options.get("exposure"))
        yield frame
        done += 1
        report(done, shots.count)
    if fault:
        warnings.warn(fault, BurnishWarning, stacklevel=2)
