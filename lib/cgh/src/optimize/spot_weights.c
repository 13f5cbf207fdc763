/* First the phases follow the fields, which wins efficiency. Then they are fixed, so that the
 * intensities are a smooth function of the sizes, and Anderson's method evens them out. */
#include "spot_weights.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STATE_ARRAYS = 4, ARRAYS = 2 * STATE_ARRAYS + 3 + 2 * (CGH_REMEMBERED_STEPS + 1) };
/* The phases are fixed early after so many steps in a row that gain this little. */
enum { MOST_SLOW_STEPS = 3 };
static const double LITTLE_GAIN = 1e-4;
/* A step makes up this share of a miss, and changes no size by more than e to the last power. */
static const double RATE = 0.5, MOMENTUM = 0.7, LONGEST_STEP = 0.5;
/* Keeps steps that are nearly alike from being given huge shares of opposite sign. */
static const double DAMPING = 1e-3;

double cgh_spot_weights_bytes(int64_t count) {
    return (double)count * ARRAYS * sizeof(double);
}

bool cgh_spot_weights_allocate(cgh_spot_weights *weights, int64_t count) {
    double *next = calloc((size_t)count * ARRAYS, sizeof *next);
    *weights = (cgh_spot_weights){count, .wanted = next};
    if (!next)
        return false;
    weights->misses = next += count;
    weights->velocities = next += count;
    for (int i = 0; i < 2; i++, next += STATE_ARRAYS * count)
        *(i ? &weights->best : &weights->now) = (cgh_spot_state){
            next + count, next + 2 * count, next + 3 * count, .found_turns = next + 4 * count};
    for (int i = 0; i <= CGH_REMEMBERED_STEPS; i++) {
        weights->past_misses[i] = next += count;
        weights->past_steps[i] = next += count;
    }
    return true;
}

void cgh_spot_weights_free(cgh_spot_weights *weights) {
    free(weights->wanted);
}

void cgh_spot_weights_begin(cgh_spot_weights *weights, int free_iterations, double tolerance) {
    weights->moves_phases = true;
    weights->free_iterations = free_iterations;
    weights->tolerance = tolerance;
    weights->iterations = weights->slow_steps = weights->remembered = 0;
    weights->earlier_efficiency = 0;
    weights->rate = RATE;
    memset(weights->velocities, 0, (size_t)weights->count * sizeof(double));
}

static void copy_state(cgh_spot_state *to, const cgh_spot_state *from, int64_t count) {
    memcpy(to->log_sizes, from->log_sizes, STATE_ARRAYS * (size_t)count * sizeof(double));
    to->efficiency = from->efficiency;
    to->spread = from->spread;
}

/* A miss is how far a spot's amplitude falls short of the mean, as a logarithm. Returns their
 * root mean square. */
static double judge(cgh_spot_weights *weights) {
    cgh_spot_state *now = &weights->now;
    double least = HUGE_VAL, greatest = 0, mean = 0, squares = 0, lit = 0;
    now->efficiency = 0;
    for (int64_t i = 0; i < weights->count; i++) {
        now->efficiency += now->intensities[i];
        weights->misses[i] = 0;
        if (weights->wanted[i] == 0)
            continue;
        const double ratio = fmax(now->intensities[i], 1e-30) / weights->wanted[i];
        least = fmin(least, ratio);
        greatest = fmax(greatest, ratio);
        mean += weights->misses[i] = -log(ratio) / 2;
        lit++;
    }
    for (int64_t i = 0; i < weights->count; i++) {
        weights->misses[i] -= weights->wanted[i] > 0 ? mean / lit : 0;
        squares += weights->misses[i] * weights->misses[i];
    }
    now->spread = lit > 0 ? (greatest - least) / (greatest + least) : 0;
    return sqrt(squares / fmax(lit, 1));
}

