"""feldspar batch, as it is left running."""

import base64
import csv
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
from program import PROGRAM, ROOT, feldspar, read_mha, reconstruct

GEOMETRY = ["--source-to-axis", 1000, "--source-to-detector", 1500, "--pixel", 12.5, "--arc", 360]


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch") / "scan"
    feldspar("simulate", "-o", folder, "--detector", 32, "--views", 48)
    return folder


def rows():
    with open("out/summary.csv", encoding="utf-8-sig", newline="") as table:
        return {row["name"]: row for row in csv.DictReader(table)}


def views_in(folder):
    return sorted(Path(folder).glob("view*.tif"))


def test_a_bad_scan_stops_no_other_and_a_second_run_does_only_what_is_missing(scan):
    for name in ["a", "broken", "week 2/c", "week 2/A"]:
        shutil.copytree(scan, Path("night") / name)
    Path("night/notes").mkdir()
    victim = views_in("night/broken")[20]
    whole = victim.read_bytes()
    victim.write_bytes(whole[:300])

    feldspar("batch", "night", "-o", "out", "--window", "hann", status=1)
    states = {name: row["state"] for name, row in rows().items()}
    assert states == {"a": "done", "broken": "failed", "c": "done", "week 2-A": "done"}
    assert victim.name in rows()["broken"]["error"]
    expected = reconstruct(scan, "--window", "hann").values
    assert np.array_equal(read_mha("out/c.mha").values, expected)

    made, first = os.stat("out/a.mha").st_mtime_ns, rows()["a"]
    victim.write_bytes(whole)
    os.remove("out/c.mha")
    assert "2 done, 2 kept" in feldspar("batch", "night", "-o", "out", "--window", "hann").stderr
    assert os.stat("out/a.mha").st_mtime_ns == made
    assert rows()["a"] == first
    assert np.array_equal(read_mha("out/broken.mha").values, expected)


def test_the_page_shows_the_object_and_keeps_names_as_text(scan):
    shutil.copytree(scan, "night/=1+<b>")
    feldspar("batch", "night", "-o", "out", "--size", 32)
    assert list(rows()) == ["'=1+<b>"]
    page = Path("out/summary.html").read_text()
    assert "=1+&#60;b&#62;" in page
    assert "=1+<b>" not in page
    Path("picture.png").write_bytes(base64.b64decode(re.search('base64,([^"]+)', page)[1]))
    picture = sitk.GetArrayFromImage(sitk.ReadImage("picture.png"))
    middle = read_mha("out/=1+<b>.mha").values[15:17].mean(axis=0)[::-1]
    shown = picture[:, :128].reshape(32, 4, 32, 4).mean(axis=(1, 3))
    assert np.corrcoef(shown.ravel(), middle.ravel())[0, 1] > 0.95


def test_bare_folders_and_stacks_are_found_and_results_are_not(scan):
    for folder in ["night/bare", "night/nested/projections"]:
        Path(folder).mkdir(parents=True)
        for view in views_in(scan):
            shutil.copy(view, folder)
    stack = sitk.ReadImage([str(view) for view in views_in(scan)])
    sitk.WriteImage(stack, "night/stack.nrrd")
    for _ in range(2):
        feldspar("batch", "night", "-o", "night", *GEOMETRY)
        assert sorted(file.stem for file in Path("night").glob("*.mha")) == [
            "bare",
            "nested",
            "stack",
        ]


def test_a_recipe_gives_its_way_of_working_and_flags_override_it(scan):
    feldspar("reconstruct", scan, "-o", "model.mha", "--window", "hann", "--cutoff", 0.5)
    feldspar("batch", scan, "-o", "out", "--recipe", "model.mha.toml", "--cutoff", 0.8)
    expected = reconstruct(scan, "--window", "hann", "--cutoff", 0.8).values
    assert np.array_equal(read_mha("out/scan.mha").values, expected)


