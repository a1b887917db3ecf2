"""f3d: prefiltered image-based light, FXAA and a tone curve, no shadows."""

import os
from pathlib import Path

import f3d
import harness
import numpy as np

given = harness.arguments()
f3d.Log.set_verbose_level(f3d.Log.ERROR)
engine = f3d.Engine.create_egl()
engine.cache_path = os.environ["XDG_CACHE_HOME"]
engine.options["render.hdri.file"] = str(Path(given.env).resolve())
engine.options["render.hdri.ambient"] = engine.options["render.effect.tone_mapping"] = True
engine.options["render.effect.antialiasing.mode"] = "fxaa"
engine.window.size = given.size, given.size
engine.scene.add(given.model)

# With no light of its own a scene gets five, so give it one that is off.
unlit = f3d.LightState()
unlit.intensity = 0.0
engine.scene.remove_all_lights()
engine.scene.add_light(unlit)

# f3d tells no bounds, but it has fitted their sphere into a 30° view.
camera = engine.window.camera
center = np.array(camera.focal_point)
radius = np.linalg.norm(camera.position - center) * np.sin(np.radians(15))


def views(eyes):
    for eye in eyes:
        camera.state = f3d.CameraState(tuple(eye), tuple(center), (0, 1, 0), harness.FOV)
        image = engine.window.render_to_image()
        yield np.frombuffer(image.content, np.uint8).reshape(image.height, image.width, -1)[::-1]


harness.measure(given, center + np.array([[-1], [1]]) * radius / np.sqrt(3), views, "EGL")
