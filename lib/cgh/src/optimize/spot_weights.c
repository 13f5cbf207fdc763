/* First the phases follow the fields, which wins efficiency. Then they are fixed, so that the
 * intensities are a smooth function of the sizes, and Anderson's method evens them out. */
#include "spot_weights.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STATE_ARRAYS = 4, ARRAYS = 2 * STATE_ARRAYS + 6 + 2 * (CGH_REMEMBERED_STEPS + 1) };
/* The phases are fixed early after so many steps in a row that gain this little. */
enum { MOST_SLOW_STEPS = 3 };
static const double LITTLE_GAIN = 1e-4;
/* A step makes up this share of a miss, and changes no size by more than e to the last power. */
static const double RATE = 0.5, MOMENTUM = 0.7, LONGEST_STEP = 0.5;
/* Keeps steps that are nearly alike from being given huge shares of opposite sign. */
static const double DAMPING = 1e-3;
/* The other spots' waves light a spot too. Where they give most of what it wants, or more, its own
 * wave has to cancel some, which no size can do. So a spot is steered, in size and phase, if it
 * wants no light or its own wave gives less than this share of its amplitude. */
static const double LEAST_OWN_SHARE = 0.5;
/* Light in a dark spot counts as so much spread. */
static const double LEAK_WEIGHT = 0.2;
static const double LEAST_SIZE = 1e-30;

double cgh_spot_weights_bytes(int64_t count) {
    return (double)count * ARRAYS * sizeof(double);
}

bool cgh_spot_weights_allocate(cgh_spot_weights *weights, int64_t count) {
    double *next = calloc((size_t)count * ARRAYS, sizeof *next);
    *weights = (cgh_spot_weights){count, .wanted = next};
    if (!next)
        return false;
    weights->plain_sizes = next += count;
    weights->fill_factors = next += count;
    weights->is_steered = (bool *)(next += count);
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

double cgh_weight_unit(const cgh_spot_state *state, int64_t count) {
    double squares = 0;
    for (int64_t i = 0; i < count; i++)
        squares += exp(2 * state->log_sizes[i]);
    return fmax(sqrt(squares / (double)count), LEAST_SIZE);
}

void cgh_add_to_weight(cgh_spot_state *state, int64_t spot, double size, double turns) {
    const double angle = 2 * M_PI * (turns - state->turns[spot]),
                 along = exp(state->log_sizes[spot]) + size * cos(angle),
                 across = size * sin(angle);
    state->log_sizes[spot] = log(fmax(hypot(along, across), LEAST_SIZE));
    state->turns[spot] += atan2(across, along) / (2 * M_PI);
}

void cgh_spot_weights_begin(cgh_spot_weights *weights, int free_iterations, double tolerance) {
    weights->moves_phases = true;
    for (int64_t i = 0; i < weights->count; i++)
        weights->is_steered[i] = weights->wanted[i] == 0;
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
    to->leak = from->leak;
}

/* A miss is how far a spot's amplitude falls short of the mean, as a logarithm. Returns their
 * root mean square. */
static double judge(cgh_spot_weights *weights) {
    cgh_spot_state *now = &weights->now;
    double least = HUGE_VAL, greatest = 0, mean = 0, squares = 0, lit = 0, leak = 0;
    now->efficiency = 0;
    for (int64_t i = 0; i < weights->count; i++) {
        now->efficiency += now->intensities[i];
        weights->misses[i] = 0;
        if (weights->wanted[i] == 0) {
            leak = fmax(leak, now->intensities[i]);
            continue;
        }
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
    now->leak = now->efficiency > 0 ? leak * lit / now->efficiency : 0;
    return sqrt(squares / fmax(lit, 1));
}

/* Adds to those spots' weights what their fields lack, and takes them out of the misses. */
static void steer(cgh_spot_weights *weights) {
    cgh_spot_state *now = &weights->now;
    const bool keeps_phases = weights->free_iterations == 0;
    if (now->efficiency == 0 || (!keeps_phases && now->leak == 0))
        return;
    const double unit = cgh_weight_unit(now, weights->count),
                 size_a_field = unit / sqrt(now->efficiency / (double)weights->count);
    for (int64_t i = 0; i < weights->count; i++) {
        const double own =
            exp(now->log_sizes[i]) / unit * cos(2 * M_PI * (now->turns[i] - now->found_turns[i]));
        weights->is_steered[i] |= keeps_phases && own < LEAST_OWN_SHARE * weights->plain_sizes[i];
        if (!weights->is_steered[i])
            continue;
        const double lack = (weights->wanted[i] > 0 ? exp(weights->misses[i]) : 0) - 1;
        cgh_add_to_weight(now, i,
                          cgh_clamp(lack * sqrt(now->intensities[i]) * size_a_field, -unit, unit),
                          now->found_turns[i]);
        weights->misses[i] = 0;
    }
}

static void move_freely(cgh_spot_weights *weights) {
    cgh_spot_state *now = &weights->now;
    for (int64_t i = 0; i < weights->count; i++) {
        if (weights->is_steered[i])
            continue;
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
        step = weights->is_steered[i] ? 0 : step;
        misses[i] = weights->misses[i];
        weights->now.log_sizes[i] += steps[i] = cgh_clamp(step, -LONGEST_STEP, LONGEST_STEP);
    }
    weights->remembered++;
}

static double fault(const cgh_spot_state *state) {
    return state->spread + LEAK_WEIGHT * state->leak;
}

/* Among states that are even enough, the brightest is best. */
static bool is_best(const cgh_spot_weights *weights) {
    const cgh_spot_state *now = &weights->now, *best = &weights->best;
    if (weights->iterations == 0)
        return true;
    return fault(best) <= weights->tolerance
               ? fault(now) <= weights->tolerance && now->efficiency > best->efficiency
               : fault(now) < fault(best);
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
    steer(weights);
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
    return fault(&weights->best) > weights->tolerance;
}
