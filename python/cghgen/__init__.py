"""Computer-generated holograms, on the CPU and the GPU.

    hologram = cghgen.render({"size": [1920, 1080], "pitch": "8um", "wavelength": "532nm",
                              "layers": [{"image": picture, "distance": "-200mm"}]})
    hologram.save("holo.tif")
    intensity = hologram.refocus()

A length is a number of metres, or text with a unit such as "8um". An angle is in degrees.
"""

from ._errors import Error, HologramWarning, InvalidError, NoRoomError
from ._fft import fft2
from ._hologram import Hologram, load
from ._job import Options
from ._library import lib as _lib
from ._optimizer import Optimizer
from ._propagate import propagate
from ._render import render
from ._views import ViewOptions, Views

__version__: str = _lib.cgh_version().decode()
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
    _class.__module__ = __name__
