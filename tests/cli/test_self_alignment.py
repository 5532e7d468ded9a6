"""Scans whose arc or whole geometry is unknown, and Improve."""

import json
from pathlib import Path

import numpy as np
import physics
import pytest
import tomllib
from program import feldspar, reconstruct, refusal
from scipy import ndimage
from test_real_scans import CYLINDER
from vectors import WATER, circle, noisy, project, project_can, run, save, warnings_in

DISTANCES = ("--source-to-axis", 300, "--source-to-detector", 600)
PLACES = np.random.default_rng(4).uniform(-1, 1, (14, 3)) * (17, 17, 13)
PART = [((1, -2, 0), (34, 29, 24), WATER)] + [
    (place, 2.5 + index % 3, WATER * (1 if index % 2 else -0.6))
    for index, place in enumerate(PLACES)
]
ANGLES = np.arange(120) * 3.0


def aligned(scan, *flags):
    return json.loads(feldspar("align", scan, "--json", *flags).stdout)


def recipe():
    return tomllib.loads(next(Path().glob("v*.toml")).read_text())


@pytest.mark.parametrize("arc", [200, 215.5, -247, 300, 352, 360, -375, 400])
def test_an_unknown_arc_is_found(arc):
    views = circle(np.arange(200) * arc / 200, offset_px=2.3)
    save(noisy(project(views, 96, 24, PART), 1e5))
    found = aligned("scan.mha", *DISTANCES, "--arc", "auto")
    print(arc, found["arc_deg"])
    assert abs(found["arc_deg"]) == pytest.approx(abs(arc), abs=0.3)
    assert abs(found["axis_offset_px"]) == pytest.approx(2.3, abs=0.1)


@pytest.mark.parametrize(("lower_px", "photons"), [(0, 1e6), (6, 1e6), (-15, 1e6), (6, 5e3)])
def test_an_unstated_central_row_is_found(lower_px, photons):
    views = circle(ANGLES, near=120, far=240, offset_px=2.3)
    views[:, 1] -= lower_px * views[:, 3]
    bodies = [(np.add(middle, (0, 0, lower_px)), radii, value) for middle, radii, value in PART]
    save(noisy(project(views, 96, 72, bodies), photons))
    flags = ["--source-to-axis", 120, "--source-to-detector", 240, "--pixel", 2, "--arc", 360]
    found = aligned("scan.mha", *flags)["central_row_px"]
    within_px = 0.3 if photons > 1e5 else 1.5
    assert found == (pytest.approx(35.5 + lower_px, abs=within_px) if lower_px else None)
    assert aligned("scan.mha", *flags, "--central-row", 30)["central_row_px"] is None
    run(*flags, "--axis-offset", "auto", "--size", 8, geometry=None)
    assert recipe()["geometry"].get("central-row") == found


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 16, 18, 99, 126])
def test_a_central_row_in_the_middle_stays_there(seed):
    random = np.random.default_rng(seed)
    near, rows = random.choice([110, 300, 1000]), random.choice([24, 48, 80])
    # Rods, plates and balls, on the axis and off it.
    shapes = [(1, 1, 100), (1, 0.7, 100), (1, 1, 0.1), (1, 1, 1)]
    bodies = [
        (
            random.normal(0, 8, 3) * random.integers(2),
            random.uniform(6, 36) * np.array(shapes[random.integers(4)]),
            random.uniform(0.01, 0.04),
        )
        for _ in range(random.integers(1, 4))
    ]
    arc = random.choice([360, 240])
    views = circle(ANGLES * arc / 360, near=near, far=2 * near, offset_px=random.normal(0, 3))
    images = project(views, 96, rows, bodies)
    save(noisy(images / (1 + random.choice([0, 0.1]) * images), 10 ** random.uniform(3.5, 8)))
    lengths = ["--source-to-axis", near, "--source-to-detector", 2 * near, "--pixel", 2]
    assert aligned("scan.mha", *lengths, "--arc", arc)["central_row_px"] is None


@pytest.mark.parametrize("jitter_px", [0.2, 0.7])
def test_a_flat_face_that_shakes_gives_no_central_row(jitter_px):
    views = circle(ANGLES, near=200, far=400)
    views[:, 1, 2] += np.random.default_rng(1).normal(0, 2 * jitter_px, len(views))
    save(noisy(project_can(views, 96, 80, 30, -90, 10, 0.025), 4e4))
    lengths = ["--source-to-axis", 200, "--source-to-detector", 400, "--arc", 360]
    assert aligned("scan.mha", *lengths)["central_row_px"] is None
    assert "--central-row" in feldspar("align", "scan.mha", *lengths).stdout


def test_the_central_row_is_found_with_a_horizontal_axis():
    views = circle(ANGLES, near=120, far=240, offset_px=2.3)
    views[:, 1] += 15 * views[:, 3]
    bodies = [(np.add(middle, (0, 0, -15)), radii, value) for middle, radii, value in PART]
    save(np.rot90(project(views, 96, 72, bodies), -1, (1, 2)))
    flags = ["--source-to-axis", 120, "--source-to-detector", 240, "--arc", 360]
    found = aligned("scan.mha", *flags, "--rotation-axis", "horizontal")
    assert found["central_row_px"] == pytest.approx(20.5, abs=0.3)


def test_the_arc_of_a_real_short_scan_is_found(shared):
    flags = ["--source-to-axis", 130, "--source-to-detector", 364, "--pixel", 0.746667]
    found = aligned(shared / "data/bones-short-scan", *flags, "--arc", "auto")
    assert found["arc_deg"] == pytest.approx(240, abs=1)
    assert found["axis_offset_px"] == pytest.approx(0.6, abs=0.3)


