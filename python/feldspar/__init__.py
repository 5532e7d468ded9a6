"""Cone-beam CT reconstruction. Projections are (view, row, column), and volumes (z, y, x).

Lengths are in mm, angles in degrees and attenuation in 1/mm. Keyword options are the flags of the
`feldspar` program with underscores for dashes, as in `axis_offset="auto"`.
"""

import importlib
from types import ModuleType

from . import _cufft, _native
from .analysis import analyse
from .errors import Error, InputError, MachineError, OutputError, ScanWarning, SpeedWarning
from .geometry import Geometry, Grid
from .projector import Projector
from .reconstruction import last_profile, reconstruct, release_memory
from .scan import Scan, Volume

__all__ = [
    "Error",
    "Geometry",
    "Grid",
    "InputError",
    "MachineError",
    "OutputError",
    "Projector",
    "Scan",
    "ScanWarning",
    "SpeedWarning",
    "Volume",
    "analyse",
    "analyze",
    "last_profile",
    "open",
    "reconstruct",
    "release_memory",
]
__version__ = _native.version()

analyze = analyse
open = Scan.open
_cufft.load()


def __getattr__(name: str) -> ModuleType:
    """feldspar.torch imports PyTorch, so it waits until it is asked for."""
    if name == "torch":
        return importlib.import_module("feldspar.torch")
    raise AttributeError(f"module 'feldspar' has no attribute {name!r}")
