/* Direct binary search: a binary amplitude hologram that focuses evenly on the points. */
#ifndef CGH_SEARCH_H
#define CGH_SEARCH_H

#include "generate/objects.h"
#include "method.h"
#include "ops/search_ops.h"

typedef struct cgh_search {
    cgh_objects *objects;
    int64_t pixels;
    int64_t length;          /* of a restart's line, in pairs of doubles */
    hifft_matrix *restarts;  /* a line for each */
    hifft_matrix *standings; /* their heads, on the host */
    hifft_matrix *copy;      /* the best line, where the rest are on the GPU */
    const uint32_t *best_bits;
    cgh_mirror weights;
} cgh_search;

/* Adds the search's needs to the job's problem, or refuses its points. */
cgh_status cgh_search_plan(cgh_search *search, cgh_objects *objects);
cgh_status cgh_search_run(cgh_search *search, int colour, cgh_optimum *optimum);
cgh_status cgh_search_deliver(cgh_search *search, const cgh_sink *sink);
void cgh_search_free(cgh_search *search);

#endif
