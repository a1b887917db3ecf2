"""The `burnish` command. Each subcommand is a module with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from burnish import __version__
from burnish.errors import BurnishError
from burnish.overwriting import forget_files

COMMANDS = {
    "demo": "render a built-in scene",
    "render": "render a model or a patch to a picture",
    "info": "say what a model file holds",
    "dataset": "render many views of many models, for training",
    "bake": "bake image-based lighting for an engine",
    "brdf": "evaluate, check, plot and fit shading models",
    "studio": "see and tweak scenes, patches and BRDFs in the browser",
    "doctor": "list the adapters and try a render",
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # `--eye -1,2,3` is a value, not a flag

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}\nSee `{self.prog} --help`.\n")


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = _Parser(prog="burnish", description="A physically based renderer: headless, measured and fast.")
    parser.add_argument("--version", action="version", version=f"burnish {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        if name == chosen:  # the others' imports would slow every start
            module = import_module(f"burnish.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"warning: {message}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe's code page lacks α and χ
    forget_files()
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            arguments = _parser(words[0]).parse_args(words)
            status = arguments.run(arguments) or 0
            print(end="", flush=True)  # so that a closed pipe shows here
            return status
        except BurnishError as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
        except BrokenPipeError:  # as after `| head`. Python flushes again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except KeyboardInterrupt:
            print("interrupted", file=sys.stderr)
            return 130
