"""Peak memory and time of whole processes under a memory limit, for docs/performance.md.

python memory.py FELDSPAR SCRATCH_FOLDER cpu|cuda SIDE

The volume has SIDE³ voxels, and the limit is a tenth of it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

PROGRAM, SCRATCH, BACKEND = sys.argv[1:4]
SIDE = int(sys.argv[4])
LIMIT_MIB = 4 * SIDE**3 // 10 >> 20
GRID = ["--size", SIDE, "--spacing", 256 / SIDE, "--backend", BACKEND]
LIMITED = [*GRID, "--memory-limit", f"{LIMIT_MIB}M"]


def run(*arguments):
    """Seconds, and MiB at the peak."""
    began = time.monotonic()
    command = [PROGRAM, *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.monotonic() - began, usage.ru_maxrss / 1024


def show(what, figures):
    print(f"{what:34} {figures[0]:6.2f} s {figures[1]:6.0f} MiB", flush=True)


def largest_difference(a, b):
    """Slice by slice, since a child's peak memory starts from this program's."""
    difference = peak = 0
    for back in range(1, SIDE + 1):
        x, y = (
            np.fromfile(path, "<f4", SIDE**2, offset=os.path.getsize(path) - 4 * back * SIDE**2)
            for path in (a, b)
        )
        difference, peak = max(difference, np.abs(x - y).max()), max(peak, x.max())
    return difference / peak


def remove_outputs():
    for path in Path().glob("v.*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def frames():
    run("export", "scan", "-o", "geometry.xml", "--projections", "stack.mha")
    about_y = ["stack.mha", "--geometry", "geometry.xml", "--i0", 60000]
    for frame, scan in (("z", ["scan"]), ("y", about_y)):
        show(f"about {frame}, no limit", run("reconstruct", *scan, *GRID, "-o", "v.whole.mha"))
        show(f"about {frame}, limited", run("reconstruct", *scan, *LIMITED, "-o", "v.mha"))
        print(f"  largest difference {largest_difference('v.whole.mha', 'v.mha'):.1e}")
        remove_outputs()


def formats():
    for name in "mhd nrrd nii nii.gz tif btf vgi dcm zarr".split():
        show(f".{name}", run("reconstruct", "scan", *LIMITED, "-o", f"v.{name}"))
        remove_outputs()
    for flags in (["--type", "uint16"], ["--axis-offset", "auto", "--rings", 3, "--bad-pixels"]):
        show(
            " ".join(map(str, flags))[:34],
            run("reconstruct", "scan", *LIMITED, "-o", "v.mha", *flags),
        )
        remove_outputs()


def views():
    run("simulate", "-o", "long", "--detector", SIDE, "--views", 3600)
    for scan, count in (("scan", 360), ("long", 3600)):
        show(f"{count} views", run("reconstruct", scan, *LIMITED, "-o", "v.mha"))
        remove_outputs()
    shutil.rmtree("long")


with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
    os.chdir(folder)
    run("simulate", "-o", "scan", "--detector", SIDE, "--views", 360)
    print(f"The limit is {LIMIT_MIB} MiB.")
    views()
    frames()
    formats()
