"""Helices, plates, curved detectors, stacked circles and free paths, on exact projections."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import vectors as v
from interruptions import start, wait_for_slices
from program import feldspar, inspect, read_mha, reconstruct
from scipy.spatial.transform import Rotation
from vectors import WATER

ROD = ((0, 0, 0), (40, 40, 400), WATER)
BEADS = [((22, 8, -13), 5, WATER), ((-10, -24, 4), 5, WATER), ((-16, 20, 15), 5, WATER)]
BALL = ((0, 0, 0), 42, WATER)
BY_HAND = ["--source-to-axis", 300, "--source-to-detector", 600, "--pixel", 2]
# 52 rows make a half cone of 5°, and see 52 mm of the axis.
COLUMNS, ROWS = 96, 52


def radii(volume):
    return np.linalg.norm(volume.positions()[..., :2], axis=-1)


def assert_beads_are_in_place(volume, beads=BEADS, voxels=0.1):
    assert max(v.bead_error(volume, centre, radius) for centre, radius, _ in beads) < voxels


def water_by_slice(volume, height=30):
    heights = volume.positions()[:, 0, 0, 2]
    core = radii(volume)[0] < 12
    return volume.values[np.abs(heights) < height][:, core].mean(1) / WATER


@pytest.mark.parametrize(
    ("rise", "sign", "offset_px", "columns"),
    [(26, 1, 0, COLUMNS), (-52, -1, 0, COLUMNS), (68, -1, 0, COLUMNS), (-26, 1, 18, 60)],
)
def test_a_helix_has_true_values_and_no_bands(backend, rise, sign, offset_px, columns):
    views = v.helix(130 / abs(rise), rise, sign=sign, offset_px=offset_px)
    v.save(v.project(views, columns, ROWS, [ROD]), views)
    volume, said = v.run("--backend", backend)
    water = water_by_slice(volume)
    assert abs(water.mean() - 1) < 0.005
    assert np.ptp(water) < 0.005
    assert v.warnings_in(said) == []

    v.save(v.project(views, columns, ROWS, [ROD, *BEADS]), views)
    assert_beads_are_in_place(v.run("--backend", backend)[0])


def test_a_helix_keeps_discs_apart_that_a_circle_smears():
    discs = [((0, 0, z), (40, 40, 1.5), WATER) for z in (15, 21, 27)]

    def contrast(views):
        v.save(v.project(views, COLUMNS, ROWS, discs), views)
        values = v.run("--size", "1,1,4", "--spacing", 1, "--origin", "0,0,18")[0].values
        return (values[3] - values[0]).item() / WATER

    assert contrast(v.helix(4, 30)) > 0.7
    assert contrast(v.circle(np.arange(120) * 3)) < 0.3


def test_a_helix_by_hand_is_that_of_its_vectors_and_too_steep_a_one_is_warned_of():
    views = v.helix(3, -40, sign=-1)
    v.save(v.project(views, COLUMNS, ROWS, [ROD, *BEADS]), views)
    expected = v.run()[0].values
    typed = v.run(*BY_HAND, "--arc=-1080", "--helix-rise=-40", geometry=None)[0].values
    assert np.abs(typed - expected).max() < 1e-3 * WATER
    assert inspect("scan.mha", "--geometry", "views.txt")["helix_rise_mm"] == pytest.approx(-40)

    steep = v.helix(2, 100)
    v.save(v.project(steep, COLUMNS, ROWS, [ROD]), steep)
    assert any("pitch" in warning for warning in v.warnings_in(v.run()[1]))


def test_the_self_check_names_a_wrong_rise():
    v.save(v.project(v.helix(4, 30), COLUMNS, ROWS, [ROD, *BEADS]))
    flags = [*BY_HAND, "--arc", 1440, "--size", "16,16,4", "--helix-rise"]
    assert "Self-check: ok" in v.run(*flags, 30, geometry=None)[1]
    said = v.run(*flags, 26, geometry=None)[1]
    assert float(said.split("A rise of about ")[1].split()[0]) == pytest.approx(30, abs=1)


@pytest.mark.parametrize("offset_px", [3.3, 22.0])
def test_align_finds_the_offset_hand_and_direction_of_a_helix(offset_px):
    views = v.helix(4, -30, sign=-1, offset_px=offset_px)
    v.save(v.project(views, COLUMNS, ROWS, [ROD, *BEADS]))
    flags = [*BY_HAND, "--arc", 1440, "--helix-rise", 30, "--json"]
    found = json.loads(feldspar("align", "scan.mha", *flags).stdout)
    assert found["axis_offset_px"] == pytest.approx(offset_px, abs=0.25)
    assert {"--arc=-1440", "--helix-rise=-30"} <= set(found["flags"])


def test_a_helix_whose_outline_leads_astray_is_aligned_rightly_or_with_a_doubt():
    v.save(v.project(v.helix(4, -30, sign=-1, offset_px=14), COLUMNS, ROWS, [ROD, *BEADS]))
    for sign in (1, -1):
        flags = [*BY_HAND, "--arc", sign * 1440, "--helix-rise", sign * 30, "--json"]
        found = json.loads(feldspar("align", "scan.mha", *flags).stdout)
        assert found["axis_offset_px"] == pytest.approx(14, abs=0.25) or (
            sign > 0 and found["doubt"]
        )


PLATE = ((0, 0, 0), (400, 400, 6), WATER)
IN_PLATE = [((x, y, z), 3, 5 * WATER) for x, y, z in [(20, 6, 1), (-9, -22, -2), (-15, 18, 2)]]


@pytest.mark.parametrize("lying_flat", [False, True])
def test_laminography_places_beads_and_leaves_no_bright_rim(backend, lying_flat):
    views = v.laminography(40, lying_flat=lying_flat)
    v.save(v.project(views, 96, 96, [PLATE, *IN_PLATE]), views)
    volume, said = v.run("--backend", backend)
    assert volume.spacing == pytest.approx([1, 1, 1], rel=0.01)
    assert volume.values.shape[0] < volume.values.shape[1]
    assert_beads_are_in_place(volume, IN_PLATE, 0.2)
    middle = volume.values[len(volume.values) // 2]
    assert np.abs(middle[radii(volume)[0] > 36]).max() < 0.1 * middle.max()
    assert "no ray grazes" in said


def test_align_finds_the_offset_and_lean_of_laminography():
    views = v.laminography(42.3, offset_px=-4.6)
    places = np.random.default_rng(0).uniform(-1, 1, (40, 3)) * (30, 30, 2)
    v.save(v.project(views, 96, 96, [PLATE, *((place, 2, 5 * WATER) for place in places)]))
    flags = [*BY_HAND, "--arc", 360, "--axis-lean", 40, "--json"]
    found = json.loads(feldspar("align", "scan.mha", *flags).stdout)
    assert found["axis_offset_px"] == pytest.approx(-4.6, abs=0.2)
    assert found["axis_lean_deg"] == pytest.approx(42.3, abs=0.4)


@pytest.mark.parametrize("method", ["fdk", "sart"])
def test_tomosynthesis_places_beads(method):
    sweep = [[(x, 0, -500), (0, 0, 60), (1, 0, 0), (0, 1, 0)] for x in np.linspace(-220, 220, 41)]
    views = np.array(sweep, float)
    v.save(v.project(views, 140, 80, IN_PLATE), views, pitch=1)
    volume = v.run("--method", method, "--size", "64,64,32", "--spacing", 1)[0]
    assert_beads_are_in_place(volume, IN_PLATE, 0.2)


@pytest.mark.parametrize("helical", [False, True])
@pytest.mark.parametrize("radius", [600, 250])
def test_a_cylindrical_detector_does_as_well_as_a_flat_one(backend, helical, radius):
    views = v.helix(4, 30) if helical else v.circle(np.arange(120) * 3)
    v.save(v.project(views, COLUMNS, ROWS, [ROD, *BEADS], radius), views, radius=radius)
    volume = v.run("--backend", backend)[0]
    assert abs(water_by_slice(volume, 20).mean() - 1) < 0.005
    assert_beads_are_in_place(volume)


@pytest.mark.parametrize("turn_deg", [20, 45, 135])
def test_a_detector_may_be_turned_by_any_angle(turn_deg):
    view = v.circle([0])[0]
    view[2:] = Rotation.from_euler("y", turn_deg, degrees=True).apply(view[2:])
    views = v.turned(view, np.arange(120) * 3)
    v.save(v.project(views, 104, 104, [BALL, *BEADS]), views)
    volume = v.run()[0]
    assert abs(water_by_slice(volume, 4).mean() - 1) < 0.005
    assert_beads_are_in_place(volume)


def matrices_of(views, columns, rows):
    """From mm to column and row."""
    for source, centre, column, row in views:
        first = centre - (columns - 1) / 2 * column - (rows - 1) / 2 * row
        inverse = np.linalg.inv(np.c_[column, row, first - source])
        yield np.c_[inverse, -inverse @ source]


@pytest.mark.parametrize("lines", [1, 3])
def test_matrices_about_an_axis_anywhere_are_reconstructed_by_fdk(lines):
    turn, shift = Rotation.from_euler("xy", [70, 25], degrees=True), (30, -12, 8)
    views = v.moved(v.circle(np.arange(120) * 3), turn, shift)
    bodies = [(turn.apply(at) + shift, size, mu) for at, size, mu in [BALL, *BEADS]]
    v.save(v.project(views, 96, 96, bodies))
    np.savetxt("views.txt", np.reshape(list(matrices_of(views, 96, 96)), (120 * lines, -1)))
    volume, said = v.run()
    assert "3 × 4 matrices" in said
    assert 'method = "fdk"' in Path("v.mha.toml").read_text()
    assert_beads_are_in_place(volume, bodies[1:])


def test_a_free_path_is_given_to_an_iterative_method_and_that_is_said():
    angles = np.arange(90) * 4
    leans = Rotation.from_euler("x", 25 * np.sin(np.radians(2 * angles))[:, None], degrees=True)
    view = v.circle([0], pitch=3)[0]
    views = np.array([v.turned(leans[n].apply(view), [at])[0] for n, at in enumerate(angles)])
    v.save(v.project(views, 64, 64, [BALL, *BEADS]), views, pitch=3)
    volume, said = v.run()
    assert "the method is sart" in said
    assert_beads_are_in_place(volume)
    assert "only shapes" in "".join(v.warnings_in(v.run("--method", "fdk")[1]))


def test_circles_are_joined_without_steps_and_the_stages_errors_are_found(backend):
    one = v.circle(np.arange(120) * 3)
    errors = np.array([(0, 0, 0), (2.6, -1.2, 1.7), (-0.8, 2.9, -2.4)])
    truth = np.concatenate([v.raised(one, z) for z in (-30, 0, 30)])
    truth[:, :2] += np.repeat(errors, 120, axis=0)[:, None]
    random = np.random.default_rng(2)
    grains = [
        ((24 * np.cos(at), 24 * np.sin(at), z), 3, WATER / 4)
        for at, z in zip(random.uniform(0, 7, 60), np.linspace(-40, 40, 60), strict=True)
    ]
    v.save(v.project(truth, COLUMNS, ROWS, [ROD, *grains]))
    flags = [*BY_HAND, "--arc", 360, "--circles", 3, "--circle-step", 30, "--backend", backend]
    volume, said = v.run(*flags, geometry=None)
    line = Path("v.mha.toml").read_text().partition("\nstage-errors = ")[2].splitlines()[0]
    assert json.loads(line) == pytest.approx(errors[1:].ravel(), abs=0.2)
    assert np.ptp(water_by_slice(volume, 40)) < 0.005
    assert v.warnings_in(said) == []


SIMULATED = {
    "helix": ["--helix-rise", 120, "--arc", 1080, "--views", 240],
    "laminography": ["--axis-lean", 35, "--views", 90],
    "curved": ["--detector-radius", 1500, "--views", 90],
    "circles": ["--circles", 2, "--circle-step", 120, "--views", 180, "--stage-errors", 0],
}


@pytest.fixture(scope="module", params=SIMULATED)
def simulated(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param) / "scan"
    feldspar("simulate", "-o", folder, "--detector", 56, *SIMULATED[request.param])
    whole = folder.parent / "whole.mha"
    said = feldspar("reconstruct", folder, "-o", whole, "--backend", "cpu").stderr
    assert v.warnings_in(said) == []
    return folder, read_mha(whole)


def assert_same(values, expected):
    assert np.abs(values - expected).max() < 2e-3 * expected.max()


def test_every_path_gives_one_volume_in_slabs_in_a_preview_and_on_either_back_end(
    simulated, backend
):
    scan, whole = simulated
    limits = ["--memory-limit", "2M", "--backend", backend]
    assert_same(reconstruct(scan, *limits).values, whole.values)
    slices, rows, columns = whole.values.shape
    origin = ",".join(map(str, whole.positions()[slices // 2, 0, 0]))
    thin = ["--size", f"{columns},{rows},1", f"--origin={origin}", "--backend", backend]
    assert_same(reconstruct(scan, *thin).values[0], whole.values[slices // 2])


@pytest.mark.skipif(not shutil.which("mpirun"), reason="there is no mpirun")
def test_ranks_share_every_path(simulated):
    scan, whole = simulated
    with start(scan, "-o", "v.mha", "--backend", "cpu", launcher=["mpirun", "-n", 2]) as run:
        assert run.wait(120) == 0, run.stderr.read()
    assert_same(read_mha("v.mha").values, whole.values)


@pytest.mark.parametrize("method", ["sart", "cgls", "pwls"])
def test_iterative_methods_take_every_path(simulated, method):
    scan, whole = simulated
    values = reconstruct(scan, "--method", method, "--bin", 2, "--like", scan.parent / "whole.mha")
    inside = whole.values != 0
    assert np.corrcoef(values.values[inside], whole.values[inside])[0, 1] > 0.6


def test_corrections_leave_a_clean_scan_of_any_path_nearly_alone(simulated):
    scan, whole = simulated
    values = reconstruct(scan, "--zingers", 30, "--denoise", 1, "--rings", 3, "--drift").values
    assert np.sqrt(np.mean((values - whole.values) ** 2)) < 0.02 * whole.values.max()


def test_a_helix_resumes_and_its_memory_does_not_grow_with_its_length():
    def peak_bytes(turns):
        path = ["--helix-rise", 100, "--arc", 360 * turns, "--views", 60 * turns]
        feldspar(
            "simulate", "-o", f"scan{turns}", "--detector", "96,48", "--phantom", "ball", *path
        )
        flags = ["--memory-limit", "4M", "--backend", "cpu", "--no-self-check"]
        reconstruct(f"scan{turns}", *flags, "--profile", f"{turns}.json")
        return flags, json.loads(Path(f"{turns}.json").read_text())["peak_host_bytes"]

    (_, short), (flags, long) = peak_bytes(4), peak_bytes(24)
    # The longer scan's images take 26 MB as floats, and its volume 32 MB.
    assert long - short < 12e6
    with start("scan24", "-o", "v.mha", *flags, "--threads", 1) as run:
        wait_for_slices(run, "v.mha")
        run.kill()
    assert "Resuming" in feldspar("reconstruct", "scan24", "-o", "v.mha", *flags, "--resume").stderr
    assert_same(read_mha("v.mha").values, read_mha("volume.mha").values)
