#include "executor.h"

#include <math.h>

#include "plan/cost.h"

/* A kill loses about this share of the job, where a pass can be run again from its middle. */
static const double SLICE_OF_THE_WORK = 0.025;
enum { MOST_SLICES = 64, ROW_UNIT = 16, MIB = 1 << 20 };

typedef struct executor {
    const cgh_runtime *runtime;
    const cgh_plan *plan;
    cgh_journal *journal;
    cgh_meter *meter;
    int open_loops;
    /* Work, as cgh_program_work counts it. That of an earlier run is in both `done` and `skipped`.
     */
    double total, done, skipped;
    double line_work; /* in the pass that is running */
} executor;

/* ---- From the program's passes to the engine's ---- */

static void add_io(const cgh_action *action, hifft_pass *pass) {
    if (action->io.function)
        (action->kind == CGH_FETCH  ? hifft_pass_fetch
         : action->kind == CGH_EMIT ? hifft_pass_emit
                                    : hifft_pass_emit_in_order)(
            pass, action->buffer, action->io.line_bytes, action->io.function, action->io.context);
    else
        (action->kind == CGH_FETCH ? hifft_pass_fetch_on_gpu : hifft_pass_emit_on_gpu)(
            pass, action->buffer, action->io.line_bytes, action->io.context);
}

static void add_action(const executor *state, const cgh_action *action, hifft_pass *pass) {
    const cgh_window *own = &action->window;
    hifft_pass_account(pass, &state->meter->usage.seconds[action->step]);
    hifft_pass_limit(pass, action->lines.first, action->lines.count);
    switch (action->kind) {
    case CGH_LOAD:
    case CGH_STORE:
        (action->kind == CGH_LOAD ? hifft_pass_load : hifft_pass_store)(
            pass, action->buffer,
            (hifft_window){state->runtime->matrices[own->matrix], own->axis, own->line_shift,
                           own->line_start, own->matrix_start, own->count});
        break;
    case CGH_CLEAR:
        hifft_pass_clear(pass, action->buffer, own->line_start, own->count);
        break;
    case CGH_FFT:
        hifft_pass_fft(pass, action->buffer, action->direction);
        break;
    case CGH_APPLY:
        hifft_pass_apply(pass, action->apply.op, action->apply.args,
                         state->plan->setting.precision);
        break;
    default:
        add_io(action, pass);
    }
}

static cgh_status prepare(const executor *state, const cgh_program *program, cgh_pass *pass,
                          cgh_span lines) {
    const cgh_plan *plan = state->plan;
    hifft_pass_options options = {
        sizeof options,        plan->setting.precision,
        pass->length,          lines.first,
        lines.count,           plan->cpu_lines,
        plan->gpu_block_bytes, .gpu_only = !cgh_plan_has_cpu_workers(plan),
        .fuses = plan->fuses,  .returns_early = true,
        .strand = pass->strand};
    if (pass->has_lone_lines) {
        const int64_t line_bytes = pass->length * cgh_value_bytes(HIFFT_DOUBLE);
        options.precision = HIFFT_DOUBLE;
        options.cpu_lines = 1;
        options.gpu_block_bytes =
            cgh_max(plan->gpu_block_bytes, cgh_divide_up(line_bytes, MIB) * MIB);
    }
    hifft_error cause;
    CGH_TRY(cgh_engine_status(
        state->runtime->caller,
        hifft_pass_create(state->runtime->engine, &options, &pass->prepared, &cause), &cause));
    for (int i = 0; i < pass->action_count; i++)
        add_action(state, &program->actions[pass->first_action + i], pass->prepared);
    return CGH_OK;
}

/* ---- Running a pass ---- */

static int on_progress(void *context, int64_t lines_done) {
    const executor *state = context;
    const double done = state->done + state->line_work * (double)lines_done - state->skipped;
    return cgh_is_cancelled(state->runtime->caller,
                            done > 0 ? fmin(done / (state->total - state->skipped), 1) : 0);
}

static double accounted_seconds(const cgh_meter *meter) {
    double total = 0;
    for (int step = 0; step < CGH_STEP_COUNT; step++)
        total += meter->usage.seconds[step];
    return total;
}

/* What the actions do not account for went to FFT plans, kernels and buffers. */
static void settle_meter(cgh_meter *meter, double accounted_before) {
    meter->charged_until += accounted_seconds(meter) - accounted_before;
    cgh_charge(meter, CGH_STEP_START);
}

