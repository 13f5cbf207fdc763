/* Follows both buffers through some actions, to find where each one's values are at every step. */
#include "segment.h"

#include <string.h>

#include "matrix.h"

enum {
    MAIN_BIT = 1 << HIFFT_MAIN,
    SECOND_BIT = 1 << HIFFT_SECOND,
    BOTH_BITS = MAIN_BIT | SECOND_BIT
};
enum { MOST_TRANSFORMS = 9, MOST_STEP_BYTES = 2400 };

/* Values that no transform has touched yet take their depth from the first that does. Until then
 * they have a negative one, which they share with all that they have met. */
typedef struct buffer_state {
    bool is_defined;
    bool is_held;    /* by the kernel, and not only in the block's buffer */
    bool is_changed; /* since it was there */
    bool is_from_op;
    int depth, last_writer;
} buffer_state;

typedef struct builder {
    const hifft_route *route;
    hifft_segment *segment;
    buffer_state buffers[2];
    int unknown_depths, transforms, step_bytes;
    int freed_depth[MOST_TRANSFORMS]; /* for each slot, the depth that takes its values */
    struct access {
        const void *memory;
        int64_t shift, line_shift; /* from a value's place in the line to its place in memory */
        int transforms;            /* before it */
        bool writes;
    } accesses[HIFFT_MOST_REACHES];
    hifft_bound_step spare;
    bool has_failed;
} builder;

unsigned hifft_buffers_of(const hifft_action *action) {
    if (action->kind != HIFFT_ACTION_APPLY)
        return 1U << action->buffer;
    return action->op->shape == HIFFT_GENERATE || action->op->ignores_second ? MAIN_BIT : BOTH_BITS;
}

/* ---- Runs of loads and clears ---- */

static bool is_fill(const hifft_action *action) {
    return action->kind == HIFFT_ACTION_LOAD || action->kind == HIFFT_ACTION_CLEAR;
}

static hifft_range values_of(const hifft_action *action) {
    return (hifft_range){action->window.line_start, action->window.count};
}

/* The end of the fills from `first` that can go in any order. `values` gets their total. */
static int end_of_fills(const hifft_route *route, int first, int end, int64_t *values) {
    *values = 0;
    for (int i = first; i < end; i++) {
        const hifft_action *action = route->actions[i];
        if (!is_fill(action) || action->buffer != route->actions[first]->buffer)
            return i;
        for (hifft_action **other = route->actions + first; other < route->actions + i; other++)
            if (hifft_overlap(values_of(action), values_of(*other)).count > 0 ||
                (action->kind == HIFFT_ACTION_LOAD && (*other)->kind == HIFFT_ACTION_LOAD &&
                 action->window.axis != (*other)->window.axis))
                return i;
        *values += action->window.count;
    }
    return end;
}

static bool is_read_from(const hifft_route *route, int first, hifft_buffer buffer) {
    for (int i = first; i < route->count; i++) {
        const hifft_action *action = route->actions[i];
        int64_t values;
        if (!(hifft_buffers_of(action) >> buffer & 1))
            continue;
        if (!is_fill(action))
            return true;
        end_of_fills(route, i, route->count, &values);
        if (values == route->block->length)
            return false;
    }
    return false;
}

/* ---- Steps and reaches ---- */

static hifft_bound_step *add_step(builder *state, hifft_step code, int depth) {
    hifft_segment *segment = state->segment;
    state->step_bytes += hifft_step_bytes(&code);
    state->has_failed |=
        segment->step_count == HIFFT_MOST_STEPS || state->step_bytes > MOST_STEP_BYTES;
    hifft_bound_step *step =
        state->has_failed ? &state->spare : &segment->steps[segment->step_count++];
    *step = (hifft_bound_step){code, depth, .reaches.first = segment->reach_count};
    for (int buffer = 0; buffer < 2; buffer++)
        if (code.writes >> buffer & 1)
            state->buffers[buffer] = (buffer_state){
                true, true, true, code.kind == HIFFT_STEP_APPLY, depth, segment->step_count - 1};
    return step;
}

static void add_reach(builder *state, hifft_bound_step *step, hifft_reach reach,
                      struct access access) {
    hifft_segment *segment = state->segment;
    state->has_failed |= segment->reach_count == HIFFT_MOST_REACHES;
    if (state->has_failed)
        return;
    access.transforms = state->transforms;
    access.writes = step->code.kind != HIFFT_STEP_LOAD;
    state->accesses[segment->reach_count] = access;
    segment->reaches[segment->reach_count++] = reach;
    step->reaches.count++;
}

