"""Scenes and cameras for the tests of ground truth, with their projections in float64."""

import numpy as np

import burnish as bn
from burnish.scene.distortion import distorted

SIZE = (80, 60)
AXES = np.diag([1.0, -1, -1, 1])
LENSES = {
    "pinhole": {},
    "barrel": {"distortion": [-0.28, 0.07, 2e-3, -1e-3, 0.01]},
    "rational": {"distortion": [0.9, 0.3, 1e-3, 2e-3, 0.01, 0.7, 0.2, 0.05]},
    "fisheye": {"distortion": [0.03, -0.01, 0.002, 0], "fisheye": True},
}


def camera_at(eye, lens="pinhole", target=(0, 0, 0), focal=60, **options):
    if lens == "orthographic":
        return bn.Camera.orthographic(eye, target, height=4)
    world_to_camera = np.linalg.inv(bn.Camera.look_at(eye, target).world_from_camera @ AXES)
    k = [[focal, 0, 41.3], [0, 1.03 * focal, 28.1], [0, 0, 1]]
    return bn.Camera.from_opencv(k, world_to_camera, SIZE, **LENSES[lens], **options)


def projected(camera, points, size=SIZE):
    """Pixels, with their centres on whole numbers."""
    seen = (points - camera.eye) @ (camera.world_from_camera @ AXES)[:3, :3]
    image = seen[..., :2] if camera.is_orthographic else distorted(seen, camera.distortion or (0,) * 4, camera.fisheye)
    k = camera.intrinsics(size)
    return image @ k[:2, :2].T + k[:2, 2] - 0.5


def pixels_of(mask):
    return np.argwhere(mask)[:, ::-1]


def surface_points(frame, placed):
    """Where the points that the frame shows are, if its objects are these (mesh, transform). NaN for None."""
    points = np.full((*frame.id.shape, 3), np.nan)
    for number, each in enumerate(placed, 1):
        if each is not None:
            (mesh, transform), own = each, frame.id == number
            corners = mesh.positions[mesh.indices[frame.triangle[own] - 1]].astype(float)
            weights = frame.barycentric[own].astype(float)
            local = np.einsum("pc,pcx->px", weights / weights.sum(1, keepdims=True), corners)
            points[own] = local @ transform[:3, :3].T + transform[:3, 3]
    return points


def placements(scene):
    return [(item.mesh, item.transform) if item.shown else None for item in scene.objects]


def unlit(**settings):
    return bn.PbrMaterial(unlit=True, **settings)


def table(at=(0, 0, 0)):
    """A floor, a group of two, and two lone objects of which one is mirrored."""
    scene, model = bn.Scene(), bn.Scene()
    model.add(bn.Box(size=0.6), unlit())
    model.add(bn.Sphere(segments=12), unlit(), (0.3, 0.5, 0))
    scene.add(bn.Plane(size=7), unlit(), np.add(at, (0, -0.6, 0)), name="floor")
    scene.add(model, transform=bn.transform(np.add(at, (-0.5, 0, 0)), rotate=(0, 30, 10)), name="pair", label=3)
    scene.add(bn.Torus(segments=12), unlit(), bn.transform(np.add(at, (0, 0, 1)), rotate=(60, 0, 0)), label=7)
    scene.add(bn.Cone(segments=8), unlit(), bn.transform(np.add(at, (0.9, 0, -0.5)), scale=(-1, 2, 1)), name="cone")
    return scene
