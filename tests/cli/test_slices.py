"""Volumes that are kept as numbered slices or bare voxels, and images with odd samples."""

import shutil
from pathlib import Path

import numpy as np
import pydicom
import pytest
import SimpleITK
import tifffile
from PIL import Image
from program import ROOT, feldspar, read_mha, refusal
from scanner_files import new_folder, write_images, write_sections
from test_catphan import write_series

VOXELS = np.random.default_rng(0).integers(0, 256, (12, 10, 14), np.uint8)


def read(source, *flags):
    feldspar("export", source, "-o", "read.mha", "--overwrite", *flags)
    return read_mha("read.mha")


def refused(source, *flags):
    return feldspar("export", source, "-o", "no.mha", *flags, status=2).stderr


def write_slices(pattern, first=0):
    folder = new_folder("slices")
    for number, image in enumerate(VOXELS, first):
        Image.fromarray(image).save(folder / pattern.format(number))
    return folder


def nrecon(kind="bmp"):
    folder = write_slices("bone_rec{:08}." + kind, first=95)
    keys = {"Pixel Size (um)": "12.5", "Result Image Width (pixels)": 14}
    keys |= {"Minimum for CS to Image Conversion": 0, "Maximum for CS to Image Conversion": 0.051}
    write_sections(folder / "bone_rec.log", {"Reconstruction": keys})
    Image.fromarray(VOXELS[0, :4]).save(folder / f"bone_rec_spr.{kind}")
    return folder


@pytest.mark.parametrize("kind", ["tif", "png", "bmp"])
def test_a_log_of_nrecon_gives_the_voxel_size_and_the_values(kind):
    volume = read(nrecon(kind))
    assert volume.spacing == pytest.approx([0.0125] * 3)
    assert volume.values == pytest.approx(VOXELS * 0.0002)
    assert "slices" in refusal("slices")
    feldspar("export", "slices", "-o", "slices/whole.mha")


def test_slices_without_a_voxel_size_ask_for_it_and_one_alone_stays_one():
    folder = write_slices("s{}.png")
    assert "--voxel" in refused(folder)
    assert read(folder / "s3.png").values.shape == (1, 10, 14)
    for source in (folder, folder / "s3.png"):
        volume = read(source, "--voxel", "0.5,0.5,2")
        assert np.array_equal(volume.values, VOXELS)
        assert list(volume.spacing) == [0.5, 0.5, 2]
    (folder / "s7.png").unlink()
    assert "s6.png and s8.png" in refused(folder, "--voxel", 1)


def test_the_number_that_counts_may_stand_anywhere_and_a_second_series_is_mentioned():
    folder = write_slices("scan2_z{:03}_ch00_8bit.png")
    for source in (folder, folder / "scan2_z004_ch00_8bit.png"):
        assert np.array_equal(read(source, "--voxel", 1).values, VOXELS)
    new_folder("both")
    for name in "ab":
        feldspar("export", "read.mha", "-o", f"both/{name}_##.tif")
    assert "12 other images" in feldspar("export", "both", "-o", "one.mha").stderr


@pytest.mark.parametrize(("kind", "type_"), [("tif", None), ("png", "uint16"), ("bmp", "uint8")])
def test_written_slices_come_back_with_their_grid_and_values(kind, type_):
    image = SimpleITK.GetImageFromArray(np.float32(VOXELS / 255 - 0.25))
    image.SetSpacing((0.2, 0.3, 0.4))
    image.SetOrigin((1, -2, 3))
    SimpleITK.WriteImage(image, "in.mha")
    folder = new_folder("out")
    typed = ["--type", type_] if type_ else []
    feldspar("export", "in.mha", "-o", folder / f"v_####.{kind}", *typed)
    stored = np.array([Image.open(path) for path in sorted(folder.glob(f"v_0*.{kind}"))], float)
    assert np.corrcoef(stored.ravel(), VOXELS.ravel())[0, 1] > 0.9999
    volume = read(folder)
    assert volume.values == pytest.approx(VOXELS / 255 - 0.25, abs=0.003)
    assert [*volume.spacing, *volume.origin] == pytest.approx([0.2, 0.3, 0.4, 1, -2, 3])


