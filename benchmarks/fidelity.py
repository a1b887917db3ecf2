"""Score Burnish against path-traced references with FLIP. Lower is better.

    python benchmarks/fidelity.py CASES.json --quality traced --samples 256 --denoise

CASES.json is a list of cases, and each one's reference lies beside it as NAME.exr (cycles_references.py makes them):

    {"name": "helmet", "model": "helmet.glb", "env": "studio.hdr", "intensity": 1, "shadows": true,
     "size": 256, "fov": 40, "eye": [2, 1, 3], "target": [0, 0, 0]}

`env` may be "none". Both pictures go over black, are clipped to 1 and are encoded as sRGB. `flip` is the mean error
over the pixels that the reference covers, and `light` is the ratio of the two means there. Needs `flip-evaluator`.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np

import burnish as bn
from burnish.color import srgb_from_linear
from burnish.images import read_image, write_image


def rendered(case, root, options):
    scene = bn.load(root / case["model"])
    scene.background, scene.environment = "transparent", None
    if case["env"] != "none":
        scene.environment = bn.Environment.load(root / case["env"], case.get("intensity", 1))
    camera = bn.Camera.look_at(case["eye"], case["target"], case["fov"])
    shadows = case.get("shadows", True)
    return bn.render(scene, camera, size=case["size"], passes=["radiance"], shadows=shadows, **options).radiance


def scored(picture, reference):
    """The mean FLIP, the ratio of light, and the reference, the picture and the error above each other."""
    import flip_evaluator

    covered = reference[..., 3] > 0
    truth, ours = (each[..., :3].astype(np.float32).clip(0, 1) for each in (reference, picture))
    shown = [srgb_from_linear(each).astype(np.float32) for each in (truth, ours)]
    error = flip_evaluator.evaluate(*shown, "LDR", applyMagma=False)[0].reshape(covered.shape)
    column = np.vstack([*shown, np.dstack([error] * 3)])
    return float(error[covered].mean()), float(ours[covered].mean() / truth[covered].mean()), column


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--root", type=Path, help="where the cases' paths start; by default, beside CASES")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="score just these cases")
    parser.add_argument("--sheet", type=Path, help="save the references, the pictures and their errors as one PNG")
    parser.add_argument("--quality", default="default")
    parser.add_argument("--samples", type=int, default=256)
    parser.add_argument("--bounces", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--denoise", action="store_true")
    arguments = parser.parse_args()
    options = {name: getattr(arguments, name) for name in ("quality", "samples", "bounces", "seed", "denoise")}

    scores, columns = [], []
    for case in json.loads(arguments.cases.read_bytes()):
        if arguments.only and case["name"] not in arguments.only:
            continue
        started = time.perf_counter()
        picture = rendered(case, arguments.root or arguments.cases.parent, options)
        seconds = time.perf_counter() - started
        flip, light, column = scored(picture, read_image(arguments.cases.with_name(f"{case['name']}.exr")))
        print(f"{case['name']:22} flip {flip:.4f}  light {light:.3f}  {seconds:6.1f} s", flush=True)
        scores.append(flip)
        columns.append(column)
    print(f"{'mean':22} flip {np.mean(scores):.4f}")
    if arguments.sheet:
        tallest = max(map(len, columns))
        sheet = np.hstack([np.pad(each, ((0, tallest - len(each)), (0, 0), (0, 0))) for each in columns])
        write_image(arguments.sheet, np.rint(255 * sheet).astype(np.uint8))


if __name__ == "__main__":
    main()
