"""What a changing scene costs on the host, before any rendering: microseconds for each kind of edit.

python benchmarks/posing.py Fox.glb
"""

import argparse
import itertools
import random
import statistics
import timeit
from pathlib import Path

import burnish as bn

TABLETOP = Path(__file__).parents[1] / "examples" / "tabletop.toml"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", help="an animated glTF file; its last animation is played")
    model = bn.load(parser.parse_args().model)
    name, length = list(model.animations.items())[-1]
    group, matrix = bn.Scene().add(model), bn.transform((1, 2, 3), (10, 20, 30))
    patch, seeds = bn.Patch.load(TABLETOP), itertools.count()
    edits = {
        "object.transform": lambda: setattr(model.objects[0], "transform", matrix),
        "group.transform": lambda: setattr(group, "transform", matrix),
        "scene.pose": lambda: model.pose(name, random.uniform(0, length)),
        "group.pose": lambda: group.pose(name, random.uniform(0, length)),
        "a new tabletop": lambda: patch.evaluate(seed=next(seeds)),
    }
    for title, edit in edits.items():
        times = [seconds * 1e5 for seconds in timeit.repeat(edit, number=10, repeat=100)]
        print(f"{title:18} median {statistics.median(times):7.1f}   least {min(times):7.1f}")


if __name__ == "__main__":
    main()
