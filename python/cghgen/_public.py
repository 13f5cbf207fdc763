"""All that the package offers."""

from ._errors import Error, HologramWarning, InvalidError, NoRoomError
from ._fft import fft2
from ._hologram import Hologram, load
from ._job import Options
from ._library import lib
from ._optimizer import Optimizer
from ._propagate import propagate
from ._render import render
from ._views import ViewOptions, Views

__version__: str = lib.cgh_version().decode()
__all__ = [
    "Error",
    "Hologram",
    "HologramWarning",
    "InvalidError",
    "NoRoomError",
    "Optimizer",
    "Options",
    "ViewOptions",
    "Views",
    "fft2",
    "load",
    "propagate",
    "render",
]

# Tracebacks and pickles then give the public names, wherever the code moves.
for _class in (Error, HologramWarning, InvalidError, NoRoomError, Hologram, Optimizer, Views):
    _class.__module__ = "cghgen"
