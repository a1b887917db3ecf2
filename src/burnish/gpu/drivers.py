"""Find Vulkan drivers that are listed but cannot work. The loader skips them without a word.

Each driver is listed by a manifest, a JSON file that names its library (Khronos, "Driver interface to the Vulkan
Loader").
"""

import json
import os
import platform
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from burnish.errors import BurnishError
from burnish.files import read_text

_SECONDS_TO_LOAD = 20
_LOAD = "import ctypes, sys\ntry: ctypes.CDLL(sys.argv[1])\nexcept OSError as error: sys.exit(str(error))"
_FOLDERS = {
    "XDG_CONFIG_HOME": "~/.config",
    "XDG_CONFIG_DIRS": "/etc/xdg",
    "": "/etc",
    "XDG_DATA_HOME": "~/.local/share",
    "XDG_DATA_DIRS": "/usr/local/share:/usr/share",
}
_PROCESSORS = {".x86_64", ".i686", ".i386", ".aarch64", ".armv7l", ".armv8l"}


def broken_drivers() -> Iterator[str]:
    """A sentence for each manifest that is unreadable, or whose library will not load."""
    for manifest in _manifests():
        try:
            library = str(json.loads(read_text(manifest))["ICD"]["library_path"])
        except BurnishError as error:
            yield str(error)
        except (ValueError, KeyError, TypeError):
            yield f"{manifest} is not a driver's manifest: it has no ICD.library_path"
        else:
            if cause := _load_failure(library if Path(library).name == library else str(manifest.parent / library)):
                yield f"{manifest} names {library}, which will not load: {cause}"


def _manifests() -> Iterator[Path]:
    def listed(variable: str, default: str = "") -> list[Path]:
        return [Path(part).expanduser() for part in (os.environ.get(variable) or default).split(os.pathsep) if part]

    usual = [folder / "vulkan/icd.d" for entry in _FOLDERS.items() for folder in listed(*entry)]
    chosen = listed("VK_DRIVER_FILES") or listed("VK_ICD_FILENAMES")
    for place in dict.fromkeys(chosen or listed("VK_ADD_DRIVER_FILES") + list(filter(Path.is_dir, usual))):
        for manifest in sorted(place.glob("*.json")) if place.is_dir() else [place]:
            if Path(manifest.stem).suffix not in _PROCESSORS - {f".{platform.machine()}"}:  # as for 32-bit games
                yield manifest


def _load_failure(library: str) -> str | None:
    """In a process of its own, since a broken library may crash whoever loads it."""
    command = [sys.executable, "-I", "-S", "-c", _LOAD, library]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=_SECONDS_TO_LOAD)
    except subprocess.TimeoutExpired:
        return "it hangs"
    return (done.stderr.strip() or "it crashes") if done.returncode else None
