"""Where the views were taken, and where the voxels lie."""

import operator
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Order, Shape, in_astra_order, on_host
from ._calls import File, options_of, warn
from .errors import InputError, InputTypeError

Triple = tuple[float, float, float]


def _numbers(values: ArrayLike, name: str) -> NDArray[np.float64]:
    try:
        numbers = np.array(on_host(values), np.float64)
    except (TypeError, ValueError) as error:
        raise InputTypeError(f"`{name}` is not an array of numbers.", str(error)) from None
    if not np.isfinite(numbers).all():
        raise InputError(f"`{name}` has a value that is not finite.", "Check how it was computed.")
    return numbers


def _triple(values: ArrayLike, name: str) -> Triple:
    numbers = _numbers(values, name)
    if numbers.shape not in [(), (3,)]:
        raise InputError(f"`{name}` is {values!r}.", "Give one number, or three for (z, y, x).")
    z, y, x = np.broadcast_to(numbers, 3).tolist()
    return z, y, x


def _whole(value: Any, name: str) -> int:
    try:
        return max(-1, min(operator.index(value), 2**31 - 1))
    except TypeError:
        raise InputTypeError(f"`{name}` has {value!r}.", "Give a whole number.") from None


@dataclass(frozen=True, init=False)
class Grid:
    """The voxels of a volume. All is in the order of the array's axes, (z, y, x).

    `spacing` is the voxel size in mm. `origin` is the centre of voxel [0, 0, 0]; by default the
    grid is centred on (0, 0, 0). `axes` has the direction of each of the array's axes as a row.
    """

    shape: Shape
    spacing: Triple
    origin: Triple
    axes: tuple[Triple, Triple, Triple]

    def __init__(
        self,
        shape: Sequence[int],
        spacing: ArrayLike,
        origin: ArrayLike | None = None,
        axes: ArrayLike | None = None,
    ) -> None:
        sides = tuple(_whole(side, "shape") for side in np.ravel(shape).tolist())
        steps = _triple(spacing, "spacing")
        directions = np.eye(3) if axes is None else _numbers(axes, "axes")
        if len(sides) != 3 or min(sides) < 1 or min(steps) <= 0:
            raise InputError(
                f"A grid cannot have the shape {shape} and the spacing {steps}.",
                "Give three positive counts for (z, y, x), and a positive voxel size in mm.",
            )
        if directions.shape != (3, 3) or abs(np.linalg.det(directions)) < 1e-9:
            raise InputError("`axes` spans no space.", "Give three independent rows of three.")
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        if origin is None:
            origin = -0.5 * (np.subtract(sides, 1) * steps) @ directions
        rows = tuple(_triple(row, "axes") for row in directions)
        vars(self).update(shape=sides, spacing=steps, origin=_triple(origin, "origin"), axes=rows)

    @classmethod
    def _of(cls, grid: _native.Grid) -> "Grid":
        return cls(grid.size[::-1], grid.spacing[::-1], grid.origin[::-1], np.flip(grid.axes))

    @cached_property
    def _parts(self) -> dict[str, Any]:
        """As options, which count x first."""
        axes = [axis[::-1] for axis in self.axes[::-1]]
        size, spacing, origin = self.shape[::-1], self.spacing[::-1], self.origin[::-1]
        return {"size": size, "spacing": spacing, "origin": origin, "axes": axes}

    def _native(self) -> _native.Grid:
        return _native.Grid(*self._parts.values())

    def _check_free(self, options: dict[str, Any]) -> None:
        if twice := sorted(options.keys() & self._parts.keys()):
            raise InputError(f"Both a grid and `{twice[0]}` are given.", "Put it into the Grid.")


