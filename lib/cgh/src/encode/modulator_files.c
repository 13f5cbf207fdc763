/* Reads a modulator's lookup table and its correction. */
#include <stdlib.h>

#include "formats/array.h"
#include "formats/table.h"
#include "modulator.h"
#include "os/text.h"
#include "patterns.h"
#include "sources/maps.h"
#include "sources/scales.h"

static const char VOLTAGES[] =
    "a table of drive voltages belongs in the modulator's driver, and not here";

typedef struct lut_columns {
    int index, level, count; /* the index is -1 where there is none */
} lut_columns;

static int find_cell(const cgh_table *table, const char *name) {
    int cell = table->count - 1;
    while (cell >= 0 && os_strcasecmp(table->cells[cell], name) != 0)
        cell--;
    return cell;
}

/* Reads up to the first level. A header counts even where the cells below it are empty. */
static cgh_status find_columns(cgh_table *table, lut_columns *columns, cgh_error *error) {
    lut_columns header;
    bool has_two_names;
    do {
        header = (lut_columns){find_cell(table, "index"), find_cell(table, "level"), table->count};
        has_two_names = table->count == 2 && table->separator != ' ';
        CGH_TRY(cgh_table_next(table, error));
    } while (table->count > 0 && !cgh_table_has_numbers(table));
    if (header.index >= 0 && header.level >= 0)
        *columns = header;
    else if (table->count > 1 || (has_two_names && table->width > 1) ||
             (header.index == 0 && header.count <= 2))
        *columns = (lut_columns){0, 1, 2};
    else
        *columns = (lut_columns){-1, 0, 1};
    return CGH_OK;
}

static cgh_error expected_level(const cgh_modulator *modulator) {
    cgh_error expected;
    cgh_set_message(&expected,
                    "a whole level from 0 to %d, as `bits` allows, on at most %d lines; %s",
                    modulator->levels - 1, CGH_LONGEST_LUT, VOLTAGES);
    return expected;
}

static cgh_status read_lut_numbers(const cgh_array *array, cgh_modulator *modulator,
                                   cgh_error *error) {
    const cgh_number_type type = cgh_array_type(array);
    if (array->axes != 1 || type.kind == 'c')
        return cgh_fail(error, CGH_INVALID,
                        "found '%s' in the shape %s; expected one axis of levels", array->dtype,
                        cgh_shape_text(array).message);
    for (int64_t i = 0; i < *array->shape; i++) {
        const double level = cgh_number_at(type, cgh_array_item(array, 1, i));
        if (!cgh_add_lut_step(modulator, level))
            return cgh_fail(error, CGH_INVALID, "found %g at index %lld; expected %s", level,
                            (long long)i, expected_level(modulator).message);
    }
    return CGH_OK;
}

static cgh_status read_lut_array(const cgh_array *array, cgh_modulator *modulator,
                                 cgh_error *error) {
    cgh_array own = *array;
    void *copy;
    cgh_status status = cgh_bring_to_host(&own, &copy, error);
    if (status == CGH_OK)
        status = read_lut_numbers(&own, modulator, error);
    free(copy);
    return status;
}

static cgh_status read_lut_rows(cgh_table *table, cgh_modulator *modulator, cgh_error *error) {
    lut_columns columns;
    CGH_TRY(find_columns(table, &columns, error));
    for (double first_index = 0; table->count > 0;) {
        double index = 0, level = 0;
        if (columns.index >= 0)
            CGH_TRY(cgh_table_number(table, columns.index, &index, error));
        CGH_TRY(cgh_table_number(table, columns.level, &level, error));
        if (table->count > columns.count)
            return cgh_table_refuse(table, columns.count,
                                    "a level on each line, or an index and a level", error);
        if (modulator->lut_count == 0)
            first_index = index == 1; /* tables count from 0 or from 1 */
        if (columns.index >= 0 && index != first_index + modulator->lut_count)
            return cgh_table_refuse(table, columns.index,
                                    "indices that count up by one, from 0 or 1", error);
        if (!cgh_add_lut_step(modulator, level))
            return cgh_table_refuse(table, columns.level, expected_level(modulator).message, error);
        CGH_TRY(cgh_table_next(table, error));
    }
    return CGH_OK;
}

