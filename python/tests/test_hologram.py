"""Saving, loading and refocusing."""

import io
import os
import pickle
from pathlib import Path

import cghgen
import numpy as np
import pytest
import tifffile
from optics import (
    COLOURS,
    FOCAL_LENGTH,
    LIGHT,
    PITCH,
    WAVELENGTH,
    angular_spectrum,
    axis,
    error,
    layer_scene,
    picture,
    spot_scene,
    wave,
)
from PIL import Image

# Single precision, as the manual states its accuracy.
SINGLE = 1e-5


@pytest.fixture
def hologram():
    return cghgen.render(layer_scene())


@pytest.mark.parametrize("name", ["h.tif", "h.png", "h.bmp", "h.npy"])
@pytest.mark.parametrize("wavelength", [WAVELENGTH, COLOURS])
def test_files_keep_levels_and_recipe(name, wavelength):
    scene = layer_scene(wavelength=wavelength, slm={"correction": picture() * 6})
    made = cghgen.render(scene)
    made.save(name)
    streamed = cghgen.render(scene, out=Path("streamed-" + name))
    assert streamed.report["seconds"] > 0
    for other in (cghgen.load(name), streamed):
        assert error(other.refocus(), made.refocus()) < SINGLE
        assert np.array_equal(other.levels, made.levels)
        assert other.recipe | {"inputs": []} == made.recipe  # only files record those
        assert error(other.refocus(), made.refocus()) < SINGLE


def test_other_programs_read_the_files(hologram):
    for name, read in (("h.tif", tifffile.imread), ("h.png", Image.open), ("h.npy", np.load)):
        hologram.save(name)
        assert np.array_equal(read(name), hologram.levels)


def test_loading_is_lazy_and_survives_a_change_of_folder(hologram):
    hologram.save("h.npy")
    loaded = cghgen.load("h.npy")
    np.save("h.npy", ~hologram.levels)
    os.chdir("..")
    assert loaded.report is None
    assert np.array_equal(loaded.levels, ~hologram.levels)


def test_changed_levels_are_what_is_saved(hologram):
    hologram.save("h.tif")
    loaded = cghgen.load("h.tif")
    loaded.levels[:10] = 7
    loaded.save("h.tif")
    assert (tifffile.imread("h.tif")[:10] == 7).all()


def test_refocusing_goes_back_by_the_angular_spectrum(hologram):
    wanted = [angular_spectrum(wave(hologram.levels), -z) for z in (2e-3, -3e-3)]
    assert error(hologram.refocus(field=True), wanted[0]) < SINGLE
    assert error(hologram.refocus("-3 mm"), abs(wanted[1]) ** 2) < SINGLE
    assert error(hologram.refocus(np.array([2e-3, -3e-3]), field=True), np.array(wanted)) < SINGLE


def test_the_shapes_of_levels_and_views(hologram):
    assert hologram.refocus().shape == hologram.refocus(1e-3).shape == (48, 64)
    assert hologram.refocus(["1mm"]).shape == (1, 48, 64)
    scene = layer_scene(wavelength=COLOURS, subframes=2)
    scene["layers"].append({"image": picture(), "distance": 1e-3, "width": 1e-4})
    rich = cghgen.render(scene)
    assert rich.levels.shape == (2, 3, 48, 64)
    assert rich.refocus(1e-3).shape == (3, 48, 64)
    assert rich.views().values.shape == (2, 3, 48, 64)
    assert sorted(rich.views().distances) == [1e-3, 2e-3]


def test_a_region_and_oversampling_say_where_their_samples_lie(hologram):
    views = hologram.views(region=(5, 7, 20, 10), oversample=2)
    assert views.values.shape == (20, 40)
    assert error(views.values[::2, ::2], hologram.refocus()[7:17, 5:25]) < SINGLE
    assert views.pitch == pytest.approx((PITCH / 2, PITCH / 2))
    assert views.origin == pytest.approx((axis(64)[5], axis(48)[7]))
    assert np.array(views.extent) / PITCH == pytest.approx([-27.25, -7.25, -7.25, -17.25])


def brightest(views):
    row, column = np.unravel_index(views.values.argmax(), views.values.shape)
    return np.array(views.origin) + np.array(views.pitch) * [column, row]


def test_a_far_view_shows_a_spot_where_it_is():
    hologram = cghgen.render(spot_scene([[1e-3, -2e-3]], 128))
    foreign = cghgen.Hologram(hologram.levels)
    for views in (hologram.views(), foreign.views(focal_length=FOCAL_LENGTH, **LIGHT)):
        assert brightest(views) == pytest.approx([1e-3, -2e-3], abs=views.pitch[0] / 2)


