/* Each far window of a pass gets a stand-in: a small host matrix that holds one round's lines.
 * While the workers use one set of stand-ins, a courier stores the last round from the other set
 * and loads the next into it. Lone threads on ranks do both in turn, with one set. */
#include "rounds.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "engine.h"
#include "os/thread.h"
#include "panels.h"
#include "ranks.h"

enum { FEWEST_ROUNDS = 4, LINE_UNIT = 16, ALIGNMENT = 64 };
enum { LONE_ROUND_BYTES = 2 << 20, SHARE_BYTES = 8 << 20, SHARE_LINES = 16, MOST_SHARES = 8 };

typedef struct far_window {
    const hifft_action *action;
    hifft_action *near_action;
    int stand_in; /* the window that holds it: a store takes over that of a load of its shape */
    bool is_taken_over;
    int64_t offset; /* in a set */
    hifft_matrix matrix;
} far_window;

typedef struct rounds {
    const hifft_pass *pass;
    hifft_pass near;
    hifft_ranks *ranks; /* NULL for files */
    far_window *windows;
    hifft_parcel *parcels;
    int window_count, counts[2]; /* of loads and of stores */
    hifft_range lines;
    int64_t round_lines, round_count, set_bytes;
    int sets;
    bool has_courier, interleaves;
    hifft_progress_fn *progress;
    void *context;
    int64_t lines_done, own_lines;
} rounds;

static int64_t largest_share(const rounds *state) {
    return state->ranks && !state->pass->has_order
               ? hifft_divide_up(state->lines.count, state->ranks->info.count)
               : state->lines.count;
}

/* Each rank goes through one run of the lines, or they all share one run in each round. */
static hifft_range lines_of(const rounds *state, int rank, int64_t round) {
    const int64_t share = largest_share(state), done = round * state->round_lines,
                  count = hifft_min(state->round_lines, share - done),
                  first = state->interleaves ? done * state->ranks->info.count + rank * count
                                             : rank * share + done;
    return hifft_overlap(state->lines, (hifft_range){state->lines.first + first, count});
}

static int own_rank(const rounds *state) {
    return state->ranks ? state->ranks->info.rank : 0;
}

static char *stand_in_data(const rounds *state, const far_window *window, int64_t round) {
    return state->pass->engine->round_buffer->data + round % state->sets * state->set_bytes +
           state->windows[window->stand_in].offset;
}

typedef struct errand {
    const rounds *state;
    int64_t round;
    bool writes;
} errand;

static void list_parcels(const void *context, int rank, hifft_parcel *parcels) {
    const errand *own = context;
    const hifft_range lines = lines_of(own->state, rank, own->round);
    for (const far_window *far = own->state->windows;
         far < own->state->windows + own->state->window_count; far++) {
        const hifft_action *action = far->action;
        if ((action->kind == HIFFT_ACTION_STORE) != own->writes)
            continue;
        const hifft_window *window = &action->window;
        const bool is_used =
            hifft_overlap(lines,
                          (hifft_range){action->first_line, action->end_line - action->first_line})
                .count;
        const hifft_range across = {lines.first + window->line_shift, is_used ? lines.count : 0},
                          along = {window->matrix_start, is_used ? window->count : 0};
        *parcels++ = (hifft_parcel){window->matrix, window->axis == HIFFT_ROWS ? across : along,
                                    window->axis == HIFFT_ROWS ? along : across,
                                    stand_in_data(own->state, far, own->round)};
    }
}

static hifft_status move(const rounds *state, int64_t round, bool writes, hifft_error *error) {
    const errand own = {state, round, writes};
    if (round < 0 || round >= state->round_count)
        return HIFFT_OK;
    if (state->ranks)
        return hifft_ranks_move(state->ranks, list_parcels, &own, state->counts[writes], writes,
                                error);
    list_parcels(&own, 0, state->parcels);
    return hifft_panels_move(state->parcels, state->counts[writes], writes, error);
}

