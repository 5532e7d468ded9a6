"""Several ranks on this one computer."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from interruptions import MANY_SLABS, SLICES, simulated_scan, start, wait_for_slices, work_files
from program import PROGRAM, feldspar, read_mha

pytestmark = pytest.mark.skipif(not shutil.which("mpirun"), reason="there is no mpirun")


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    folder = simulated_scan(tmp_path_factory.mktemp("mpi") / "scan")
    image = tifffile.imread(folder / "view_0005.tif")
    image[30:70, 40] = 0
    tifffile.imwrite(folder / "view_0005.tif", image)
    return folder


@pytest.fixture(scope="module")
def whole(scan):
    feldspar("reconstruct", scan, "-o", scan.parent / "whole.mha", *MANY_SLABS)
    return read_mha(scan.parent / "whole.mha").values


def mpirun(ranks, *arguments, status=0):
    with start(*arguments, launcher=["mpirun", "-n", ranks]) as run:
        message = run.communicate(timeout=120)[1]
    assert run.returncode == status, message
    return message


def pid_of_rank(launcher, rank):
    for pid in subprocess.check_output(["pgrep", "-x", "feldspar"], text=True).split():
        process = Path("/proc", pid)
        if (process / "cwd").resolve() != Path.cwd():
            continue
        if f"PMI_RANK={rank}".encode() in (process / "environ").read_bytes().split(b"\0"):
            return int(pid)
    raise AssertionError(launcher.stderr.read())


def assert_same(whole):
    assert np.abs(read_mha("v.mha").values - whole).max() < 1e-4 * whole.max()
    assert work_files() == []


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_ranks_make_one_volume_and_one_profile(scan, whole, ranks):
    message = mpirun(ranks, scan, "-o", "v.mha", *MANY_SLABS, "--profile", "p.json")
    assert_same(whole)
    assert message.count("Wrote v.mha") == 1
    assert message.count("Pixels repaired") == 1 and "40 zero or negative" in message
    profile = json.loads(Path("p.json").read_text())
    assert ranks == 1 or "few-threads" not in [finding["id"] for finding in profile["findings"]]
    writes = [span for span in profile["spans"] if span["stage"] == "write" and span["bytes"]]
    assert len({span["lane"] for span in writes}) == ranks
    assert sum(span["bytes"] for span in writes) == 4 * SLICES**3
    assert max(span["start_s"] + span["duration_s"] for span in writes) < profile["wall_s"] + 0.1


def test_the_library_is_found_where_debian_puts_it(scan, monkeypatch):
    """One that is no MPI shows that it was loaded, and not the build environment's."""
    libraries = Path("usr/lib/x86_64-linux-gnu")
    libraries.mkdir(parents=True)
    launcher = Path(shutil.which("mpiexec"))
    (libraries / "libmpich.so.12").symlink_to(launcher.parent.parent / "lib/libz.so.1")
    Path("usr/bin").mkdir()
    Path("usr/bin/mpiexec").symlink_to(launcher)
    monkeypatch.setenv("PATH", str(Path("usr/bin").resolve()), prepend=os.pathsep)
    assert "MPI's library has no MPI_Init_thread" in mpirun(2, scan, "-o", "v.mha", status=3)


def test_a_converted_format(scan):
    flags = [*MANY_SLABS, "--type", "uint16"]
    feldspar("reconstruct", scan, "-o", "alone.tif", *flags)
    mpirun(2, scan, "-o", "shared.tif", *flags)
    difference = tifffile.imread("alone.tif").astype(int) - tifffile.imread("shared.tif")
    assert np.abs(difference).max() <= 6


@pytest.mark.parametrize("rank", [0, 1])
@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_rank_stops_the_run_and_leaves_it_resumable(scan, whole, rank, fate):
    arguments = [scan, "-o", "v.mha", *MANY_SLABS]
    with start(*arguments, "--rank-timeout", 2, launcher=["mpirun", "-n", 2]) as run:
        wait_for_slices(run, "v.mha")
        os.kill(pid_of_rank(run, rank), fate)
        message = run.communicate(timeout=60)[1]
    assert run.returncode != 0
    assert not Path("v.mha").exists()
    assert "--resume" in message
    assert fate == signal.SIGKILL or f"Rank {rank} on {os.uname().nodename} is lost" in message
    assert "Resuming" in mpirun(3, *arguments, "--resume")
    assert_same(whole)


def test_a_fault_is_told_once(scan):
    Path("v.mha").write_text("precious")
    assert mpirun(3, scan, "-o", "v.mha", *MANY_SLABS, status=4).count("Error:") == 1
    assert mpirun(3, "nowhere", "-o", "w.mha", status=2).count("Error:") == 1
    assert "Only FDK" in mpirun(2, scan, "-o", "w.mha", "--method", "sart", status=2)
    assert work_files() == []


def test_ranks_with_other_options_are_refused(scan):
    arguments = [scan, "-o", "v.mha", *MANY_SLABS]
    second = [":", "-n", 1, PROGRAM, "reconstruct", *arguments, "--window", "hann"]
    message = mpirun(1, *arguments, *second, status=2)
    assert "Rank 1" in message and "window was the default and is now hann" in message


@pytest.mark.parametrize(
    ("ending", "volumes"), [("$PMI_RANK$n.mha", 4), ("0.mha --mpi && break", 1)]
)
def test_the_commands_of_a_script_join_only_if_told_to(scan, ending, volumes):
    script = f'for n in a b; do "$0" reconstruct "$1" --size 32 --spacing 8 -o v{ending}; done'
    subprocess.run(
        ["mpirun", "-n", "2", "sh", "-ec", script, PROGRAM, scan], check=True, timeout=60
    )
    assert len(list(Path().glob("v*.mha"))) == volumes


def test_ranks_with_outputs_of_their_own_work_alone(scan, whole):
    second = [":", "-n", 1, PROGRAM, "reconstruct", scan, "-o", "w.mha", *MANY_SLABS]
    mpirun(1, scan, "-o", "v.mha", *MANY_SLABS, *second)
    assert_same(whole)
    assert Path("w.mha").read_bytes() == Path("v.mha").read_bytes()
