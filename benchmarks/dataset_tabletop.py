"""Random scenes to BOP files on disk, beside a pyrender loop that writes the same files.

    python benchmarks/dataset_tabletop.py

The defaults suit a GPU machine. On a CPU, scale it down: `--views 20 --pyrender-views 20`. Needs pyrender for the peer.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from dataset import report, timed

TABLETOP = Path(__file__).parents[1] / "examples/tabletop.toml"
FILES_A_VIEW = 2 + 2 * 15  # colour, depth, and two masks for each model


def pictures_in(folder):
    return sum(1 for _ in folder.glob("train*/*/*/*"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--views", type=int, default=4000)
    parser.add_argument("--image-format", default="png", choices=("png", "jpg"))
    parser.add_argument("--workers", type=int, help="default: that of `burnish dataset`")
    parser.add_argument("--pyrender-views", type=int, default=50, help="up to 100; 0 skips it")
    parser.add_argument("--pyrender-python", default=sys.executable, help="an interpreter that has pyrender")
    parser.add_argument("--scratch", help="a folder on the disk to measure (default: the temporary folder)")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with TemporaryDirectory(dir=options.scratch) as scratch:
        ours, theirs = Path(scratch, "burnish"), Path(scratch, "pyrender")
        words = [sys.executable, "-m", "burnish", "dataset", TABLETOP, "-o", ours, "--format", "bop"]
        words += ["--views", options.views, "--size", "640x480", "--image-format", options.image_format]
        print(f"{options.views:,} arrangements of 15 models at 640×480, start-up included")
        words += ["--workers", options.workers] if options.workers else []
        _, rate = report("Burnish", words, options.views, "train*/*/rgb/000000.*")
        assert pictures_in(ours) == FILES_A_VIEW * options.views
        if not (count := min(options.pyrender_views, options.views, 100)):
            return
        script = Path(__file__).with_name("dataset_tabletop_pyrender.py")
        try:
            _, said = timed([options.pyrender_python, script, ours, theirs, count])
        except RuntimeError as error:
            print(f"pyrender did not run: {error}")
            return
        assert pictures_in(theirs) == FILES_A_VIEW * count
        device, seconds = said.splitlines()[-2:]
        print(f"pyrender, {count} views, start-up left out, on {device}: {count / float(seconds):,.1f} views/s")
        print(f"Burnish is {rate * float(seconds) / count:.1f}× pyrender, both without start-up")


if __name__ == "__main__":
    main()
