"""dataset.json: the version and the settings, which every later run must share."""

import json
from pathlib import Path
from typing import Any

from burnish.dataset.job import VERSION
from burnish.dataset.manifest import check_version
from burnish.dataset.settings import Settings
from burnish.errors import BurnishError
from burnish.files import write_bytes

DESCRIPTION = "dataset.json"


def described(settings: Settings) -> dict[str, Any]:
    return json.loads(json.dumps(settings.describe(), default=str))


def write_description(folder: Path, settings: Settings) -> None:
    content = {"version": VERSION, "settings": described(settings)}
    write_bytes(folder / DESCRIPTION, json.dumps(content, indent=2).encode() + b"\n")


def check_description(folder: Path, settings: Settings) -> int:
    """Refuse other settings than the folder's own. Returns its version."""
    path = folder / DESCRIPTION
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        version, found = stored["version"], dict(stored.get("settings", {}))
    except (ValueError, KeyError, TypeError):
        raise BurnishError(f"{path} is damaged, or not Burnish's. Choose another folder") from None
    check_version(path, version)
    found = described(Settings()) | found  # what an earlier Burnish had no setting for
    wanted = described(settings)
    changes = [f"{key} {found.get(key)}, not {value}" for key, value in wanted.items() if found.get(key) != value]
    if changes:
        raise BurnishError(
            f"{folder} was made with other settings: {'; '.join(changes)}. "
            "Use the same ones to go on, or choose another folder."
        )
    return version
