"""The progress bar, for terminals and notebooks."""

import sys
import time
import warnings
from typing import Any

DELAY_SECONDS = 0.5
_FORMAT = "{percentage:3.0f}%|{bar}| {remaining} left  {desc}"


def _is_watched() -> bool:
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return True
    return sys.stderr is not None and sys.stderr.isatty()


class Bar:
    """Shows itself only once a job has lasted, so that quick ones neither flicker nor pay."""

    def __init__(self, started: float) -> None:
        self._due = started + DELAY_SECONDS
        self._tqdm: Any = None

    def show(self, fraction: float, caption: str) -> None:
        if self._tqdm is not None:
            self._tqdm.set_description_str(caption, refresh=False)
            self._tqdm.update(fraction - self._tqdm.n)
        elif time.monotonic() >= self._due and _is_watched():
            # Without ipywidgets tqdm warns, and then draws a bar of text that does as well.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                from tqdm.auto import tqdm
            self._tqdm = tqdm(
                desc=caption, total=1, initial=fraction, leave=False, miniters=0, bar_format=_FORMAT
            )

    def close(self) -> None:
        if self._tqdm is not None:
            self._tqdm.close()
