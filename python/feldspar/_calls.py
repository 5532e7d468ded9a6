"""Options on the way into the library, and progress and notes on the way out."""

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import _native
from .errors import InputTypeError, ScanWarning, SpeedWarning, in_python_words

File = str | os.PathLike[str]
Show = Callable[[float, float | None], object]
Progress = bool | Callable[[float], object] | None


def text_of(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if len(getattr(value, "shape", ())) > 2:
        raise InputTypeError("An option cannot be a volume.", "Give numbers or text.")
    values = np.ravel(value)
    if values.dtype.kind in "iuf":
        return " ".join(map(str, values.tolist()))
    if not all(isinstance(each, str | os.PathLike) for each in values):
        raise InputTypeError(f"{value!r} is no value of an option.", "Give numbers or text.")
    return "\n".join(map(os.fsdecode, values))


def texts_of(options: dict[str, Any]) -> dict[str, str]:
    given = {name: value for name, value in options.items() if value is not None}
    return {name.replace("_", "-"): text_of(value) for name, value in given.items()}


def options_of(options: dict[str, Any]) -> _native.Options:
    return _native.Options(texts_of(options))


def warn(message: str, id: str) -> None:
    """As from the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").split(".")[0] in {
        "feldspar",
        "contextlib",
    }:
        level, frame = level + 1, frame.f_back
    text = in_python_words(message)
    slow = id in ("cpu-fallback", "replanned")
    warnings.warn(SpeedWarning(text) if slow else ScanWarning(text, id), stacklevel=level)


def warn_of(notes: Iterable[_native.Note]) -> None:
    for note in notes:
        if note.is_warning or note.id == "unused-options":
            warn(note.message, note.id)


@contextmanager
def meter(progress: Progress) -> Iterator[Show]:
    """Unasked, it appears where somebody watches a call of over a second."""
    if callable(progress):
        yield lambda fraction, _: progress(fraction)
        progress(1.0)
        return
    began, shown = time.monotonic(), False

    def show(fraction: float, seconds_left: float | None) -> None:
        nonlocal shown
        watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        if progress or (progress is None and watched and time.monotonic() - began > 1):
            left = "" if seconds_left is None else f", {seconds_left:.0f} s left"
            print(f"\r{f'Feldspar: {fraction:.0%}{left}':<40}", end="", file=sys.stderr, flush=True)
            shown = True

    try:
        yield show
    finally:
        if shown:
            print(f"\r{'':<40}\r", end="", file=sys.stderr, flush=True)
