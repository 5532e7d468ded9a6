"""The real feldspar-workstation, worked from outside by mouse and keys."""

import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

PLUGIN = "libremote_control.so"


def centre(rect):
    x, y, width, height = rect
    return x + width // 2, y + height // 2


class Window:
    """`home` gets the program's settings and state, and `pictures` what picture() takes."""

    def __init__(self, program, plugin, home, pictures, arguments=(), size=(1600, 1000)):
        self.pictures, self.taken = Path(pictures), 0
        plugins = Path(home) / "plugins"
        for folder in [plugins / "generic", self.pictures]:
            folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(plugin, plugins / "generic" / PLUGIN)
        ours, theirs = socket.socketpair()
        ours.settimeout(120)
        environment = os.environ | {
            "QT_PLUGIN_PATH": f"{plugins}:{os.environ.get('QT_PLUGIN_PATH', '')}",
            "QT_QPA_GENERIC_PLUGINS": f"remote-control:{theirs.fileno()}",
            **{f"XDG_{kind}_HOME": f"{home}/{kind}" for kind in ["CONFIG", "STATE", "CACHE"]},
        }
        self.process = subprocess.Popen(
            [program, *arguments], env=environment, pass_fds=[theirs.fileno()]
        )
        theirs.close()
        self.link = ours.makefile("rw", encoding="utf-8")
        self.settle()
        self.resize(*size)

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        if error and self.process.poll() is None:
            self.picture("failure")
        self.process.kill()
        self.process.wait()

    def ask(self, verb, **request):
        print(json.dumps({"do": verb} | request), file=self.link, flush=True)
        answer = self.link.readline()
        assert answer, f"The program ended with status {self.process.wait()}."
        return json.loads(answer)[0]

    def wait(self, condition, seconds=300):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "The window did not get there in time."
            time.sleep(0.02)
        return result

    def settle(self):
        """Until the window is idle. One piece of work may start the next a moment later."""
        self.wait(lambda: not any(time.sleep(0.04) or self.ask("busy") for _ in range(3)))

    def resize(self, width, height):
        self.ask("resize", width=width, height=height)
        self.settle()

    def find_all(self, name):
        """The visible widgets that have this name, label, class or text, best match first."""
        widgets = self.ask("widgets")
        keys = ["name", "label", "class", "text"]
        return [each for key in keys for each in widgets if each[key].replace("&", "") == name]

    def find(self, name):
        return self.wait(lambda: self.find_all(name), 10)[0]

    def text(self, name):
        return self.find(name)["text"]

    def cells(self, name):
        return [part["text"] for part in self.find(name)["parts"]]

    def click_at(self, x, y, button=1):
        for verb in ["move", "press", "release"]:
            self.ask(verb, x=x, y=y, button=button)

    def reveal(self, name):
        """Scrolls the widget's panel with the wheel, from the top, until all of it is in view."""
        for steps in [30] + [-1] * 60:
            widget = self.find(name)
            if widget["seen"][3] >= widget["rect"][3] - 2:
                return widget
            x = centre(widget["rect"])[0]
            areas = [each["rect"] for each in self.find_all("QScrollArea")]
            area = next(rect for rect in areas if 0 < x - rect[0] < rect[2])
            self.ask("wheel", x=area[0] + 2, y=centre(area)[1], steps=steps)
        raise AssertionError(f"{name} cannot be scrolled into view.")

    def click(self, name):
        widget = self.reveal(name)
        assert widget["enabled"], f"{name} is disabled."
        x, y, _, height = widget["rect"]
        self.click_at(x + 8, y + height // 2)

    def pick(self, text, among=None):
        """Clicks a tab, a menu's entry or a cell."""

        def parts():
            owners = self.find_all(among) if among else self.ask("widgets")
            return [part for each in owners for part in each["parts"] if part["text"] == text]

        for steps in [30] + [-1] * 60:
            x, y = centre(self.wait(parts, 10)[0]["rect"])
            area = self.find(among)["rect"] if among else None
            if area is None or 2 < y - area[1] < area[3] - 2:
                return self.click_at(x, y)
            self.ask("wheel", x=x, y=centre(area)[1], steps=steps)
        raise AssertionError(f"{text} cannot be scrolled into view.")

    def choose(self, name, text):
        self.click(name)
        time.sleep(0.5)  # A list takes a click that comes at once for the end of its opening.
        self.pick(text, "QComboBoxListView")

    def press(self, keys):
        self.ask("keys", keys=keys)

    def type(self, name, text, enter=True):
        self.click(name)
        self.press("Ctrl+A")
        self.press("Del")
        self.ask("type", text=str(text))
        if enter:
            self.press("Return")

    def name_file(self, file):
        """Answers a file dialog."""
        self.type("fileNameEdit", file, enter=False)
        self.press("Return")

    def drag(self, name, start, end, button=1):
        """The ends are shares of the widget's width and height."""
        left, top, width, height = self.find(name)["rect"]
        for verb, share in [("move", 0), ("press", 0), ("move", 0.5), ("move", 1), ("release", 1)]:
            x, y = (a + share * (b - a) for a, b in zip(start, end, strict=True))
            self.ask(verb, x=left + round(x * width), y=top + round(y * height), button=button)

    def drop(self, *paths, on="MainWindow"):
        x, y = centre(self.find(on)["rect"])
        self.ask("drop", paths=[str(path) for path in paths], x=x, y=y)
        self.settle()

    def picture(self, name):
        """Of the screen itself, so it shows what a user would see."""
        time.sleep(0.15)
        self.taken += 1
        file = self.pictures / f"{self.taken:02}-{name}.png"
        assert self.ask("picture", file=str(file))
        return file
