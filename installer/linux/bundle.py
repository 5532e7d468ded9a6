"""Makes an installed folder self-contained: adds the libraries it needs, and their licences."""

import argparse
import shutil
import sys
from pathlib import Path

import binaries
import licences
from conda_packages import Refusal, owner_of

GLIBC = """
    ld-linux-x86-64.so.2 libc.so.6 libdl.so.2 libm.so.6 libpthread.so.0 libresolv.so.2 librt.so.1
""".split()

# OpenGL, and what its drivers load, must be the system's own. With the Debian package of each.
GRAPHICS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libGLX.so.0": "libglx0",
    "libOpenGL.so.0": "libopengl0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libX11.so.6": "libx11-6",
    "libXau.so.6": "libxau6",
    "libXdmcp.so.6": "libxdmcp6",
    "libXext.so.6": "libxext6",
    "libXfixes.so.3": "libxfixes3",
    "libdrm.so.2": "libdrm2",
    "libxcb-dri3.so.0": "libxcb-dri3-0",
    "libxcb-glx.so.0": "libxcb-glx0",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb.so.1": "libxcb1",
}


def needed_libraries(roots: list[Path], environment: Path, stop_at: list[str]) -> set[str]:
    """All that the roots load, less their own names. Those in stop_at are not looked into."""
    found: set[str] = set()
    own = {binaries.soname_of(root) for root in roots}
    waiting = list(roots)
    while waiting:
        binary = waiting.pop()
        for name in set(binaries.needed_by(binary)) - found - own - set(GLIBC):
            library = environment / "lib" / name
            found.add(name)
            if name in stop_at:
                continue
            if not library.exists():
                raise Refusal(f"{binary.name} needs {name}, which is not in {environment}.")
            waiting.append(library)
    return found


def draws(binary: Path) -> bool:
    return "libQt6Gui.so.6" in binaries.needed_by(binary)


def make_relocatable(binary: Path, folders: list[Path], environment: Path) -> None:
    # NVIDIA allows only unmodified copies.
    if binary.name.startswith("libcufft"):
        return
    binaries.strip(binary)
    binaries.set_run_path(binary, folders)
    binaries.forget_environment(binary, environment)


def bundle(
    prefix: Path, environment: Path, extras: dict[Path, Path], compiled_in: list[Path]
) -> str:
    """Returns what the result needs of a Debian system."""
    lib = prefix / "lib"
    own = [path for path in prefix.rglob("*") if binaries.is_binary(path)]
    plugins = [source for source in extras.values() if binaries.is_binary(source.resolve())]
    needed = needed_libraries(own + plugins, environment, stop_at=list(GRAPHICS))
    copies = extras | {lib / name: environment / "lib" / name for name in needed - set(GRAPHICS)}
    # Cairo and FFmpeg link to X11 even where nothing is drawn, and a server may have none.
    headless = [binary for binary in own if not draws(binary)]
    for name in needed_libraries(headless, environment, stop_at=[]) & set(GRAPHICS):
        copies[lib / "headless" / name] = environment / "lib" / name

    packages = {owner_of(source) for source in [*copies.values(), *compiled_in]}
    for package in sorted(packages, key=lambda package: package.name):
        licences.terms_of(package)
    for copy, source in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    everything = own + list(filter(binaries.is_binary, copies))
    for binary in everything:
        licences.check_contents(binary)
        folders = [lib, lib / "headless"] if binary in headless else [lib]
        make_relocatable(binary, folders, environment)
    licences.write_notices(packages, environment, prefix / "share/doc/feldspar/third-party")

    major, minor = max(map(binaries.glibc_needed_by, everything))
    graphics = sorted(GRAPHICS[name] for name in needed & set(GRAPHICS))
    return ", ".join([f"libc6 (>= {major}.{minor})", *graphics])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--environment", type=Path, required=True)
    parser.add_argument(
        "--add",
        nargs=2,
        type=Path,
        action="append",
        default=[],
        metavar=("FILE", "FOLDER"),
        help="something that is loaded at run time, and where it goes",
    )
    parser.add_argument(
        "--compiled-in",
        nargs="*",
        type=Path,
        default=[],
        help="a file of each library that is headers only, or linked statically",
    )
    arguments = parser.parse_args()
    prefix = arguments.prefix.resolve()
    extras = {prefix / folder / file.name: file for file, folder in arguments.add}
    try:
        print(bundle(prefix, arguments.environment, extras, arguments.compiled_in))
    except Refusal as refusal:
        sys.exit(f"No package was made. {refusal}")


if __name__ == "__main__":
    main()
