"""Decides what may be shipped beside cuFFT, and writes the third parties' notices."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from conda_packages import Package, Refusal, packages_in
from license_expression import AND, OR, ExpressionError, LicenseExpression, Licensing

# Anything else is refused until someone has read it. Of a choice, the first one here is taken.
ACCEPTED = (
    """
    0BSD AFL-2.1 Apache-2.0 BSD-2-Clause BSD-3-Clause BSL-1.0 bzip2-1.0.6 curl FTL HPND
    HPND-sell-variant IJG ISC LGPL-2.0-only LGPL-2.0-or-later LGPL-2.1-only LGPL-2.1-or-later
    LGPL-3.0-only MIT MIT-open-group MPL-2.0
    X11 Zlib zlib-acknowledgement LicenseRef-NVIDIA-End-User-License-Agreement
    LicenseRef-Ubuntu-Font-Licence-Version-1.0
""".split()
    + ["GPL-3.0-only WITH GCC-exception-3.1"]
)

# Where conda-forge's label names no one licence, this is the one of the package's own text.
AS_READ = {("nanoflann", "BSD"): "BSD-2-Clause"}

# conda-forge calls all of Qt LGPL, but some of its modules are under the GPL alone.
LGPL_QT_MODULES = "Core DBus Gui OpenGL OpenGLWidgets Svg Widgets XcbQpa".split()

# A package's label does not cover what was linked into it, or switched on when it was built.
GPL_TRACES = {
    b"fftw_plan_": "FFTW",
    b"fftwf_plan_": "FFTW",
    b"rl_initialize": "Readline",
    b"x264_encoder_": "x264",
    b"x265_encoder_": "x265",
    b"jbg_dec_init": "JBIG-KIT",
    b"__lzo_init": "LZO",
    b"gsl_set_error_handler": "GSL",
    b"--enable-gpl": "a GPL build of FFmpeg",
    b"--enable-nonfree": "a non-free build of FFmpeg",
}

INTRODUCTION = """# Third-party software in Feldspar

The folder of each name holds its licence texts. Where a choice of licences is offered, the table
gives the one taken. Each recipe names the exact source code and holds the patches applied to it.

The libraries are separate files in `lib/`, and may be replaced by compatible ones. They are
conda-forge's builds; all but cuFFT are stripped and have their built-in folder names changed.
In the Python package, their file names and the C++ runtime's symbol versions are changed too.
`GPL-3.0.txt` is here because the LGPL 3 and the GCC runtime exception are additions to its text.

This software is based in part on the work of the FreeType Team (https://freetype.org) and of the
Independent JPEG Group.

| Name | Version | Licence | Recipe |
| --- | --- | --- | --- |
"""


def accepted_terms(expression: LicenseExpression) -> str | None:
    if not isinstance(expression, AND | OR):
        return str(expression) if str(expression) in ACCEPTED else None
    parts = [accepted_terms(part) for part in expression.args]
    accepted = [part for part in parts if part]
    if isinstance(expression, OR):
        return accepted[0] if accepted else None
    return " AND ".join(accepted) if accepted == parts else None


def terms_of(package: Package) -> str:
    try:
        licence = AS_READ.get((package.name, package.licence), package.licence)
        terms = accepted_terms(Licensing().parse(licence))
    except ExpressionError:
        terms = None
    if terms is None:
        raise Refusal(f"{package.name} is under {package.licence}, which may not be shipped.")
    return terms


def check_contents(binary: Path) -> None:
    qt_module = re.match(r"libQt6(\w+)", binary.name)
    if qt_module and qt_module[1] not in LGPL_QT_MODULES:
        raise Refusal(f"{binary.name} is not among the Qt modules known to be under the LGPL.")
    contents = binary.read_bytes()
    for trace, name in GPL_TRACES.items():
        if trace in contents:
            raise Refusal(f"{binary.name} holds or calls {name}, which may not be shipped.")


def texts_of(package: Package) -> dict[Path, Path]:
    """A recipe that makes several packages may put the licence in only one of them."""
    recipe = package.recipe()
    if texts := package.licence_texts():
        return texts
    for other in packages_in(package.environment):
        if other.version == package.version and other.recipe() == recipe:
            texts |= other.licence_texts()
    # The Boost licence asks for no notice beside compiled code.
    if not texts and package.licence != "BSL-1.0":
        raise Refusal(f"{package.name} comes with no licence text.")
    return texts


def write_notices(packages: Iterable[Package], environment: Path, folder: Path) -> None:
    index = INTRODUCTION
    for package in sorted(packages, key=lambda package: package.name):
        for name, text in texts_of(package).items():
            copy = folder / package.name / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, copy)
        index += f"| {package.name} | {package.version} | {terms_of(package)} "
        index += f"| {package.recipe()} |\n"
    (folder / "README.md").write_text(index)
    # The packages that refer to the GPL's text leave it out, and the linker's has it.
    linker = next(p for p in packages_in(environment) if p.name.startswith("ld_impl_"))
    shutil.copyfile(linker.licence_texts()[Path("COPYING3")], folder / "GPL-3.0.txt")
