"""The Python package on files: it agrees with the command line, and installs as a wheel."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import feldspar
import numpy as np
import program
import pytest
from program import ROOT, read_mha
from scipy import ndimage

SITE = {"PYTHONPATH": str(Path(feldspar.__file__).parents[1])}
pytestmark = pytest.mark.filterwarnings(
    "error::feldspar.ScanWarning", "ignore::feldspar.SpeedWarning"
)


def python(*arguments, interpreter=sys.executable, environment=SITE):
    result = subprocess.run(
        [interpreter, *arguments], env=os.environ | environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def askew(tmp_path_factory):
    folder = tmp_path_factory.mktemp("askew") / "scan"
    flags = ["--detector", 64, "--views", 120, "--axis-offset", 2.4, "--phantom", "ball"]
    program.feldspar("simulate", "-o", folder, *flags, "--misaligned")
    return folder


def test_a_scan_gives_what_the_command_line_gives(askew):
    scan = feldspar.open(askew)
    assert scan.inspect() == program.inspect(askew)
    found = scan.align()
    assert found["axis_offset_px"] == pytest.approx(2.4, abs=0.05)
    volume = scan.reconstruct(**found["options"], size=(60, 58, 56), rings=3)
    expected = program.reconstruct(askew, *found["flags"], "--size", "60,58,56", "--rings", 3)
    assert np.array_equal(volume, expected.values)
    assert np.allclose(volume.grid.origin, expected.origin[::-1])
    assert volume.profile["self_check"]["result"] == "ok"

    printed = json.loads(program.feldspar("analyse", "volume.mha", "--pores", "--json").stdout)
    for subject in [(volume,), ("volume.mha",), (volume.values, volume.grid)]:
        results = feldspar.analyse(*subject, pores=True, fit=["sphere:0,0,0,98"])
        assert results["material_volume_mm3"] == pytest.approx(printed["material_volume_mm3"])
        assert results["fits"][0]["centre_mm"] == pytest.approx([0, 0, 0], abs=0.1)


def test_a_volume_goes_into_an_array_or_a_file(askew):
    scan = feldspar.open(askew, axis_offset=2.4)
    out = np.empty(scan.grid(spacing=8).shape, np.float32)
    volume = scan.reconstruct(out=out, spacing=8)
    assert volume.values is out and scan.reconstruct_to("v.mha", volume.grid) == volume.grid
    assert np.array_equal(read_mha("v.mha").values, out)
    with pytest.raises(feldspar.OutputError, match="overwrite"):
        scan.reconstruct_to("v.mha")
    with pytest.raises(feldspar.InputError, match="nowhere"):
        feldspar.open("nowhere")
    with pytest.warns(feldspar.ScanWarning, match="axis_offset=2.4"):
        feldspar.open(askew).reconstruct()


def test_line_integrals_fit_the_projector_and_rtks_file_keeps_its_frame():
    program.feldspar("simulate", "-o", "scan", "--detector", "64,56", "--line-integrals")
    projections, geometry, grid = feldspar.open("scan").line_integrals()
    volume = feldspar.reconstruct(projections, geometry, grid)
    assert (
        np.std(feldspar.Projector(geometry, grid)(volume) - projections) < 0.02 * projections.max()
    )

    program.feldspar("export", "scan", "-o", "rtk.xml", "--projections", "stack.mha")
    stack = read_mha("stack.mha")
    expected = program.reconstruct("stack.mha", "--geometry", "rtk.xml")
    rtk = feldspar.Geometry.from_file("rtk.xml", rows=56, columns=64, pixel=stack.spacing[:2])
    volume = feldspar.reconstruct(stack.values, rtk)
    assert np.allclose(volume, expected.values, atol=1e-5)
    computed = feldspar.Projector(rtk, rtk.default_grid())(volume)
    assert np.std(computed - stack.values) < 0.02 * stack.values.max()


def test_a_preset_and_a_limit_are_options(askew):
    presets = Path(os.environ["XDG_STATE_HOME"], "feldspar/presets")
    presets.mkdir(parents=True, exist_ok=True)
    (presets / "self-aligning.toml").write_text("scan = '.'\naxis-offset = 'auto'\n")
    volume = feldspar.open(askew).reconstruct(preset="self-aligning")
    assert np.array_equal(volume, feldspar.open(askew, axis_offset="auto").reconstruct())
    limits = {"maximum": ["porosity=0.5%", "material_volume_mm3=1"]}
    assert feldspar.analyse(volume, pores=True, **limits)["result"] == "fail"


def test_python_exits_while_a_daemon_thread_is_at_work(askew):
    code = f"""
