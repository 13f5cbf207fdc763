"""Turns arguments into C's values. ctypes would wrap numbers and cut text in silence, and C reads
zero as a default, so those cases are refused here."""

import ctypes
import math
import operator
import os
import re
from collections.abc import Sequence
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidError
from ._library import DEVICES, call, lib

Length: TypeAlias = float | str
Lengths: TypeAlias = Length | Sequence[Length] | NDArray[Any]
FilePath: TypeAlias = str | os.PathLike[str]

_SEQUENCES = (list, tuple, range)
_SIZE = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(?:([KMGT])(?:i?B)?|B?)\s*", re.IGNORECASE)


def refusal(name: str, found: object, expected: str) -> InvalidError:
    return InvalidError(f"{name}: found {found!r:.80}; expected {expected}")


def whole(name: str, value: SupportsIndex, least: int = 1, most: int = 2**31 - 1) -> int:
    try:
        if least <= operator.index(value) <= most:
            return operator.index(value)
    except TypeError:
        pass
    raise refusal(name, value, f"a whole number from {least} to {most}")


def number(name: str, value: SupportsFloat | str, expected: str = "a number") -> float:
    if getattr(value, "requires_grad", False):
        raise refusal(name, value, "a plain number, since only a field can have a gradient")
    try:
        if not isinstance(value, str) and math.isfinite(value):
            return float(value)
    except (TypeError, ValueError):
        pass
    raise refusal(name, value, expected)


def fraction(name: str, value: float | str) -> float:
    expected = "a fraction above 0 and at most 1"
    share = number(name, value, expected)
    if not 0 < share <= 1:
        raise refusal(name, value, expected)
    return share


def length(name: str, value: Length) -> float:
    expected = "a number of metres, or a length such as '10mm' in nm, um, mm, cm or m"
    if not isinstance(value, str):
        return number(name, value, expected)
    metres = ctypes.c_double()
    try:
        call(lib.cgh_parse_length, text(name, value), metres)
    except InvalidError:
        raise refusal(name, value, expected) from None
    return metres.value


def positive_length(name: str, value: Length) -> float:
    metres = length(name, value)
    if metres <= 0:
        raise refusal(name, value, "a positive length")
    return metres


def is_several(value: object) -> bool:
    return isinstance(value, _SEQUENCES) or getattr(value, "ndim", 0) > 0


def items(name: str, value: Any, count: int, expected: str) -> list[Any]:  # noqa: ANN401
    if not is_several(value) or len(value) != count:
        raise refusal(name, value, expected)
    return list(value)


def pitches(value: Lengths) -> tuple[float, float]:
    if not is_several(value):
        return (positive_length("pitch", value),) * 2  # type: ignore[arg-type]
    x, y = items("pitch", value, 2, "a length, or one each for x and y")
    return positive_length("pitch", x), positive_length("pitch", y)


def size(name: str, value: int | str) -> int:
    """Bytes, or text as the programs' --memory takes it."""
    count = 0.0
    if isinstance(value, int | float | np.number):
        count = float(value)
    elif isinstance(value, str) and (match := _SIZE.fullmatch(value)):
        count = float(match[1]) * 1024 ** " KMGT".index((match[2] or " ").upper())
    if not 1 <= count < 2**63:
        raise refusal(name, value, "a number of bytes, or a size such as '800M' or '16G'")
    return int(count)


def device(name: str, value: str) -> int:
    if value not in DEVICES:
        raise refusal(name, value, "'auto', 'cpu', 'gpu' or 'hybrid'")
    return DEVICES[value]


def text(name: str, value: str) -> bytes:
    if not isinstance(value, str) or "\0" in value:
        raise refusal(name, value, "text with no null character")
    return os.fsencode(value)


def path(name: str, value: FilePath) -> bytes:
    return text(name, os.fsdecode(value))
