"""Arrays that lie on a GPU."""

import ctypes
import gc
import weakref

import cghgen
import numpy as np
import pytest
from optics import (
    LIGHT,
    angular_spectrum,
    error,
    layer_scene,
    noise,
    picture,
    spot_fields,
    spot_grid,
    spot_scene,
    spread,
    wave,
)


def need(name):
    module = pytest.importorskip(name)
    if not module.cuda.is_available():
        pytest.skip("there is no GPU")
    return module


@pytest.fixture
def torch():
    return need("torch")


@pytest.fixture(params=["torch", "cupy"])
def up(request):
    """Puts a NumPy array on the GPU."""
    module = need(request.param)
    if request.param == "cupy":
        return module.asarray
    return lambda values: module.tensor(values, device="cuda")


def down(array):
    return array.get() if hasattr(array, "get") else array.numpy(force=True)


def is_like(found, given):
    return type(found) is type(given) and found.__dlpack_device__() == given.__dlpack_device__()


def carry(field, **options):
    return cghgen.propagate(field, 5e-4, padding="full", **LIGHT, **options)


class Foreign:
    """An array of a library that we know only through DLPack."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream):
        return self.array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class Pretender(Foreign):
    """Host memory that claims to be a GPU's, so that this runs anywhere."""

    def __dlpack__(self, stream):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return 2, 0


def test_dlpack_is_read_as_numpy_writes_it():
    array = np.zeros((5, 6, 7), "complex64")[1:, ::2, ::-1]
    found = cghgen._gpu.describe("array", Pretender(array))
    assert (found.data, found.dtype, found.axes) == (array.ctypes.data, b"<c8", 3)
    assert (tuple(found.shape[:3]), tuple(found.strides[:3])) == (array.shape, array.strides)
    assert found.on_gpu and found.struct_size == ctypes.sizeof(found)


# The larger takes fused kernels.
@pytest.mark.parametrize("shape", [(2, 20, 30), (3, 300, 400)])
@pytest.mark.parametrize("dtype", ["float32", "complex64", "complex128"])
@pytest.mark.parametrize("device", ["auto", "cpu"])
def test_a_field_comes_back_where_it_was(up, rng, shape, dtype, device):
    values = noise(rng, *shape)
    values = (values.real if dtype == "float32" else values).astype(dtype)
    for cut in (np.s_[:], np.s_[:, 1:, ::2]):
        field = up(values)[cut]
        found = carry(field, device=device)
        assert is_like(found, field)
        wanted = angular_spectrum(values[cut], 5e-4)
        assert error(down(found), wanted) < (1e-10 if dtype == "complex128" else 2e-6)


def test_derivatives_match_finite_differences(torch, rng):
    field = torch.tensor(noise(rng, 2, 3, 4), device="cuda", requires_grad=True)
    assert torch.autograd.gradcheck(carry, field, check_forward_ad=True)
    carry(field.conj()).sum().real.backward()
    assert error(down(field.grad), angular_spectrum(np.ones((2, 3, 4)), -5e-4).conj()) < 1e-10


@pytest.mark.parametrize("side", [24, 512])
def test_work_takes_its_turn_on_a_busy_stream(torch, rng, side):
    values = noise(rng, side, side).astype("complex64")
    ready = torch.tensor(values, device="cuda")
    field, image = torch.zeros_like(ready), torch.ones(48, 64, device="cuda")
    optimizer = cghgen.Optimizer(layer_scene(image, optimize={"iterations": 2}))
    final = torch.tensor(picture(), dtype=torch.float32, device="cuda")
    carry(field)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**8)
        field.copy_(ready)
        found = carry(field)
        field.zero_()
        found = down(2 * found)
        torch.cuda._sleep(10**8)
        image.copy_(final)
        levels = down(optimizer.run().levels)
    assert error(found, 2 * angular_spectrum(values, 5e-4)) < 2e-6
    again = cghgen.Optimizer(layer_scene(final, optimize={"iterations": 2})).run()
    assert np.array_equal(levels, down(again.levels))


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"size": [640, 480], "bits": 10},
        {"wavelength": [638e-9, 520e-9, 450e-9]},
        {"subframes": 2, "optimize": {"method": "gradient", "iterations": 2}},
        {"encoding": "complex"},
        {"slm": {"flip": "y"}},
    ],
)
def test_a_scene_gives_the_levels_that_host_arrays_do(up, keys):
    image = up(picture(96, 64))[::2]
    found = cghgen.render(layer_scene(image, **keys))
    wanted = cghgen.render(layer_scene(picture(96, 64)[::2], **keys), device="gpu")
    assert is_like(found.levels, image)
    assert np.array_equal(down(found.levels), wanted.levels)
    for view in ({"distance": [2e-3, 3e-3], "region": (5, 7, 30, 20)}, {"oversample": 2}):
        seen = found.refocus(**view)
        assert is_like(seen, image)
        # Subframes are summed on the host, so a small job of them runs there, and rounds otherwise.
        np.testing.assert_allclose(down(seen), wanted.refocus(device="gpu", **view), atol=2e-5)
    found.save("h.npy")
    assert np.array_equal(cghgen.load("h.npy").levels, wanted.levels)