def test_a_scans_own_grid_outweighs_the_recipes_and_unused_fast_precision_is_not_recorded(scan):
    feldspar("reconstruct", scan, "-o", "own.mha", "--size", 9)
    Path("model.toml").write_text(Path("own.mha.toml").read_text())
    feldspar("reconstruct", scan, "-o", "model.mha", "--size", 12)
    flags = ["--recipe", "model.mha.toml", "--precision", "fast", "--backend", "cpu"]
    feldspar("batch", scan, "model.toml", "-o", "out", *flags)
    assert [row["size_x"] for row in rows().values()] == ["12", "9"]
    assert '"fast"' not in Path("out/scan.mha.toml").read_text()


def test_files_of_others_are_never_replaced(scan):
    Path("out").mkdir()
    Path("out/scan.mha").write_text("mine")
    feldspar("batch", scan, "-o", "out", status=1)
    assert Path("out/scan.mha").read_text() == "mine"
    Path("out/summary.csv").write_text("mine")
    assert "summary.csv" in feldspar("batch", scan, "-o", "out", status=4).stderr
    assert Path("out/summary.csv").read_text() == "mine"


def test_a_scan_that_was_thinned_out_keeps_its_volume(scan):
    shutil.copytree(scan, "a")
    feldspar("batch", "a", "-o", "out")
    before = Path("out/a.mha").read_bytes()
    for view in views_in("a")[24:]:
        view.unlink()
    feldspar("batch", "a", "-o", "out")
    assert Path("out/a.mha").read_bytes() == before
    assert "have changed" in rows()["a"]["warnings"]


def test_a_summary_of_version_1_is_carried_on(scan):
    Path("out").mkdir()
    shutil.copy(ROOT / "tests/cli/samples/batch-summary-version-1.json", "out/summary.json")
    feldspar("batch", scan, "-o", "out")
    assert [row["state"] for row in rows().values()] == ["done", "failed", "done"]
    assert rows()["gear"]["views"] == "48"


@contextmanager
def watching(*flags):
    Path("night").mkdir()
    command = [
        PROGRAM,
        "batch",
        "night",
        "-o",
        "out",
        "--watch",
        "--settle",
        "0.5",
        *map(str, flags),
    ]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    try:
        yield
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    finally:
        process.kill()


def wait_for(holds):
    deadline = time.monotonic() + 60
    while not (Path("out/summary.csv").exists() and holds(rows()["a"])):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_watching_ends_with_the_whole_scan_however_it_arrives(scan):
    with watching(*GEOMETRY):
        Path("night/a").mkdir()
        views = views_in(scan)
        for view in views[:20]:
            shutil.copy(view, "night/a")
        wait_for(lambda row: row["views"] == "20")
        Path("night/a", views[20].name).write_bytes(views[20].read_bytes()[:300])
        wait_for(lambda row: "have changed" in row["warnings"])
        for view in views[20:]:
            shutil.copy(view, "night/a")
        wait_for(lambda row: row["views"] == "48")
        assert "another batch" in feldspar("batch", scan, "-o", "out", status=4).stderr.lower()
    assert np.array_equal(read_mha("out/a.mha").values, reconstruct("night/a", *GEOMETRY).values)


def test_a_preset_gives_bare_folders_their_geometry_and_an_unknown_one_lists_the_known(scan):
    presets = Path(os.environ["XDG_STATE_HOME"]) / "feldspar/presets"
    presets.mkdir(parents=True, exist_ok=True)
    shutil.copytree(scan, "night/bare")
    text = Path("night/bare/scan.toml").read_text()
    Path("night/bare/scan.toml").unlink()
    (presets / "Big tube.toml").write_text(text)
    expected = reconstruct("night/bare", *GEOMETRY).values
    assert np.array_equal(reconstruct("night/bare", "--preset", "big tube").values, expected)
    feldspar("batch", "night", "-o", "out", "--preset", "Big tube")
    assert np.array_equal(read_mha("out/bare.mha").values, expected)
    assert "Big tube" in feldspar("batch", "night", "-o", "out", "--preset", "x", status=2).stderr


def test_scans_whose_parent_folder_was_renamed_are_known_again(scan):
    shutil.copytree(scan, "night/a")
    feldspar("batch", "night", "-o", "out")
    Path("night").rename("done")
    assert "0 done, 1 kept" in feldspar("batch", "done", "-o", "out").stderr
    assert list(rows()) == ["a"]
