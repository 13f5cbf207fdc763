#include "cost.h"

#include <math.h>

/* Nanoseconds for one single-precision value, from the profiles in docs/performance.md. Double
 * precision counts twice. Each op carries its own. */
typedef struct rates {
    double fft, long_fft, move, allocate;
    double pass;        /* for a whole pass, whatever its size */
    double longest_fft; /* in bytes: longer lines leave a core's cache, or take two kernels */
    double op_share;    /* of an op's time alone */
} rates;

static const rates ONE_CORE = {2.2, 4, .move = 1, .allocate = 3, .pass = 2e4, 200 << 10, 1};
/* These two are an H100's, and other GPUs' follow from how they compare with it. */
static const rates CUFFT = {0.0065,    0.0125, .move = 0.006, .allocate = 0.005, .pass = 2e5,
                            200 << 10, 1};
static const rates FUSED = {0.0015,   0.0048, .move = 0.0032, .allocate = 0.005, .pass = 1e4,
                            20 << 10, 0.4};
static const hifft_gpu_speed H100 = {.bandwidth = 3.35e12, .rate = 3.35e13, .double_rate = 1.67e13};
/* Cores that take cache lines from one another do no more than so many would alone. */
static const double CORES_ON_SHARED_LINES = 3;
/* The share of their time that passes take when they fill each other's gaps. */
static const double ABREAST = 0.8;
/* Between the host and the GPU: a crossing, and making a matrix that is pinned or is not. */
static const double BUS = 0.16, PINNING = 0.65, BOUNCING = 0.3;
/* Assumed: a disk moves 1 GB/s and takes 10 us for each request, and a network moves 4 GB/s. */
static const double DISK = 8, DISK_REQUEST = 1e4, NETWORK = 2;
/* The share of that time taken by scratch files that never leave the system's cache. */
static const double CACHED = 0.25;

static const rates *rates_of(const cgh_plan *plan, const cgh_pass *pass) {
    return plan->device == CGH_CPU                           ? &ONE_CORE
           : plan->fuses && hifft_length_fuses(pass->length) ? &FUSED
                                                             : &CUFFT;
}

