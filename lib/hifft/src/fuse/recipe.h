/* A recipe is all that decides a fused kernel's code. Addresses, windows and ops' arguments are
 * parameters instead, so one kernel serves many passes. */
#ifndef HIFFT_RECIPE_H
#define HIFFT_RECIPE_H

#include "device/parameters.h"
#include "tiling.h"

enum { HIFFT_MOST_STEPS = 64, HIFFT_MOST_REACHES = 48, HIFFT_PARAMETER_BYTES = 4096 };

typedef enum hifft_step_kind {
    HIFFT_STEP_LOAD, /* several windows, and through a permutation if it has an op */
    HIFFT_STEP_ERASE,
    HIFFT_STEP_STORE,
    HIFFT_STEP_APPLY,
    HIFFT_STEP_TRANSFORM, /* of the tile's combs, from one end to the other */
    HIFFT_STEP_GIVE,      /* half a long line's transform to the work area */
    HIFFT_STEP_TAKE
} hifft_step_kind;

/* These two have no padding, so that memcmp compares them. */
typedef struct hifft_step {
    const hifft_op *op;
    uint8_t kind, buffer;
    uint8_t reads, writes; /* a bit for each buffer */
    bool at_back, inverse;
    bool columns; /* the axis of its windows */
    bool unused;
} hifft_step;

typedef struct hifft_recipe {
    hifft_demand demand;
    int step_count;
    int loop_first, loop_end, most_laps; /* these steps repeat, as for each of several planes */
    int most_reaches, unused;
    hifft_step steps[HIFFT_MOST_STEPS];
} hifft_recipe;

/* A step's parameters are a hifft_reaches or an address, and then its op's arguments. */
static inline int hifft_step_bytes(const hifft_step *step) {
    const size_t arguments = step->op ? step->op->argument_bytes : 0;
    return 8 + (arguments ? (int)(arguments + 7) / 8 * 8 : step->op ? 8 : 0);
}

static inline void hifft_demand_for(const hifft_op *op, hifft_demand *demand) {
    demand->group = (int)hifft_max(demand->group, demand->by_columns ? 1 : op->source.rows);
    demand->reduces |= op->shape == HIFFT_REDUCE;
}

/* A kernel has its header, those of its steps with room for the most laps, and then the reaches. */
int hifft_parameter_bytes(const hifft_recipe *recipe);

/* The name of every fused kernel. */
#define HIFFT_KERNEL_NAME "hifft_fused"

/* Text for the caller to free, or NULL without memory. */
char *hifft_write_source(const hifft_recipe *recipe, const hifft_tiling *tiling);
/* What that text may include: the engine's headers, and those of its ops unless it has none. */
extern const hifft_source_file hifft_device_headers[];
const hifft_source_file *hifft_op_headers(const hifft_recipe *recipe);

#endif
