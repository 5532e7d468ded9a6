"""A technician's day in the real window, on the measured scans. It needs a display and NumPy.

Every step leaves a picture, and must have no widget overlapped or clipped.
"""

import argparse
import re
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from analysis import Analysis
from inspection import Inspection
from night import Night
from other_scans import OtherScans
from window import PLUGIN, Window

ROOT = Path(__file__).resolve().parents[2]
BACKENDS = {"cpu": "CPU", "cuda": "GPU"}


@dataclass
class Scan:
    """What its SOURCE.md states."""

    name: str
    fields: dict
    axis_offset_px: float
    voxel_mm: float
    slices: dict  # The reference slices, with their heights in mm.


def fields(to_axis, to_detector, pixel, arc, **more):
    distances = {"source-to-axis": to_axis, "source-to-detector": to_detector}
    return distances | {"pixel": pixel, "arc": arc} | more


SCANS = [
    Scan(
        "printed-cylinder",
        fields(308.7, 457.7, 0.74052, -360, i0=52500),
        1.0,
        0.5,
        {"central_slice": 0, "slice_z_minus25mm": -25},
    ),
    Scan(
        "fuse-axis-offset",
        fields(70, 112, 0.044, -360, i0=65280, **{"central-row": 23.5}),
        -6.75,
        0.0275,
        {"central_slice": 0, "slice_z_minus2.2mm": -2.2},
    ),
    Scan("bones-short-scan", fields(130, 364, 0.746667, 240), 0.6, 0.266667, {"central_slice": 0}),
]


class Volume:
    """A .mha file, read without Feldspar."""

    def __init__(self, file):
        head, data = file.read_bytes().split(b"ElementDataFile = LOCAL\n", 1)
        header = dict(line.split(" = ") for line in head.decode().splitlines())
        size, self.spacing, self.origin = (
            np.array(header[key].split(), float) for key in ["DimSize", "ElementSpacing", "Offset"]
        )
        samples = np.frombuffer(
            data, {"MET_FLOAT": "<f4", "MET_USHORT": "<u2"}[header["ElementType"]]
        )
        slope, intercept = (
            float(header.get("rescale_slope", 1)),
            float(header.get("rescale_intercept", 0)),
        )
        self.values = slope * samples.reshape(size.astype(int)[::-1]) + intercept

    def slice_at(self, xy_mm, z_mm):
        values = self.values
        for axis, places_mm in [(2, [z_mm]), (1, xy_mm), (0, xy_mm)]:
            places = (np.array(places_mm) - self.origin[axis]) / self.spacing[axis]
            weights = np.maximum(0, 1 - abs(places[:, None] - np.arange(len(values))))
            values = np.moveaxis(np.tensordot(weights, values, 1), 0, -1)
        return values[0]


def smoothed(image):
    places = np.arange(len(image))
    kernel = np.exp(-0.5 * (places[:, None] - places) ** 2) / np.sqrt(2 * np.pi)
    return kernel @ image @ kernel


