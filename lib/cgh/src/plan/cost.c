#include "cost.h"

#include <math.h>

/* Nanoseconds for one single-precision value, from the profiles in docs/performance.md. Double
 * precision counts twice. Each op carries its own. */
typedef struct rates {
    double fft, long_fft, move, allocate;
    double pass; /* for a whole pass, whatever its size */
} rates;

static const rates ONE_CORE = {.fft = 2.2, .long_fft = 4, .move = 1, .allocate = 1, .pass = 2e4};
static const rates GPU = {
    .fft = 0.0065, .long_fft = 0.0125, .move = 0.006, .allocate = 0.005, .pass = 2e5};
/* Between the host and the GPU: a crossing, and making a matrix that is pinned or is not. */
static const double BUS = 0.16, PINNING = 0.65, BOUNCING = 0.3;
/* Assumed: a disk moves 1 GB/s and takes 10 us for each request, and a network moves 4 GB/s. */
static const double DISK = 8, DISK_REQUEST = 1e4, NETWORK = 2;

/* Longer lines no longer fit a core's cache, or one cuFFT kernel. */
enum { LONG_LINE_BYTES = 200 << 10 };

/* For one line. */
static double computing_time(const cgh_program *program, const cgh_pass *pass,
                             const cgh_action *action, bool on_gpu) {
    if (action->kind == CGH_APPLY)
        return action->apply.values *
               (on_gpu ? action->apply.op->gpu_nanoseconds : action->apply.op->cpu_nanoseconds);
    const rates *rate = on_gpu ? &GPU : &ONE_CORE;
    const bool is_long =
        pass->length * cgh_value_bytes(program->setting.precision) > LONG_LINE_BYTES;
    return action->kind == CGH_FFT ? (double)pass->length * (is_long ? rate->long_fft : rate->fft)
                                   : 0;
}

/* The engine leaves whole rows where they lie if a pass only runs ops on them and puts them back.
 */
static bool updates_in_place(const cgh_pass *pass, const cgh_action *first,
                             const cgh_action *last) {
    if (first->kind != CGH_LOAD || last->kind != CGH_STORE || first->buffer != last->buffer ||
        first->window.matrix != last->window.matrix || first->window.axis != HIFFT_ROWS ||
        first->window.count != pass->length)
        return false;
    for (const cgh_action *action = first + 1; action < last; action++)
        if (action->kind != CGH_APPLY && action->buffer == first->buffer)
            return false;
    return true;
}

/* Adds a pass to the tally. The ranks share the lines of one that reaches a spread matrix. */
static void tally_pass(const cgh_program *outline, const cgh_pass *pass, bool on_gpu,
                       cgh_tally *tally) {
    const cgh_action *first = outline->actions + pass->first_action,
                     *last = first + pass->action_count - 1;
    const bool is_in_place = updates_in_place(pass, first, last);
    double computing = 0, moved[HIFFT_ON_RANKS + 1] = {0}, spread_moves = 0;
    for (const cgh_action *action = first; action <= last; action++) {
        computing += action->times * computing_time(outline, pass, action, on_gpu);
        if (!cgh_is_move(action))
            continue;
        const hifft_place place = outline->setting.matrices[action->window.matrix].place;
        if (!is_in_place || (action != first && action != last) ||
            place != (on_gpu ? HIFFT_ON_GPU : HIFFT_ON_HOST))
            moved[place] += action->times * (double)action->window.count;
        spread_moves += place == HIFFT_ON_RANKS && action->kind == CGH_LOAD ? action->times : 0;
    }
    const double far = moved[HIFFT_IN_FILES] + moved[HIFFT_ON_RANKS];
    /* An overlapped pass goes over the rows twice. */
    const double lines = (double)pass->lines.count * (pass->overlaps ? 2 : 1) /
                         (moved[HIFFT_ON_RANKS] > 0 ? outline->setting.ranks : 1);
    tally->computing += lines * computing + pass->times * (on_gpu ? GPU.pass : ONE_CORE.pass);
    tally->moved_on_gpu += lines * moved[HIFFT_ON_GPU];
    tally->moved_on_host += lines * (moved[HIFFT_ON_HOST] + moved[HIFFT_ON_HOST_UNPINNED] + far);
    tally->moved_in_files += lines * moved[HIFFT_IN_FILES];
    /* Rows stay with their owners, unless a line is gathered from several of them. */
    if (pass->axis == HIFFT_COLUMNS || spread_moves > pass->times)
        tally->exchanged += lines * moved[HIFFT_ON_RANKS];
    tally->far_line_bytes[pass->axis] =
        fmax(tally->far_line_bytes[pass->axis],
             far / pass->times * (double)cgh_value_bytes(outline->setting.precision));
    if (!pass->has_lone_lines)
        tally->longest[pass->axis] = cgh_max(tally->longest[pass->axis], pass->length);
    tally->most_lines[pass->axis] = cgh_max(tally->most_lines[pass->axis], pass->lines.count);
    tally->overlaps |= pass->overlaps;
}

