/* Collects and checks a pass's actions. */
#include "pass.h"

#include <inttypes.h>
#include <stdlib.h>

#include "engine.h"
#include "matrix.h"

/* Far above any real pass, and low enough that sums and products of a few cannot overflow. */
#define LONGEST_LINE (INT64_C(1) << 40)
#define LAST_LINE (INT64_C(1) << 60)
enum { MOST_CPU_LINES = 1 << 16 };

static bool within(int64_t start, int64_t count, int64_t size) {
    return start >= 0 && count >= 0 && start <= size && count <= size - start;
}

hifft_status hifft_pass_create(hifft_engine *engine, const hifft_pass_options *options,
                               hifft_pass **pass, hifft_error *error) {
    *pass = NULL;
    hifft_pass_options own;
    HIFFT_TRY(hifft_read_options(&own, sizeof own, options, error));
    if ((unsigned)own.precision > HIFFT_DOUBLE || own.length < 1 || own.length > LONGEST_LINE ||
        own.line_count < 1 || !within(own.first_line, own.line_count, LAST_LINE) ||
        own.cpu_lines < 0 || own.cpu_lines > MOST_CPU_LINES || own.gpu_block_bytes < 0)
        return hifft_fail(error, HIFFT_INVALID,
                          "a pass of %" PRId64 " lines of %" PRId64 " values: a size, the "
                          "precision or a block size is out of range",
                          own.line_count, own.length);
    hifft_pass *made = malloc(sizeof *made);
    if (!made)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a pass");
    *made = (hifft_pass){.engine = engine,
                         .options = own,
                         .next = {.end_line = LAST_LINE},
                         .on_cpu = engine->cpu_takes_lines && !own.gpu_only,
                         .on_gpu = engine->gpu != NULL,
                         .buffer_count = 1};
    *pass = made;
    return HIFFT_OK;
}

void hifft_pass_destroy(hifft_pass *pass) {
    if (!pass)
        return;
    free(pass->actions);
    free(pass);
}

static void refuse(hifft_pass *pass, hifft_status status, const char *reason) {
    if (pass->status == HIFFT_OK)
        pass->status =
            hifft_fail(&pass->error, status, "action %d: %s", pass->action_count, reason);
}

/* NULL once the pass has a mistake in it. */
static hifft_action *append(hifft_pass *pass, hifft_action_kind kind, hifft_buffer buffer) {
    if ((unsigned)buffer > HIFFT_SECOND)
        refuse(pass, HIFFT_INVALID, "unknown buffer");
    if (pass->status != HIFFT_OK)
        return NULL;
    if (pass->action_count == pass->action_capacity) {
        const int capacity = 2 * pass->action_capacity + 4;
        hifft_action *actions = realloc(pass->actions, (size_t)capacity * sizeof *actions);
        if (!actions) {
            refuse(pass, HIFFT_NO_MEMORY, "no memory");
            return NULL;
        }
        pass->actions = actions;
        pass->action_capacity = capacity;
    }
    if (buffer == HIFFT_SECOND)
        pass->buffer_count = 2;
    hifft_action *action = &pass->actions[pass->action_count++];
    *action = pass->next;
    action->kind = kind;
    action->buffer = buffer;
    return action;
}

static bool window_fits(const hifft_pass *pass, const hifft_window *window) {
    const hifft_matrix *matrix = window->matrix;
    const hifft_pass_options *options = &pass->options;
    const bool rows = window->axis == HIFFT_ROWS;
    return window->line_shift >= -LAST_LINE && window->line_shift <= LAST_LINE &&
           within(window->line_start, window->count, options->length) &&
           within(window->matrix_start, window->count, rows ? matrix->width : matrix->height) &&
           within(options->first_line + window->line_shift, options->line_count,
                  rows ? matrix->height : matrix->width);
}

