"""Render the demo and the examples into docs/images: `python tools/pictures.py [NAME...]`."""

import runpy
import sys
from pathlib import Path

import burnish as bn
from burnish.demo import demo_scene
from burnish.scene import frame_scene

ROOT = Path(__file__).parents[1]
SIZES = {
    "demo": (840, 600),
    "three_materials": (480, 220),
    "metallic_roughness": (540, 440),
    "twenty_materials": (640, 520),
    "rock": (720, 360),
    "every_shape": (720, 360),
    "sunflower": (540, 360),
}


def scene_of(name):
    if name == "demo":
        return demo_scene()
    (example,) = (ROOT / "examples").glob(f"{name}.*")
    return bn.load(example) if example.suffix == ".toml" else runpy.run_path(str(example))["scene"]


if __name__ == "__main__":
    with bn.Renderer() as renderer:
        for name in sys.argv[1:] or SIZES:
            path = ROOT / "docs" / "images" / f"{name}.png"
            scene, size = scene_of(name), SIZES[name]
            renderer.render(scene, scene.camera or frame_scene(scene, size, fov=12), size=size).save(path)
            print(path)
