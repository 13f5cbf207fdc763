/* Weighs every tile that could serve a kernel. Costs are in instructions for each value, and were
 * fitted to timings on an H100. */
#include "tiling.h"

#include <math.h>

#include "device/parameters.h"

enum { LARGEST_RADIX = 32, LARGEST_PRIME = 13, WARP = 32, MOST_THREADS = 1024 };
enum { REGISTERS = 65536, MOST_BLOCKS = 16, LONGEST_COMB = 16384 };
enum { SHORTEST_LINE = 16, LONGEST_LINE = 1 << 20 };
/* Shared memory beside the tile: the driver's own, and each thread's totals. */
enum { RESERVED_BYTES = 1024, TOTALS_BYTES = 8 };

static const double STAGE = 22;         /* through shared memory, with its twiddles */
static const double SECOND_KERNEL = 60; /* through global memory */
/* Of an op that would rather take a group of lines. It is high because such an op may do its work
 * many times for each value, as a folded layer does. */
static const double LONE_LINE = 800;

typedef struct search {
    const hifft_demand *demand;
    const hifft_limits *limits;
    hifft_tiling trial, best;
} search;

static bool is_smooth(int number) {
    for (int prime = 2; prime <= LARGEST_PRIME; prime++)
        while (number % prime == 0)
            number /= prime;
    return number == 1;
}

/* Of moving values in runs of this many. */
static double run_cost(int values) {
    return values >= HIFFT_STRIP_LINES ? 0 : 12.0 * (HIFFT_STRIP_LINES - values) / values;
}

static double memory_cost(const hifft_demand *demand, const hifft_tiling *tiling) {
    const int spacing = demand->length / demand->teeth;
    const double lone = demand->group > 1 ? LONE_LINE / tiling->group : 0;
    /* A grid of short columns mostly lies in the GPU's cache, where short runs cost less. */
    if (demand->by_columns || spacing == 1)
        return lone +
               (demand->by_columns ? run_cost(tiling->lines) * (spacing == 1 ? 0.15 : 1) : 0);
    const double spare =
        (double)(hifft_divide_up(spacing, tiling->combs) * tiling->combs) / spacing;
    /* An op that makes its values reads only small tables, in whatever runs. */
    return lone + run_cost(tiling->combs) * (demand->group > 1 ? 0.15 : 1) + 100 * (spare - 1);
}

static int registers_needed(const hifft_demand *demand, const hifft_tiling *tiling) {
    int largest = 0;
    for (int i = 0; i < tiling->stages; i++)
        largest = (int)hifft_max(largest, tiling->radices[i]);
    const int kept = demand->keeps ? 3 * tiling->radices[tiling->stages - 1] / 2 : 0;
    return (int)hifft_max(2 * largest + 26 + kept, demand->group > 1 ? 64 + 4 * tiling->group : 48);
}

static int blocks_that_fit(const search *state) {
    const hifft_tiling *trial = &state->trial;
    const int bytes = trial->lines * trial->combs * state->demand->teeth * 8;
    const int beside =
        RESERVED_BYTES + (state->demand->reduces ? TOTALS_BYTES * trial->threads : 0);
    if (bytes + beside > state->limits->block_bytes)
        return 0;
    /* Each quarter of a processor has its own registers, in units of 8 for each thread. */
    const int units = (int)hifft_divide_up(registers_needed(state->demand, trial), 8);
    const int threads = REGISTERS / 4 / (units * 8 * WARP) * 4 * WARP;
    const int padded = bytes + bytes / 16 + beside;
    return (int)hifft_min(
        hifft_min(MOST_BLOCKS, hifft_max(state->limits->processor_bytes / padded, 1)),
        hifft_min(threads, state->limits->processor_threads) / trial->threads);
}

static void weigh_threads(search *state, int threads) {
    hifft_tiling *trial = &state->trial;
    const int values = trial->lines * trial->combs * state->demand->teeth;
    trial->threads = threads;
    trial->blocks = threads <= MOST_THREADS ? blocks_that_fit(state) : 0;
    if (trial->blocks == 0)
        return;
    trial->cost = memory_cost(state->demand, trial);
    for (int i = 0; i < trial->stages; i++) {
        const int radix = trial->radices[i], items = values / radix;
        if (state->demand->keeps && items > threads && (i == 0 || i == trial->stages - 1))
            return;
        const double idle = (double)(hifft_divide_up(items, threads) * threads) / items - 1;
        const double in_warps = (double)(hifft_divide_up(items, WARP) * WARP) / items;
        /* A short row has its ops in its first stage, which makes idle threads there dearer. */
        const bool has_ops = i == 0 && !state->demand->by_columns && state->demand->group == 1 &&
                             state->demand->teeth == state->demand->length;
        trial->cost +=
            (STAGE + 40.0 / radix) * in_warps + (has_ops ? 30 : 10) * idle + (radix > 20 ? 4 : 0);
    }
    /* Other blocks and warps hide the waits at barriers and for memory. */
    trial->cost += 40.0 / (trial->blocks * trial->blocks) + 12000.0 / (trial->blocks * threads);
    if (trial->cost < state->best.cost)
        state->best = *trial;
}

