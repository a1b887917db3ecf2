"""Render each step of docs/brdf-tutorial.md: `python examples/brdf/tutorial.py [FOLDER]`."""

import sys
from pathlib import Path

import burnish as bn

KEY = bn.DirectionalLight(direction=(0.5, -0.6, -0.6))
RIM = bn.DirectionalLight(direction=(-0.55, -0.15, 0.8))
AMBIENT = bn.HemisphereLight(sky=(0.25, 0.3, 0.4), ground=(0.04, 0.03, 0.02))

# Each step's model, its lights or its environment, and the gamma of its picture.
STEPS = {
    "albedo": ("albedo.wgsl", [bn.DirectionalLight(direction=(0, 0, -1))], 1),
    "lambert": ("matte.wgsl", [KEY], 1),
    "ambient": ("matte.wgsl", [KEY, AMBIENT], 1),
    "gamma": ("matte.wgsl", [KEY, AMBIENT], 2.2),
    "d": ("with_d.wgsl", [KEY, RIM, AMBIENT], 2.2),
    "g": ("with_g.wgsl", [KEY, RIM, AMBIENT], 2.2),
    "f": ("with_f.wgsl", [KEY, RIM, AMBIENT], 2.2),
    "finished": ("finished.wgsl", "studio", 2.2),
}


def render_step(step, height=160):
    """Three balls, whose roughness is 0.25, 0.5 and 0.8 once the model has one."""
    file, lighting, gamma = STEPS[step]
    ball, balls = bn.Sphere(radius=0.45), []
    for x, roughness in ((-1, 0.25), (0, 0.5), (1, 0.8)):
        material = bn.Material(Path(__file__).parent / file)
        if "roughness" in material.model.parameters:
            material.roughness = roughness
        balls.append(bn.SceneObject(ball, material, bn.transform(translate=(x, 0, 0))))
    if isinstance(lighting, str):
        scene = bn.Scene(balls, environment=bn.Environment.load(lighting))
    else:
        scene = bn.Scene(balls, lights=lighting, environment=None)
    scene.background = 0.25**gamma  # the same grey in every picture
    camera = bn.Camera.orthographic((0, 0, 5), (0, 0, 0), height=1)
    return bn.render(scene, camera, size=(3 * height, height), tonemap="none", gamma=gamma, shadows=False)


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    for name in STEPS:
        render_step(name).save(folder / f"tutorial-{name}.png")