static cgh_status run_lines(executor *state, const cgh_pass *pass, cgh_span lines) {
    hifft_error cause;
    const double before = accounted_seconds(state->meter);
    const hifft_status status =
        pass->overlaps ? hifft_pass_run_overlapped(pass->prepared, on_progress, state, &cause)
                       : hifft_pass_run_part(pass->prepared, lines.first, lines.count, on_progress,
                                             state, &cause);
    settle_meter(state->meter, before);
    state->done += state->line_work * (double)lines.count;
    return cgh_engine_status(state->runtime->caller, status, &cause);
}

/* A pass that a kill cuts short can run again if it reads only files, and leaves those alone. */
static bool can_replay(const cgh_program *program, const cgh_pass *pass) {
    unsigned matrices[2] = {0}; /* that it loads, and that it stores */
    for (int i = 0; i < pass->action_count; i++) {
        const cgh_action *action = &program->actions[pass->first_action + i];
        if (!cgh_is_move(action))
            continue;
        if (program->setting.matrices[action->window.matrix].place != HIFFT_IN_FILES)
            return false;
        matrices[action->kind == CGH_STORE] |= 1U << action->window.matrix;
    }
    return !(matrices[0] & matrices[1]);
}

/* Whole panels, so that no slice shares one with the next. */
static int64_t slice_lines(const executor *state, int64_t lines) {
    const int64_t unit = cgh_max(state->plan->panel_columns, ROW_UNIT);
    const double share = state->line_work * (double)lines / state->total;
    const int64_t slices =
        share > 0 ? (int64_t)cgh_clamp(share / SLICE_OF_THE_WORK, 1, MOST_SLICES) : 1;
    return cgh_divide_up(cgh_divide_up(lines, slices), unit) * unit;
}

static cgh_status mark(const executor *state, int64_t lines) {
    const cgh_status status = cgh_journal_mark(state->journal, lines);
    cgh_charge(state->meter, CGH_STEP_SAVE);
    return status;
}

static cgh_status run_what_is_left(executor *state, const cgh_program *program, cgh_pass *pass,
                                   cgh_span lines) {
    const bool marks = program->setting.choice.keeps_progress && can_replay(program, pass);
    const int64_t slice = marks ? slice_lines(state, lines.count) : lines.count,
                  skipped = cgh_journal_lines_done(state->journal, lines.count);
    state->done += state->line_work * (double)skipped;
    state->skipped += state->line_work * (double)skipped;
    if (skipped < lines.count && !pass->prepared)
        CGH_TRY(prepare(state, program, pass, lines));
    for (int64_t first = skipped; first < lines.count; first += slice) {
        if (first > skipped)
            CGH_TRY(mark(state, first));
        CGH_TRY(run_lines(state, pass,
                          (cgh_span){lines.first + first, cgh_min(slice, lines.count - first)}));
    }
    state->journal->passes++;
    return marks ? mark(state, 0) : CGH_OK;
}

static cgh_status run_pass(executor *state, const cgh_program *program, cgh_pass *pass,
                           double scale) {
    state->line_work = scale * cgh_line_work(program, pass);
    for (int i = 0; i < pass->run_count; i++) {
        const cgh_span lines = pass->runs ? pass->runs[i] : pass->lines;
        if (lines.count > 0)
            CGH_TRY(run_what_is_left(state, program, pass, lines));
        if (pass->runs || !state->open_loops) {
            hifft_pass_destroy(pass->prepared);
            pass->prepared = NULL;
        }
    }
    state->meter->usage.transforms += pass->transforms;
    /* The caller's own thread may have got none of the blocks. */
    const cgh_caller *caller = state->runtime->caller;
    return caller->options.progress_interval > 0 && on_progress(state, 0)
               ? cgh_fail(caller->error, CGH_CANCELLED, "cancelled")
               : CGH_OK;
}

/* ---- Running a program ---- */

// NOLINTBEGIN(misc-no-recursion): repeats nest a few deep
/* Its work counts `scale` times. */
static cgh_status run_program(executor *state, cgh_program *program, double scale);

/* The total counted the first lap's work for each, so each is scaled to that. */
static cgh_status run_laps(executor *state, const cgh_instruction *instruction, double scale) {
    cgh_program *body = instruction->repeat.body;
    const cgh_setting setting = body->setting;
    const double lap_work = scale * cgh_program_work(body);
    for (int64_t lap = 0; lap < instruction->repeat.count; lap++) {
        cgh_program_reset(body, &setting);
        instruction->repeat.write(body, instruction->repeat.context, lap);
        const double own_work = cgh_program_work(body);
        CGH_TRY(run_program(state, body, own_work > 0 ? lap_work / own_work : 0));
        state->done += own_work > 0 ? 0 : lap_work;
    }
    return CGH_OK;
}

