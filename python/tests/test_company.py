"""Threads, processes and other libraries."""

import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cghgen
import numpy as np
import pytest
from optics import endless_scene, error, layer_scene, noise, picture
from PIL import Image

PATIENCE = 120  # seconds, after which a test has hung
START_METHODS = set(multiprocessing.get_all_start_methods())


def run_python(code, **variables):
    environment = os.environ | variables
    command = [sys.executable, "-c", code]
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=PATIENCE
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def work(seed):
    hologram = cghgen.render(layer_scene(picture(shift=seed), size=128 + 16 * seed))
    return hologram, cghgen.fft2(hologram.refocus(field=True))


def assert_same_work(results):
    for seed, (hologram, spectrum) in enumerate(results):
        wanted = work(seed)
        assert np.array_equal(hologram.levels, wanted[0].levels)
        assert np.array_equal(spectrum, wanted[1])


def test_threads_get_their_own_results():
    with ThreadPoolExecutor(4) as pool:
        assert_same_work(list(pool.map(work, range(12))))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & START_METHODS))
def test_processes_get_the_same_results(method):
    work(0)
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert_same_work(pool.map_async(work, range(4)).get(PATIENCE))


def test_python_runs_during_a_job():
    """Python is told not to switch threads, so only the C call can let this one run."""
    state = []

    def progress(done):
        state.append("running")
        if "seen" in state:
            raise InterruptedError

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e3)
    try:
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(cghgen.render, endless_scene(), progress=progress)
            while not state and not job.done():
                threading.Event().wait(0.001)
            state.append("seen")
            assert isinstance(job.exception(PATIENCE), InterruptedError)
    finally:
        sys.setswitchinterval(interval)


NEIGHBOURS = """
{first}
{second}
import numpy as np, pyfftw.interfaces.numpy_fft, scipy.fft, PIL.Image
field = np.random.default_rng(1).normal(size=(96, 80)) + 0j
scene = {{"size": 64, "pitch": 8e-6, "wavelength": 5e-7, "patterns": {{"vortex": 3}}}}
for _ in range(2):
    ours = fft2(field.copy())
    assert np.allclose(ours, scipy.fft.fft2(field, workers=2))
    assert np.allclose(ours, pyfftw.interfaces.numpy_fft.fft2(field, threads=2))
    pyfftw.forget_wisdom()
    for name in ("h.png", "h.tif"):
        levels = render(scene, name).levels
        assert np.array_equal(levels, cv2.imread(name, cv2.IMREAD_UNCHANGED))
        assert np.array_equal(levels, PIL.Image.open(name))
print("agreed")
"""


@pytest.mark.parametrize("order", [1, -1])
def test_other_libraries_work_beside_it(order):
    first, second = ["from cghgen import fft2, render", "import pyfftw, cv2, scipy.fft"][::order]
    assert run_python(NEIGHBOURS.format(first=first, second=second)) == "agreed"


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "P", "CMYK", "1"])
def test_a_pillow_image_means_its_colours(rng, mode):
    image = Image.fromarray(rng.integers(0, 256, (48, 64, 3), np.uint8)).convert(mode)
    image.convert("RGB").save("image.png")
    found, wanted = (
        cghgen.render(layer_scene(source, encoding="complex")).levels
        for source in (image, "image.png")
    )
    assert error(found, wanted) < 1e-6


def test_it_imports_little_and_uses_the_programs_cache(rng):
    np.save("field.npy", noise(rng, 8, 8))
    code = """
import sys, cghgen
assert "numpy" not in sys.modules
import numpy
cghgen.propagate(numpy.load("field.npy"), 1e-3, pitch=8e-6, wavelength=5e-7)
print(sorted({"torch", "tqdm", "PIL"} & set(sys.modules)))
"""
    assert run_python(code, XDG_CACHE_HOME=os.path.abspath("cache")) == "[]"
    assert Path("cache/cgh").is_dir()
