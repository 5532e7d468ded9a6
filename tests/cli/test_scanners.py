"""A scanner's own folder gives the right volume, unmirrored and to scale."""

import json
import shutil
from functools import partial
from pathlib import Path

import h5py
import more_scanner_files as more
import pytest
import scanner_files as files
import tifffile
from phantom import GRID, ROWS_FALL, ROWS_RISE, assert_shows_phantom
from program import feldspar, inspect, reconstruct, refusal

SCANS = {
    "nikon": (files.nikon, ROWS_FALL),
    "nikon-legacy": (partial(files.nikon, legacy=True), ROWS_FALL),
    "nikon-ang": (partial(files.nikon, table="ang"), ROWS_FALL),
    "nikon-ctdata": (partial(files.nikon, table="ctdata"), ROWS_FALL),
    "bruker": (files.bruker, ROWS_FALL),
    "bruker-short": (partial(files.bruker, views=80), ROWS_FALL),
    "bruker-clockwise": (partial(files.bruker, "CW", turn=-1), ROWS_FALL),
    "waygate": (files.waygate, ROWS_FALL),
    "zeiss": (files.zeiss, ROWS_RISE),
    "zeiss-large-sectors": (partial(files.zeiss, 4096), ROWS_RISE),
    "nxtomo-parallel": (files.nxtomo, ROWS_RISE),
    "nxtomo-cone": (partial(files.nxtomo, cone=True), ROWS_RISE),
    "elekta": (partial(files.elekta, offset_mm=115), ROWS_RISE),
    "varian-obi": (files.varian_obi, ROWS_RISE),
    "varian-truebeam": (files.varian_truebeam, ROWS_RISE),
    "dicom": (files.dicom, ROWS_FALL),
    "dicom-frames": (partial(files.dicom, frames=True), ROWS_FALL),
    "plastimatch": (files.plastimatch, ROWS_RISE),
    "astra": (files.astra, ROWS_RISE),
    "raw-with-angles": (files.raw_with_angles, ROWS_RISE),
    "nikon-helix": (more.nikon_helix, ROWS_FALL),
    "tescan": (more.tescan, ROWS_RISE),
    "north-star": (more.north_star, ROWS_RISE),
    "rx-solutions": (more.rx_solutions, ROWS_RISE),
    "yxlon": (more.yxlon, ROWS_FALL),
    "yxlon-list": (partial(more.yxlon, listed=True), ROWS_FALL),
    "diondo": (more.diondo, ROWS_FALL),
    "rigaku": (more.rigaku, ROWS_RISE),
    "cera": (more.cera, ROWS_RISE),
    "data-exchange": (more.data_exchange, ROWS_RISE),
}


@pytest.mark.parametrize("name", SCANS)
def test_phantom_has_its_place_handedness_and_value(name):
    write, turn = SCANS[name]
    assert_shows_phantom(reconstruct(write(), *GRID), turn)


@pytest.mark.parametrize(
    "write",
    [
        partial(files.waygate, turn=-1, offset_sign=-1),
        partial(files.bruker, "CW", 1, post_alignment=0),
        partial(more.diondo, turn=1, offset_sign=1),
    ],
)
def test_unverified_signs_are_settled_from_the_projections(write):
    scan = write()
    assert_shows_phantom(reconstruct(scan, *GRID), ROWS_FALL)
    assert 'direction = "reversed"' in Path("volume.mha.toml").read_text()


TILTED = b"<ProjectionCenterOffsetY>4</ProjectionCenterOffsetY>"


def edit(path, old, new):
    data = path.read_bytes()
    assert old in data
    path.write_bytes(data.replace(old, new))


