import io

import pytest

from burnish.dataset.job import Outcome
from burnish.dataset.pool import Pool
from burnish.dataset.worker import Worker


def _run_here(pool, jobs):
    worker = Worker(io.BytesIO(), pool._settings, pool._scratch, None, 2)
    for job in jobs:
        outcome = Outcome(job, worker.renderer.adapter)
        worker.finish(outcome, worker.loader.submit(worker.load, outcome))
        yield outcome


@pytest.fixture(scope="session")
def run_here():
    """Takes a MonkeyPatch, and puts the worker in this process: a new one spends seconds compiling shaders."""
    return lambda patch: patch.setattr(Pool, "run", _run_here)
