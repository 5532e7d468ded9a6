"""The acceptance run's night: a preset, a queue of scans, and a scan that is still turning."""

import shutil
import time


class Night:
    def __init__(self, day, scan):
        self.day, self.window, self.expect, self.step = day, day.window, day.expect, day.step
        self.scan = day.data / scan.name

    def save_preset(self):
        window = self.window
        self.day.show_form()
        window.click("presets button")
        window.pick("Save as a Preset…")
        window.find("QInputDialog")
        window.ask("type", text="Small tube")
        window.press("Return")
        window.wait(lambda: window.text("status") == "Saved the preset Small tube", 10)

    def run_queue(self):
        window, night = self.window, self.day.folder / "night"
        for name in ["a", "b"]:
            shutil.copytree(self.scan, night / name, copy_function=shutil.copyfile)
        max((night / "b").rglob("tulang_0*.png")).write_bytes(b"cut short")
        window.drop(night)
        window.choose("queue template", "Preset: Small tube")
        window.click("start queue")
        self.step("queue")
        rows = (night / "summary.csv").read_text().splitlines()
        done = [path.name for path in night.glob("*.mha")]
        self.expect(len(rows) == 3 and done == ["a-volume.mha"], f"the queue has made {done}")

    def follow_scanner(self):
        window, turning = self.window, self.day.folder / "turning"
        views = sorted(self.scan.rglob("tulang_*.png"))
        turning.mkdir()
        for view in views[:100]:
            shutil.copyfile(view, turning / view.name)
        window.drop(turning)
        window.click("presets button")
        window.pick("Small tube")
        window.settle()
        window.pick("Scan")
        window.pick("Reconstruct Live…")
        window.find("QInputDialog")
        window.ask("type", text=str(len(views)))
        window.press("Return")
        for view in views[100:-30]:
            time.sleep(0.01)
            shutil.copyfile(view, turning / view.name)
        window.wait(
            lambda: window.ask("coloured", rect=window.find("SceneView")["rect"]) > 0.01, 30
        )
        print(window.picture("forming").name)
        self.expect(window.text("status").startswith("Live"), window.text("status"))
        for view in views[-30:]:
            shutil.copyfile(view, turning / view.name)
        self.step("live")
        self.expect("turning" in window.cells("results"), window.text("status"))

    def run(self):
        self.save_preset()
        self.run_queue()
        self.follow_scanner()