typedef struct courier {
    const rounds *state;
    int64_t round; /* that the workers have */
    hifft_status status;
    hifft_error error;
} courier;

static void store_and_load(void *context) {
    courier *own = context;
    own->status = move(own->state, own->round + 1 - own->state->sets, true, &own->error);
    if (own->status == HIFFT_OK)
        own->status = move(own->state, own->round + 1, false, &own->error);
}

/* In terms of all the lines, whatever share of them is this rank's. */
static int pass_on_progress(void *context, int64_t lines_done) {
    const rounds *state = context;
    const double share = (double)(state->lines_done + lines_done) / (double)state->own_lines;
    return state->progress &&
           state->progress(state->context, (int64_t)(share * (double)state->lines.count));
}

static hifft_status compute(rounds *state, int64_t round, hifft_error *error) {
    if (round < 0 || round >= state->round_count)
        return HIFFT_OK;
    const hifft_range lines = lines_of(state, own_rank(state), round);
    if (lines.count == 0)
        return HIFFT_OK;
    for (far_window *far = state->windows; far < state->windows + state->window_count; far++) {
        hifft_window *window = &far->near_action->window;
        window->matrix = &state->windows[far->stand_in].matrix;
        window->matrix->data = stand_in_data(state, far, round);
        window->matrix->width = window->axis == HIFFT_ROWS ? window->count : lines.count;
        window->line_shift = -lines.first;
        window->matrix_start = 0;
    }
    /* FFT plans and GPU blocks then suit a round. */
    state->near.options.first_line = lines.first;
    state->near.options.line_count = state->round_lines;
    HIFFT_TRY(hifft_pass_run_near(&state->near, lines, pass_on_progress, state, error));
    state->lines_done += lines.count;
    return HIFFT_OK;
}

static hifft_status run_round(rounds *state, int64_t round, hifft_error *error) {
    courier own = {.state = state, .round = round};
    os_thread thread;
    state->near.spares_a_thread = state->has_courier && state->ranks;
    const bool has_thread =
        state->has_courier && os_thread_start(&thread, store_and_load, &own) == 0;
    const hifft_status status = compute(state, round, error);
    const double start = omp_get_wtime();
    if (has_thread)
        os_thread_join(&thread);
    else if (status == HIFFT_OK)
        store_and_load(&own);
    const double waited = omp_get_wtime() - start;
    state->near.engine->info.move_seconds += waited;
    if (state->windows->action->account)
        *state->windows->action->account += waited;
    HIFFT_TRY(status);
    return own.status == HIFFT_OK ? HIFFT_OK
                                  : hifft_fail(error, own.status, "%s", own.error.message);
}

/* Returns the bytes that the stand-ins hold for each line. */
static int64_t find_windows(rounds *state) {
    int64_t line_bytes = 0;
    for (int i = 0; i < state->pass->action_count; i++) {
        const hifft_action *action = &state->pass->actions[i];
        if (!hifft_is_far(action->window.matrix))
            continue;
        const int index = state->window_count++;
        far_window *far = &state->windows[index];
        *far = (far_window){
            .action = action, .near_action = &state->near.actions[i], .stand_in = index};
        state->counts[action->kind == HIFFT_ACTION_STORE]++;
        for (far_window *load = state->windows;
             action->kind == HIFFT_ACTION_STORE && far->stand_in == index && load < far; load++) {
            if (load->action->kind == HIFFT_ACTION_LOAD && !load->is_taken_over &&
                load->action->window.axis == action->window.axis &&
                load->action->window.count == action->window.count) {
                load->is_taken_over = true;
                far->stand_in = load->stand_in;
            }
        }
        if (far->stand_in == index)
            line_bytes += action->window.count * hifft_value_bytes(state->pass->options.precision);
    }
    return line_bytes;
}

