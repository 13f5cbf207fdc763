"""The formulas of the manual in float64, written without the library, and scenes to try."""

import numpy as np

PITCH, WAVELENGTH, FOCAL_LENGTH = 8e-6, 532e-9, 0.2
LIGHT = {"pitch": PITCH, "wavelength": WAVELENGTH}
COLOURS = [638e-9, 520e-9, 450e-9]


def angular_spectrum(field, z, pitch=(PITCH, PITCH), wavelength=WAVELENGTH, pad=2, limit=True):
    height, width = field.shape[-2:]
    fx = np.fft.fftfreq(pad * width, pitch[0])
    fy = np.fft.fftfreq(pad * height, pitch[1])[:, None]
    fz = np.sqrt(wavelength**-2 - fx**2 - fy**2)
    transfer = np.exp(2j * np.pi * z * fz)
    if limit:
        transfer *= abs(z * fx) <= pad * width / 2 * pitch[0] * fz
        transfer *= abs(z * fy) <= pad * height / 2 * pitch[1] * fz
    spectrum = np.fft.fft2(field.astype(complex), transfer.shape)
    return np.fft.ifft2(spectrum * transfer)[..., :height, :width]


def axis(count):
    return (np.arange(count) - count // 2) * PITCH


def gaussian(side, waist, center=(0, 0)):
    """A beam's amplitude."""
    x = axis(side)
    return np.exp(-((x - center[0]) ** 2 + (x[:, None] - center[1]) ** 2) / waist**2)


def wave(levels):
    return np.exp(2j * np.pi * levels / 256)


def spot_fields(levels, spots, beam):
    """The complex amplitude at each spot (x, y) of the focal plane, by a direct sum."""
    x, y = (
        np.exp(-2j * np.pi * np.outer(spots[:, i], axis(count)) / (WAVELENGTH * FOCAL_LENGTH))
        for i, count in enumerate(levels.shape[::-1])
    )
    return ((y @ (beam * wave(levels))) * x).sum(axis=1) / abs(beam).sum()


def spread(intensities):
    return np.ptp(intensities) / (intensities.max() + intensities.min())


def error(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


def noise(rng, *shape):
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def picture(height=48, width=64, shift=0.0):
    """A smooth intensity with no symmetry."""
    y, x = np.mgrid[:height, :width]
    return 0.55 + 0.2 * np.sin((x - shift) / 5) + 0.2 * np.cos(y / 7 + (x - shift) / 13)


def layer_scene(image=None, **keys):
    layer = {"image": picture() if image is None else image, "distance": 2e-3}
    layer |= {"fit": "native", "phase": "zero"}
    return {"size": [64, 48], **LIGHT, "padding": "full", "layers": [layer], **keys}


def spot_grid(count, spacing=237e-6):
    steps = 1e-3 + spacing * np.arange(count)
    return np.array([(x, y, 0) for y in steps for x in steps])


def spot_scene(spots, side=256, **keys):
    far_field = {"focal_length": FOCAL_LENGTH, "spots": spots, "fill": 0}
    return {"size": side, **LIGHT, "far_field": far_field, **keys}


def endless_scene():
    """One that takes minutes and little memory, to be cancelled."""
    layer = {"image": picture(), "distance": -5e-3, "width": 1.5e-3}
    optimize = {"method": "gradient", "iterations": 100_000}
    return {"size": 256, **LIGHT, "layers": [layer], "optimize": optimize}
