"""Scans that have shaken, drifted or been knocked, against the same at rest."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from program import reconstruct
from scipy import ndimage
from scipy.spatial.transform import Rotation
from test_real_scans import BONES, CYLINDER, FUSE
from test_self_alignment import ANGLES, PART, recipe
from vectors import WATER, circle, helix, moved, noisy, project, project_can, run, save


def registered_error(volume, truth):
    """The RMS difference that no rigid movement removes."""
    inside = (slice(6, -6),) * 3
    index = np.indices(truth.shape) - (np.array(truth.shape)[:, None, None, None] - 1) / 2
    slopes = np.array(np.gradient(truth))
    changes = np.concatenate([slopes, np.cross(index, slopes, axis=0)])
    columns = np.stack([change[inside].ravel() for change in changes], 1)
    pose = np.zeros(6)
    for _ in range(5):
        places = index + (np.array(truth.shape)[:, None, None, None] - 1) / 2
        places += pose[:3, None, None, None] + np.cross(pose[3:], index, axisb=0, axisc=0)
        left = (ndimage.map_coordinates(volume, places, order=3) - truth)[inside].ravel()
        pose -= np.linalg.lstsq(columns, left)[0]
    return np.sqrt(np.mean(left**2))


def jitter(count):
    drift = np.linspace(-2.5, 2.5, count)[:, None]
    return np.random.default_rng(3).normal(0, 2, (count, 2)) + drift


def jittered(views):
    views = views.copy()
    views[:, 1] += np.einsum("vi,vij->vj", jitter(len(views)), views[:, 2:])
    return views


def knocked(views):
    views = views.copy()
    views[50:] = moved(views[50:], Rotation.from_rotvec((0.6, 0, 0.8), degrees=True), (2, -2, 1))
    return views


@pytest.mark.parametrize("mishap", [jittered, knocked])
def test_movement_is_undone(mishap, backend):
    views, grid = circle(ANGLES), ["--size", "84,84,60", "--spacing", 1, "--backend", backend]

    def volume(true_views, *flags):
        if true_views is not None:
            save(noisy(project(true_views, 96, 72, PART), 1e6), views)
        return ndimage.gaussian_filter(run(*grid, *flags)[0].values, 1)

    truth = volume(views)
    before = registered_error(volume(mishap(views)), truth)
    after = registered_error(volume(None, "--motion", "auto"), truth)
    print(f"the error falls by {1 - after / before:.0%}")
    assert after < 0.15 * before
    assert len(recipe()["corrections"]["motion"]) == 6 * len(views)


# The cylinder's true shifts leave 12%, since the pixels that they move off its images are lost.
@pytest.mark.parametrize(
    ("name", "flags", "most"),
    [
        ("fuse-axis-offset", FUSE, 0.1),
        ("bones-short-scan", BONES, 0.15),
        ("printed-cylinder", CYLINDER + " --tilt 0.9", 0.17),
    ],
    ids=["fuse", "bones", "cylinder"],
)
def test_jitter_added_to_a_real_scan_is_undone(shared, name, flags, most):
    folder, shaken = shared / "data" / name / "projections", Path("shaken")
    shaken.mkdir()
    files = sorted(folder.iterdir())
    for path, shift in zip(files, jitter(len(files)), strict=True):
        image = np.array(Image.open(path))
        image = image * (200.0 if image.dtype == np.uint8 else 1.0)
        image = ndimage.shift(image, shift, mode="nearest").round().clip(0, 65535)
        Image.fromarray(image.astype(np.uint16)).save(shaken / f"{path.stem}.tif")

    def volume(scan, *more):
        return ndimage.gaussian_filter(reconstruct(scan, *flags.split(), *more).values, 1)

    # Two of these scans have moved a little themselves.
    truth = volume(folder, "--motion", "auto")
    before = registered_error(volume(shaken), truth)
    after = registered_error(volume(shaken, "--motion", "auto"), truth)
    print(f"the error falls by {1 - after / before:.1%}")
    assert after < most * before


def stretched(factors):
    return [(np.multiply(at, factors), np.multiply(radii, factors), v) for at, radii, v in PART]


TUBE = [((1, -1, 0), (29, 29, 60), 0.03), ((1, -1, 0), (26, 26, 60), -0.024)]
TUBE += [((8, 5, 10), 2, 0.1), ((-9, 3, -12), 2, 0.1), ((1, -1, 0), (27, 27, 2), 0.02)]
CLAMPS = [((53 * np.cos(at), 53 * np.sin(at), 0), (4, 4, 70), 0.03) for at in (0.3, 2.4, 4.5)]
SCANS = {
    "circle": (PART, circle(ANGLES)),
    "short scan": (PART, circle(0.62 * ANGLES)),
    "offset detector": (stretched((1.7, 1.7, 1)), circle(ANGLES, offset_px=30)),
    "helix": (stretched((1, 1, 2)), helix(2.5, 40, 72)),
    "clamps outside the field": (TUBE + CLAMPS, circle(ANGLES)),
}


@pytest.mark.parametrize("kind", SCANS)
def test_a_still_scan_is_not_moved(kind):
    bodies, views = SCANS[kind]
    save(noisy(project(views, 96, 72, bodies), 1e4), views)
    mended, said = run("--size", "84,84,2", "--motion", "auto")
    assert "no movement" in said
    assert np.array_equal(mended.values, run("--size", "84,84,2")[0].values)


def found_poses():
    run("--size", 8, "--motion", "auto")
    return np.reshape(recipe()["corrections"]["motion"], (-1, 6))


def shifted(views, shifts):
    views = views.copy()
    views[:, :2] -= np.einsum("vi,vij->vj", shifts, views[:, 2:] / 2)[:, None]
    return views


def miss_px(views, shifts, poses):
    steps = views[:, 2:] / 2
    misses = (np.einsum("vj,vij->vi", poses[:, :3], steps) - shifts).ravel()
    # No scan shows where the object is on average.
    misses -= steps.reshape(-1, 3) @ np.linalg.lstsq(steps.reshape(-1, 3), misses)[0]
    return np.sqrt(np.mean(misses**2))


@pytest.mark.parametrize("kind", SCANS)
def test_the_shifts_of_a_shaken_object_are_found(kind):
    bodies, views = SCANS[kind]
    shifts = jitter(len(views))
    save(noisy(project(shifted(views, shifts), 96, 72, bodies), 1e5), views)
    poses = found_poses()
    assert miss_px(views, shifts, poses) < (0.35 if kind == "offset detector" else 0.1)
    assert poses[:, 3:].std() < 0.1


def test_a_dead_pixel_does_not_hold_the_views_in_place():
    views, shifts = circle(ANGLES), jitter(len(ANGLES)) / 3
    images = noisy(project(shifted(views, shifts), 96, 72, PART), 1e5)
    images[:, 36, 30] = 10
    save(images, views)
    assert miss_px(views, shifts, found_poses()) < 0.1


def test_flat_ends_in_a_wide_cone_do_not_lead_an_offset_detector_astray():
    views = circle(ANGLES, near=200, far=400, offset_px=30)
    shifts = np.linspace((-2, -1.5), (2, 1.5), len(views))
    drifted = shifted(views, shifts)
    images = project_can(drifted, 96, 80, 50, -30, 30, WATER)
    save(noisy(images + project(drifted, 96, 80, stretched((1.7, 1.7, 1))[1:]), 1e5), views)
    assert miss_px(views, shifts, found_poses()) < 0.2


def test_a_shaking_detector_turns_the_views_too():
    views = circle(ANGLES, near=150, far=300)
    save(noisy(project(jittered(views), 96, 72, PART), 1e6), views)
    turns_deg = np.degrees(jitter(len(views))[:, 0] * 2 / 300)
    assert np.diff(found_poses()[:, 5] - turns_deg).std() < 0.15 * np.diff(turns_deg).std()