static cgh_status check_lut(const cgh_modulator *modulator, cgh_error *doubt, cgh_error *error) {
    int32_t least = modulator->levels, greatest = 0;
    for (int32_t step = 0; step < modulator->lut_count; step++) {
        least = (int32_t)cgh_min(least, modulator->lut[step]);
        greatest = (int32_t)cgh_max(greatest, modulator->lut[step]);
    }
    if (least >= greatest)
        return cgh_fail(error, CGH_INVALID,
                        "found %s; expected two levels or more that differ, one a line",
                        modulator->lut_count ? "one level throughout" : "no levels");
    if (greatest <= modulator->levels / 8 && modulator->levels > 256)
        cgh_set_message(doubt, "its levels run only from %d to %d, and `bits` gives %d; %s", least,
                        greatest, modulator->levels, VOLTAGES);
    return CGH_OK;
}

static cgh_status read_lut(const cgh_file *file, cgh_modulator *modulator, cgh_error *doubt,
                           cgh_error *error) {
    if (file->array.data) {
        CGH_TRY(read_lut_array(&file->array, modulator, error));
        return check_lut(modulator, doubt, error);
    }
    FILE *stream;
    os_facts facts;
    CGH_TRY(cgh_input_open(file->path, &stream, &facts, error));
    cgh_table table = {0};
    cgh_status status = cgh_table_start(&table, stream, error);
    if (status == CGH_OK)
        status = read_lut_rows(&table, modulator, error);
    cgh_table_free(&table);
    CGH_TRY(cgh_input_close(stream, &facts, file->digest, status, error));
    return check_lut(modulator, doubt, error);
}

static cgh_status convert_correction(const cgh_phase_image *image, cgh_raster *raster,
                                     cgh_modulator *modulator, cgh_error *doubt, cgh_error *error) {
    double turn;
    CGH_TRY(cgh_settle_turn(image, raster, modulator->levels, &turn, doubt, error));
    double *turns = cgh_allocate_map_row(raster);
    uint16_t *next = modulator->correction =
        calloc((size_t)(raster->width * raster->height), sizeof(uint16_t));
    cgh_status status = turns && next ? CGH_OK : cgh_out_of_memory(error);
    for (int64_t row = 0; status == CGH_OK && row < raster->height; row++) {
        status = cgh_turns_of(raster, row, turn, turns, error);
        for (int64_t i = 0; status == CGH_OK && i < raster->width; i++)
            *next++ = (uint16_t)(uint32_t)(turns[i] * CGH_CORRECTION_STEPS + 0.5);
    }
    free(turns);
    return status;
}

static cgh_status read_correction(cgh_phase_image image, cgh_raster *raster,
                                  cgh_modulator *modulator, cgh_caller *caller, cgh_error *doubt) {
    cgh_error *error = caller->error;
    const int64_t *size = modulator->scene->size;
    const char *path = image.file.path;
    for (int axis = 0; axis < 2 && image.has_offset; axis++)
        image.file.frame.size[axis] = size[axis];
    CGH_TRY(cgh_raster_survey(&image.file, raster, error));
    if (raster->width != size[CGH_X] || raster->height != size[CGH_Y])
        return cgh_fail(error, CGH_INVALID,
                        "%s: found %d x %d pixels; expected the hologram's %d x %d, or an `offset` "
                        "that places it, as in {\"image\": \"%s\", \"offset\": [0, 0]}",
                        path, (int)raster->width, (int)raster->height, (int)size[CGH_X],
                        (int)size[CGH_Y], image.file.name);
    const double bytes = cgh_raster_memory(raster, false);
    if (bytes > cgh_parsing_room(caller->options.memory))
        return cgh_fail(error, CGH_NO_ROOM,
                        "%s: the job does not fit: reading it needs %s of memory", path,
                        cgh_bytes_text(bytes).text);
    if (raster->pages > 1)
        cgh_say(caller, CGH_WARNING, "%s: slm.correction: %s has several pages; the first is used",
                modulator->scene->file, path);
    CGH_TRY(cgh_raster_load(&image.file, 0, NULL, raster, error));
    const cgh_status status = convert_correction(&image, raster, modulator, doubt, error);
    if (status != CGH_OK)
        cgh_add_context(error, "%s", path);
    return status;
}

