/* What the files of refocusing share. */
#ifndef CGH_REFOCUSING_H
#define CGH_REFOCUSING_H

#include "compare.h"
#include "decoding.h"
#include "encode/beam.h"
#include "formats/result.h"
#include "picture.h"
#include "propagate/eye.h"
#include "propagate/schedule.h"
#include "run/job.h"

/* What a recipe would say of a field's working grid. */
typedef struct cgh_grid_rule {
    cgh_padding padding;
    bool band_limit;
} cgh_grid_rule;

typedef struct cgh_refocus_request {
    const cgh_hologram *hologram;
    const cgh_array *field; /* in place of that, with the rule */
    cgh_grid_rule rule;
    const cgh_view *view;
    const char *path;
    cgh_array *views; /* in place of that */
} cgh_refocus_request;

cgh_status cgh_refocus(const cgh_refocus_request *request, const cgh_options *options,
                       cgh_error *error);

typedef struct cgh_refocusing {
    cgh_job job;
    cgh_view view;
    cgh_opened hologram;
    const char *path;
    cgh_result result;  /* with no array where the views go to files */
    bool is_bare_field; /* so the caller knows all about the view */

    /* From the request. */
    double *distances; /* of each view */
    size_t count;
    bool is_fine;      /* the views are computed at half the pitch */
    int64_t region[4]; /* in the samples that are computed */
    int64_t picture_size[2];
    cgh_layout layout;
    /* What the region is part of: the hologram's pixels, or the samples of a far field or an eye.
     */
    int64_t plane_size[2];
    double plane_pitch[2];
    double corner[2]; /* the place of its first sample */
    double focus[2];  /* the place on a screen where the view is exact */

    cgh_extent extent;
    double nearest;
    cgh_geometry geometries[CGH_RGB];
    cgh_decoding decodings[CGH_RGB];
    cgh_plane planes[CGH_RGB];
    cgh_plane far_planes[2]; /* at the focus, and away from it */
    cgh_eyes eyes;           /* with a count of 0 for any other view */
    cgh_beam beam;

    cgh_pictures *pictures; /* for a PNG or BMP, and to compare */
    cgh_output **outputs;   /* a PNG for each distance, or one file of pages */
    cgh_comparison *comparison;
    cgh_store sums; /* of the subframes and wavelengths so far, for each view */

    /* What is being computed. */
    int colour, subframe, wavelength_index;
    size_t index;            /* of the view */
    hifft_gpu_rows gpu_rows; /* its page of the result, if the GPU writes that */
} cgh_refocusing;

static inline cgh_sample cgh_computed_sample(const cgh_refocusing *state) {
    return (state->view.field ? cgh_complex_sample : cgh_real_sample)(state->hologram.scene);
}

static inline bool cgh_takes_pictures(const cgh_refocusing *state) {
    return state->layout.is_picture || state->view.compare;
}

/* Rows that only make a picture are shrunk where they are computed, which spares a GPU's bus. */
static inline int64_t cgh_computed_width(const cgh_refocusing *state) {
    return state->layout.is_picture && !state->view.compare ? state->picture_size[CGH_X]
                                                            : state->region[2];
}

static inline int64_t cgh_computed_row_bytes(const cgh_refocusing *state) {
    return cgh_computed_width(state) * cgh_sample_bytes(cgh_computed_sample(state));
}

static inline bool cgh_has_sums(const cgh_refocusing *state) {
    return state->hologram.scene->subframes > 1 || state->eyes.wavelength_count > 1;
}

static inline double cgh_sums_bytes(const cgh_refocusing *state) {
    return cgh_has_sums(state) ? (double)state->count * (double)state->region[3] *
                                     (double)cgh_computed_row_bytes(state)
                               : 0;
}

cgh_status cgh_settle_request(cgh_refocusing *state);
/* Refuses the options that only a view by the angular spectrum has. */
cgh_status cgh_refuse_filters(const cgh_refocusing *state, const char *kind_of_view);
/* The least and the greatest distance: of the recipe's objects, or else of the views. */
void cgh_find_depths(const cgh_refocusing *state, double depths[2]);

/* For every request, before it is settled. */
cgh_status cgh_check_eye_options(const cgh_refocusing *state);
/* For eyes: checks them, and sets the region, the plane's pitch and its corner. */
cgh_status cgh_frame_eyes(cgh_refocusing *state);
cgh_decoding cgh_eye_decoding(cgh_refocusing *state, int colour);
/* It has no sink yet. */
cgh_sight cgh_sight_of(const cgh_refocusing *state, int colour);

/* For a far field: checks the request, and sets the plane's size and pitch, and its corner. */
cgh_status cgh_frame_far_field(cgh_refocusing *state);
/* The same grid and passband serve every colour and distance. */
cgh_geometry cgh_far_view_geometry(const cgh_refocusing *state, int colour, double dz);
/* The hologram's light, with the phase that focuses it at the present distance. */
cgh_plane cgh_far_view_plane(const cgh_refocusing *state, bool is_defocused);

/* Before planning: makes or checks the room for views in memory. */
cgh_status cgh_views_provide(cgh_refocusing *state);
/* Before the first view: opens the file of pages, and makes room for pictures. */
cgh_status cgh_views_open(cgh_refocusing *state);
/* For each distance in turn: a call that chooses it, a sink's function that takes its rows, and a
 * call that ends it. */
cgh_status cgh_views_begin(cgh_refocusing *state, size_t index);
hifft_io_fn cgh_views_take_rows;
cgh_call_fn cgh_views_end;
/* After the last view: writes any pictures, and gives the files their names. */
cgh_status cgh_views_publish(cgh_refocusing *state);

#endif
