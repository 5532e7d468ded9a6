"""Bundles the Python module so that its libraries never meet another package's of the same name.

A process holds one library of each name. So Python's own OpenSSL, or PyTorch's older C++ runtime,
would stand in for the ones that Feldspar was built with, and the other way round.
"""

import argparse
import sys
from pathlib import Path

import binaries
from bundle import bundle
from conda_packages import Refusal
from elftools.elf.elffile import ELFFile
from elftools.elf.hash import ELFHashTable

# A process must have only one unwinder, and every system has this one.
SHARED = "libgcc_s.so.1"
RUNTIME_VERSIONS = {"GLIBCXX_": "FELDCXX_", "CXXABI_": "FLDABI_"}
GLOBAL, UNIQUE = 1, 10


def private_name(name: str) -> str:
    return name.replace(".so", "-feldspar.so", 1)


def version_entries(elf: ELFFile) -> list[tuple[int, int, str]]:
    """For each version that is defined or needed: the place of its hash, of its name, and that."""
    entries = []
    names = elf.get_section_by_name(".dynstr")["sh_offset"]
    for section in elf.iter_sections("SHT_GNU_verdef"):
        at = section["sh_offset"]
        for version, parts in section.iter_versions():
            own = next(parts)
            entries.append((at + 8, names + own["vda_name"], own.name))
            at += version["vd_next"]
    for section in elf.iter_sections("SHT_GNU_verneed"):
        at = section["sh_offset"]
        for library, parts in section.iter_versions():
            part_at = at + library["vn_aux"]
            for part in parts:
                entries.append((part_at, names + part["vna_name"], part.name))
                part_at += part["vna_next"]
            at += library["vn_next"]
    return entries


def detach_cxx_runtime(binary: Path) -> None:
    """Another name for the file is not enough, since PyTorch makes its runtime's symbols global.

    They are matched by the name of their version, and "unique" ones by their own name alone.
    """
    contents = bytearray(binary.read_bytes())
    with binary.open("rb") as file:
        elf = ELFFile(file)
        for hash_at, name_at, name in version_entries(elf):
            for theirs, ours in RUNTIME_VERSIONS.items():
                if name.startswith(theirs):
                    renamed = name.replace(theirs, ours).encode()
                    contents[name_at : name_at + len(renamed)] = renamed
                    hashed = ELFHashTable.elf_hash(renamed)
                    contents[hash_at : hash_at + 4] = hashed.to_bytes(4, "little")
        symbols = elf.get_section_by_name(".dynsym")
        first, size = symbols["sh_offset"], symbols["sh_size"]
        for info_at in range(first + 4, first + size, symbols["sh_entsize"]):
            if contents[info_at] >> 4 == UNIQUE:
                contents[info_at] = GLOBAL << 4 | contents[info_at] & 0xF
    binary.write_bytes(contents)


def make_private(folder: Path) -> None:
    (folder / "lib" / SHARED).unlink()
    libraries = [path for path in (folder / "lib").rglob("*") if binaries.is_binary(path)]
    names = {library.name: private_name(library.name) for library in libraries}
    for binary in [*folder.glob("*.so"), *libraries]:
        detach_cxx_runtime(binary)
        binaries.rename_libraries(binary, names)
    for library in libraries:
        library.rename(library.with_name(names[library.name]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--environment", type=Path, required=True)
    parser.add_argument("--compiled-in", nargs="*", type=Path, default=[])
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    nanobind = next(Path(sys.prefix).glob("lib/python3.*/site-packages/nanobind/__init__.py"))
    try:
        bundle(folder, arguments.environment, {}, [*arguments.compiled_in, nanobind])
    except Refusal as refusal:
        sys.exit(f"No wheel was made. {refusal}")
    make_private(folder)
    major, minor = max(map(binaries.glibc_needed_by, filter(binaries.is_binary, folder.rglob("*"))))
    print(f"manylinux_{major}_{minor}_x86_64")


if __name__ == "__main__":
    main()
