#include "zero_order.h"

#include <stdlib.h>

#include "ops/far_ops.h"

cgh_status cgh_zero_order_begin(cgh_solver *solver, cgh_needs *needs) {
    const size_t rows = (size_t)solver->scene->size[CGH_Y];
    if (!solver->scene->far.present)
        return CGH_OK;
    needs->held_bytes += (double)(rows * sizeof *solver->row_sums);
    solver->row_sums = calloc(rows, sizeof *solver->row_sums);
    return solver->row_sums ? CGH_OK : cgh_out_of_memory(solver->caller->error);
}

static int keep_sums(void *context, int64_t first_row, int64_t count, void *rows, int64_t stride) {
    const cgh_solver *solver = context;
    for (int64_t row = 0; row < count; row++)
        for (int part = 0; part < 2; part++)
            solver->row_sums[first_row + row][part] =
                cgh_sample_at(cgh_real_sample(solver->scene), (char *)rows + row * stride, part);
    return 0;
}

static cgh_status record(void *context, int64_t colour, const cgh_runtime *runtime) {
    const cgh_solver *solver = context;
    double sum[2] = {0};
    for (int64_t row = 0; row < solver->scene->size[CGH_Y]; row++)
        for (int part = 0; part < 2; part++)
            sum[part] += solver->row_sums[row][part] / solver->encoder->beam.total;
    json_t *facts = json_array_get(json_object_get(solver->report, "results"), (size_t)colour);
    const double share = json_number_value(json_object_get(facts, "zero_order")) +
                         (sum[0] * sum[0] + sum[1] * sum[1]) / solver->scene->subframes;
    return json_object_set_new(facts, "zero_order", json_real(share))
               ? cgh_out_of_memory(runtime->caller->error)
               : CGH_OK;
}

void cgh_add_zero_order(cgh_program *program, cgh_solver *solver, int colour) {
    const cgh_scene *scene = solver->scene;
    if (!solver->row_sums)
        return;
    const float dark = scene->encoding == CGH_BINARY ? 0 : -1;
    cgh_sum_args *args = cgh_add_apply(program, &cgh_sum_op, (double)scene->size[CGH_X]);
    if (args)
        *args =
            (cgh_sum_args){cgh_beam_args_of(&solver->encoder->beam), cgh_is_real(scene->encoding),
                           scene->inverts ? dark : 1, scene->inverts ? 1 : dark};
    cgh_add_io(program, CGH_EMIT, HIFFT_SECOND, cgh_value_bytes(scene->precision), keep_sums,
               solver);
    cgh_add_call(program, CGH_STEP_ENCODE, record, solver, colour);
}
