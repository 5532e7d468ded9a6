"""Measured scans against the reference slices that come with them."""

import json
from pathlib import Path

import numpy as np
import pytest
from program import listed, reconstruct
from scipy import ndimage

CYLINDER = (
    "--source-to-axis 308.7 --source-to-detector 457.7 --pixel 0.74052 --arc -360 "
    "--axis-offset 1 --i0 52500"
)
FUSE = (
    "--source-to-axis 70 --source-to-detector 112 --pixel 0.044 --arc -360 "
    "--axis-offset -6.75 --central-row 23.5 --i0 65280"
)
# The open-beam level drifts during this scan, and is left to the estimate.
BONES = "--source-to-axis 130 --source-to-detector 364 --pixel 0.746667 --arc 240 --axis-offset 0.6"

SLICES = [
    ("printed-cylinder", CYLINDER, "central_slice", 0.5, 0),
    ("printed-cylinder", CYLINDER, "slice_z_minus25mm", 0.5, -25),
    ("fuse-axis-offset", FUSE, "central_slice", 0.0275, 0),
    ("fuse-axis-offset", FUSE, "slice_z_minus2.2mm", 0.0275, -2.2),
    ("bones-short-scan", BONES, "central_slice", 0.266667, 0),
]


@pytest.mark.parametrize(
    ("scan", "flags", "name", "voxel_mm", "z_mm"), SLICES, ids=[f"{s[0]}-{s[2]}" for s in SLICES]
)
def test_slice_matches_the_reference(shared, backend, scan, flags, name, voxel_mm, z_mm):
    folder = shared / "data" / scan
    # The reference has y falling with its rows.
    reference = np.load(folder / f"{name}.npy")[::-1]
    side = len(reference)
    corner_mm = -voxel_mm * (side - 1) / 2
    grid = ["--size", listed([side, side, 1]), "--spacing", voxel_mm]
    grid.append("--origin=" + listed([corner_mm, corner_mm, z_mm]))
    ours = reconstruct(folder, *flags.split(), *grid, "--backend", backend).values[0]

    y, x = np.indices(ours.shape) - (side - 1) / 2
    field = np.hypot(x, y) < 0.42 * side
    smooth, smooth_reference = (ndimage.gaussian_filter(a, 1) for a in (ours, reference))
    correlation = np.corrcoef(smooth[field], smooth_reference[field])[0, 1]
    inside = field & (smooth_reference > 0.3 * np.percentile(smooth_reference[field], 99))
    ratio = ours[inside].mean() / reference[inside].mean()
    print(f"{scan} {name} on {backend}: correlation {correlation:.5f}, mean {ratio - 1:+.2%}")
    assert correlation > 0.99
    assert ratio == pytest.approx(1, abs=0.02)


GEOMETRIC = {"arc", "direction", "axis", "distances", "movement"}


@pytest.mark.parametrize(
    ("scan", "flags", "arc", "offset", "result"),
    [
        ("printed-cylinder", CYLINDER, -360, 1, "doubtful"),
        ("fuse-axis-offset", FUSE, -360, -6.75, "ok"),
        ("bones-short-scan", BONES, 240, 0.6, "ok"),
    ],
    ids=["cylinder", "fuse", "bones"],
)
def test_self_check_tells_right_geometry_from_wrong(shared, scan, flags, arc, offset, result):
    def check(*more):
        reconstruct(shared / "data" / scan, *flags.split(), *more, "--profile", "p.json")
        return json.loads(Path("p.json").read_text())["self_check"]

    right = check()
    assert right["result"] == result
    assert not GEOMETRIC & set(right["causes"])
    for flag, cause in [
        (f"--arc={1.05 * arc}", "arc"),
        (f"--arc={0.95 * arc}", "arc"),
        (f"--axis-offset={offset + 3}", "axis"),
        (f"--axis-offset={offset - 3}", "axis"),
        (f"--arc={-arc}", "direction"),
    ]:
        assert check(flag, "--size", 8)["causes"][0] == cause, flag
