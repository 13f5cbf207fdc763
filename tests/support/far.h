/* The far field by direct sums over the pixels, as docs/far-field.md defines it. */
#ifndef TEST_FAR_H
#define TEST_FAR_H

#include "scenes.h"

typedef struct rig {
    int width, height;
    double pitch, wavelength;
    double focal_length, distance; /* one of them is 0 */
    double fill, waist;            /* no waist is a flat beam */
} rig;

/* Writes scene.json, as phase. `target` has members of `far_field`, and `changes` of the scene. */
void write_far_scene(rig bench, const char *target, const char *changes);

/* The light of a file of phase levels. */
array light_of_levels(const char *path, int bits);
/* Of a spot's wave at a pixel. */
double complex spot_wave(rig bench, const double place[3], int row, int column);
/* The share of the light that a spot there gets. */
double spot_intensity(rig bench, array light, const double place[3]);

/* The place of a sample of the view in `path`, a .npy. */
void view_place(const char *path, int64_t row, int64_t column, double place[2]);

#endif
