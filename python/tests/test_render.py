"""Scenes, and the arrays in them."""

import gc
import json
import weakref
from pathlib import Path

import cghgen
import numpy as np
import pytest
from optics import (
    COLOURS,
    LIGHT,
    angular_spectrum,
    error,
    layer_scene,
    picture,
    spot_fields,
    spot_grid,
    spot_scene,
)


def field_of(image):
    return cghgen.render(layer_scene(image, encoding="complex", precision="double")).levels


def test_the_field_is_the_angular_spectrum():
    assert error(field_of(picture()), angular_spectrum(np.sqrt(picture()), 2e-3)) < 1e-8


def test_levels_are_the_rounded_phase():
    hologram = cghgen.render(layer_scene(bits=10, precision="double"))
    turns = np.angle(angular_spectrum(np.sqrt(picture()), 2e-3)) / (2 * np.pi)
    assert hologram.levels.dtype == np.uint16
    assert np.array_equal(hologram.levels, np.floor(1024 * turns + 0.5) % 1024)
    assert hologram.recipe["size"] == [64, 48]
    assert hologram.report["working_size"] == [128, 96]


def unaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[:] = array
    return moved


LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda image: image[::-1, ::-1],
    "gaps": lambda image: np.repeat(image, 3, axis=1)[:, ::3],
    "one row": lambda image: np.broadcast_to(image[0], image.shape),
    "one value": lambda image: np.broadcast_to(image[0, 0], image.shape),
    "big-endian": lambda image: image.astype(">f8"),
    "half": lambda image: image.astype(np.float16),
    "unaligned": unaligned,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_is_read(layout):
    image = LAYOUTS[layout](picture())
    assert error(field_of(image), angular_spectrum(np.sqrt(image.astype(float)), 2e-3)) < 1e-8


def test_dlpack_is_enough():
    class Foreign:
        array = picture()

        def __dlpack__(self, **keywords):
            return self.array.__dlpack__(**keywords)

        def __dlpack_device__(self):
            return 1, 0

    assert np.array_equal(field_of(Foreign()), field_of(picture()))


def scenes_with_every_file(rng, give):
    def phase():
        return give(rng.uniform(-np.pi, np.pi, (48, 64)))

    colour = give(rng.integers(0, 256, (48, 64, 3), np.uint8))
    depth = {"depth": give(picture()), "depth_values": "depth", "near": 1e-3, "far": 2e-3}
    luts = [give(np.arange(256)[::-1] // divisor) for divisor in (1, 2, 3)]
    points = rng.uniform(-1e-4, 1e-4, (5, 3)) + [0, 0, 2e-2]
    base = {"size": [64, 48], **LIGHT}
    layer = {"image": give(picture() > 0.5), "distance": 1e-3, "phase": {"image": phase()}}
    return [
        base | {"layers": layer, "slm": {"lut": luts[0], "correction": phase()}},
        base
        | {
            "wavelength": COLOURS,
            "rgbd": {"image": colour, "phase": "zero", "layers": 3, **depth},
            "slm": {"lut": luts, "correction": [phase(), {"image": phase()}, phase()]},
        },
        base | {"points": give(points)},
        base | {"POINTS": {"File": give(points * 1e3), "unit": "mm"}},
        spot_scene(
            give(spot_grid(2, 1e-3)),
            64,
            beam={"image": give(picture(64, 64))},
            optimize={"method": "weighted-gs"},
        ),
        base | {"far_field": {"focal_length": 0.2, "image": colour, "center": [0, 3e-3]}},
    ]


@pytest.mark.parametrize("index", range(6))
def test_an_array_means_what_its_file_means(index):
    def to_file(array):
        is_lut = array.ndim == 1
        path = Path(f"{len(list(Path().iterdir()))}.{'txt' if is_lut else 'npy'}")
        np.savetxt(path, array, "%d") if is_lut else np.save(path, array)
        return path

    from_arrays, from_files = (
        cghgen.render(scenes_with_every_file(np.random.default_rng(1), give)[index]).levels
        for give in (np.asarray, to_file)
    )
    assert len(np.unique(from_files)) > 50
    assert np.array_equal(from_arrays, from_files)


def test_spots_land_where_the_array_puts_them(rng):
    spots = np.column_stack([rng.uniform(1e-3, 5e-3, (6, 2)), np.zeros(6), np.arange(1, 7)])
    hologram = cghgen.render(spot_scene(spots, optimize={"method": "weighted-gs"}))
    shares = abs(spot_fields(hologram.levels, spots, np.ones((256, 256)))) ** 2
    assert shares.sum() > 0.8
    assert np.allclose(shares / shares.sum(), spots[:, 3] / 21, rtol=0.005)
    assert np.allclose(shares, hologram.report["optimization"]["results"][0]["intensities"], 1e-3)


def test_numpy_values_and_tuples_are_plain_values():
    plain = spot_scene([[1e-3, 2e-3], [2e-3, 1e-3]], [64, 48], seed=3, slm={"conjugate": True})
    plain["patterns"] = [{"zernike": {"radius": 0.5, "ansi": {"4": 0.25}}}]
    mixed = spot_scene(list(np.array([[1e-3, 2e-3], [2e-3, 1e-3]])), np.array([64, 48]))
    mixed |= {"seed": np.int64(3), "slm": {"conjugate": np.True_}}
    mixed["patterns"] = ({"zernike": {"radius": np.float32(0.5), "ansi": {4: np.array(0.25)}}},)
    assert cghgen.render(mixed).recipe == cghgen.render(plain).recipe


def test_a_scene_files_paths_start_from_its_folder():
    Path("µ").mkdir()
    np.save("µ/picture.npy", picture())
    Path("µ/scene.json").write_text(json.dumps(layer_scene("picture.npy")))
    wanted = cghgen.render(layer_scene()).levels
    assert np.array_equal(cghgen.render(Path("µ/scene.json")).levels, wanted)


def test_levels_outlive_their_hologram_and_no_longer():
    scene = layer_scene()
    image = weakref.ref(scene["layers"][0]["image"])
    gc.disable()
    try:
        levels = cghgen.render(scene).levels
        room, row, wanted = weakref.ref(levels.base), levels[3], levels[3].copy()
        del levels, scene
        cghgen.render(layer_scene(1 - picture()))
        assert image() is None
        assert np.array_equal(row, wanted)
        del row
        assert room() is None
    finally:
        gc.enable()


class OnAnotherDevice:
    def __dlpack__(self):
        raise AssertionError("its memory must not be asked for")

    def __dlpack_device__(self):
        return 10, 0


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        (layer_scene(OnAnotherDevice()), "layers.0.image: found an array on a device"),
        (layer_scene(np.array([["a"]])), "layers.0.image: .*expected numbers"),
        (layer_scene(np.ma.masked_less(picture(), 0.5)), "masked"),
        (layer_scene(-picture()), "layers.0.image"),
        (layer_scene(np.zeros((0, 4))), "layers.0.image"),
        (layer_scene(np.zeros((1,) * 9)), "9 axes"),
        (layer_scene("missing.png"), "missing.png"),
        (layer_scene(seed=picture()), "seed: .*only where a file may be"),
        (layer_scene(seed={1}), "seed: found {1}"),
        (layer_scene(iris=np.nan), "iris: found nan"),
        (layer_scene(pich=1), "pitch"),
        (spot_scene(np.ones((5, 5))), r"\(N, 3\)"),
    ],
)
def test_a_bad_scene_names_its_key(scene, message):
    with pytest.raises(ValueError, match=message) as caught:
        cghgen.render(scene)
    assert caught.type is cghgen.InvalidError
