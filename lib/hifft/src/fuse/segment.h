/* A segment is some consecutive actions as the steps of fused kernels. Between segments, lines lie
 * in the block's buffers. */
#ifndef HIFFT_SEGMENT_H
#define HIFFT_SEGMENT_H

#include "fuser.h"

/* A step with its parameters. */
typedef struct hifft_bound_step {
    hifft_step code;
    /* How many transforms its values have been through, counted so that space is even and frequency
     * odd. On long lines each depth is a kernel. */
    int depth;
    const void *arguments;
    hifft_reaches reaches;
    int slot; /* of the work area */
} hifft_bound_step;

typedef struct hifft_segment {
    hifft_bound_step steps[HIFFT_MOST_STEPS];
    hifft_reach reaches[HIFFT_MOST_REACHES]; /* with addresses for the pass's line 0 */
    int step_count, reach_count, slots, depths;
} hifft_segment;

/* The actions that a block goes through, in order. */
typedef struct hifft_route {
    const hifft_pass *pass;
    const hifft_block *block;
    hifft_action **actions;
    int count, most_slots;
} hifft_route;

/* A bit for each buffer that an action may read or write. */
unsigned hifft_buffers_of(const hifft_action *action);

/* False if actions `first` up to `end` are too much for one segment. A single action never is. */
bool hifft_make_segment(const hifft_route *route, int first, int end, hifft_segment *segment);

/* Writes the recipe for one depth of long lines, or for all depths of short ones. `steps` gets the
 * steps of every lap, and their number is returned. */
int hifft_write_recipe(const hifft_pass *pass, const hifft_segment *segment, int depth,
                       hifft_recipe *recipe, const hifft_bound_step **steps);

#endif
