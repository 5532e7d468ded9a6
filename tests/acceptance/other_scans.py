"""The acceptance run's simulated scans: other paths, PWLS, Improve, motion and numbered slices."""

import subprocess
from pathlib import Path

import numpy as np

WATER = 0.02
PATHS = {
    "helix": ["--views", 360, "--arc", 1080, "--helix-rise", 80],
    "circles": ["--views", 240, "--circles", 2, "--circle-step", 150],
    "curved": ["--views", 120, "--detector-radius", 1500],
}


def water_in(volume):
    """Its median and its noise. Inserts are too few to move either."""
    values = volume.values[abs(volume.values / WATER - 1) < 0.4]
    level = np.median(values)
    return level, 1.48 * np.median(abs(values - level))


class OtherScans:
    def __init__(self, day):
        self.day, self.window, self.expect, self.step = day, day.window, day.expect, day.step
        self.program = Path(day.window.process.args[0]).with_name("feldspar")

    def run_program(self, *arguments):
        subprocess.run([self.program, *map(str, arguments)], check=True, capture_output=True)

    def open(self, name, *flags):
        self.run_program("simulate", "-o", self.day.folder / name, "--detector", 96, *flags)
        self.window.drop(self.day.folder / name)
        self.day.show_form()
        self.day.fill({})

    def volume(self, name):
        self.day.reconstruct(name)
        return self.day.export(name)

    def follow_paths(self):
        for name, flags in PATHS.items():
            self.open(name, *flags)
            error = water_in(self.volume(name))[0] / WATER - 1
            self.expect(abs(error) < 0.005, f"{name}: water is {error:+.2%} off")
        self.open("plate", "--views", 120, "--axis-lean", 40)
        slices, rows, _ = self.volume("plate").values.shape
        self.expect(slices < rows, f"the plate's grid has {slices} slices of {rows} rows")

    def quieten(self):
        self.open("noisy", "--views", 120, "--photons", 20000)
        _, before = water_in(self.volume("noisy"))
        self.day.show_form()
        self.day.fill({"method": "PWLS"})
        level, after = water_in(self.volume("pwls"))
        self.expect(abs(level / WATER - 1) < 0.01, f"PWLS reads {level:.5f} for water")
        self.expect(after < before / 2, f"PWLS leaves {after / before:.0%} of the noise")

    def improve(self):
        self.open("askew", "--views", 120, "--axis-offset", 2.6, "--misaligned")
        self.window.click("improve now")
        self.window.wait(lambda: self.window.cells("attempts"))
        self.step("improved")
        found = float(self.window.text("axis-offset"))
        self.expect(abs(found - 2.6) < 0.1, f"Improve finds an axis offset of {found} px")

    def find_row(self):
        window = self.window
        cone = ["--source-to-axis", 500, "--source-to-detector", 750]
        self.run_program(
            "simulate",
            "-o",
            self.day.folder / "tall",
            "--detector",
            96,
            "--views",
            120,
            *cone,
            "--central-row",
            36,
        )
        recipe = next((self.day.folder / "tall").glob("*.toml"))
        lines = recipe.read_text().splitlines(keepends=True)
        recipe.write_text("".join(line for line in lines if not line.startswith("central-row")))
        window.drop(recipe)
        self.day.show_form()
        self.day.fill({})
        window.press("F5")
        for button in ["auto-align", "+0.25 px"]:
            window.settle()
            window.click(button)
            window.settle()
            found = float(window.text("central-row"))
            self.expect(abs(found - 36) < 0.5, f"after {button}, the central row is {found}")
        self.step("central-row")

    def steady(self):
        window, folder, table = self.window, self.day.folder / "shaken", self.day.folder / "shifts"
        np.savetxt(table, np.random.default_rng(1).normal(0, 1.5, (120, 2)))
        self.open("shaken", "--views", 120)
        _, truth = water_in(self.volume("still"))
        recipe = next(folder.glob("*.toml"))
        # Shifts that are stated but did not happen are as bad as the reverse.
        shaken = recipe.with_name("shaken.toml")
        shaken.write_text(
            recipe.read_text().replace("[geometry]", f"[geometry]\nshifts = '{table}'")
        )
        window.drop(shaken)
        self.day.show_form()
        self.day.fill({})
        _, before = water_in(self.volume("shaken"))
        self.day.show_form()
        if not window.find_all("improve"):
            window.click("corrections section")
        window.click("improve")
        window.press("F5")
        self.step("steadied")
        shown = window.text("motion")
        self.expect(shown == "720 numbers", f"Improve on every run shows a motion of {shown}")
        self.expect(window.text("motion badge") == "estimated", "it is marked as estimated")
        self.expect(bool(window.find_all("motion plot")), "the motion is plotted")
        left = (water_in(self.volume("steady"))[1] - truth) / (before - truth)
        self.expect(left < 0.15, f"motion correction leaves {left:.0%} of the streaks")

    def open_slices(self):
        folder = self.day.folder / "archive"
        folder.mkdir()
        self.run_program("export", self.day.folder / "curved.mha", "-o", folder / "part_####.tif")
        self.window.drop(folder)
        self.step("slices")
        again = self.day.export("from-slices")
        first = type(again)(self.day.folder / "curved.mha")
        same = np.array_equal(again.values, first.values) and np.allclose(
            again.origin, first.origin
        )
        self.expect(same, "numbered slices open as the volume that they were")

    def run(self):
        self.follow_paths()
        self.quieten()
        self.improve()
        self.find_row()
        self.steady()
        self.open_slices()
