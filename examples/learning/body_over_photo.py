"""Draw a body model's mesh over the photo that it was fitted to, with its shadow on the floor. Writes overlay.png.

A stand-in takes the place of the model (such as SMPL) and of the photo. Like most fits, it is in OpenCV's axes.
"""

import numpy as np

import burnish as bn

K = np.array([[520, 0, 319.5], [0, 520, 239.5], [0, 0, 1]])
DISTORTION = (-0.12, 0.02, 0, 0, 0)
FLOOR = 1.0  # metres below the camera
OPENCV_FROM_WORLD = np.diag([1, -1, -1, 1])  # Burnish's ground and skies have y up; OpenCV has y down


def stand_in_body(wave):
    """Vertices in metres from the camera, and faces: an ellipsoid for each limb. `wave` lifts an arm, in degrees."""
    ball = bn.Sphere(radius=1, segments=24)
    limbs = [((0, 0.85, 0), 0, 0.19, 0.33), ((0, 1.5, 0), 0, 0.1, 0.12)]  # its lower joint, angle, radius, half length
    limbs += [((side * 0.09, 0.96, 0), 180, 0.08, 0.48) for side in (-1, 1)]
    limbs += [((0.13, 1.4, 0), wave - 165, 0.05, 0.33), ((-0.13, 1.4, 0), 165, 0.05, 0.33)]
    parts = []
    for joint, angle, radius, half in limbs:
        matrix = bn.transform(np.add(joint, (0.3, -FLOOR, -2.8)), rotate=(0, 0, angle))
        parts.append((ball.positions * (radius, half, radius) + (0, half, 0)) @ matrix[:3, :3].T + matrix[:3, 3])
    faces = [ball.indices + index * len(ball.positions) for index in range(len(limbs))]
    return np.concatenate(parts) * (1, -1, -1), np.concatenate(faces)


def stand_in_photo():
    rows = np.linspace(0, 1, 480)[:, None, None]
    colors = np.where(rows < 0.62, (175, 195, 215), (200, 180, 150)) * (0.8 + 0.2 * rows)
    return (colors + np.random.default_rng(0).normal(0, 3, (480, 640, 3))).astype(np.uint8)


def overlays(fits, faces, **options):
    """A frame for each (photo, vertices). The faces are sent to the device once."""
    scene = bn.Scene(environment=bn.Environment.load("sky"), ground=bn.Ground(height=-FLOOR))
    camera = bn.Camera.from_opencv(K, OPENCV_FROM_WORLD, (640, 480), DISTORTION)

    def steps():
        body = None
        for photo, vertices in fits:
            body = body or scene.add(bn.Mesh(vertices, faces), bn.PbrMaterial(base_color="#8fb8e0"), OPENCV_FROM_WORLD)
            body.mesh, scene.background = body.mesh.deformed(vertices), photo
            yield scene, camera

    return bn.Renderer().render_frames(steps(), **options)


if __name__ == "__main__":
    vertices, faces = stand_in_body(wave=110)
    (frame,) = overlays([(stand_in_photo(), vertices)], faces)
    frame.save("overlay.png")
