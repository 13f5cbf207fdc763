#include "demand.h"

/* A patch is this many cells on a side, and a cell at least this many fine samples. */
enum { PATCH_CELLS = 3, SMALLEST_CELL = 8 };

int64_t cgh_most_demand_cells(const cgh_targets *targets) {
    const cgh_span *picture = targets->picture[true];
    return cgh_divide_up(picture[CGH_X].count, SMALLEST_CELL) *
           cgh_divide_up(picture[CGH_Y].count, SMALLEST_CELL);
}

/* A patch has the area of the disc that a pixel lights at the average focus. */
static cgh_status lay_out_cells(void *state, int64_t colour, const cgh_runtime *runtime) {
    (void)runtime;
    cgh_demand *demand = state;
    const cgh_targets *targets = demand->targets;
    const cgh_scene *scene = targets->scene;
    double distance = 0;
    for (int focus = 0; focus < targets->stack.focus_count; focus++)
        distance += fabs(targets->stack.focuses[focus]) / targets->stack.focus_count;
    const double radius = cgh_blur_radius(&targets->stack, scene->wavelength[colour], distance),
                 sample = sqrt(scene->pitch[CGH_X] * scene->pitch[CGH_Y]) / 2;
    demand->side = (int64_t)cgh_clamp(sqrt(M_PI) * radius / sample / PATCH_CELLS, SMALLEST_CELL,
                                      CGH_LONGEST_SIDE);
    demand->across = cgh_divide_up(targets->picture[true][CGH_X].count, demand->side);
    demand->down = cgh_divide_up(targets->picture[true][CGH_Y].count, demand->side);
    for (int64_t i = 0; i < demand->across * demand->down; i++)
        demand->cells[i] = 0;
    return CGH_OK;
}

static int fill_cells(void *state, int64_t first_row, int64_t count, void *rows, int64_t stride) {
    const cgh_demand *demand = state;
    const cgh_span *picture = demand->targets->picture[true];
    const cgh_sample real = cgh_real_sample(demand->targets->scene);
    for (int64_t row = 0; row < count; row++) {
        double *cell = demand->cells +
                       (first_row + row - picture[CGH_Y].first) / demand->side * demand->across;
        for (int64_t left = picture[CGH_X].first; left < cgh_end(picture[CGH_X]);
             left += demand->side) {
            double sum = 0;
            for (int64_t x = left; x < cgh_min(left + demand->side, cgh_end(picture[CGH_X])); x++) {
                const double wanted = cgh_sample_at(real, (char *)rows + row * stride, 2 * x);
                sum += wanted * wanted;
            }
            *cell++ += sum / demand->aim->focus_count;
        }
    }
    return 0;
}

static cgh_status sum_cells(void *state, int64_t colour, const cgh_runtime *runtime) {
    (void)colour, (void)runtime;
    const cgh_demand *demand = state;
    double total = 0, most = 0;
    for (int64_t top = 0; top < demand->down; top++) {
        for (int64_t left = 0; left < demand->across; left++) {
            double patch = 0;
            for (int64_t y = top; y < cgh_min(top + PATCH_CELLS, demand->down); y++)
                for (int64_t x = left; x < cgh_min(left + PATCH_CELLS, demand->across); x++)
                    patch += demand->cells[y * demand->across + x];
            total += demand->cells[top * demand->across + left];
            most = fmax(most, patch);
        }
    }
    /* A patch gets no light from beyond the hologram. */
    double area = 1;
    for (int axis = 0; axis < 2; axis++)
        area *= (double)cgh_min(PATCH_CELLS * demand->side, 2 * demand->targets->scene->size[axis]);
    demand->aim->energy = total / 4;
    demand->aim->densest = most / area;
    return CGH_OK;
}

void cgh_add_demand(cgh_program *program, cgh_demand *demand, int colour) {
    const cgh_targets *targets = demand->targets;
    const int count = targets->stack.focus_count;
    cgh_add_call(program, CGH_STEP_SOURCE, lay_out_cells, demand, colour);
    for (int focus = 0; focus < count; focus = cgh_next_item(program, focus, count)) {
        const cgh_window rows = cgh_target_rows(targets, true, focus);
        cgh_begin_rows(program, targets->picture[true][CGH_Y], rows.count);
        cgh_charge_to(program, CGH_STEP_SOURCE);
        cgh_add_load(program, HIFFT_MAIN, rows);
        cgh_add_io(program, CGH_EMIT_IN_ORDER, HIFFT_MAIN,
                   rows.count * cgh_value_bytes(targets->scene->precision), fill_cells, demand);
    }
    cgh_add_call(program, CGH_STEP_SOURCE, sum_cells, demand, colour);
}
