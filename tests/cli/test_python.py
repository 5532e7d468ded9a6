"""The Python package on arrays, against exact projections of ellipsoids."""

import copy
import gc
import os
import pickle
import signal
import threading
import time
import warnings

import feldspar
import numpy as np
import pytest
import torch
import vectors as v

ROWS, COLUMNS = 40, 56
BODIES = [((0, 0, 0), (20, 17, 13), v.WATER), ((8, -5, 4), 3, v.WATER)]
VIEWS = v.circle(np.arange(0, 360, 4), offset_px=1.5)
GRID = feldspar.Grid(shape=(32, 44, 48), spacing=1)
pytestmark = pytest.mark.filterwarnings(
    "error::feldspar.ScanWarning", "ignore::feldspar.SpeedWarning"
)


def geometry_of(views=VIEWS, **more):
    return feldspar.Geometry.from_vectors(views.reshape(-1, 12), rows=ROWS, columns=COLUMNS, **more)


GEOMETRY = geometry_of()
EXACT = v.project(VIEWS, COLUMNS, ROWS, BODIES)


def places(grid):
    """[z, y, x, 3] of (x, y, z)."""
    steps = np.moveaxis(np.indices(grid.shape), 0, -1) * grid.spacing
    return (grid.origin + steps @ grid.axes)[..., ::-1]


def voxelised(grid):
    total = np.zeros(grid.shape)
    for corner in np.ndindex(3, 3, 3):
        points = places(grid) + (np.array(corner) - 1) / 3 * grid.spacing[0]
        for middle, radii, value in BODIES:
            total += value * (np.linalg.norm((points - middle) / radii, axis=-1) < 1) / 27
    return np.float32(total)


def assert_is_phantom(values, grid=GRID):
    points, values = places(grid), np.asarray(host(values))
    assert values[np.linalg.norm(points - (-5, 3, 0), axis=-1) < 6].mean() == pytest.approx(
        v.WATER, rel=0.005
    )
    bead = values > 1.6 * v.WATER
    assert np.average(points[bead], 0, values[bead]) == pytest.approx(BODIES[1][0], abs=0.2)


def host(array):
    return array.cpu().numpy() if torch.is_tensor(array) else getattr(array, "get", lambda: array)()


@pytest.fixture(params=["numpy", "torch", "torch-cuda", "cupy-cuda"])
def convert(request):
    if request.param.endswith("cuda") and not torch.cuda.is_available():
        pytest.skip("there is no GPU, or no PyTorch for it")
    if request.param == "cupy-cuda":
        return pytest.importorskip("cupy").array
    device = "cuda" if request.param == "torch-cuda" else "cpu"
    return np.array if request.param == "numpy" else lambda a: torch.tensor(a, device=device)


def assert_alike(result, given):
    assert type(result) is type(given) and result.device == given.device


@pytest.mark.parametrize("method", ["fdk", "cgls"])
def test_reconstruction_stays_on_the_device_of_its_input(convert, method):
    given = convert(EXACT)
    options = {"iterations": 20} if method == "cgls" else {"window": "hann"}
    for _ in range(2):
        volume = feldspar.reconstruct(given, GEOMETRY, GRID, method=method, **options)
        assert_alike(volume, given)
        assert_is_phantom(volume)
    assert "backproject" in [stage["name"] for stage in feldspar.last_profile()["stages"]]


@pytest.mark.parametrize(
    ("views", "options"),
    [
        (VIEWS, {}),
        (VIEWS, {"mask": False, "window": "cosine", "sampling": "footprint"}),
        (v.circle(np.arange(0, 360, 1.25)), {"precision": "fast"}),
        (v.circle(np.arange(0, 220, 2)), {"pad": 0.2}),
        (v.helix(3, 36), {}),
        (VIEWS, {"rings": 3}),
    ],
    ids=["plain", "filtered", "fast", "short", "helix", "corrected"],
)
def test_every_route_gives_the_volume_of_the_cpu(convert, views, options):
    projections, geometry = v.project(views, COLUMNS, ROWS, BODIES), geometry_of(views)
    grid = feldspar.Grid((40, 60, 60), 1)
    expected = feldspar.reconstruct(projections, geometry, grid, backend="cpu", **options)
    out = convert(np.full(grid.shape, np.nan, np.float32))
    astra = convert(np.ascontiguousarray(projections.transpose(1, 0, 2)))
    assert feldspar.reconstruct(astra, geometry, grid, order="astra", out=out, **options) is out
    assert abs(host(out) - expected).max() < 0.01 * v.WATER


