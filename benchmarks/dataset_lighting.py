"""What it costs `burnish dataset` to draw the light for each view.

    python benchmarks/dataset_lighting.py DamagedHelmet.glb FOLDER_OF_HDRIS

The defaults suit a GPU machine. On a CPU, scale it down: `--models 1 --views 10`.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from dataset import report, write_copies

RANGES = ["--env-rotation", "0,360", "--env-intensity", "0.5,2"]
CASES = {"fixed": "Fixed light", "turned": "Turned and scaled for each view", "folder": "Also drawn from the folder"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path, help="a .glb")
    parser.add_argument("environments", type=Path, help="a folder of .hdr and .exr files")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--models", type=int, default=48)
    parser.add_argument("--views", type=int, default=150)
    parser.add_argument("--scratch", help="a folder on the disk to measure (default: the temporary folder)")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    one = max(path for path in options.environments.iterdir() if path.suffix in (".hdr", ".exr"))
    flags = {"fixed": [one], "turned": [one, *RANGES], "folder": [options.environments, *RANGES]}
    print(f"{options.models} models × {options.views} views at 512², colour and depth, start-up included")
    total = options.models * options.views
    with TemporaryDirectory(dir=options.scratch) as scratch:
        models, rates = write_copies(options.model, Path(scratch, "models"), options.models)[0].parent, {}
        words = [sys.executable, "-m", "burnish", "dataset", models, "--views", options.views]
        for case in options.only:
            _, rates[case] = report(CASES[case], [*words, "-o", Path(scratch, case), "--env", *flags[case]], total)
    fixed = rates.pop("fixed", None)
    for case, rate in rates.items() if fixed else ():
        print(f"{CASES[case]}: {rate / fixed:.0%} of the rate with fixed light, both without start-up")


if __name__ == "__main__":
    main()
