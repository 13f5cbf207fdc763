"""What a refocusing asks for, and what it gives."""

import ctypes
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from . import _values
from ._arrays import Array
from ._job import Options
from ._library import CView
from ._values import Length, Lengths


class ViewOptions(Options, total=False):
    """The keywords of a refocusing, which are explained in `Hologram.refocus`."""

    field: bool
    region: Sequence[int] | None
    oversample: int | None
    viewpoint: Sequence[float] | None
    aperture: float | None
    as_lit: bool
    iris: float | Literal["none"] | None
    focal_length: Length | None
    pitch: Lengths | None
    wavelength: Length | None
    encoding: str | None
    bits: int | None
    angle: Sequence[float] | None


@dataclass(frozen=True, eq=False)
class Views:
    """Refocused light, and where its samples lie. Lengths are in metres."""

    values: Array
    """As `Hologram.refocus` gives them."""
    distances: tuple[float, ...]
    pitch: tuple[float, float]
    """From one sample to the next, in x and y."""
    origin: tuple[float, float]
    """The x and y of the first sample, right and down from the axis."""

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """The left, right, bottom and top edges, as Matplotlib's `imshow` takes them."""
        height, width = self.values.shape[-2:]
        left, top = (first - step / 2 for first, step in zip(self.origin, self.pitch, strict=True))
        return left, left + width * self.pitch[0], top + height * self.pitch[1], top


def read_views(values: Array, answer: bytes) -> Views:
    facts = json.loads(answer)
    x, y = (step / facts.get("oversample", 1) for step in facts["pitch"])
    return Views(values, tuple(facts["distances"]), (x, y), tuple(facts["origin"]))


def _doubles(numbers: Sequence[float]) -> "ctypes.Array[ctypes.c_double]":
    return (ctypes.c_double * len(numbers))(*numbers)


def _angles(name: str, value: object) -> object:
    pair = _values.items(name, value, 2, "the angles in x and y, in degrees")
    return _doubles([_values.number(name, angle) for angle in pair])


def _region(name: str, value: object) -> object:
    region = _values.items(name, value, 4, "x, y, width and height")
    return tuple(_values.whole(name, item, least=i // 2) for i, item in enumerate(region))


# By the keyword, which is also the name of the member.
_READERS: dict[str, Callable[[str, Any], object]] = {
    "field": lambda _, value: bool(value),
    "region": _region,
    "oversample": lambda name, value: _values.whole(name, value, most=2),
    "viewpoint": _angles,
    "aperture": _values.fraction,
    "as_lit": lambda _, value: bool(value),
    "iris": lambda name, value: -1 if value == "none" else _values.fraction(name, value),
    "focal_length": _values.positive_length,
    "pitch": lambda _, value: _values.pitches(value),
    "wavelength": _values.positive_length,
    "encoding": _values.text,
    "bits": lambda name, value: _values.whole(name, value, most=16),
    "angle": _angles,
}


def request(distance: Any, keywords: Mapping[str, Any]) -> tuple[CView, dict[str, Any]]:  # noqa: ANN401
    """The C library's view, and the keywords that are left for the job."""
    view = CView(ctypes.sizeof(CView))
    if distance is not None:
        given = distance if _values.is_several(distance) else [distance]
        if len(given) == 0:
            raise _values.refusal("distance", distance, "at least one")
        view.distances = _doubles([_values.length("distance", item) for item in given])
        view.distance_count = len(given)
    for name, value in keywords.items():
        if name in _READERS and value is not None:
            setattr(view, name, _READERS[name](name, value))
    return view, {name: value for name, value in keywords.items() if name not in _READERS}
