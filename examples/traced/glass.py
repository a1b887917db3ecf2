"""Wine in a glass, a frosted ball and a prism, under two softboxes. Writes glass.png."""

import numpy as np

import burnish as bn


def lathe(*curves, segments=96):
    """Turn curves of (radius, height) round the Y axis. Each is smooth, and they meet in creases."""
    angles = np.linspace(0, 2 * np.pi, segments, endpoint=False)
    rings, triangles = [], []
    for curve in curves:
        grid = np.arange(len(curve) * segments).reshape(-1, segments) + len(rings) * segments
        here, beside = grid, np.roll(grid, -1, 1)
        triangles += [np.dstack([here[:-1], here[1:], beside[1:]]), np.dstack([here[:-1], beside[1:], beside[:-1]])]
        rings += [np.column_stack([r * np.cos(angles), np.full(segments, y), r * np.sin(angles)]) for r, y in curve]
    return bn.Mesh(np.vstack(rings), np.vstack(triangles).reshape(-1, 3))


def bowl(radius, low, high):
    """An arc of an egg whose middle is 1.5 above the table, between two angles from its bottom."""
    angles = np.radians(np.linspace(low, high, 40))
    return np.column_stack([radius * np.sin(angles), 1.5 - (radius + 0.14) * np.cos(angles)])


foot = [
    (0.42, 0.002),
    (0.42, 0.015),
    (0.3, 0.03),
    (0.12, 0.06),
    (0.06, 0.1),
    (0.04, 0.16),
    (0.035, 0.22),
    (0.035, 0.78),
]
outside, inside = np.vstack([foot, bowl(0.5, 9, 128)]), bowl(0.482, 128, 0)
goblet = lathe([(0, 0.002), foot[0]], outside, [outside[-1], inside[0]], inside)
# The wine reaches a little into the wall, so that no air lies between the two.
wetted = bowl(0.488, 0, 80)
wine = lathe(wetted, [wetted[-1], (0, wetted[-1, 1])])

glass = bn.PbrMaterial(base_color=1, roughness=0, transmission=1, thickness=1)
scene = bn.Scene(environment=bn.Environment(np.full((2, 4, 3), 0.35)), background="env")
scene.camera = bn.Camera.look_at((0, 3.2, 8), (0, 0.92, 0), fov=17.5)
checks = bn.Texture(0.3 + 0.35 * (np.indices((160, 160)).sum(0) % 2), mag_filter="nearest")
scene.add(bn.Plane(80), bn.PbrMaterial(base_color=1, base_color_map=checks), bn.transform(rotate=(0, 30, 0)))
scene.add(goblet, glass)
scene.add(wine, glass.replace(ior=1.34, attenuation_color=(0.6, 0.02, 0.05), attenuation_distance=0.5))
scene.add(bn.Sphere(0.5, 96), glass.replace(base_color="#bfe6ff", roughness=0.25), (-1.35, 0.501, 0))
prism = bn.Cylinder(0.5, 1.1, segments=3)
scene.add(
    bn.Mesh(prism.positions, prism.indices, flat=True),
    glass.replace(ior=1.7, dispersion=2),
    bn.transform((1.35, 0.552, 0), (0, 20, 0)),
)
scene.add(bn.AreaLight((-4, 5, -2), (4, -4, 2), size=(2, 3), intensity=14))
scene.add(bn.AreaLight((5, 3, 3), (-5, -2, -3), size=(1, 4), intensity=6))

if __name__ == "__main__":
    bn.render(scene, size=(800, 450), quality="traced", samples=1024, bounces=128, denoise=True).save("glass.png")
