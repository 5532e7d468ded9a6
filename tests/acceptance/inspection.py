"""The acceptance run's afternoon: a volume is aligned, pictured, reported and kept in a project."""

import json
import shutil
import struct


class Inspection:
    def __init__(self, day):
        self.day, self.window, self.expect, self.step = day, day.window, day.expect, day.step
        self.folder = day.folder / "job"
        self.folder.mkdir()

    def save(self, file):
        self.window.name_file(file)
        self.window.wait(lambda: self.window.text("status").startswith(f"Saved {file}"))
        self.window.settle()
        return file.read_bytes()

    def make_room(self):
        window = self.window
        window.press("Ctrl+2")
        window.press("Ctrl+3")
        self.step("inspecting")
        views = [window.find(name) for name in ["Axial", "Coronal", "Sagittal", "SceneView"]]
        share = sum(view["rect"][2] * view["rect"][3] for view in views) / 1600 / 1000
        self.expect(share > 0.6, f"the images have {share:.0%} of the window")

    def align(self):
        window = self.window
        window.pick("Part")
        window.type("about-x", 12)
        window.click("pick line")
        for point in [(0.4, 0.6), (0.6, 0.45)]:
            window.drag("Axial", point, point)
        self.step("aligned")
        results = len(window.cells("results"))
        angles = [window.text(f"about-{axis}") for axis in "xyz"]
        window.click("reconstruct aligned")
        self.step("reconstructed-aligned")
        self.expect(len(window.cells("results")) > results, window.text("status"))
        self.expect([window.text(f"about-{axis}") for axis in "xyz"] == angles, f"along {angles}")

    def bookmark(self):
        window = self.window
        window.pick("Measure")
        window.click("measure-distance")
        window.drag("Axial", (0.42, 0.4), (0.58, 0.55))
        window.press("Ctrl+B")
        window.pick("Display")
        window.choose("cut", "At any angle")
        self.step("cut")
        window.press("Ctrl+B")
        window.click("slices-in-3d")
        window.click("tint")
        window.drag("Coronal", (0.5, 0.5), (0.5, 0.5), button=2)
        self.step("menu")
        window.press("Esc")
        window.pick("View 2", "bookmarks")
        self.expect(window.cells("bookmarks") == ["View 1", "View 2"], "there are two bookmarks")

    def take_pictures(self):
        window = self.window
        window.press("Ctrl+P")
        window.type("picture width", 2400, enter=False)
        self.step("picture-dialog")
        window.press("Return")
        self.step("file-dialog")
        png = self.save(self.folder / "views.png")
        self.expect(struct.unpack(">II", png[16:24]) == (2400, 1080), "the picture has its size")
        window.click("movie")
        for name, value in {"picture width": 320, "picture height": 240, "movie length": 1}.items():
            window.type(name, value, enter=False)
        window.press("Return")
        movie = self.save(self.folder / "turn.mp4")
        self.expect(b"avc1" in movie[:1000], f"the movie has {len(movie)} bytes of H.264")

    def report(self):
        window = self.window
        window.pick("Report")
        for name, value in {"sample": "Wing 7", "customer": "Åsa & Co"}.items():
            window.type(name, value)
        window.type("logo", self.folder / "views.png")
        self.step("report")
        window.click("save report")
        pictures = self.save(self.folder / "report.pdf").count(b"/Subtype /Image")
        self.expect(pictures >= 6, f"the report has {pictures} pictures")
        record = json.loads((self.folder / "report.json").read_text())
        self.expect(record["customer"] == "Åsa & Co", "and its customer")
        for name in ["views.png", "turn.mp4", "report.pdf"]:
            shutil.copy(self.folder / name, window.pictures)

    def keep_and_move(self):
        window = self.window
        window.pick("Results")
        results = window.cells("results")
        window.press("Ctrl+S")
        self.save(self.folder / "day.feldspar")
        moved = self.folder.rename(self.day.folder / "moved")
        window.ask("drop", paths=[str(moved / "day.feldspar")], x=600, y=400)
        # It asks, since the results' files have gone from under it.
        window.click("Open Anyway")
        self.step("project")
        self.expect(window.cells("results") == results, "the moved project has every result")
        self.expect(window.text("sample") == "Wing 7", "and its report's fields")
        window.pick("Bookmarks")
        self.expect(window.cells("bookmarks") == ["View 1", "View 2"], "and its bookmarks")
        window.pick("Results")

    def change_theme(self):
        window = self.window
        for theme in ["Light", "Dark"]:
            window.press("Ctrl+,")
            window.choose("theme", theme)
            self.step(f"preferences-{theme.lower()}")
            window.press("Esc")

    def run(self):
        self.make_room()
        self.align()
        self.bookmark()
        self.take_pictures()
        self.report()
        self.keep_and_move()
        self.change_theme()
