"""Views by eye."""

import cghgen
import numpy as np
import pytest

POINT = np.array([60e-6, -40e-6, 3e-3])
EYES = [("-0.5mm", 0, "20mm"), (5e-4, 3e-4, 0.02)]


@pytest.fixture(scope="module")
def hologram():
    scene = {"size": [320, 256], "pitch": "1um", "wavelength": "532nm", "encoding": "complex"}
    return cghgen.render(scene | {"points": [{"position": list(POINT)}]})


def test_each_eye_sees_a_point_on_its_own_ray(hologram):
    views = hologram.views(eye=EYES, pupil="1mm")
    assert views.distances == (3e-3,)
    assert views.eyes == ((-5e-4, 0, 0.02), EYES[1])
    for eye, view in zip(np.array(views.eyes), views.values, strict=True):
        sample = np.unravel_index(view.argmax(), view.shape)[::-1]
        crossing = (POINT[:2] * eye[2] + eye[:2] * POINT[2]) / (eye[2] + POINT[2])
        assert np.add(views.origin, np.multiply(sample, views.pitch)) == pytest.approx(
            crossing, abs=1e-6
        )


def test_lists_of_eyes_and_of_distances_each_add_an_axis(hologram):
    small = {"pupil": "0.5mm", "region": (0, 0, 40, 30)}
    assert hologram.refocus(eye=EYES[0], **small).shape == (30, 40)
    assert hologram.refocus(eye=EYES[:1], **small).shape == (1, 30, 40)
    views = hologram.views(["1mm", "2mm", "3mm"], eye=np.array([EYES[1]] * 2), **small)
    assert views.values.shape == (2, 3, 30, 40)
    assert views.distances == (1e-3, 2e-3, 3e-3)
    assert np.allclose(views.values[0], views.values[1], rtol=1e-4, atol=0)


def test_an_led_smears_a_point_seen_from_the_side(hologram):
    eye = {"eye": ("-0.8mm", 0, "20mm"), "pupil": "1mm"}
    laser, led = hologram.refocus(**eye), hologram.refocus(**eye, spectrum="120nm")
    assert led.max() < 0.7 * laser.max()
    assert led.sum() == pytest.approx(laser.sum(), rel=0.1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"eye": (0, 0.3)}, "x, y and z"),
        ({"eye": []}, "x, y and z"),
        ({"eye": "0,0,300mm"}, "x, y and z"),
        ({"eye": (0, 0, 0.3), "pupil": 0}, "positive length"),
        ({"eye": (0, 0, 0.3), "field": True}, "no `field` with `eye`"),
        ({"spectrum": "30nm"}, "expected `eye` with it"),
    ],
)
def test_bad_eyes_are_refused(hologram, options, words):
    with pytest.raises(cghgen.InvalidError, match=words):
        hologram.refocus(**options)
