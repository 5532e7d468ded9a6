"""What installer/package does to a folder of programs, on tiny ones."""

import os
import subprocess
from pathlib import Path

import pytest
from program import ROOT

ZLIB = "const char* zlibVersion(); int puts(const char*); int main() { puts(zlibVersion()); }"


def output_of(*command, **settings):
    return subprocess.run(command, check=True, capture_output=True, text=True, **settings).stdout


@pytest.fixture(scope="module")
def environments():
    script = (
        'source installer/environment.sh; echo "$FELDSPAR_ENV"; '
        "ensure_environment installer/linux/tools.yml"
    )
    return [Path(line) for line in output_of("bash", "-c", script, cwd=ROOT).splitlines()]


@pytest.fixture
def bundle(environments):
    build, tools = environments

    def compile_and_bundle(source, *libraries):
        Path("stage/bin").mkdir(parents=True)
        flags = ["-xc", "-", "-o", "stage/bin/program", "-Wl,--no-as-needed", *libraries]
        output_of(build / "bin/gcc", *flags, input=source)
        script = ROOT / "installer/linux/bundle.py"
        return subprocess.run(
            [tools / "bin/python", "-B", script, "stage", "--environment", build],
            env={"PATH": f"{build}/bin:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
        )

    return compile_and_bundle


def test_a_bundle_runs_from_another_folder_and_forgets_the_environment(bundle, environments):
    result = bundle(ZLIB, "-lz", "-lfontconfig")
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("libc6 (>= 2.")
    moved = Path("stage").rename("other place").resolve()
    assert output_of(moved / "bin/program", env={}).startswith("1.")
    assert f"libz.so.1 => {moved}/" in output_of("ldd", moved / "bin/program")
    for binary in [moved / "bin/program", *moved.glob("lib/*.so*")]:
        assert bytes(environments[0]) not in binary.read_bytes()
    notices = moved / "share/doc/feldspar/third-party"
    assert " | FTL | " in (notices / "README.md").read_text()
    assert list(notices.glob("libfreetype6/**/FTL.TXT"))


@pytest.mark.parametrize(
    ("source", "libraries", "named"),
    [
        (ZLIB, ["-lz", "-lreadline"], "readline is under GPL-3.0"),
        ("int x264_encoder_open() { return 0; } int main() {}", [], "holds or calls x264"),
        (ZLIB, ["-lz", "-lQt6Xml"], "libQt6Xml.so.6 is not among the Qt modules"),
    ],
    ids=["labelled", "linked-in", "unread-qt-module"],
)
def test_what_may_be_under_the_gpl_is_refused(bundle, source, libraries, named):
    result = bundle(source, *libraries)
    assert result.returncode != 0
    assert named in result.stderr
