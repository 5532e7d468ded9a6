"""Each output opens with the right values and spacing in an independent reader."""

import json
from pathlib import Path

import numpy as np
import pydicom
import pytest
import scanner_files as files
import SimpleITK as sitk
import tifffile
import zarr
from phantom import GRID, WATER
from program import feldspar, reconstruct
from scipy.spatial.transform import Rotation

VALUES = np.random.default_rng(2).uniform(-0.01, 0.09, (7, 70, 131)).astype(np.float32)
SPACING, ORIGIN = (0.25, 0.5, 1.5), (-10, 20.5, 3)
DIRECTION = Rotation.from_rotvec([0.1, 0.2, 0.3]).as_matrix().ravel()
HOUNSFIELD = 1000 * (VALUES / WATER - 1)


def export(name, *flags, direction=DIRECTION):
    image = sitk.GetImageFromArray(VALUES)
    image.SetSpacing(SPACING)
    image.SetOrigin(ORIGIN)
    image.SetDirection(direction)
    sitk.WriteImage(image, "source.nrrd")
    feldspar("export", "source.nrrd", "-o", name, *flags)
    return Path(name)


def assert_in_place(image):
    assert image.GetSpacing() == pytest.approx(SPACING)
    assert image.GetOrigin() == pytest.approx(ORIGIN, abs=1e-5)
    assert image.GetDirection() == pytest.approx(DIRECTION, abs=1e-6)


@pytest.mark.parametrize("name", ["v.mha", "v.mhd", "v.nrrd", "v.nii", "v.nii.gz"])
def test_simpleitk_reads(name):
    image = sitk.ReadImage(export(name))
    assert_in_place(image)
    assert np.array_equal(sitk.GetArrayFromImage(image), VALUES)

    image = sitk.ReadImage(export("i" + name, "--type", "uint16", "--range", "0,0.05"))
    values = sitk.GetArrayFromImage(image)
    if ".nii" not in name:  # NIfTI readers apply the scale themselves.
        slope, intercept = (
            float(image.GetMetaData(f"rescale_{k}")) for k in ("slope", "intercept")
        )
        values = values * slope + intercept
    assert np.abs(values - VALUES.clip(0, 0.05)).max() < 0.51 * 0.05 / 65535


def test_a_range_that_clips_says_how_much():
    export("whole.mha")
    flags = ["export", "whole.mha", "--type", "uint16", "-o"]
    assert "clips" not in feldspar(*flags, "all.mha").stderr
    warning = feldspar(*flags, "part.mha", "--range", "-0.02,0.05").stderr
    above = np.sum(VALUES > 0.05 + 0.035 / 65535)
    assert f"clips {above} voxels that reach up to 0.09" in warning


@pytest.mark.parametrize("name", ["v.tif", "v.btf"])
def test_tifffile_reads(name):
    with tifffile.TiffFile(export(name)) as file:
        assert file.is_bigtiff == (name == "v.btf")
        assert np.array_equal(file.asarray(), VALUES)
        assert np.array_equal(file.pages[5].asarray(), VALUES[5])
        assert file.pages[0].resolution == (1 / SPACING[0], 1 / SPACING[1])
        assert (file.imagej_metadata["spacing"], file.imagej_metadata["unit"]) == (1.5, "mm")

    with tifffile.TiffFile(export("i" + name, "--type", "uint8")) as file:
        samples, keys = file.asarray(), file.imagej_metadata
    assert (samples.min(), samples.max()) == (0, 255)
    assert np.abs(keys["c0"] + keys["c1"] * samples - VALUES).max() < 0.51 * 0.1 / 255