static void reach_window(builder *state, hifft_bound_step *step, const hifft_window *window) {
    const hifft_matrix *matrix = window->matrix;
    const int64_t shift = window->matrix_start - window->line_start;
    step->code.columns = window->axis == HIFFT_COLUMNS;
    const int64_t offset = step->code.columns ? shift * matrix->width + window->line_shift
                                              : window->line_shift * matrix->width + shift;
    add_reach(state, step,
              (hifft_reach){(intptr_t)matrix->data + 8 * offset, (unsigned)matrix->width,
                            (int)window->line_start, (int)window->count},
              (struct access){matrix, shift, window->line_shift, 0, false});
}

/* Ops reach it in ways of their own, which no shift describes. */
static void reach_buffer(builder *state, hifft_bound_step *step, hifft_buffer buffer) {
    const hifft_block *block = state->route->block;
    const bool columns = step->code.columns = state->route->pass->fusion.by_columns;
    const int64_t offset = block->first_line * (columns ? 1 : block->length);
    add_reach(state, step,
              (hifft_reach){(intptr_t)block->buffer[buffer] - 8 * offset,
                            (unsigned)(columns ? block->line_count : block->length), 0,
                            (int)block->length},
              (struct access){&state->buffers[buffer],
                              step->code.op ? state->segment->step_count : 0, 0, 0, false});
}

static hifft_bound_step *add_fresh_load(builder *state, hifft_buffer buffer) {
    return add_step(state,
                    (hifft_step){.kind = HIFFT_STEP_LOAD,
                                 .buffer = (uint8_t)buffer,
                                 .writes = (uint8_t)(1 << buffer)},
                    -++state->unknown_depths);
}

/* Makes the kernel hold the buffer's values, and returns their depth. */
static int hold(builder *state, hifft_buffer buffer) {
    buffer_state *own = &state->buffers[buffer];
    if (!own->is_held && !own->is_defined) {
        own->depth = -++state->unknown_depths;
    } else if (!own->is_held) {
        reach_buffer(state, add_fresh_load(state, buffer), buffer);
        own->is_changed = false;
    }
    return own->depth;
}

static uint8_t held_among(const builder *state, unsigned buffers) {
    return (uint8_t)(buffers & (state->buffers[0].is_held * 1U | state->buffers[1].is_held * 2U));
}

/* Says that two depths are the same, and returns that depth. */
static int join(builder *state, int one, int other) {
    const int from = (int)hifft_min(one, other), to = (int)hifft_max(one, other);
    state->has_failed |= from >= 0 && from != to;
    for (int i = 0; i < state->segment->step_count; i++)
        if (state->segment->steps[i].depth == from)
            state->segment->steps[i].depth = to;
    for (int buffer = 0; buffer < 2; buffer++)
        if (state->buffers[buffer].depth == from)
            state->buffers[buffer].depth = to;
    return to;
}

/* Appends a step that works on what the buffer holds. */
static hifft_bound_step *add_use(builder *state, hifft_step_kind kind, hifft_buffer buffer) {
    const int depth = hold(state, buffer);
    const uint8_t bit = (uint8_t)(1 << buffer);
    return add_step(state,
                    (hifft_step){.kind = (uint8_t)kind,
                                 .buffer = (uint8_t)buffer,
                                 .reads = held_among(state, bit),
                                 .writes = kind == HIFFT_STEP_STORE ? 0 : bit},
                    depth);
}

/* ---- Actions ---- */

/* Returns the end of the actions that it has used. */
static int add_fills(builder *state, int first, int most) {
    const hifft_route *route = state->route;
    const hifft_buffer buffer = route->actions[first]->buffer;
    int64_t values;
    const int end = end_of_fills(route, first, most, &values);
    const bool is_fresh = values == route->block->length || !state->buffers[buffer].is_defined;
    hifft_bound_step *load =
        is_fresh ? add_fresh_load(state, buffer) : add_use(state, HIFFT_STEP_LOAD, buffer);
    for (int i = first; i < end; i++)
        if (route->actions[i]->kind == HIFFT_ACTION_LOAD)
            reach_window(state, load, &route->actions[i]->window);
    for (int i = first; i < end && !is_fresh; i++) {
        const hifft_range cleared = values_of(route->actions[i]);
        if (route->actions[i]->kind == HIFFT_ACTION_CLEAR)
            add_reach(state, add_use(state, HIFFT_STEP_ERASE, buffer),
                      (hifft_reach){.start = (int)cleared.first, .count = (int)cleared.count},
                      (struct access){0});
    }
    return end;
}

