"""Render many views of many models."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from burnish.dataset.cluster import Cluster
from burnish.dataset.contact_sheet import write_contact_sheet
from burnish.dataset.inputs import checked_shard, find_sources
from burnish.dataset.job import Job, Outcome
from burnish.dataset.pool import Pool, plan_workers
from burnish.dataset.progress import DatasetSummary, count_row, showing_progress
from burnish.dataset.settings import checked_settings
from burnish.dataset.store import Store
from burnish.errors import BurnishError
from burnish.files import PathLike
from burnish.parameters import Parameter
from burnish.scene import Scene

_WORKERS = Parameter("workers", "integer", None, "", 1, 1024)
_TIMEOUT = Parameter("timeout", "number", 600.0, "", 0.001)


def make_dataset(
    inputs: PathLike | Scene | Iterable[PathLike | Scene] | Mapping[str, Scene],
    output: PathLike,
    *,
    workers: int | None = None,
    device: str | int | None = None,
    shard: str | tuple[int, int] = (0, 1),
    scheduler: str | None = None,
    timeout: float = _TIMEOUT.default,
    contact_sheet: bool = False,
    progress: bool = False,
    **settings: Any,
) -> DatasetSummary:
    """Render every model in `inputs` (files, folders, lists in text files, or scenes) into the folder `output`.

    A model that fails is recorded in the manifest and in the result, and the run goes on. The same call again
    renders only what is missing. `settings` say what is rendered (`views`, `size`, `cameras`, `environment`,
    `passes`, `format` and more: see docs/datasets.md); the other arguments say only where and how fast.
    """
    start, folder = time.perf_counter(), Path(output).resolve()
    sources, timeout = find_sources(inputs, folder), _TIMEOUT.check(timeout)
    recipe = checked_settings(settings, has_random_patch=any(each.is_random for each in sources.values()))
    store = Store(folder, recipe, checked_shard(shard))
    if scheduler is not None and workers is not None:
        raise BurnishError("with a scheduler, the cluster's threads are the workers: leave out `workers`")
    devices = (
        [] if scheduler is not None else plan_workers(device, None if workers is None else _WORKERS.check(workers))
    )

    with ExitStack() as stack:
        cluster = None if scheduler is None else stack.enter_context(closing(Cluster(scheduler)))
        stack.enter_context(store.opened())
        recipe.warn_of_what_readers_cannot_use()
        jobs, skipped = store.plan(sources)
        if cluster:
            stack.callback(cluster.stop)
            outcomes = cluster.run(jobs, recipe, store.scratch, None if device is None else str(device), timeout)
        else:
            outcomes = stack.enter_context(closing(Pool(recipe, store.scratch, devices, timeout))).run(jobs)
        outcomes = _until_fatal(outcomes)
        summary = DatasetSummary(store.manifest, skipped=skipped)
        show = stack.enter_context(showing_progress(summary, len(jobs))) if progress else lambda row: None
        for outcome in _in_order(outcomes, jobs) if recipe.format == "webdataset" else outcomes:
            row = store.add(outcome)
            count_row(summary, row, outcome.seconds)
            show(row)
        rows = store.finish()
    if contact_sheet:
        write_contact_sheet(folder, list(rows), recipe)
    summary.seconds = time.perf_counter() - start
    return summary


def _until_fatal(outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    for outcome in outcomes:
        if outcome.is_fatal:
            raise BurnishError(f"{outcome.reason}. Make room, and the same command goes on where it stopped.")
        yield outcome


def _in_order(outcomes: Iterable[Outcome], jobs: Sequence[Job]) -> Iterator[Outcome]:
    """Shards hold their models in the order of the jobs, whichever finished first."""
    expected, early = deque(jobs), {}
    for outcome in outcomes:
        early[outcome.job] = outcome
        while expected and expected[0] in early:
            yield early.pop(expected.popleft())
