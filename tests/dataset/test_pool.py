"""Who is blamed, with scripted workers and a scripted clock."""

from collections import deque

import pytest

from burnish import BurnishWarning
from burnish.dataset import pool
from burnish.dataset.job import Job, Loaded, Outcome, Ready, Warm

A, B = Job("a.glb", "a"), Job("b.glb", "b")
READY, WARM, DEATH = Ready("adapter"), Warm(0), None


def run_script(monkeypatch, *script, workers=1):
    """Each step is a message from the first living worker, or seconds that pass. Returns reasons and jobs sent."""
    steps, living, sent, clock = deque(script), [], [], [0.0]

    class Process:
        def __init__(self, *_):
            living.append(self)

        def send(self, job):
            sent.append(job.name)

        def end(self):
            living.remove(self)
            return "signal 11"

    class Events:
        def empty(self):
            return True

        def get(self, timeout):
            step = steps.popleft()
            if isinstance(step, int):
                clock[0] += step
                raise pool.queue.Empty
            return living[0], step

    monkeypatch.setattr(pool, "WorkerProcess", Process)
    monkeypatch.setattr(pool, "monotonic", lambda: clock[0])
    monkeypatch.setattr(pool.queue, "SimpleQueue", Events)
    outcomes = pool.Pool(None, None, [None] * workers, timeout=10).run([A, B])
    return {outcome.job.name: outcome.reason for outcome in outcomes}, "".join(sent)


def test_the_next_model_loads_while_this_one_renders_and_warming_up_is_free(monkeypatch):
    script = READY, Loaded(A), 30, Warm(30), 9, Loaded(B), Outcome(A), 9, Outcome(B)
    assert run_script(monkeypatch, *script) == ({"a": None, "b": None}, "ab")


def test_a_slow_render_costs_only_its_own_model(monkeypatch):
    reasons, sent = run_script(monkeypatch, READY, Loaded(A), WARM, Loaded(B), 11, 0, READY, Loaded(B), Outcome(B))
    assert "time limit" in reasons["a"] and (reasons["b"], sent) == (None, "abb")


@pytest.mark.parametrize(("trouble", "reason"), [((DEATH,), "crashed twice: signal 11"), ((11, 0), "time limit")])
def test_a_model_that_stops_the_worker_as_it_loads_ahead_does_not_fail_its_neighbour(monkeypatch, trouble, reason):
    script = READY, Loaded(A), WARM, *trouble, READY, Loaded(A), WARM, Outcome(A), *trouble
    reasons, sent = run_script(monkeypatch, *script)
    assert reasons["a"] is None and reason in reasons["b"] and sent == "abab"


def test_the_run_goes_on_without_a_worker_that_cannot_start(monkeypatch):
    with pytest.warns(BurnishWarning, match="could not start"):
        reasons, _ = run_script(monkeypatch, *[DEATH] * 5, READY, Outcome(A), Outcome(B), workers=2)
    assert reasons == {"a": None, "b": None}
