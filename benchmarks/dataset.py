"""How fast `burnish dataset` is from end to end, beside pyrender, and whether it stays the same over a long run.

    python benchmarks/dataset.py DamagedHelmet.glb --env studio_small_03_1k.hdr

The defaults suit a GPU machine and write about 10 GB of scratch files. On a CPU, scale it down:
`--models 2 --views 10 --memory-models 40 --frames 3000`. Needs psutil, and pyrender for the peer.
"""

import argparse
import json
import os
import shutil
import struct
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

import burnish as bn

LARGE_RUN = 800_000  # models
TINY = 16  # pixels
VIEWS_A_CALL = 150


def write_copies(model, folder, count):
    """Copies of a .glb, no two with the same bytes, so that nothing can be loaded once for all."""
    data = model.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document, rest = json.loads(data[20 : 20 + length]), data[20 + length :]
    folder.mkdir()
    for index in range(count):
        text = json.dumps(document | {"extras": {"copy": index}}).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON")
        (folder / f"model{index:05}.glb").write_bytes(header + text + rest)
    return sorted(folder.iterdir())


def dataset_command(options, inputs, output, views, size, workers):
    words = [sys.executable, "-m", "burnish", "dataset", inputs, "-o", output, "--views", views, "--size", size]
    words += ["--passes", "rgba,depth", "--env", options.env, *(["--workers", workers] if workers else [])]
    return [str(word) for word in words]


def timed(command):
    start = time.perf_counter()
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if finished.returncode:
        raise RuntimeError(finished.stderr.strip()[-2000:])
    return time.perf_counter() - start, finished.stdout.strip()


def report(name, command, views, first_pictures="*/images/0000.png"):
    """Run `burnish dataset` and say where its time went. Returns its views a second, with start-up and without."""
    before, output = os.times(), Path(command[command.index("-o") + 1])
    seconds, summary = timed(command)
    working = time.time() - min(path.stat().st_mtime for path in output.glob(first_pictures))
    user, system = (1000 * (now - then) / views for now, then in zip(os.times()[2:4], before[2:4], strict=True))
    print(f"{name}: {views / seconds:,.1f} views/s ({seconds:.1f} s), {views / working:,.1f} from the first picture on")
    print(*(f"    {line}" for line in summary.splitlines()[1:]), sep="\n")
    print(f"    Processor time for a view: {user:.1f} ms, and {system:.1f} ms in the kernel")
    return views / seconds, views / working


def speed(options, scratch):
    sources, output = write_copies(options.model, scratch / "models", options.models), scratch / "burnish"
    total, rates = options.models * options.views, []
    print(f"{options.models} models × {options.views} views at {options.size}², colour and depth, start-up included")
    for workers in options.workers:
        shutil.rmtree(output, ignore_errors=True)
        command = dataset_command(options, sources[0].parent, output, options.views, options.size, workers)
        rates.append(report(f"Burnish, {workers or 'default'} workers", command, total)[0])
        written = sum(1 for _ in output.glob("*/*/*.png"))
        assert written == 2 * total, f"{written} pictures were written, not {2 * total}"

    bytes_a_view = (
        sum(json.loads(row)["bytes"] for row in (output / "manifest.jsonl").read_bytes().splitlines()) / total
    )
    many = LARGE_RUN * options.views
    print(f"{LARGE_RUN:,} models: {many / rates[0] / 3600:,.1f} hours on this machine,", end=" ")
    print(f"{many * bytes_a_view / 1e12:,.1f} TB ({bytes_a_view / 1e3:.0f} kB a view)")

    if some := sources[: options.pyrender_models]:
        script, transforms = Path(__file__).with_name("dataset_pyrender.py"), output / some[0].stem / "transforms.json"
        try:
            seconds, device = timed([options.pyrender_python, script, transforms, scratch / "pyrender", *some])
        except RuntimeError as error:
            print(f"pyrender did not run: {error}")
            return
        rate = len(some) * options.views / seconds
        print(f"pyrender, {len(some)} models, on {device}: {rate:,.1f} views/s ({seconds:.1f} s)")
        print(f"Burnish is {rates[0] / rate:.1f}× pyrender, which would take {many / rate / 3600:,.0f} hours")


