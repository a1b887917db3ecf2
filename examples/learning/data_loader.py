"""A PyTorch data loader that renders its pictures and labels as they are asked for. It needs PyTorch only to run."""

from functools import cached_property

import numpy as np

import burnish as bn

SHAPES = (bn.Box(size=0.7), bn.Sphere(), bn.Torus(), bn.Cone())


class Tabletops:
    """Item i is a batch of views of arrangement i. It depends on i alone, whichever worker makes it."""

    def __init__(self, batches, views=8, size=128):
        self.batches, self.views, self.size = batches, views, size

    @cached_property
    def studio(self):
        """Made on first use, so that each worker opens a device of its own."""
        scene = bn.Scene(environment=bn.Environment.load("studio"), background="env")
        scene.add(bn.Plane(size=8), bn.PbrMaterial(base_color=0.5))
        things = [scene.add(shape, label=label) for label, shape in enumerate(SHAPES, 1)]
        return bn.Renderer(), scene, things

    def __len__(self):
        return self.batches

    def __getitem__(self, index):
        renderer, scene, things = self.studio
        rng = np.random.default_rng(range(self.batches)[index])
        for thing, (x, z) in zip(
            things, rng.permutation([(-0.7, -0.7), (-0.7, 0.7), (0.7, -0.7), (0.7, 0.7)]), strict=True
        ):
            thing.transform = bn.transform((x, 0.5, z), rotate=rng.uniform(0, 360, 3))
            thing.material.base_color = rng.random(3)
        scene.environment.rotation = rng.uniform(0, 360)
        turns = rng.uniform(0, 2 * np.pi, self.views)
        cameras = [bn.Camera.look_at((3.5 * np.sin(turn), 2.5, 3.5 * np.cos(turn)), (0, 0.3, 0)) for turn in turns]
        batch = renderer.render_batch(scene, cameras, size=self.size, passes=["rgba", "depth", "label"])
        return {"rgb": batch.rgba[..., :3], "depth": batch.depth, "label": batch.label.astype(np.int64)}


if __name__ == "__main__":
    from torch.utils.data import DataLoader

    # A driver cannot be used after a fork, so workers are spawned.
    for batch in DataLoader(Tabletops(4), batch_size=None, num_workers=2, multiprocessing_context="spawn"):
        print({name: tuple(tensor.shape) for name, tensor in batch.items()})
