/* The ops of the far field, and their arguments. CUDA files include this too. */
#ifndef CGH_FAR_OPS_H
#define CGH_FAR_OPS_H

#include "ops/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Spots ----
 *
 * A spot's wave is a factor across the hologram times a factor down it. The spots that share the
 * first are a group, and those that share the second have the same key. */

typedef struct cgh_spot_tables {
    const int32_t *starts; /* each group's first spot, and then the number of spots */
    const int32_t *keys;   /* each spot's */
    const void *down;      /* complex factors, `stride` for each key */
    const void *weights;   /* complex, for each spot */
} cgh_spot_tables;

/* cgh_spread_op puts into a row of the second buffer what each group's spots have in that row.
 * cgh_collect_op is its adjoint. Its line is a group, whose rows it sums for each of the spots. */
typedef struct cgh_spot_args {
    cgh_spot_tables on_host, on_gpu;
    int32_t groups, stride;
} cgh_spot_args;

enum { CGH_PANEL = 16 };

/* Multiplies the first `inputs` values of each line by a complex matrix, which gives the first
 * `outputs`. The matrix lies in whole panels of CGH_PANEL outputs, each input after the last. */
typedef struct cgh_mix_args {
    const void *on_host, *on_gpu;
    int32_t inputs, outputs;
} cgh_mix_args;

/* A phase that is quadratic in the pixel's index, in units of 2^-64 of a turn. */
typedef struct cgh_chirp {
    uint64_t at_origin, per_pixel, per_square;
} cgh_chirp;

/* Makes a matrix of waves at pixels, in panels as above. Its entries run on from line to line, and
 * those beyond the waves or the pixels are zero. */
typedef struct cgh_chirp_args {
    const cgh_chirp *on_host, *on_gpu;
    int32_t waves, pixels;
    int32_t inputs, panel;
    bool inputs_are_waves, conjugates;
} cgh_chirp_args;

/* Does the work of cgh_mix_op for spots on a screen whose waves do not separate. Each is a group,
 * and has three doubles: x and y from the first pixel, and z. */
typedef struct cgh_cast_args {
    const double *on_host, *on_gpu;
    int32_t count, width;
    double pitch[2], wavelength;
    bool gathers; /* from the pixels to the spots, and not the other way */
} cgh_cast_args;

/* Replaces a field by the light of the level nearest to its phase, after adding noise to that. */
typedef struct cgh_snap_args {
    const void *levels_on_host, *levels_on_gpu; /* as in cgh_phase_args */
    int32_t width, cells;
    float noise;  /* from least to greatest, in turns */
    bool is_mask; /* the level of half a turn is opaque */
} cgh_snap_args;

/* Sums a row of a hologram's light, times the beam. That is its share of the zero order. */
typedef struct cgh_sum_args {
    cgh_beam_args beam;
    bool has_two_levels; /* then only the sign of the real part counts */
    float positive, other;
} cgh_sum_args;

/* ---- Pictures ----
 *
 * A place in the target plane is given as its slope: x and y over the focal length or the distance.
 * Behind a lens that is the sine of the light's direction too. */

/* A pixel's own width dims the light that it sends aside. */
typedef struct cgh_far_optics {
    double bins_a_sine[2];
    float lit_width[2]; /* of a pixel, in wavelengths */
    float steering[2];  /* the sines that gratings will add */
    bool is_screen;
} cgh_far_optics;

/* Makes columns of a spectrum that gives a picture. Line i is bin first_bin + i * bin_stride in x.
 * A value has a random phase; or else it is real, and CGH_FREE where the light is free. */
typedef struct cgh_sketch_args {
    /* Pairs of reals: the intensity times the share of the pixel that is not free, and that share.
     */
    const void *on_host, *on_gpu;
    int32_t size[2];
    int32_t first_bin, bin_stride;
    cgh_far_optics optics;
    float corner[2], pixels_a_slope[2];
    float gain;
    bool random;
    uint32_t colour;
    uint64_t seed;
} cgh_sketch_args;

enum { CGH_TAP_REACH = 6 }; /* bins on each side */

/* Interpolates a spectrum that is padded to twice its size, at `count` equal steps of slope. Down
 * columns, line i is bin first_bin + i in x. Along rows, a line begins at that bin, its index
 * counts the steps in y, and the result is dimmed as the optics do. */
typedef struct cgh_resample_args {
    cgh_far_optics optics;
    double first[2], step;
    int32_t first_bin, count;
    double centre; /* of the hologram, as a share of the padded line */
    float gain;
    bool along_rows;
    bool is_irradiance; /* a slanted screen spreads the light out */
} cgh_resample_args;

extern const hifft_op cgh_chirp_op, cgh_spread_op, cgh_mix_op, cgh_cast_op, cgh_snap_op,
    cgh_collect_op, cgh_sum_op, cgh_sketch_op, cgh_resample_op;

#ifdef __cplusplus
}
#endif
#endif
