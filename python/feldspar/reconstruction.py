"""Reconstruction from arrays, and the engine that every reconstruction of a thread shares."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from . import _arrays, _native
from ._calls import Progress, meter, options_of, warn_of
from .errors import InputError
from .geometry import Geometry, Grid, require

Array = TypeVar("Array")

_own = threading.local()


@contextmanager
def engine() -> Iterator[_native.Engine]:
    """It keeps the GPU's context and plans from call to call."""
    if getattr(_own, "busy", False):
        raise InputError("A reconstruction is under way.", "Start none from its progress function.")
    if not hasattr(_own, "engine"):
        _own.engine = _native.Engine()
    own, _own.busy = _own.engine, True
    try:
        yield own
    finally:
        _own.busy = False
        notes = own.take_notes()
    warn_of(notes)


def last_profile() -> dict[str, Any]:
    """Where the time of this thread's last reconstruction went, as `--profile` saves it."""
    with engine() as own:
        return cast(dict[str, Any], json.loads(own.profile() or "{}"))


def release_memory() -> None:
    """Frees the buffers and plans that this thread's reconstructions keep for the next."""
    vars(_own).pop("engine", None)


def reconstruct(
    projections: Array,
    geometry: Geometry,
    grid: Grid | None = None,
    *,
    out: Array | None = None,
    order: _arrays.Order = "feldspar",
    progress: Progress = None,
    **options: Any,
) -> Array:
    """The volume in 1/mm from float32 line integrals, as an array of the same library and device.

    The grid is `geometry.default_grid()` unless one is given. `order="astra"` takes projections as
    (row, view, column). Options include `window="hann"` and `method="pwls"`.
    """
    require(geometry, Geometry, "geometry")
    _arrays.check(projections, "projections", *geometry._layout(order))
    if getattr(projections, "requires_grad", False):
        raise InputError(
            "`projections` requires a gradient, which reconstruct() does not give.",
            "Detach it, or use a Projector.",
        )
    if grid is None:
        grid = geometry.default_grid(**options)
    else:
        require(grid, Grid, "grid")
        grid._check_free(options)
    volume = _arrays.result_for(projections, out, grid.shape, "z, y, x")
    with engine() as own, meter(progress) as show:
        own.between_arrays(
            _arrays.for_reading(projections, order == "astra"),
            geometry._native,
            grid._native(),
            _arrays.for_writing(volume),
            options_of(options),
            show,
        )
    return cast(Array, volume)
