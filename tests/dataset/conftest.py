import io

import pytest

from burnish.dataset.pool import Pool
from burnish.dataset.worker import Worker


def _run_here(pool, jobs):
    worker = Worker(io.BytesIO(), pool._settings, pool._scratch, None, 2)
    for job in jobs:
        outcome, loading = worker.accept(job)
        worker.finish(outcome, loading)
        yield outcome


@pytest.fixture(scope="session")
def run_here():
    """Takes a MonkeyPatch, and puts the worker in this process: a new one spends seconds compiling shaders."""
    return lambda patch: patch.setattr(Pool, "run", _run_here)


@pytest.fixture(scope="module")
def without_processes(run_here):
    with pytest.MonkeyPatch.context() as patch:
        run_here(patch)
        yield
