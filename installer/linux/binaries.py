"""Reads and edits programs and shared libraries."""

import os
import re
import subprocess
import sys
from pathlib import Path

PATCHELF = Path(sys.executable).with_name("patchelf")
READELF = "x86_64-conda-linux-gnu-readelf"
STRIP = "x86_64-conda-linux-gnu-strip"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_binary(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def needed_by(binary: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.+)\]", output_of(READELF, "--dynamic", binary))


def soname_of(binary: Path) -> str:
    stated = re.search(r"\(SONAME\).*\[(.+)\]", output_of(READELF, "--dynamic", binary))
    return stated[1] if stated else binary.name


def glibc_needed_by(binary: Path) -> tuple[int, int]:
    listing = output_of(READELF, "--version-info", binary)
    return max(((2, int(n)) for n in re.findall(r"Name: GLIBC_2\.(\d+)", listing)), default=(2, 0))


def strip(binary: Path) -> None:
    output_of(STRIP, "--strip-unneeded", binary)


def set_run_path(binary: Path, folders: list[Path]) -> None:
    """As RPATH, which libraries inherit, and which LD_LIBRARY_PATH does not override."""
    relative = (Path("$ORIGIN", os.path.relpath(folder, binary.parent)) for folder in folders)
    output_of(PATCHELF, "--force-rpath", "--set-rpath", ":".join(map(str, relative)), binary)


def rename_libraries(binary: Path, names: dict[str, str]) -> None:
    """Its own name, and those of the libraries that it needs."""
    changes = ["--set-soname", names[binary.name]] if binary.name in names else []
    for name in needed_by(binary):
        changes += ["--replace-needed", name, names[name]] if name in names else []
    output_of(PATCHELF, *changes, binary)


def forget_environment(binary: Path, environment: Path) -> None:
    """conda wrote its folder into the libraries' strings. Point them to the system's instead."""
    prefix = bytes(environment)

    def shortened(string: re.Match[bytes]) -> bytes:
        text = re.sub(re.escape(prefix) + rb"(?=/(etc|var|usr)/)", b"", string[0])
        return text.replace(prefix, b"/usr").ljust(len(string[0]), b"\0")

    contents = binary.read_bytes()
    if prefix in contents:
        binary.write_bytes(re.sub(re.escape(prefix) + rb"[^\0]*", shortened, contents))
