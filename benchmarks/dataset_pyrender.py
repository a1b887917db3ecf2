"""The peer of dataset.py: a plain pyrender loop that writes the same files.

Usage: dataset_pyrender.py TRANSFORMS.json OUTPUT MODEL... The cameras are those of the transforms.json.
pyrender has no image-based lighting and no occlusion, so it does less: a headlight and an ambient term.
"""

import json
import sys
from pathlib import Path

import numpy as np
import trimesh
from drivers.headless_pyrender import GL, pyrender
from PIL import Image


def render_model(renderer, source, folder, transforms):
    model = trimesh.load(source, force="scene")
    model.apply_translation(-model.bounds.mean(0))
    model.apply_scale(1 / model.extents.max())
    scene = pyrender.Scene.from_trimesh_scene(model, bg_color=(0, 0, 0, 0), ambient_light=(0.2, 0.2, 0.2))
    lens = pyrender.IntrinsicsCamera(*(transforms[key] for key in ("fl_x", "fl_y", "cx", "cy")), znear=0.1, zfar=10)
    camera = scene.add(lens)
    scene.add(pyrender.DirectionalLight(intensity=3), parent_node=camera)
    for name in ("images", "depth"):
        (folder / name).mkdir(parents=True)
    for frame in transforms["frames"]:
        scene.set_pose(camera, np.array(frame["transform_matrix"]))
        color, depth = renderer.render(scene, pyrender.RenderFlags.RGBA)
        # Pillow's fastest compression, which favours the peer.
        Image.fromarray(color).save(folder / frame["file_path"], compress_level=1)
        Image.fromarray(np.rint(depth * 1000).astype(np.uint16)).save(
            folder / frame["depth_file_path"], compress_level=1
        )
    (folder / "transforms.json").write_text(json.dumps(transforms))


def main():
    transforms, output, *sources = map(Path, sys.argv[1:])
    transforms = json.loads(transforms.read_text())
    renderer = pyrender.OffscreenRenderer(transforms["w"], transforms["h"])
    print(GL.glGetString(GL.GL_RENDERER).decode())
    for source in sources:
        render_model(renderer, source, output / source.stem, transforms)


if __name__ == "__main__":
    main()
