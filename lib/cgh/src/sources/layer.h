/* A layer's images, made ready for ops to sample. */
#ifndef CGH_LAYER_H
#define CGH_LAYER_H

#include "formats/raster.h"
#include "intensity.h"
#include "placement.h"
#include "propagate/plane.h"

/* A layer's files: its picture and two maps. */
enum { CGH_PLANE_MAP, CGH_PHASE_MAP, CGH_PICTURE, CGH_LAYER_FILES };

/* Byte offsets in a layer's tables. An index of taps comes first. Then come a sheet of amplitudes
 * for each wavelength, one of opacities if the scene occludes, and the maps. */
typedef struct cgh_table_layout {
    int64_t weight[2], low[2], lookup[CGH_PICTURE][2], index_bytes;
    int64_t stride, sheet_bytes;
    int64_t map[CGH_PICTURE], map_stride[CGH_PICTURE];
} cgh_table_layout;

typedef struct cgh_layer_image {
    /* Known from the headers. */
    const cgh_scene *scene;
    cgh_layer *layer; /* its defaults are filled in as they become known */
    cgh_raster rasters[CGH_LAYER_FILES];
    bool has_own_phase; /* the picture is complex, and gives the map of phases too */
    cgh_placement placement[2];
    cgh_span rows; /* of the hologram, from a multiple of CGH_DRAW_ROWS; never empty */
    cgh_table_layout layout;
    int64_t table_bytes;
    /* Known once allocated. */
    cgh_store store;     /* all that ops read, in one block that can be uploaded */
    char *tables;        /* the same or, if that is spilled to a file, the index alone */
    const char *scratch; /* the folder, if it is spilled */
    bool is_reused;      /* the store has served an earlier frame */
    /* Known once loaded. */
    bool is_black;
    double turn;                   /* in the phase image */
    char *doubts[CGH_LAYER_FILES]; /* of what each file's numbers mean; mostly NULL */
    /* Runs of the rows that are lit or hide something: within `rows`, in order, and at least one.
     * Gaps too short to be worth a pass are left in. */
    cgh_span runs[CGH_MOST_RUNS];
    int run_count;
    int farthest_plane;   /* that has pixels */
    cgh_span *plane_rows; /* with a depth map, for each plane; empty where it has no pixels */
} cgh_layer_image;

enum { CGH_LARGEST_SPARE = 64 << 20 };

/* The memory of tables that are done with. New pages cost a video frame more than filling them. */
typedef struct cgh_spare_tables {
    cgh_table_layout layout;
    int64_t table_bytes, real_bytes, covered[2];
    cgh_store store;
} cgh_spare_tables;

const cgh_file *cgh_layer_file(const cgh_layer *layer, int which);

/* Reads the headers. `failed` gets the file at fault. Free the image whatever the status. */
cgh_status cgh_layer_survey(const cgh_scene *scene, cgh_layer *layer, cgh_layer_image *image,
                            int *failed, cgh_error *error);
/* What loading one file takes for a while, beside the tables: in all, and for each thread. */
double cgh_layer_loading_bytes(const cgh_layer_image *image, bool spills);
double cgh_layer_thread_bytes(const cgh_layer_image *image);
/* Before allocating in memory: takes over the spare's store, if that suits. */
void cgh_layer_reuse(cgh_layer_image *image, cgh_spare_tables *spare);
/* `scratch` is a folder to spill to, or NULL. */
cgh_status cgh_layer_allocate(cgh_layer_image *image, const char *scratch, cgh_error *error);
/* A layer's files can be loaded at once, from several threads. */
cgh_status cgh_layer_load(cgh_layer_image *image, int which, int threads, cgh_error *error);
/* Moves its tables to an empty `spare`, if they are worth keeping. */
void cgh_layer_spare(cgh_layer_image *image, cgh_spare_tables *spare);
void cgh_layer_free(cgh_layer_image *image);

/* The bytes of the tables that a file fills, after the index. */
cgh_span cgh_layer_part(const cgh_layer_image *image, int which);

/* Points into `tables`, which is the image's own block or a copy of it. */
cgh_placed_image cgh_layer_view(const cgh_layer_image *image, const char *tables, int colour);

/* Light of random phase adds to what lies behind it in intensity, and any other in amplitude. */
static inline bool cgh_mixes_power(const cgh_layer *layer) {
    return layer->phase == CGH_RANDOM;
}

/* For the farthest of several planes with silhouettes, the pixels that a sample of its images
 * spans, or 1. For any other plane, 0. */
int32_t cgh_backdrop_step(const cgh_layer_image *image, int plane);

/* Planes with no pixels are left out, but every layer keeps one. */
bool cgh_plane_is_used(const cgh_layer_image *image, int plane);

/* Reads what ops need for `rows` of a spilled layer, and points the view at it. The caller frees
 * the result, which is NULL without memory. */
void *cgh_layer_window(cgh_layer_image *image, int colour, cgh_span rows, cgh_placed_image *view);
double cgh_layer_window_bytes(const cgh_layer_image *image);

/* ---- For the files that load it ---- */

static inline int cgh_sheet_count(const cgh_layer_image *image) {
    return image->scene->colours + image->scene->occludes;
}

static inline int64_t cgh_group_top(int64_t row) {
    return row - row % CGH_DRAW_ROWS;
}

cgh_status cgh_fill_sheets(cgh_layer_image *image, cgh_raster *raster, int threads,
                           cgh_error *error);
cgh_status cgh_fill_map(cgh_layer_image *image, cgh_raster *raster, int map, int threads,
                        cgh_error *error);
cgh_status cgh_keep_doubt(cgh_layer_image *image, int which, const cgh_error *doubt,
                          cgh_error *error);

/* A real for each entry of the decoder's table, for the caller to free. NULL without memory. */
void *cgh_amplitude_table(const cgh_layer_image *image, const cgh_decoder *decoder);
/* Fills in the taps and the runs, from a flag for each kept row. */
void cgh_index_sheets(cgh_layer_image *image, const bool *lit);
/* The same for a map of planes that has all its image's pixels, from each row's flags for the
 * planes. That will not do if the map should leave some pixels out, which `is_whole` says. */
cgh_status cgh_index_planes(cgh_layer_image *image, const bool *seen, bool *is_whole,
                            cgh_error *error);

#endif
