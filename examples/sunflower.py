"""Build a patch of 300 differently coloured beads in Python. Writes sunflower.toml and sunflower.png."""

import burnish as bn

patch = bn.Patch()
number = patch.add("LinearSpread", "number", count=300, start=1, stop=300)
turn = patch.add("Multiply", "turn", a=number, b=137.508)  # the golden angle
reach = patch.add("Power", "reach", a=number, b=0.5)
spin = patch.add("Transform3D", "spin", rotate=patch.add("Vector", y=turn))
places = patch.add("Translate3D", "places", translate=patch.add("Vector", x=reach), parent=spin)
colors = patch.add("MixColors", a="#5a1e0a", b="#ffc21f", amount=patch.add("LinearSpread", count=300))
patch.add(
    "RenderScene",
    "out",
    mesh=patch.add("Sphere", "bead", radius=0.8, segments=24),
    material=patch.add("PbrMaterial", "looks", base_color=colors, roughness=0.3),
    transform=places,
    camera=patch.add("Camera", eye=(0, 55, 50), target=(0, -1.5, 0), fov=24),
    background="#d9d7d3",
    ground=True,
)
scene = patch.evaluate()

if __name__ == "__main__":
    patch.save("sunflower.toml")
    bn.render(scene, size=(600, 400)).save("sunflower.png")
