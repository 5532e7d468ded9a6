"""clang-tidy on the build's own batches. A pass is remembered by the content that it saw."""

import hashlib
import json
import os
import shlex
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sources import ROOT, closure

ENVIRONMENT = os.environ["FELDSPAR_ENV"]
PASSES = Path(f"{ENVIRONMENT}.tidy")
# The environment's g++ finds its include folder unasked, so the compile commands omit it.
FLAGS = ["-O0", "-Wno-error", f"-idirafter{ENVIRONMENT}/include"]


class Unit:
    """One entry of the compilation database."""

    def __init__(self, entry):
        self.file = Path(entry["file"])
        words = shlex.split(entry["command"])[1:]
        self.flags = words[: words.index("-o")]
        self.precompiled = None
        if "-include" in self.flags:
            at = self.flags.index("-include")
            self.precompiled = Path(self.flags[at + 1])
            del self.flags[at : at + 2]
        self.inputs = closure(self.file)

    def key(self):
        digest = hashlib.sha256((ROOT / ".clang-tidy").read_bytes())
        digest.update(" ".join(self.flags).replace(str(ROOT), "").encode())
        for file in sorted(
            self.inputs - {self.file} if "Unity" in self.file.parts else self.inputs
        ):
            digest.update(file.read_bytes())
        return digest.hexdigest()


class Tidy:
    def __init__(self):
        database = json.loads((ROOT / "build/compile_commands.json").read_text())
        # The Python module is a project of its own, which ./check builds before this.
        if (module := ROOT / "build/python-3.12/compile_commands.json").exists():
            database += json.loads(module.read_text())
        # clang cannot parse CUDA 13, so the .cu files hold kernels and launches only.
        self.units = [Unit(entry) for entry in database if not entry["file"].endswith(".cu")]
        self.lock, self.made = threading.Lock(), set()

    def precompile(self, header):
        """clang cannot read GCC's precompiled headers, so it makes its own."""
        made = header.with_suffix(".clang")
        maker = next(unit for unit in self.units if unit.file == Path(f"{header}.cxx"))
        with self.lock:
            if made not in self.made:
                command = ["clang-22", "--driver-mode=g++", *maker.flags, *FLAGS]
                command += ["-fpch-instantiate-templates", header, "-o", made]
                subprocess.run(command, check=True)
                self.made.add(made)
        return made

    def passes(self, unit):
        if (PASSES / unit.key()).exists():
            return True
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", unit.file]
        command += ["--", *unit.flags, *FLAGS]
        if unit.precompiled:
            command += ["-include-pch", self.precompile(unit.precompiled)]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout, result.stderr, flush=True)
            return False
        (PASSES / unit.key()).touch()
        return True

    def run(self, files):
        sources = {file for file in files if file.suffix == ".cpp"}
        wanted = [unit for unit in self.units if unit.inputs & sources]
        PASSES.mkdir(exist_ok=True)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return all(list(pool.map(self.passes, wanted)))
