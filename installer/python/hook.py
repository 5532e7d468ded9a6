"""Has Hatchling put the compiled part into the wheel."""

import os
import platform
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompiledPart(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
            sys.exit("Feldspar's Python package can be built only on x86-64 Linux.")
        if version == "editable":
            sys.exit("Feldspar's compiled part cannot be installed as editable. Leave out -e.")
        # The stable interface of 3.12 serves every later Python.
        minor = min(sys.version_info.minor, 12)
        stage = Path(self.root, "build", f"wheel-3.{minor}")
        preset = os.environ.get("FELDSPAR_PRESET", "default")
        command = [f"{self.root}/installer/python/stage", preset, f"3.{minor}", str(stage)]
        system = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        interface = "abi3" if minor == 12 else f"cp3{minor}"
        build_data["tag"] = f"cp3{minor}-{interface}-{system.strip()}"
        build_data["pure_python"] = False
        build_data["force_include"][str(stage)] = "feldspar"
