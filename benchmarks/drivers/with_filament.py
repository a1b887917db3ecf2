"""Filament through filly: image-based light, 4× MSAA and screen-space occlusion. `draft` leaves the last two out."""

import filly
import harness
import numpy as np

given = harness.arguments()
renderer = filly.Renderer()
scene = renderer.create_scene()
bounds = np.array(scene.load(given.model).bounds)
diagonal = float(np.linalg.norm(bounds[1] - bounds[0]))
scene.environment = renderer.load_environment(given.env)
if given.quality != "draft":
    scene.msaa, scene.ssao = 4, True
camera = scene.camera = renderer.create_camera()
camera.set_perspective(fov_y_deg=harness.FOV, aspect=1, near=diagonal / 20, far=5 * diagonal)
target = renderer.create_render_target(width=given.size, height=given.size)


def views(eyes):
    for eye in eyes:
        camera.position = eye.tolist()
        camera.look_at(bounds.mean(0).tolist())
        renderer.render(scene, target)
        yield target.read()


harness.measure(given, bounds, views, "Filament")
renderer.close()