def test_the_projector_is_near_exact_and_its_transpose_is_exact(convert):
    A, volume = feldspar.Projector(GEOMETRY, GRID), convert(voxelised(GRID))
    projections = A(volume)
    assert_alike(projections, volume)
    assert np.std(host(projections) - EXACT) < 0.01 * EXACT.max()
    other = np.random.default_rng(1).random(GEOMETRY.shape, np.float32)
    back = A.T(convert(other), out=convert(np.full(GRID.shape, np.nan, np.float32)))
    assert np.vdot(np.float64(host(back)), host(volume)) == pytest.approx(
        np.vdot(np.float64(other), host(projections)), rel=1e-5
    )


def test_orders_batches_and_slices_give_the_same(convert):
    A, volume = feldspar.Projector(GEOMETRY, GRID), voxelised(GRID)
    astra = feldspar.Projector(GEOMETRY, GRID, order="astra")
    plain = host(A(convert(volume)))
    assert np.array_equal(host(astra(convert(volume))), plain.transpose(1, 0, 2))
    back = host(A.T(convert(plain)))
    assert np.allclose(host(astra.T(convert(plain.transpose(1, 0, 2).copy()))), back, 1e-5)
    assert np.array_equal(host(A(convert(np.stack([0 * volume, volume])[None])))[0, 1], plain)
    framed = convert(np.pad(volume, 1, constant_values=7))
    assert np.array_equal(host(A(framed[1:-1, 1:-1, 1:-1])), plain)
    assert np.array_equal(host(A(convert(volume.repeat(2, axis=2))[..., ::2])), plain)
    wide = convert(np.zeros((90, ROWS, COLUMNS + 2), np.float32))
    A(convert(volume), out=wide[..., 1:-1])
    assert np.array_equal(host(wide), np.pad(plain, [(0, 0), (0, 0), (1, 1)]))


def test_numpy_arrays_may_be_read_only_or_run_backward():
    flipped = EXACT[::-1, ::-1].copy()
    flipped.flags.writeable = False
    assert_is_phantom(feldspar.reconstruct(flipped[::-1, ::-1], GEOMETRY, GRID))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.filterwarnings("ignore:Input #0 requires gradient and is not a double")