def test_the_first_version_of_a_header_of_slices_opens():
    shutil.copy(ROOT / "tests/cli/samples/version-1.slices", write_slices("v_{:04}.png"))
    volume = read("slices")
    assert volume.values == pytest.approx(VOXELS / 255 - 0.25, abs=1e-6)
    assert [*volume.spacing, *volume.origin] == pytest.approx([0.2, 0.3, 0.4, 1, -2, 3])


def test_bare_voxels_take_a_typed_layout():
    Path("v.raw").write_bytes(bytes(64) + VOXELS.astype(">i2").tobytes())
    assert "--raw-layout" in refused("v.raw", "--voxel", 1)
    volume = read("v.raw", "--raw-layout", "14x10x12,int16,big-endian,header=64", "--voxel", 0.1)
    assert np.array_equal(volume.values, VOXELS)


def waygate_volume():
    folder = new_folder("volume")
    (folder / "part.vol").write_bytes(VOXELS.astype("<f4").tobytes())
    keys = dict(Volume_SizeX=14, Volume_SizeY=10, Volume_SizeZ=12, VoxelSizeRec=0.07)
    data = dict(VolumeData=keys | dict(Format=10, VOL_File="S:\\CT\\part.vol"))
    write_sections(folder / "part.pcr", data)
    return folder / "part.pcr"


def test_waygates_settings_describe_its_volume_and_slices_of_it():
    path = waygate_volume()
    write_images(new_folder(path.parent / "top"), "part{:04}.tif", VOXELS)
    for source in (path, path.with_suffix(".vol"), path.parent / "top"):
        volume = read(source)
        assert np.array_equal(volume.values, VOXELS)
        assert volume.spacing == pytest.approx([0.07] * 3)


def test_a_vgi_file_of_another_program_opens():
    Path("part.vol").write_bytes(VOXELS.astype("<u2").tobytes())
    Path("part.vgi").write_text(
        "{volume1}\n[representation]\nsize = 14 10 12\ndatatype = unsigned integer\n"
        "[file1]\nSkipHeader = 0\nFileFormat = raw\nSize = 14 10 12\nName = D:\\CT\\part.vol\n"
        "Datatype = unsigned integer\ndatarange = 0 65535\nBitsPerElement = 16\n"
        "{volumeprimitive12}\n[geometry]\nresolution = 0.05 0.05 0.06\nunit = mm\n"
    )
    volume = read("part.vgi")
    assert np.array_equal(volume.values, VOXELS)
    assert volume.spacing == pytest.approx([0.05, 0.05, 0.06])

    header = Path("part.vgi").read_text()
    Path("part.vgi").write_text(header.replace("SkipHeader", "Mirror = 0 0 1 0\nSkipHeader"))
    assert "mirror image" in feldspar("export", "part.vgi", "-o", "mirror.mha").stderr
    Path("part.vol").write_bytes(VOXELS.astype("<f4").tobytes())
    assert "holds 6720" in feldspar("export", "part.vgi", "-o", "float.mha", status=2).stderr


def test_a_second_dicom_series_in_a_folder_is_named():
    write_series(VOXELS, Path("two"))
    for number in range(1, 5):
        file = pydicom.dcmread(f"two/{number}.dcm")
        file.SeriesInstanceUID = "1.2.9"
        file.save_as(f"two/{number}.dcm")
    said = feldspar("export", "two", "-o", "v.mha").stderr
    assert "2 DICOM series" in said and np.array_equal(read_mha("v.mha").values, VOXELS[4:])


def test_half_floats_are_read():
    values = np.float16(VOXELS / 7 - 3)
    tifffile.imwrite("half.tif", values)
    assert np.array_equal(read("half.tif").values, values)


def test_packed_samples_are_read(shared):
    image = next((shared / "cases/formats/tiff-12-bit/scan").iterdir())
    values = read(image).values
    assert values.shape == (1, 24, 40)
    assert values[0, 0, 0] == values[0, -1, -1] == values.max() == 4000