static void append_move(hifft_pass *pass, hifft_action_kind kind, hifft_buffer buffer,
                        hifft_window window) {
    if (!window.matrix || window.matrix->engine != pass->engine ||
        window.matrix->precision != pass->options.precision) {
        refuse(pass, HIFFT_INVALID, "expected a matrix of the pass's engine and precision");
        return;
    }
    if ((unsigned)window.axis > HIFFT_COLUMNS || !window_fits(pass, &window))
        refuse(pass, HIFFT_INVALID, "the window reaches outside the matrix or the line");
    if (pass->far && hifft_is_far(window.matrix) && pass->far != window.matrix &&
        (pass->far->own || window.matrix->own))
        refuse(pass, HIFFT_INVALID,
               "a pass on a spread matrix can reach no other, and none in files");
    hifft_action *action = window.count ? append(pass, kind, buffer) : NULL;
    if (!action)
        return;
    action->window = window;
    if (window.matrix->place != HIFFT_ON_GPU)
        pass->crossing_bytes += window.count * hifft_value_bytes(pass->options.precision);
    if (window.matrix->place == HIFFT_ON_GPU)
        pass->on_cpu = false;
    else if (hifft_is_far(window.matrix))
        pass->far = window.matrix;
    else if (!window.matrix->pinned)
        pass->needs_bounce = true;
}

void hifft_pass_load(hifft_pass *pass, hifft_buffer buffer, hifft_window window) {
    append_move(pass, HIFFT_ACTION_LOAD, buffer, window);
}

void hifft_pass_store(hifft_pass *pass, hifft_buffer buffer, hifft_window window) {
    append_move(pass, HIFFT_ACTION_STORE, buffer, window);
}

void hifft_pass_clear(hifft_pass *pass, hifft_buffer buffer, int64_t start, int64_t count) {
    if (!within(start, count, pass->options.length))
        refuse(pass, HIFFT_INVALID, "the range to clear reaches outside the line");
    hifft_action *action = count ? append(pass, HIFFT_ACTION_CLEAR, buffer) : NULL;
    if (action)
        action->window = (hifft_window){.line_start = start, .count = count};
}

void hifft_pass_fft(hifft_pass *pass, hifft_buffer buffer, hifft_direction direction) {
    if ((unsigned)direction > HIFFT_INVERSE)
        refuse(pass, HIFFT_INVALID, "unknown direction");
    hifft_action *action = append(pass, HIFFT_ACTION_FFT, buffer);
    if (!action)
        return;
    action->direction = direction;
    pass->has_fft[direction] = true;
}

void hifft_pass_apply(hifft_pass *pass, const hifft_op *op, const void *arguments,
                      hifft_precision precision) {
    if (!op || (op->argument_bytes && !arguments) || (unsigned)precision > HIFFT_DOUBLE) {
        refuse(pass, HIFFT_INVALID, "expected an op, its arguments and a known precision");
        return;
    }
    hifft_action *action = append(pass, HIFFT_ACTION_APPLY, HIFFT_SECOND);
    if (!action)
        return;
    action->op = op;
    action->op_precision = precision;
    action->on_cpu = op->cpu[pass->engine->info.simd][precision];
    action->on_gpu = op->gpu[precision];
    action->arguments = arguments;
    pass->on_cpu &= action->on_cpu != NULL;
    pass->on_gpu &= action->on_gpu != NULL;
}

static hifft_action *append_exchange(hifft_pass *pass, hifft_action_kind kind, hifft_buffer buffer,
                                     int64_t line_bytes, bool has_partner) {
    if (!has_partner || line_bytes < 1 ||
        line_bytes > pass->options.length * hifft_value_bytes(pass->options.precision))
        refuse(pass, HIFFT_INVALID,
               "expected a function or rows, and no more bytes than a line holds");
    hifft_action *action = append(pass, kind, buffer);
    if (action)
        action->line_bytes = line_bytes;
    return action;
}

static void append_io(hifft_pass *pass, hifft_action_kind kind, hifft_buffer buffer,
                      int64_t line_bytes, hifft_io_fn *io, void *context, bool in_order) {
    if (in_order && (pass->has_order || pass->next.first_line > pass->options.first_line))
        refuse(pass, HIFFT_INVALID, "only one action can keep order, from the pass's first line");
    hifft_action *action = append_exchange(pass, kind, buffer, line_bytes, io != NULL);
    if (!action)
        return;
    pass->crossing_bytes += line_bytes;
    action->io = io;
    action->context = context;
    action->in_order = in_order;
    pass->needs_bounce = true;
    pass->has_order |= in_order;
}

