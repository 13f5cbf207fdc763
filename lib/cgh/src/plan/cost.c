#include "cost.h"

/* Nanoseconds for one single-precision value, from the profiles in docs/performance.md.
 * Double precision counts twice. */
typedef struct rates {
    double source, point, fft, long_fft, move, transfer, encode, allocate;
    double pass; /* for a whole pass, whatever its size */
} rates;

static const rates ONE_CORE = {.source = 1.5,
                               .point = 2,
                               .fft = 2.2,
                               .long_fft = 4,
                               .move = 1,
                               .transfer = 1.2,
                               .encode = 2,
                               .allocate = 1,
                               .pass = 2e4};
static const rates GPU = {.source = 0.0012,
                          .point = 0.003,
                          .fft = 0.0065,
                          .long_fft = 0.0125,
                          .move = 0.006,
                          .transfer = 0.008,
                          .encode = 0.01,
                          .allocate = 0.005,
                          .pass = 2e5};
static const double BUS = 0.16, PINNING = 0.65, STAGING = 0.3;
/* Assumed: a disk moves 1 GB/s and takes 20 us for each request, and a network moves 4 GB/s. */
static const double DISK = 8, DISK_REQUEST = 2e4, NETWORK = 2;

/* Longer lines no longer fit a core's cache, or one cuFFT kernel. */
enum { LONG_LINE_BYTES = 200 << 10 };

static double fft_rate(const rates *rate, const cgh_problem *problem, int64_t length) {
    return length * cgh_value_bytes(problem->precision) > LONG_LINE_BYTES ? rate->long_fft
                                                                          : rate->fft;
}

static double move_rate(const rates *rate, const cgh_plan *plan, hifft_place place) {
    if (plan->device != CGH_CPU)
        return place == HIFFT_ON_GPU ? rate->move : BUS;
    /* Strips of a few columns use a part of each cache line. */
    return rate->move * (plan->cpu_lines < 8 ? 4 / (double)plan->cpu_lines + 0.5 : 1);
}

static double stepwise_work(const cgh_problem *problem, const cgh_plan *plan, const rates *rate) {
    const double values = (double)problem->grid[CGH_X] * (double)problem->grid[CGH_Y];
    const double each = 4 * fft_rate(rate, problem, problem->grid[CGH_X]) + rate->source +
                        rate->transfer + 6 * move_rate(rate, plan, plan->field_place);
    const double rounds =
        problem->optimizes ? problem->own_transforms / 2 : problem->source_count + 1;
    return values * (each * rounds + rate->encode) / plan->ranks;
}

static double fused_work(const cgh_problem *problem, const cgh_plan *plan, const rates *rate) {
    const double width = (double)problem->grid[CGH_X], height = (double)problem->grid[CGH_Y];
    const double columns = (double)problem->lit_columns, parts = plan->fold * plan->splits;
    const double slab_move = move_rate(rate, plan, plan->slab_place);
    const double field_move = move_rate(rate, plan, plan->field_place);
    const double column_fft = fft_rate(rate, problem, problem->grid[CGH_Y]);
    const double groups = (double)cgh_divide_up(problem->source_count, plan->group);

    /* Between its first and last group, a sum in the workers' own memory is added to where it lies.
     */
    const double sum_moves = 2 * (slab_move == BUS ? groups - 1 : groups > 1);
    const double rows = problem->source_pixels * parts * rate->source * (1 + plan->spills) +
                        problem->source_rows * width * plan->splits *
                            fft_rate(rate, problem, problem->grid[CGH_X] / plan->fold);
    const double sums = columns * (2 * problem->source_rows * slab_move +
                                   height * problem->source_count * (column_fft + rate->transfer) +
                                   height * (sum_moves * slab_move + column_fft));
    const double last =
        (double)problem->output_rows *
        (2 * columns * field_move + width * (fft_rate(rate, problem, problem->grid[CGH_X]) +
                                             rate->encode + (plan->fold > 1 ? rate->move : 0)));
    const double passes = parts * (problem->source_count + groups) * rate->pass;
    return plan->bands * (rows + sums + passes) * plan->own_parts / parts + last / plan->ranks;
}

/* Each value of a matrix in files is written once and read once, along the two axes. */
static double far_work(const cgh_problem *problem, const cgh_plan *plan, int disks) {
    const bool whole = cgh_needs_whole_grid(problem);
    const double value = (double)cgh_value_bytes(problem->precision);
    const double values =
        cgh_field_bytes(problem) / value * (whole ? 2 * problem->source_count : 1) +
        (!whole && plan->slab_place == HIFFT_IN_FILES
             ? problem->source_rows * (double)problem->lit_columns
             : 0);
    if (plan->field_place != HIFFT_IN_FILES)
        return plan->ranks > 1 ? values * NETWORK / plan->ranks : 0;
    const double round_rows =
        (double)plan->file_buffer_bytes / 2 / value / (double)plan->run_columns / plan->fold;
    const double request = round_rows * (double)cgh_min(plan->panel_columns, plan->part_columns);
    return values * (2 * DISK + DISK_REQUEST / request) / (double)cgh_max(disks, 1);
}

double cgh_plan_seconds(const cgh_problem *problem, const cgh_plan *plan,
                        const cgh_machine *machine) {
    const bool on_cpu = plan->device == CGH_CPU;
    const rates *rate = on_cpu ? &ONE_CORE : &GPU;
    double work = cgh_needs_whole_grid(problem) ? stepwise_work(problem, plan, rate)
                                                : fused_work(problem, plan, rate);
    work += problem->point_pixels * plan->own_parts * plan->bands * rate->point;
    work += far_work(problem, plan, machine->scratch_folders) * (on_cpu ? machine->threads : 1);
    work *= (double)cgh_max(problem->colours, 1);
    for (int matrix = 0; matrix < CGH_MATRIX_COUNT; matrix++) {
        int64_t size[2];
        cgh_plan_matrix(problem, plan, matrix, size);
        const bool beside_gpu = !on_cpu && cgh_plan_place(plan, matrix) == HIFFT_ON_HOST;
        const double on_host = cgh_plan_is_unpinned(plan, matrix) ? STAGING : PINNING;
        work += (double)size[CGH_X] * (double)size[CGH_Y] * (beside_gpu ? on_host : rate->allocate);
    }
    const double seconds = work * 1e-9 * (problem->precision == HIFFT_DOUBLE ? 2 : 1);
    return on_cpu ? seconds / machine->threads : seconds;
}