/* A lone thread wants a round in its cache. Several want few rounds, since each ends in a wait. */
static int64_t spread_round_bytes(int ranks, int threads, int64_t line_bytes) {
    const int64_t shares = hifft_min(threads, MOST_SHARES);
    return hifft_max(hifft_max(threads > 1 ? shares * SHARE_BYTES : LONE_ROUND_BYTES,
                               (shares + 1) * SHARE_LINES * line_bytes),
                     hifft_wave_bytes(ranks));
}

int64_t hifft_spread_memory(int ranks, int threads, int64_t line_bytes) {
    return 2 * spread_round_bytes(ranks, threads, line_bytes) + 4 * hifft_wave_bytes(ranks);
}

/* Whether only the ranks can tell which of them takes a line, and their lines lie side by side. */
static bool only_transforms_columns(const hifft_pass *pass) {
    bool holds = true;
    for (const hifft_action *action = pass->actions; action < pass->actions + pass->action_count;
         action++)
        holds &= action->kind == HIFFT_ACTION_FFT ||
                 (hifft_is_far(action->window.matrix) && action->window.axis == HIFFT_COLUMNS);
    return holds;
}

/* The ranks may have different workers, but must go through the same rounds. */
static hifft_status agree_on_rounds(rounds *state, int64_t line_bytes, int64_t *round_bytes,
                                    hifft_error *error) {
    hifft_ranks *ranks = state->ranks;
    const int threads = state->near.engine->info.threads;
    /* MPI spins as it waits, which would only take a lone worker's core from it. */
    state->has_courier = ranks->is_threaded && (threads > 1 || !state->near.on_cpu);
    double least[] = {threads, -(double)state->has_courier};
    HIFFT_TRY(hifft_ranks_reduce(ranks, HIFFT_LEAST, least, 2, error));
    state->sets = least[1] < 0 ? 2 : 1;
    state->interleaves = only_transforms_columns(state->pass);
    *round_bytes = spread_round_bytes(ranks->info.count, (int)least[0], line_bytes);
    return HIFFT_OK;
}

static hifft_status choose_rounds(rounds *state, int64_t line_bytes, hifft_error *error) {
    const int64_t share = largest_share(state);
    int64_t unit = LINE_UNIT;
    for (int i = 0; !state->ranks && i < state->window_count; i++)
        if (state->windows[i].action->window.axis == HIFFT_COLUMNS)
            unit = state->windows[i].action->window.matrix->panels->columns;
    int64_t bytes;
    if (state->ranks)
        HIFFT_TRY(agree_on_rounds(state, line_bytes, &bytes, error));
    else
        bytes =
            state->pass->far->panels->buffer_bytes / 2 - (int64_t)state->window_count * ALIGNMENT;
    const int64_t wanted = hifft_divide_up(hifft_divide_up(share, FEWEST_ROUNDS), unit) * unit,
                  most = hifft_max(hifft_min(bytes / hifft_max(line_bytes, 1), wanted), 1);
    state->round_lines = most > unit ? most - most % unit : most;
    state->round_count = hifft_divide_up(share, state->round_lines);
    return HIFFT_OK;
}

static hifft_status make_stand_ins(rounds *state, hifft_error *error) {
    hifft_engine *engine = state->pass->engine;
    const hifft_precision precision = state->pass->options.precision;
    for (int i = 0; i < state->window_count; i++) {
        const int64_t bytes = state->round_lines * state->windows[i].action->window.count *
                              hifft_value_bytes(precision);
        state->windows[i].offset = state->set_bytes;
        state->set_bytes +=
            state->windows[i].stand_in == i ? hifft_divide_up(bytes, ALIGNMENT) * ALIGNMENT : 0;
    }
    const int64_t all_sets = state->sets * state->set_bytes;
    if (!engine->round_buffer || engine->round_buffer->bytes < all_sets) {
        hifft_matrix_destroy(engine->round_buffer);
        HIFFT_TRY(hifft_matrix_create(engine, HIFFT_SINGLE,
                                      all_sets / hifft_value_bytes(HIFFT_SINGLE), 1, HIFFT_ON_HOST,
                                      &engine->round_buffer, error));
    }
    for (int i = 0; i < state->window_count; i++)
        state->windows[i].matrix = (hifft_matrix){
            .engine = engine, .precision = precision, .pinned = engine->round_buffer->pinned};
    state->near.needs_bounce |= !engine->round_buffer->pinned;
    return HIFFT_OK;
}

