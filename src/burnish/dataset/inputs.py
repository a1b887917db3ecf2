"""Find the models that the user means."""

import dataclasses
import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from burnish.dataset.folders import MODEL_RECORD, read_record
from burnish.dataset.job import Reading
from burnish.errors import BurnishError
from burnish.files import read_text
from burnish.formats import MODEL_SUFFIXES
from burnish.loading import is_patch
from burnish.overwriting import is_signed
from burnish.scene import Scene

SCENE_PREFIX = "scene:"  # of the source of a scene that was given from Python

_LIST_SUFFIXES = (".txt", ".lst", ".list")
_WITH_AXIS = re.compile(r"(.*?)[\s,;]+(?:(?:--)?up[\s=:]*(\w+)|([xyz])(?:[-_ ]?up)?)", re.IGNORECASE)


def find_sources(inputs: Any, output: Path) -> dict[str, Reading]:
    """How to read each model, by its absolute path and sorted. One that is missing is kept, to be reported."""
    found: dict[str, Reading] = {}
    paths = []
    for index, (name, item) in enumerate(_named(inputs)):
        if isinstance(item, Scene):
            source = f"{SCENE_PREFIX}{f'{index:06}:{_digest_of(item)}' if name is None else name}"
            found[source] = Reading(scene=item, name=f"scene-{index:04}" if name is None else str(name))
        elif name is None and isinstance(item, str | os.PathLike):
            paths.append(Path(item))
        else:
            raise BurnishError(f"inputs are paths or scenes, or a dict of scenes by name, not {item!r:.60}")
    has_scenes = bool(found)
    for path in paths:
        if path.suffix.lower() not in MODEL_SUFFIXES and not path.exists():
            raise BurnishError(f"cannot read {path}: no such file or folder")
        is_list = path.suffix.lower() in _LIST_SUFFIXES and not path.is_dir()
        for entry, up in _listed_in(path) if is_list else [(path, None)]:
            for source, reading in _models_at(entry, up, output):
                found[source] = _merged(source, found[source], reading) if source in found else reading
    if not has_scenes and not any(map(os.path.exists, found)):
        cause = f"{min(found)} does not exist" if found else f"folders are searched for {', '.join(MODEL_SUFFIXES)}"
        raise BurnishError(f"no models were found in {', '.join(map(str, paths[:3])) or 'the inputs'}: {cause}")
    return dict(sorted(found.items()))


def _named(inputs: Any) -> list[tuple[Any, Any]]:
    if isinstance(inputs, Mapping) and all(isinstance(value, Scene) for value in inputs.values()):
        return list(inputs.items())
    is_one = isinstance(inputs, str) or not hasattr(inputs, "__iter__")
    return [(None, item) for item in ([inputs] if is_one else inputs)]


def _digest_of(scene: Scene) -> str:
    """Tells a scene that is given again from another in the same place of the list."""
    objects, digest = scene.checked_objects(), hashlib.sha256()
    for mesh in dict.fromkeys(item.mesh for item in objects):
        digest.update(mesh.positions.tobytes())
    for item in objects:
        digest.update(item.transform.tobytes())
    return digest.hexdigest()[:12]


def _merged(source: str, first: Reading, second: Reading) -> Reading:
    """For a model that is given twice. It gets the wider root, so that the order does not matter."""
    if first.up and second.up and first.up != second.up:
        raise BurnishError(f"{source} is listed with two up axes")
    root = min(filter(None, (first.root, second.root)), key=len, default=None)
    return dataclasses.replace(first, up=first.up or second.up, root=root)


def _listed_in(listing: Path) -> Iterator[tuple[Path, str | None]]:
    """One path a line, from the list's folder or else from the current one, and after it perhaps an up axis."""

    def place(text: str) -> Path:
        text = text.strip("\"'")
        spellings = [os.path.expanduser(each) for each in (text, text.replace("\\", "/"))]  # noqa: PTH111
        places = [folder / spelling for spelling in spellings for folder in (listing.parent, Path())]
        return next(filter(os.path.exists, places), places[0])

    for number, line in enumerate(read_text(listing).split("\n"), 1):
        if "\0" in line:
            raise BurnishError(f"{listing}, line {number}: this is not UTF-8 text; save it as UTF-8")
        text = line.strip()
        if not text.strip("\"'") or text.startswith("#"):
            continue
        if os.path.exists(place(text)) or not (parts := _WITH_AXIS.fullmatch(text)):  # noqa: PTH110
            yield place(text), None
        elif (up := (parts[2] or parts[3]).lower()) in ("y", "z"):
            yield place(parts[1]), up
        else:
            raise BurnishError(f"{listing}, line {number}: the up axis is y or z, not {up!r}")


def _models_at(entry: Path, up: str | None, output: Path) -> Iterator[tuple[str, Reading]]:
    if not os.path.isdir(entry):  # noqa: PTH112 (Path.is_dir raises where this says no)
        # The file's own link is kept: caches link `name.glb` to a blob with no suffix.
        yield str(entry.parent.resolve() / entry.name), Reading(up, is_random=_is_random(entry))
        return

    def refuse(error: OSError) -> None:
        raise BurnishError(f"cannot read {error.filename}: {error.strerror}")

    root = entry.resolve()
    seen, readings = {output} - {root}, {str(entry): Reading(up, str(root))}  # for the folders still to be walked
    for walked, folders, files in os.walk(entry, onerror=refuse, followlinks=True):
        here, reading = Path(walked).resolve(), readings.pop(walked)
        if here in seen or (MODEL_RECORD in files and here != root and read_record(here)):  # a dataset's own PLY files
            folders.clear()
            continue
        seen.add(here)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if not here.is_relative_to(str(reading.root)):  # a link that leads out of the folder is a root of its own
            reading = Reading(up, str(here))
        readings.update((os.path.join(walked, name), reading) for name in folders)  # noqa: PTH118
        names = (name for name in files if name[0] != "." and name.lower().endswith(MODEL_SUFFIXES))
        if here != root or here.parent == output:  # a dataset's `models` folder is input only if it is asked for
            names = (name for name in names if not _is_bop_model(here / name))
        yield from ((str(here / name), reading) for name in names)


def _is_bop_model(path: Path) -> bool:
    return path.match("models/obj_*.ply") and is_signed(path)


def _is_random(path: Path) -> bool:
    if not is_patch(path):
        return False
    from burnish.patch import Patch

    try:
        return Patch.load(path).is_random
    except BurnishError:  # its job will fail with the same words
        return False


def checked_shard(shard: Any) -> tuple[int, int]:
    """(index from 0, count) from `"I/N"` or `(I, N)`. N/N is 0/N, since job arrays count from 0 or from 1."""
    text = "/".join(map(str, shard)) if isinstance(shard, tuple | list) else str(shard)
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not match or int(match[1]) > int(match[2]) or not int(match[2]):
        raise BurnishError(f"shard must be I/N, with I from 0 to N−1 or from 1 to N, not {text!r}")
    return int(match[1]) % int(match[2]), int(match[2])
