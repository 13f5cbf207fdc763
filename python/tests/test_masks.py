"""Mask files, as KLayout reads them."""

import json
import warnings
from pathlib import Path

import cghgen
import numpy as np
import pytest

db = pytest.importorskip("klayout.db")
WAVELENGTH, INDEX = 532e-9, 1.46
both_formats = pytest.mark.parametrize("path", ["mask.oas", "mask.gds"])


def scene_of(size, **keys):
    return {"size": size, "pitch": "1um", "wavelength": WAVELENGTH} | keys


def layers_in(path, size, pitch=(1000, 1000)):
    """How many shapes cover each pixel, from the top row down, by the layer's number."""
    options = db.LoadLayoutOptions()
    options.oasis_expect_strict_mode = 1
    layout = db.Layout()
    layout.read(path, options)
    assert layout.dbu == pytest.approx(0.001, rel=1e-14)
    assert [cell.name for cell in layout.each_cell()] == ["HOLOGRAM"]
    layers = {}
    for index in layout.layer_indexes():
        assert layout.get_info(index).datatype == 0
        cover = layers[layout.get_info(index).layer] = np.zeros(size[::-1], int)
        for shape in layout.top_cell().shapes(index).each():
            assert shape.is_box()
            box = shape.box
            corners, rest = np.divmod([box.left, box.bottom, box.right, box.top], 2 * pitch)
            left, bottom, right, top = corners
            assert not rest.any() and 0 <= left < right <= size[0] and 0 <= bottom < top <= size[1]
            cover[size[1] - top : size[1] - bottom, left:right] += 1
    return layers


def assert_draws(path, levels, pitch=(1000, 1000)):
    layers = layers_in(path, levels.shape[::-1], pitch)
    for bit in range(16):
        np.testing.assert_array_equal(layers.pop(bit + 1, 0), levels >> bit & 1)
    assert not layers


def hologram_of(levels, bits, **keys):
    scene = scene_of(list(levels.shape[::-1]), bits=bits, patterns=[{"vortex": 1}], **keys)
    return cghgen.Hologram(levels, cghgen.render(scene).recipe)


@both_formats
@pytest.mark.parametrize("keys", [{"encoding": "binary"}, {"bits": 3}, {"bits": 10}])
def test_each_layer_is_a_bit_of_the_levels(path, keys, rng, capfd):
    warnings.filterwarnings("ignore", ".*twin image")
    layers = [{"image": rng.random((9, 7)), "distance": "0.3mm"}]
    scene = scene_of([67, 45], pitch=["1um", "1.25um"], layers=layers, **keys)
    levels = cghgen.render(scene).levels
    assert cghgen.render(scene, path).recipe["mask"]["mirrored"] is False
    assert_draws(path, levels, (1000, 1250))
    assert cghgen.render(scene, path, mirror=True).recipe["mask"]["mirrored"] is True
    assert_draws(path, levels[:, ::-1], (1000, 1250))
    assert capfd.readouterr() == ("", "")  # KLayout prints what it finds amiss


def runs_of(widths):
    return np.concatenate([[1] * width + [0] for width in widths])[None]


@both_formats
@pytest.mark.parametrize(
    "levels",
    [
        np.zeros((3, 64)),
        np.ones((1, 1)),
        np.ones((300, 128)),
        np.indices((9, 129)).sum(0) % 2,
        runs_of(range(1, 300)),
        runs_of([255, 256, 257, 255, 256, 257, 1, 20000, 1, 50000, 1]).repeat(11, 0),
    ],
    ids=["dark", "pixel", "clear", "chequers", "every width", "wide"],
)
def test_unusual_patterns_are_saved_exactly(path, levels, capfd):
    levels = levels.astype(np.uint8)
    hologram = hologram_of(levels, 1)
    for mirror in (False, True):
        hologram.save(path, mirror=mirror)
        assert_draws(path, levels[:, ::-1] if mirror else levels)
    assert capfd.readouterr() == ("", "")


@both_formats
def test_a_plate_may_reach_the_end_of_the_grid(path, rng):
    levels, pitch = rng.integers(0, 2, (32, 32), np.uint8), (2**31 - 1) // 32
    hologram_of(levels, 1, pitch=f"{pitch}nm").save(path)
    assert_draws(path, levels, (pitch, pitch))


def test_noise_takes_under_a_quarter_of_a_byte_a_pixel(rng):
    levels = rng.integers(0, 2, (200, 4096), np.uint8)
    hologram_of(levels, 1).save("mask.oas")
    assert Path("mask.oas").stat().st_size < 0.25 * levels.size
    layout = db.Layout()
    layout.read("mask.oas")
    assert db.Region(layout.top_cell().begin_shapes_rec(0)).area() == int(levels.sum()) * 1000**2


@pytest.mark.parametrize("bits", [2, 4])
def test_a_plate_etched_as_the_recipe_says_brings_light_to_its_point(bits):
    """By Fermat's principle, with no convention of sign: the optical paths to a focus are equal,
    to within whole wavelengths. Those of the conjugate plate are not."""
    size, (x, y, z) = 96, (12e-6, -7e-6, 400e-6)
    scene = scene_of(size, bits=bits, relief={"index": INDEX}, points=[{"position": [x, y, -z]}])
    cghgen.render(scene, "mask.oas")
    relief = json.loads(Path("mask.oas.json").read_text())["relief"]
    assert relief["drawn"] == "unetched"
    drawn = layers_in("mask.oas", (size, size))
    etched = sum(depth * (1 - drawn[k + 1]) for k, depth in enumerate(relief["etch_depths"]))
    heights = np.take(relief["heights"], cghgen.render(scene).levels)
    np.testing.assert_allclose(heights, relief["heights"][-1] - etched, atol=1e-15)

    down, right = (np.indices((size, size)) - size // 2) * 1e-6
    onwards = np.sqrt((right - x) ** 2 + (down - y) ** 2 + z**2)

    def share_in_focus(air):
        paths = air + INDEX * (1e-3 - air) + onwards
        return abs(np.exp(2j * np.pi * paths / WAVELENGTH).mean()) ** 2

    assert share_in_focus(etched) == pytest.approx(np.sinc(2.0**-bits) ** 2, abs=0.01)
    assert share_in_focus(etched.max() - etched) < 0.01


def test_a_mask_file_is_not_read_back():
    hologram = cghgen.render(scene_of(16, patterns=[{"vortex": 1}]), "mask.gds")
    assert cghgen.load("mask.gds").recipe == hologram.recipe
    with pytest.raises(cghgen.InvalidError, match="render the same scene to a .tif"):
        hologram.refocus("1mm")
    with pytest.raises(cghgen.InvalidError, match="is for a mask file"):
        cghgen.render(hologram.recipe["scene"], mirror=True)
