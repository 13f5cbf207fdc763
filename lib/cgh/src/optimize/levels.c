#include "levels.h"

#include <math.h>
#include <stdlib.h>

enum { CELLS_A_LEVEL = 16, FEWEST_CELLS = 1 << 12, MOST_CELLS = 1 << 16 };

static int32_t cell_count(const cgh_scene *scene) {
    /* A look-up table can have far more steps than levels. */
    return scene->slm.present
               ? MOST_CELLS
               : (int32_t)cgh_clamp(CELLS_A_LEVEL << scene->bits, FEWEST_CELLS, MOST_CELLS);
}

static bool has_correction(const cgh_scene *scene) {
    bool any = false;
    for (int colour = 0; colour < scene->colours; colour++)
        any |= scene->slm.correction[colour].name != NULL;
    return any;
}

void cgh_levels_count(const cgh_scene *scene, cgh_problem *problem) {
    const double pair = (double)cgh_value_bytes(scene->precision), table = cell_count(scene) * pair;
    problem->held_bytes += table + (double)(2 * sizeof(double) << scene->bits);
    problem->uploaded_bytes += table + 2 * CGH_GPU_PAGE_BYTES;
    if (has_correction(scene))
        problem->own_bytes += (double)scene->size[CGH_X] * (double)scene->size[CGH_Y] * pair;
}

typedef struct rounding {
    int32_t level;
    double turns, error;
    bool is_out_of_reach;
} rounding;

/* As the encoder does it, before any correction. */
static rounding round_phase(const cgh_scene *scene, cgh_modulator modulator, double turns) {
    const int32_t count = 1 << scene->bits;
    rounding result = {.level = (int32_t)(turns * count + 0.5) % count};
    result.turns = (double)result.level / count;
    if (scene->slm.present) {
        modulator.correction = NULL;
        result.level = cgh_modulator_level(&modulator, turns, 0);
        result.turns = cgh_modulator_turns(&modulator, result.level, 0);
    }
    result.turns = remainder(result.turns, 1);
    result.error = remainder(turns - result.turns, 1);
    result.is_out_of_reach =
        scene->slm.present && !modulator.lut && fabs(result.error) > modulator.range / count;
    return result;
}

static cgh_status fill_table(cgh_levels *levels, const cgh_job *job, const cgh_scene *scene,
                             const cgh_modulator *modulator) {
    const int32_t cells = levels->cells = cell_count(scene);
    CGH_TRY(cgh_mirror_allocate(job, &levels->table, cells * cgh_value_bytes(scene->precision)));
    /* Below and above each level, since a modulator's are not evenly spaced. */
    double(*reach)[2] = calloc((size_t)1 << scene->bits, sizeof *reach);
    if (!reach)
        return cgh_out_of_memory(job->error);
    levels->has_gap = false;
    levels->noise = 0;
    for (int32_t cell = 0; cell < cells; cell++) {
        const rounding own = round_phase(scene, *modulator, (double)cell / cells);
        levels->has_gap |= own.is_out_of_reach;
        if (own.is_out_of_reach)
            continue;
        levels->noise += own.error * own.error / cells;
        double *side = &reach[own.level][own.error > 0];
        *side = fmax(*side, fabs(own.error));
    }
    for (int32_t cell = 0; cell < cells; cell++) {
        const rounding own = round_phase(scene, *modulator, (double)cell / cells);
        cgh_set_pair(scene->precision, levels->table.on_host, cell, own.turns,
                     (own.is_out_of_reach ? -1 : 1) *
                         (reach[own.level][own.error > 0] + 0.5 / cells));
    }
    free(reach);
    return cgh_mirror_upload(job, &levels->table);
}

static int fetch_offsets(void *context, int64_t first_row, int64_t count, void *rows,
                         int64_t pitch) {
    const cgh_modulator *modulator = context;
    const cgh_scene *scene = modulator->scene;
    const int64_t width = scene->size[CGH_X];
    cgh_modulator plain = *modulator;
    plain.correction = NULL;
    const double uncorrected = cgh_modulator_turns(&plain, 0, 0);
    for (int64_t row = 0; row < count; row++) {
        const int64_t start = cgh_flipped(scene, CGH_Y, first_row + row) * width;
        for (int64_t x = 0; x < width; x++)
            cgh_set_pair(scene->precision, (char *)rows + row * pitch, x,
                         cgh_modulator_turns(modulator, 0, start + cgh_flipped(scene, CGH_X, x)) -
                             uncorrected,
                         0);
    }
    return 0;
}

static hifft_window offset_rows(const cgh_levels *levels, const cgh_job *job) {
    return (hifft_window){
        .matrix = levels->offsets, .axis = HIFFT_ROWS, .count = job->geometry.size[CGH_X]};
}

cgh_status cgh_levels_prepare(cgh_levels *levels, cgh_job *job, const cgh_scene *scene,
                              const cgh_modulator *modulator) {
    CGH_TRY(fill_table(levels, job, scene, modulator));
    if (!has_correction(scene))
        return CGH_OK;
    const int64_t *size = scene->size;
    CGH_TRY(cgh_ensure_matrix(job, scene->precision, size[CGH_X], size[CGH_Y],
                              job->plan.field_place, &levels->offsets));
    cgh_pass pass;
    CGH_TRY(cgh_pass_begin(job, (cgh_span){0, size[CGH_Y]}, size[CGH_X], &pass));
    hifft_pass_fetch(pass.steps, HIFFT_MAIN, size[CGH_X] * cgh_value_bytes(scene->precision),
                     fetch_offsets, (void *)modulator);
    hifft_pass_store(pass.steps, HIFFT_MAIN, offset_rows(levels, job));
    return cgh_pass_run(&pass);
}

void cgh_levels_offset(const cgh_levels *levels, cgh_pass *pass, int sign) {
    if (!levels->offsets)
        return;
    const cgh_rotate_args step = {(int32_t)pass->job->geometry.size[CGH_X], sign};
    hifft_pass_load(pass->steps, HIFFT_SECOND, offset_rows(levels, pass->job));
    cgh_pass_apply(pass, &cgh_rotate_op, &step);
}

void cgh_levels_free(cgh_levels *levels, const cgh_job *job) {
    cgh_mirror_free(job, &levels->table);
    hifft_matrix_destroy(levels->offsets);
}
