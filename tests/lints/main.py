import subprocess
import sys
from pathlib import Path

from layers import forbidden_includes
from sources import all_files
from tidy import Tidy

files = [Path(name).resolve() for name in sys.argv[1:]] or all_files()
formatted = subprocess.run(["clang-format", "--dry-run", "--Werror", *files]).returncode == 0
faults = forbidden_includes(Path.cwd(), files)
for fault in faults:
    print(fault, file=sys.stderr)
sys.exit(0 if formatted and not faults and Tidy().run(files) else 1)
