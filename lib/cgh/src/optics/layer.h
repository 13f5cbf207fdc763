/* A layer's images, made ready for the steps to sample. */
#ifndef CGH_LAYER_H
#define CGH_LAYER_H

#include "files/raster.h"
#include "placement.h"
#include "steps.h"

/* Lit rows are kept as runs, with gaps too short to be worth a pass left in. */
enum { CGH_MOST_RUNS = 16 };
/* A layer's files: its picture and two maps. */
enum { CGH_PLANE_MAP, CGH_PHASE_MAP, CGH_PICTURE, CGH_LAYER_FILES };

typedef struct cgh_layer_image {
    /* Known from the headers. */
    const cgh_scene *scene;
    cgh_layer *layer; /* its defaults are filled in as they become known */
    cgh_raster rasters[CGH_LAYER_FILES];
    cgh_placement placement[2];
    cgh_span rows; /* of the hologram, from a multiple of CGH_DRAW_ROWS; never empty */
    int64_t table_bytes;
    char *tables; /* all that steps read, in one block that can be uploaded */
    /* Known once loaded. */
    bool is_black;
    cgh_span runs[CGH_MOST_RUNS]; /* that are lit or hide something: within `rows`, in order; at
                                     least one */
    int run_count;
    cgh_span *plane_rows; /* with a depth map, for each plane; empty where it has no pixels */
} cgh_layer_image;

const cgh_file *cgh_layer_file(const cgh_layer *layer, int which);

/* Reads the headers. `failed` gets the file at fault. Free the image whatever the status. */
cgh_status cgh_layer_survey(const cgh_scene *scene, cgh_layer *layer, cgh_layer_image *image,
                            int *failed, cgh_error *error);
/* What loading one file takes for a while, beside the tables. */
double cgh_layer_loading_bytes(const cgh_layer_image *image);
cgh_status cgh_layer_allocate(cgh_layer_image *image, cgh_error *error);
/* A layer's files can be loaded at once, from several threads. */
cgh_status cgh_layer_load(cgh_layer_image *image, int which, cgh_error *error);
void cgh_layer_free(cgh_layer_image *image);

/* Points into `tables`, which is the image's own block or a copy of it. */
cgh_placed_image cgh_layer_view(const cgh_layer_image *image, const char *tables, int colour);

#endif