class Geometry:
    """The source and the detector of every view. Make one with a class method."""

    def __init__(self, native: _native.Geometry) -> None:
        if not isinstance(native, _native.Geometry):
            raise InputTypeError("A Geometry is not made directly.", "Use Geometry.from_vectors().")
        self._native = native
        views, rows, columns = native.shape()
        self.shape: Shape = views, rows, columns
        """That of its projections, (view, row, column)."""

    @classmethod
    def from_vectors(
        cls,
        vectors: ArrayLike,
        rows: int,
        columns: int,
        *,
        beam: Literal["cone", "parallel"] | None = None,
        detector_radius: float = 0,
    ) -> "Geometry":
        """From ASTRA's cone_vec, cyl_cone_vec or parallel3d_vec, in mm.

        A row has the source, the detector's centre, and the steps from column to column and from
        row to row. Unless `beam` is given, it is parallel if every source vector has a length of 1.
        """
        table = _numbers(vectors, "vectors")
        if table.ndim == 2 and table.shape[1] == 13 and len(set(table[:, 12])) == 1:
            table, detector_radius = table[:, :12], table[0, 12]
        if table.shape[1:] not in [(12,), (4, 3)]:
            raise InputError(f"`vectors` has the shape {table.shape}.", "Give 12 numbers a view.")
        if beam not in (None, "cone", "parallel"):
            raise InputError(f"There is no beam {beam!r}.", 'Give "cone" or "parallel".')
        table = table.reshape(-1, 12)
        directions = np.allclose(np.linalg.norm(table[:, :3], axis=1), 1, 0, 1e-4)
        parallel = beam == "parallel" if beam else directions
        sides = _whole(columns, "columns"), _whole(rows, "rows")
        radius = _triple(detector_radius, "detector_radius")[0]
        return cls(_native.Geometry.from_vectors(table.tolist(), *sides, parallel, radius))

    @classmethod
    def from_matrices(cls, matrices: ArrayLike, rows: int, columns: int) -> "Geometry":
        """From a 3 × 4 matrix for each view, which takes (x, y, z, 1) in mm to column and row."""
        table = _numbers(matrices, "matrices")
        if table.shape[1:] not in [(12,), (3, 4)]:
            raise InputError(f"`matrices` has the shape {table.shape}.", "Give (views, 3, 4).")
        sides = _whole(columns, "columns"), _whole(rows, "rows")
        return cls(_native.Geometry.from_matrices(table.reshape(-1, 12).tolist(), *sides))

    @classmethod
    def from_file(cls, file: File, rows: int, columns: int, **options: Any) -> "Geometry":
        """From RTK's XML, or a table of vectors or matrices.

        RTK's file needs `pixel`, the pitch in mm. Its detector is taken as centred, and its
        volumes are in RTK's frame, which turns about y.
        """
        sides = _whole(columns, "columns"), _whole(rows, "rows")
        return cls(_native.Geometry.read(os.fsdecode(file), *sides, options_of(options)))

    @classmethod
    def circular(cls, angles: ArrayLike, rows: int, columns: int, **options: Any) -> "Geometry":
        """From angles in degrees, `source_to_axis`, `source_to_detector` and `pixel`.

        The other options of a geometry apply too, such as `axis_offset` and `helix_rise`.
        """
        degrees = _numbers(angles, "angles")
        if degrees.ndim != 1:
            raise InputError("`angles` is not a list.", "Give each view's angle in degrees.")
        if len(degrees) > 8 and 3 < np.ptp(degrees) < 6.4:
            warn("The angles look like radians, but are taken as degrees.", "radians")
        sides = _whole(columns, "columns"), _whole(rows, "rows")
        return cls(_native.Geometry.circular(degrees.tolist(), *sides, options_of(options)))

    @property
    def vectors(self) -> NDArray[np.float64]:
        """As from_vectors() takes them. A cylindrical detector's radius is a 13th column."""
        table, radius = np.array(self._native.vectors()), self._native.detector_radius()
        return np.column_stack([table, np.full(len(table), radius)]) if radius else table

    @property
    def beam(self) -> Literal["cone", "parallel"]:
        return "parallel" if self._native.is_parallel() else "cone"

    def default_grid(self, **options: Any) -> Grid:
        """The whole field of view, in voxels of a pixel's size unless `spacing` is given."""
        return Grid._of(self._native.default_grid(options_of(options)))

    def _layout(self, order: Order) -> tuple[Shape, str]:
        views, rows, columns = self.shape
        if in_astra_order(order):
            return (rows, views, columns), "row, view, column"
        return self.shape, "view, row, column"

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Geometry.from_vectors, beam=self.beam), (self.vectors, *self.shape[1:])

    def __repr__(self) -> str:
        views, rows, columns = self.shape
        return f"<Geometry: {self.beam} beam, {views} views of {rows} rows and {columns} columns>"


def require(value: object, kind: type, name: str) -> None:
    if not isinstance(value, kind):
        raise InputTypeError(
            f"`{name}` is a {type(value).__name__}.", f"Give a feldspar.{kind.__name__}."
        )
