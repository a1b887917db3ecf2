"""Find the models of a run, and give each a name of its own."""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.files import PathLike, read_text
from burnish.formats import MODEL_SUFFIXES

_LIST_SUFFIXES = (".txt", ".lst", ".list")
_LONGEST_NAME = 56  # at four bytes a letter, and with a digest, this still fits a file name


def find_sources(inputs: PathLike | Iterable[PathLike], output: Path) -> list[str]:
    """The absolute path of each model, once and sorted. One that is missing is kept, to be reported as failed."""
    given = [Path(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    found: set[str] = set()
    for path in given:
        if path.suffix.lower() not in MODEL_SUFFIXES and not path.exists():
            raise BurnishError(f"cannot read {path}: no such file or folder")
        is_list = path.suffix.lower() in _LIST_SUFFIXES and not path.is_dir()
        for entry in _listed_in(path) if is_list else [path]:
            # The file's own link is kept: caches link `name.glb` to a blob with no suffix.
            is_folder = os.path.isdir(entry)  # noqa: PTH112 (Path.is_dir raises where this says no)
            found.update(_models_under(entry, output) if is_folder else [str(entry.parent.resolve() / entry.name)])
    if not any(map(os.path.exists, found)):
        cause = f"{min(found)} does not exist" if found else f"folders are searched for {', '.join(MODEL_SUFFIXES)}"
        raise BurnishError(f"no models were found in {', '.join(map(str, given[:3])) or 'the inputs'}: {cause}")
    return sorted(found)


def _listed_in(listing: Path) -> Iterator[Path]:
    """One path a line, from the list's folder or else from the current one."""
    for number, line in enumerate(read_text(listing).split("\n"), 1):
        if "\0" in line:
            raise BurnishError(f"{listing}, line {number}: this is not UTF-8 text; save it as UTF-8")
        text = line.strip().strip("\"'")
        if text and not text.startswith("#"):
            spellings = [os.path.expanduser(each) for each in (text, text.replace("\\", "/"))]  # noqa: PTH111
            places = [folder / spelling for spelling in spellings for folder in (listing.parent, Path())]
            yield next(filter(os.path.exists, places), places[0])


def _models_under(folder: Path, output: Path) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise BurnishError(f"cannot read {error.filename}: {error.strerror}")

    seen = {output} - {folder.resolve()}
    for walked, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(walked).resolve()
        if here in seen:
            folders.clear()
            continue
        seen.add(here)
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (str(here / name) for name in files if name[0] != "." and name.lower().endswith(MODEL_SUFFIXES))


def name_sources(sources: list[str], earlier: Mapping[str, str]) -> dict[str, str]:
    """A name for each source: the one from `earlier`, else its stem, with a digest of its path if that is shared."""
    stems = {source: _plain_stem(source) for source in (*sources, *earlier)}
    uses = Counter(name.casefold() for source, stem in stems.items() for name in {stem, earlier.get(source, stem)})

    def new_name(source: str) -> str:
        stem = stems[source]
        return stem if uses[stem.casefold()] == 1 else f"{stem}-{hashlib.sha256(os.fsencode(source)).hexdigest()[:12]}"

    return {source: earlier.get(source) or new_name(source) for source in sources}


def _plain_stem(source: str) -> str:
    """Without dots, which end a WebDataset key, and without the `__` that marks its metadata."""
    stem = unicodedata.normalize("NFC", Path(source).stem)
    return re.sub(r"[^\w-]+", "_", stem).strip("_-")[:_LONGEST_NAME] or "model"


def checked_shard(shard: Any) -> tuple[int, int]:
    """(index from 0, count) from `"I/N"` or `(I, N)`. N/N is 0/N, since job arrays count from 0 or from 1."""
    text = "/".join(map(str, shard)) if isinstance(shard, tuple | list) else str(shard)
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not match or int(match[1]) > int(match[2]) or not int(match[2]):
        raise BurnishError(f"shard must be I/N, with I from 0 to N−1 or from 1 to N, not {text!r}")
    return int(match[1]) % int(match[2]), int(match[2])