/* Tries enough threads for each stage to take one, two or three rounds. */
static void weigh_tile(search *state) {
    const hifft_tiling *trial = &state->trial;
    const int values = trial->lines * trial->combs * state->demand->teeth;
    for (int i = 0; i < trial->stages; i++)
        for (int rounds = 1; rounds <= 3; rounds++)
            weigh_threads(state,
                          (int)hifft_divide_up(values / trial->radices[i], (int64_t)rounds * WARP) *
                              WARP);
}

static void weigh_radices(search *state) {
    const hifft_demand *demand = state->demand;
    hifft_tiling *trial = &state->trial;
    const bool has_combs = !demand->by_columns && demand->teeth < demand->length;
    const int most_lines = demand->reduces      ? 1
                           : demand->by_columns ? HIFFT_STRIP_LINES
                                                : demand->group;
    for (trial->lines = 1; trial->lines <= most_lines; trial->lines *= 2) {
        trial->group = demand->keeps ? 1 : (int)hifft_min(trial->lines, demand->group);
        for (trial->combs = 1; trial->combs <= (has_combs ? 2 * HIFFT_STRIP_LINES : 1);
             trial->combs *= 2)
            weigh_tile(state);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): once for each stage
static void factorise(search *state, int rest, int stage, int stages) {
    if (stage == stages - 1) {
        state->trial.radices[stage] = rest;
        state->trial.stages = stages;
        if (rest > 1 && rest <= LARGEST_RADIX)
            weigh_radices(state);
        return;
    }
    for (int radix = 2; radix <= LARGEST_RADIX; radix++) {
        state->trial.radices[stage] = radix;
        if (rest % radix == 0)
            factorise(state, rest / radix, stage + 1, stages);
    }
}

/* Short columns are quicker in half as many blocks, if every stage has work for twice the threads.
 * Each block then ends sooner, and half the shared memory is left as a cache. */
static void widen_blocks(const hifft_demand *demand, hifft_tiling *tiling) {
    bool gains = demand->by_columns && demand->teeth == demand->length && tiling->blocks == 4;
    for (int i = 0; i < tiling->stages; i++)
        gains &= tiling->lines * demand->teeth / tiling->radices[i] >= 2 * tiling->threads;
    tiling->threads <<= gains;
    tiling->blocks >>= gains;
}

hifft_tiling hifft_choose_tiling(const hifft_demand *demand, const hifft_limits *limits) {
    search state = {demand, limits, .best.cost = HUGE_VAL};
    if (demand->teeth > LONGEST_COMB || !is_smooth(demand->teeth))
        return state.best;
    /* One stage more than the fewest can pay, by its smaller radices. */
    for (int stages = 2, most = HIFFT_MOST_STAGES; stages <= most; stages++) {
        factorise(&state, demand->teeth, 0, stages);
        if (state.best.cost < HUGE_VAL)
            most = (int)hifft_min(most, stages + (state.best.cost > (STAGE + 8) * (stages + 1)));
    }
    widen_blocks(demand, &state.best);
    return state.best;
}

int hifft_length_fuses(int64_t length) {
    return length >= SHORTEST_LINE && length <= LONGEST_LINE && is_smooth((int)length);
}

int hifft_choose_teeth(hifft_demand demand, const hifft_limits *limits) {
    if (!hifft_length_fuses(demand.length))
        return 0;
    demand.teeth = demand.length;
    double least = hifft_choose_tiling(&demand, limits).cost;
    int best = least < HUGE_VAL ? demand.length : 0;
    /* Ops that take groups of lines work in space, and values are kept in frequency. */
    hifft_demand outer = demand, inner = demand;
    outer.is_outer = true;
    outer.keeps = outer.reduces = inner.reduces = false;
    inner.group = 1;
    const double root = sqrt(demand.length);
    for (outer.teeth = (int)ceil(root / 3);
         outer.teeth <= 3 * root && least > SECOND_KERNEL + 4 * STAGE; outer.teeth++) {
        if (demand.length % outer.teeth != 0)
            continue;
        inner.teeth = demand.length / outer.teeth;
        const double cost = SECOND_KERNEL + hifft_choose_tiling(&outer, limits).cost +
                            hifft_choose_tiling(&inner, limits).cost;
        if (cost < least) {
            least = cost;
            best = outer.teeth;
        }
    }
    return best;
}