static hifft_status run_in_rounds(rounds *state, int64_t line_bytes, hifft_error *error) {
    for (int i = 0; i < state->window_count; i++) {
        const hifft_action *action = state->windows[i].action;
        if (action->kind == HIFFT_ACTION_STORE &&
            (action->first_line > state->lines.first ||
             action->end_line < state->lines.first + state->lines.count))
            return hifft_fail(error, HIFFT_INVALID, "a store to files or ranks cannot be limited");
    }
    HIFFT_TRY(choose_rounds(state, line_bytes, error));
    HIFFT_TRY(make_stand_ins(state, error));
    for (int64_t round = 0; round < state->round_count; round++)
        state->own_lines += lines_of(state, own_rank(state), round).count;
    if (state->ranks)
        state->ranks->info.exchanges += (state->counts[0] > 0) + (state->counts[1] > 0);
    for (int64_t round = -1; round <= state->round_count; round++)
        HIFFT_TRY(run_round(state, round, error));
    return HIFFT_OK;
}

static bool stays_with_owners(const rounds *state) {
    bool stays = state->ranks && state->window_count > 0 && !state->pass->has_order;
    for (int i = 0; i < state->window_count; i++)
        stays &= state->windows[i].action->window.axis == HIFFT_ROWS &&
                 state->windows[i].action->window.line_shift ==
                     state->windows->action->window.line_shift;
    return stays;
}

static hifft_status run_own_rows(rounds *state, hifft_error *error) {
    const hifft_matrix *whole = state->pass->far;
    const int64_t *first_rows = whole->first_rows + own_rank(state),
                  shift = state->windows->action->window.line_shift;
    const hifft_range lines = hifft_overlap(
        state->lines, (hifft_range){first_rows[0] - shift, first_rows[1] - first_rows[0]});
    for (int i = 0; i < state->window_count; i++) {
        state->windows[i].near_action->window.matrix = whole->own;
        state->windows[i].near_action->window.line_shift -= first_rows[0];
    }
    state->near.needs_bounce |= !whole->own->pinned;
    state->own_lines = lines.count;
    return lines.count ? hifft_pass_run_near(&state->near, lines, pass_on_progress, state, error)
                       : HIFFT_OK;
}

hifft_status hifft_pass_run_far(hifft_pass *pass, hifft_range lines, hifft_progress_fn *progress,
                                void *context, hifft_error *error) {
    const size_t actions = (size_t)pass->action_count;
    rounds state = {.pass = pass,
                    .near = *pass,
                    .ranks = pass->far->own ? pass->engine->ranks : NULL,
                    .windows = calloc(actions, sizeof(far_window)),
                    .parcels = calloc(actions, sizeof(hifft_parcel)),
                    .lines = lines,
                    .sets = 2,
                    .has_courier = true,
                    .progress = progress,
                    .context = context};
    state.near.actions = malloc(actions * sizeof(hifft_action));
    hifft_status status = hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a pass");
    if (state.windows && state.parcels && state.near.actions) {
        memcpy(state.near.actions, pass->actions, actions * sizeof(hifft_action));
        const int64_t line_bytes = find_windows(&state);
        status = stays_with_owners(&state) ? run_own_rows(&state, error)
                                           : run_in_rounds(&state, line_bytes, error);
    }
    free(state.near.actions);
    free(state.parcels);
    free(state.windows);
    return status;
}
