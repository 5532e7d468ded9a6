"""A run of many slabs, and ways to catch it part of the way."""

import json
import os
import subprocess
import time
from pathlib import Path

from program import PROGRAM, feldspar

# Of random kills. A long run: FELDSPAR_KILLS=100.
KILLS = int(os.environ.get("FELDSPAR_KILLS", "4"))
SLICES = 160
MANY_SLABS = ["--size", SLICES, "--spacing", 1.5, "--memory-limit", "3M", "--backend", "cpu"]


def simulated_scan(folder="scan"):
    feldspar("simulate", "-o", folder, "--detector", 96, "--views", 120, "--photons", 1e4)
    return Path(folder)


def start(*arguments, launcher=()):
    command = [*launcher, PROGRAM, "reconstruct", *arguments]
    return subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True)


def finished_slices(data_file):
    journal = Path(f"{data_file}.journal.partial")
    lines = journal.read_text().split("\n")[:-1] if journal.exists() else []
    return sum(json.loads(line).get("finished", [0, 0])[1] for line in lines)


def wait_for_slices(run, data_file, slices=1):
    while finished_slices(data_file) < slices:
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.002)


def interrupted_run(*flags):
    """Kills a run for v.mha when it has some slices on the disk, and returns their number."""
    with start("scan", "-o", "v.mha", *MANY_SLABS, "--threads", 1, *flags) as run:
        wait_for_slices(run, "v.mha")
        run.kill()
    assert not Path("v.mha").exists()
    return finished_slices("v.mha")


def work_files():
    return sorted(path.name for path in Path().glob("*.partial"))
