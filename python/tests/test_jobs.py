"""Options, messages, progress and cancelling."""

import contextlib
import io
import logging
import os
import signal
import sys
import threading
import warnings

import cghgen
import numpy as np
import pytest
from cghgen import _bar, _job
from optics import endless_scene, layer_scene, picture


@pytest.fixture
def every_step(monkeypatch):
    """Makes even the shortest job tell its progress."""
    monkeypatch.setattr(_job._DEFAULTS, "progress_interval", 1e-12)


def dark_scene():
    return layer_scene(0 * picture())


def test_options_reach_the_library(caplog):
    with caplog.at_level(logging.INFO, "cghgen"):
        report = cghgen.render(layer_scene(), "h.tif", device="cpu", threads=1, scratch=".").report
    assert (report["device"], report["threads"]) == ("cpu", 1)
    assert "h.tif" in caplog.text
    with pytest.raises(cghgen.InvalidError, match="`scratch`.*nowhere"):
        cghgen.render(layer_scene(), scratch=[".", "nowhere"])


@pytest.mark.parametrize("memory", [3 << 20, "3M", "3072 KiB"])
def test_a_job_that_does_not_fit_is_a_memory_error(memory):
    with pytest.raises(MemoryError, match=r"3(\.0+)? MiB") as caught:
        cghgen.render(layer_scene(size=4096), memory=memory)
    assert caught.type is cghgen.NoRoomError


@pytest.mark.parametrize(
    "option",
    [{"device": "tpu"}, {"threads": 0}, {"threads": 1.5}, {"memory": "lots"}, {"gpu_memory": -1}],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(cghgen.InvalidError, match=f"^{next(iter(option))}: found"):
        cghgen.render(layer_scene(), **option)


def test_an_unknown_keyword_is_not_ignored():
    with pytest.raises(TypeError, match="'thread'"):
        cghgen.render(layer_scene(), thread=1)
    with pytest.raises(TypeError, match="'max_size'"):
        cghgen.render(layer_scene()).refocus(max_size=8)


def test_a_warning_points_at_the_caller():
    with pytest.warns(cghgen.HologramWarning, match="no light") as caught:
        line = sys._getframe().f_lineno + 1
        hologram = cghgen.render(dark_scene())
    assert [(warning.filename, warning.lineno) for warning in caught] == [(__file__, line)]
    assert hologram.report["warnings"] == [str(caught[0].message)]


def test_a_warning_that_is_made_an_error_cancels(every_step):
    with warnings.catch_warnings(), pytest.raises(cghgen.HologramWarning, match="no light"):
        warnings.simplefilter("error")
        cghgen.render(dark_scene(), "h.tif")
    assert not os.listdir()


def test_progress_rises_to_one_on_the_calling_thread(every_step):
    calls = []
    scene = endless_scene() | {"optimize": {"method": "gradient", "iterations": 20}}
    cghgen.render(scene, progress=lambda done: calls.append((done, threading.get_ident())))
    fractions, threads = zip(*calls, strict=True)
    assert list(fractions) == sorted(fractions)
    assert 0.5 < fractions[-2] < fractions[-1] == 1
    assert set(threads) == {threading.get_ident()}


def test_an_exception_from_progress_cancels():
    def stop(done):
        if done > 0:
            raise ZeroDivisionError(done)

    with pytest.raises(ZeroDivisionError) as caught:
        cghgen.render(endless_scene(), "h.tif", progress=stop)
    assert caught.value.args[0] < 0.5
    assert not os.listdir()


@contextlib.contextmanager
def signal_during_job(number):
    """Gives a progress function, after whose first call another thread sends the signal."""
    started = threading.Event()
    sender = threading.Thread(target=lambda: started.wait(60) and signal.raise_signal(number))
    sender.start()
    yield lambda done: done > 0 and started.set()
    sender.join()


@pytest.mark.parametrize(
    ("number", "exception"), [(signal.SIGINT, KeyboardInterrupt), (signal.SIGTERM, SystemExit)]
)
def test_a_signal_cancels_and_leaves_no_file(number, exception, capfd):
    def handler(*_):
        raise exception

    before, hook = signal.signal(number, handler), sys.unraisablehook
    try:
        for _ in range(5):
            with signal_during_job(number) as progress, pytest.raises(exception):
                cghgen.render(endless_scene(), "h.tif", progress=progress)
    finally:
        signal.signal(number, before)
    assert not os.listdir()
    assert capfd.readouterr().err == ""
    assert sys.unraisablehook is hook
    assert np.ptp(cghgen.render(layer_scene()).levels) > 0


@pytest.mark.parametrize(
    ("is_terminal", "progress", "delay", "shows"),
    [(True, True, 0, True), (False, True, 0, False), (True, False, 0, False), (1, 1, 1e3, False)],
)
def test_the_bar_is_for_long_jobs_in_terminals(
    monkeypatch, every_step, is_terminal, progress, delay, shows
):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(_bar, "DELAY_SECONDS", delay)
    cghgen.render(layer_scene(), progress=progress)
    assert "%|" in stream.getvalue() if shows else stream.getvalue() == ""
