"""Bad input, interruption, and the recipe that is written beside a result."""

import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import scanner_files as files
import SimpleITK as sitk
import tifffile
from PIL import Image
from program import PROGRAM, feldspar, inspect, refusal
from test_variety import BY_HAND, GREYS, PIXELS


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 10])


def image_folder(extension="tif", **settings):
    folder = files.new_folder("scan")
    for number, image in enumerate(GREYS):
        Image.fromarray(image).save(folder / f"p{number}.{extension}", **settings)
    return folder


@pytest.mark.parametrize(
    ("extension", "settings"),
    [("tif", {}), ("tif", dict(compression="tiff_lzw")), ("png", {}), ("bmp", {}), ("jpg", {})],
)
def test_a_truncated_image(extension, settings):
    cut(image_folder(extension, **settings) / f"p7.{extension}")
    message = refusal("scan", *BY_HAND)
    assert f"p7.{extension}" in message
    assert "truncated" in message


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("name", ["a.mha", "a.nrrd", "a.nii", "a.tif"])
def test_a_truncated_stack(name, compressed):
    name += ".gz" if compressed and name == "a.nii" else ""
    sitk.WriteImage(sitk.GetImageFromArray(PIXELS), name, compressed)
    cut(Path(name))
    message = refusal(name, *BY_HAND)
    assert name in message
    assert "truncated" in message


@pytest.mark.parametrize("number", [0, 1, 11])
def test_an_image_of_another_size(number):
    tifffile.imwrite(image_folder() / f"p{number}.tif", GREYS[0, :, 1:])
    assert f"p{number}.tif differs in size or type: it has 49 x 37" in refusal("scan", *BY_HAND)


def test_impossible_or_missing_geometry():
    folder = image_folder()
    assert "nearer than the rotation axis" in refusal(folder, *BY_HAND[2:], "--source-to-axis", 700)
    assert "--source-to-axis" in refusal(folder, *BY_HAND[2:])
    assert inspect(folder)["source_to_axis_mm"] is None
    np.savetxt("angles.txt", np.arange(13) * 20)
    message = refusal(folder, *BY_HAND, "--angles", "angles.txt")
    assert "angles.txt lists 13 views, but there are 12 images" in message
    assert "nowhere does not exist" in refusal("nowhere")
    assert "holds no images" in refusal(files.new_folder("empty"))


def test_an_existing_output_is_kept():
    Path("v.mha").write_text("precious")
    result = feldspar("reconstruct", image_folder(), "-o", "v.mha", *BY_HAND, status=4)
    assert "--overwrite" in result.stderr
    assert Path("v.mha").read_text() == "precious"
    feldspar("reconstruct", "scan", "-o", "nowhere/v.mha", *BY_HAND, status=4)


def test_ctrl_c_ends_a_run_and_leaves_nothing():
    flags = ["--size", "600", "--spacing", "0.25", "--backend", "cpu", "--threads", "1"]
    command = [PROGRAM, "reconstruct", files.nikon(), "-o", "v.mha", *flags]
    with subprocess.Popen(command) as run:
        partial = Path("v.mha.partial")
        while run.poll() is None and not (partial.exists() and partial.stat().st_size):
            time.sleep(0.005)
        run.send_signal(signal.SIGSTOP)
        second = feldspar(*command[1:], status=None)
        run.send_signal(signal.SIGINT)
        run.send_signal(signal.SIGCONT)
        assert run.wait(60) == 130
    assert second.returncode == 4
    assert "Another run is writing" in second.stderr
    assert not list(Path().glob("v.*"))


def test_a_recipe_reproduces_its_result_after_a_move():
    project = files.new_folder("project")
    shutil.move(files.waygate(turn=-1), project)
    flags = "--window hann --cutoff 0.7 --i0 auto --spacing 3.3 --type int16 --water 0.02".split()
    feldspar("reconstruct", project / "waygate", "-o", project / "v.nrrd", *flags)
    project.rename("moved")
    feldspar("reconstruct", "moved/v.nrrd.toml", "-o", "again.nrrd")
    assert Path("again.nrrd").read_bytes() == Path("moved/v.nrrd").read_bytes()

    feldspar("reconstruct", "moved/v.nrrd.toml", "-o", "other.nrrd", "--window", "ram-lak")
    assert Path("other.nrrd").read_bytes() != Path("again.nrrd").read_bytes()


@pytest.mark.parametrize("lost", [range(1, 60, 3), range(20, 40)])
def test_missing_views_are_warned_of_wherever_the_volume_goes(lost):
    feldspar("simulate", "-o", "gaps", "--detector", 32, "--views", 60)
    for view in lost:
        Path(f"gaps/view_{view:04}.tif").unlink()
    assert "images are missing" in feldspar("reconstruct", "gaps", "-o", "v.mha").stderr
    shutil.rmtree("gaps")
    assert "images are missing" in feldspar("qa", "v.mha", "-o", "report", "--json").stdout
