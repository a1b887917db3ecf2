"""Dropped files. Each drop gets a new folder under `uploads`, so a model keeps its textures and nothing is replaced."""

from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from aiohttp import BodyPartReader, web

from burnish.errors import BurnishError
from burnish.studio.folder import KINDS, Folder, kind_of, openable

MOST_BYTES = 1 << 30
_MOST_FILES = 2000
_CHUNK = 1 << 20


async def receive(request: web.Request, folder: Folder) -> web.Response:
    """Store a multipart form whose field names are percent-encoded paths, and answer with the file to open."""
    if request.content_length is None:
        raise web.HTTPLengthRequired(text="An upload must state its length.")
    if request.content_length > MOST_BYTES:
        message = f"A drop may hold {MOST_BYTES >> 20} MiB. Copy larger files into the studio's folder."
        raise web.HTTPRequestEntityTooLarge(MOST_BYTES, request.content_length, text=message)
    if request.content_type != "multipart/form-data":
        raise web.HTTPUnsupportedMediaType(text="An upload must be a multipart form.")
    try:
        folder = Folder(folder.path(request.query.get("under", ".")))  # a patch reads only under its own folder
        with TemporaryDirectory(prefix=".upload-", dir=folder.root) as scratch:
            staged = Path(scratch, "files")
            main = _main_file(await _store(request, staged))
            home = _new_home(folder, main.stem)
            staged.rename(home)
    except (BurnishError, ValueError) as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    except OSError as error:
        raise web.HTTPBadRequest(text=f"cannot store the upload: {error.strerror or error}") from None
    return web.json_response({"name": folder.name(home / main), "kind": kind_of(main)})


async def _store(request: web.Request, staged: Path) -> list[Path]:
    staged.mkdir()
    inside, names = Folder(staged), list[Path]()
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader) or not part.name or len(names) == _MOST_FILES:
            raise BurnishError(f"a drop must be at most {_MOST_FILES} named files")
        path = inside.path(unquote(part.name))
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            while chunk := await part.read_chunk(_CHUNK):
                file.write(chunk)
        names.append(path.relative_to(inside.root))
    return names


def _main_file(names: list[Path]) -> Path:
    """A patch before the models that it uses, and a model before its textures."""
    for kind in KINDS:
        if found := [name for name in names if kind_of(name) == kind]:
            return min(found, key=lambda name: len(name.parts))
    raise BurnishError(f"{openable()}, and this drop has none")


def _new_home(folder: Folder, stem: str) -> Path:
    uploads = folder.path("uploads")
    uploads.mkdir(exist_ok=True)
    stem = stem.strip(".") or "files"
    candidates = (uploads / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(path for path in candidates if not path.exists())
