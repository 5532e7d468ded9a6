"""Projection and the iterative methods, against exact projections, RTK and a real scan."""

import itk
import numpy as np
import pytest
import SimpleITK as sitk
from phantom import GRID, SPHERES, Orbit
from program import Volume, feldspar, read_mha, reconstruct
from rtk_oracle import IMAGE, pixels, read_projections, rtk
from test_real_scans import CYLINDER
from test_rtk import ORBITS, write_stack


def true_values(volume):
    """Each voxel is the mean of eight points in it."""
    corners = (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * volume.spacing / 2
    points = volume.positions()[..., None, :] + corners
    inside = [(np.linalg.norm(points - at, axis=-1) < radius) * mu for at, radius, mu in SPHERES]
    return np.sum(inside, axis=0).mean(-1).astype(np.float32)


def rms(values):
    return np.sqrt(np.mean(values**2))


def empty_like(volume):
    empty = rtk.ConstantImageSource[IMAGE].New(Constant=0.0, Size=volume.values.shape[::-1])
    empty.SetSpacing(volume.spacing.tolist())
    empty.SetOrigin(volume.origin.tolist())
    empty.Update()
    return empty.GetOutput()


@pytest.mark.parametrize("name", ["nine-parameters", "axis-along-rows"])
def test_project_gives_the_exact_projections_on_the_stacks_own_grid(name):
    orbit = ORBITS.get(name, Orbit(in_plane=90))
    write_stack(orbit, shift_mm=20)
    volume = Volume(np.zeros((64, 64, 64)), np.full(3, 2.0), np.full(3, -63.0))
    image = sitk.GetImageFromArray(true_values(volume))
    image.SetSpacing(volume.spacing)
    image.SetOrigin(volume.origin)
    sitk.WriteImage(image, "phantom.mha")
    flags = ["project", "phantom.mha", "--geometry", "geometry.xml", "--like", "stack.mha"]
    feldspar(*flags, "-o", "computed.mha")
    feldspar(*flags, "-o", "difference.mha", "--difference", "--residuals", "residuals.csv")

    exact, computed = read_mha("stack.mha"), read_mha("computed.mha")
    difference = exact.values - computed.values
    assert computed.origin == pytest.approx(exact.origin)
    assert rms(difference) < 0.01 * exact.values.max()
    assert read_mha("difference.mha").values == pytest.approx(difference, abs=1e-6)
    table = np.loadtxt("residuals.csv", delimiter=",", skiprows=1)
    assert table[:, 2] == pytest.approx([rms(view) for view in difference], rel=1e-4)

    sitk.WriteImage(sitk.ReadImage("stack.mha"), "stack.nhdr")
    feldspar(*flags[:-1], "stack.nhdr", "-o", "detached.mha")
    assert read_mha("detached.mha").origin == pytest.approx(exact.origin)


def test_backproject_equals_rtks():
    geometry = write_stack(ORBITS["nine-parameters"])
    feldspar("backproject", "stack.mha", "--geometry", "geometry.xml", "-o", "ours.mha", *GRID)
    ours = read_mha("ours.mha")
    theirs = rtk.BackProjectionImageFilter[IMAGE, IMAGE].New(Geometry=geometry)
    theirs.SetInput(0, empty_like(ours))
    theirs.SetInput(1, read_projections(["stack.mha"]))
    theirs.Update()
    # The two treat the detector's edge differently.
    middle = np.linalg.norm(ours.positions(), axis=-1) < 45
    assert ours.values[middle] == pytest.approx(pixels(theirs.GetOutput())[middle], rel=1e-4)


def test_sart_is_no_worse_than_rtks_with_equal_iterations_and_relaxation():
    orbit = Orbit(gantry=np.arange(60) * 6.0, columns=60)
    noise = np.random.default_rng(1).normal(0, 0.02, (60, orbit.rows, orbit.columns))
    geometry = write_stack(orbit, (orbit.line_integrals() + noise).astype(np.float32))
    flags = ["--geometry", "geometry.xml", *GRID, "--method", "sart", "--iterations", 3]
    ours = reconstruct("stack.mha", *flags, "--relaxation", 0.3, "--no-mask")

    theirs = rtk.SARTConeBeamReconstructionFilter[IMAGE, IMAGE].New(Geometry=geometry)
    theirs.SetInput(0, empty_like(ours))
    theirs.SetInput(1, read_projections(["stack.mha"]))
    theirs.SetNumberOfIterations(3)
    theirs.SetLambda(0.3)
    theirs.SetEnforcePositivity(True)
    theirs.Update()
    truth = true_values(ours)
    errors = rms(ours.values - truth), rms(itk.array_from_image(theirs.GetOutput()) - truth)
    print("RMS error: ours {:.3e}, RTK {:.3e}".format(*errors))
    assert errors[0] <= errors[1]


def test_sart_of_a_sixth_of_a_real_scan_is_nearer_the_whole_than_fdk(shared, backend):
    scan = shared / "data" / "printed-cylinder"
    flags = [*CYLINDER.split(), "--size", "175,175,3", "--spacing", 0.5, "--backend", backend]
    whole = reconstruct(scan, *flags).values
    fdk = reconstruct(scan, *flags, "--view-step", 6).values
    sart = reconstruct(scan, *flags, "--view-step", 6, "--method", "sart", "--tv", 0.1).values
    print(f"RMS from the whole: SART {rms(sart - whole):.3e}, FDK {rms(fdk - whole):.3e}")
    assert rms(sart - whole) < 0.7 * rms(fdk - whole)
