/* The ops that make, propagate and encode light, and their arguments. CUDA includes this too. */
#ifndef CGH_OPS_H
#define CGH_OPS_H

#include <hifft_passes.h>
#include <stdbool.h>

#include "cgh.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One random draw gives the phases of this many rows of a column. */
enum { CGH_DRAW_ROWS = 8 };
/* A backdrop looks this many steps round each pixel for a farther surface. */
enum { CGH_BACKDROP_REACH = 16 };

/* In place of an amplitude that is wanted: any will do. */
#define CGH_FREE (-0x1p100F)

/* The phase of a plane wave, in turns. */
typedef struct cgh_tilt {
    double at_origin, per_column, per_row;
} cgh_tilt;

/* A plane wave's phase plus, unless `turns_per_metre` is 0, a spherical wave's. */
typedef struct cgh_carrier {
    cgh_tilt tilt;
    double source[3]; /* metres from the first pixel */
    double pitch[2], turns_per_metre;
} cgh_carrier;

/* Signed DFT bins, both ends included. It may be empty. */
typedef struct cgh_bins {
    int64_t low, high;
} cgh_bins;

/* Hologram pixel first + i lies weight[i] of the way from image sample low[i] to the next. */
typedef struct cgh_taps {
    int32_t first, count;
    const int32_t *low;
    const void *weight;
} cgh_taps;

/* Gives tap (i, j) the real at row y[j] and column x[i]. `values` is NULL where there is no map. */
typedef struct cgh_map {
    const void *values;
    int64_t stride, top; /* `values` begin at row `top` */
    const int32_t *x, *y;
} cgh_map;

/* Reals are in the job's precision. Each sheet has a spare row and value after its last. */
typedef struct cgh_placed_image {
    const void *amplitude, *opacity;
    int64_t stride, top; /* the sheets begin at row `top` */
    cgh_taps x, y;
    cgh_map planes, phase;
} cgh_placed_image;

/* cgh_layer_op puts or adds rows of a layer into the main buffer: amplitude, phase and tilt. A row
 * is `fold` lines long, and its segments are summed. cgh_mapped_layer_op also reads the maps: with
 * a map of planes, only pixels of `plane` count. cgh_mask_op multiplies the buffer by `behind` and
 * by how clear the layer is, and cgh_occlude_op then adds a mapped layer, unfolded.
 * cgh_random_phase_op multiplies unfolded rows by the phasors that `random` would give them.
 * cgh_backdrop_op adds, to unfolded rows, the light of a plane that runs on behind the nearer ones.
 */
typedef struct cgh_layer_args {
    cgh_placed_image on_host, on_gpu;
    cgh_tilt tilt;
    uint64_t seed;
    uint32_t layer, colour; /* the colour is the wavelength's index, plus 3 for each subframe */
    int32_t fold, plane;
    int32_t backdrop_step; /* in pixels; 0 unless the plane is a backdrop */
    float narrow_behind;   /* cgh_derive_mask fills this in for the quick forms */
    double behind;
    bool random, add;
    bool mixes_power; /* intensities add, and the sheet holds the square root of the opacity */
    /* Set if the host has the sheets only in a file. `open` reads what those rows need and points
     * `view` at it. The op frees the result, and stops the pass if it is NULL. */
    struct {
        void *(*open)(void *context, int colour, int64_t first_row, int64_t row_count,
                      cgh_placed_image *view);
        void *context;
    } spill;
} cgh_layer_args;

void cgh_derive_mask(void *arguments);

/* A point's place in metres from the first pixel, and its wave's factor before 1 / (i d^2), as a
 * size and a phase. */
typedef struct cgh_emitter {
    double x, y, z, strength, turns;
} cgh_emitter;

/* Puts the points' waves on the hologram's pixels into the main buffer, tilted and folded, over
 * `behind` times what was there. */
typedef struct cgh_points_args {
    const cgh_emitter *on_host, *on_gpu;
    cgh_tilt tilt;
    int32_t count, width, fold;
    double pitch[2], wavelength, behind;
} cgh_points_args;