def rgbd_scene(image, depth, **keys):
    rgbd = {"image": image, "depth": depth, "depth_values": "depth", "layers": 6}
    return LIGHT | {
        "size": [640, 480],
        "wavelength": [638e-9, 520e-9, 450e-9],
        "encoding": "complex",
        "rgbd": rgbd | {"near": 1e-3, "far": 3e-3} | keys,
    }


# The GPU reads the first three where they lie, and the host converts the last.
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32", "float16"])
@pytest.mark.parametrize("channels_first", [False, True])
def test_a_picture_with_depth_gives_the_field_that_the_cpu_does(up, rng, dtype, channels_first):
    white = np.iinfo(dtype).max if dtype.startswith("u") else 1
    image = (white * rng.random((3, 240, 320) if channels_first else (240, 320, 3))).astype(dtype)
    depth = (white * np.kron(rng.random((6, 8)), np.ones((20, 20)))).astype(dtype)
    found = cghgen.render(rgbd_scene(up(image), up(depth), values="srgb"))
    wanted = cghgen.render(rgbd_scene(image, depth, values="srgb"), device="cpu")
    assert error(down(found.levels), wanted.levels) < 5e-6
    assert found.recipe["distances"] == wanted.recipe["distances"]


def test_wavelengths_at_once_keep_their_order_as_new_kernels_are_built(torch, rng):
    image, depth = rng.random((2, 30, 40))
    points = [{"position": [0, 0, 2e-3]}]
    for height in (480, 640, 864):
        scene = rgbd_scene(image, depth) | {"size": [640, height], "padding": "none"}
        found, wanted = (
            cghgen.render(scene | {"points": points}, device=device) for device in ("gpu", "cpu")
        )
        assert error(found.levels, wanted.levels) < 1e-5


def test_the_numbers_of_gpu_arrays_are_checked(up, rng):
    image, depth = rng.random((2, 240, 320), dtype="float32")
    with pytest.raises(cghgen.InvalidError, match=r"rgbd\.depth.*one depth throughout"):
        cghgen.render(rgbd_scene(up(image), up(0 * depth)))
    depth[5, 7] = 1e6
    with pytest.warns(cghgen.HologramWarning, match="but for 1000000"):
        cghgen.render(rgbd_scene(up(image), up(depth)))
    image[5, 7] = -1
    with pytest.raises(cghgen.InvalidError, match="found -1 at row 5, column 7"):
        cghgen.render(rgbd_scene(up(image), up(depth)))


def test_arrays_that_the_host_needs_are_copied_down(up, rng):
    def scene(lend):
        rgba = lend(pixels)[1:]
        return layer_scene(rgba, slm={"lut": lend(np.arange(256, dtype="uint8")[::-1].copy())})

    pixels = rng.integers(0, 256, (49, 64, 4), dtype="uint8")
    found = cghgen.render(scene(up), "found.tif", device="gpu")
    wanted = cghgen.render(scene(np.asarray), "wanted.tif", device="gpu")
    assert np.array_equal(found.levels, wanted.levels)
    assert found.recipe["inputs"] == wanted.recipe["inputs"]


def test_another_library_lends_its_arrays_and_gets_numpys(up):
    found = cghgen.render(layer_scene(Foreign(up(picture()))), device="cpu").levels
    assert np.array_equal(found, cghgen.render(layer_scene(), device="cpu").levels)


def test_spots_and_their_measurements(up):
    spots = spot_grid(3, 8e-4)
    optimizer = cghgen.Optimizer(spot_scene(up(spots)))
    gains, beam = np.linspace(0.9, 1.1, len(spots)), np.ones((256, 256))
    hologram = optimizer.run()
    for _ in range(3):
        measured = gains * abs(spot_fields(wave(down(hologram.levels)), spots, beam)) ** 2
        hologram = optimizer.feedback(up(measured))
    assert spread(measured) < 0.01


@pytest.mark.parametrize("shape", [(30, 50), (2048, 2048)])
def test_a_transform_in_place(up, rng, shape):
    values = noise(rng, *shape).astype("complex64")
    array = up(values)
    assert cghgen.fft2(array) is array
    assert error(down(array), np.fft.fft2(values.astype(complex))) < 1e-6
    with pytest.raises(cghgen.InvalidError, match="no gaps"):
        cghgen.fft2(array[:, ::2])


def test_results_go_without_the_collector(torch):
    gc.disable()
    try:
        field = weakref.ref(carry(torch.ones(8, 8, device="cuda")))
        levels = weakref.ref(cghgen.render(layer_scene(torch.ones(48, 64, device="cuda"))).levels)
    finally:
        gc.enable()
    assert field() is None and levels() is None
