"""A room that is lit through its window, and by a glowing globe. Writes interior.png."""

import numpy as np

import burnish as bn

scene = bn.Scene(environment=bn.Environment(np.full((2, 4, 3), (2.4, 3, 4))), background="env")
scene.camera = bn.Camera.look_at((1.7, 1.35, 2.8), (-0.5, 1.05, -1.5), fov=48)
scene.add(bn.DirectionalLight(direction=(1, -0.72, -0.42), color=(1, 0.9, 0.75), intensity=14, radius=0.5))


def block(material, low, high):
    scene.add(bn.Box(np.subtract(high, low)), material, np.add(low, high) / 2)


plaster, white = bn.PbrMaterial(base_color="#e4dfd6", roughness=0.9), bn.PbrMaterial(base_color=0.85)
block(plaster, (-2.6, 2.7, -2.1), (2.6, 2.8, 3.1))
block(plaster, (-2.6, -0.2, -2.1), (2.6, -0.02, 3.1))
block(plaster, (2.5, -0.1, -2.1), (2.6, 2.8, 3.1))
block(plaster, (-2.6, -0.1, 3), (2.6, 2.8, 3.1))
block(plaster.replace(base_color="#7fa39c"), (-2.6, -0.1, -2.1), (2.6, 2.8, -2))
for x, shade in zip(np.arange(-2.5, 2.5, 0.2), np.random.default_rng(1).uniform(0.75, 1.1, 25), strict=True):
    board = bn.PbrMaterial(base_color=np.multiply((0.42, 0.24, 0.12), shade), roughness=0.3)
    block(board, (x, -0.03, -2), (x + 0.196, 0, 3))

# The wall round the window, and its bars.
block(plaster, (-2.7, -0.1, -2.1), (-2.5, 0.8, 3.1))
block(plaster, (-2.7, 2.35, -2.1), (-2.5, 2.8, 3.1))
block(plaster, (-2.7, 0.8, -2.1), (-2.5, 2.35, -1.2))
block(plaster, (-2.7, 0.8, 1.2), (-2.5, 2.35, 3.1))
block(white, (-2.64, 1.8, -1.2), (-2.6, 1.84, 1.2))
for z in (-0.62, -0.02, 0.58):
    block(white, (-2.65, 0.8, z), (-2.59, 2.35, z + 0.04))

# A table, with a copper ring and a glass ball on it.
block(white, (-0.9, 0.7, -1.2), (0.7, 0.75, -0.3))
for x in (-0.85, 0.6):
    for z in (-1.15, -0.4):
        block(white, (x, 0, z), (x + 0.05, 0.7, z + 0.05))
copper = bn.PbrMaterial(base_color="#f7bd9e", metallic=1, roughness=0.25)
scene.add(bn.Torus(0.16, 0.05), copper, bn.transform((-0.45, 0.96, -0.8), (90, 30, 0)))
scene.add(
    bn.Sphere(0.14, 64), bn.PbrMaterial(base_color=1, roughness=0, transmission=1, thickness=1), (0.3, 0.891, -0.6)
)
scene.add(bn.Sphere(0.4, 64), bn.PbrMaterial(base_color="#c8502c", roughness=0.6), (-1.7, 0.4, -1.4))
scene.add(bn.Cylinder(0.012, 1.4), copper, (1.5, 0.7, -1.6))
scene.add(bn.Cylinder(0.16, 0.03), copper, (1.5, 0.015, -1.6))
scene.add(bn.Sphere(0.17, 32), bn.PbrMaterial(emissive=(1, 0.7, 0.4), emissive_strength=10), (1.5, 1.55, -1.6))

if __name__ == "__main__":
    bn.render(scene, size=(800, 450), quality="traced", samples=1024, denoise=True).save("interior.png")
