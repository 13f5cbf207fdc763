/* Where a tile's values lie in shared memory, and its twiddles in their table. */
#include <math.h>
#include <stdlib.h>

#include "tiling.h"

/* Shared memory serves sixteen values at once, if they lie in different banks. */
enum { BANKS = 16, SAMPLED_THREADS = 4 * BANKS, SWEEPS = HIFFT_MOST_STAGES + 1 };

/* The first value that a thread holds. */
typedef struct seat {
    int line, comb, digits[HIFFT_MOST_STAGES];
} seat;

/* As `legs` in tile.cuh deals them out or, for the stage after the last, as `rung` does. */
static seat seat_of(const hifft_tiling *tiling, const hifft_demand *demand, int stage, int item) {
    const int back = tiling->stages - 1, is_rung = stage > back;
    const int turns = demand->teeth / (is_rung ? 1 : tiling->radices[stage]);
    const int groups = tiling->lines / (is_rung ? tiling->group : 1), each = tiling->combs * turns;
    const int rest = demand->by_columns ? item / groups % each : item % each;
    const bool teeth_first = demand->is_outer && !demand->by_columns && stage == 0;
    seat own = {(demand->by_columns ? item : item / each) % groups * (tiling->lines / groups),
                teeth_first ? rest / turns : rest % tiling->combs,
                {0}};
    int tooth = teeth_first ? rest % turns : rest / tiling->combs;
    const bool at_back = is_rung ? demand->teeth < demand->length : stage == back;
    for (int i = 0; i <= back; i++) {
        const int digit = at_back ? i : back - i;
        if (digit != stage) {
            own.digits[digit] = tooth % tiling->radices[digit];
            tooth /= tiling->radices[digit];
        }
    }
    return own;
}

/* How many turns shared memory takes to serve the seats. */
static int count_turns(const hifft_tiling *tiling, const seat *seats, int count) {
    int turns = 0;
    for (const seat *own = seats; own < seats + count;) {
        unsigned char crowds[BANKS] = {0}, most = 0;
        for (const seat *end = own + BANKS; own < end; own++) {
            int place = own->line * tiling->line_stride + own->comb * tiling->comb_stride;
            for (int i = 0; i < HIFFT_MOST_STAGES; i++)
                place += own->digits[i] * tiling->strides[i];
            const unsigned char crowd = ++crowds[place % BANKS];
            most = crowd > most ? crowd : most;
        }
        turns += most;
    }
    return turns;
}

/* The pads are those of the first two digits, the comb and the line. */
enum { PADS = 4 };

static void set_strides(hifft_tiling *tiling, const int pads[PADS]) {
    int size = 1;
    for (int i = tiling->stages - 1; i >= 0; i--) {
        tiling->strides[i] = size + (i < 2 && size > 1 ? pads[i] : 0);
        size = tiling->strides[i] * tiling->radices[i];
    }
    tiling->comb_stride = size + pads[2];
    tiling->line_stride = tiling->comb_stride * tiling->combs + pads[3];
    tiling->size = tiling->line_stride * tiling->lines;
}

void hifft_lay_out(hifft_tiling *tiling, const hifft_demand *demand, const hifft_limits *limits) {
    seat seats[SWEEPS * SAMPLED_THREADS];
    const int count = (tiling->stages + 1) * SAMPLED_THREADS;
    for (int i = 0; i < count; i++)
        seats[i] = seat_of(tiling, demand, i / SAMPLED_THREADS, i % SAMPLED_THREADS);
    const int room = (int)hifft_min(limits->processor_bytes / tiling->blocks, limits->block_bytes) -
                     1024 - (demand->reduces ? 8 * tiling->threads : 0);
    const int choices[PADS] = {tiling->combs > 1 ? 4 : BANKS, tiling->stages > 2 ? 2 : 1,
                               tiling->combs > 1 ? BANKS : 1, tiling->lines > 1 ? BANKS : 1};
    hifft_tiling trial = *tiling;
    double least = HUGE_VAL;
    for (int n = 0; n < choices[0] * choices[1] * choices[2] * choices[3]; n++) {
        int pads[PADS];
        for (int i = 0, rest = n; i < PADS; rest /= choices[i++])
            pads[i] = rest % choices[i];
        set_strides(&trial, pads);
        if (n > 0 && trial.size * 8 > room)
            continue;
        const double cost = count_turns(&trial, seats, count) + trial.size * 1e-6;
        if (cost < least) {
            least = cost;
            *tiling = trial;
        }
    }
}

/* ---- Twiddles ---- */

int hifft_twiddle_start(const hifft_tiling *tiling, int stage) {
    int start = 0;
    for (int i = 0; i < stage; i++)
        start += (int)hifft_divide_up(hifft_span_from(tiling, i), BANKS) * BANKS;
    return start;
}

/* Value j of row i is exp(-2 pi i ij / n), where n is the size of the table. */
static void fill_table(float *table, int rows, int columns) {
    for (int i = 0; i < rows; i++) {
        const double angle = -2 * M_PI * i / rows / columns, step[] = {cos(angle), sin(angle)};
        double re = 1, im = 0;
        for (int j = 0; j < columns; j++) {
            *table++ = (float)re;
            *table++ = (float)im;
            const double next = re * step[0] - im * step[1];
            im = re * step[1] + im * step[0];
            re = next;
        }
    }
}

float *hifft_make_twiddles(const hifft_tiling *tiling, const hifft_demand *demand, int64_t *bytes) {
    const int64_t of_stages = hifft_twiddle_start(tiling, tiling->stages);
    *bytes = (of_stages + (demand->is_outer ? demand->length : 0)) * 8;
    float *table = *bytes ? calloc((size_t)*bytes, 1) : NULL;
    if (!table)
        return NULL;
    for (int i = 0; i < tiling->stages; i++)
        fill_table(table + 2 * (int64_t)hifft_twiddle_start(tiling, i), tiling->radices[i],
                   hifft_span_from(tiling, i + 1));
    if (demand->is_outer)
        fill_table(table + 2 * of_stages, demand->length / demand->teeth, demand->teeth);
    return table;
}
