"""The system matrix, for reconstruction methods and networks of your own."""

import json
import threading
from typing import Any, TypeVar, cast

from . import _arrays, _native
from ._calls import options_of, warn_of
from .errors import InputError
from .geometry import Geometry, Grid, require

Array = TypeVar("Array")


class _Cards:
    """The library's projectors of one geometry and grid, made as arrays arrive from each GPU."""

    def __init__(self, geometry: Geometry, grid: Grid, options: dict[str, Any]) -> None:
        self.geometry, self.grid, self.options = geometry, grid, options
        self.made: dict[int | None, _native.Projector] = {}
        self.last: _native.Projector | None = None
        self.lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Cards, (self.geometry, self.grid, self.options)

    def on(self, gpu: int | None) -> _native.Projector:
        if gpu not in self.made:
            options = ({} if gpu is None else {"backend": "cuda", "devices": gpu}) | self.options
            self.made[gpu] = _native.Projector(
                self.geometry._native, self.grid._native(), options_of(options)
            )
            warn_of(self.made[gpu].notes())
        self.last = self.made[gpu]
        return self.last


class Projector:
    """`A(volume)` gives line integrals by Joseph's method, and `A.T(projections)` is its transpose.

    Both take float32 arrays, with any number of leading batch axes, and return one of the same
    library on the same device. PyTorch's gradients pass through them. `order="astra"` makes
    projections (row, view, column). The options are `backend`, `devices` and `threads`.
    """

    def __init__(
        self, geometry: Geometry, grid: Grid, *, order: _arrays.Order = "feldspar", **options: Any
    ) -> None:
        require(geometry, Geometry, "geometry")
        require(grid, Grid, "grid")
        if unknown := sorted(options.keys() - {"backend", "devices", "threads"}):
            raise InputError(
                f"A projector has no option `{unknown[0]}`.", "It has backend, devices and threads."
            )
        options_of(options)
        self.geometry, self.grid = geometry, grid
        self._astra_order, self._transposed = order == "astra", False
        self._given = ("volume", grid.shape, "z, y, x")
        self._result = ("projections", *geometry._layout(order))
        self._cards = _Cards(geometry, grid, options)

    @property
    def T(self) -> "Projector":
        """The exact transpose. It is no reconstruction: it applies no filter."""
        other = object.__new__(Projector)
        swapped = {"_given": self._result, "_result": self._given}
        vars(other).update(vars(self), _transposed=not self._transposed, **swapped)
        return other

    @property
    def input_shape(self) -> _arrays.Shape:
        return self._given[1]

    @property
    def output_shape(self) -> _arrays.Shape:
        return self._result[1]

    def __call__(self, array: Array, out: Array | None = None) -> Array:
        if _arrays.is_tensor(array):
            from .torch import apply

            return cast(Array, apply(self, array, out))
        return cast(Array, self._applied(array, out))

    def last_profile(self) -> dict[str, Any]:
        """The stages of the last call, or of the last of its batch."""
        with self._cards.lock:
            last = self._cards.last
            return cast(dict[str, Any], json.loads(last.profile() if last else "{}"))

    def _applied(self, array: Any, out: Any) -> Any:
        name, shape, axes = self._given
        batch = tuple(getattr(array, "shape", ())[:-3])
        gpu = _arrays.check(array, name, batch + shape, axes)
        result = _arrays.result_for(array, out, batch + self.output_shape, self._result[2])
        if batch:
            for index in range(batch[0]):
                self._applied(array[index], result[index])
            return result
        given = _arrays.for_reading(array, self._astra_order and self._transposed)
        made = _arrays.for_writing(result, self._astra_order and not self._transposed)
        if gpu is None and out is not None:
            gpu = _arrays.gpu_of(out, "out")
        with self._cards.lock:
            self._cards.on(gpu).apply(self._transposed, given, made)
        return result
