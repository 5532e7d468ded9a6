"""The named file is read as it says, and nothing is written over that the user did not name."""

import gzip
import json
import os
import signal
import subprocess
import time
import zlib
from pathlib import Path

import h5py
import numpy as np
import pydicom
import pytest
import scanner_files as files
import SimpleITK
import tifffile
from program import PROGRAM, feldspar, inspect, read_mha, reconstruct

VALUES = np.random.default_rng(0).random((12, 20, 30)).astype("f4")
SIZES = "type: float\ndimension: 3\nsizes: 30 20 12\nendian: little\n"


def exported(name):
    feldspar("export", name, "-o", "out.mha", "--overwrite")
    return read_mha("out.mha")


def write_plain(name="v.mha", compress=False):
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(VALUES), name, compress)


def small_scan(name="scan"):
    feldspar("simulate", "-o", name, "--detector", 32, "--views", 48)


@pytest.mark.parametrize("name", ["v.mha", "v.mhd", "v.nrrd", "v.nhdr", "v.nii.gz"])
def test_a_damaged_stream_is_refused(name):
    write_plain(name, compress=True)
    assert np.array_equal(exported(name).values, VALUES)
    data = max(Path().glob("v.*"), key=lambda file: file.stat().st_size)
    whole = data.read_bytes()
    for at in range(3000, len(whole) - 100, 5000):
        data.write_bytes(whole[:at] + bytes(4) + whole[at + 4 :])
        assert data.name in feldspar("export", name, "-o", "bad.mha", status=2).stderr


def test_a_compressed_nifti_is_not_taken_for_its_neighbour():
    write_plain("v.nii.gz")
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(VALUES + 1), "v.nii")
    assert np.array_equal(exported("v.nii.gz").values, VALUES)


def test_a_sheared_nifti_stays_in_place():
    small_scan()
    reconstruct("scan", "--size", 8, "--axes", "1,0,0,0.6,0.8,0,0,0.6,0.8")
    feldspar("export", "volume.mha", "-o", "v.nii")
    exported("v.nii")
    before, after = (SimpleITK.ReadImage(name) for name in ("volume.mha", "out.mha"))
    corner = (7, 7, 7)
    assert after.TransformIndexToPhysicalPoint(corner) == pytest.approx(
        before.TransformIndexToPhysicalPoint(corner), abs=1e-3
    )


def test_lengths_are_converted_from_the_stated_unit():
    space = "space: left-posterior-superior\nspace directions: (20,0,0) (0,20,0) (0,0,20)\n"
    for name, lines in {
        "a.nrrd": space + 'space units: "um" "um" "um"\n',
        "b.nrrd": 'spacings: 0.002 0.002 0.002\nunits: "cm" "cm" "cm"\n',
    }.items():
        header = f"NRRD0004\n{SIZES}{lines}encoding: gzip\n\n"
        Path(name).write_bytes(header.encode() + gzip.compress(VALUES.tobytes()))
    header = (
        "ObjectType = Image\nNDims = 3\nBinaryData = True\nCompressedData = True\n"
        "DistanceUnits = um\nElementSpacing = 20 20 20\nDimSize = 30 20 12\n"
        "ElementType = MET_FLOAT\nElementDataFile = LOCAL\n"
    )
    Path("c.mha").write_bytes(header.encode() + zlib.compress(VALUES.tobytes()))
    for name, unit in {"d.tif": "nm", "e.tif": "furlong"}.items():
        metadata = {"unit": unit, "spacing": 2e4, "axes": "ZYX"}
        tifffile.imwrite(name, VALUES, imagej=True, resolution=(5e-5, 5e-5), metadata=metadata)
    for name in ["a.nrrd", "b.nrrd", "c.mha", "d.tif"]:
        assert exported(name).spacing == pytest.approx([0.02] * 3)
    assert "furlong" in feldspar("export", "e.tif", "-o", "e.mha").stderr


def test_a_turned_tiff_is_warned_of():
    tifffile.imwrite("v.tif", VALUES, extratags=[(274, "H", 1, 4)])
    assert "orientation 4" in feldspar("export", "v.tif", "-o", "v.mha").stderr


@pytest.mark.parametrize("layout", [{}, {"bigtiff": True}, {"byteorder": ">"}])
def test_every_page_of_a_compressed_tiff_is_found(layout):
    tifffile.imwrite("v.tif", VALUES, compression="zlib", **layout)
    assert np.array_equal(exported("v.tif").values, VALUES)


@pytest.mark.parametrize("chunks", [(124, 1, 72), (7, 16, 32), (124, 60, 72)])
def test_any_hdf5_chunks_give_the_same_volume(chunks):
    expected = reconstruct(files.nxtomo(), "--size", 24).values
    with h5py.File("scan.nx", "r+") as file:
        detector = file["entry1/tomo_entry/instrument/detector"]
        frames = detector.pop("data")[:]
        detector.create_dataset("data", data=frames, chunks=chunks, compression="gzip")
    assert np.array_equal(reconstruct("scan.nx", "--size", 24).values, expected)


def test_a_damaged_hdf5_heap_is_refused():
    data = bytearray(files.nxtomo().read_bytes())
    heap = data.index(b"GCOL")
    data[heap + 16 : heap + 32] = bytes(16)
    Path("scan.nx").write_bytes(data)
    assert "damaged" in feldspar("inspect", "scan.nx", status=2).stderr