def test_the_keywords_that_choose_light():
    """A plane wave at a quarter of the band stays whole, or goes."""
    angle = np.degrees(np.arcsin(WAVELENGTH / (4 * PITCH)))
    tilted = np.tile(1j ** np.arange(64), (64, 1))

    def middle(**keywords):
        views = cghgen.Hologram(tilted).refocus(0, field=True, **LIGHT, **keywords)
        return views[32, 32:34]

    whole, flat, none = ([1, 1j], [1, 1], [0, 0])
    for keywords, wanted in [
        ({}, whole),
        ({"angle": (angle, 0)}, flat),
        ({"angle": (angle, 0), "as_lit": True}, whole),
        ({"aperture": 0.25}, none),
        ({"viewpoint": (angle, 0)}, whole),
        ({"viewpoint": (0, angle)}, none),
        ({"iris": 0.25}, none),
        ({"iris": "none"}, whole),
    ]:
        # The wave's edges ring through a sharp filter.
        assert middle(**keywords) == pytest.approx(wanted, abs=0.15), keywords


def test_other_programs_holograms_refocus(rng):
    levels = rng.integers(0, 16, (48, 64), np.uint8)
    Image.fromarray(levels).save("other.png")
    pitch = (PITCH, 6e-6)
    for other in (cghgen.load("other.png"), cghgen.Hologram(levels)):
        assert other.recipe is None
        assert np.array_equal(other.levels, levels)
        found = other.refocus(1e-4, pitch=pitch, wavelength="532nm", bits=4, field=True)
        # Its padding is "auto", which differs a little from "full".
        assert error(found, angular_spectrum(wave(16.0 * levels), -1e-4, pitch)) < 1e-2
        found = other.refocus(0, **LIGHT, bits=4, encoding="amplitude", as_lit=True, field=True)
        assert np.corrcoef(found.real.ravel(), levels.ravel())[0, 1] > 0.9999
        with pytest.raises(cghgen.InvalidError, match="`pitch`.*`distance`"):
            other.refocus()
        with pytest.raises(cghgen.InvalidError, match="recipe"):
            other.save("ours.tif")
        assert other._repr_png_() is None


def test_views_stream_to_files(hologram):
    hologram.save_views("stack.npy", [1e-3, 2e-3], field=True)
    assert error(np.load("stack.npy"), hologram.refocus([1e-3, 2e-3], field=True)) < SINGLE
    hologram.save_views("small.png", max_size=32)
    assert Image.open("small.png").size == (32, 24)


def test_a_notebook_gets_the_refocused_picture():
    hologram = cghgen.render(layer_scene(encoding="complex"))
    shown = np.asarray(Image.open(io.BytesIO(hologram._repr_png_())), float)
    assert np.corrcoef(shown[4:-4, 4:-4].ravel(), picture()[4:-4, 4:-4].ravel())[0, 1] > 0.97
    assert repr(hologram) == "<cghgen.Hologram of 64 x 48 pixels, complex>"
    assert cghgen.render({"size": 32, **LIGHT, "patterns": {"vortex": 1}})._repr_png_() is None


def test_a_model_may_be_an_array_and_shows_in_a_notebook():
    cloud = np.random.default_rng(0).normal(size=(3000, 3))
    cloud /= np.linalg.norm(cloud, axis=1, keepdims=True)
    model = {"file": cloud, "width": "0.25mm", "distance": "1mm", "phase": "matched"}
    hologram = cghgen.render({"size": 64, **LIGHT, "encoding": "complex", "model": model})
    shown = np.asarray(Image.open(io.BytesIO(hologram._repr_png_())), float)
    assert shown[26:38, 26:38].min() > 100
    assert shown[:8].max() < 30


def test_a_hologram_pickles(hologram):
    hologram.save("h.tif")
    for original in (hologram, cghgen.load("h.tif")):
        copy = pickle.loads(pickle.dumps(original))
        assert np.array_equal(copy.refocus(), original.refocus())
        assert copy.report == original.report


@pytest.mark.parametrize(
    "keywords",
    [
        {"distance": "3 miles"},
        {"distance": []},
        {"distance": np.nan},
        {"region": (0, 0, 0, 0)},
        {"region": (0, 0, 65, 1)},
        {"aperture": 0},
        {"bits": 2**32 + 8},
        {"pitch": (1e-6,) * 3},
        {"viewpoint": 1},
    ],
)
def test_a_bad_view_names_its_keyword(hologram, keywords):
    with pytest.raises(cghgen.InvalidError, match=f"^{next(iter(keywords))}: found"):
        hologram.refocus(**keywords)


def test_bad_paths_are_refused(hologram):
    with pytest.raises(cghgen.InvalidError, match="missing.tif"):
        cghgen.load("missing.tif")
    with pytest.raises(cghgen.InvalidError, match="null"):
        hologram.save("h.tif\0.png")
    assert not os.listdir()


def test_numbered_subframes_are_not_taken_for_an_older_file(tmp_path):
    scene = {"size": 16, **LIGHT, "layers": [{"image": np.eye(8), "distance": 1e-2}]}
    cghgen.render(scene, out=tmp_path / "h.png")
    hologram = cghgen.render(scene | {"subframes": 3}, out=tmp_path / "h.png")
    assert hologram.levels.shape == (3, 16, 16)
