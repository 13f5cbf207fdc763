"""Feedback from simulated benches, and targets that move."""

import gc

import cghgen
import numpy as np
import pytest
from optics import (
    LIGHT,
    PITCH,
    angular_spectrum,
    error,
    gaussian,
    picture,
    spot_fields,
    spot_grid,
    spot_scene,
    spread,
    wave,
)

SIDE, WAIST = 512, 1.5e-3
SPOTS, BEAM = spot_grid(10), gaussian(SIDE, WAIST)


def tweezers(spots=SPOTS):
    return spot_scene(spots, SIDE, beam={"waist": WAIST})


def results(hologram):
    return hologram.report["optimization"]["results"][0]


def test_the_first_run_is_a_rendering():
    rendered = cghgen.render(tweezers() | {"optimize": {"method": "weighted-gs"}})
    hologram = cghgen.Optimizer(tweezers()).run()
    assert np.array_equal(hologram.levels, rendered.levels)
    assert spread(abs(spot_fields(hologram.levels, SPOTS, BEAM)) ** 2) < 0.003


def test_four_rounds_of_feedback_even_out_a_bench(rng):
    beam = gaussian(SIDE, 1.2e-3, center=(2e-4, -1e-4))
    losses = rng.normal(size=100)
    losses = 1 + 0.08 * (losses - losses.mean()) / losses.std()

    def camera(hologram):
        return 4000 * losses * abs(spot_fields(hologram.levels, SPOTS, beam)) ** 2

    optimizer = cghgen.Optimizer(tweezers())
    seen = camera(optimizer.run())
    assert seen.std() / seen.mean() > 0.075
    for _ in range(4):
        seen = camera(optimizer.feedback(seen))
    assert spread(seen) < 0.01


def test_strength_is_the_share_of_the_miss_that_is_made_up():
    measured = np.ones(100)
    measured[0], measured[1] = 1.21, np.nan
    for strength, wanted in ((1, 1 / 1.21), (0.5, 1 / 1.1)):
        optimizer = cghgen.Optimizer(tweezers())
        optimizer.run()
        levels = optimizer.feedback(list(measured), strength).levels
        shares = abs(spot_fields(levels, SPOTS, BEAM)) ** 2
        assert shares[:2] / shares[2:].mean() == pytest.approx([wanted, 1], abs=0.01)


@pytest.mark.parametrize("in_place", [False, True])
def test_moved_spots_keep_their_phases(rng, in_place):
    spots = SPOTS.copy()
    optimizer = cghgen.Optimizer(tweezers(spots))
    first = optimizer.run()
    before = spot_fields(first.levels, SPOTS, BEAM)
    spots = spots if in_place else spots.copy()
    turns = rng.uniform(0, 2 * np.pi, 100)
    spots[:, :2] += 4e-6 * np.column_stack([np.cos(turns), np.sin(turns)])
    moved = optimizer.update(tweezers(spots))
    after = spot_fields(moved.levels, spots, BEAM)
    assert spread(abs(after) ** 2) < 0.01
    assert abs(np.angle(after / before)).max() < 0.2
    assert results(moved)["iterations"] < results(first)["iterations"] / 2


def test_other_spots_start_afresh(caplog):
    optimizer = cghgen.Optimizer(tweezers())
    optimizer.run()
    with caplog.at_level("INFO", "cghgen"):
        hologram = optimizer.update(tweezers(SPOTS[:7]))
    assert "afresh" in caplog.text
    assert spread(abs(spot_fields(hologram.levels, SPOTS[:7], BEAM)) ** 2) < 0.01


def projector(image):
    layer = {"image": image, "distance": -8e-3, "fit": "native"}
    keys = {"iris": 0.5, "padding": "full", "optimize": {"iterations": 60}}
    return {"size": 128, **LIGHT, "layers": [layer], **keys}


def screen(hologram, beam=1):
    """The intensity in the 96 x 96 picture, through the iris."""
    f = np.fft.fftfreq(256, PITCH)
    iris = np.hypot(f, f[:, None]) <= 0.5 / (2 * PITCH)
    field = np.fft.ifft2(np.fft.fft2(beam * wave(hologram.levels), iris.shape) * iris)
    return abs(angular_spectrum(field, 8e-3, pad=1)[16:112, 16:112]) ** 2


def miss(seen, wanted):
    seen, wanted = seen[8:-8, 8:-8], wanted[8:-8, 8:-8]
    return error(seen * (seen * wanted).sum() / (seen**2).sum(), wanted)


def test_a_cameras_picture_corrects_an_unknown_beam():
    wanted, beam = picture(96, 96), gaussian(128, 9e-4, center=(1e-4, 0))
    optimizer = cghgen.Optimizer(projector(wanted))
    seen = first = screen(optimizer.run(), beam)
    for _ in range(3):
        seen = screen(optimizer.feedback(seen), beam)
    assert miss(first, wanted) > 0.1
    assert miss(seen, wanted) < miss(first, wanted) / 3


def test_the_next_frame_needs_few_iterations():
    following = picture(96, 96, shift=0.5)
    optimizer = cghgen.Optimizer(projector(picture(96, 96)))
    optimizer.run()
    gc.collect()  # only the optimiser holds its picture
    warm = optimizer.update(projector(following), iterations=5)
    cold = cghgen.Optimizer(projector(following)).run(iterations=5)
    assert results(warm)["iterations"] == 5
    assert warm.recipe["scene"]["optimize"]["method"] == "gradient"
    assert miss(screen(warm), following) < 0.75 * miss(screen(cold), following)


def test_failed_calls_leave_it_as_it_was():
    disturbed, calm = (cghgen.Optimizer(tweezers()) for _ in range(2))
    with pytest.raises(cghgen.InvalidError):
        disturbed.feedback(np.ones(100))
    for optimizer in (disturbed, calm):
        optimizer.run()
    for attempt, message in [
        (lambda: disturbed.feedback(np.ones(99)), "100"),
        (lambda: disturbed.feedback(np.ones(100), 0), "strength"),
        (lambda: disturbed.run(iterations=0), "iterations"),
        (lambda: disturbed.update(tweezers(SPOTS * 1e3)), "spot 0"),
        (lambda: disturbed.update({"size": 8}), "pitch"),
    ]:
        with pytest.raises(cghgen.InvalidError, match=message):
            attempt()
    assert np.array_equal(disturbed.run().levels, calm.run().levels)


def test_interrupted_feedback_is_forgotten():
    stops = []

    def progress(fraction):
        if stops and fraction < 1:
            raise KeyboardInterrupt

    optimizer = cghgen.Optimizer(projector(picture(96, 96)), progress=progress)
    optimizer.run(iterations=2)
    stops.append(True)
    with pytest.raises(KeyboardInterrupt):
        optimizer.feedback(np.ones((96, 96)), iterations=100_000)
    stops.clear()
    assert optimizer.run(iterations=2).recipe["continued"] == {"runs": 2, "measurements": 0}
