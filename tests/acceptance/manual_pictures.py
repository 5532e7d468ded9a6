"""Takes the manual's pictures of the window again. It needs a display and Pillow."""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from window import PLUGIN, Window

ROOT = Path(__file__).resolve().parents[2]
SIZE = (1500, 900)


def keep(window, name):
    window.settle()
    picture = Image.open(window.picture(name)).convert("RGB").crop((0, 0, *SIZE))
    picture.save(ROOT / f"docs/images/{name}.png", optimize=True)


def main():
    programs = ROOT / "build/bin"
    with tempfile.TemporaryDirectory() as home:
        scan = Path(home) / "demo-scan"
        geometry = {"source-to-axis": 150, "source-to-detector": 450, "pixel": 0.6, "arc": 360}
        flags = [f"--{name}={value}" for name, value in geometry.items()]
        simulate = [programs / "feldspar", "simulate", "--photons=2000000", *flags]
        subprocess.run([*simulate, "-o", scan], check=True)
        (scan / "scan.toml").unlink()
        plugin = ROOT / "build/test-bin" / PLUGIN
        with Window(programs / "feldspar-workstation", plugin, home, home, size=SIZE) as window:
            window.drop(scan)
            keep(window, "open")
            for name, value in (geometry | {"axis-offset": 3}).items():
                window.type(name, value)
            keep(window, "align")
            window.type("axis-offset", 0)
            window.click("reconstruct")
            window.settle()
            window.choose("cut", "At coronal slice")
            keep(window, "workstation")


if __name__ == "__main__":
    main()