def test_deep_nesting_is_refused_with_the_limit():
    write_plain()
    Path("deep.toml").write_text("[" + ".".join("a" * 100000) + "]\n")
    Path("deep.json").write_text('{"a":' + "[" * 100000 + "]" * 100000 + ',"b":1}')
    qa = ["qa", "v.mha", "-o", "r"]
    for command in [
        ["inspect", "deep.toml"],
        [*qa, "--limits", "deep.toml"],
        [*qa, "--measurements", "deep.json"],
        ["compare", "deep.json", "deep.json"],
    ]:
        assert "64 deep" in feldspar(*command, status=2).stderr


def test_a_recipe_finds_a_folder_whose_name_is_not_utf8():
    folder = os.fsdecode(b"Pr\xfcfung")
    small_scan(folder)
    first = reconstruct(folder).values
    feldspar("reconstruct", "volume.mha.toml", "-o", "again.mha")
    assert np.array_equal(read_mha("again.mha").values, first)


@pytest.mark.parametrize("stem", ["LISTERIA", "wt_5%", " a b", "x\ny", os.fsdecode(b"\xfc"), "=é"])
def test_a_header_finds_its_voxels_under_any_name(stem):
    write_plain()
    for extension in [".mhd", ".vgi"]:
        feldspar("export", "v.mha", "-o", stem + extension)
        assert np.array_equal(exported(stem + extension).values, VALUES)
    os.rename(stem + ".mhd", "plain.mhd")
    assert np.array_equal(SimpleITK.GetArrayFromImage(SimpleITK.ReadImage("plain.mhd")), VALUES)


def test_no_output_replaces_an_input_another_output_or_a_stranger():
    small_scan()
    feldspar("reconstruct", "scan", "-o", "v.mha")
    line = {"name": "p", "shape": "profile", "points_mm": [[-20, 0, 0], [20, 0, 0]]}
    measurements = [line | {"right": [1, 0, 0], "up": [0, 1, 0]}]
    Path("v.mha.measurements.json").write_text(
        json.dumps({"format_version": 1, "measurements": measurements})
    )
    for name in ["m.profiles.csv", "w.raw", "x.mha.toml", "r.json", "z.mha.partial"]:
        Path(name).write_text("mine")
    before = {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}
    for command in [
        "qa v.mha -o a --csv v.mha",
        "qa v.mha -o a --csv a.json",
        "qa v.mha -o a --csv m.csv",
        "qa v.mha -o r.pdf",
        "qa v.mha -o v.mha.measurements",
        "reconstruct scan -o y.mha --profile y.mha",
        "reconstruct scan -o y.mhd --profile y.raw",
        "reconstruct scan -o y.mha --profile y.mha.toml",
        "reconstruct scan -o y.mha --profile scan/scan.toml",
        "reconstruct scan -o w.mhd",
        "reconstruct scan -o x.mha",
        "reconstruct scan -o z.mha",
        "project v.mha --like scan -o p.mha --residuals p.mha",
        "export scan --projections scan",
    ]:
        assert feldspar(*command.split(), "--overwrite", status=None).returncode in (2, 4), command
        assert {f: f.read_bytes() for f in Path().rglob("*") if f.is_file()} == before, command


def test_a_replaced_volume_keeps_no_recipe_of_the_old_one():
    small_scan()
    write_plain()
    reconstruct("scan")
    feldspar("export", "v.mha", "-o", "volume.mha", "--overwrite")
    assert not Path("volume.mha.toml").exists()


def test_exported_views_are_whole_or_absent():
    small_scan()
    for number in range(48, 6000):
        os.link("scan/view_0000.tif", f"scan/view_{number:04}.tif")
    process = subprocess.Popen([PROGRAM, "export", "scan", "--projections", "views"])
    while process.poll() is None and not list(Path().glob("views*/view_0100.tif")):
        time.sleep(0.002)
    process.send_signal(signal.SIGINT)
    assert (process.wait(), len(list(Path().glob("views*/*")))) in [(130, 0), (0, 6000)]
    for step in [100, 200]:
        feldspar("export", "scan", "--projections", "views", "--view-step", step, "--overwrite")
        assert len(list(Path().glob("views*/*"))) == 6000 // step


def test_files_that_a_scan_refers_to_are_inputs_too():
    data = "entry1/tomo_entry/instrument/detector/data"
    with h5py.File(files.nxtomo(), "r+") as scan, h5py.File("raw.h5", "w") as raw:
        raw["frames"] = scan.pop(data)[:]
        scan[data] = h5py.ExternalLink("raw.h5", "frames")
    assert reconstruct("scan.nx", "--size", 8).values.any()
    nikon = files.nikon(table="ctdata")
    for scan, file in [("scan.nx", "raw.h5"), (nikon, next(Path().glob("**/_ctdata.txt")))]:
        refused = feldspar("reconstruct", scan, "-o", "v.mha", "--profile", file, status=2)
        assert "is an input" in refused.stderr


@pytest.mark.parametrize("implicit", [False, True])
def test_dicom_sequences_and_icons_are_walked_through(implicit):
    view = pydicom.dcmread(next(files.dicom().iterdir()))
    icon = pydicom.Dataset()
    icon.add_new("PixelData", "OW", bytes(8))
    view.IconImageSequence, view.ReferencedImageSequence = [icon], [pydicom.Dataset(), icon]
    view["ReferencedImageSequence"].is_undefined_length = True
    if implicit:
        view.file_meta.TransferSyntaxUID = pydicom.uid.ImplicitVRLittleEndian
    view.save_as(files.new_folder("one") / "v.dcm", enforce_file_format=True)
    assert inspect("one")["detector_pixels"] == [72, 60]