/* A kernel takes its tile from a slot before it gives any, so it can give to the same one. */
static int slot_at(builder *state, int depth) {
    int slot = 0;
    while (slot < state->segment->slots && state->freed_depth[slot] != depth)
        slot++;
    state->segment->slots = (int)hifft_max(state->segment->slots, slot + 1);
    state->has_failed |= slot >= state->route->most_slots;
    state->freed_depth[slot] = depth + 1;
    return slot;
}

static void add_transform(builder *state, const hifft_action *action) {
    const bool inverse = action->direction == HIFFT_INVERSE;
    int depth = hold(state, action->buffer);
    depth = depth < 0 ? join(state, depth, inverse) : depth;
    state->has_failed |= depth % 2 != inverse || state->transforms == MOST_TRANSFORMS;
    if (state->has_failed)
        return;
    state->transforms++;
    const uint8_t bit = (uint8_t)(1 << action->buffer);
    hifft_step code = {NULL, HIFFT_STEP_TRANSFORM, (uint8_t)action->buffer, held_among(state, bit),
                       bit,  .inverse = inverse};
    add_step(state, code, depth);
    if (state->route->pass->fusion.teeth < state->route->block->length) {
        const int slot = slot_at(state, depth);
        code.kind = HIFFT_STEP_GIVE, code.reads = bit, code.writes = 0;
        add_step(state, code, depth)->slot = slot;
        code.kind = HIFFT_STEP_TAKE, code.reads = 0, code.writes = bit;
        add_step(state, code, depth + 1)->slot = slot;
        code.kind = HIFFT_STEP_TRANSFORM, code.reads = bit;
        add_step(state, code, depth + 1);
    }
    state->buffers[action->buffer].depth = depth + 1;
}

/* The load of the second buffer becomes one of the main buffer, from other positions. */
static void add_permutation(builder *state, const hifft_action *action) {
    hifft_segment *segment = state->segment;
    if (!state->buffers[HIFFT_SECOND].is_held)
        reach_buffer(state, add_fresh_load(state, HIFFT_SECOND), HIFFT_SECOND);
    if (state->has_failed)
        return;
    const hifft_bound_step load = segment->steps[--segment->step_count];
    state->has_failed = load.code.kind != HIFFT_STEP_LOAD || load.code.op || load.code.reads ||
                        load.code.buffer != HIFFT_SECOND;
    hifft_bound_step *step =
        add_step(state,
                 (hifft_step){action->op, HIFFT_STEP_LOAD, HIFFT_MAIN, .writes = MAIN_BIT,
                              .columns = load.code.columns},
                 load.depth);
    step->reaches = load.reaches;
    step->arguments = action->arguments;
    for (int i = 0; i < load.reaches.count; i++)
        state->accesses[load.reaches.first + i].shift = INT64_MIN;
    state->buffers[HIFFT_SECOND] = (buffer_state){0};
}

static void add_op(builder *state, const hifft_action *action) {
    const hifft_op_shape shape = action->op->shape;
    buffer_state *second = &state->buffers[HIFFT_SECOND];
    const unsigned buffers = shape == HIFFT_PACK ? MAIN_BIT : hifft_buffers_of(action);
    int depth = hold(state, HIFFT_MAIN);
    if (shape == HIFFT_PAIR && second->is_held && second->depth >= 0 && second->depth % 2 == 0 &&
        depth % 2 == 1)
        *second = (buffer_state){0};
    if (buffers & SECOND_BIT)
        depth = join(state, depth, hold(state, HIFFT_SECOND));
    /* Samples are read from the block's buffer, so a load must have got there first. */
    state->has_failed |= shape == HIFFT_PACK && second->is_changed && !second->is_from_op;
    const unsigned writes = shape == HIFFT_PAIR ? SECOND_BIT : buffers;
    hifft_bound_step *step =
        add_step(state,
                 (hifft_step){action->op, HIFFT_STEP_APPLY, .reads = held_among(state, buffers),
                              .writes = (uint8_t)writes},
                 depth);
    step->arguments = action->arguments;
    if (shape == HIFFT_PACK || shape == HIFFT_REDUCE) {
        reach_buffer(state, step, HIFFT_SECOND);
        *second = (buffer_state){.is_defined = true};
    }
}

