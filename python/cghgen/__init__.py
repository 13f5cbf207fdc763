"""Computer-generated holograms, on the CPU and the GPU.

    hologram = cghgen.render({"size": [1920, 1080], "pitch": "8um", "wavelength": "532nm",
                              "layers": [{"image": picture, "distance": "-200mm"}]})
    hologram.save("holo.tif")
    intensity = hologram.refocus()

A length is a number of metres, or text with a unit such as "8um". An angle is in degrees.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._public import *  # noqa: F403
    from ._public import __version__ as __version__
else:
    # The commands that pip installs pass through here, and must not wait for NumPy.
    def _load() -> dict[str, object]:
        from importlib import import_module

        public = import_module("._public", __name__)
        for name in (*public.__all__, "__all__", "__version__"):
            globals()[name] = getattr(public, name)
        return globals()

    def __getattr__(name: str) -> object:
        if (name in ("__all__", "__version__") or not name.startswith("_")) and name in _load():
            return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(_load().keys() - {"TYPE_CHECKING"})
