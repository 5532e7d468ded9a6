"""`feldspar analyse` as it is used: limits, templates, files, mishaps and batches."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from parts import analyse, box_triangles, warnings_of, write_stl, write_volume
from program import ROOT, feldspar

SAMPLE = ROOT / "tests/cli/samples/analysis-1.toml"
SIDES_MM = (20, 14, 10)


def casting(side=64):
    """A block with pores of 4 and 3 mm."""
    x = np.float32((np.arange(side) - (side - 1) / 2) * 32 / side)
    z, y = x[:, None, None], x[:, None]
    depth = np.minimum(np.minimum(10 - abs(x), 7 - abs(y)), 5 - abs(z))
    for centre, radius in [(4, 2), (-5, 1.5)]:
        depth = np.minimum(depth, np.sqrt((x - centre) ** 2 + y**2 + z**2) - radius)
    noise = np.random.default_rng(1).standard_normal(depth.shape, np.float32) / 30
    return np.float32(np.clip(0.5 + depth * side / 48, 0, 1) + noise)


@pytest.fixture
def part():
    return write_volume("part.mha", casting())


def refusal(*arguments):
    return feldspar("analyse", *arguments, status=2).stderr


def test_limits_decide_the_exit_status_and_all_files_say_the_same(part):
    flags = [part, "--pores", "--require-pass", "--overwrite", "-o", "report"]
    feldspar("analyse", *flags, "--maximum", "porosity=2%")
    feldspar("analyse", *flags, "--maximum", "porosity=1,5 %", status=1)
    result = json.loads(Path("report.json").read_text())
    assert result["result"] == "fail"
    # The ramp at a pore's edge, 0.75 mm wide, adds to its volume.
    voids = sum(4 * np.pi / 3 * radius * (radius**2 + 0.75**2 / 4) for radius in (2, 1.5))
    assert result["porosity"] == pytest.approx(voids / np.prod(SIDES_MM), rel=0.02)
    with open("report.csv", encoding="utf-8-sig", newline="") as table:
        rows = {(row["kind"], row["name"]): row for row in csv.DictReader(table)}
    assert rows["figure", "porosity"]["result"] == "fail"
    assert float(rows["pore", "2"]["x_mm"]) == pytest.approx(-5, abs=0.05)
    assert float(rows["pore", "2"]["depth_mm"]) == pytest.approx(5, abs=0.1)
    assert Path("report.pdf").read_bytes().count(b"/Subtype /Image") >= 6


def test_a_limit_on_what_was_not_measured_fails(part):
    assert analyse(part, "--minimum", "thickness_minimum_mm=0.1")["result"] == "fail"


def test_a_template_of_version_1_runs_and_is_saved_as_it_was(part):
    shutil.copy(SAMPLE, "old.toml")
    write_stl("nominal.stl", box_triangles(SIDES_MM))
    result = analyse(part, "--template", "old.toml", "--save-template", "new.toml")
    assert Path("new.toml").read_text() == SAMPLE.read_text()
    assert result["result"] == "pass"
    assert result["figures"]["diameter_1_mm"]["value"] == pytest.approx(4, abs=0.1)


def test_a_memory_limit_changes_no_pore_and_no_wall():
    part = write_volume("part.mha", casting(256), 0.125)
    flags = [part, "--pores", "--thickness"]
    whole, limited = analyse(*flags), analyse(*flags, "--memory-limit", "60M")
    assert len(whole["pores"]) == 2
    for name in ["material_volume_mm3", "porosity", "largest_pore_mm", "pore_count"]:
        assert limited["figures"][name]["value"] == pytest.approx(
            whole["figures"][name]["value"], rel=1e-4
        )
    assert limited["thickness_mm"]["median"] == pytest.approx(
        whole["thickness_mm"]["median"], abs=0.125
    )


@pytest.mark.parametrize("kind", ["noise", "even", "ramp"])
def test_a_volume_with_no_material_gets_no_number(kind):
    noise = np.random.default_rng(2).normal(size=(48, 48, 48))
    values = {"noise": noise, "even": 0 * noise, "ramp": np.indices(noise.shape)[2] + noise}[kind]
    assert "material" in refusal(write_volume("empty.mha", np.float32(values)), "--pores")


def test_a_text_stl_gives_what_a_binary_one_does(part):
    triangles = box_triangles(SIDES_MM)
    facets = "".join(
        "facet normal 0 0 0\r\nouter loop\r\n"
        + "".join(f"vertex {x:e} {y:e} {z:e}\r\n" for x, y, z in each)
        + "endloop\r\nendfacet\r\n"
        for each in triangles
    )
    Path("text.STL").write_text(f"solid block\r\n{facets}endsolid block\r\n")
    binary = analyse(part, "--nominal", write_stl("binary.stl", triangles))
    assert warnings_of(binary) == ["unplanned-void"] and binary["deviation_mm"]["rms"] < 0.03
    assert analyse(part, "--nominal", "text.STL")["figures"] == binary["figures"]


@pytest.mark.parametrize(
    ("triangles", "cause"),
    [
        (box_triangles(SIDES_MM)[2:], "open"),
        (box_triangles(SIDES_MM)[:0], "triangles"),
        (box_triangles(SIDES_MM) / 25.4, "25.4"),
        (box_triangles(SIDES_MM) / 1000, "1000"),
    ],
)
def test_a_bad_mesh_is_refused_with_its_name_and_the_cause(part, triangles, cause):
    message = refusal(part, "--nominal", write_stl("bad.stl", triangles))
    assert "bad.stl" in message and cause in message


@pytest.mark.parametrize(
    ("centre", "sides", "deviation_mm"), [((0, 0, 7.5), (2, 2, 5), -5), ((0, 4, 0), (-3, 2, 4), 4)]
)
def test_a_pin_or_a_cavity_that_the_part_lacks_is_a_deviation(part, centre, sides, deviation_mm):
    """A negative side turns the box inside out."""
    triangles = np.concatenate([box_triangles(SIDES_MM), box_triangles(sides) + centre])
    result = analyse(part, "--nominal", write_stl("more.stl", triangles), "--no-align")
    assert "missing-feature" in warnings_of(result)
    found = result["deviation_mm"]["minimum" if deviation_mm < 0 else "maximum"]
    assert found == pytest.approx(deviation_mm, abs=0.5)


@pytest.mark.parametrize("region", ["--box=-12,-9,0,12,9,7", "--cylinder=0,0,0,4,14"])
def test_a_pore_that_the_region_cuts_is_told_of_and_is_no_deviation(part, region):
    nominal = write_stl("block.stl", box_triangles(SIDES_MM))
    result = analyse(part, "--pores", region, "--maximum", "largest_pore_mm=1")
    assert warnings_of(result) == ["cut-pores"] and result["result"] == "fail"
    assert result["figures"]["largest_pore_mm"]["value"] == pytest.approx(4, abs=0.1)
    if "box" in region:
        deviation = analyse(part, region, "--nominal", nominal, "--no-align")["deviation_mm"]
        assert deviation["minimum"] > -0.1


def test_a_region_does_not_change_the_wall_that_it_cuts():
    z, y, x = np.indices((40, 80, 80)) - 39.5
    tube = np.float32(np.clip(0.5 + (6 - abs(np.hypot(x, y) - 28)) / 1.5, 0, 1))
    thickness = analyse(tube, "--thickness", "--box=-20,-20,-8,13.5,20,8")["thickness_mm"]
    assert [thickness["mean"], thickness["maximum"]] == pytest.approx([6, 6], abs=0.1)


def test_dense_specks_in_a_faint_part_are_not_taken_for_the_part(shared):
    scan = shared / "data/printed-cylinder/projections"
    geometry = ["--source-to-axis", 308.7, "--source-to-detector", 457.7, "--pixel", 0.74052]
    feldspar("reconstruct", scan, "-o", "tube.mha", *geometry, "--arc=-360", "--no-self-check")
    assert "--material" in refusal("tube.mha", "--thickness")


def test_a_share_needs_its_percent_sign(part):
    assert "percent sign" in refusal(part, "--pores", "--maximum", "porosity=0.1")
    Path("bare.toml").write_text("pores = true\n[limits.porosity]\nmaximum = 0.1\n")
    assert "percent sign" in refusal(part, "--template", "bare.toml")


def test_no_output_replaces_an_input(part):
    before = Path(part).read_bytes()
    result = feldspar("analyse", part, "--save-labels", part, "--overwrite", status=None)
    assert result.returncode in (2, 4) and part in result.stderr
    assert Path(part).read_bytes() == before


def verdicts():
    with open("out/summary.csv", encoding="utf-8-sig", newline="") as table:
        return {
            row["name"]: (row["analysis"], row["analysis_remarks"]) for row in csv.DictReader(table)
        }


def test_a_batch_judges_each_part_and_follows_its_template():
    feldspar("simulate", "-o", "scans/a b", "--detector", 48, "--views", 72)
    template, report = Path("limits.toml"), Path("out/a b.analysis.json")
    batch = ["batch", "scans", "-o", "out", "--backend", "cpu"]
    template.write_text("threshold = 0.01\n[limits.material_volume_mm3]\nminimum = 1\n")
    feldspar(*batch, "--analysis", template)
    assert verdicts() == {"a b": ("pass", "")}
    assert json.loads(report.read_text()) == analyse("out/a b.mha", "--template", template)
    assert 'href="a%20b.analysis.pdf"' in Path("out/summary.html").read_text()
    made = report.stat().st_mtime_ns
    feldspar(*batch, "--analysis", template)
    feldspar(*batch)
    assert report.stat().st_mtime_ns == made and verdicts()["a b"][0] == "pass"

    template.write_text(template.read_text().replace("minimum", "maximum"))
    assert "Material volume" in feldspar(*batch, "--analysis", template, "-q", status=1).stderr
    assert verdicts()["a b"][0] == "fail"
    feldspar(*batch, "--overwrite")
    assert verdicts()["a b"] == ("", "") and not report.exists()

    template.write_text("threshold = 5\n")
    feldspar(*batch, "--analysis", template, status=1)
    assert verdicts()["a b"][0] == "error" and "no material" in verdicts()["a b"][1]


def test_the_demos_lighter_insert_is_not_passed_off_as_pores():
    feldspar("simulate", "-o", "demo", "--detector", 128, "--views", 200)
    feldspar("reconstruct", "demo", "-o", "demo.mha")
    assert "is not empty" in feldspar("analyse", "demo.mha", "--pores").stderr
