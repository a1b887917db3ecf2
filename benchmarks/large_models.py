"""How time and memory grow with a model's size: 500,000 to 5 million triangles, and 50 to 500 textured materials.

    python benchmarks/large_models.py [--formats glb,ply,stl,obj] [--scale 0.1]

Each generated file is loaded and rendered once, at 512² and default quality, in a fresh process.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from gltf_builder import Builder, encoded

import burnish as bn

TRIANGLES = (500_000, 5_000_000)
MATERIALS = (50, 500)
TEXTURE_SIDE = 256


def ribbed_torus(triangles):
    """Positions, normals, UVs and indices of a shape that hides and shadows parts of itself."""
    rings = round((triangles / 8) ** 0.5)
    u, v = np.meshgrid(np.linspace(0, 1, 4 * rings + 1), np.linspace(0, 1, rings + 1), indexing="ij")
    around, across = 2 * np.pi * u, 2 * np.pi * v
    tube = 0.35 + 0.03 * np.sin(24 * around) * np.sin(6 * across)
    reach = 1 + tube * np.cos(across)
    grid = np.stack([reach * np.cos(around), tube * np.sin(across), -reach * np.sin(around)], -1).astype(np.float32)
    normals = np.cross(*np.gradient(grid, axis=(0, 1)))
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    first = np.arange(u.size, dtype=np.uint32).reshape(u.shape)[:-1, :-1].reshape(-1, 1)
    indices = first + np.uint32([0, rings + 1, rings + 2, 0, rings + 2, 1])
    return grid.reshape(-1, 3), normals.reshape(-1, 3), np.float32([u.ravel(), v.ravel()]).T, indices.ravel()


def write_dense_model(path, triangles):
    positions, normals, uvs, indices = ribbed_torus(triangles)
    if path.suffix == ".glb":
        gltf = Builder()
        gltf.shape(positions, indices, NORMAL=normals, TEXCOORD_0=uvs, material=textured_material(gltf, 0))
        gltf.save(path)
    else:
        import trimesh

        trimesh.Trimesh(positions, indices.reshape(-1, 3), process=False).export(path)


def textured_material(gltf, seed):
    """Its own colour, roughness and normal maps."""
    rng = np.random.default_rng(seed)

    def checks(low, high):
        cells = rng.integers(low, high, (8, 8, 3), np.uint8)
        return gltf.texture(encoded(cells.repeat(TEXTURE_SIDE // 8, 0).repeat(TEXTURE_SIDE // 8, 1), compress_level=1))

    pbr = {"baseColorTexture": checks(0, 256), "metallicRoughnessTexture": checks(60, 200), "metallicFactor": 0}
    return gltf.add("materials", pbrMetallicRoughness=pbr, normalTexture=checks([110, 110, 240], [146, 146, 256]))


def write_many_materials(path, count):
    gltf = Builder()
    positions, normals, uvs, indices = map(gltf.accessor, ribbed_torus(800))
    columns = int(np.ceil(count**0.5))
    for number in range(count):
        place = {"translation": [3 * (number % columns), 0, 3 * (number // columns)]}
        material = textured_material(gltf, number)
        gltf.shape(positions, indices, NORMAL=normals, TEXCOORD_0=uvs, material=material, node=place)
    gltf.save(path)


def measure(path):
    """Runs in the fresh process."""
    start = time.perf_counter()
    scene = bn.load(path)
    loaded = time.perf_counter()
    frame = bn.render(scene, size=512)
    figures = {"load": loaded - start, "render": time.perf_counter() - loaded, "cpu": time.process_time()}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps(figures | {"peak": peak / 1e9, "covered": float((frame.rgba[..., 3] > 0).mean())}))


def in_fresh_process(*words):
    """Writing is done apart too, because a child's peak memory starts from its parent's."""
    command = [sys.executable, __file__, *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def compare(path, what, sizes):
    totals = []
    for size in sizes:
        in_fresh_process("--write", path, what, size)
        row = json.loads(in_fresh_process("--measure", path))
        totals.append(row["load"] + row["render"])
        print(
            f"{path.suffix:5}{size:>10,} {what:10} load {row['load']:6.2f} s  render {row['render']:6.2f} s  "
            f"CPU {row['cpu']:6.2f} s  peak {row['peak']:.2f} GB  covers {row['covered']:.0%}",
            flush=True,
        )
    print(f"     {sizes[1] / sizes[0]:.0f}× the {what} took {totals[1] / totals[0]:.1f}× the time\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--formats", default="glb", help="the formats to write the dense model in")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every size, for a quick run")
    parser.add_argument("--write", nargs=3, help=argparse.SUPPRESS)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure(arguments.measure)
    elif arguments.write:
        path, what, size = arguments.write
        (write_dense_model if what == "triangles" else write_many_materials)(Path(path), int(size))
    else:
        with tempfile.TemporaryDirectory() as folder:
            for suffix in arguments.formats.split(","):
                compare(Path(folder, f"dense.{suffix}"), "triangles", [round(n * arguments.scale) for n in TRIANGLES])
            compare(Path(folder, "many.glb"), "materials", [round(n * arguments.scale) for n in MATERIALS])


if __name__ == "__main__":
    main()