static cgh_status run_loop(executor *state, const cgh_instruction *instruction, double scale) {
    cgh_program *body = instruction->repeat.body;
    const int64_t expected = instruction->repeat.count;
    int64_t lap = 0;
    state->open_loops++;
    for (; instruction->repeat.begins_lap(instruction->repeat.context, lap); lap++)
        CGH_TRY(run_program(state, body, lap < expected ? scale : 0));
    state->open_loops--;
    state->done += scale * cgh_program_work(body) * (double)cgh_max(expected - lap, 0);
    return CGH_OK;
}

static cgh_status run_program(executor *state, cgh_program *program, double scale) {
    if (program->has_failed)
        return cgh_out_of_memory(state->runtime->caller->error);
    for (cgh_instruction *instruction = program->instructions;
         instruction < program->instructions + program->instruction_count; instruction++) {
        switch (instruction->kind) {
        case CGH_PASS:
            CGH_TRY(run_pass(state, program, &instruction->pass, scale));
            break;
        case CGH_CALL:
            CGH_TRY(instruction->call.function(instruction->call.context, instruction->call.index,
                                               state->runtime));
            cgh_charge(state->meter, instruction->call.step);
            break;
        case CGH_CHECKPOINT:
            CGH_TRY(mark(state, 0));
            break;
        case CGH_LAPS:
            CGH_TRY(run_laps(state, instruction, scale));
            break;
        case CGH_LOOP:
            CGH_TRY(run_loop(state, instruction, scale));
        }
    }
    return CGH_OK;
}

/* Shows the engine the passes that are written so far. Later laps are much like the first. */
static cgh_status foresee(const executor *state, cgh_program *program) {
    for (cgh_instruction *instruction = program->instructions;
         !program->has_failed && instruction < program->instructions + program->instruction_count;
         instruction++) {
        cgh_pass *pass = &instruction->pass;
        if (instruction->kind >= CGH_LAPS)
            CGH_TRY(foresee(state, instruction->repeat.body));
        if (instruction->kind != CGH_PASS || pass->lines.count == 0 ||
            (pass->runs && pass->runs->count == 0))
            continue;
        hifft_error cause;
        CGH_TRY(prepare(state, program, pass, pass->runs ? pass->runs[0] : pass->lines));
        const hifft_status status = hifft_pass_foresee(pass->prepared, &cause);
        hifft_pass_destroy(pass->prepared);
        pass->prepared = NULL;
        CGH_TRY(cgh_engine_status(state->runtime->caller, status, &cause));
    }
    return CGH_OK;
}
// NOLINTEND(misc-no-recursion)

/* An engine that an earlier job has used has that job's kernels, which are likely to be these. */
static cgh_status build_kernels(const executor *state, cgh_program *program) {
    hifft_engine *engine = state->runtime->engine;
    hifft_error cause;
    if (!state->plan->fuses || hifft_engine_info(engine)->fused_lines > 0)
        return CGH_OK;
    CGH_TRY(foresee(state, program));
    return cgh_engine_status(state->runtime->caller, hifft_build_foreseen(engine, &cause), &cause);
}

cgh_status cgh_execute(cgh_program *program, const cgh_runtime *runtime, const cgh_plan *plan,
                       cgh_journal *journal, cgh_meter *meter) {
    executor state = {runtime, plan, journal, meter, .total = cgh_program_work(program)};
    CGH_TRY(build_kernels(&state, program));
    cgh_charge(meter, CGH_STEP_START);
    const cgh_status status = run_program(&state, program, 1);
    /* Only a result on the GPU can still be on its way, and the caller's stream waits for that. */
    if (status == CGH_OK && !cgh_wants_report(runtime->caller)) {
        hifft_leave_running(runtime->engine);
        return cgh_tell_progress(runtime->caller, 1);
    }
    hifft_error cause;
    const double before = accounted_seconds(meter);
    const hifft_status finished = hifft_finish(runtime->engine, &cause);
    settle_meter(meter, before);
    CGH_TRY(status);
    CGH_TRY(cgh_engine_status(runtime->caller, finished, &cause));
    return cgh_tell_progress(runtime->caller, 1);
}