void hifft_pass_fetch(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes,
                      hifft_io_fn *source, void *context) {
    append_io(pass, HIFFT_ACTION_FETCH, buffer, line_bytes, source, context, false);
}

void hifft_pass_emit(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes, hifft_io_fn *sink,
                     void *context) {
    append_io(pass, HIFFT_ACTION_EMIT, buffer, line_bytes, sink, context, false);
}

void hifft_pass_emit_in_order(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes,
                              hifft_io_fn *sink, void *context) {
    append_io(pass, HIFFT_ACTION_EMIT, buffer, line_bytes, sink, context, true);
}

static void append_on_gpu(hifft_pass *pass, hifft_action_kind kind, hifft_buffer buffer,
                          int64_t line_bytes, const hifft_gpu_rows *rows) {
    hifft_action *action = append_exchange(pass, kind, buffer, line_bytes, rows != NULL);
    if (action)
        action->gpu_rows = rows;
    pass->on_cpu = false;
}

void hifft_pass_fetch_on_gpu(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes,
                             const hifft_gpu_rows *rows) {
    append_on_gpu(pass, HIFFT_ACTION_FETCH, buffer, line_bytes, rows);
}

void hifft_pass_emit_on_gpu(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes,
                            const hifft_gpu_rows *rows) {
    append_on_gpu(pass, HIFFT_ACTION_EMIT, buffer, line_bytes, rows);
}

void hifft_pass_limit(hifft_pass *pass, int64_t first_line, int64_t line_count) {
    if (!within(first_line, line_count, LAST_LINE)) {
        refuse(pass, HIFFT_INVALID, "the limit is out of range");
        return;
    }
    pass->next.first_line = first_line;
    pass->next.end_line = line_count ? first_line + line_count : 0;
}

void hifft_pass_account(hifft_pass *pass, double *seconds) {
    pass->next.account = seconds;
}

static bool moves_rows_of_fft(const hifft_pass *pass, const hifft_action *move,
                              const hifft_action *fft) {
    return fft->kind == HIFFT_ACTION_FFT && move->buffer == fft->buffer &&
           move->first_line == fft->first_line && move->end_line == fft->end_line &&
           move->window.axis == HIFFT_ROWS && move->window.count == pass->options.length;
}

bool hifft_pass_loads_into_fft(const hifft_pass *pass, int index) {
    const hifft_action *action = &pass->actions[index];
    return index + 1 < pass->action_count && action->kind == HIFFT_ACTION_LOAD &&
           moves_rows_of_fft(pass, action, action + 1);
}

bool hifft_pass_stores_from_fft(const hifft_pass *pass, int index) {
    const hifft_action *action = &pass->actions[index];
    return index + 2 == pass->action_count && action[1].kind == HIFFT_ACTION_STORE &&
           moves_rows_of_fft(pass, action + 1, action);
}

bool hifft_pass_updates_rows(const hifft_pass *pass) {
    if (pass->action_count < 2)
        return false;
    const hifft_action *load = pass->actions, *store = &pass->actions[pass->action_count - 1];
    const hifft_window *from = &load->window, *to = &store->window;
    const hifft_pass_options *options = &pass->options;
    for (const hifft_action *action = load; action <= store; action++) {
        const bool is_end = action == load || action == store;
        if (is_end ? action->window.axis != HIFFT_ROWS || action->window.count != options->length ||
                         action->first_line > options->first_line ||
                         action->end_line < options->first_line + options->line_count
                   : action->window.matrix == from->matrix ||
                         (action->kind != HIFFT_ACTION_APPLY && action->buffer == load->buffer))
            return false;
    }
    return load->kind == HIFFT_ACTION_LOAD && store->kind == HIFFT_ACTION_STORE &&
           load->buffer == store->buffer && from->matrix == to->matrix &&
           from->line_shift == to->line_shift && from->matrix_start == to->matrix_start;
}
