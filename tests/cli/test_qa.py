import hashlib
import json
from pathlib import Path

import pytest
from program import ROOT, feldspar, reconstruct


def qa(*flags, status=0):
    flags = ["-o", "report", "--overwrite", "--json", *flags]
    return json.loads(feldspar("qa", "volume.mha", *flags, status=status).stdout)


def figures(report):
    return {name: metric["value"] for name, metric in report["metrics"].items()}


def test_a_smoother_window_lowers_noise_and_mtf_and_limits_set_the_status():
    simulation = ["--phantom", "ball", "--detector", 96, "--views", 120, "--photons", 50_000]
    feldspar("simulate", "-o", "scan", *simulation)
    reconstruct("scan")
    sharp = figures(qa())
    reconstruct("scan", "--window", "hann")
    report = qa("--verdict", "Accepted")
    smooth = figures(report)
    assert smooth["mean"] == pytest.approx(0.02, rel=0.01)
    assert smooth["noise"] < 0.5 * sharp["noise"]
    assert smooth["mtf50"] < 0.8 * sharp["mtf50"]
    assert (report["recipe"]["window"], report["verdict"]) == ("hann", "accepted")
    digest = hashlib.sha256(Path("volume.mha").read_bytes()).hexdigest()
    assert report["sha256"]["volume file"] == digest

    Path("limits.toml").write_text(f"[mtf50]\nminimum = {sharp['mtf50']}\n")
    assert qa("--limits", "limits.toml")["result"] == "fail"
    qa("--limits", "limits.toml", "--require-pass", status=1)
    assert "already exists" in feldspar("qa", "volume.mha", "-o", "report.pdf", status=4).stderr


def shape_of(value, path=""):
    """Every key that has a value, with the kind of that value."""
    if isinstance(value, dict):
        return {key for name, part in value.items() for key in shape_of(part, f"{path}/{name}")}
    if isinstance(value, list):
        return {key for part in value for key in shape_of(part, f"{path}[]")}
    return set() if value is None else {(path, isinstance(value, str))}


def test_a_report_keeps_every_key_of_version_1():
    samples = ROOT / "tests/quality/samples"
    simulation = ["--phantom", "ball", "--detector", 40, "--views", 60, "--photons", 50_000]
    feldspar("simulate", "-o", "scan", *simulation)
    reconstruct("scan")
    flags = ["--measurements", samples / "measurements-1.json", "--verdict", "accepted"]
    report = qa(*flags, "--limits", samples / "limits-1.toml")
    released = json.loads((samples / "report-1.json").read_text())
    assert report["format_version"] == released["format_version"]
    assert shape_of(released) - shape_of(report) == set()


def test_calibration_equals_reconstructing_with_the_corrected_distance():
    feldspar("simulate", "-o", "scan", "--phantom", "ball", "--detector", 64, "--views", 90)
    reconstruct("scan")
    line = dict(name="Bar", shape="distance", points_mm=[[0, 0, 0], [10, 0, 0]])
    line |= dict(right=[1, 0, 0], up=[0, 1, 0])
    Path("bar.json").write_text(json.dumps(dict(format_version=1, measurements=[line])))
    before = figures(qa())
    report = qa("--measurements", "bar.json", "--known-length", "Bar=11")
    reconstruct("scan", "--source-to-axis", report["recipe"]["source-to-axis"].split()[0])
    for after in figures(report), figures(qa()):
        assert after["diameter"] == pytest.approx(1.1 * before["diameter"], rel=0.002)
        assert after["mean"] == pytest.approx(before["mean"] / 1.1, rel=0.002)


def test_a_real_cylinder_reads_as_its_source_states(shared):
    flags = ["--source-to-axis", 308.7, "--source-to-detector", 457.7, "--pixel", 0.74052]
    flags += ["--arc", -360, "--axis-offset", 1, "--size", "175,175,1", "--spacing", 0.5]
    reconstruct(shared / "data/printed-cylinder/projections", *flags)
    report = qa()
    assert figures(report)["diameter"] == pytest.approx(54.2, abs=0.3)
    assert figures(report)["mean"] == pytest.approx(0.0196, abs=0.0006)
    assert figures(report)["noise"] == pytest.approx(0.007, abs=0.0005)
    assert "truncation" in [finding["id"] for finding in report["findings"]]


def test_a_real_scan_with_clipped_air_is_called_saturated(shared):
    flags = ["--source-to-axis", 70, "--source-to-detector", 112, "--pixel", 0.044, "--size", 16]
    reconstruct(shared / "data/fuse-axis-offset/projections", *flags)
    assert "saturation" in [finding["id"] for finding in qa()["findings"]]
