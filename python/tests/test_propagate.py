"""Propagation and the transform, for NumPy."""

import cghgen
import numpy as np
import pytest
from optics import LIGHT, PITCH, WAVELENGTH, angular_spectrum, error, gaussian, noise


# The tolerances are those that the manual states.
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.complex64, 1e-5), (np.complex128, 1e-8)])
@pytest.mark.parametrize(("padding", "pad"), [("none", 1), ("full", 2)])
@pytest.mark.parametrize("limit", [True, False])
def test_it_is_the_angular_spectrum(rng, dtype, tolerance, padding, pad, limit):
    field = noise(rng, 2, 3, 37, 50).astype(dtype)
    kept = field.copy()
    found = cghgen.propagate(
        field, "20mm", pitch=("8um", 6e-6), wavelength="532nm", padding=padding, band_limit=limit
    )
    assert found.dtype == dtype
    wanted = angular_spectrum(field, 0.02, (8e-6, 6e-6), pad=pad, limit=limit)
    assert error(found, wanted) < tolerance
    assert np.array_equal(field, kept)


def test_a_gaussian_beam_widens_by_root_two_in_its_rayleigh_range():
    waist = 10 * PITCH
    found = cghgen.propagate(gaussian(128, waist), np.pi * waist**2 / WAVELENGTH, **LIGHT)
    assert error(abs(found), gaussian(128, waist * 2**0.5) / 2**0.5) < 1e-5  # paraxial


@pytest.mark.parametrize("padding", ["auto", "none", "full"])
def test_the_opposite_distance_is_the_adjoint(rng, padding):
    a, b = noise(rng, 2, 30, 41)
    there = cghgen.propagate(a, 0.01, padding=padding, **LIGHT)
    back = cghgen.propagate(b, -0.01, padding=padding, **LIGHT)
    assert np.vdot(b, there) == pytest.approx(np.vdot(back, a), rel=1e-10)


def test_real_and_strided_fields(rng):
    field = noise(rng, 40, 3, 30)
    for view, dtype in [
        (field.transpose(1, 2, 0)[:, ::-1], np.complex128),
        (field[:, 0].astype(">c16"), np.complex128),
        (np.broadcast_to(1j, (20, 30)), np.complex128),
        (field[:, 0].real.astype(np.float32), np.complex64),
        (field[:, 0].real > 0, np.complex64),
    ]:
        found = cghgen.propagate(view, 1e-3, padding="full", **LIGHT)
        assert found.dtype == dtype
        assert error(found, angular_spectrum(view, 1e-3)) < 1e-5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"field": np.ones(4)}, "height"),
        ({"distance": [1, 2]}, "distance"),
        ({"pitch": 0}, "pitch"),
        ({"wavelength": "green"}, "wavelength"),
        ({"padding": "some"}, "padding"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(cghgen.InvalidError, match=message):
        cghgen.propagate(**{"field": np.ones((4, 4)), "distance": 1e-3, **LIGHT} | change)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.complex64, 1e-6), (np.complex128, 1e-14)])
@pytest.mark.parametrize("shape", [(1, 1), (64, 64), (37, 120)])
def test_fft2_is_in_place_and_unscaled(rng, dtype, tolerance, shape):
    original = noise(rng, *shape)
    array = original.astype(dtype)
    assert cghgen.fft2(array) is array
    assert error(array, np.fft.fft2(original)) < tolerance
    cghgen.fft2(array, inverse=True, device="cpu", threads=1)
    assert error(array, original * original.size) < tolerance


def test_fft2_refuses_what_it_cannot_do_in_place():
    good = np.ones((4, 6), complex)
    for array, message in [
        (good.real, "complex64"),
        (good.astype(">c16"), "complex64"),
        (good[0], "two axes"),
        (good[:0], "two axes"),
        (good.T, "C order"),
        (np.broadcast_to(good, good.shape), "read-only"),
    ]:
        with pytest.raises(cghgen.InvalidError, match=message):
            cghgen.fft2(array)
    with pytest.raises(TypeError, match="NumPy array"):
        cghgen.fft2([[1j]])
    assert (good == 1).all()
