"""The project's C++ files, and what each includes."""

import re
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ["app", "cmake", "python", "recon", "render", "sdk", "tests", "ui"]


def all_files():
    files = (file for folder in FOLDERS for file in (ROOT / folder).rglob("*"))
    return sorted(file for file in files if file.suffix in {".cpp", ".h", ".cu", ".cuh"})


@cache
def includes(file):
    names = re.findall(r'^#include [<"](.*?)[>"]', file.read_text(), re.M)
    places = (base / name for name in names for base in [ROOT, ROOT / "sdk/include", file.parent])
    return [place.resolve() for place in places if place.is_file()]


def closure(file):
    found, waiting = set(), [file]
    while waiting:
        if (next_file := waiting.pop()) not in found:
            found.add(next_file)
            waiting += includes(next_file)
    return found
