"""pyrender: a headlight and ambient light (it has no image-based light), 4× MSAA, no shadows."""

import harness
import numpy as np
import trimesh
from headless_pyrender import GL, pyrender


def pose_of(eye, target):
    back = (eye - target) / np.linalg.norm(eye - target)
    right = np.cross((0, 1, 0), back)
    right /= np.linalg.norm(right)
    return np.vstack([np.column_stack([right, np.cross(back, right), back, eye]), (0, 0, 0, 1)])


given = harness.arguments()
model = trimesh.load(given.model, force="scene")
bounds, diagonal = model.bounds, np.linalg.norm(model.extents)
scene = pyrender.Scene.from_trimesh_scene(model, bg_color=(0, 0, 0, 1), ambient_light=(0.2, 0.2, 0.2))
camera = scene.add(pyrender.PerspectiveCamera(np.radians(harness.FOV), znear=diagonal / 20, zfar=diagonal * 5))
scene.add(pyrender.DirectionalLight(intensity=3), parent_node=camera)
renderer = pyrender.OffscreenRenderer(given.size, given.size)


def views(eyes):
    for eye in eyes:
        scene.set_pose(camera, pose_of(eye, bounds.mean(0)))
        yield renderer.render(scene)[0]


harness.measure(given, bounds, views, GL.glGetString(GL.GL_RENDERER).decode())
