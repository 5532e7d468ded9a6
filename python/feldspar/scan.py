"""Scans in files, or as a detector's counts in memory."""

import json
import os
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _native
from ._calls import File, Progress, meter, options_of, warn
from .errors import InputError, InputTypeError
from .geometry import Geometry, Grid, require
from .reconstruction import engine, last_profile


@dataclass(frozen=True, eq=False)
class Volume:
    """`values` is in 1/mm, as (z, y, x). For napari, give `scale=volume.grid.spacing`."""

    values: Any = field(repr=False)
    grid: Grid
    profile: dict[str, Any] = field(repr=False)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        values = np.asarray(_arrays.on_host(self.values), dtype)
        return values.copy() if copy else values


def _stack(images: Any, name: str) -> NDArray[Any]:
    stack = _arrays.on_host(images)
    if stack.dtype not in (np.uint16, np.float32):
        raise InputTypeError(
            f"`{name}` has values of type {stack.dtype}.", "Convert it to uint16 or float32."
        )
    if stack.ndim not in (2, 3):
        raise InputError(f"`{name}` has the shape {stack.shape}.", "Give (image, row, column).")
    return np.ascontiguousarray(stack[None] if stack.ndim == 2 else stack)


class Scan:
    """Projections with what is known of their geometry. Make one with open() or from_arrays()."""

    def __init__(self, native: _native.Scan, held: object = None) -> None:
        if not isinstance(native, _native.Scan):
            raise InputTypeError("A Scan is not made directly.", "Use feldspar.open().")
        self._native, self._held = native, held

    @classmethod
    def open(cls, path: File, **options: Any) -> "Scan":
        """A folder, a scanner's file, a stack or a recipe. The options hold for all its runs."""
        return cls(_native.Scan.open(os.fsdecode(path), options_of(options)))

    @classmethod
    def from_arrays(
        cls, projections: Any, geometry: Geometry, flats: Any = None, darks: Any = None
    ) -> "Scan":
        """From uint16 or float32 images. Do not change them while the scan is in use."""
        require(geometry, Geometry, "geometry")
        held = [_stack(projections, "projections")]
        scan = _native.Scan.placed(held[0], geometry._native)
        if flats is not None:
            held.append(_stack(flats, "flats"))
            scan = scan.with_flats(held[-1])
        if darks is not None:
            held.append(_stack(darks, "darks"))
            scan = scan.with_darks(held[-1])
        return cls(scan, held)

    def inspect(self, **options: Any) -> dict[str, Any]:
        """What the files state, and what is missing, as `feldspar inspect --json` prints it."""
        return cast(dict[str, Any], json.loads(self._native.inspect(options_of(options))))

    def align(self, **options: Any) -> dict[str, Any]:
        """The estimates of `feldspar align --json`. Its `options` are those to reconstruct with."""
        found = json.loads(self._native.align(options_of(options)))
        flags = (flag.removeprefix("--").partition("=") for flag in found["flags"])
        found["options"] = options | {name.replace("-", "_"): text for name, _, text in flags}
        if found["doubt"]:
            warn(f"The confidence is low. {found['doubt']}", "alignment-doubt")
        return cast(dict[str, Any], found)

    def grid(self, **options: Any) -> Grid:
        """The grid that reconstruct() has with these options."""
        with engine() as own:
            return Grid._of(own.grid_of(self._native, options_of(options)))

    def reconstruct(
        self,
        grid: Grid | None = None,
        *,
        out: Any = None,
        progress: Progress = None,
        **options: Any,
    ) -> Volume:
        """Into a new NumPy array, or into `out`, which may be on a GPU."""
        options = _with_grid(options, grid)
        if out is not None:
            grid = self.grid(**options)
            _arrays.check(out, "out", grid.shape, "z, y, x")
        with engine() as own, meter(progress) as show:
            if grid is not None and out is not None:
                own.to_array(self._native, _arrays.for_writing(out), options_of(options), show)
            else:
                out, made = own.to_memory(self._native, options_of(options), show)
                grid = Grid._of(made)
        return Volume(out, grid, last_profile())

    def reconstruct_to(
        self,
        file: File,
        grid: Grid | None = None,
        *,
        overwrite: bool = False,
        resume: bool = False,
        progress: Progress = None,
        **options: Any,
    ) -> Grid:
        """Into a file, whose extension chooses the format. The volume need not fit in memory."""
        given, existing = options_of(_with_grid(options, grid)), 2 if resume else int(overwrite)
        with engine() as own, meter(progress) as show:
            return Grid._of(own.to_file(self._native, os.fsdecode(file), given, existing, show))

    def line_integrals(self, **options: Any) -> tuple[NDArray[np.float32], Geometry, Grid]:
        """The corrected projections, with the geometry and the grid for a Projector."""
        with engine() as own:
            projections, geometry, grid = own.prepare(self._native, options_of(options))
        return projections, Geometry(geometry), Grid._of(grid)


def _with_grid(options: dict[str, Any], grid: Grid | None) -> dict[str, Any]:
    if grid is None:
        return options
    require(grid, Grid, "grid")
    grid._check_free(options)
    return options | grid._parts
