"""`burnish dataset`: a folder of models in, training views out."""

import argparse

from burnish.cli.model_options import add_model_arguments, model_options, span_of
from burnish.cli.picture_options import add_picture_arguments, background_of, picture_options
from burnish.dataset import make_dataset
from burnish.dataset.conventions import CONVENTIONS
from burnish.rendering.options import PASSES

_RUN = ("workers", "device", "shard", "scheduler", "timeout", "contact_sheet")
_VIEWS = ("views", "cameras", "fov", "distance", "elevation", "azimuth", "framing", "orthographic", "ortho_height")
_MODELS = ("normalize", "frames", "seed")
_LIGHT = ("environment", "env_intensity", "env_rotation", "env_per", "ground")
_FILES = ("passes", "format", "image_format", "pass_format")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="a model, a patch, a folder, or a .txt list of them")
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the same command goes on in it")

    views = parser.add_argument_group("views (a RANGE is one number or LOW,HIGH)")
    views.add_argument("--views", type=int, metavar="N", help="for each model (default: 24)")
    views.add_argument("--cameras", metavar="orbit|sphere|random|axes|own|FILE.json", help="default: orbit")
    views.add_argument("--fov", metavar="RANGE", help="the vertical field of view in degrees (default: 40)")
    views.add_argument("--distance", metavar="RANGE", help="from the centre (default: any model fits the picture)")
    views.add_argument("--elevation", metavar="RANGE", help="in degrees (default: 15 for an orbit, else -90,90)")
    views.add_argument("--azimuth", type=float, metavar="DEG", help="of the first view; 0 is the front (default: 30)")
    views.add_argument(
        "--framing", metavar="cube|model|tight", help="fit any model (default), this one in all views, or in each"
    )
    views.add_argument("--orthographic", action="store_true", help="use orthographic cameras")
    views.add_argument("--ortho-height", metavar="RANGE", help="of what they see (default: by the framing)")
    views.add_argument("--no-normalize", dest="normalize", action="store_false", help="keep each model's own units")
    views.add_argument("--frames", type=int, metavar="N", help="4D: each view at N moments of --time A:B")
    views.add_argument("--seed", type=int, metavar="N", help="for random cameras and environments (default: 0)")

    light = parser.add_argument_group("the light")
    light.add_argument("--env", dest="environment", metavar="E", help="as for render, or a folder to draw from")
    light.add_argument("--env-intensity", metavar="RANGE", help="multiplies every environment")
    light.add_argument("--env-rotation", metavar="RANGE", help="turns every environment about +Y, in degrees")
    light.add_argument("--env-per", metavar="model|view", help="how often light is drawn (default: view with a RANGE)")
    light.add_argument("--background", metavar="B", help="transparent (default), env, a colour, or a photo")
    light.add_argument("--ground", action="store_true", help="catch each model's shadow on a transparent floor")
    add_picture_arguments(parser)

    files = parser.add_argument_group("files")
    files.add_argument("--passes", metavar="A,B", help=f"any of {', '.join(PASSES)} (default: rgba,depth)")
    files.add_argument("--format", metavar="|".join(CONVENTIONS), help="default: nerfstudio")
    files.add_argument("--image-format", metavar="png|jpg|webp|exr", help="of colour (default: png)")
    files.add_argument(
        "--pass-format", metavar="png|png8|exr", help="of data (default: png for depth and ids, else exr)"
    )
    files.add_argument("--contact-sheet", action="store_true", help="also write DIR/contact_sheet.png")

    run = parser.add_argument_group("running (--device also takes a list such as gpu:0,gpu:1, or all)")
    run.add_argument("--workers", type=int, metavar="N", help="processes (default: enough for this machine)")
    run.add_argument("--shard", metavar="I/N", help="take every Nth model; I counts from 0 or from 1")
    run.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    run.add_argument("--timeout", type=float, metavar="SECONDS", help="the time limit of one model (default: 600)")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    names = (*_RUN, *_VIEWS, *_MODELS, *_LIGHT, *_FILES)
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    given |= picture_options(arguments) | {"load_options": model_options(arguments)}
    given["time"] = span_of(arguments.time)  # one moment is among the load options
    if arguments.background is not None:
        given["background"] = background_of(arguments.background)
    summary = make_dataset(arguments.inputs, arguments.output, progress=True, **given)
    print(summary)
    return 1 if summary.failed else 0