def memory_in_use(process):
    """MB in the run's processes, and on the GPUs where nvidia-smi says."""
    resident = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            resident += each.memory_info().rss
    if not shutil.which("nvidia-smi"):
        return resident / 1e6, 0
    _, used = timed(["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"])
    return resident / 1e6, sum(map(int, used.split())) * 2**20 / 1e6


def memory(options, scratch):
    (scratch / "models").mkdir()
    first = Path(shutil.copy(options.model, scratch / "model.glb"))
    for index in range(options.memory_models):  # links spare the disk, and each is still loaded
        (scratch / "models" / f"model{index:05}.glb").hardlink_to(first)
    manifest, samples = scratch / "out" / "manifest.jsonl", []
    command = dataset_command(options, scratch / "models", scratch / "out", 4, 128, options.memory_workers)
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(FileNotFoundError, psutil.Error):
            samples.append((manifest.read_bytes().count(b"\n") / options.memory_models, *memory_in_use(process)))
        time.sleep(0.1)
    assert process.returncode == 0, "the run failed"
    done, resident, on_gpu = np.array(samples).T
    print(f"Memory over {options.memory_models:,} models, all processes, median MB:")
    for low in (0.1, 0.3, 0.5, 0.7, 0.85):
        if (within := (done >= low) & (done < low + 0.1)).any():
            gpu = f", GPU {np.median(on_gpu[within]):,.0f}" if on_gpu.any() else ""
            print(
                f"    from model {low * options.memory_models:5.0f}: resident {np.median(resident[within]):,.0f}{gpu}"
            )


def frames(options, scratch):
    scene = bn.load(options.model)
    scene.environment = bn.Environment.load(options.env)
    orbit, first = bn.orbit(scene, VIEWS_A_CALL), None
    cameras = [orbit[index % VIEWS_A_CALL] for index in range(options.frames - 1)] + orbit[:1]
    start = time.perf_counter()
    with bn.Renderer() as renderer:
        for at in range(0, len(cameras), VIEWS_A_CALL):
            some = cameras[at : at + VIEWS_A_CALL]
            for last in renderer.render_views(scene, some, size=TINY, passes=["rgba", "depth"]):
                first = first or last
    is_same = np.array_equal(first.rgba, last.rgba) and np.array_equal(first.depth, last.depth)
    print(f"Frame {options.frames:,} at {TINY}² {'equals' if is_same else 'DIFFERS FROM'} the first", end=" ")
    print(f"({np.count_nonzero(first.depth)} pixels covered, {time.perf_counter() - start:.1f} s)")
    assert is_same and first.depth.any()


def main():
    parts = {"speed": speed, "memory": memory, "frames": frames}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path, help="a .glb")
    parser.add_argument("--env", default="studio")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--models", type=int, default=200)
    parser.add_argument("--views", type=int, default=150)
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--workers", type=int, nargs="+", default=[0], help="counts to try; 0 is the default count")
    parser.add_argument("--pyrender-models", type=int, default=10, help="how many of the models it renders; 0 skips it")
    parser.add_argument("--pyrender-python", default=sys.executable, help="an interpreter that has pyrender")
    parser.add_argument("--memory-models", type=int, default=2000)
    parser.add_argument("--memory-workers", type=int, default=0)
    parser.add_argument("--frames", type=int, default=150_000)
    parser.add_argument("--scratch", help="a folder on the disk to measure (default: the temporary folder)")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for part in options.only:
        with TemporaryDirectory(dir=options.scratch) as scratch:
            parts[part](options, Path(scratch))


if __name__ == "__main__":
    main()