/* What transfer/narrow.h needs, in units of one bin in y. Each pair of floats is a sum. A bin is
 * kept if its y^2 is at most bound[0] - bound[1] * x^2, for the band limits of both axes. */
typedef struct cgh_narrow_transfer {
    float wave_number_squared[2], x_weight[2], distance[2];
    float x_bound[2][2], y_bound[2][2];
    float iris_squared[2];
    float scale;
} cgh_narrow_transfer;

/* Multiplies columns of a spectrum in the main buffer by the transfer function, and puts or adds
 * them into the second. Line i is bin first_bin + i * bin_stride in x. */
typedef struct cgh_transfer_args {
    int64_t first_bin, bin_stride;
    cgh_bins passband[2];
    double bin_frequency[2], reach[2];
    double wave_number_squared; /* 1 / wavelength^2 */
    double least_fz_squared;    /* steeper waves are dropped: by an iris, or as they graze */
    double distance, scale;
    double path; /* the distance that the band limit is for */
    bool add;
    cgh_narrow_transfer narrow; /* cgh_derive_transfer fills this in, just before a launch */
} cgh_transfer_args;

void cgh_derive_transfer(void *arguments);

/* Interleaves `fold` runs of `run_length` values from the second buffer into the main one, so that
 * value i of run r lands at i * fold + r, and zeroes the rest. */
typedef struct cgh_interleave_args {
    int32_t fold, run_length;
} cgh_interleave_args;

/* Averages `fine` reals of the second buffer, by area, down to `coarse` reals in the main one.
 * Those are no more than the fine ones, and an odd number of them is followed by a zero. */
typedef struct cgh_shrink_args {
    int32_t fine, coarse;
} cgh_shrink_args;

typedef enum cgh_quantity {
    CGH_AS_PHASE,
    CGH_AS_FIELD,
    CGH_AS_INTENSITY,
    CGH_AS_DOUBLE_PHASE,
    CGH_AS_AMPLITUDE,
    CGH_AS_SIGN
} cgh_quantity;

/* Converts between a field in the main buffer and samples in the second, adding the carrier's
 * phase and multiplying by `gain`. Encoding takes `width` values from `first_column`; decoding
 * pads `width` samples with zeros. An integer has `levels` values. A float is not rounded to them:
 * it is encoded as turns or a fraction of full, and decoded as radians or an amplitude.
 * cgh_measure_op reads only `width`. It puts a row's greatest and total intensity into the first
 * value of the second buffer. */
typedef struct cgh_coding_args {
    cgh_carrier carrier;
    cgh_quantity quantity;
    cgh_sample sample;
    int32_t levels, first_column, width;
    int32_t gaps; /* decoding puts this many zeros, 0 or 1, after each row and each sample */
    double gain;
    double field_tilt; /* turns a column that the field has on it, and the carrier takes off */
    bool invert;
} cgh_coding_args;

/* Multiplies the main buffer by the amplitude of the light that falls on each pixel. The reals are
 * a factor for each column, one for each row and then, with an image, one for each pixel. */
typedef struct cgh_beam_args {
    const void *on_host, *on_gpu;
    int32_t width, height;
    int32_t gaps; /* as in decoding */
    bool has_image;
    bool undoes; /* it divides instead, but gently where there is little light */
    bool copies; /* the second buffer gets the result too */
} cgh_beam_args;

/* For cgh_add_op, which adds the main buffer into the second. Pass NULL. */
typedef struct cgh_no_args {
    char unused;
} cgh_no_args;

extern const hifft_op cgh_layer_op, cgh_mapped_layer_op, cgh_backdrop_op, cgh_mask_op,
    cgh_occlude_op, cgh_random_phase_op, cgh_points_op, cgh_transfer_op, cgh_add_op,
    cgh_interleave_op, cgh_encode_op, cgh_decode_op, cgh_measure_op, cgh_shrink_op, cgh_light_op;

#ifdef __cplusplus
}
#endif
#endif
