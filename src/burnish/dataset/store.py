"""A dataset's folder. Only whole models enter it, and only from runs with its own settings."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from burnish.dataset.inputs import name_sources
from burnish.dataset.job import MODEL_RECORD, VERSION, Job, Outcome
from burnish.dataset.manifest import Row, append_row, read_rows, write_rows
from burnish.dataset.settings import Settings
from burnish.dataset.shards import Shards
from burnish.errors import BurnishError
from burnish.files import write_bytes


class Store:
    """Runs with different shards may share a folder: each has its own scratch folder, and they lock the manifest."""

    def __init__(self, folder: Path, settings: Settings, shard: tuple[int, int]) -> None:
        self.folder, self.manifest = folder, folder / "manifest.jsonl"
        self._settings, self._shard = settings, shard
        self._key = "shard" if shard[1] == 1 else "shard-{}of{}".format(*shard)
        self.scratch = folder / f".{self._key}.partial"
        self._lock = FileLock(folder / ".manifest.lock")
        self._shards: Shards | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        with ExitStack() as stack:
            with self._writing():
                self.folder.mkdir(parents=True, exist_ok=True)
                with self._lock:
                    self._claim()
                    self._clear_abandoned()
                    try:
                        stack.enter_context(FileLock(self.scratch.with_suffix(".lock"), timeout=0))
                    except Timeout:
                        raise BurnishError(f"another run is writing these models to {self.folder}") from None
                    self.scratch.mkdir(exist_ok=True)
            stack.callback(shutil.rmtree, self.scratch, ignore_errors=True)
            yield

    def plan(self, sources: list[str]) -> tuple[list[Job], int]:
        """This shard's models that are still to do, and how many were done before."""
        with self._writing(), self._lock:
            rows = read_rows(self.manifest)
            names = name_sources(sources, {source: row["name"] for source, row in rows.items()})
            ours = sources[self._shard[0] :: self._shard[1]]
            jobs = [Job(source, names[source]) for source in ours if not self._is_done(rows.get(source))]
            stale = {job.source for job in jobs}
            if self._settings.format == "webdataset":  # the name of a deleted shard may be used again
                stale.update(source for source, row in rows.items() if row["output"] and not self._is_done(row))
                self._shards = Shards(self.folder, self._key, (rows[source] for source in rows.keys() - stale))
            if stale & rows.keys() or not self.manifest.exists():
                write_rows(self.manifest, (rows[source] for source in rows.keys() - stale))
        return jobs, len(ours) - len(jobs)

    def add(self, outcome: Outcome) -> Row:
        """Move a finished model into place, or clear a failed one away, and record which."""
        row, made = outcome.row(), Path(outcome.scratch)
        with self._writing():
            if outcome.reason is None:
                row |= self._shards.add(made) if self._shards else self._move_in(made, outcome.job.name)
            if row["status"] == "failed" and outcome.scratch:
                _remove(made)
            with self._lock:
                append_row(self.manifest, row)
        return row

    def finish(self) -> list[Row]:
        """Sort the manifest, so that it does not depend on which model finished first. Returns its rows."""
        with self._writing(), self._lock:
            rows = list(read_rows(self.manifest).values())
            write_rows(self.manifest, rows)
        return rows

    def _move_in(self, made: Path, name: str) -> dict[str, Any]:
        target = self.folder / name
        if (target / MODEL_RECORD).exists():  # whole, but the run was killed before it wrote the row
            _remove(target.rename(self.scratch / secrets.token_hex(6)))
        if target.is_file() or (target.is_dir() and any(target.iterdir())):
            return {"status": "failed", "reason": f"{target} is in the way, and Burnish did not write it", "views": 0}
        made.replace(target)
        return {"output": name}

    def _is_done(self, row: Row | None) -> bool:
        if row is None or row["status"] != "ok":
            return False
        place = self.folder / row["output"]
        if "offset" in row:
            return place.exists() and place.stat().st_size > row["offset"] + row["bytes"]
        return (place / MODEL_RECORD).exists()

    def _claim(self) -> None:
        """Record the settings in a new folder, or check them against an old one's."""
        path, wanted = self.folder / "dataset.json", json.loads(json.dumps(self._settings.describe(), default=str))
        if not path.exists():
            if self.manifest.exists():
                raise BurnishError(f"{self.folder} has a manifest but no {path.name}, so its settings are unknown")
            write_bytes(path, json.dumps({"version": VERSION, "settings": wanted}, indent=2).encode() + b"\n")
        try:
            stored = json.loads(path.read_text(encoding="utf-8-sig"))
            version, found = stored["version"], dict(stored.get("settings", {}))
        except (ValueError, KeyError, TypeError):
            raise BurnishError(f"{path} is damaged, or not Burnish's. Choose another folder") from None
        if version != VERSION:
            raise BurnishError(f"{path} has format version {version}; this Burnish reads version {VERSION}")
        changes = [f"{key} {found.get(key)}, not {value}" for key, value in wanted.items() if found.get(key) != value]
        if changes:
            raise BurnishError(
                f"{self.folder} was made with other settings: {'; '.join(changes)}. "
                "Use the same ones to go on, or choose another folder."
            )

    def _clear_abandoned(self) -> None:
        for scratch in self.folder.glob(".shard*.partial"):
            with suppress(Timeout), FileLock(scratch.with_suffix(".lock"), timeout=0):
                _remove(scratch)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BurnishError(f"cannot write to {self.folder}: {error.strerror or error}") from error


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
