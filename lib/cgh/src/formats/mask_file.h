/* Files of rectangles for a mask shop: OASIS and GDSII. Each bit of the levels is drawn on a layer
 * of its own, with a rectangle for each run of pixels in a row that have the bit set. */
#ifndef CGH_MASK_FILE_H
#define CGH_MASK_FILE_H

#include "layout.h"

/* Coordinates are whole numbers of this many metres. */
#define CGH_MASK_GRID 1e-9

/* Refuses a pitch that is not on the grid, or a size that is beyond it. */
cgh_status cgh_check_mask_grid(const cgh_layout *layout, cgh_error *error);
/* The writer's memory: what it returns, and `per_thread` more for each thread. */
double cgh_mask_memory(const cgh_layout *layout, double *per_thread);
/* Whether the file is there, and ends as one of this format does. */
bool cgh_mask_file_is_whole(const char *path, const cgh_mask_format *format);

/* ---- For the formats ---- */

/* A longer row is drawn in several stretches, so that memory does not grow with the width. */
enum { CGH_LONGEST_STRETCH = 1 << 15 };
/* The most that a file's opening, or its ending, may take. */
enum { CGH_MASK_FRAME_BYTES = 256 };

/* The runs of one bit in a stretch of a row. */
typedef struct cgh_runs {
    int layer;
    int64_t corner[2], pitch[2]; /* on the grid: the stretch's lower left, and a pixel's size */
    int64_t count;
    uint16_t *edges; /* each run's start and end, in pixels from the corner and from the left */
    uint16_t *spare; /* room for `count` values, which the format may use */
} cgh_runs;

struct cgh_mask_format {
    int64_t piece_pixels; /* how many a thread draws at a time */
    double usual_bytes;   /* for a pixel of one layer, where the fringes are fine */
    const uint8_t *ending;
    int64_t ending_bytes;
    /* The most that `draw` can need for a stretch of this many pixels. */
    int64_t (*most_bytes)(int64_t pixels);
    /* These return the end of what they wrote. The first opens the file and its one cell. */
    uint8_t *(*open)(const char *cell, uint8_t *to);
    uint8_t *(*draw)(const cgh_runs *runs, uint8_t *to);
    /* It may be NULL. It writes no more than `bytes`, and returns NULL when there is no memory. */
    uint8_t *(*compress)(const uint8_t *drawn, int64_t bytes, uint8_t *to);
};

/* Finds the runs in `pixels` samples, and reads up to CGH_RUNS_OVERREAD bytes past those. */
enum { CGH_RUNS_OVERREAD = 128 };
void cgh_find_runs(const char *samples, cgh_sample sample, int64_t pixels, int bit, cgh_runs *runs);
void cgh_mirror_runs(cgh_runs *runs, int64_t pixels);

/* The members of a cgh_writer that the formats share. */
cgh_status cgh_mask_begin(cgh_output *output, cgh_error *error);
bool cgh_mask_write(cgh_output *output, int64_t page, cgh_span span, const char *rows,
                    int64_t stride);
void cgh_mask_finish(cgh_output *output);
void cgh_mask_release(void *state);

#define CGH_MASK_WRITER(extension, format)                                                        \
    {                                                                                             \
        .name = "mask file", .extensions = {extension}, .needs_order = true, .has_sidecar = true, \
        .mask = (format), .begin = cgh_mask_begin, .write = cgh_mask_write,                       \
        .finish = cgh_mask_finish, .release = cgh_mask_release                                    \
    }

#endif