class Day:
    def __init__(self, window, data, folder, backend):
        self.window, self.data, self.folder, self.backend = window, data, folder, backend
        self.faults = []

    def expect(self, holds, what):
        """A fault does not end the run, since a GPU's time may be dear."""
        print("  ok    " if holds else "  FAULT ", what, flush=True)
        if not holds:
            self.faults.append(what)

    def step(self, name):
        self.window.settle()
        print(self.window.picture(name).name, flush=True)
        for fault in self.window.ask("layout"):
            self.expect(False, f"{name}: {fault}")

    def fill(self, values):
        """The form, with this run's back end."""
        window = self.window
        sections = {"i0": "input", "backend": "machine", "method": "method"}
        for name, value in (values | {"backend": BACKENDS[self.backend]}).items():
            if not window.find_all(name):
                window.click(f"{sections[name]} section")
            (window.choose if isinstance(value, str) else window.type)(name, value)

    def open(self, scan):
        window = self.window
        window.drop(self.data / scan.name)
        self.step(f"{scan.name}-opened")
        self.fill(scan.fields)
        window.press("F5")
        self.step(f"{scan.name}-preview")

    def align(self, scan):
        self.window.click("auto-align")
        self.window.reveal("axis-offset")
        self.step(f"{scan.name}-aligned")
        found = float(self.window.text("axis-offset"))
        self.expect(abs(found - scan.axis_offset_px) < 0.3, f"the axis offset is {found} px")

    def reconstruct(self, name):
        self.window.click("reconstruct")
        self.step(name)
        status = self.window.text("status")
        self.expect(status.startswith("Reconstructed"), status)

    def show_form(self):
        """It folds away while a volume is inspected."""
        if not self.window.find_all("scan name"):
            self.window.press("F8")

    def cancel(self, scan):
        """With voxels so fine that the run is still going."""
        window = self.window
        self.show_form()
        window.type("spacing", scan.voxel_mm / (8 if self.backend == "cuda" else 3))
        window.settle()
        results = window.cells("results")
        window.press("Ctrl+R")
        window.press("Esc")
        self.step(f"{scan.name}-cancelled")
        self.expect(window.text("status") == "Cancelled", window.text("status"))
        self.expect(window.cells("results") == results, "a cancelled run leaves no result")
        window.press("Ctrl+Z")
        window.settle()

    def look(self, scan):
        window = self.window
        window.pick("Display")
        window.type("level", 0.5)
        window.press("Ctrl+Z")
        window.settle()
        self.expect(window.text("status") == "Undone: Contrast", window.text("status"))
        window.drag("Axial", (0.4, 0.4), (0.45, 0.55))
        window.drag("SceneView", (0.5, 0.5), (0.6, 0.55))
        for mode in ["Translucent", "Solid"]:
            window.choose("render-mode", mode)
            self.step(f"{scan.name}-{mode.lower()}")
            drawn = window.ask("coloured", rect=window.find("SceneView")["rect"])
            self.expect(drawn > 0.01, f"the object covers {drawn:.1%} of the 3D view")

    def measure(self, scan):
        window = self.window
        window.pick("Measure")
        for tool, end in [
            ("distance", (0.6, 0.3)),
            ("profile", (0.7, 0.7)),
            ("circle", (0.6, 0.3)),
        ]:
            window.click(f"measure-{tool}")
            window.drag("Axial", (0.5, 0.5), end)
        self.step(f"{scan.name}-measured")
        _, distance, _, _, _, circle = window.cells("measurements")
        diameter = re.fullmatch(r"Ø (\S+) mm, \S+ ± \S+ 1/mm", circle)
        radius = float(distance.removesuffix(" mm"))
        self.expect(diameter and abs(float(diameter[1]) / radius - 2) < 0.01, circle)
        window.press("Ctrl+Z")
        window.settle()
        self.expect(window.text("status") == "Undone: Draw Circle 1", window.text("status"))
        window.press("Ctrl+Y")

    def export(self, name, voxels="32-bit float (exact)"):
        file = self.folder / f"{name}.mha"
        self.window.press("Ctrl+E")
        self.window.type("export file", file, enter=False)
        self.window.choose("export type", voxels)
        self.step(f"{name}-export")
        self.window.press("Return")
        self.window.wait(lambda: self.window.text("status") == f"Exported {file}", 60)
        self.window.settle()
        return Volume(file)

    def compare(self, scan, volume, least_correlation):
        for name, z_mm in scan.slices.items():
            # The reference has y falling with its rows.
            reference = np.load(self.data / scan.name / f"{name}.npy")[::-1]
            places = np.arange(len(reference)) - (len(reference) - 1) / 2
            ours = smoothed(volume.slice_at(scan.voxel_mm * places, z_mm))
            reference = smoothed(reference)
            field = np.hypot(places[:, None], places) < 0.42 * len(places)
            correlation = np.corrcoef(ours[field], reference[field])[0, 1]
            inside = field & (reference > 0.3 * np.percentile(reference[field], 99))
            error = ours[inside].mean() / reference[inside].mean() - 1
            self.expect(
                correlation > least_correlation and abs(error) < 0.02,
                f"{scan.name} {name}: correlation {correlation:.5f}, mean {error:+.2%}",
            )

    def show_profiler(self, name):
        self.window.press("Ctrl+7")
        self.step(name)
        summary = self.window.text("run summary")
        self.expect(("NVIDIA" if self.backend == "cuda" else "CPU") in summary, summary)
        print("  ", self.window.text("run findings").replace("\u2028", " | "))
        print("  ", *self.window.cells("stages"))

    def first_look_at(self, scan):
        self.open(scan)
        self.align(scan)
        self.reconstruct(f"{scan.name}-reconstructed")
        self.show_profiler(f"{scan.name}-profiler")
        self.cancel(scan)
        self.reconstruct(f"{scan.name}-again")
        self.look(scan)
        self.measure(scan)
        exact = self.export(scan.name)
        # The references correct no tilt, and Auto-align does.
        self.compare(scan, exact, 0.97)
        stored = self.export(f"{scan.name}-16-bit", "16-bit")
        steps = abs(stored.values - exact.values).max() / np.ptp(exact.values) * 65535
        self.expect(steps < 0.6, f"the 16-bit file is within {steps:.2f} of its steps")

    def tune(self):
        window = self.window
        window.press("Ctrl+8")
        window.wait(lambda: window.text("machine report"))
        window.click("test and measure")
        window.wait(lambda: window.text("machine status").startswith("Measured"))
        self.step("machine")
        print("  ", window.text("machine findings").replace("\u2028", " | "))
        if self.backend == "cuda":
            window.click("tune")
            window.wait(lambda: not window.find("stop measuring")["enabled"])
            self.step("tuned")
            self.expect(
                window.text("machine status").startswith("Tuned"), window.text("machine status")
            )

    def repeat_upright(self, scan):
        """With the references' own geometry, on the kernels as they are tuned."""
        window = self.window
        window.pick(scan.name, "results")
        window.settle()
        self.show_form()
        self.expect(window.text("scan name") == scan.name, f"the form follows to {scan.name}")
        window.type("axis-offset", scan.axis_offset_px)
        window.type("tilt", 0)
        self.reconstruct(f"{scan.name}-upright")
        self.compare(scan, self.export(f"{scan.name}-upright"), 0.995)

    def quit(self):
        self.window.press("Ctrl+Q")
        self.step("closing")
        self.expect("not been exported" in self.window.text("qt_msgbox_label"), "closing asks")
        self.window.click("Close Anyway")
        status = self.window.process.wait(60)
        self.expect(status == 0, f"the program ends with status {status}")

    def run(self):
        self.step("welcome")
        for scan in SCANS:
            self.first_look_at(scan)
        self.tune()
        for scan in SCANS:
            self.repeat_upright(scan)
        Inspection(self).run()
        Night(self, SCANS[-1]).run()
        Analysis(self).run()
        OtherScans(self).run()
        self.quit()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="the folder for the pictures")
    parser.add_argument("--backend", choices=BACKENDS, default="cpu")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data")
    parser.add_argument("--program", default=ROOT / "build/bin/feldspar-workstation")
    parser.add_argument("--plugin", default=ROOT / "build/test-bin" / PLUGIN)
    given = parser.parse_args()
    began = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as home,
        Window(shutil.which(given.program), given.plugin, home, given.pictures.resolve()) as window,
    ):
        day = Day(window, given.data.resolve(), Path(home), given.backend)
        day.run()
    print(f"{len(day.faults)} faults in {time.monotonic() - began:.0f} s", *day.faults, sep="\n")
    return 1 if day.faults else 0


if __name__ == "__main__":
    sys.exit(main())
