import os
import tempfile
import warnings

import numpy as np
import pytest

# The tests, and the processes that they start, leave the user's cache alone.
_cache = tempfile.TemporaryDirectory()
os.environ["XDG_CACHE_HOME"] = _cache.name


def pytest_unconfigure():
    _cache.cleanup()


@pytest.fixture(autouse=True)
def own_folder_and_no_warnings(tmp_path, monkeypatch):
    import cghgen

    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("error", cghgen.HologramWarning)
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(17)
