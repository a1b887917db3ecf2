"""Make the sources into jobs, each with a name and a number of its own that it keeps from run to run."""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from burnish.dataset.job import VERSION, VIEWS_A_PART, Job, Key, Reading
from burnish.dataset.manifest import Row

_LONGEST_NAME = 56  # at four bytes a letter, and with a digest and a part, this still fits a file name


def make_jobs(sources: Mapping[str, Reading], rows: Mapping[Key, Row], views: int, version: int) -> list[Job]:
    """One for each source, or for each part of a random patch: `NAME@0000` and on, if there are several."""
    earlier = {row["source"]: row["name"].partition("@")[0] for row in rows.values()}
    wishes = {source: Path(source).stem if each.name is None else each.name for source, each in sources.items()}
    names = name_sources(wishes, earlier, version)
    taken = {row.get("number") for row in rows.values()}
    free = (number for number in count() if number not in taken)  # the same for each shard, whatever the others did
    jobs, part_count = [], -(-views // VIEWS_A_PART)
    for source, reading in sources.items():
        for part in range(part_count) if reading.is_random else [None]:
            name = names[source] if part is None or part_count == 1 else f"{names[source]}@{part:04}"
            number = rows.get((source, part), {}).get("number")
            jobs.append(Job(source, name, part, next(free) if number is None else number, reading))
    return jobs


def name_sources(wishes: Mapping[str, str], earlier: Mapping[str, str], version: int = VERSION) -> dict[str, str]:
    """A name for each source: the one from `earlier`, else its wish, with a digest of its path if that is shared."""
    every = {source: Path(source).stem for source in earlier} | dict(wishes)
    stems = {source: _plain(wish, version) for source, wish in every.items()}
    uses = Counter(name.casefold() for source, stem in stems.items() for name in {stem, earlier.get(source, stem)})

    def new_name(source: str) -> str:
        stem = stems[source]
        return stem if uses[stem.casefold()] == 1 else f"{stem}-{hashlib.sha256(os.fsencode(source)).hexdigest()[:12]}"

    return {source: earlier.get(source) or new_name(source) for source in wishes}


def _plain(name: str, version: int) -> str:
    """Without dots, which end a WebDataset key, and without the `__` that marks its metadata."""
    name = unicodedata.normalize("NFC", name)
    # In many scripts the vowels are combining marks, which `\w` leaves out.
    marks = "" if version == 1 or name.isascii() else "".join(c for c in name if unicodedata.category(c)[0] == "M")
    return re.sub(rf"[^\w{marks}-]+", "_", name).strip("_-")[:_LONGEST_NAME] or "model"
