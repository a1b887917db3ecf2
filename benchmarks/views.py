"""Views a second, time to the first PNG and peak memory, beside the peers, each in a process of its own.

    python benchmarks/views.py DamagedHelmet.glb studio_small_03_1k.hdr --peer-python PEERS/bin/python

A model is a file, or `small`, `million` or `crowd` for a made one: 320 triangles, 1.3 million, or 10,000 objects.
Each renderer runs twice with a cache folder of its own: empty, then as that run left it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

DRIVERS = Path(__file__).parent / "drivers"
PEERS = ("filament", "pygfx", "pyrender", "f3d")
MADE = ("small", "million", "crowd")


def made_model(name: str, folder: Path) -> Path:
    import trimesh

    mesh = trimesh.creation.box() if name == "crowd" else trimesh.creation.icosphere(2 if name == "small" else 8)
    paint = trimesh.visual.material.PBRMaterial(baseColorFactor=(200, 90, 60), metallicFactor=0, roughnessFactor=0.4)
    mesh.visual = trimesh.visual.TextureVisuals(material=paint)
    scene = trimesh.Scene({"shape": mesh})
    for index, place in enumerate(np.ndindex(25, 20, 20) if name == "crowd" else ()):
        if index:
            matrix = trimesh.transformations.translation_matrix(np.multiply(place, 1.6))
            scene.graph.update(f"copy {index}", matrix=matrix, geometry="shape")
    path = folder / f"{name}.glb"
    path.write_bytes(trimesh.exchange.gltf.export_glb(scene, include_normals=True))
    return path


def run_driver(python: str, renderer: str, words: list[object], cache: Path) -> dict:
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "MESA_SHADER_CACHE_DIR": str(cache)}
    command = [python, DRIVERS / f"with_{renderer}.py", *map(str, words)]
    started = time.time()
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{renderer} failed:\n{done.stderr[-2000:]}")
    figures = json.loads(done.stdout.splitlines()[-1])
    return figures | {"first_s": figures["saved_at"] - started}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+")
    parser.add_argument("env")
    parser.add_argument("--sizes", type=int, nargs="+", default=[512])
    parser.add_argument("--qualities", nargs="+", default=["default"])
    parser.add_argument("--views", type=int, default=100)
    parser.add_argument("--peer-views", type=int, help="fewer views for the peers, where they are slow")
    parser.add_argument("--peers", nargs="*", default=PEERS, choices=PEERS)
    parser.add_argument("--peer-python", default=sys.executable, help="an interpreter that has the peers")
    parser.add_argument("--once", action="store_true", help="skip the run with empty caches")
    parser.add_argument("--pictures", type=Path, help="keep each first picture in this folder")
    given = parser.parse_args()
    runs = [("burnish", quality) for quality in given.qualities] + [(peer, "default") for peer in given.peers]
    print("model | size | renderer | views/s | CPU ms a view | first PNG cold, s | warm, s | peak MB | device")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        models = [made_model(model, scratch) if model in MADE else Path(model) for model in given.models]
        for model, size, (renderer, quality) in product(models, given.sizes, runs):
            is_peer, label = renderer in PEERS, renderer if quality == "default" else f"{renderer} {quality}"
            python, views = (given.peer_python, given.peer_views) if is_peer else (sys.executable, None)
            picture = (given.pictures or scratch) / f"{model.stem}-{size}-{label.replace(' ', '-')}.png"
            words = [model, given.env, "--size", size, "--quality", quality, "--picture", picture, "--views"]
            cache = scratch / renderer if given.once else Path(tempfile.mkdtemp(dir=scratch))
            cache.mkdir(exist_ok=True)
            cold = "-" if given.once else f"{run_driver(python, renderer, [*words, 0], cache)['first_s']:.2f}"
            warm = run_driver(python, renderer, [*words, views or given.views], cache)
            figures = f"{warm['views_per_s']:.1f} | {warm['cpu_ms']:.2f} | {cold} | {warm['first_s']:.2f}"
            print(f"{model.stem} | {size} | {label} | {figures} | {warm['peak_mb']:.0f} | {warm['device']}", flush=True)


if __name__ == "__main__":
    main()
