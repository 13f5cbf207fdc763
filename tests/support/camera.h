/* Judges holograms of 8 um pixels, with full padding, as a camera would. It shares no code with the
 * library. */
#ifndef TEST_CAMERA_H
#define TEST_CAMERA_H

#include "model.h"

typedef struct camera {
    double wavelength, iris;
    int subframes;
} camera;

/* Each page of `levels` as a wave of amplitude 1. */
array light_of(array levels, int pages, int bits);
/* The mean intensity of the first pages, at half the pitch. */
array photograph(camera own, array light, double distance);

/* Intensities at half the pitch, and the rectangle of samples that is the picture. */
typedef struct wanted_picture {
    array intensity;
    int64_t left, top, width, height;
} wanted_picture;

/* Of native amplitudes, `shift` pixels right of the centre of a hologram of this size. */
wanted_picture place_finely(array amplitudes, int64_t width, int64_t height, int shift);
/* Averaged over a disc, whose radius is in those samples. */
array blurred(array intensity, double radius);

typedef struct verdict {
    double loss, psnr, share;
} verdict;

verdict judge(array seen, wanted_picture wanted);

#endif
