"""Real worker processes, really killed."""

import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from dataset_models import LOCAL, QUICK, QUICK_FLAGS, contents, read_manifest, write_boxes

import burnish as bn
from burnish.dataset.pool import Pool, chosen_device
from burnish.errors import DeviceError

NAMES = "abcd"
SETTINGS = QUICK | {"cameras": "random"}

# Python runs this at the start of every process that has its folder on the path. It makes the opening of a file go
# wrong while `faults/KIND-WORD` exists and the file's path has WORD in it.
FAULTS = """
import errno, os, signal, sys, time

folder = os.path.dirname(__file__)

def on_open(event, arguments):
    if event != "open" or not str(arguments[0]).endswith((".glb", ".png")):
        return
    for fault in os.listdir(folder):
        kind, _, word = fault.partition("-")
        if word and word in os.path.basename(arguments[0]):
            if kind == "crash":
                os.kill(os.getpid(), signal.SIGKILL)
            if kind == "full":
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            if kind == "lost":
                os.remove(os.path.join(folder, fault))
                raise sys.modules["burnish.errors"].DeviceError("the device was lost")
            if kind == "hang":
                open(os.path.join(folder, f"hanging{os.getpid()}"), "w").close()
                while fault in os.listdir(folder):
                    time.sleep(0.02)

sys.addaudithook(on_open)
"""


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return write_boxes(tmp_path_factory.mktemp("models"), *NAMES)[0].parent


@pytest.fixture(scope="module")
def undisturbed(models, tmp_path_factory):
    """The files of a run with one worker, from a script that has no `__main__` guard."""
    folder = tmp_path_factory.mktemp("undisturbed")
    call = f"bn.make_dataset({str(models)!r}, 'out', workers=1, **{SETTINGS})"
    (folder / "script.py").write_text(f"import burnish as bn\nprint({call}.ok)")
    assert subprocess.check_output([sys.executable, "script.py"], cwd=folder, text=True) == "4\n"
    return contents(folder / "out")


@pytest.fixture
def faults(tmp_path, monkeypatch):
    folder = tmp_path / "faults"
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(FAULTS)
    monkeypatch.syspath_prepend(folder)  # workers get this process's path
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return folder


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def hanging_worker(faults):
    (sign,) = wait_for(lambda: list(faults.glob("hanging*")))
    return psutil.Process(int(sign.name.removeprefix("hanging")))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_order_and_shards_change_nothing(models, undisturbed, tmp_path, run_here, monkeypatch):
    backwards = sorted(models.iterdir(), reverse=True)
    assert bn.make_dataset(backwards, tmp_path, shard="1/2", workers=2, **SETTINGS).ok == 2
    assert sorted(read_manifest(tmp_path)) == ["b", "d"]
    run_here(monkeypatch)
    summary = bn.make_dataset(backwards, tmp_path, **SETTINGS)
    assert (summary.ok, summary.skipped) == (2, 2)
    assert contents(tmp_path) == undisturbed


