"""Small scenes whose pictures can be worked out by hand."""

import numpy as np

import burnish as bn

FRONT = bn.Camera.orthographic((0, 0, 5), (0, 0, 0), height=2)
ABOVE = bn.Camera.orthographic((0, 5, 0), (0, 0, 0), height=4)


def quad(left=-1, right=1, bottom=-1, top=1, z=0, **attributes):
    """A rectangle that faces +Z."""
    corners = [(left, top, z), (left, bottom, z), (right, bottom, z), (right, top, z)]
    return bn.Mesh(corners, [(0, 1, 2), (0, 2, 3)], uvs=[(0, 0), (0, 1), (1, 1), (1, 0)], **attributes)


def disc(radius=0.7, sides=96):
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    rim = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(sides)]) * radius
    return bn.Mesh([*rim, (0, 0, 0)], [(sides, i, (i + 1) % sides) for i in range(sides)])


def unlit(color=1, **settings):
    return bn.PbrMaterial(base_color=color, unlit=True, **settings)


def matte(albedo=1, **settings):
    return bn.LambertMaterial(albedo=albedo, **settings)


def left_half_solid():
    """A texture that is opaque where u < ½ and clear elsewhere."""
    pixels = np.full((2, 2, 4), 255, np.uint8)
    pixels[:, 1, 3] = 0
    return bn.Texture(pixels, mag_filter="nearest", min_filter="nearest", mipmaps=False)


def scene_of(*items, **settings):
    scene = bn.Scene(**settings)
    for item in items:
        scene.add(*item) if isinstance(item, tuple) else scene.add(item)
    return scene


def radiance(scene, camera=FRONT, size=32, **options):
    return bn.render(scene, camera, size=size, passes=["radiance"], **options).radiance


def centroid(weights):
    """(x, y), with pixel centres on integers."""
    rows, columns = np.indices(weights.shape)
    return np.array([(columns * weights).sum(), (rows * weights).sum()]) / weights.sum()
