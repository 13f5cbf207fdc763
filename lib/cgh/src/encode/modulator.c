#include "modulator.h"

#include <math.h>
#include <stdlib.h>

#include "packing.h"

static double fraction(double turns) {
    const double rest = turns - (double)(int64_t)turns;
    return rest < 0 ? rest + 1 : rest;
}

static double correction_at(const cgh_modulator *modulator, int64_t pixel) {
    return modulator->correction ? modulator->correction[pixel] / (double)CGH_CORRECTION_STEPS : 0;
}

int32_t cgh_modulator_level(const cgh_modulator *modulator, double turns, int64_t pixel) {
    const double wanted = fraction((modulator->scene->slm.conjugate ? -turns : turns) +
                                   correction_at(modulator, pixel));
    if (modulator->lut)
        return modulator
            ->lut[(int32_t)(wanted * modulator->lut_count + 0.5) % modulator->lut_count];
    const int32_t level = (int32_t)(wanted / modulator->range * modulator->levels + 0.5),
                  top = modulator->levels - 1;
    /* Out of reach, it takes the nearer way round the circle. */
    return level <= top ? level : wanted - modulator->level_turns[top] < 1 - wanted ? top : 0;
}

double cgh_modulator_turns(const cgh_modulator *modulator, int32_t level, int64_t pixel) {
    const double turns = modulator->level_turns[level] - correction_at(modulator, pixel);
    return modulator->scene->slm.conjugate ? -turns : turns;
}

double cgh_modulator_bytes(const cgh_scene *scene) {
    enum { CORRECTION_BYTES = 32, TABLE_BYTES = 4 << 20 };
    const double pixels = (double)scene->size[CGH_X] * (double)scene->size[CGH_Y];
    double bytes = 0;
    for (int colour = 0; colour < scene->colours; colour++)
        bytes += TABLE_BYTES + (cgh_has_correction(scene, colour) ? CORRECTION_BYTES * pixels : 0);
    return bytes;
}

cgh_status cgh_modulator_begin(const cgh_scene *scene, int colour, bool has_lut,
                               cgh_modulator *modulator, cgh_error *error) {
    *modulator = (cgh_modulator){
        .scene = scene, .levels = 1 << scene->bits, .range = scene->slm.phase_range[colour] / 2};
    modulator->level_turns = calloc(2 * (size_t)modulator->levels, sizeof(double));
    modulator->lut = has_lut ? calloc(CGH_LONGEST_LUT, sizeof(int32_t)) : NULL;
    return modulator->level_turns && (modulator->lut || !has_lut) ? CGH_OK
                                                                  : cgh_out_of_memory(error);
}

/* A level that a table uses for several steps gives their mean phase. */
void cgh_find_level_turns(cgh_modulator *modulator) {
    double *cosines = modulator->level_turns, *sines = cosines + modulator->levels;
    for (int32_t step = 0; modulator->lut && step < modulator->lut_count; step++) {
        cosines[modulator->lut[step]] += cos(2 * M_PI * step / modulator->lut_count);
        sines[modulator->lut[step]] += sin(2 * M_PI * step / modulator->lut_count);
    }
    for (int32_t level = 0; level < modulator->levels; level++)
        modulator->level_turns[level] = modulator->lut
                                            ? atan2(sines[level], cosines[level]) / (2 * M_PI)
                                            : level * modulator->range / modulator->levels;
}

bool cgh_add_lut_step(cgh_modulator *modulator, double level) {
    if (!(level >= 0 && level < modulator->levels) || level != floor(level) ||
        modulator->lut_count == CGH_LONGEST_LUT)
        return false;
    modulator->lut[modulator->lut_count++] = (int32_t)level;
    return true;
}

static size_t pixel_count(const cgh_modulator *modulator) {
    return (size_t)(modulator->scene->size[CGH_X] * modulator->scene->size[CGH_Y]);
}

json_t *cgh_modulator_json(const cgh_modulator *modulator) {
    json_t *lut = json_array();
    int failures = 0;
    for (int32_t step = 0; step < modulator->lut_count; step++)
        failures |= json_array_append_new(lut, json_integer(modulator->lut[step]));
    json_t *tables = json_pack("{so so}", "lut", lut, "correction",
                               modulator->correction
                                   ? cgh_pack_table(modulator->correction, pixel_count(modulator))
                                   : json_null());
    if (failures)
        json_decref(tables);
    return failures ? NULL : tables;
}

cgh_status cgh_modulator_from_json(const cgh_scene *scene, int colour, const json_t *tables,
                                   cgh_modulator *modulator, cgh_error *error) {
    CGH_TRY(cgh_modulator_begin(scene, colour, scene->slm.lut[colour].name, modulator, error));
    const json_t *lut = json_object_get(tables, "lut");
    bool whole = !modulator->lut || json_array_size(lut) >= 2;
    for (size_t step = 0; modulator->lut && step < json_array_size(lut); step++)
        whole &= cgh_add_lut_step(modulator, json_number_value(json_array_get(lut, step)));
    if (cgh_has_correction(scene, colour))
        whole &= cgh_unpack_table(json_object_get(tables, "correction"), pixel_count(modulator),
                                  &modulator->correction);
    cgh_find_level_turns(modulator);
    return whole ? CGH_OK
                 : cgh_fail(error, CGH_INVALID,
                            "%s: its recipe's slm_tables are damaged, or do not suit its bits",
                            scene->file);
}

void cgh_modulator_free(cgh_modulator *modulator) {
    free(modulator->lut);
    free(modulator->level_turns);
    free(modulator->correction);
    *modulator = (cgh_modulator){0};
}
