"""Small models for the dataset tests, and what a finished dataset must look like."""

import json

import numpy as np
import trimesh
from PIL import Image

QUICK = {"views": 3, "size": 24, "quality": "draft", "shadows": False, "environment": "none"}
QUICK_FLAGS = ["--views", 3, "--size", 24, "--quality", "draft", "--no-shadows", "--env", "none"]
LOCAL = {"host": "127.0.0.1", "protocol": "tcp://", "silence_logs": 50}  # for a Dask cluster
LOCAL |= {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}

BOX_SIDES = np.array([30.0, 12.0, 20.0])
WORLD_FROM_BOX = trimesh.transformations.compose_matrix(angles=(0.3, 0.7, -0.2), translate=(100, -40, 7))


def write_box(path):
    """A tilted box far from the origin, so that any mistake of axes, centre or scale shows."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box(BOX_SIDES), transform=WORLD_FROM_BOX)
    path.write_bytes(scene.export(file_type="glb"))
    return path


def write_boxes(folder, *names):
    return [write_box(folder / f"{name}.glb") for name in names]


def distance_to_box(points, normalization):
    """How far normalised points are from the box's surface, in normalised units."""
    in_box = trimesh.transform_points(points, np.linalg.inv(np.array(normalization["matrix"]) @ WORLD_FROM_BOX))
    outside = np.abs(in_box) - BOX_SIDES / 2
    signed = np.linalg.norm(np.maximum(outside, 0), axis=1) + np.minimum(outside.max(1), 0)
    return np.abs(signed) * normalization["scale"]


def read_manifest(folder):
    rows = [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]
    by_name = {row["name"]: row for row in rows}
    assert len(by_name) == len(rows)
    return by_name


def contents(folder):
    """Every file but the locks. Pictures count by their pixels."""
    return {
        str(path.relative_to(folder)): Image.open(path).tobytes() if path.suffix == ".png" else path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".lock"
    }
