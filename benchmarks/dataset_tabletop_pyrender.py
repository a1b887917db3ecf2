"""The peer of dataset_tabletop.py: a plain pyrender loop that writes the same BOP files.

Usage: dataset_tabletop_pyrender.py DATASET OUTPUT VIEWS. It prints its device, and the seconds that its loop took.
It does less than Burnish: it is given the models, poses and cameras of DATASET, and has a sun with a shadow map
and an ambient term in place of an environment and bounced light. Its silhouettes end at the picture's edge.
"""

import json
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import trimesh
from drivers.headless_pyrender import GL, pyrender
from PIL import Image

OPENCV_AXES = np.diag([1, -1, -1, 1])
TABLE = ((2.4, 0.04, 2.4), -0.024), ((0.8, 0.004, 0.62), -0.002)  # sizes and heights, as in the patch


def pose_of(fields, name):
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = np.reshape(fields[f"cam_R_{name}"], (3, 3)), np.divide(fields[f"cam_t_{name}"], 1000)
    return pose


def box_of(mask):
    columns, rows = np.flatnonzero(mask.any(0)).tolist(), np.flatnonzero(mask.any(1)).tolist()
    return [columns[0], rows[0], columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1] if rows else [-1] * 4


def save(pixels, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, compress_level=1, quality=95)  # Pillow's fastest PNG, which favours the peer


def table_scene(dataset):
    """The scene, its camera, and the node of each model by its id."""
    lens, scene = json.loads((dataset / "camera.json").read_text()), pyrender.Scene(ambient_light=(0.3, 0.3, 0.3))
    camera = scene.add(pyrender.IntrinsicsCamera(lens["fx"], lens["fy"], lens["cx"] + 0.5, lens["cy"] + 0.5, 0.05, 10))
    scene.add(pyrender.DirectionalLight(intensity=3), pose=trimesh.transformations.euler_matrix(-1, 0.5, 0))
    for size, height in TABLE:
        slab = trimesh.creation.box(size, trimesh.transformations.translation_matrix((0, height, 0)))
        scene.add(pyrender.Mesh.from_trimesh(slab, smooth=False))
    models = {int(path.stem[4:]): trimesh.load(path).apply_scale(0.001) for path in dataset.glob("models/*.ply")}
    return scene, camera, {number: scene.add(pyrender.Mesh.from_trimesh(mesh)) for number, mesh in models.items()}


def main():
    dataset, output, count = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
    (given,) = dataset.glob("train*/000000")
    folder, suffix = output / given.relative_to(dataset), next(given.glob("rgb/*")).suffix
    tables = {name: json.loads((given / f"scene_{name}.json").read_text()) for name in ("camera", "gt")} | {
        "gt_info": {}
    }
    shutil.copytree(dataset / "models", output / "models")
    (scene, camera, nodes), renderer = table_scene(dataset), pyrender.OffscreenRenderer(640, 480)
    renderer.render(scene, pyrender.RenderFlags.SHADOWS_DIRECTIONAL)
    start = time.perf_counter()
    for view in range(count):
        world_from_camera, truths = np.linalg.inv(pose_of(tables["camera"][str(view)], "w2c")), tables["gt"][str(view)]
        scene.set_pose(camera, world_from_camera @ OPENCV_AXES)
        for truth in truths:
            scene.set_pose(nodes[truth["obj_id"]], world_from_camera @ pose_of(truth, "m2c"))
        color, depth = renderer.render(scene, pyrender.RenderFlags.SHADOWS_DIRECTIONAL)
        save(color, folder / f"rgb/{view:06}{suffix}")
        save(np.rint(depth * 1000).astype(np.uint16), folder / f"depth/{view:06}.png")
        infos = tables["gt_info"][str(view)] = []
        for number, truth in enumerate(truths):  # each model alone, as the BOP toolkit finds its masks
            for node in scene.mesh_nodes:
                node.mesh.is_visible = node is nodes[truth["obj_id"]]
            alone = renderer.render(scene, pyrender.RenderFlags.DEPTH_ONLY)
            whole = alone > 0
            visible = whole & (alone <= depth + 0.001)
            for kind, mask in ("mask", whole), ("mask_visib", visible):
                save(mask * np.uint8(255), folder / f"{kind}/{view:06}_{number:06}.png")
            seen, total = int(np.count_nonzero(visible)), int(np.count_nonzero(whole))
            counts = {"px_count_all": total, "px_count_valid": total, "px_count_visib": seen}
            infos.append(
                counts | {"bbox_obj": box_of(whole), "bbox_visib": box_of(visible), "visib_fract": seen / (total or 1)}
            )
        for node in scene.mesh_nodes:
            node.mesh.is_visible = True
    for name, table in tables.items():
        (folder / f"scene_{name}.json").write_text(json.dumps(dict(list(table.items())[:count])))
    print(GL.glGetString(GL.GL_RENDERER).decode(), time.perf_counter() - start, sep="\n")


if __name__ == "__main__":
    main()
