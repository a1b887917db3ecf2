"""Files that describe a whole dataset, such as COCO's annotations. Each run writes them anew at its end."""

import hashlib
import json
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path

from burnish.errors import BurnishWarning
from burnish.files import replacing, write_bytes

_DIGESTS = ".indexes.json"  # of each as Burnish left it. Trainers' own tools edit some of them


def write_indexes(folder: Path, indexes: Mapping[str, Iterable[bytes]]) -> None:
    """Write each from its pieces, unless someone else has written or changed it."""
    if not indexes:
        return
    try:
        digests = json.loads((folder / _DIGESTS).read_bytes())
    except (FileNotFoundError, ValueError):
        digests = {}
    for name, pieces in indexes.items():
        path, found = folder / name, _digest(folder / name)
        if found and found not in digests.get(name, ()):
            message = f"{path} is not as Burnish wrote it, so it is left alone; move it away to get a new one"
            warnings.warn(message, BurnishWarning, stacklevel=2)
            continue
        with replacing(path) as scratch:
            with scratch.open("wb") as file:
                file.writelines(pieces)
            # The old digest stays until the file is in place, in case the run is killed in between.
            digests[name] = [_digest(scratch)]
            write_bytes(folder / _DIGESTS, json.dumps(digests | {name: [*digests[name], found]}).encode())
    write_bytes(folder / _DIGESTS, json.dumps(digests).encode())


def _digest(path: Path) -> str | None:
    if not path.exists():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