def test_gradients_pass_gradcheck(device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU, or no PyTorch for it")
    geometry = feldspar.Geometry.from_vectors(VIEWS[::18], rows=5, columns=6)
    A = feldspar.Projector(geometry, feldspar.Grid((3, 4, 5), 1.1))
    torch.manual_seed(1)
    for each in [A, A.T]:
        x = torch.rand(each.input_shape, device=device, requires_grad=True)
        limits = {"eps": 0.1, "atol": 1e-4, "rtol": 1e-3, "nondet_tol": 1e-5}
        assert torch.autograd.gradcheck(each, x, **limits)
        assert torch.autograd.gradgradcheck(each, x, **limits)
    A(x := torch.rand(A.input_shape, device=device, requires_grad=True)).sum().backward()
    assert torch.allclose(x.grad, A.T(torch.ones(A.output_shape, device=device)))


def test_forward_mode_and_function_transforms_pass_through():
    A = feldspar.Projector(
        feldspar.Geometry.from_vectors(VIEWS[::18], 5, 6), feldspar.Grid((3, 4, 5), 1)
    )
    x, tangent = torch.rand(2, *A.input_shape)
    assert torch.equal(torch.func.jvp(A, (x,), (tangent,))[1], A(tangent))
    assert torch.allclose(torch.func.grad(lambda x: (A(x) ** 2).sum())(x), 2 * A.T(A(x)))
    assert torch.equal(torch.vmap(A, in_dims=1)(torch.stack([x, tangent], 1))[1], A(tangent))
    assert torch.equal(feldspar.torch.Projection.apply(x, A), A(x))


def test_a_used_projector_is_copied_and_pickled():
    back = feldspar.Projector(GEOMETRY, GRID, order="astra").T
    expected = back(EXACT.transpose(1, 0, 2))
    for twin in [copy.deepcopy(back), pickle.loads(pickle.dumps(back))]:
        assert np.array_equal(twin(EXACT.transpose(1, 0, 2)), expected)
    assert copy.deepcopy(geometry_of(detector_radius=150)).vectors[0, 12] == 150


def test_an_option_without_effect_and_radians_are_warned_of():
    with pytest.warns(feldspar.ScanWarning, match="Without effect on fdk: `tv`"):
        feldspar.reconstruct(EXACT, GEOMETRY, GRID, tv=0.1)
    with pytest.warns(feldspar.ScanWarning, match="radians"):
        feldspar.Geometry.circular(np.linspace(0, np.pi, 20), 4, 4, beam="parallel", pixel=1)


def test_a_cuda_stream_is_waited_for():
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU, or no PyTorch for it")
    A, exact = feldspar.Projector(GEOMETRY, GRID), torch.tensor(EXACT, device="cuda")
    for call in [A.T, lambda views: feldspar.reconstruct(views, GEOMETRY, GRID)]:
        expected, late = call(exact), torch.zeros_like(exact)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(200_000_000)
            late.copy_(exact)
            assert torch.allclose(call(late), expected, atol=1e-6 * expected.max().item())


def test_matrices_a_circle_and_an_oblique_grid_describe_the_same():
    matrices = []
    for source, centre, column, row in VIEWS:
        first = centre - (COLUMNS - 1) / 2 * column - (ROWS - 1) / 2 * row - source
        inverse = np.linalg.inv(np.c_[column, row, first])
        matrices.append(np.c_[inverse, -inverse @ source])
    lengths = {"source_to_axis": 300, "source_to_detector": 600, "pixel": 2, "axis_offset": 1.5}
    circle = feldspar.Geometry.circular(range(0, 360, 4), ROWS, COLUMNS, **lengths)
    assert np.allclose(circle.vectors, VIEWS.reshape(-1, 12))
    turn = v.Rotation.from_euler("xz", [20, 30], degrees=True).as_matrix()
    grid = feldspar.Grid((44, 46, 48), 1, axes=turn)
    from_matrices = feldspar.Geometry.from_matrices(matrices, ROWS, COLUMNS)
    assert_is_phantom(feldspar.reconstruct(EXACT, from_matrices, grid), grid)
    computed = feldspar.Projector(from_matrices, grid)(voxelised(grid))
    assert np.std(computed - EXACT) < 0.01 * EXACT.max()
    assert_is_phantom(feldspar.reconstruct(EXACT, circle), circle.default_grid())


def test_a_curved_detector_is_reconstructed_and_refused_by_the_projector():
    curved = v.project(VIEWS, COLUMNS, ROWS, BODIES, radius=150)
    geometry = feldspar.Geometry.from_vectors(
        np.c_[VIEWS.reshape(-1, 12), np.full(90, 150)], ROWS, COLUMNS
    )
    assert_is_phantom(feldspar.reconstruct(curved, geometry, GRID))
    with pytest.raises(feldspar.InputError, match="flat detectors"):
        feldspar.Projector(geometry, GRID)(voxelised(GRID))


def test_counts_with_references_outlive_their_names():
    flat = np.random.default_rng(1).uniform(3e4, 4e4, (ROWS, COLUMNS))
    counts = np.uint16(100 + flat * np.exp(-EXACT))
    scan = feldspar.Scan.from_arrays(
        counts[:, :, ::-1].copy()[:, :, ::-1],
        GEOMETRY,
        np.uint16(flat + 100),
        np.uint16(0 * flat + 100),
    )
    gc.collect()
    assert_is_phantom(scan.reconstruct(GRID))
    assert abs(scan.line_integrals()[0] - EXACT).max() < 1e-3


VOLUME = np.zeros(GRID.shape, np.float32)
MISTAKES = {
    "not float32": lambda: feldspar.reconstruct(np.float64(EXACT), GEOMETRY, GRID),
    "a list, not an array": lambda: feldspar.reconstruct([1.0], GEOMETRY, GRID),
    'order="astra"': lambda: feldspar.reconstruct(EXACT.transpose(1, 0, 2), GEOMETRY, GRID),
    r"must have \(32, 44, 48\)": lambda: feldspar.Projector(GEOMETRY, GRID)(VOLUME.T),
    "`out` has the shape": lambda: feldspar.reconstruct(EXACT, GEOMETRY, GRID, out=EXACT),
    "read-only": lambda: feldspar.reconstruct(
        EXACT, GEOMETRY, GRID, out=np.broadcast_to(VOLUME, GRID.shape)
    ),
    "share their memory": lambda: feldspar.reconstruct(
        EXACT, GEOMETRY, GRID, out=torch.zeros(48).expand(GRID.shape)
    ),
    "overlaps the input": lambda: feldspar.reconstruct(
        EXACT, GEOMETRY, GRID, out=EXACT.ravel()[: VOLUME.size].reshape(GRID.shape)
    ),
    "device meta": lambda: feldspar.Projector(GEOMETRY, GRID)(
        torch.zeros(GRID.shape, device="meta")
    ),
    "requires a gradient": lambda: feldspar.reconstruct(
        torch.tensor(EXACT, requires_grad=True), GEOMETRY, GRID
    ),
    "window": lambda: feldspar.reconstruct(EXACT, GEOMETRY, GRID, windw="hann"),
    "Both a grid and `spacing`": lambda: feldspar.reconstruct(EXACT, GEOMETRY, GRID, spacing=2),
    "Give a feldspar.Grid": lambda: feldspar.reconstruct(EXACT, GEOMETRY, (32, 44, 48)),
    'beam="parallel"': lambda: feldspar.Projector(
        geometry_of(VIEWS * [[0.003], [1], [1], [1]]), GRID
    )(VOLUME),
    "cannot be a volume": lambda: feldspar.reconstruct(EXACT, GEOMETRY, GRID, start=VOLUME),
    "12 numbers a view": lambda: feldspar.Geometry.from_vectors(np.ones((5, 11)), 4, 4),
    "form no image": lambda: feldspar.Geometry.from_vectors(np.ones((5, 12)), 4, 4),
    "outside the limits": lambda: feldspar.Geometry.from_vectors(VIEWS, 10**12, 4),
    "`source_to_axis`": lambda: feldspar.Geometry.circular([0, 90], 4, 4, pixel=1),
    "positive voxel size": lambda: feldspar.Grid((4, 4, 4), 0),
    "whole number": lambda: feldspar.Grid((4, 4.5, 4), 1),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_is_named_with_its_remedy(words):
    with pytest.raises(ValueError, match=words) as raised:
        MISTAKES[words]()
    assert isinstance(raised.value, feldspar.InputError) and raised.value.remedy


def test_counts_taken_for_line_integrals_are_warned_of_at_the_callers_line(convert):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        feldspar.reconstruct(convert(np.float32(1e4 * np.exp(-EXACT))), geometry_of(), GRID)
    doubt = next(each for each in caught if each.message.id == "input-kind-doubt")
    assert 'input_kind="counts"' in str(doubt.message) and doubt.filename == __file__


def test_other_threads_run_and_ctrl_c_stops_a_call_that_shows_progress():
    fractions = []

    def interrupt():
        while not fractions:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    # A process that was started in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        feldspar.reconstruct(
            EXACT, GEOMETRY, GRID, method="sart", iterations=10_000, progress=fractions.append
        )
    assert 0 < fractions[-1] < 1
    assert_is_phantom(feldspar.reconstruct(EXACT, GEOMETRY, GRID))
