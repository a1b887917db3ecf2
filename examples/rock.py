"""A rock without and with a normal map. Shape and map are made from NumPy arrays. Writes rock.png."""

import numpy as np

import burnish as bn

rng = np.random.default_rng(4)


def stone_normal_map(size=512):
    """Creased fractal noise that tiles, as normals with green up the image."""
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(size, 1 / size), np.fft.fftfreq(size, 1 / size)))
    spectrum = np.fft.fft2(rng.normal(size=(size, size))) * (frequency > 3) / (frequency + 1) ** 2.1
    height = np.abs(np.fft.ifft2(spectrum).real)
    right, down = (np.roll(height, -1, axis) - np.roll(height, 1, axis) for axis in (1, 0))
    normals = np.dstack([-right, down, np.full_like(height, 3 * right.std())])
    return 0.5 + 0.5 * normals / np.linalg.norm(normals, axis=-1, keepdims=True)


def boulder():
    """A ball with planes cut off it. Its normals and tangents are left for Burnish to compute."""
    ball = bn.Sphere(radius=1, segments=96)
    cuts = rng.normal(size=(28, 3))
    cuts *= rng.uniform(1.05, 1.35, (28, 1)) / np.linalg.norm(cuts, axis=1, keepdims=True)
    reach = (1 + (np.maximum(ball.positions @ cuts.T, 0) ** 24).sum(1, keepdims=True)) ** (-1 / 24)
    return bn.Mesh(ball.positions * reach * (1.15, 0.9, 1), ball.indices, uvs=ball.uvs * (2, 1))


scene = bn.Scene(environment=bn.Environment.load("sky"), background="#d9d7d3", ground=True)
scene.camera = bn.Camera.look_at((0, 1.6, 7), fov=21)
mesh, stone = boulder(), bn.PbrMaterial(base_color="#948a7e", roughness=0.75)
scene.add(mesh, stone, (-1.3, 0, 0))
scene.add(mesh, stone.replace(normal_map=stone_normal_map()), (1.1, 0, 0))

if __name__ == "__main__":
    bn.render(scene, size=(800, 400)).save("rock.png")
