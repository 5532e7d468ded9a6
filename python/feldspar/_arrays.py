"""Arrays of NumPy, PyTorch and CuPy, lent to the library through DLPack."""

import sys
from contextlib import nullcontext
from typing import Any, Literal

import numpy as np

from . import _native
from .errors import InputError, InputTypeError

Order = Literal["feldspar", "astra"]
Shape = tuple[int, int, int]

# DLPack's numbers of plain and pinned host memory, and of CUDA's plain and managed memory.
HOST, CUDA = (1, 3), (2, 13)
LEGACY_DEFAULT_STREAM = 1


def is_tensor(array: Any) -> bool:
    return "torch" in sys.modules and isinstance(array, sys.modules["torch"].Tensor)


def is_cupy(array: Any) -> bool:
    return "cupy" in sys.modules and isinstance(array, sys.modules["cupy"].ndarray)


def in_astra_order(order: Order) -> bool:
    if order not in ("feldspar", "astra"):
        raise InputError(f"There is no order {order!r}.", 'Give "feldspar" or "astra".')
    return order == "astra"


def gpu_of(array: Any, name: str) -> int | None:
    if not hasattr(array, "__dlpack_device__"):
        raise InputTypeError(
            f"`{name}` is a {type(array).__name__}, not an array.",
            "Give a float32 array of NumPy, PyTorch or CuPy.",
        )
    is_unknown = is_tensor(array) and array.device.type not in ("cpu", "cuda")
    kind, number = (0, 0) if is_unknown else array.__dlpack_device__()
    if kind not in HOST + CUDA:
        raise InputError(
            f"`{name}` is on the device {array.device}.", "Move it to the CPU or an NVIDIA GPU."
        )
    return int(number) if kind in CUDA else None


def check(array: Any, name: str, shape: tuple[int, ...], axes: str) -> int | None:
    """Returns its GPU."""
    gpu = gpu_of(array, name)
    if str(array.dtype).removeprefix("torch.") != "float32":
        convert = ".float()" if is_tensor(array) else '.astype("float32")'
        raise InputTypeError(
            f"`{name}` has values of type {array.dtype}, not float32.",
            f"Convert it with {convert}. For a detector's counts, use Scan.from_arrays().",
        )
    if (own := tuple(array.shape)) != shape:
        swapped = "view" in axes and own[-3:] == (shape[-2], shape[-3], shape[-1])
        raise InputError(
            f"`{name}` has the shape {own}, but must have {shape}.",
            f"Its axes are ({axes})."
            + (' ASTRA\'s (row, view, column) goes with order="astra".' if swapped else ""),
        )
    return gpu


def _device_of(array: Any) -> Any:
    """A context in which it is the current one."""
    if is_tensor(array):
        return sys.modules["torch"].cuda.device(array.device)
    return array.device if is_cupy(array) else nullcontext()


def _lent(array: Any, astra_order: bool) -> _native.Borrowed:
    if isinstance(array, np.ndarray):
        return _native.Borrowed(array, astra_order)
    if array.__dlpack_device__()[0] in HOST:
        return _native.Borrowed(array.__dlpack__(), astra_order)
    # The array's library makes that stream wait for its current one, and Feldspar waits for that.
    with _device_of(array):
        return _native.Borrowed(array.__dlpack__(stream=LEGACY_DEFAULT_STREAM), astra_order)


def for_reading(array: Any, astra_order: bool = False) -> _native.Borrowed:
    """Only a layout that the kernels cannot read is copied."""
    if is_tensor(array):
        array = array.detach()
    lent = _lent(array, astra_order)
    if lent.has_adjacent_columns and (lent.runs_forward or isinstance(array, np.ndarray)):
        return lent
    return _lent(array.contiguous() if is_tensor(array) else array.copy(order="C"), astra_order)


def for_writing(array: Any, astra_order: bool = False) -> _native.Borrowed:
    if is_tensor(array):
        if array.requires_grad:
            raise InputError("`out` requires a gradient.", "Leave `out` away, or detach it.")
        sys.modules["torch"].autograd.graph.increment_version(array)
    elif not (is_cupy(array) or (isinstance(array, np.ndarray) and array.flags.writeable)):
        raise InputError("`out` is read-only.", "Give a writeable array of NumPy, PyTorch or CuPy.")
    lent = _lent(array, astra_order)
    if not lent.has_adjacent_columns:
        raise InputError("The last axis of `out` has gaps.", "Give a contiguous array.")
    return lent


def result_for(given: Any, out: Any, shape: tuple[int, ...], axes: str) -> Any:
    """`out`, or else a new array of the library and on the device of the input."""
    if out is not None:
        check(out, "out", shape, axes)
        return out
    if is_tensor(given):
        return given.new_empty(shape)
    if is_cupy(given):
        with given.device:
            return sys.modules["cupy"].empty(shape, np.float32)
    return np.empty(shape, np.float32)


def on_host(array: Any) -> Any:
    if is_tensor(array):
        return array.detach().cpu().numpy()
    return array.get() if is_cupy(array) else np.asarray(array)
