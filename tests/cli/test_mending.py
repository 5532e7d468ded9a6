"""Scans with metal, scatter, two materials, rings and phase fringes, against the same without."""

import functools
import json
from pathlib import Path

import numpy as np
import physics
import pytest
import tomllib
from program import feldspar, read_mha, reconstruct, refusal
from scipy import ndimage
from test_real_scans import CYLINDER, FUSE
from vectors import WATER, circle, helix, laminography, noisy, project, run, save, warnings_in

COLUMNS, ROWS = 128, 8
VIEWS = circle(np.arange(300) * 1.2)
SLICE = ("--size", "120,120,1", "--spacing", 1)


def rod(x, y, radius, value=1.0):
    return ((x, y, 0), (radius, radius, 1e3), value)


def middle(images, *flags, views=VIEWS):
    save(images, views)
    volume, said = run(*SLICE, *flags)
    return volume.values[0], said


def within(x, y, radius):
    down, across = np.indices((120, 120)) - 59.5
    return np.hypot(across - x, down - y) < radius


def fall(before, after, name):
    share = 1 - np.sqrt(np.mean(after**2) / np.mean(before**2))
    print(f"{name} falls by {share:.0%}")
    return share


def recipe_gives_the_same(volume):
    recipe = next(Path().glob("v*.toml"))
    assert "auto" not in tomllib.loads(recipe.read_text())["corrections"].values()
    feldspar("reconstruct", recipe, "-o", "again.mha")
    assert np.abs(read_mha("again.mha").values[0] - volume).max() < 1e-6


METAL, BONE, FAINT = [(-24, 3, 4), (25, -2, 5)], (-8, 1, 5), (9, 0, 5)


@functools.cache
def implanted(with_metal):
    holes = [BONE, *METAL] if with_metal else [BONE]
    water = [rod(0, 0, 52), rod(*FAINT, 0.15), *(rod(*hole, -1) for hole in holes)]
    parts = [(physics.WATER, water), (physics.BONE, [rod(*BONE)])]
    if with_metal:
        parts.append((physics.TITANIUM, [rod(*part) for part in METAL]))
    finer = VIEWS * np.array([1, 1, 1 / 3, 1])[:, None]
    light = np.exp(-physics.with_spectrum(finer, 3 * COLUMNS, ROWS, parts, aluminium_mm=8))
    return noisy(-np.log(light.reshape(-1, ROWS, COLUMNS, 3).mean(3)), 1e7)


def test_metal_loses_its_streaks_and_stays(backend):
    truth, _ = middle(implanted(False))
    before, _ = middle(implanted(True))
    after, _ = middle(implanted(True), "--metal", "auto", "--backend", backend)
    tissue = within(0, 0, 48)
    for x, y, radius in METAL:
        tissue &= ~within(x, y, radius + 3)
        core = within(x, y, radius - 1.5)
        assert after[core].mean() == pytest.approx(before[core].mean(), rel=0.1)
    assert fall((before - truth)[tissue], (after - truth)[tissue], "streaks") > 0.7
    for x, y, radius in (BONE, FAINT):
        core = within(x, y, radius - 2)
        print(f"insert: {after[core].mean() / truth[core].mean():.3f}")
        assert after[core].mean() == pytest.approx(truth[core].mean(), rel=0.05)
    recipe_gives_the_same(after)


def test_bone_is_not_taken_for_metal():
    plain, _ = middle(implanted(False))
    mended, said = middle(implanted(False), "--metal", "auto")
    assert np.array_equal(plain, mended)
    assert "No small parts of metal" in said