@pytest.mark.parametrize(
    ("write", "pattern", "old", "new", "cause"),
    [
        (files.nikon, "*.xtekct", b"[XTekCT]", b"[XTekHelixCT]", "Pitch"),
        (more.diondo, "*.xml", b"<HelixMode>false", b"<HelixMode>true", "helical"),
        (more.tescan, "*.txt", b"Cone beam", b"Helical", "helical"),
        (files.nikon, "*.xtekct", b"PixelsX=72", b"PixelsX=100", "100 x 60"),
        (files.nikon, "*.xtekct", b"SrcToObject=400", b"SrcToObject=", "SrcToObject"),
        (files.bruker, "*.log", b"ROUND", b"SPIRAL", "spiral"),
        (files.bruker, "*.log", b"Files=120", b"Files=121", "121 views, but there are 120"),
        (files.waygate, "*.pca", b"[CT]", b"[Helixscan]\r\nActive=1\r\n[CT]", "helical"),
        (files.elekta, "*.xml", b"</Frames>", b"", "not valid XML"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(write, pattern, old, new, cause):
    metadata = next(write().glob(pattern))
    edit(metadata, old, new)
    message = refusal(metadata.parent)
    assert cause in message
    assert metadata.name in message


@pytest.mark.parametrize(
    ("write", "pattern", "old", "new", "named"),
    [
        (files.waygate, "*.pca", b"FDD=600", b"FDD=660", ["FDD", "Pixelsize"]),
        (files.bruker, "*.log", b"(deg)=3.000", b"(deg)=x3", ["Rotation Step"]),
        (more.tescan, "*.txt", b"size=2.4", b"size=2.7", ["Voxel size", "2.7", "2.4"]),
        (more.rigaku, "Recon.prm", b"RANGE = 360", b"RANGE = 180", ["Angle.prm", "ANGLE_RANGE"]),
        (more.diondo, "*.xml", b"<Recon>", b"<Recon>" + TILTED, ["ProjectionCenterOffsetY"]),
    ],
)
def test_what_a_file_states_twice_or_obscurely_is_named(write, pattern, old, new, named):
    metadata = next(write().glob(pattern))
    edit(metadata, old, new)
    said = feldspar("inspect", metadata.parent, status=None)
    assert all(name in said.stdout + said.stderr for name in named), said


def test_the_vendors_grid_and_polynomial_are_taken_on_request():
    metadata = next(files.nikon().glob("*.xtekct"))
    keys = dict(VoxelsX=20, VoxelsY=22, VoxelsZ=6, VoxelSizeX=4, VoxelSizeY=4, VoxelSizeZ=5)
    keys |= dict(CoefX0=0, CoefX1=0.75, CoefX2=0.25, Scale=1)
    added = "".join(f"{key}={value}\r\n" for key, value in keys.items())
    edit(metadata, b"WhiteLevel", added.encode() + b"WhiteLevel")
    plain = reconstruct("nikon", "--vendor-grid")
    assert (plain.values.shape, list(plain.spacing)) == ((6, 22, 20), [4, 4, 5])
    stated = reconstruct("nikon", "--vendor-grid", "--vendor-polynomial").values
    typed = reconstruct("nikon", "--vendor-grid", "--polynomial", "0,0.75,0.25").values
    assert stated == pytest.approx(typed, abs=1e-6)
    assert stated.mean() > 1.05 * plain.values.mean()


def test_a_closing_image_does_not_hide_a_missing_one():
    (files.nikon() / "Prüfung 1_0017.tif").unlink()
    assert "between Prüfung 1_0016.tif and Prüfung 1_0018.tif" in refusal("nikon")


def test_a_missing_dicom_instance_is_reported():
    (files.dicom() / "IM37").unlink()
    assert "gap between 1 and 3" in feldspar("inspect", "dicom").stdout


def test_nxtomo_with_a_moving_sample_or_lost_images_is_refused():
    with h5py.File(files.nxtomo(), "r+") as file:
        entry = file["entry1/tomo_entry"]
        entry.create_dataset("sample/z_translation", data=range(124)).attrs["units"] = "mm"
    assert "moving sample" in refusal("scan.nx")

    layout = h5py.VirtualLayout((124, 60, 72), "u2")
    layout[:] = h5py.VirtualSource("frames.h5", "data", (124, 60, 72))
    with h5py.File("scan.nx", "r+") as file:
        detector = file["entry1/tomo_entry/instrument/detector"]
        del detector["data"]
        detector.create_virtual_dataset("data", layout)
    assert "frames.h5, which is missing" in refusal("scan.nx")


def test_a_folder_of_two_scans_asks_which():
    folder = files.waygate()
    shutil.copy(folder / "part_409.pca", folder / "other.pca")
    assert "holds 2 scans" in refusal(folder)
    assert inspect(folder / "part_409.pca")["views"] == 119


def test_real_metadata_gives_the_expected_values(shared):
    folder = shared / "vendor-files"
    expected = json.loads((folder / "expected.json").read_text())
    checked = 0
    for name, values in expected.items():
        found = inspect(folder / name)
        for key, value in values.items():
            exact = key in ("views", "detector_pixels")
            ours = abs(found[key]) if key == "angle_step_deg" else found[key]
            assert ours == (value if exact else pytest.approx(value, rel=1e-3)), (name, key)
            checked += 1
    assert checked > 70


def test_real_images_decode_to_their_known_values(shared):
    folder = shared / "vendor-files"
    feldspar("export", folder / "varian/FilterBowtie.xim", "-o", "air.tif")
    air = tifffile.imread("air.tif").astype(float)
    assert (air.min(), air.max(), air.sum()) == (0, 26122, 6087751423)
    assert (air[384, 512], air[-1, -1]) == (5544, 14756)

    feldspar("export", folder / "zeiss/txrm_test_chip_tomo.txrm", "--projections", "chip")
    last = tifffile.imread("chip/view_0006.tif")
    assert (last.sum(), last.flat[1000]) == (4079730, 30)
