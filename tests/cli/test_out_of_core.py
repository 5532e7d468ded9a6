"""Volumes and scans that are much larger than the memory limit, and what is refused or repaired."""

import json
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from interruptions import simulated_scan
from program import feldspar, read_mha, reconstruct, refusal

BY_HAND = [
    "--source-to-axis",
    1000,
    "--source-to-detector",
    1500,
    "--pixel",
    400 / 96,
    "--arc",
    360,
]
GRID = ["--size", 140, "--spacing", 1.7]
# A tenth of the volume.
LIMITS = ["--memory-limit", "1M", "--gpu-memory-limit", "4M"]


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    return simulated_scan(tmp_path_factory.mktemp("out-of-core") / "scan")


@pytest.fixture(scope="module")
def counts(scan):
    return np.stack([tifffile.imread(path) for path in sorted(scan.glob("*.tif"))])


@pytest.mark.parametrize("frame", ["z", "y"])
def test_a_tenth_of_the_memory_gives_the_same_volume(scan, backend, frame):
    source = [scan]
    if frame == "y":
        feldspar("export", scan, "-o", "geometry.xml", "--projections", "stack.mha")
        source = ["stack.mha", "--geometry", "geometry.xml", "--i0", 60000]
    flags = [*source, *GRID, "--backend", backend]
    whole = reconstruct(*flags).values
    pieces = reconstruct(*flags, *LIMITS, "--profile", "p.json").values
    assert json.loads(Path("p.json").read_text())["workload"]["slabs"] >= 4
    assert whole.nbytes >= 10 << 20
    assert np.abs(pieces - whole).max() < 1e-4 * whole.max()


@pytest.mark.parametrize("extension", ["mha", "mhd", "nrrd", "nii.gz"])
def test_a_large_compressed_stack_is_unpacked_to_disk(counts, extension, monkeypatch):
    stack = sitk.GetImageFromArray(np.repeat(counts, 5, axis=0).astype(np.float32))
    sitk.WriteImage(stack, "plain.mha")
    sitk.WriteImage(stack, f"packed.{extension}", useCompression=True, compressionLevel=1)
    flags = [*BY_HAND, "--i0", 60000, "--size", 24, "--spacing", 10]
    plain = reconstruct("plain.mha", *flags).values
    monkeypatch.setenv("TMPDIR", str(Path("temporary").resolve()))
    Path("temporary").mkdir()
    assert np.array_equal(reconstruct(f"packed.{extension}", *flags).values, plain)
    assert not list(Path("temporary").iterdir())

    data = Path("packed.zraw" if extension == "mhd" else f"packed.{extension}")
    packed = bytearray(data.read_bytes())
    packed[len(packed) // 2] ^= 0x55
    data.write_bytes(packed)
    assert "damaged" in refusal(f"packed.{extension}", *flags)


@pytest.mark.parametrize("flags", [[], LIMITS, ["--method", "sart", "--iterations", 1]])
def test_faulty_pixels_are_repaired_and_counted_once(counts, backend, flags):
    faulty = counts.astype(np.float32)
    chosen = np.random.default_rng(1).choice(faulty[:, 20:70].size, 50, replace=False)
    view, row, column = np.unravel_index(chosen, faulty[:, 20:70].shape)
    faulty[view, row + 20, column] = [np.nan] * 20 + [np.inf, -np.inf] * 5 + [0] * 12 + [-3] * 8
    sitk.WriteImage(sitk.GetImageFromArray(faulty), "stack.mha")
    grid = ["--size", 64, "--spacing", 3.5] if "sart" in flags else GRID
    command = ["stack.mha", *BY_HAND, "--i0", 60000, *grid, "--backend", backend, *flags]
    message = feldspar("reconstruct", *command, "-o", "v.mha").stderr
    assert "30 NaN or infinite" in message and "20 zero or negative" in message
    assert np.isfinite(read_mha("v.mha").values).all()


def test_line_integrals_may_be_negative(counts):
    sitk.WriteImage(sitk.GetImageFromArray(-np.log(counts / 60000).astype(np.float32)), "s.mha")
    message = feldspar("reconstruct", "s.mha", *BY_HAND, "--size", 16, "-o", "v.mha").stderr
    assert "repaired" not in message


def test_dead_pixels_of_the_flat_field_are_counted(scan):
    flat = np.full((96, 96), 60000, np.float32)
    flat[40, [10, 50, 70]] = [0, np.nan, -1]
    tifffile.imwrite("flat.tif", flat)
    message = feldspar("reconstruct", scan, "--flat", "flat.tif", "-o", "v.mha").stderr
    assert "3 dead in the flat or dark field" in message
    assert np.isfinite(read_mha("v.mha").values).all()


@pytest.mark.parametrize("size", ["16385 8 8", "8 16385 8", "8 8 100001"])
def test_a_stack_past_the_limits_is_refused_from_its_header(size):
    Path("s.mha").write_text(
        f"ObjectType = Image\nNDims = 3\nDimSize = {size}\nElementType = MET_FLOAT\n"
        "ElementDataFile = LOCAL\n"
    )
    assert "16384" in refusal("s.mha", *BY_HAND)


def test_other_limits_are_refused(scan):
    assert "16384" in refusal(scan, "--size", "16385,8,8")
    with open("angles.txt", "wb") as angles:
        angles.truncate(129 << 20)
    assert "128 MiB" in refusal(scan, "--angles", "angles.txt")
    assert "--devices all" in refusal(scan, "--devices", "first")