def test_monte_carlo_scatter_is_taken_out(backend):
    angles, radii = np.arange(120) * 3.0, np.array([100.0, 80.0, 110.0])
    views = circle(angles, near=700, far=950, pitch=4.0)
    bodies = [((0, 0, 0), radii, sum(physics.WATER)), ((30, 10, 0), 12, 0.004)]
    primary = project(views, 88, 80, bodies)
    along, across = (physics.scattered_photons(views[at], 88, 80, radii) for at in (0, 30))
    share = np.cos(np.radians(angles))[:, None, None] ** 2
    measured = -np.log(np.exp(-primary) + share * along + (1 - share) * across)
    slices = []
    for images, flags in [(primary, []), (measured, []), (measured, ["--scatter-kernel", "auto"])]:
        save(images, views, pitch=4.0)
        volume, _ = run("--size", "80,80,1", "--spacing", 3, "--backend", backend, *flags)
        slices.append(volume.values[0])

    truth, before, after = slices
    inside = ndimage.binary_erosion(truth > 0.01, iterations=2)
    assert np.mean(before[inside] / truth[inside]) < 0.93
    assert fall((before - truth)[inside], (after - truth)[inside], "scatter") > 0.75
    recipe_gives_the_same(after)


def test_scatter_that_is_not_there_is_not_fitted():
    images = noisy(project(VIEWS, COLUMNS, ROWS, [rod(3, 0, 50, WATER)]), 1e5)
    mended, said = middle(images, "--scatter-kernel", "auto")
    assert np.array_equal(middle(images)[0], mended)
    assert "Scatter was not fitted" in warnings_in(said)[0]


def test_two_materials_lose_their_cupping_and_their_dark_bands(backend):
    bones = [(-25, 0, 11), (24, 4, 13), (0, -30, 7)]
    water = [rod(0, 0, 52), *(rod(*bone, -1) for bone in bones)]
    parts = [(physics.WATER, water), (physics.BONE, [rod(*bone) for bone in bones])]
    images = physics.with_spectrum(VIEWS, COLUMNS, ROWS, parts)
    ideal = [rod(0, 0, 52, WATER), *(rod(*bone, 2 * WATER) for bone in bones)]
    tissue = within(0, 0, 48)
    for x, y, radius in bones:
        tissue &= ~within(x, y, radius + 3)

    def shape(values):
        smooth = ndimage.gaussian_filter(values, 0.8)[tissue]
        return smooth / smooth.mean()

    truth = shape(middle(project(VIEWS, COLUMNS, ROWS, ideal))[0])
    before, _ = middle(images)
    after, said = middle(images, "--beam-hardening", "auto", "--backend", backend)
    assert "two materials" in said
    assert fall(shape(before) - truth, shape(after) - truth, "hardening") > 0.8
    ratios = [values[within(24, 4, 9)].mean() / values[tissue].mean() for values in (before, after)]
    assert ratios[1] == pytest.approx(ratios[0], rel=0.05) and "raises the values" in said
    recipe_gives_the_same(after)


def test_wide_rings_among_dense_inserts_fall(backend):
    inserts = [rod(-25, 0, 7, 0.05), rod(14, 24, 9, 0.04), rod(4, -12, 4, 0.06)]
    clean = noisy(project(VIEWS, COLUMNS, ROWS, [rod(2, -1, 52, WATER), *inserts]), 1e6)
    ringed = clean + np.random.default_rng(2).normal(0, 0.01, (ROWS, COLUMNS)).astype(np.float32)
    truth, before = middle(clean)[0], middle(ringed)[0]
    inside = within(2, -1, 48)
    for flags, least in [([], 0.72), (["--rings", 3], 0.72)]:
        after, _ = middle(ringed, "--wide-rings", *flags, "--backend", backend)
        assert fall((before - truth)[inside], (after - truth)[inside], "rings") > least


@pytest.mark.parametrize("bore", [0, 30, 47])
def test_wide_rings_leave_a_centred_wall_alone(bore):
    finer = VIEWS * np.array([1, 1, 1 / 3, 1])[:, None]
    tube = [rod(0, 0, 50, WATER), *([rod(0, 0, bore, -WATER)] if bore else [])]
    images = noisy(
        project(finer, 3 * COLUMNS, ROWS, tube).reshape(-1, ROWS, COLUMNS, 3).mean(3), 1e6
    )
    change = np.abs(middle(images, "--wide-rings")[0] - middle(images)[0]).max() / WATER
    print(f"changed by {change:.1%}")
    assert change < 0.01


