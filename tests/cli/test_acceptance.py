"""The acceptance run of the real window, which needs the measured scans."""

import os
import subprocess
import sys

import pytest
from program import PROGRAM, ROOT


def test_a_day_in_the_window(shared, backend):
    if not PROGRAM.with_name("feldspar-workstation").exists():
        pytest.skip("The window is not built.")
    display = [ROOT / "tests/ui/with-display"]
    if subprocess.run([*display, "printenv", "DISPLAY"], capture_output=True).returncode != 0:
        assert "FELDSPAR_REQUIRE_DISPLAY" not in os.environ
        pytest.skip("There is no X server.")
    script = [sys.executable, ROOT / "tests/acceptance/acceptance.py", "--backend", backend]
    pictures = ROOT / "build/acceptance" / backend
    assert subprocess.run([*display, *script, "--data", shared / "data", pictures]).returncode == 0
