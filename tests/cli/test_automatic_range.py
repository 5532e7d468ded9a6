"""16-bit samples whose range is guessed from the middle slice, against the volume in floats."""

import json
import os
import resource
import shutil
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from interruptions import (
    MANY_SLABS,
    SLICES,
    finished_slices,
    simulated_scan,
    start,
    wait_for_slices,
    work_files,
)
from program import PROGRAM, ROOT, feldspar, read_mha

UINT16 = [*MANY_SLABS, "--type", "uint16"]
RECODED = "was written twice"


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    """`beads` has one of metal on the axis near each end, where the middle slice sees neither."""
    folder = tmp_path_factory.mktemp("ranges")
    shutil.copytree(simulated_scan(folder / "plain"), folder / "beads")
    rows, columns = np.indices((96, 96)) - 47.5
    chords = np.sqrt(np.maximum(0, 1 - ((np.abs(rows) - 30) ** 2 + columns**2) / 4))
    for path in (folder / "beads").glob("view_*.tif"):
        tifffile.imwrite(path, np.rint(tifffile.imread(path) * np.exp(-4 * chords)).astype("u2"))
    for name in ("plain", "beads"):
        feldspar("reconstruct", folder / name, "-o", folder / f"{name}.mha", *MANY_SLABS)
    return folder


def assert_holds(name, floats, error_in_steps):
    """A step is what 16 bits would give between the volume's own extremes."""
    image = sitk.ReadImage(name)
    slope, intercept = (float(image.GetMetaData(f"rescale_{k}")) for k in ("slope", "intercept"))
    truth = read_mha(floats).values.astype(float)
    step = np.ptp(truth) / 65535
    assert slope < 4.001 * step
    error = np.abs(sitk.GetArrayFromImage(image) * slope + intercept - truth).max()
    assert error < (error_in_steps + 0.02) * step
    assert work_files() == []


def interrupted_after_a_bead(scan):
    with start(scan, "-o", "v.mha", *UINT16, "--threads", 1) as run:
        wait_for_slices(run, "v.mha", SLICES // 4)
        run.kill()
    assert finished_slices("v.mha") < SLICES
    assert Path("v.mha.floats.partial").stat().st_size > 0


@pytest.mark.parametrize("kind", ["uint16", "int16"])
def test_samples_go_to_the_disk_with_no_file_of_floats(scans, kind):
    command = [PROGRAM, "reconstruct", scans / "plain", "-o", "v.nrrd", *MANY_SLABS, "--type", kind]
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (2 * SLICES**3 + 4096,) * 2)
    result = subprocess.run(map(str, command), capture_output=True, text=True, preexec_fn=limit)
    assert result.returncode == 0, result.stderr
    assert RECODED not in result.stderr
    assert_holds("v.nrrd", scans / "plain.mha", 2)


@pytest.mark.parametrize(("name", "kind"), [("v.mha", "uint16"), ("v.mhd", "int16")])
def test_metal_beyond_the_middle_slice_is_not_clipped(scans, name, kind):
    result = feldspar("reconstruct", scans / "beads", "-o", name, *MANY_SLABS, "--type", kind)
    assert RECODED in result.stderr and "clips" not in result.stderr
    assert_holds(name, scans / "beads.mha", 2.5)


@pytest.mark.parametrize("name", ["plain", "beads"])
def test_in_rtks_frame_the_slices_lie_across_the_file(scans, name):
    feldspar("export", scans / name, "--projections", "stack.mha", "-o", "geometry.xml")
    flags = ["stack.mha", "--geometry", "geometry.xml", "--i0", 6e4, "--size", "48,128,40"]
    flags += ["--spacing", "4,1.5,4"]
    feldspar("reconstruct", *flags, "-o", "floats.mha")
    result = feldspar("reconstruct", *flags, "-o", "v.mha", "--type", "uint16")
    assert (RECODED in result.stderr) == (name == "beads")
    assert_holds("v.mha", "floats.mha", 2.5)


def test_a_middle_slice_that_is_masked_gives_no_guess(scans):
    flags = [scans / "plain", "--size", "32,32,128", "--spacing", 4, "--origin", "-62,-62,0"]
    feldspar("reconstruct", *flags, "-o", "floats.mha")
    assert not read_mha("floats.mha").values[64].any()
    feldspar("reconstruct", *flags, "-o", "v.mha", "--type", "uint16")
    assert_holds("v.mha", "floats.mha", 0.5)


def test_eight_bits_span_the_volumes_own_extremes(scans):
    feldspar("reconstruct", scans / "plain", "-o", "v.mha", *MANY_SLABS, "--type", "uint8")
    samples = sitk.GetArrayFromImage(sitk.ReadImage("v.mha"))
    assert (samples.min(), samples.max()) == (0, 255)


