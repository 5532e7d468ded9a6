"""The time from a live scan's last view to its whole volume in memory, on the geometry of `micro`.

The last `--paced` views are written at 20 a second, and the others at once.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

TARGET_S = 0.25


def voxels_of(file: Path, side: int) -> np.ndarray:
    """Of every sixteenth slice."""
    offset = file.stat().st_size - 4 * side**3
    return np.array(np.memmap(file, "<f4", "r", offset, (side,) * 3)[::16])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bin/feldspar")
    parser.add_argument("--side", type=int, default=1024)
    parser.add_argument("--paced", type=int, default=1024)
    parser.add_argument("--folder", help="for 12 GiB of files")
    given = parser.parse_args()
    side = given.side
    with tempfile.TemporaryDirectory(dir=given.folder) as name:
        whole, turning, live, ordinary = (
            Path(name) / each for each in ["whole", "turning", "live.mha", "ordinary.mha"]
        )
        geometry = f"--source-to-axis 1000 --source-to-detector 1500 --pixel {400 / side}"
        scan = f"--detector {side} --views {side} --phantom ball {geometry}"
        subprocess.run([given.program, "simulate", "-o", whole, *scan.split()], check=True)
        flags = f"--size {side} --spacing {264 / side} --no-flush".split()
        shutil.copytree(whole, turning, ignore=shutil.ignore_patterns("view*"))
        command = [given.program, "reconstruct", turning, *flags]
        run = subprocess.Popen(
            [*command, "--live", str(side), "-o", live], stderr=subprocess.PIPE, text=True
        )
        views = sorted(whole.glob("view*"))
        for view in views[: -given.paced]:
            shutil.copy(view, turning)
        began = time.monotonic()
        for number, view in enumerate(views[-given.paced :], 1):
            time.sleep(max(0, began + number / 20 - time.monotonic()))
            shutil.copy(view, turning)
        said = run.communicate()[1]
        lag = re.search(r"in memory (\S+) s after", said)
        print(said)
        subprocess.run([*command, "-q", "-o", ordinary], check=True)
        expected = voxels_of(ordinary, side)
        difference = abs(voxels_of(live, side) - expected).max() / expected.max()
    print(f"It differs from the ordinary volume by {difference:.1e} of the peak.")
    return 0 if lag and float(lag[1]) <= TARGET_S and difference < 1e-4 else 1


if __name__ == "__main__":
    sys.exit(main())
