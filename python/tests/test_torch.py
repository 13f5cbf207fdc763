"""Tensors, and gradients through propagation."""

import cghgen
import numpy as np
import pytest
from optics import LIGHT, angular_spectrum, error, layer_scene, noise, picture

torch = pytest.importorskip("torch")


def carry(field):
    return cghgen.propagate(field, 5e-4, padding="full", **LIGHT)


@pytest.mark.parametrize("is_real", [False, True])
def test_derivatives_match_finite_differences(rng, is_real):
    values = noise(rng, 2, 3, 4)
    field = torch.tensor(values.real if is_real else values, requires_grad=True)
    assert torch.autograd.gradcheck(carry, field, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(lambda field: carry(field).abs() ** 2, field)


def test_lazy_views_and_other_types(rng):
    values = noise(rng, 20, 30)
    field = torch.tensor(values)
    for tensor, wanted, dtype in [
        (field.conj(), values.conj(), torch.complex128),
        (field.conj().imag, -values.imag, torch.complex128),
        (field.T.to(torch.complex64), values.T, torch.complex64),
        (torch.ones(1, dtype=torch.bfloat16).expand(20, 30), np.ones((20, 30)), torch.complex64),
    ]:
        found = carry(tensor)
        assert found.dtype == dtype
        assert error(found.numpy(), angular_spectrum(wanted, 5e-4)) < 1e-5


def test_the_gradient_of_a_sum_is_a_plane_wave_sent_back(rng):
    field = torch.tensor(noise(rng, 20, 30), requires_grad=True)
    carry(field).sum().real.backward()
    assert error(field.grad.numpy(), angular_spectrum(np.ones((20, 30)), -5e-4)) < 1e-8


def test_function_transforms(rng):
    fields = torch.tensor(rng.normal(size=(6, 3, 8)))

    def peak(field):
        return carry(field)[2, 3].abs() ** 2

    found = torch.vmap(torch.func.grad(peak), in_dims=1)(fields)
    for i in range(3):
        assert torch.allclose(found[i], torch.autograd.functional.jacobian(peak, fields[:, i]))


def test_a_distance_cannot_be_trained():
    with pytest.raises(cghgen.InvalidError, match="only a field can have a gradient"):
        cghgen.propagate(torch.ones(4, 4), torch.tensor(1e-3, requires_grad=True), **LIGHT)


def test_a_tensor_stands_for_an_image():
    tensor = torch.tensor(picture(), requires_grad=True)
    found = cghgen.render(layer_scene(tensor, size=torch.tensor([64, 48])))
    assert np.array_equal(found.levels, cghgen.render(layer_scene()).levels)