def test_each_kind_of_failure_costs_one_model(cli, faults, tmp_path):
    write_boxes(tmp_path / "in", "a", "b_crashes", "c_hangs", "e", "twin/e")
    (tmp_path / "in/d_cut.glb").write_bytes((tmp_path / "in/a.glb").read_bytes()[:200])
    (tmp_path / "in/f.mtl").write_text("newmtl paint\nmap_Kd gone.png\n")
    (tmp_path / "in/f.obj").write_text("mtllib f.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 2 0 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    for fault in ("crash-b_crashes", "hang-c_hangs"):
        (faults / fault).touch()
    words = "dataset", tmp_path / "in", "-o", tmp_path / "out", *QUICK_FLAGS
    with ThreadPoolExecutor() as threads, pytest.MonkeyPatch.context() as patch:
        # The limit is generous, for busy machines; the clock jumps past it once the model hangs.
        run = threads.submit(cli, *words, "--timeout", 1000)
        worker = hanging_worker(faults)
        patch.setattr("burnish.dataset.pool.monotonic", lambda: time.monotonic() + 1001)
        result = run.result()
    rows = read_manifest(tmp_path / "out")
    failed = {name: row["reason"] for name, row in rows.items() if row["status"] == "failed"}
    assert result.status == 1 and has_ended(worker) and len(rows) == 7
    assert list(failed) == ["b_crashes", "c_hangs", "d_cut"]
    assert "signal 9" in failed["b_crashes"] and "time limit" in failed["c_hangs"] and "d_cut.glb" in failed["d_cut"]
    assert {path.name for path in (tmp_path / "out").iterdir() if path.is_dir()} == rows.keys() - failed.keys()
    assert re.search("gone.png.*empty picture in 3 of 3", " ".join(rows["f"]["warnings"]))
    (unlit,) = rows["a"]["warnings"]
    assert re.search("black picture in 3 of 3.*--env studio", unlit) and rows["a"]["adapter"] in result.out
    assert re.search(r"views/s, \d:\d\d:\d\d left", result.err) and re.search("load .*render .*encode ", result.out)


def test_a_full_disk_stops_the_run_and_a_lost_device_does_not(models, undisturbed, faults, tmp_path):
    (faults / "full-0001.png").touch()
    with pytest.raises(bn.BurnishError, match="No space left"):
        bn.make_dataset(models, tmp_path / "out", **SETTINGS)
    assert contents(tmp_path / "out").keys() == {"dataset.json", "manifest.jsonl"}
    (faults / "full-0001.png").rename(faults / "lost-0001.png")
    assert bn.make_dataset(models, tmp_path / "out", **SETTINGS).ok == 4
    assert not (faults / "lost-0001.png").exists() and contents(tmp_path / "out") == undisturbed


def test_ctrl_c_and_a_kill_lose_nothing(cli, models, undisturbed, faults, tmp_path, run_here, monkeypatch):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on that it ignores Ctrl-C
    out = tmp_path / "out"
    words = ["dataset", models, "-o", out, *QUICK_FLAGS, "--cameras", "random", "--workers", 1]

    def stop_at(fault, done, stop):
        (faults / fault).touch()
        command = [sys.executable, "-m", "burnish", *map(str, words)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as run:
            try:
                worker = hanging_worker(faults)
                wait_for(lambda: (out / "manifest.jsonl").read_text().count("\n") == len(done))
            finally:
                stop(run.pid)
            assert "Traceback" not in run.stderr.read()
        wait_for(lambda: has_ended(worker))
        for path in faults.glob("hang*"):
            path.unlink()
        assert sorted(path.parent.name for path in out.glob("[!.]*/images")) == list(read_manifest(out)) == list(done)
        return run.returncode

    assert stop_at("hang-c.glb", "ab", lambda pid: os.killpg(pid, signal.SIGINT)) == 130
    first_written = (out / "a/images/0000.png").stat().st_mtime_ns
    assert stop_at("hang-0002.png", "ab", lambda pid: os.kill(pid, signal.SIGKILL)) == -signal.SIGKILL
    assert list(out.glob(".*/*/images"))  # the kill came in the middle of a model
    run_here(monkeypatch)
    assert cli(*words).status == 0
    assert contents(out) == undisturbed and (out / "a/images/0000.png").stat().st_mtime_ns == first_written


def test_workers_that_cannot_start_stop_the_run_with_the_cause(models, faults, tmp_path):
    (faults / "sitecustomize.py").write_text("import os\nos.write(2, b'the driver is gone')\nos._exit(1)")
    with pytest.raises(bn.BurnishError, match="could not start: the driver is gone"):
        bn.make_dataset(models, tmp_path / "out", workers=1, **SETTINGS)


def test_dask_goes_on_when_a_worker_is_killed(models, undisturbed, faults, tmp_path):
    distributed = pytest.importorskip("distributed")
    (faults / "hang-c.glb").touch()
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL) as cluster,
        ThreadPoolExecutor() as threads,
    ):
        run = threads.submit(bn.make_dataset, models, tmp_path / "out", scheduler=cluster.scheduler_address, **SETTINGS)
        try:
            worker = hanging_worker(faults)
            assert worker.ppid() != os.getpid()
            worker.parent().kill()
            wait_for(lambda: has_ended(worker))
        finally:
            (faults / "hang-c.glb").unlink()
        assert run.result().ok == 4
        children = psutil.Process().children(recursive=True)
        assert not [each for each in children if not has_ended(each) and "dataset.worker" in " ".join(each.cmdline())]
    assert contents(tmp_path / "out") == undisturbed


def test_dask_names_a_node_that_cannot_render_and_goes_on(models, undisturbed, tmp_path, monkeypatch, run_here):
    distributed = pytest.importorskip("distributed")
    run_here(monkeypatch)
    render, broken, devices = Pool.run, {0}, set()

    def run(pool, jobs):
        devices.add(chosen_device(pool._slots[0].device))
        if distributed.get_worker().name in broken:
            raise DeviceError("a worker could not start: no driver")
        return render(pool, jobs)

    monkeypatch.setattr(Pool, "run", run)
    monkeypatch.setattr("burnish.dataset.cluster._SECONDS_BEFORE_SAYING", 0)
    monkeypatch.setattr("burnish.dataset.cluster._LEAST_SECONDS_TO_WAIT", 0)
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **LOCAL) as cluster:
        settings = SETTINGS | {"scheduler": cluster.scheduler_address, "device": "cpu,cpu"}
        with pytest.warns(bn.BurnishWarning, match=r"without one of the Dask workers\. 0 at tcp://.* no driver"):
            assert bn.make_dataset(models, tmp_path / "one", **settings).ok == 4
        assert contents(tmp_path / "one") == undisturbed and len(devices) == 1
        broken.add(1)
        with pytest.warns(bn.BurnishWarning), pytest.raises(DeviceError, match=r"no Dask worker can render.*no driver"):
            bn.make_dataset(models, tmp_path / "none", **settings)
        cluster.scale(0)
        wait_for(lambda: not cluster.scheduler.workers)
        with pytest.warns(bn.BurnishWarning, match="no workers"), pytest.raises(bn.BurnishError, match="no workers"):
            bn.make_dataset(models, tmp_path / "none", timeout=0.9, **settings)
