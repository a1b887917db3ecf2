"""The built-in scene: a gold knot on a plinth, among everyday materials."""

import numpy as np

from burnish.geometry import transform
from burnish.scene import (
    Camera,
    Cone,
    Cylinder,
    DirectionalLight,
    Environment,
    Mesh,
    PbrMaterial,
    Scene,
    Sphere,
    Torus,
    preset,
)

_PLINTH_HEIGHT = 0.22
# A preset, a radius, and x and z on the floor.
_BALLS = (
    ("plastic", 0.23, -0.88, 1.08),
    ("silver", 0.25, 0.9, 0.86),
    ("glossy paint", 0.4, 1.16, -0.5),
    ("rubber", 0.12, 0.38, 1.25),
)


def demo_scene() -> Scene:
    """Every material is plain `pbr` without maps, so one shader draws them all and the first picture comes soon."""
    scene = Scene(environment=Environment.load("studio", intensity=1.35), background="#565b66", ground=True)
    scene.camera = Camera.look_at((0, 2.5, 7.2), (0, 0.8, 0), fov=23)
    scene.add(DirectionalLight(direction=(0.5, -0.75, -0.45), color=(1, 0.95, 0.88), intensity=1.6))

    stone = PbrMaterial(name="stone", base_color="#d8d2c6", roughness=0.6)
    scene.add(Cylinder(0.72, _PLINTH_HEIGHT, 96), stone, (0, _PLINTH_HEIGHT / 2, 0), "plinth")
    knot = _trefoil(size=0.27, tube_radius=0.17)
    lift = _PLINTH_HEIGHT - knot.positions[:, 1].min()
    scene.add(knot, preset("gold", roughness=0.2), transform((0, lift, 0), (0, 18, 0)), "knot")

    ball = Sphere(1, 64)
    for name, radius, x, z in _BALLS:
        scene.add(ball, preset(name), transform((x, radius, z), scale=radius), f"{name} ball")
    scene.add(Torus(0.2, 0.07), preset("copper"), (-0.2, 0.07, 1.3), "ring")
    porcelain = PbrMaterial(name="porcelain", base_color="#2f8f83", roughness=0.35)
    scene.add(Cone(0.34, 1.3, 64), porcelain, (-1.2, 0.65, -0.5), "cone")
    return scene


def _trefoil(size: float, tube_radius: float, steps: int = 192, sides: int = 24) -> Mesh:
    """A tube along the (2, 3) torus knot, upright in XY and standing on two of its lobes."""
    t = np.linspace(0, 2 * np.pi, steps, endpoint=False)
    path = size * np.column_stack([np.sin(t) + 2 * np.sin(2 * t), 2 * np.cos(2 * t) - np.cos(t), -np.sin(3 * t)])
    ahead = np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0)
    across = np.cross(ahead, (0, 0, 1))  # the path never runs along Z
    frame = np.stack([across, np.cross(ahead, across)], 1)
    frame /= np.linalg.norm(frame, axis=-1, keepdims=True)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    normals = np.column_stack([np.cos(angles), np.sin(angles)]) @ frame

    here = np.arange(steps * sides).reshape(steps, sides)
    beside, onward, diagonal = np.roll(here, -1, 1), np.roll(here, -1, 0), np.roll(here, (-1, -1), (0, 1))
    triangles = np.stack([here, beside, diagonal, here, diagonal, onward], -1).reshape(-1, 3)
    return Mesh((path[:, None] + tube_radius * normals).reshape(-1, 3), triangles, normals=normals.reshape(-1, 3))
