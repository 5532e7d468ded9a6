"""cuFFT comes in a wheel of NVIDIA's, where the library would not look for it."""

import ctypes
import importlib.util
from pathlib import Path


def load() -> None:
    nvidia = importlib.util.find_spec("nvidia")
    for folder in (nvidia and nvidia.submodule_search_locations) or []:
        if (library := Path(folder, "cu13/lib/libcufft.so.12")).exists():
            ctypes.CDLL(str(library))
            return
