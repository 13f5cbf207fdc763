/* A layer's image, made ready for the source step to sample. */
#ifndef CGH_LAYER_H
#define CGH_LAYER_H

#include "files/raster.h"
#include "placement.h"
#include "steps.h"

/* Lit rows are kept as runs, with gaps too short to be worth a pass left in. */
enum { CGH_MOST_RUNS = 16 };

typedef struct cgh_layer_image {
    /* Known from the header. */
    const cgh_layer *layer;
    hifft_precision precision;
    cgh_raster raster;
    cgh_values values;
    cgh_placement placement[2];
    cgh_span rows; /* of the hologram, from a multiple of CGH_DRAW_ROWS; never empty */
    int64_t table_bytes;
    /* Known once loaded. */
    char *tables; /* the amplitudes and taps, in one block that can be uploaded */
    bool is_black;
    cgh_span runs[CGH_MOST_RUNS]; /* within `rows`, in order; at least one */
    int run_count;
} cgh_layer_image;

/* Reads the header. Free the image whatever the status. */
cgh_status cgh_layer_survey(const cgh_scene *scene, const cgh_layer *layer, cgh_layer_image *image,
                            cgh_error *error);
/* What loading takes for a while, beside the tables. */
double cgh_layer_loading_bytes(const cgh_layer_image *image);
cgh_status cgh_layer_load(cgh_layer_image *image, cgh_error *error);
void cgh_layer_free(cgh_layer_image *image);

/* Points into `tables`, which is the image's own block or a copy of it. */
cgh_placed_image cgh_layer_view(const cgh_layer_image *image, const char *tables);

#endif
