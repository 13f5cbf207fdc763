/* Small scenes for the optimisers. */
#ifndef TEST_FITS_H
#define TEST_FITS_H

#include "scenes.h"

enum { FIT_WIDTH = 44, FIT_HEIGHT = 36 };

/* Writes smooth amplitudes to a file too. */
array draw_waves(const char *path, int64_t width, int64_t height, double slant);
/* A layer of amplitudes as JSON, `shift` pixels right of the centre. */
char *native_layer(const char *image, double distance, int shift);
/* Writes scene.json: phase with full padding, and image.npy at 3 mm. */
void write_fit(const char *method, int iterations, const char *changes);
/* From the last report's result for a wavelength. */
double reported(int colour, const char *key);

#endif