def test_wide_rings_fall_in_a_noisy_real_scan_and_its_wall_stays(shared):
    def profile(*flags):
        plate = ["--tilt", 0.9, "--size", "121,121,1", "--spacing", 0.5]
        image = reconstruct(shared / "data/printed-cylinder", *CYLINDER.split(), *plate, *flags)
        radii = np.hypot(*(np.indices((121, 121)) - 60)).round()
        return ndimage.mean(image.values[0], radii, np.arange(60))

    before, after = profile(), profile("--wide-rings")
    assert fall(np.diff(before[4:36]), np.diff(after[4:36]), "rings") > 0.6
    assert after[48:55].mean() == pytest.approx(before[48:55].mean(), rel=0.05)


def test_wide_rings_leave_a_real_wall_near_the_axis_alone(shared):
    tube = [shared / "data/fuse-axis-offset", *FUSE.split(), "--size", "81,81,1"]
    tube += ["--spacing", 0.0275, "--origin=-1.1,-1.1,-2.2"]
    plain, mended = (reconstruct(*tube, *flags).values[0] for flags in ([], ["--wide-rings"]))
    wall = np.abs(np.hypot(*(np.indices((81, 81)) - 40)) - 26) < 4
    assert plain[wall].max() > 0.8
    assert np.abs(mended - plain)[wall].max() < 0.02


def test_phase_retrieval_gives_delta(backend):
    delta, beta, kev, pitch, finer = 6e-7, 4e-10, 20, 0.002, 4
    down, across = (np.indices((96 * finer, 128 * finer)) + 0.5) * pitch / finer
    down, across = down - 48 * pitch, across - 64 * pitch
    images = []
    for angle in np.radians(np.arange(60) * 3):
        squared = 0.05**2 - down**2 - (across - 0.02 * np.cos(angle)) ** 2
        thickness = 2 * np.sqrt(np.maximum(squared, 0))
        wave = physics.propagated(thickness, pitch / finer, delta, beta, kev, distance_mm=15)
        images.append(-np.log(wave.reshape(96, finer, 128, finer).mean((1, 3))))
    save(np.array(images), pitch=pitch)
    scan = ["--beam", "parallel", "--arc", 180, "--size", "120,120,1", "--backend", backend]
    phase = ["--paganin", delta / beta, "--energy", kev, "--propagation", 15]
    volume, said = run(*scan, *phase, geometry=None)
    mm = float(said.split("times ")[1].split()[0])
    ball = ndimage.binary_erosion(volume.values[0] * mm > delta / 2, iterations=8)
    assert ball.sum() > 700
    print(f"delta: {volume.values[0][ball].mean() * mm / delta:.3f}")
    assert np.abs(volume.values[0][ball] * mm / delta - 1).max() < 0.05
    assert "--energy" in refusal("scan.mha", *scan, "--paganin", 100)


def test_a_memory_limit_changes_no_correction():
    flags = ["--metal", 0.1, "--wide-rings", "--scatter-kernel", 0.02, "--size", "120,120,6"]
    save(implanted(True), VIEWS)
    whole, _ = run(*flags)
    limited, _ = run(*flags, "--memory-limit", "160M", "--profile", "profile.json")
    assert np.abs(whole.values - limited.values).max() < 1e-5
    rows = json.dumps(json.loads(Path("profile.json").read_text()))
    assert "metal estimate" in rows and "wide rings estimate" in rows


def test_what_needs_true_values_is_declined_without_them():
    views = laminography(30, views=40)
    save(project(views, 48, 48, [((0, 0, 0), 10, WATER)]), views)
    _, said = run("--metal", "auto", "--motion", "auto")
    assert "are not corrected" in said


def test_wide_rings_are_declined_on_a_helix():
    views = helix(2, 20, 40)
    save(project(views, 48, 48, [((0, 0, 0), 10, WATER)]), views)
    assert "Wide rings are not corrected" in run("--wide-rings", "--size", 8)[1]