def test_a_resumed_run_keeps_the_range_and_what_left_it(scans):
    interrupted_after_a_bead(scans / "beads")
    command = ["reconstruct", scans / "beads", "-o", "v.mha", *MANY_SLABS, "--resume", "--type"]
    opening = json.loads(Path("v.mha.journal.partial").read_text().splitlines()[0])
    same_range = "{},{}".format(*opening["guessed_range"])
    for other in (["int16"], ["float32"], ["uint8"], ["uint16", "--range", same_range]):
        assert "type, range or water changed" in feldspar(*command, *other, status=2).stderr
    assert "Resuming" in feldspar(*command, "uint16").stderr
    assert_holds("v.mha", scans / "beads.mha", 2.5)


@pytest.mark.parametrize("lose", [Path.unlink, lambda file: file.write_bytes(bytes(1000))])
def test_lost_outliers_mean_starting_again(scans, lose):
    interrupted_after_a_bead(scans / "beads")
    lose(Path("v.mha.floats.partial"))
    result = feldspar("reconstruct", scans / "beads", "-o", "v.mha", *UINT16, "--resume")
    assert "Resuming" not in result.stderr
    assert_holds("v.mha", scans / "beads.mha", 2.5)


def test_a_run_that_ends_before_the_renaming_is_finished_with_the_recoded_file(scans):
    command = ["reconstruct", scans / "beads", "-o", "v.mha", "--resume", "--type", "uint16"]
    command += ["--size", "2,2,128", "--spacing", "1.5"]
    # There is room for the volume, but not for its recipe, so the journal stays.
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (4000, 4000))
    result = subprocess.run([PROGRAM, *command], capture_output=True, text=True, preexec_fn=limit)
    assert result.returncode == 4 and RECODED in result.stderr
    volume = Path("v.mha").rename("v.mha.scratch.partial").read_bytes()
    Path("v.mha.partial").write_bytes(bytes(len(volume)))
    assert "Resuming: 128 of" in feldspar(*command).stderr
    assert Path("v.mha").read_bytes() == volume


@pytest.mark.skipif(not shutil.which("mpirun"), reason="there is no mpirun")
@pytest.mark.parametrize("name", ["plain", "beads"])
def test_ranks_share_the_range_and_what_leaves_it(scans, name):
    with start(scans / name, "-o", "v.mha", *UINT16, launcher=["mpirun", "-n", 3]) as run:
        message = run.communicate(timeout=120)[1]
    assert run.returncode == 0, message
    assert (RECODED in message) == (name == "beads") and "clips" not in message
    assert_holds("v.mha", scans / f"{name}.mha", 3)


@pytest.mark.parametrize("sample", ["version-1-floats", "version-2"])
def test_stored_journals_are_resumed(sample):
    """The samples' digests pin how input and options are summed up, so the scan is exact."""
    feldspar("simulate", "-o", "exact", "--detector", 32, "--views", 30)
    for image in Path("exact").glob("*.tif"):
        os.utime(image, (1e9, 1e9))
    command = ["reconstruct", "exact", "--size", "16,16,128", "--spacing", "12,12,1.5"]
    command += ["--backend", "cpu"]
    feldspar(*command, "-o", "floats.mha")
    journal = shutil.copy(
        ROOT / f"tests/cli/samples/journal-{sample}.jsonl", "v.mha.journal.partial"
    )
    guess = json.loads(Path(journal).read_text().splitlines()[0]).get("guessed_range")
    if guess:
        feldspar(*command, "-o", "fixed.mha", "--type", "uint16", "--range", "{},{}".format(*guess))
        Path("v.mha.partial").write_bytes(Path("fixed.mha").read_bytes()[:-32768] + bytes(32768))
        Path("v.mha.floats.partial").touch()
    else:
        Path("v.mha.partial").write_bytes(
            read_mha("floats.mha").values[:64].tobytes() + bytes(65536)
        )
    result = feldspar(*command, "-o", "v.mha", "--type", "uint16", "--resume")
    assert "Resuming: 64 of 128" in result.stderr
    assert_holds("v.mha", "floats.mha", 2 if guess else 0.5)


def test_the_benchmark_times_the_disk_for_the_samples_bytes():
    flags = ["--files", ".", "--type", "uint16", "--runs", 1, "--backend", "cpu", "--json"]
    (result,) = json.loads(feldspar("bench", "small", *flags).stdout)["results"]
    assert (result["type"], result["output_bytes"]) == ("uint16", 2 * 256**3)
    assert result["disk_runs_s"] == [result["disk_s"]] and result["wall_over_disk"] > 1
    assert abs(result["mean_error_per_mm"]) < 1e-4
    assert not list(Path().iterdir())
