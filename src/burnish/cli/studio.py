"""`burnish studio`."""

import argparse
import asyncio
import threading
import webbrowser
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from burnish.errors import BurnishError
from burnish.parameters import Parameter
from burnish.studio.folder import Folder, kind_of, openable

_PORT = Parameter("--port", "integer", 8642, "", 0, 65535)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", type=Path, help="a model, patch, HDRI, .wgsl file or folder")
    parser.add_argument(
        "--folder", "--root", type=Path, help="all that it may read and write (default: the input's folder)"
    )
    parser.add_argument("--port", type=int, default=_PORT.default, help="0 takes a free one (default: %(default)s)")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; any other needs the token")
    parser.add_argument("--token", help="the secret that a browser must bring (default: a new one, where needed)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--device", help="the adapter to render on; see `burnish doctor`")


def run(arguments: argparse.Namespace) -> None:
    if not all(map(find_spec, ("aiohttp", "matplotlib"))):
        raise BurnishError("the studio is an extra. Install it with: pip install 'burnish[studio]'")
    _PORT.check(arguments.port)
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(arguments, *_folder_and_file(arguments.input, arguments.folder)))


def _folder_and_file(given: Path | None, folder: Path | None) -> tuple[Folder, str | None]:
    if given is None or given.is_dir():
        return Folder(folder or given or "."), None
    if not given.is_file():
        raise BurnishError(f"cannot read {given}: no such file")
    if kind_of(given) is None:
        raise BurnishError(f"cannot open {given}: {openable()}")
    inside = Folder(folder or given.resolve().parent)
    return inside, inside.name(inside.path(given.resolve()))


async def _serve(arguments: argparse.Namespace, folder: Folder, file: str | None) -> None:
    from burnish.studio.server import serving

    options = {name: getattr(arguments, name) for name in ("host", "port", "token", "device")}
    async with serving(folder, file, **options) as address:
        print(f"The studio is at {address}\nIt works in {folder.root}. Ctrl+C stops it.", flush=True)
        if not arguments.no_browser:  # a text-mode browser would not return until it was closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        await asyncio.Event().wait()
