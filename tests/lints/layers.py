"""A folder includes only the libraries that its CMakeLists.txt names, and what those name."""

import re
from pathlib import Path

LIBRARY = re.compile(r"feldspar(?:_qt)?_library\((\w+)([^)]*)\)")
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


def dependencies(root: Path) -> dict[Path, set[Path]]:
    """For each folder that has a target, the folders of the libraries that it names."""
    lists = {
        file.parent: re.sub("#.*", "", file.read_text())
        for top in ("app", "recon", "render", "sdk", "ui")
        for file in (root / top).rglob("CMakeLists.txt")
    }
    homes = {name: folder for folder, text in lists.items() for name, _ in LIBRARY.findall(text)}

    def named(text: str) -> list[str]:
        used = " ".join(arguments.partition("USES")[2] for _, arguments in LIBRARY.findall(text))
        return used.split() + re.findall(r"feldspar::(\w+)", text)

    return {
        folder: {homes[name] for name in named(text) if name in homes}
        for folder, text in lists.items()
    }


def forbidden_includes(root: Path, files: list[Path]) -> list[str]:
    uses = dependencies(root)

    def owner(file: Path) -> Path | None:
        return next((folder for folder in file.parents if folder in uses), None)

    faults = []
    for file in files:
        if (home := owner(file)) is None:
            continue
        allowed = {home, *(folder for folder in home.parents if folder in uses)}
        pending = set(uses[home])
        while pending:
            allowed |= pending
            pending = {below for folder in pending for below in uses[folder]} - allowed
        faults += [
            f"{file.relative_to(root)} includes {header}, which its library does not use."
            for header in INCLUDE.findall(file.read_text())
            if (root / header).exists() and owner(root / header) not in allowed
        ]
    return faults
