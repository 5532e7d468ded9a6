"""The same scan, saved in the ways that people and programs save it, gives the same result."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import scanner_files as files
import SimpleITK as sitk
import tifffile
from phantom import GRID, ROWS_RISE, Orbit, assert_shows_phantom
from PIL import Image
from program import feldspar, inspect, reconstruct

BY_HAND = ["--source-to-axis", 400, "--source-to-detector", 600, "--pixel", 3.6]
PIXELS = np.random.default_rng(1).integers(0, 65536, (12, 37, 50)).astype(np.uint16)
GREYS = (PIXELS >> 8).astype(np.uint8)
RGB = np.stack([GREYS] * 3, axis=-1)


def pixels_read(scan):
    feldspar("export", scan, "--projections", "read.mha", "--overwrite", *BY_HAND)
    return sitk.GetArrayFromImage(sitk.ReadImage("read.mha"))


def tiff(**layout):
    return lambda path, image: tifffile.imwrite(path, image, **layout)


def planar_tiff(path, image):
    tifffile.imwrite(path, np.moveaxis(image, -1, 0), photometric="rgb", planarconfig="separate")


def picture(**settings):
    return lambda path, image: Image.fromarray(image).save(path, **settings)


def with_palette(path, image):
    inverted = Image.fromarray(255 - image)
    inverted.putpalette([255 - index for index in range(256) for _ in range(3)])
    inverted.save(path)


@pytest.mark.parametrize(
    ("extension", "save", "stored", "expected"),
    [
        (".TIF", tiff(byteorder=">", rowsperstrip=5), PIXELS, PIXELS),
        (".tiff", tiff(tile=(16, 32), compression="zlib", byteorder=">"), PIXELS, PIXELS),
        (".tif", tiff(bigtiff=True, compression="zlib", predictor=True), PIXELS, PIXELS),
        (".tif", picture(compression="tiff_lzw"), PIXELS, PIXELS),
        (".tif", picture(compression="packbits"), GREYS, GREYS),
        (".tif", tiff(byteorder=">"), PIXELS.astype(np.float64), PIXELS),
        (".tif", tiff(), PIXELS.astype(np.int32), PIXELS),
        (".tif", tiff(photometric="rgb"), RGB, GREYS),
        (".tif", planar_tiff, RGB, GREYS),
        (".tif", with_palette, GREYS, GREYS),
        (".png", picture(), PIXELS, PIXELS),
        (".png", picture(), RGB, GREYS),
        (".PNG", with_palette, GREYS, GREYS),
        (".bmp", picture(), RGB, GREYS),
        (".bmp", with_palette, GREYS, GREYS),
    ],
)
def test_image_folders(extension, save, stored, expected):
    folder = files.new_folder("Prüfung № 7")
    for number, image in enumerate(stored):
        save(folder / f"Ansicht ä {number}{extension}", image)
    Image.fromarray(GREYS[0, :9, :9]).save(folder / "thumbnail.jpg")
    (folder / "Thumbs.db").write_bytes(b"\xd0\xcf")
    assert np.array_equal(pixels_read(folder), expected)


@pytest.mark.parametrize(
    ("extension", "settings"), [("jpg", {}), ("tif", dict(compression="jpeg"))]
)
def test_lossy_images(extension, settings):
    folder = files.new_folder("scan")
    paths = [folder / f"{number}.{extension}" for number in range(len(RGB))]
    for path, image in zip(paths, RGB, strict=True):
        Image.fromarray(image).save(path, **settings)
    decoded = np.array([Image.open(path).convert("L") for path in paths], float)
    assert np.abs(pixels_read(folder) - decoded).max() <= 1


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("name", ["a.mha", "a.mhd", "a.nrrd", "a.nhdr", "a.nii", "a.tif"])
def test_stacks(name, compressed):
    name += ".gz" if compressed and name == "a.nii" else ""
    sitk.WriteImage(sitk.GetImageFromArray(PIXELS), name, compressed)
    assert np.array_equal(pixels_read(name), PIXELS)


def test_flats_and_darks_are_found_or_given():
    orbit = Orbit()
    flat, dark = np.rint(50000 * files.uneven_beam(orbit)), 3000 - 2000 * files.uneven_beam(orbit)
    folder = files.new_folder("scan")
    files.write_images(folder, "view_{}.tif", np.uint16(orbit.counts(flat)[:, ::-1] + dark))
    files.write_images(folder, "flat_{}.tif", np.uint16([flat + dark - 900, flat + dark + 900]))
    tifffile.imwrite(folder / "Dark.tif", np.uint16(dark))
    found = reconstruct(folder, *BY_HAND, *GRID)
    assert_shows_phantom(found, ROWS_RISE)

    for old, new in [("flat_0", "a"), ("flat_1", "b"), ("Dark", "c")]:
        (folder / f"{old}.tif").rename(f"{new}.tif")
    flags = "--flat a.tif --flat b.tif --dark c.tif".split()
    assert np.array_equal(reconstruct(folder, *BY_HAND, *GRID, *flags).values, found.values)


def test_a_gap_in_the_numbering_is_reported():
    folder = files.new_folder("scan")
    files.write_images(folder, "p{}.tif", PIXELS)
    (folder / "p9.tif").unlink()
    result = feldspar("reconstruct", folder, "-o", "v.mha", *BY_HAND)
    assert "gap between p8.tif and p10.tif" in result.stderr
    assert "missing views" in result.stderr
    np.savetxt("angles.txt", np.delete(np.arange(0, 360, 30), 9))
    listed = inspect(folder, "--angles", "angles.txt", *BY_HAND)
    assert [note["severity"] for note in listed["notes"] if note["id"] == "numbering-gap"] == [
        "info"
    ]


def in_values(pattern, replacement):
    def change(match):
        return re.sub(pattern, replacement, match[0])

    return lambda text: re.sub(r"[=>] *-?\d+\.\d+(?=\s|<)", change, text).encode()


SAVINGS = {
    "lf": lambda text: text.replace("\r\n", "\n").encode(),
    "byte-order-mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank-lines": lambda text: ("\r\n" + text.replace("\n", "\n \t\r\n")).encode(),
    "upper-case": lambda text: text.upper().encode(),
    "decimal-commas": in_values(r"\.", ","),
    "no-leading-zeros": in_values(r"\b0\.", "."),
}


@pytest.mark.parametrize(
    ("write", "pattern"),
    [
        (files.nikon, "*.xtekct"),
        (files.bruker, "*.log"),
        (files.waygate, "*.pca"),
        (files.elekta, "*.xml"),
    ],
)
def test_metadata_files(write, pattern):
    def facts(folder):
        return {
            key: value for key, value in inspect(folder).items() if key not in ("path", "notes")
        }

    folder = write()
    expected = facts(folder)
    assert expected["has_images"]
    folder = Path(shutil.move(folder, "Größe & Form"))
    (metadata,) = folder.glob(pattern)
    text = metadata.read_bytes().decode("cp1252")
    metadata = metadata.rename(metadata.with_suffix(metadata.suffix.upper()))
    for name, save in SAVINGS.items():
        metadata.write_bytes(save(text))
        assert facts(folder) == expected, name
