import subprocess
import sys
from pathlib import Path

from sources import all_files
from tidy import Tidy

files = [Path(name).resolve() for name in sys.argv[1:]] or all_files()
formatted = subprocess.run(["clang-format", "--dry-run", "--Werror", *files]).returncode == 0
sys.exit(0 if formatted and Tidy().run(files) else 1)
