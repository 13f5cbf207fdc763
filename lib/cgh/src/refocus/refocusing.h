/* What the files of cgh_reconstruct share. */
#ifndef CGH_REFOCUSING_H
#define CGH_REFOCUSING_H

#include "decoding.h"
#include "picture.h"
#include "propagate/schedule.h"
#include "run/job.h"

typedef struct cgh_refocusing {
    cgh_job job;
    cgh_view view;
    cgh_hologram hologram;
    const char *path;

    /* From the request. */
    double *distances;
    size_t count;
    int64_t picture_size[2];
    cgh_layout layout;

    cgh_extent extent;
    double nearest;
    cgh_geometry geometries[CGH_RGB];
    cgh_decoding decodings[CGH_RGB];
    cgh_plane planes[CGH_RGB];

    cgh_pictures *pictures; /* for a PNG or BMP, and to compare */
    cgh_output **outputs;   /* a PNG for each distance, or one file of pages */
    int64_t page;           /* that is being computed */
} cgh_refocusing;

static inline cgh_sample cgh_computed_sample(const cgh_refocusing *state) {
    return (state->view.field ? cgh_complex_sample : cgh_real_sample)(state->hologram.scene);
}

static inline bool cgh_takes_pictures(const cgh_refocusing *state) {
    return state->layout.is_picture || state->view.compare;
}

cgh_status cgh_settle_request(cgh_refocusing *state);

/* Before the first view: opens the file of pages, and makes room for pictures. */
cgh_status cgh_views_open(cgh_refocusing *state);
/* A sink's function, which takes rows of the current page. */
hifft_io_fn cgh_views_take_rows;
/* After the last view: writes any pictures, and gives the files their names. */
cgh_status cgh_views_publish(cgh_refocusing *state);

#endif
