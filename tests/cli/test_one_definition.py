"""The check that keeps two parts of a program from defining one name."""

import subprocess
from pathlib import Path

from program import ROOT


def check(*headers):
    for name, text in headers:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"#pragma once\nnamespace feldspar {{ {text} }}\n")
    command = [ROOT / "tests/one-definition", Path.cwd(), Path.cwd()]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_type_in_the_engine_and_another_of_its_name_in_the_window_are_refused():
    window = ("ui/workspace.h", "class Workspace { double height; };")
    assert check(window, ("recon/gpu.h", "struct Resources { int device; };")).returncode == 0
    clash = check(window, ("recon/gpu.h", "struct Workspace { int device; };"))
    assert clash.returncode == 1
    assert "redefinition" in clash.stderr and "feldspar::Workspace" in clash.stderr
