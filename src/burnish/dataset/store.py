"""A dataset's folder. Only whole models enter it, and only from runs with its own settings."""

import shutil
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from burnish.dataset import claims
from burnish.dataset.description import DESCRIPTION, check_description, described, write_description
from burnish.dataset.folders import MODEL_RECORD, files_in, move_in, own_files
from burnish.dataset.indexes import write_indexes
from burnish.dataset.job import Job, Key, Outcome, Reading
from burnish.dataset.layouts import LAYOUTS
from burnish.dataset.manifest import Row, append_row, key_of, read_rows, write_rows
from burnish.dataset.moves import find_moves
from burnish.dataset.naming import make_jobs
from burnish.dataset.settings import Settings
from burnish.dataset.shards import Shards, prefixes_in
from burnish.errors import BurnishError, BurnishWarning
from burnish.overwriting import check_chosen, note_read


class Store:
    """Runs with different shards may share a folder: each has its own scratch folder, and they lock the manifest."""

    def __init__(self, folder: Path, settings: Settings, shard: tuple[int, int]) -> None:
        self.folder, self.manifest = folder, folder / "manifest.jsonl"
        self._settings, self._described, self._ours = settings, described(settings), slice(shard[0], None, shard[1])
        self._layout = LAYOUTS[settings.format]
        self._key = "shard" if shard[1] == 1 else "shard-{}of{}".format(*shard)
        self.scratch = claims.scratch_folder(folder, self._key)
        self._lock = FileLock(folder / ".manifest.lock")
        self._shards: Shards | None = None
        self._damaged: set[str] = set()  # folders that the manifest shows to be Burnish's, with files missing

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Begin a dataset or go on with one, whose version the settings then take."""
        with ExitStack() as stack:
            with self._writing():
                self.folder.mkdir(parents=True, exist_ok=True)
                with self._lock:
                    if not (self.folder / DESCRIPTION).exists():
                        self._begin()
                    self._settings.version = check_description(self.folder, self._settings)
                    stack.enter_context(claims.running(self.scratch))
            yield

    def plan(self, sources: Mapping[str, Reading]) -> tuple[list[Job], int]:
        """This shard's jobs that are still to do, and how many were done before."""
        with self._writing():
            # Looking at every file takes long, so it is done before other shards are made to wait.
            rows, every, _ = self._read(sources)
            whole = {job.key: rows[job.key] for job in every[self._ours] if self._is_done(rows.get(job.key))}
            with self._lock:
                rows, every, has_moved = self._read(sources)
                ours = every[self._ours]
                unsure = (job for job in ours if job.key not in whole or whole[job.key] != rows.get(job.key))
                jobs = [job for job in unsure if not self._is_done(rows.get(job.key))]
                claims.claim(self.scratch, jobs, self._settings.conventions.is_numbered)
                kept = self._clear_stale(rows, every)
                if has_moved or len(kept) < len(rows) or not self.manifest.exists():
                    write_rows(self.manifest, kept)
        self._damaged = {rows[job.key]["output"] for job in jobs if job.key in rows}
        _warn_of_surprises(ours, jobs, rows, sources)
        return jobs, len(ours) - len(jobs)

    def add(self, outcome: Outcome) -> Row:
        """Move a finished model into place, or clear a failed one away, and record which."""
        row, made = outcome.row(self._settings.version), Path(outcome.scratch)
        if self._settings.conventions.is_numbered:
            row["number"] = outcome.job.number
        with self._writing():
            if outcome.reason is None:
                row |= self._shards.add(made) if self._shards else self._move_in(made, outcome.job, row)
            if outcome.scratch and made.is_dir():
                shutil.rmtree(made, ignore_errors=True)
            elif outcome.scratch:
                made.unlink(missing_ok=True)
            with self._lock:
                append_row(self.manifest, row)
        return row

    def finish(self) -> Iterator[Row]:
        """Sort the manifest, so that it does not depend on which model finished first. Returns the finished rows."""
        with self._writing(), self._lock:
            rows = sorted(read_rows(self.manifest).values(), key=lambda row: row["name"])
            write_rows(self.manifest, rows)
            if any(row["output"] for row in rows):
                write_indexes(self.folder, self._layout.indexes(self.folder, self._present(rows), self._settings))
        return self._present(rows)

    def _present(self, rows: list[Row]) -> Iterator[Row]:
        places = ((row, self.folder / row["output"]) for row in rows if row["output"])
        return (row for row, place in places if (place if "offset" in row else place / MODEL_RECORD).exists())

    def _begin(self) -> None:
        if self.manifest.exists():
            raise BurnishError(f"{self.folder} has a manifest but no {DESCRIPTION}, so its settings are unknown")
        for pattern in self._layout.top_files:
            for path in self.folder.glob(pattern):
                check_chosen(path, is_listed=False)
        write_description(self.folder, self._settings)

    def _read(self, sources: Mapping[str, Reading]) -> tuple[dict[Key, Row], list[Job], bool]:
        """The manifest's rows with today's paths, every shard's jobs, and whether any path has changed."""
        found = read_rows(self.manifest).values()
        moves = find_moves(found, sources, self.folder)
        moved = (row | {"source": moves[row["source"]]} if row["source"] in moves else row for row in found)
        rows = {key_of(row): row for row in moved}
        return rows, make_jobs(sources, rows, self._settings.views, self._settings.version), bool(moves)

    def _clear_stale(self, rows: dict[Key, Row], every: list[Job]) -> list[Row]:
        """Returns the rows that still hold."""
        # A failure is forgotten once its file has become a random patch, or has ceased to be one.
        keys, sources = {job.key for job in every}, {job.source for job in every}
        kept = [row for key, row in rows.items() if row["output"] or key in keys or key[0] not in sources]
        if self._settings.format != "webdataset":
            return kept
        kept = [row for row in kept if not row["output"] or self._is_done(row)]  # a deleted shard's name is used again
        names, busy = (
            {job.name for job in every} | {row["name"] for row in rows.values()},
            claims.other_runs(self.scratch),
        )
        for prefix in prefixes_in(self.folder) - {self._key}:
            if claims.scratch_folder(self.folder, prefix) not in busy:  # this run may make again what a kill left there
                Shards(self.folder, prefix, kept, names)
        self._shards = Shards(self.folder, self._key, kept, names)
        return kept

    def _move_in(self, made: Path, job: Job, row: Row) -> dict[str, Any]:
        output = self._layout.output(job, self._settings)
        own = own_files(self.folder / output, self._described)
        note_read(job.source)  # by a worker
        try:
            with self._lock:
                self._layout.move_shared_files(made, self.folder, row)
            move_in(made, self.folder / output, set() if own is None and output in self._damaged else own)
        except BurnishError as error:
            return {"status": "failed", "reason": str(error), "views": 0}
        return {"output": output}

    def _is_done(self, row: Row | None) -> bool:
        if row is None or row["status"] != "ok":
            return False
        place = self.folder / row["output"]
        if "offset" in row:
            return place.exists() and place.stat().st_size > row["offset"] + row["bytes"]
        own = own_files(place, self._described)
        shared = (self.folder / name for name in self._layout.shared_files(row))
        return own is not None and own <= files_in(place) and all(map(Path.exists, shared))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BurnishError(f"cannot write to {self.folder}: {error.strerror or error}") from error


def _warn_of_surprises(ours: list[Job], to_do: list[Job], rows: dict[Key, Row], sources: Mapping[str, Reading]) -> None:
    done = set(ours) - set(to_do)
    if turned := sorted(job.name for job in done if rows[job.key].get("up") != job.reading.up):
        message = f"{len(turned):,} finished models, such as {turned[0]}, now have another up axis"
        warnings.warn(f"{message}; delete their files to render them again", BurnishWarning, stacklevel=2)
    lost = {Path(source).name: source for source, _ in rows if source not in sources}
    twins = (lost.get(Path(job.source).name) for job in to_do if lost and job.key not in rows)
    if gone := next((twin for twin in twins if twin and not Path(twin).exists()), None):
        message = f"{gone} is gone, and a model of that name is added as a new one"
        warnings.warn(f"{message}. If it only moved, the dataset will hold it twice", BurnishWarning, stacklevel=2)