import feldspar, threading
working = threading.Event()
options = dict(method="sart", iterations=9999, progress=lambda _: working.set())
threading.Thread(target=feldspar.open("{askew}").reconstruct, kwargs=options, daemon=True).start()
print(working.wait())
"""
    assert python("-c", code) == "True\n"


def test_the_examples_run(askew):
    def numbers(name, *arguments):
        printed = python(ROOT / "examples/python" / name, *arguments)
        return [float(text) for text in re.findall(r": ([\d.]+)", printed)]

    offset, material = numbers("scan.py", askew)
    assert offset == pytest.approx(2.4, abs=0.05) and material > 1e6
    sirt, fdk = numbers("least_squares.py")
    assert sirt < 0.7 * fdk
    assert numbers("gradient.py") == pytest.approx([0.02], rel=0.02)


def test_the_manuals_programs_run():
    program.feldspar("simulate", "-o", "scan", "--detector", 48, "--views", 60)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    assert python("-c", "".join(blocks)).startswith("(48, ")


@pytest.mark.parametrize("first", [True, False])
def test_it_is_imported_before_or_after_other_libraries(first):
    program.feldspar("simulate", "-o", "scan", "--detector", 32, "--views", 60, "--phantom", "ball")
    # PyTorch's wheels make the system's C++ runtime global.
    others = """
import ssl, torch, h5py, itk, PyQt6.QtCore, ctypes
ctypes.CDLL("libstdc++.so.6", ctypes.RTLD_GLOBAL)
itk.Image[itk.F, 3].New()
"""
    use = """
feldspar.open("scan").reconstruct_to("v.nrrd")
assert feldspar.analyse("v.nrrd")["material_volume_mm3"] > 0
ssl.create_default_context()
print(itk.array_from_image(itk.imread("v.nrrd"))[16, 16, 16], torch.ones(2).sum().item())
"""
    code = "import feldspar" + others if first else others + "import feldspar"
    assert list(map(float, python("-c", code + use).split())) == pytest.approx([0.02, 2], rel=0.02)


def test_the_wheel_reconstructs_a_real_scan_in_a_fresh_environment(shared):
    (wheel,) = ROOT.glob("build/wheel/*.whl")
    subprocess.run([sys.executable, "-m", "venv", "fresh"], check=True)
    fresh = {"interpreter": "fresh/bin/python", "environment": {"PYTHONPATH": ""}}
    python("-m", "pip", "install", "--quiet", wheel, **fresh)
    libraries = " ".join(path.name for path in Path("fresh").rglob("feldspar/lib/*"))
    assert "libfeldspar" in libraries and not re.search("Qt|Rendering|cufft", libraries)
    reference = np.load(shared / "data/bones-short-scan/central_slice.npy")[::-1]
    code = f"""
import feldspar, numpy
scan = feldspar.open("{shared}/data/bones-short-scan", source_to_axis=130, source_to_detector=364)
grid = feldspar.Grid((1, *{reference.shape}), 0.266667)
numpy.save("ours", scan.reconstruct(grid, pixel=0.746667, arc=240, axis_offset=0.6).values[0])
assert "{ROOT}" not in open("/proc/self/maps").read()
"""
    python("-c", code, **fresh)
    y, x = np.indices(reference.shape) - (len(reference) - 1) / 2
    field = np.hypot(x, y) < 0.42 * len(reference)
    pair = [ndimage.gaussian_filter(each, 1)[field] for each in (np.load("ours.npy"), reference)]
    assert np.corrcoef(*pair)[0, 1] > 0.995
