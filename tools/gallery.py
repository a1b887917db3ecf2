"""Render the pictures that only the gallery and the baker's page show: `python tools/gallery.py [traced]`.

The traced ones need the `denoise` extra, and seconds on a GPU or hours on a CPU.
"""

import runpy
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import burnish as bn
from burnish.color import srgb_from_linear
from burnish.demo import demo_scene
from burnish.images import write_image

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"
LAYERS = (
    {"base_color": "#8c1010", "metallic": 0.7, "roughness": 0.45, "clearcoat": 1},
    {"base_color": "#1c1458", "roughness": 0.9, "sheen_color": "#b0a0ff", "sheen_roughness": 0.4},
    {"base_color": "#d8d8dc", "metallic": 1, "roughness": 0.2, "anisotropy": 0.7},
    {"base_color": "#303030", "metallic": 1, "roughness": 0.2, "iridescence": 1, "iridescence_ior": 1.6},
    {"base_color": "#c8ffe8", "roughness": 0.1, "transmission": 1, "thickness": 0.8},
)


def layers():
    scene = bn.Scene(environment=bn.Environment.load("studio", intensity=1.2), background="#565b66")
    checks = bn.Texture(0.15 + 0.2 * (np.indices((24, 24)).sum(0) % 2), mag_filter="nearest")
    scene.add(bn.Plane(16), bn.PbrMaterial(base_color=1, base_color_map=checks))
    for place, settings in enumerate(LAYERS):
        scene.add(bn.Sphere(0.5, 96), bn.PbrMaterial(**settings), (1.15 * (place - 2), 0.5, 0))
    camera = bn.Camera.look_at((0, 3.5, 8), (0, 0.42, 0), fov=10.5)
    return bn.render(scene, camera, size=(960, 250), quality="high").rgba


def qualities():
    scene = demo_scene()
    settings = ({"shadows": False}, {"quality": "draft"}, {}, {"quality": "high"})
    first, second, third, fourth = (bn.render(scene, size=(480, 344), **options).rgba for options in settings)
    return np.vstack([np.hstack([first, second]), np.hstack([third, fourth])])


def passes():
    names = ["albedo", "normal", "depth", "id", "indirect_diffuse", "indirect_specular"]
    frame = bn.render(demo_scene(), size=(320, 230), passes=names)
    depths = frame.depth[frame.id > 0]
    nearness = np.interp(frame.depth, (depths.min(), depths.max()), (1, 0.2))[..., None].repeat(3, 2)
    labels = np.random.default_rng(4).uniform(0.2, 1, (frame.id.max() + 1, 3))[frame.id]
    data = [each * (frame.id > 0)[..., None] for each in (frame.normal / 2 + 0.5, nearness, labels)]
    light = [srgb_from_linear(frame.passes[name].clip(0, 1)) for name in (names[0], *names[4:])]
    return np.rint(255 * np.vstack([np.hstack(data), np.hstack(light)])).astype(np.uint8)


def draw_traced():
    with chdir(IMAGES):
        for example in sorted((ROOT / "examples" / "traced").glob("*.py")):
            runpy.run_path(str(example), run_name="__main__")


def draw_rasterised():
    for draw in (layers, qualities, passes):
        write_image(IMAGES / f"{draw.__name__}.png", draw())
    with TemporaryDirectory() as folder:
        bn.bake("sky", folder, extract_sun=True)
        shutil.copy(Path(folder, "preview.png"), IMAGES / "bake-preview.png")


if __name__ == "__main__":
    draw_traced() if sys.argv[1:] == ["traced"] else draw_rasterised()
