"""Views a second from `render_batch` into a CUDA tensor, and what ground truth and real lenses add to a frame.

    python benchmarks/batches.py DamagedHelmet.glb studio_small_03_1k.hdr

Without PyTorch or CUDA, the views stop in a NumPy array.
"""

import argparse
import dataclasses
import itertools
import time

import numpy as np

import burnish as bn

SIZE = 512


def rate(step, seconds):
    """Steps a second, after one to warm up."""
    step()
    start, count = time.perf_counter(), 0
    while (taken := time.perf_counter() - start) < seconds:
        step()
        count += 1
    return count / taken


def into_tensors(renderer, scene, views, seconds):
    cameras, shape = bn.orbit(scene, views), (views, SIZE, SIZE, 4)
    array = np.zeros(shape, np.uint8)
    batches = rate(lambda: renderer.render_batch(scene, cameras, size=SIZE, out={"rgba": array}), seconds)
    print(f"into a NumPy array, {views} at a time: {views * batches:.0f} views/s")
    try:
        import torch
    except ImportError:
        return
    if not torch.cuda.is_available():
        return
    pinned = torch.empty(shape, dtype=torch.uint8, pin_memory=True)
    on_card = torch.empty(shape, dtype=torch.uint8, device="cuda")

    def step():
        renderer.render_batch(scene, cameras, size=SIZE, out={"rgba": pinned})
        on_card.copy_(pinned)

    print(f"into a CUDA tensor, {views} at a time: {views * rate(step, seconds):.0f} views/s")
    assert np.array_equal(on_card.cpu().numpy(), array)


def ground_truth(renderer, environment, seconds, with_lenses):
    rng, scene = np.random.default_rng(0), bn.Scene(environment=environment)
    scene.add(bn.Plane(size=8), bn.preset("wood"))
    for shape in [bn.Torus(), bn.Box(size=0.7), bn.Sphere(), bn.Cylinder(), bn.Cone()] * 4:
        pose = bn.transform(rng.uniform((-2, 0.4, -2), (2, 1, 2)), rotate=rng.uniform(0, 360, 3), scale=0.7)
        scene.add(shape, bn.PbrMaterial(base_color=rng.random(3), roughness=0.4), pose)
    pose = bn.Camera.look_at((0, 4, 6), (0, 0.3, 0)).world_from_camera
    plain = bn.Camera(pose, k=[[660, 0, 320], [0, 660, 240], [0, 0, 1]], size=(640, 480))

    def annotated():
        for each in renderer.render(scene, plain, passes=["rgba", "annotations"]).annotations:
            _ = each.mask, each.amodal_mask, each.bbox, each.amodal_bbox, each.visible_fraction, each.camera_from_object

    def through(**lens):
        camera = dataclasses.replace(plain, **lens)
        return lambda: renderer.render(scene, camera)

    def stream(*passes):
        frames = renderer.render_frames(itertools.repeat((scene, plain)), passes=passes)
        return lambda: next(frames)

    steps = {
        "a plain frame": through(),
        "with annotations, all read": annotated,
        "with distortion": through(distortion=(-0.28, 0.07, 0, 0)),
        "with depth of field": through(aperture=0.2, focus=7),
        "a stream": stream("rgba"),
        "a stream with flow": stream("rgba", "flow"),
    }
    for name, step in list(steps.items())[: None if with_lenses else 2]:
        print(f"20 shapes on a table, 640×480, {name}: {1000 / rate(step, seconds):.2f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("environment")
    parser.add_argument("--views", type=int, nargs="+", default=[64, 512], help="in a batch")
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--brief", action="store_true", help="leave out lenses and flow")
    arguments = parser.parse_args()
    renderer, model = bn.Renderer(), bn.load(arguments.model)
    model.environment = bn.Environment.load(arguments.environment)
    print(renderer.adapter)
    for views in arguments.views:
        into_tensors(renderer, model, views, arguments.seconds)
    ground_truth(renderer, model.environment, arguments.seconds, not arguments.brief)
