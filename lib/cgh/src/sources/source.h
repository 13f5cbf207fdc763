/* A source is one kind of object in a scene. It reads its files, and gives planes of light. */
#ifndef CGH_SOURCE_H
#define CGH_SOURCE_H

#include "formats/mesh.h"
#include "layer.h"
#include "program/problem.h"
#include "propagate/far_geometry.h"
#include "propagate/plane.h"

/* What the files' headers say of a source's planes, which is all that the planner has. */
typedef struct cgh_source_summary {
    int plane_count, load_count;
    int64_t tallest;     /* rows */
    double rows, values; /* of all the planes together; `values` are those that the op computes */
    double nearest;      /* the least |distance| */
    cgh_bounds bounds;   /* of a target in the far field */
    int64_t line_length; /* that its rows need, where that is more than the hologram's width */
    const hifft_op *op;
    bool is_foremost;
    bool is_costly;         /* to make again for each part */
    cgh_part *const *parts; /* further inputs, which the scene's own files name */
    int part_count;
} cgh_source_summary;

/* The tables of a job's first layers, kept for the next frame. */
enum { CGH_MOST_SPARES = 8 };
typedef struct cgh_spares {
    cgh_spare_tables tables[CGH_MOST_SPARES];
} cgh_spares;

static inline void cgh_spares_free(cgh_spares *spares) {
    for (int i = 0; i < CGH_MOST_SPARES; i++)
        cgh_store_free(&spares->tables[i].store);
}

/* What the plan means for a source's tables. */
typedef struct cgh_storage {
    const char *scratch; /* a folder to spill to, or NULL */
    cgh_spares *spares;
    bool is_for_gpu; /* no CPU worker will read them */
} cgh_storage;

/* The functions are called in this order, on `size` bytes that start as zeros. Those after the
 * survey are left out if the scene has none of the kind, but for the last. */
typedef struct cgh_source_kind {
    size_t size;
    /* Reads headers, gives advice, and fills in those of the scene's defaults that they settle. */
    cgh_status (*survey)(void *source, cgh_scene *scene, cgh_caller *caller, cgh_needs *needs,
                         cgh_source_summary *summary);
    cgh_status (*allocate)(void *source, const cgh_storage *storage, cgh_error *error);
    /* Once for each of the summary's `load_count`, from several threads at once. */
    cgh_status (*load)(void *source, int index, int threads, cgh_error *error);
    /* Uploads what ops read. */
    cgh_status (*start)(void *source, const cgh_runtime *runtime);
    /* Returns how many it has filled in: no more than the summary's. */
    int (*list_planes)(const void *source, cgh_plane *planes);
    /* Appends the distances at which something is in focus. Nonzero without memory. */
    int (*list_distances)(const void *source, json_t *distances);
    /* Releases the uploads, and says whether all that was spilled could be read back. */
    cgh_status (*stop)(void *source, const cgh_runtime *runtime);
    void (*free)(void *source, cgh_spares *spares);
} cgh_source_kind;

#endif
