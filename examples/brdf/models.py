"""Render the built-in models under lamps and under an environment: `python examples/brdf/models.py [PICTURE]`."""

import sys

import numpy as np
from PIL import Image

import burnish as bn

BLUE = (0.03, 0.12, 0.4)
MATERIALS = [
    bn.LambertMaterial(albedo=BLUE),
    bn.PhongMaterial(albedo=BLUE, specular=0.5, shininess=40),
    bn.BlinnPhongMaterial(albedo=BLUE, specular=0.05, shininess=200, normalized=True),
    bn.CookTorranceMaterial(base_color=BLUE, roughness=0.3),
    bn.KurtMaterial(albedo=BLUE, f0=0.3, mx=0.4, my=0.06, visibility="max"),
    bn.PbrMaterial(base_color=BLUE, roughness=0.3),
]
LAMPS = [bn.DirectionalLight(direction=(0.5, -0.6, -0.6)), bn.HemisphereLight(intensity=0.2)]


def render_rows(height=140):
    ball, count = bn.Sphere(radius=0.45), len(MATERIALS)
    balls = [bn.SceneObject(ball, material, (x - (count - 1) / 2, 0, 0)) for x, material in enumerate(MATERIALS)]
    camera = bn.Camera.orthographic((0, 0, 5), (0, 0, 0), height=1)
    scenes = bn.Scene(balls, lights=LAMPS), bn.Scene(balls, environment=bn.Environment.load("studio"))
    return np.vstack([bn.render(scene, camera, size=(count * height, height), shadows=False).rgba for scene in scenes])


if __name__ == "__main__":
    Image.fromarray(render_rows()).save(sys.argv[1] if len(sys.argv) > 1 else "brdf-models.png")
