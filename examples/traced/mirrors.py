"""Three balls between two mirrors that meet at 60°, with depth of field. Writes mirrors.png."""

import burnish as bn

scene = bn.Scene(environment=bn.Environment.load("sky"), background="env")
scene.camera = bn.Camera.look_at((0.5, 1.9, 6.6), (0, 0.45, 1.2), fov=26, aperture=0.06, focus=4.9)
scene.add(bn.Plane(600), bn.PbrMaterial(base_color="#8f8578", roughness=0.7))
mirror = bn.PbrMaterial(base_color=(0.88, 0.93, 0.9), metallic=1, roughness=0)
for turn in (-60, -120):
    scene.add(bn.Box((2.8, 1.5, 0.03)), mirror, bn.transform(rotate=(0, turn, 0)) @ bn.transform((1.4, 0.75, 0)))
scene.add(bn.Sphere(0.36, 96), bn.PbrMaterial(base_color="#ffd98a", metallic=1, roughness=0.08), (-0.1, 0.36, 1.4))
scene.add(bn.Sphere(0.24, 96), bn.PbrMaterial(base_color="#c01818", roughness=0.2), (0.5, 0.24, 2))
scene.add(bn.Sphere(0.18, 96), bn.PbrMaterial(base_color="#1850b0", roughness=0.2), (-0.45, 0.18, 2.2))

if __name__ == "__main__":
    bn.render(scene, size=(800, 450), quality="traced", samples=4096, denoise=True).save("mirrors.png")
