/* What the ops' cases share. A case gives the arguments that an op is tried with, and how close it
 * must come to its plain form. */
#ifndef TEST_CHOICES_H
#define TEST_CHOICES_H

#include "../trial.h"
#include "base/base.h"

/* Devices fuse different multiplications and additions, and a GPU has its own sine. Each is good
 * to a few units in the last place, and a result adds up to a few dozen such terms. */
static const double ROUNDING[] = {1e-5, 1e-13};
/* A phase of up to a million turns is formed in double precision, whose rounding then shows. */
static const double LONG_PHASES[] = {1e-5, 1e-8};
/* A focus is the sum of some hundred waves of long phase. */
static const double MANY_WAVES[] = {3e-4, 1e-7};
/* Up to a thousand products, in another order. */
static const double LONG_SUMS[] = {1e-4, 1e-12};
static const double EXACT[] = {0, 0};
/* An error of 3e-7 turns moves about one value in 10,000 to the next of 256 levels. */
#define LEVEL_JUMPS 1e-4

static const double PITCH = 8e-6, WAVELENGTH = 532e-9;

/* A table, on the host and on the GPU. */
typedef struct mirrored {
    const void *on[2];
} mirrored;

/* A typical trial always gets 0. */
int32_t choose(const trial *own, int64_t count);
double uniform(double least, double most);
/* Often all of `whole`, and never empty. */
cgh_span some_of(const trial *own, cgh_span whole);
int32_t some_width(const trial *own, int64_t most);
uint64_t some_seed(void);
cgh_tilt some_tilt(void);
cgh_carrier some_carrier(bool curved);
/* Fractions, about a third of them zero; or whole numbers below `whole_below`, unless that is 0. */
mirrored some_reals(trial *own, int64_t count, int whole_below);
/* Spreads `count` taps over some samples, which may enlarge or shrink them. */
mirrored some_indices(trial *own, int64_t count, cgh_span samples);
/* The trial's rows, and a few on each side. */
cgh_span rows_around(const trial *own);
/* A near point reaches only some of the pixels. The first point is never near: in a search,
 * flipping a pixel that no point sees is a tie, which rounding would decide. */
cgh_points_args some_points(trial *own, int32_t count, int32_t width, cgh_span rows);
/* A line's totals are summed in another order, and their rounding grows like a random walk. */
void accept_totals(const trial *own, hifft_buffer buffer, const void *found, void *expected,
                   tally *all);

/* Each ends with a NULL op. */
extern const op_case layers_cases[], waves_cases[], fitting_cases[], far_field_cases[], eye_cases[],
    search_cases[], images_cases[];

#endif
