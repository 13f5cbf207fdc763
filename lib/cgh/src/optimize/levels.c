#include "levels.h"

#include <math.h>
#include <stdlib.h>

enum { OFFSETS = CGH_LEVELS_MATRIX };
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
        any |= cgh_has_correction(scene, colour);
    return any;
}

void cgh_levels_count(const cgh_scene *scene, cgh_needs *needs) {
    const double table = cell_count(scene) * (double)cgh_value_bytes(scene->precision);
    needs->held_bytes += table + (double)(2 * sizeof(double) << scene->bits);
    needs->uploaded_bytes += table + 2 * CGH_GPU_PAGE_BYTES;
}

void cgh_levels_declare(const cgh_scene *scene, cgh_setting *setting) {
    if (has_correction(scene))
        setting->matrices[OFFSETS] = (cgh_matrix){scene->size[CGH_X], scene->size[CGH_Y],
                                                  setting->choice.field_place, setting->precision};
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
    /* `remainder` would take a tenth of a spot optimiser's update. */
    result.turns -= rint(result.turns);
    result.error = turns - result.turns - rint(turns - result.turns);
    result.is_out_of_reach =
        scene->slm.present && !modulator.lut && fabs(result.error) > modulator.range / count;
    return result;
}

cgh_status cgh_levels_prepare(cgh_levels *levels, const cgh_scene *scene,
                              const cgh_modulator *modulator, const cgh_runtime *runtime) {
    cgh_error *error = runtime->caller->error;
    const int32_t cells = levels->cells = cell_count(scene);
    if (!levels->table.on_host)
        CGH_TRY(
            cgh_mirror_allocate(&levels->table, cells * cgh_value_bytes(scene->precision), error));
    /* How far below and above itself each level is used. A modulator's are not evenly spaced. */
    double(*reach)[2] = calloc((size_t)1 << scene->bits, sizeof *reach);
    if (!reach)
        return cgh_out_of_memory(error);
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
    return cgh_mirror_upload(&levels->table, runtime);
}

static int fetch_offsets(void *context, int64_t first_row, int64_t count, void *rows,
                         int64_t stride) {
    const cgh_modulator *modulator = context;
    const cgh_scene *scene = modulator->scene;
    const int64_t width = scene->size[CGH_X];
    cgh_modulator plain = *modulator;
    plain.correction = NULL;
    const double uncorrected = cgh_modulator_turns(&plain, 0, 0);
    for (int64_t row = 0; row < count; row++) {
        const int64_t start = cgh_flipped(scene, CGH_Y, first_row + row) * width;
        for (int64_t x = 0; x < width; x++)
            cgh_set_pair(scene->precision, (char *)rows + row * stride, x,
                         cgh_modulator_turns(modulator, 0, start + cgh_flipped(scene, CGH_X, x)) -
                             uncorrected,
                         0);
    }
    return 0;
}

void cgh_add_offset_table(cgh_program *program, const cgh_modulator *modulator) {
    const cgh_matrix offsets = program->setting.matrices[OFFSETS];
    if (offsets.height == 0)
        return;
    cgh_begin_rows(program, (cgh_span){0, offsets.height}, offsets.width);
    cgh_charge_to(program, CGH_STEP_START);
    cgh_add_io(program, CGH_FETCH, HIFFT_MAIN, offsets.width * cgh_value_bytes(offsets.precision),
               fetch_offsets, (void *)modulator);
    cgh_add_store(program, HIFFT_MAIN, (cgh_window){OFFSETS, HIFFT_ROWS, .count = offsets.width});
}

void cgh_add_offsets(cgh_program *program, int sign) {
    const cgh_matrix offsets = program->setting.matrices[OFFSETS];
    if (offsets.height == 0)
        return;
    cgh_add_load(program, HIFFT_SECOND, (cgh_window){OFFSETS, HIFFT_ROWS, .count = offsets.width});
    cgh_add_rotation(program, offsets.width, sign);
}
