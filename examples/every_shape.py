"""Every shape under one normal map, which a node of our own makes. Writes every_shape.png."""

from typing import Annotated

import numpy as np

import burnish as bn
from burnish.patch import About


@bn.node
def Studs(across: Annotated[int, About("How many studs fit across the image.", 1, 64)] = 6) -> bn.Texture:
    """A normal map of round studs."""
    cell = (np.arange(512) + 0.5) / 512 * across % 1 * 2 - 1
    x, y = np.meshgrid(cell, -cell)
    x, y = np.where(np.hypot(x, y) < 0.72, [x, y], 0)
    return bn.Texture(0.5 + 0.5 * np.dstack([x, y, np.sqrt(1 - x**2 - y**2)]))


patch = bn.Patch()
shapes = [patch.add(name) for name in ("Box", "Sphere", "Cylinder", "Cone", "Torus", "Plane", "Grid")]
rows = [patch.add("GridTransforms3D", count=(count, 1, 1), spacing=1.5) for count in (4, 3)]
tilts = [(25, 0, 0)] * 4 + [(55, 0, 0)] * 3
heights = [(0, 0.7, 0)] * 4 + [(0, -0.8, 0)] * 3
patch.add(
    "RenderScene",
    mesh=shapes,
    material=patch.add("Preset", name="plastic", base_color="#2f8f83", normal_map=patch.add("Studs")),
    transform=patch.add("Transform3D", translate=heights, rotate=tilts, parent=rows),
    lights=patch.add("DirectionalLight", direction=(0.6, -0.7, -0.4), intensity=2),
    camera=patch.add("Camera", eye=(0, 0, 12), fov=15.5),
    background="#d9d7d3",
)
scene = patch.evaluate()

if __name__ == "__main__":
    bn.render(scene, size=(800, 400)).save("every_shape.png")
