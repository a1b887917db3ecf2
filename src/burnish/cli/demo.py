"""`burnish demo`: a picture of the built-in scene."""

import argparse
from contextlib import nullcontext
from pathlib import Path

from burnish.cli.picture_options import add_picture_arguments, picture_options
from burnish.cli.progress import progress
from burnish.demo import demo_scene
from burnish.overwriting import default_output
from burnish.rendering import Renderer
from burnish.rendering.frame import pass_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, help=".png, .jpg, .webp or .exr (demo.png)")
    add_picture_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    options = picture_options(arguments)
    output = arguments.output or default_output(Path("demo.png"))
    options["passes"] = [pass_for(output)]
    with Renderer(arguments.device) as renderer:
        with progress("Tracing") if arguments.quality == "traced" else nullcontext() as report:
            renderer.render(demo_scene(), progress=report, **options).save(output)
        print(f"Wrote {output} with {renderer.adapter}")