/* Stores a buffer straight after its last change, so that no kernel keeps it only for that. */
static void spill(builder *state, hifft_buffer buffer) {
    hifft_segment *segment = state->segment;
    const int place = state->buffers[buffer].last_writer + 1;
    reach_buffer(state, add_use(state, HIFFT_STEP_STORE, buffer), buffer);
    if (state->has_failed)
        return;
    const hifft_bound_step store = segment->steps[segment->step_count - 1];
    memmove(&segment->steps[place + 1], &segment->steps[place],
            (size_t)(segment->step_count - 1 - place) * sizeof store);
    segment->steps[place] = store;
    state->buffers[!buffer].last_writer += state->buffers[!buffer].last_writer >= place;
}

/* Whether memory is read and written in the actions' order. Within a sweep, that holds only for a
 * thread's own values. A transform has barriers, but on long lines only kernels take turns. */
static bool keeps_order(const builder *state) {
    const hifft_segment *segment = state->segment;
    const bool is_long = state->route->pass->fusion.teeth < state->route->block->length;
    int turns[HIFFT_MOST_REACHES] = {0};
    for (const hifft_bound_step *step = segment->steps; step < segment->steps + segment->step_count;
         step++)
        for (int i = step->reaches.first; i < step->reaches.first + step->reaches.count; i++)
            turns[i] = is_long ? step->depth : state->accesses[i].transforms;
    for (int later = 0; later < segment->reach_count; later++) {
        for (int i = 0; i < later; i++) {
            const struct access *one = &state->accesses[i], *other = &state->accesses[later];
            const bool is_own = one->shift == other->shift && one->line_shift == other->line_shift;
            if (one->memory && one->memory == other->memory && one->writes != other->writes &&
                turns[later] < turns[i] + !is_own)
                return false;
        }
    }
    return true;
}

static void settle_depths(builder *state) {
    hifft_segment *segment = state->segment;
    const bool is_long = state->route->pass->fusion.teeth < state->route->block->length;
    for (hifft_bound_step *step = segment->steps; step < segment->steps + segment->step_count;
         step++) {
        const hifft_step_kind kind = step->code.kind;
        const bool is_second_half = step > segment->steps && step[-1].code.kind == HIFFT_STEP_TAKE;
        step->depth = (int)hifft_max(step->depth, 0);
        step->code.at_back =
            is_long ? kind != HIFFT_STEP_GIVE && kind != HIFFT_STEP_TAKE && !is_second_half
                    : step->depth % 2;
        segment->depths = is_long ? (int)hifft_max(segment->depths, step->depth + 1) : 1;
    }
}

bool hifft_make_segment(const hifft_route *route, int first, int end, hifft_segment *segment) {
    builder state = {.route = route, .segment = segment};
    segment->step_count = segment->reach_count = segment->slots = segment->depths = 0;
    for (int i = 0; i < first; i++)
        for (int buffer = 0; buffer < 2; buffer++)
            state.buffers[buffer].is_defined |= hifft_buffers_of(route->actions[i]) >> buffer & 1;
    for (int i = first; i < end && !state.has_failed; i++) {
        const hifft_action *action = route->actions[i];
        if (is_fill(action))
            i = add_fills(&state, i, end) - 1;
        else if (action->kind == HIFFT_ACTION_STORE)
            reach_window(&state, add_use(&state, HIFFT_STEP_STORE, action->buffer),
                         &action->window);
        else if (action->kind == HIFFT_ACTION_FFT)
            add_transform(&state, action);
        else
            (action->op->shape == HIFFT_PERMUTE ? add_permutation : add_op)(&state, action);
    }
    for (hifft_buffer buffer = HIFFT_MAIN; buffer <= HIFFT_SECOND && !state.has_failed; buffer++)
        if (state.buffers[buffer].is_changed && is_read_from(route, end, buffer))
            spill(&state, buffer);
    if (state.has_failed)
        return false;
    settle_depths(&state);
    return keeps_order(&state);
}
