/* The plain 2D transform, as passes. */
#include <stdlib.h>

#include "engine.h"
#include "gpu.h"
#include "matrix.h"
#include "pass.h"

enum {
    CPU_ROW_BLOCK_BYTES = 128 << 10, /* stays in a core's own cache between FFT and store */
    CPU_STRIP_BYTES = 128,           /* of each row, in a strip of columns */
    CORE_CACHE_BYTES = 512 << 10,
    CPU_BUFFER_BYTES = 1 << 20, /* a buffer this small is never worth shrinking */
    /* Fused kernels save the transposes of columns. On plain rows, cuFFT is as fast. */
    SMALLEST_FUSED_BYTES = 8 << 20,
    WHOLE_BLOCKS_BYTES = 1 << 30 /* GPU memory to leave for buffers beside a whole matrix */
};

struct hifft_plan {
    hifft_matrix *gpu_copy;
    hifft_pass *rows;
    hifft_pass *columns;  /* NULL for the overlapped method */
    hifft_pass *download; /* of the GPU's copy */
};

static hifft_method best_method(const hifft_matrix *matrix) {
    const hifft_engine *engine = matrix->engine;
    if (hifft_is_far(matrix))
        return HIFFT_STRIPS;
    /* Strips sweep the matrix half as often, which wins while a strip stays in a core's cache. */
    const bool long_strips = matrix->height * CPU_STRIP_BYTES > CORE_CACHE_BYTES;
    if (!engine->gpu)
        return matrix->width == matrix->height && long_strips ? HIFFT_OVERLAP : HIFFT_STRIPS;
    /* A GPU transposes for free what it has to copy anyway. */
    const bool fits = matrix->bytes + WHOLE_BLOCKS_BYTES <= hifft_gpu_unused(engine->gpu);
    return matrix->place == HIFFT_ON_HOST && fits ? HIFFT_WHOLE : HIFFT_STRIPS;
}

static int64_t cpu_lines(const hifft_matrix *matrix, hifft_axis axis) {
    const int64_t value_bytes = hifft_value_bytes(matrix->precision);
    if (axis == HIFFT_ROWS)
        return hifft_max(1, CPU_ROW_BLOCK_BYTES / (matrix->width * value_bytes));
    /* All workers' buffers together stay under 1/32 of a large matrix. */
    const int64_t share = matrix->bytes / 32 / matrix->engine->info.threads;
    const int64_t affordable = hifft_max(share, CPU_BUFFER_BYTES) / (matrix->height * value_bytes);
    return hifft_max(1, hifft_min(CPU_STRIP_BYTES / value_bytes, affordable));
}

/* With no `direction` the pass only copies. */
static hifft_status make_pass(hifft_matrix *from, hifft_matrix *to, hifft_axis axis,
                              const hifft_direction *direction, hifft_pass **pass,
                              hifft_error *error) {
    const int64_t length = axis == HIFFT_ROWS ? from->width : from->height;
    const hifft_pass_options options = {.struct_size = sizeof options,
                                        .precision = from->precision,
                                        .length = length,
                                        .line_count = from->width * from->height / length,
                                        .cpu_lines = cpu_lines(from, axis),
                                        .fuses = from->engine->keeps_kernels &&
                                                 axis == HIFFT_COLUMNS &&
                                                 from->bytes >= SMALLEST_FUSED_BYTES};
    HIFFT_TRY(hifft_pass_create(from->engine, &options, pass, error));
    hifft_pass_load(*pass, HIFFT_MAIN,
                    (hifft_window){.matrix = from, .axis = axis, .count = length});
    if (direction)
        hifft_pass_fft(*pass, HIFFT_MAIN, *direction);
    hifft_pass_store(*pass, HIFFT_MAIN,
                     (hifft_window){.matrix = to, .axis = axis, .count = length});
    return hifft_pass_prepare(*pass, error);
}

static hifft_status make_passes(hifft_plan *plan, hifft_matrix *matrix, hifft_direction direction,
                                hifft_method method, hifft_error *error) {
    if (method == HIFFT_OVERLAP) {
        if (matrix->width != matrix->height || matrix->place != HIFFT_ON_HOST)
            return hifft_fail(error, HIFFT_INVALID,
                              "the overlapped method needs a square matrix in host memory");
        return make_pass(matrix, matrix, HIFFT_ROWS, &direction, &plan->rows, error);
    }
    if (method == HIFFT_WHOLE && matrix->own)
        return hifft_fail(error, HIFFT_INVALID, "a spread matrix goes by strips");
    if (method == HIFFT_WHOLE)
        HIFFT_TRY(hifft_matrix_create(matrix->engine, matrix->precision, matrix->width,
                                      matrix->height, HIFFT_ON_GPU, &plan->gpu_copy, error));
    hifft_matrix *between = plan->gpu_copy ? plan->gpu_copy : matrix;
    HIFFT_TRY(make_pass(matrix, between, HIFFT_ROWS, &direction, &plan->rows, error));
    HIFFT_TRY(make_pass(between, between, HIFFT_COLUMNS, &direction, &plan->columns, error));
    /* Strips would cross the bus at half the speed of rows, so this takes a pass of its own. */
    return plan->gpu_copy ? make_pass(between, matrix, HIFFT_ROWS, NULL, &plan->download, error)
                          : HIFFT_OK;
}

hifft_status hifft_plan_create(hifft_matrix *matrix, hifft_direction direction, hifft_method method,
                               hifft_plan **plan, hifft_error *error) {
    HIFFT_NEEDS(plan, error);
    *plan = NULL;
    if (!matrix || (unsigned)method > HIFFT_WHOLE)
        return hifft_fail(error, HIFFT_INVALID, "expected a matrix and a known method");
    hifft_plan *made = calloc(1, sizeof *made);
    if (!made)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a plan");
    const hifft_status status = make_passes(
        made, matrix, direction, method == HIFFT_BEST ? best_method(matrix) : method, error);
    if (status == HIFFT_OK)
        *plan = made;
    else
        hifft_plan_destroy(made);
    return status;
}

hifft_status hifft_plan_execute(hifft_plan *plan, hifft_error *error) {
    HIFFT_NEEDS(plan, error);
    if (!plan->columns)
        return hifft_pass_run_overlapped(plan->rows, NULL, NULL, error);
    HIFFT_TRY(hifft_pass_run(plan->rows, NULL, NULL, error));
    HIFFT_TRY(hifft_pass_run(plan->columns, NULL, NULL, error));
    return plan->download ? hifft_pass_run(plan->download, NULL, NULL, error) : HIFFT_OK;
}

void hifft_plan_destroy(hifft_plan *plan) {
    if (!plan)
        return;
    hifft_pass_destroy(plan->rows);
    hifft_pass_destroy(plan->columns);
    hifft_pass_destroy(plan->download);
    hifft_matrix_destroy(plan->gpu_copy);
    free(plan);
}
