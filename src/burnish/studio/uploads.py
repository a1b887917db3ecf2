"""Dropped files. Each drop gets a new folder under `uploads`, so a model keeps its textures and nothing is replaced."""

import re
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote

from aiohttp import BodyPartReader, web

from burnish.errors import BurnishError
from burnish.overwriting import check_chosen
from burnish.studio.folder import KINDS, UPLOADS, Folder, kind_of, openable

MOST_BYTES = 1 << 30
_MOST_FILES = 2000
_CHUNK = 1 << 20
_NODES = re.compile(rb"""^(\xef\xbb\xbf)?[ \t[]*["']?nodes\b""", re.MULTILINE)


async def receive(request: web.Request, folder: Folder) -> web.Response:
    """Store a multipart form whose field names are percent-encoded paths, and answer with the file to open.

    With `?in_place`, the files are ones that a model lacks, and each goes to its path in the studio's folder.
    """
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
            place = _put_in_place if "in_place" in request.query else _put_in_new_home
            return web.json_response(place(folder, staged, await _store(request, staged)))
    except (BurnishError, ValueError) as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    except OSError as error:
        raise web.HTTPBadRequest(text=f"cannot store the upload: {error.strerror or error}") from None


async def _store(request: web.Request, staged: Path) -> list[Path]:
    staged.mkdir()
    inside, names = Folder(staged), list[Path]()
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader) or not part.name or len(names) == _MOST_FILES:
            raise BurnishError(f"a drop must be at most {_MOST_FILES} named files")
        path = inside.path(unquote(part.name))
        if path.name.startswith("._") or path.name == ".DS_Store":  # what macOS leaves beside each file and folder
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            while chunk := await part.read_chunk(_CHUNK):
                file.write(chunk)
        names.append(path.relative_to(inside.root))
    return names


def _put_in_place(folder: Folder, staged: Path, names: list[Path]) -> dict[str, Any]:
    for name in names:
        check_chosen(folder.path(name), is_listed=False)
    for name in names:
        folder.path(name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).rename(folder.path(name))
    return {"stored": [name.as_posix() for name in names]}


def _put_in_new_home(folder: Folder, staged: Path, names: list[Path]) -> dict[str, Any]:
    """The main file: a patch before the models that it uses, and a model before its textures.

    Then the `others` that could be opened, and the `strays` that are of no known kind.
    """
    usable = [name for name in names if kind_of(name)]
    usable = [name for name in usable if kind_of(name) != "patch" or _is_patch(staged / name)] or usable
    if not usable:
        raise BurnishError(f"{openable()}, and this drop has none")
    usable.sort(key=lambda name: (list(KINDS).index(kind_of(name) or ""), len(name.parts)))
    home = _new_home(folder, usable[0].stem)
    staged.rename(home)
    main, *others = ({"name": folder.name(home / name), "kind": kind_of(name)} for name in usable)
    return {**main, "others": others, "strays": [name.as_posix() for name in names if not kind_of(name)]}


def _is_patch(path: Path) -> bool:
    """Downloaded folders hold other TOML files too, such as pyproject.toml."""
    with path.open("rb") as file:
        return _NODES.search(file.read(_CHUNK)) is not None


def _new_home(folder: Folder, stem: str) -> Path:
    uploads = folder.path(UPLOADS)
    uploads.mkdir(exist_ok=True)
    stem = stem.strip(".") or "files"
    candidates = (uploads / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(path for path in candidates if not path.exists())