@pytest.mark.parametrize(("arc", "offset"), [(360, 22), (215, 1.5)])
def test_an_arc_is_right_or_called_unknown_and_then_turns_nothing(arc, offset):
    scan = ["--detector", 64, "--views", 150, "--arc", arc, "--axis-offset", offset]
    feldspar("simulate", "-o", "scan", *scan, "--photons", 20000)
    found = aligned("scan", "--arc", "auto")
    assert found["arc_deg"] in (None, pytest.approx(arc, abs=1))
    assert found["direction"] != "reversed"


def test_a_round_object_shows_no_arc():
    save(noisy(project(circle(ANGLES * 0.7), 96, 24, [((0, 0, 0), 30, WATER)]), 1e5))
    _, said = run(*DISTANCES, "--arc", "auto", "--size", 8, geometry=None)
    assert any("arc" in warning for warning in warnings_in(said))


BALLS = [((24 + index % 2, 3 - index, 11.0 * index - 27), 2.0, 0.3) for index in range(6)]
SPAN = np.linalg.norm(np.subtract(BALLS[0][0], BALLS[-1][0]))


def scan_balls(balls):
    views = circle(np.arange(60) * 6.0, near=211.3, far=533.7, pitch=1.0, offset_px=3.4)
    views[:, 1, 2] += 5
    views[:, 2:] /= 2
    fine = project(views, 2 * 176, 2 * 192, [*balls, ((24, 0, 0), (8, 8, 60), 0.004)])
    save(noisy(fine.reshape(60, 192, 2, 176, 2).mean((2, 4)), 1e5), pitch=1.0)


def test_balls_give_the_magnification_and_a_preset():
    scan_balls(BALLS)
    said = feldspar("calibrate", "scan.mha", "--length", SPAN, "--json", "--save-preset", "balls")
    found = json.loads(said.stdout)
    assert found["magnification"] == pytest.approx(533.7 / 211.3, rel=5e-4)
    assert found["source_to_detector_mm"] == pytest.approx(533.7, rel=5e-3)
    assert abs(found["axis_offset_px"]) == pytest.approx(3.4, abs=0.02)
    volume, _ = run("--preset", "balls", "--size", 128, "--spacing", 0.6, geometry=None)
    labels, count = ndimage.label(volume.values > 0.1)
    centres = np.array(ndimage.center_of_mass(volume.values, labels, range(1, count + 1)))
    assert count == 6
    assert 0.6 * np.linalg.norm(centres[0] - centres[-1]) == pytest.approx(SPAN, abs=0.05)

    save(np.zeros((20, 16, 16)))
    assert "geometry is for images of" in refusal("scan.mha", "--preset", "balls")


def test_a_scan_without_balls_calibrates_nothing():
    scan_balls([])
    assert "balls" in feldspar("calibrate", "scan.mha", "--length", 9, status=2).stderr


def test_improve_leaves_a_clean_scan_as_it_is():
    save(noisy(project(circle(ANGLES), 96, 72, PART), 1e5))
    improved, said = run(*DISTANCES, "--arc", 360, "--size", 48, "--improve", geometry=None)
    assert "Improve changes nothing" in said
    plain, _ = run(*DISTANCES, "--arc", 360, "--size", 48, geometry=None)
    assert np.array_equal(improved.values, plain.values)


def test_improve_keeps_what_a_scan_needs_and_no_more():
    bodies = [(middle, radii, value / WATER) for middle, radii, value in PART[:5]]
    parts = [((0.02, 0.02), bodies)]
    images = noisy(physics.with_spectrum(circle(ANGLES, offset_px=2.5), 96, 72, parts), 1e6)
    save(images + np.random.default_rng(2).normal(0, 0.02, images.shape[1:]))
    _, said = run(*DISTANCES, "--arc", 360, "--size", 48, "--improve", geometry=None)
    kept = {line.split('"')[1] for line in said.splitlines() if "Improve keeps" in line}
    assert kept - {"Wide rings"} == {"Alignment", "Rings", "Beam hardening"}
    assert abs(recipe()["geometry"]["axis-offset"]) == pytest.approx(2.5, abs=0.1)


@pytest.mark.parametrize("row", [20, 37])
def test_improve_finds_one_dead_pixel_in_any_row(row):
    images = noisy(project(circle(ANGLES), 96, 72, PART), 1e5)
    images[:, row, 30] = 10
    save(images)
    _, said = run(*DISTANCES, "--arc", 360, "--size", 8, "--improve", geometry=None)
    assert 'Improve keeps "Bad pixels"' in said


def test_improve_takes_no_dense_shell_for_cupping():
    rods = [((0, 0, 0), (40, 40, 1e3), 0.04), ((0, 0, 0), (26, 26, 1e3), -0.008)]
    save(noisy(project(circle(ANGLES), 96, 24, rods), 1e6))
    flags = [*DISTANCES, "--arc", 360, "--size", "8,8,1"]
    improved, _ = run(*flags, "--improve", geometry=None)
    assert improved.values.mean() == pytest.approx(0.032, rel=0.02)
    _, said = run(*flags, "--beam-hardening", "auto", geometry=None)
    assert any("hardening" in warning for warning in warnings_in(said))


def test_improve_turns_a_real_scan_the_right_way(shared):
    flags = CYLINDER.replace("-360", "360").split()
    reconstruct(shared / "data/printed-cylinder", *flags, "--bin", 2, "--size", 8, "--improve")
    assert recipe()["geometry"]["direction"] == "reversed"
