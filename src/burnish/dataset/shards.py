"""Tar shards that grow a model at a time and are whole at every moment."""

import os
import re
import shutil
import tarfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from burnish.dataset.manifest import Row
from burnish.overwriting import check_chosen

SHARD_BYTES = 1 << 30
END_OF_TAR = bytes(2 * tarfile.BLOCKSIZE)


def tar_member(name: str, data: bytes) -> bytes:
    header = tarfile.TarInfo(name)
    header.size = len(data)
    return b"".join((header.tobuf(encoding="utf-8"), data, bytes(-len(data) % tarfile.BLOCKSIZE)))


def prefixes_in(folder: Path) -> set[str]:
    names = (re.fullmatch(r"(shard(?:-\d+of\d+)?)-\d{6}\.tar", path.name) for path in folder.glob("shard*.tar"))
    return {name[1] for name in names if name}


class Shards:
    """The files `PREFIX-000000.tar` and on, which one run at a time writes."""

    def __init__(self, folder: Path, prefix: str, rows: Iterable[Row], names: set[str]) -> None:
        """Goes on after the last model that `rows` records, and removes whatever a kill left after it.

        `names` are those of the dataset's models.
        """
        self._folder, self._prefix, self._names = folder, prefix, names
        places = [(str(row["output"]).rpartition("-"), row) for row in rows]
        ends: list[tuple[int, int]] = [
            (int(name[2][:-4]), row["offset"] + row["bytes"]) for name, row in places if name[0] == prefix
        ]
        self._number, self._end = max(ends, default=(0, 0))
        self._discard(self._path(self._number + 1))
        self._cut_off()

    def add(self, model: Path) -> dict[str, Any]:
        """Move in a model's own tar file. Returns the fields of its row that say where it is."""
        if self._end >= SHARD_BYTES:
            self._number, self._end = self._number + 1, 0
        shard, offset, size = self._path(self._number), self._end, model.stat().st_size - len(END_OF_TAR)
        if offset:
            self._append(model, shard)
            model.unlink()
        else:
            check_chosen(shard, is_listed=False)
            model.replace(shard)
        self._end += size
        return {"output": shard.name, "offset": offset}

    def _append(self, model: Path, shard: Path) -> None:
        # Readers stop at the first empty block. So everything else goes in behind it, and that block last.
        try:
            with model.open("rb") as source, shard.open("r+b") as target:
                first_block = source.read(tarfile.BLOCKSIZE)
                target.seek(self._end + tarfile.BLOCKSIZE)
                shutil.copyfileobj(source, target, 1 << 20)
                target.seek(self._end)
                target.write(first_block)
        except BaseException:
            self._cut_off()
            raise

    def _cut_off(self) -> None:
        """End the current shard after its last whole model."""
        shard, end = self._path(self._number), self._end
        if not end:
            self._discard(shard)
            return
        with shard.open("r+b") as file:
            file.seek(end)
            if file.read(len(END_OF_TAR) + 1) != END_OF_TAR:
                file.seek(end)
                file.write(END_OF_TAR)
                file.flush()
                os.ftruncate(file.fileno(), end + len(END_OF_TAR))

    def _discard(self, shard: Path) -> None:
        """Remove a shard that no row records, if it starts with one of this dataset's models."""
        is_ours = False
        with suppress(FileNotFoundError, tarfile.TarError), tarfile.open(shard, "r:", encoding="utf-8") as tar:
            first = tar.next()
            is_ours = first is not None and first.name.partition("/")[0] in self._names
        if is_ours:
            shard.unlink()

    def _path(self, number: int) -> Path:
        return self._folder / f"{self._prefix}-{number:06}.tar"