/* For one line. An op that makes its values gains nothing from being fused. */
static double computing_time(const cgh_program *program, const cgh_pass *pass,
                             const cgh_action *action, const rates *rate) {
    if (action->kind == CGH_APPLY) {
        const hifft_op *op = action->apply.op;
        return action->apply.values *
               (rate == &ONE_CORE ? op->cpu_nanoseconds : op->gpu_nanoseconds) *
               (op->shape == HIFFT_GENERATE || op->shape == HIFFT_MIX || op->is_slow
                    ? 1
                    : rate->op_share);
    }
    const bool is_long =
        (double)(pass->length * cgh_value_bytes(program->setting.precision)) > rate->longest_fft;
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
static void tally_pass(const cgh_program *outline, const cgh_pass *pass, const cgh_plan *plan,
                       cgh_tally *tally) {
    const cgh_action *first = outline->actions + pass->first_action,
                     *last = first + pass->action_count - 1;
    const bool is_in_place = updates_in_place(pass, first, last);
    const bool on_gpu = plan->device != CGH_CPU;
    const rates *rate = rates_of(plan, pass);
    double applying = 0, transforming = 0, moved[HIFFT_ON_RANKS + 1] = {0}, spread_moves = 0;
    for (const cgh_action *action = first; action <= last; action++) {
        *(action->kind == CGH_FFT ? &transforming : &applying) +=
            action->times * computing_time(outline, pass, action, rate);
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
    tally->applying += lines * applying;
    tally->streaming += lines * (transforming + moved[HIFFT_ON_GPU] * rate->move);
    tally->starting += pass->times * rate->pass;
    tally->moved_on_host += lines * (moved[HIFFT_ON_HOST] + moved[HIFFT_ON_HOST_UNPINNED] + far);
    tally->moved_in_files += lines * moved[HIFFT_IN_FILES];
    if (moved[HIFFT_IN_FILES] > 0)
        tally->in_rounds[pass->axis] +=
            lines * (applying + transforming + (moved[HIFFT_ON_HOST] + far) * rate->move);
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

cgh_tally cgh_tally_of(const cgh_program *outline, const cgh_plan *plan) {
    cgh_tally tally = {.program_bytes = outline->bytes};
    for (const cgh_instruction *instruction = outline->instructions;
         instruction < outline->instructions + outline->instruction_count; instruction++)
        if (instruction->kind == CGH_PASS && instruction->pass.lines.count > 0)
            tally_pass(outline, &instruction->pass, plan, &tally);
    return tally;
}

/* A round holds half the buffer for files. */
static double round_lines(const cgh_tally *tally, const cgh_plan *plan, int axis) {
    return (double)plan->file_buffer_bytes / 2 / tally->far_line_bytes[axis];
}

/* What threads lose to rounds that have fewer blocks than there are threads. */
static double time_idle(const cgh_tally *tally, const cgh_plan *plan, double threads) {
    double idle = 0;
    for (int axis = 0; axis < 2 && plan->file_buffer_bytes > 0; axis++) {
        const double blocks = round_lines(tally, plan, axis) / (double)plan->cpu_lines;
        idle += tally->in_rounds[axis] * (threads / cgh_clamp(blocks, 1, threads) - 1);
    }
    return idle;
}

/* A request is a round's share of one panel. */
static double disk_rate(const cgh_tally *tally, const cgh_plan *plan) {
    if (plan->file_buffer_bytes == 0)
        return DISK;
    const int64_t columns = cgh_min(plan->panel_columns, plan->setting.matrices[CGH_FIELD].width);
    return DISK + DISK_REQUEST / (round_lines(tally, plan, HIFFT_ROWS) * (double)columns);
}

/* A job that keeps its progress waits for the disk, however much memory is spare. */
static double time_in_files(const cgh_tally *tally, const cgh_plan *plan,
                            const cgh_machine *machine) {
    const double share = 1 / (double)cgh_max(machine->scratch_folders, 1);
    const bool is_cached =
        !plan->setting.choice.keeps_progress && plan->scratch_bytes <= machine->cache_room;
    return tally->moved_in_files * disk_rate(tally, plan) * fmin(share, is_cached ? CACHED : 1);
}

static double in_seconds(double nanoseconds, const cgh_plan *plan) {
    return nanoseconds * 1e-9 * (plan->setting.precision == HIFFT_DOUBLE ? 2 : 1);
}

/* Ops are bound by instructions. So are transforms in doubles, on a GPU that is slow at those. */
static double time_on_gpu(const cgh_tally *tally, const cgh_plan *plan,
                          const hifft_gpu_speed *own) {
    const hifft_gpu_speed *speed = own->bandwidth > 0 && own->rate > 0 ? own : &H100;
    const double computing = plan->setting.precision == HIFFT_DOUBLE
                                 ? H100.double_rate / speed->double_rate
                                 : H100.rate / speed->rate;
    return (plan->setting.choice.is_abreast ? ABREAST : 1) *
           (tally->starting + tally->applying * computing +
            tally->streaming * fmax(H100.bandwidth / speed->bandwidth, computing / 3));
}

double cgh_working_seconds(const cgh_tally *tally, const cgh_plan *plan,
                           const cgh_machine *machine) {
    /* Strips of a few columns use only some of each cache line, and other cores want the rest. */
    const double waste = plan->cpu_lines < 8 ? 4 / (double)plan->cpu_lines - 0.5 : 0;
    const double strips = 1 + waste * fmax(machine->threads / CORES_ON_SHARED_LINES, 1);
    const double near =
        plan->device == CGH_CPU
            ? (tally->applying + tally->streaming + tally->starting +
               tally->moved_on_host * ONE_CORE.move * strips +
               time_idle(tally, plan, machine->threads)) /
                  machine->threads
            : time_on_gpu(tally, plan, &machine->gpu_speed) + tally->moved_on_host * BUS;
    const double far = tally->exchanged * NETWORK + time_in_files(tally, plan, machine);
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
                                                                      : CUFFT.allocate;
        making += (double)matrix->width * (double)matrix->height * rate;
    }
    return cgh_working_seconds(tally, plan, machine) + in_seconds(making, plan);
}

double cgh_line_work(const cgh_program *program, const cgh_pass *pass) {
    double work = 0;
    for (int i = 0; i < pass->action_count; i++) {
        const cgh_action *action = &program->actions[pass->first_action + i];
        work += cgh_is_move(action) ? (double)action->window.count * ONE_CORE.move
                                    : computing_time(program, pass, action, &ONE_CORE);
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
