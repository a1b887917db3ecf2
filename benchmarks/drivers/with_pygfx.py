"""pygfx: image-based light from plain mips, post-process anti-aliasing, no shadows. Needs gltflib and OpenCV."""

import cv2
import harness
import numpy as np
import pygfx
from rendercanvas.offscreen import RenderCanvas

FACE = 256


def cube_of(path):
    """pygfx lights only from cubes, and decodes them as sRGB whatever their type."""
    panorama = cv2.cvtColor(cv2.imread(path, cv2.IMREAD_UNCHANGED), cv2.COLOR_BGR2RGBA)
    down, right = (np.indices((FACE, FACE), np.float32) + 0.5) * 2 / FACE - 1
    one = np.ones_like(down)
    x = np.vstack([one, -one, right, right, right, -right])
    y = np.vstack([-down, -down, one, -one, -down, -down])
    z = np.vstack([-right, right, down, -down, one, -one])
    height, width = panorama.shape[:2]
    columns = (np.arctan2(z, -x) / (2 * np.pi) + 0.5) * width - 0.5
    rows = np.clip(np.arctan2(np.hypot(x, z), y) / np.pi * height - 0.5, 0, height - 1)
    linear = cv2.remap(panorama, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    encoded = np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
    faces = encoded.astype(np.float16).reshape(6, FACE, FACE, 4)
    return pygfx.Texture(faces, dim=2, size=(FACE, FACE, 6), generate_mipmaps=True)


given = harness.arguments()
model = pygfx.load_gltf(given.model, quiet=True, remote_ok=False).scene
bounds = model.get_world_bounding_box()
scene = pygfx.Scene(environment=cube_of(given.env)).add(model)
diagonal = np.linalg.norm(bounds[1] - bounds[0])
camera = pygfx.PerspectiveCamera(harness.FOV, depth_range=(diagonal / 20, diagonal * 5))
canvas = RenderCanvas(size=(given.size, given.size), pixel_ratio=1)
renderer = pygfx.WgpuRenderer(canvas, pixel_scale=1)
canvas.request_draw(lambda: renderer.render(scene, camera))


def views(eyes):
    for eye in eyes:
        camera.local.position = eye
        camera.look_at(bounds.mean(0))
        yield np.asarray(canvas.draw())


harness.measure(given, bounds, views, renderer.device.adapter.summary)
