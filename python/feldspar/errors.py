"""What Feldspar raises and warns of."""

import re


def in_python_words(text: str) -> str:
    """The library writes options as flags."""
    text = text.replace("`feldspar reconstruct --help`", "the manual's page of commands")
    if "NVIDIA's FFT library" in text and "not found" in text:
        text += ' It is installed with `pip install "nvidia-cufft>=12,<13"`.'

    def keyword(flag: re.Match[str]) -> str:
        name, value = flag[1].replace("-", "_"), flag[2]
        if value is None:
            return f"`{name}`"
        return f'{name}="{value}"' if value.isalpha() else f"{name}={value}"

    words = "auto|counts|cpu|cuda|footprint|given|parallel|pwls|sart|transmission"
    values = rf"-?\d+(?:\.\d+)?|(?:{words})\b"
    return re.sub(rf"(?<![\w/-])--([a-z][a-z0-9-]*)(?: ({values}))?", keyword, text)


class Error(Exception):
    """`cause` says what went wrong, and `remedy` what to do about it."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()


class InputError(Error, ValueError):
    """A file, an array or an option is not as it must be."""


class InputTypeError(InputError, TypeError):
    """An argument, or the values of an array, have the wrong type."""


class MachineError(Error, RuntimeError):
    """The GPU cannot be used, or memory is short."""


class OutputError(Error, OSError):
    """A result could not be written."""


class ScanWarning(UserWarning):
    """The result may be wrong, or not what was asked for. `id` is the same in every release."""

    def __init__(self, message: str, id: str = "") -> None:
        super().__init__(message)
        self.id = id


class SpeedWarning(UserWarning):
    """The result is right, but the GPU could not be used, or not fully."""


def from_library(kind: int, cause: str, remedy: str) -> Error:
    error = (InputError, MachineError, OutputError, Error)[kind]
    return error(in_python_words(cause), in_python_words(remedy))