static void move_freely(cgh_spot_weights *weights) {
    cgh_spot_state *now = &weights->now;
    for (int64_t i = 0; i < weights->count; i++) {
        weights->velocities[i] =
            MOMENTUM * weights->velocities[i] + remainder(now->found_turns[i] - now->turns[i], 1);
        now->turns[i] += weights->velocities[i];
        now->log_sizes[i] += cgh_clamp(RATE * weights->misses[i], -LONGEST_STEP, LONGEST_STEP);
    }
}

static double dot(const double *a, const double *b, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The shares of the remembered changes in the misses that best make up the present ones. */
static void find_shares(const cgh_spot_weights *weights, int count, double *shares) {
    double system[CGH_REMEMBERED_STEPS][CGH_REMEMBERED_STEPS + 1];
    for (int i = 0; i < count; i++) {
        for (int j = 0; j <= count; j++)
            system[i][j] =
                dot(weights->past_misses[i], j < count ? weights->past_misses[j] : weights->misses,
                    weights->count);
        system[i][i] = system[i][i] * (1 + DAMPING) + 1e-30;
    }
    for (int i = 0; i < count; i++)
        for (int other = 0; other < count; other++) {
            const double factor = other == i ? 0 : system[other][i] / system[i][i];
            for (int j = 0; j <= count; j++)
                system[other][j] -= factor * system[i][j];
        }
    for (int i = 0; i < count; i++)
        shares[i] = system[i][count] / system[i][i];
}

/* The last of the past arrays hold the previous misses, and the step that followed them. */
static void accelerate(cgh_spot_weights *weights) {
    double *misses = weights->past_misses[CGH_REMEMBERED_STEPS],
           *steps = weights->past_steps[CGH_REMEMBERED_STEPS];
    const int count = (int)cgh_min(weights->remembered, CGH_REMEMBERED_STEPS),
              slot = (weights->remembered + CGH_REMEMBERED_STEPS - 1) % CGH_REMEMBERED_STEPS;
    for (int64_t i = 0; i < weights->count; i++) {
        weights->past_misses[slot][i] = weights->misses[i] - misses[i];
        weights->past_steps[slot][i] = steps[i];
    }
    double shares[CGH_REMEMBERED_STEPS];
    find_shares(weights, count, shares);
    for (int64_t i = 0; i < weights->count; i++) {
        double step = weights->rate * weights->misses[i];
        for (int j = 0; j < count; j++)
            step -= shares[j] *
                    (weights->past_steps[j][i] + weights->rate * weights->past_misses[j][i]);
        misses[i] = weights->misses[i];
        weights->now.log_sizes[i] += steps[i] = cgh_clamp(step, -LONGEST_STEP, LONGEST_STEP);
    }
    weights->remembered++;
}

/* Among states that are even enough, the brightest is best. */
static bool is_best(const cgh_spot_weights *weights) {
    const cgh_spot_state *now = &weights->now, *best = &weights->best;
    if (weights->iterations == 0)
        return true;
    return best->spread <= weights->tolerance
               ? now->spread <= weights->tolerance && now->efficiency > best->efficiency
               : now->spread < best->spread;
}

bool cgh_spot_weights_step(cgh_spot_weights *weights) {
    const double miss = judge(weights), efficiency = weights->now.efficiency;
    if (is_best(weights))
        copy_state(&weights->best, &weights->now, weights->count);
    weights->slow_steps = fabs(efficiency - weights->earlier_efficiency) < LITTLE_GAIN * efficiency
                              ? weights->slow_steps + 1
                              : 0;
    weights->earlier_efficiency = efficiency;
    weights->moves_phases &=
        weights->iterations++ < weights->free_iterations && weights->slow_steps < MOST_SLOW_STEPS;
    if (weights->moves_phases) {
        move_freely(weights);
        return true;
    }
    /* After a step that went wrong, it starts again more gently. */
    if (weights->remembered > 0 && miss > 2 * weights->earlier_miss) {
        weights->remembered = 0;
        weights->rate /= 2;
    }
    weights->earlier_miss = weights->remembered ? fmin(miss, weights->earlier_miss) : miss;
    accelerate(weights);
    return weights->best.spread > weights->tolerance;
}
