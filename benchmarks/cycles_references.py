"""Render the references that fidelity.py scores against, with Blender's Cycles.

    python benchmarks/cycles_references.py CASES.json --samples 1024

It writes NAME.exr for each case, beside CASES.json or into `--out`, and keeps those that are there already. Models
must be glTF. A case with `"denoised": true` is denoised. It needs only `bpy`, which is best given its own environment.
"""

import argparse
import json
import math
import time
from pathlib import Path

import bpy
from mathutils import Vector

OTHER_RAYS = ("diffuse", "glossy", "transmission", "shadow")
BOUNCE_KINDS = ("max", "diffuse", "glossy", "transmission", "transparent_max")


def z_up(point):
    """From glTF's axes to Blender's, as its importer turns a model."""
    x, y, z = point
    return Vector((x, -z, y))


def add_camera(scene, case):
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit, lens.clip_start, lens.clip_end = "VERTICAL", 1e-3, 1e5
    lens.angle_y = math.radians(case["fov"])
    scene.camera = bpy.data.objects.new("camera", lens)
    scene.collection.objects.link(scene.camera)
    scene.camera.location = z_up(case["eye"])
    scene.camera.rotation_euler = (z_up(case["target"]) - z_up(case["eye"])).to_track_quat("-Z", "Y").to_euler()


def add_world(scene, case, root):
    scene.world = bpy.data.worlds.new("world")
    tree = scene.world.node_tree
    background = tree.nodes["Background"]
    background.inputs["Strength"].default_value = 0 if case["env"] == "none" else case.get("intensity", 1)
    if case["env"] != "none":
        panorama = tree.nodes.new("ShaderNodeTexEnvironment")
        panorama.image = bpy.data.images.load(str((root / case["env"]).resolve()))
        tree.links.new(panorama.outputs["Color"], background.inputs["Color"])


def set_up_cycles(scene, case, arguments):
    """Nothing that trades accuracy for less noise, and a box filter."""
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.render.resolution_x = scene.render.resolution_y = case["size"]
    scene.render.image_settings.file_format, scene.render.image_settings.color_mode = "OPEN_EXR", "RGBA"
    cycles = scene.cycles
    cycles.samples, cycles.seed, cycles.use_adaptive_sampling = arguments.samples, arguments.seed, False
    cycles.use_denoising = case.get("denoised", False)
    cycles.pixel_filter_type, cycles.filter_width = "BOX", 1
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    for kind in BOUNCE_KINDS:
        setattr(cycles, f"{kind}_bounces", arguments.bounces)
    for item in scene.objects:
        for kind in OTHER_RAYS:
            setattr(item, f"visible_{kind}", case.get("shadows", True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--root", type=Path, help="where the cases' paths start; by default, beside CASES")
    parser.add_argument("--out", type=Path, help="the folder for the pictures; by default, that of CASES")
    parser.add_argument("--samples", type=int, default=1024)
    parser.add_argument("--bounces", type=int, default=32)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    root = arguments.root or arguments.cases.parent
    for case in json.loads(arguments.cases.read_bytes()):
        path = (arguments.out or arguments.cases.parent).resolve() / f"{case['name']}.exr"
        if path.exists():
            print(f"{case['name']}: keeping {path}")
            continue
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=str(root / case["model"]))
        scene = bpy.context.scene
        add_camera(scene, case)
        add_world(scene, case, root)
        set_up_cycles(scene, case, arguments)
        scene.render.filepath, started = str(path), time.process_time()
        bpy.ops.render.render(write_still=True)
        print(f"{case['name']}: {time.process_time() - started:.2f} CPU seconds, {path}")


if __name__ == "__main__":
    main()
