#include "zero_order.h"

#include <stdlib.h>

cgh_status cgh_zero_order_begin(cgh_solver *solver, cgh_needs *needs) {
    const size_t rows = (size_t)solver->scene->size[CGH_Y];
    if (!solver->scene->far.present)
        return CGH_OK;
    needs->held_bytes += (double)(rows * sizeof *solver->row_sums);
    solver->row_sums = calloc(rows, sizeof *solver->row_sums);
    return solver->row_sums ? CGH_OK : cgh_out_of_memory(solver->caller->error);
}

static int sum_rows(void *context, int64_t first_row, int64_t count, void *rows, int64_t stride) {
    const cgh_solver *solver = context;
    const cgh_scene *scene = solver->scene;
    const cgh_sample real = cgh_real_sample(scene);
    const double dark = scene->encoding == CGH_BINARY ? 0 : -1;
    for (int64_t row = first_row; row < first_row + count; row++) {
        const char *light = (char *)rows + (row - first_row) * stride;
        double re = 0, im = 0;
        for (int64_t x = 0; x < scene->size[CGH_X]; x++) {
            const double beam = cgh_beam_at(&solver->encoder->beam, row, x),
                         part = cgh_sample_at(real, light, 2 * x);
            re += beam * (!cgh_is_real(scene->encoding)  ? part
                          : (part > 0) != scene->inverts ? 1
                                                         : dark);
            im += cgh_is_real(scene->encoding) ? 0 : beam * cgh_sample_at(real, light, 2 * x + 1);
        }
        solver->row_sums[row][0] = re;
        solver->row_sums[row][1] = im;
    }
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
    cgh_add_io(program, CGH_EMIT, HIFFT_MAIN,
               scene->size[CGH_X] * cgh_value_bytes(scene->precision), sum_rows, solver);
    cgh_add_call(program, CGH_STEP_ENCODE, record, solver, colour);
}
