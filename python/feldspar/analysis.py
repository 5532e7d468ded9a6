"""Pores, walls, dimensions and the comparison with CAD."""

import json
import os
from typing import Any, cast

import numpy as np

from . import _arrays, _native
from ._calls import File, Progress, meter, texts_of, warn
from .errors import InputError
from .geometry import Grid, require
from .scan import Volume


def analyse(
    volume: Any,
    grid: Grid | None = None,
    *,
    template: File = "",
    progress: Progress = None,
    **options: Any,
) -> dict[str, Any]:
    """What `feldspar analyse --json` prints, of a Volume, a file, or an array with its grid.

    Options include `pores=True`, `thickness=True`, `nominal="part.stl"`,
    `fit=["sphere:0,5,2,1.5"]` and `maximum=["porosity=0.5%"]`. Places are (x, y, z) in mm.
    The work is done on the CPU.
    """
    is_file = isinstance(volume, str | os.PathLike)
    if (is_file or isinstance(volume, Volume)) == (grid is not None):
        raise InputError(
            "An array needs its grid, and a Volume or a file has its own.",
            "With an array, give Grid(array.shape, voxel_size).",
        )
    if isinstance(volume, Volume):
        volume, grid = volume.values, volume.grid
    with meter(progress) as show:
        settings = os.fsdecode(template), texts_of(options), show
        if grid is None:
            text = _native.analyse_file(os.fsdecode(volume), *settings)
        else:
            require(grid, Grid, "grid")
            _arrays.gpu_of(volume, "volume")
            values = np.ascontiguousarray(_arrays.on_host(volume), np.float32)
            _arrays.check(values, "volume", grid.shape, "z, y, x")
            text = _native.analyse_array(_arrays.for_reading(values), grid._native(), *settings)
    results = json.loads(text)
    for note in results["findings"]:
        if note["severity"] == "warning":
            warn(note["message"], note["id"])
    return cast(dict[str, Any], results)