@pytest.mark.parametrize(
    ("flags", "expected", "tolerance", "unit"),
    [([], VALUES, 1e-6, "US"), (["--water", WATER], HOUNSFIELD, 0.501, "HU")],
)
def test_pydicom_and_simpleitk_read_the_series(flags, expected, tolerance, unit):
    folder = export("v.dcm", *flags)
    slices = [pydicom.dcmread(path) for path in sorted(folder.iterdir())]
    values = [pydicom.pixels.apply_modality_lut(one.pixel_array, one) for one in slices]
    assert np.abs(values - expected).max() < tolerance
    assert len({one.SOPInstanceUID for one in slices}) == len(VALUES)
    assert len({(one.SeriesInstanceUID, one.FrameOfReferenceUID) for one in slices}) == 1
    first = slices[0]
    assert first.file_meta.MediaStorageSOPClassUID == pydicom.uid.CTImageStorage
    assert (first.RescaleType, first.PixelSpacing) == (unit, [0.5, 0.25])
    assert_in_place(sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder))))


def test_zarr_reads_the_pyramid():
    group = zarr.open_group(export("v.zarr", direction=np.eye(3).ravel()), mode="r")
    (pyramid,) = group.attrs["multiscales"]
    levels = [group[level["path"]][:] for level in pyramid["datasets"]]
    assert [level.shape for level in levels] == [(7, 70, 131), (4, 35, 66), (2, 18, 33)]
    assert np.array_equal(levels[0], VALUES)
    for finer, coarser in zip(levels, levels[1:], strict=False):
        even = np.pad(finer, [(0, side % 2) for side in finer.shape], mode="edge")
        depth, height, width = coarser.shape
        assert np.allclose(coarser, even.reshape(depth, 2, height, 2, width, 2).mean((1, 3, 5)))
    scale, shift = pyramid["datasets"][1]["coordinateTransformations"]
    assert (scale["scale"], shift["translation"]) == ([3, 1, 0.5], [3.75, 20.75, -9.875])
    assert json.loads(Path("v.zarr/.zgroup").read_text()) == {"zarr_format": 2}


@pytest.mark.parametrize("kind", ["float32", "uint16"])
def test_compressed_zarr_holds_the_same_in_less_room(kind):
    plain, packed = (export(name, "--type", kind) for name in ("v.zarr", "w.ZSTD.zarr"))
    for level in "012":
        assert np.array_equal(zarr.open_array(packed / level), zarr.open_array(plain / level))
    assert (packed / "0/0/0/0").stat().st_size < (plain / "0/0/0/0").stat().st_size / 5
    feldspar("export", plain, "-o", "plain.mha")
    feldspar("export", packed, "-o", "packed.mha")
    assert Path("packed.mha").read_bytes() == Path("plain.mha").read_bytes()


def test_a_damaged_compressed_chunk_is_named():
    chunk = export("v.zstd.zarr") / "0/0/1/2"
    damaged = bytearray(chunk.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    chunk.write_bytes(damaged)
    result = feldspar("export", "v.zstd.zarr", "-o", "v.mha", status=2)
    assert "1/2 is a damaged chunk" in result.stderr.replace('"', "")
    assert not Path("v.mha").exists()


def test_a_missing_zarr_is_not_called_foreign():
    result = feldspar("export", "absent.zarr", "-o", "v.mha", status=2)
    assert "absent.zarr does not exist" in result.stderr


def test_vgi_describes_its_raw_data():
    lines = export("v.vgi").read_text().lower().splitlines()
    described = lines[lines.index("[file1]") :]
    for line in ("name = v.vol", "size = 131 70 7", "datatype = float", "bitsperelement = 32"):
        assert line in described
    (resolution,) = (line.split()[2:] for line in described if line.startswith("resolution"))
    assert np.array(resolution, float) == pytest.approx(SPACING)
    assert np.array_equal(np.fromfile("v.vol", "<f4").reshape(VALUES.shape), VALUES)


def test_measured_water_is_zero_hounsfield_units():
    volume = reconstruct(files.nikon(), *GRID, "--water-ball", "0,0,0,15")
    distances = np.linalg.norm(volume.positions(), axis=-1)
    assert volume.values[distances <= 15].mean() == pytest.approx(0, abs=0.01)
    assert volume.values[(distances > 66) & (distances < 70)].mean() == pytest.approx(-1000, abs=10)
