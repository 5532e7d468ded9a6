"""feldspar reconstruct --live, beside a scanner that is still writing."""

import shutil
import subprocess
import time
from pathlib import Path

import pytest
from program import PROGRAM, feldspar, read_mha, reconstruct

VIEWS = 40
KEPT = "whole volume was in memory"


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live") / "scan"
    feldspar("simulate", "-o", folder, "--detector", 32, "--views", VIEWS, "--photons", 20000)
    return folder


def views_of(scan):
    return sorted(scan.glob("view*.tif"))


def start(scan, *flags, views=VIEWS):
    """With all but the views in the folder `turning`."""
    shutil.copytree(scan, "turning", ignore=shutil.ignore_patterns("view*"))
    command = [PROGRAM, "reconstruct", "turning", "--live", views, "-o", "live.mha", *flags]
    return subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True)


def write_slowly(view):
    """In two parts, as over a network."""
    data = view.read_bytes()
    with open(Path("turning") / view.name, "wb", buffering=0) as file:
        file.write(data[: len(data) // 2])
        time.sleep(0.01)
        file.write(data[len(data) // 2 :])


def finish(run, *flags):
    """What it said. Its volume must be the ordinary one."""
    said = run.communicate(timeout=120)[1]
    assert run.returncode == 0, said
    ordinary = reconstruct("turning", *flags).values
    assert abs(read_mha("live.mha").values - ordinary).max() < 1e-5 * ordinary.max()
    return said


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--tilt", 0.4, "--window", "hann", "--zingers", 20, "--beam-hardening", 0.1],
        ["--bin", 2, "--view-step", 3, "--extend-rows", "--sampling", "footprint"],
    ],
)
def test_the_sum_of_the_views_as_they_come_is_the_ordinary_volume(scan, backend, flags):
    flags = [*flags, "--backend", backend]
    run = start(scan, *flags)
    for view in views_of(scan):
        write_slowly(view)
    assert KEPT in finish(run, *flags)
    assert "self-check-result" in Path("live.mha.toml").read_text()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--rings", 3, "--bad-pixels"], "Bad pixels, Rings"),
        (["--denoise", 1, "--drift"], "Intensity drift, Denois"),
        (["--axis-offset", "auto"], "Axis offset"),
        (["--method", "sart", "--iterations", 1], "Method"),
        (["--size", 96, "--spacing", 3, "--memory-limit", "4M"], "does not fit in memory"),
    ],
)
def test_what_needs_all_views_is_named_and_done_afterwards(scan, flags, cause):
    run = start(scan, *flags)
    for view in views_of(scan):
        write_slowly(view)
    said = finish(run, *flags)
    assert cause in said
    assert KEPT not in said


def test_a_view_that_is_written_again_is_not_left_as_it_was_read(scan):
    run = start(scan)
    views = views_of(scan)
    shutil.copy(views[25], Path("turning") / views[3].name)
    for view in views[:3] + views[4:-1]:
        write_slowly(view)
    time.sleep(2)
    for view in [views[3], views[-1]]:
        write_slowly(view)
    finish(run)


def test_a_file_of_full_size_is_not_read_while_it_is_still_zeros(scan):
    run = start(scan)
    *first, last = views_of(scan)
    for view in first:
        write_slowly(view)
    data = last.read_bytes()
    hollow = data[:200] + bytes(len(data) - 200)
    (Path("turning") / last.name).write_bytes(hollow)
    time.sleep(0.3)
    (Path("turning") / last.name).write_bytes(data)
    finish(run)


def test_more_views_than_were_announced_are_used_and_warned_of(scan):
    run = start(scan, views=VIEWS - 4)
    for view in views_of(scan):
        write_slowly(view)
    assert f"has {VIEWS} views, not {VIEWS - 4}" in finish(run)


@pytest.mark.parametrize("written", [0, 21])
def test_a_stalled_scan_ends_with_the_count_and_no_volume(scan, written):
    run = start(scan, "--live-timeout", 1)
    for view in views_of(scan)[:written]:
        shutil.copy(view, "turning")
    said = run.communicate(timeout=120)[1]
    assert run.returncode == 2
    assert f"nothing has come for 1 s, after {written} of {VIEWS} views" in said
    assert not list(Path().glob("live*"))
