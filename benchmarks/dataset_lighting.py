"""What it costs `burnish dataset` to draw the light for each view.

    python benchmarks/dataset_lighting.py DamagedHelmet.glb FOLDER_OF_HDRIS

The defaults suit a GPU machine. On a CPU, scale it down: `--models 1 --views 10`.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from dataset import report, timed, write_copies

RANGES = ["--env-rotation", "0,360", "--env-intensity", "0.5,2"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path, help="a .glb")
    parser.add_argument("environments", type=Path, help="a folder of .hdr and .exr files")
    parser.add_argument("--models", type=int, default=24)
    parser.add_argument("--views", type=int, default=150)
    parser.add_argument("--scratch", help="a folder on the disk to measure (default: the temporary folder)")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    one = max(path for path in options.environments.iterdir() if path.suffix in (".hdr", ".exr"))
    cases = {
        "Fixed light": ["--env", one],
        "Turned and scaled for each view": ["--env", one, *RANGES],
        "Also drawn from the folder": ["--env", options.environments, *RANGES],
    }
    print(f"{options.models} models × {options.views} views at 512², colour and depth, start-up included")
    total = options.models * options.views
    with TemporaryDirectory(dir=options.scratch) as scratch:
        models, rates = write_copies(options.model, Path(scratch, "models"), options.models)[0].parent, []
        words = [sys.executable, "-m", "burnish", "dataset", models]
        for name in ("cold", "warm"):  # the second run finds the driver's cache filled
            start_up, _ = timed([*words, "-o", Path(scratch, name), "--views", 1, "--shard", "0/99999", "--env", one])
        for number, (name, flags) in enumerate(cases.items()):
            command = [*words, "-o", Path(scratch, str(number)), "--views", options.views, *flags]
            rates.append(report(name, command, total))
    print(f"Of the rate with fixed light: {rates[1] / rates[0]:.0%}, and {rates[2] / rates[0]:.0%} from the folder")
    fixed, turned, drawn = (total / rate - start_up for rate in rates)
    print(f"Without {start_up:.1f} s of start-up: {fixed / turned:.0%}, and {fixed / drawn:.0%} from the folder")


if __name__ == "__main__":
    main()
