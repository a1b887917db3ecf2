"""A model's folder: which of its files are Burnish's, and how new ones go in without touching any other."""

import json
import os
from pathlib import Path, PurePosixPath
from typing import Any

from burnish.errors import BurnishError
from burnish.overwriting import check_chosen, read_as

MODEL_RECORD = "model.json"  # the last file to go in
GENERATOR = "Burnish"

_VERSION_1_KEYS = {"version", "normalization", "environment"}
_VERSION_1_TEXTS = {
    "nerfstudio": ["transforms.json"],
    "nerf": [f"transforms_{split}.json" for split in ("train", "val", "test")],
    "colmap": [f"sparse/0/{name}.txt" for name in ("cameras", "images", "points3D")],
}


def view_name(index: int, count: int) -> str:
    return str(index).zfill(max(4, len(str(count - 1))))


def read_record(folder: Path) -> dict[str, Any] | None:
    """The folder's model.json, if Burnish wrote it. Many models come with a file of that name."""
    try:
        record = json.loads((folder / MODEL_RECORD).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError):
        return None
    is_ours = isinstance(record, dict) and (record.get("generator") == GENERATOR or record.keys() == _VERSION_1_KEYS)
    return record if is_ours else None


def own_files(folder: Path, settings: dict[str, Any]) -> set[str] | None:
    """The paths, within `folder`, of what Burnish wrote there. `settings` are those of dataset.json."""
    record = read_record(folder)
    if record is None:
        return None
    if "files" in record:
        return {MODEL_RECORD, *filter(_stays_inside, record["files"])}
    suffixes = {"images": settings["image_format"]}  # version 1 kept no list
    for name in settings["passes"]:
        suffixes[name] = "png" if name in ("depth", "id") and not any((folder / name).glob("*.exr")) else "exr"
    views = [view_name(index, settings["views"]) for index in range(settings["views"])]
    pictures = [f"{name}/{view}.{suffix}" for name, suffix in suffixes.items() for view in views]
    return {MODEL_RECORD, *pictures, *_VERSION_1_TEXTS.get(settings["format"], ())}


def files_in(folder: Path) -> set[str]:
    walk = ((Path(parent).relative_to(folder).as_posix() + "/", names) for parent, _, names in os.walk(folder))
    return {prefix.removeprefix("./") + name for prefix, names in walk for name in names}


def move_in(made: Path, target: Path, own: set[str] | None) -> None:
    """Put a finished folder in place. If one is there, only its `own` files are replaced, and others are kept."""
    if not os.path.lexists(target) or (target.is_dir() and not target.is_symlink() and not any(target.iterdir())):
        target.parent.mkdir(exist_ok=True)
        made.replace(target)
        return
    check_chosen(target, is_listed=own is not None and target.is_dir())
    own, new = own or set(), files_in(made)
    if read := next(filter(read_as, (target / name for name in own)), None):
        raise BurnishError(f"{read} is an input, so its folder cannot be made again")
    for name in sorted(new, key=lambda name: name == MODEL_RECORD):
        if name in own or not os.path.lexists(target / name):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (made / name).replace(target / name)
    for name in own - new:
        (target / name).unlink(missing_ok=True)


def _stays_inside(name: Any) -> bool:
    return isinstance(name, str) and not ({"/", ".."} & {*PurePosixPath(name).parts} or {"\\", ":"} & {*name})
