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
    ("plastic", 0.34, -1.08, 0.62),
    ("silver", 0.27, 1.0, 0.82),
    ("glossy paint", 0.44, 1.3, -0.35),
    ("rubber", 0.13, 0.42, 1.28),
)


def demo_scene() -> Scene:
    """Every material is plain `pbr` without maps, so one shader draws them all and the first picture comes soon."""
    scene = Scene(environment=Environment.load("studio"), background="#d9d7d3", ground=True)
    scene.camera = Camera.look_at((0, 2.3, 7.2), (0, 0.72, 0), fov=30)
    scene.add(DirectionalLight(direction=(0.5, -0.75, -0.45), color=(1, 0.95, 0.88), intensity=1.8))

    slate = PbrMaterial(name="slate", base_color="#33363d", roughness=0.45)
    scene.add(Cylinder(0.72, _PLINTH_HEIGHT, 96), slate, (0, _PLINTH_HEIGHT / 2, 0), "plinth")
    knot = _trefoil(size=0.26, tube_radius=0.165)
    lift = _PLINTH_HEIGHT - knot.positions[:, 1].min()
    scene.add(knot, preset("gold", roughness=0.2), transform((0, lift, 0), (0, 18, 0)), "knot")

    ball = Sphere(1, 64)
    for name, radius, x, z in _BALLS:
        scene.add(ball, preset(name), transform((x, radius, z), scale=radius), f"{name} ball")
    scene.add(Torus(0.2, 0.07), preset("copper"), (-0.32, 0.07, 1.3), "ring")
    porcelain = PbrMaterial(name="porcelain", base_color="#2f8f83", roughness=0.35)
    scene.add(Cone(0.38, 1.15, 64), porcelain, (-1.3, 0.575, -0.55), "cone")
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