/* The terms are those of a pattern, so they lie as the field does, and not as the file. */
static cgh_status add_zernike(cgh_modulator *modulator, cgh_error *error) {
    const cgh_scene *scene = modulator->scene;
    const int64_t width = scene->size[CGH_X];
    if (scene->slm.zernike.radius == 0)
        return CGH_OK;
    if (!modulator->correction)
        modulator->correction = calloc((size_t)(width * scene->size[CGH_Y]), sizeof(uint16_t));
    double *turns = modulator->correction ? calloc((size_t)width, sizeof *turns) : NULL;
    if (!turns)
        return cgh_out_of_memory(error);
    const cgh_pattern pattern = {.zernike = scene->slm.zernike};
    for (int64_t row = 0; row < scene->size[CGH_Y]; row++) {
        uint16_t *line = modulator->correction + cgh_flipped(scene, CGH_Y, row) * width;
        cgh_add_pattern_turns(scene, &pattern, 1, row, turns);
        for (int64_t x = 0; x < width; x++) {
            const double own = scene->slm.conjugate ? -turns[x] : turns[x];
            uint16_t *steps = &line[cgh_flipped(scene, CGH_X, x)];
            *steps = (uint16_t)(*steps + lrint((own - floor(own)) * CGH_CORRECTION_STEPS));
            turns[x] = 0;
        }
    }
    free(turns);
    return CGH_OK;
}

/* Several wavelengths may share a file, and one warning is enough. */
static void pass_on(cgh_caller *caller, const cgh_scene *scene, const char *key,
                    const cgh_file *file, const cgh_file *first, const cgh_error *doubt) {
    if (*doubt->message && (file == first || !os_same_file(file->path, first->path)))
        cgh_say(caller, CGH_WARNING, "%s: slm.%s: %s: %s", scene->file, key, file->path,
                doubt->message);
}

cgh_status cgh_modulator_load(const cgh_scene *scene, int colour, cgh_modulator *modulator,
                              cgh_caller *caller) {
    const cgh_file *lut = &scene->slm.lut[colour];
    const cgh_phase_image *correction = &scene->slm.correction[colour];
    cgh_error *error = caller->error, lut_doubt = {""}, doubt = {""};
    CGH_TRY(cgh_modulator_begin(scene, colour, lut->path, modulator, error));
    cgh_status status = lut->path ? read_lut(lut, modulator, &lut_doubt, error) : CGH_OK;
    if (status != CGH_OK) {
        cgh_add_context(error, "%s: slm.lut: %s", scene->file, lut->path);
        return status;
    }
    pass_on(caller, scene, "lut", lut, scene->slm.lut, &lut_doubt);
    cgh_find_level_turns(modulator);
    if (!correction->file.path)
        return add_zernike(modulator, error);
    cgh_raster raster;
    status = read_correction(*correction, &raster, modulator, caller, &doubt);
    cgh_raster_free(&raster);
    if (status == CGH_OK)
        pass_on(caller, scene, "correction", &correction->file, &scene->slm.correction->file,
                &doubt);
    else
        cgh_add_context(error, "%s: slm.correction", scene->file);
    return status == CGH_OK ? add_zernike(modulator, error) : status;
}