cgh_tally cgh_tally_of(const cgh_program *outline, bool on_gpu) {
    cgh_tally tally = {.program_bytes = outline->bytes};
    for (const cgh_instruction *instruction = outline->instructions;
         instruction < outline->instructions + outline->instruction_count; instruction++)
        if (instruction->kind == CGH_PASS && instruction->pass.lines.count > 0)
            tally_pass(outline, &instruction->pass, on_gpu, &tally);
    return tally;
}

/* A round holds half the buffer, and a request is its rows' share of one panel. */
static double disk_rate(const cgh_tally *tally, const cgh_plan *plan) {
    if (plan->file_buffer_bytes == 0)
        return DISK;
    const double round_rows =
        (double)plan->file_buffer_bytes / 2 / tally->far_line_bytes[HIFFT_ROWS];
    const int64_t columns = cgh_min(plan->panel_columns, plan->setting.matrices[CGH_FIELD].width);
    return DISK + DISK_REQUEST / (round_rows * (double)columns);
}

static double in_seconds(double nanoseconds, const cgh_plan *plan) {
    return nanoseconds * 1e-9 * (plan->setting.precision == HIFFT_DOUBLE ? 2 : 1);
}

double cgh_working_seconds(const cgh_tally *tally, const cgh_plan *plan,
                           const cgh_machine *machine) {
    /* Strips of a few columns use only some of each cache line. */
    const double strips = plan->cpu_lines < 8 ? 4 / (double)plan->cpu_lines + 0.5 : 1;
    const double near =
        plan->device == CGH_CPU
            ? (tally->computing + tally->moved_on_host * ONE_CORE.move * strips) / machine->threads
            : tally->computing + tally->moved_on_gpu * GPU.move + tally->moved_on_host * BUS;
    const double far =
        tally->exchanged * NETWORK + tally->moved_in_files * disk_rate(tally, plan) /
                                         (double)cgh_max(machine->scratch_folders, 1);
    return in_seconds(near + far, plan);
}

double cgh_plan_seconds(const cgh_tally *tally, const cgh_plan *plan, const cgh_machine *machine) {
    double making = 0;
    for (const cgh_matrix *matrix = plan->setting.matrices;
         matrix < plan->setting.matrices + CGH_MOST_MATRICES; matrix++) {
        const double rate = matrix->place == HIFFT_ON_RANKS  ? 0
                            : plan->device == CGH_CPU        ? ONE_CORE.allocate / machine->threads
                            : matrix->place == HIFFT_ON_HOST ? PINNING
                            : matrix->place == HIFFT_ON_HOST_UNPINNED ? BOUNCING
                                                                      : GPU.allocate;
        making += (double)matrix->width * (double)matrix->height * rate;
    }
    return cgh_working_seconds(tally, plan, machine) + in_seconds(making, plan);
}

double cgh_line_work(const cgh_program *program, const cgh_pass *pass) {
    double work = 0;
    for (int i = 0; i < pass->action_count; i++) {
        const cgh_action *action = &program->actions[pass->first_action + i];
        work += cgh_is_move(action) ? (double)action->window.count * ONE_CORE.move
                                    : computing_time(program, pass, action, false);
    }
    return pass->overlaps ? 2 * work : work;
}

// NOLINTNEXTLINE(misc-no-recursion): repeats nest a few deep
double cgh_program_work(const cgh_program *program) {
    double work = 0;
    for (int i = 0; i < program->instruction_count; i++) {
        const cgh_instruction *instruction = &program->instructions[i];
        if (instruction->kind == CGH_PASS)
            work +=
                (double)instruction->pass.lines.count * cgh_line_work(program, &instruction->pass);
        else if (instruction->kind >= CGH_LAPS)
            work += (double)instruction->repeat.count * cgh_program_work(instruction->repeat.body);
    }
    return work;
}
