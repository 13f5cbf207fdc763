#include "beam.h"

#include <stdlib.h>

#include "packing.h"
#include "sources/light_map.h"

/* An image whose shape is further than this from the hologram's is of something else. */
static const double MOST_STRETCH = 1.02;
/* For each pixel: the image's pairs and amplitudes, and the recipe's copies of those. */
enum { IMAGE_BYTES = 32 };

static double pixel_count(const cgh_scene *scene) {
    return (double)scene->size[CGH_X] * (double)scene->size[CGH_Y];
}

static int64_t table_bytes(const cgh_scene *scene) {
    const int64_t *size = scene->size;
    return (size[CGH_X] + size[CGH_Y] + (scene->beam.image.name ? size[CGH_X] * size[CGH_Y] : 0)) *
           cgh_sample_bytes(cgh_real_sample(scene));
}

void cgh_beam_count(const cgh_scene *scene, cgh_needs *needs) {
    needs->held_bytes += (double)table_bytes(scene) +
                         (scene->beam.image.name ? IMAGE_BYTES * pixel_count(scene) : 0);
    needs->uploaded_bytes += (double)table_bytes(scene) + CGH_GPU_PAGE_BYTES;
}

/* ---- The table ---- */

static double image_at(const cgh_beam *beam, const int64_t pixel[2]) {
    int64_t low[2], high[2];
    double weight[2], sum = 0;
    for (int axis = 0; axis < 2; axis++) {
        const double own = (double)beam->image_size[axis],
                     place = cgh_clamp(
                         ((double)pixel[axis] + 0.5) * own / (double)beam->scene->size[axis] - 0.5,
                         0, own - 1);
        low[axis] = (int64_t)place;
        high[axis] = cgh_min(low[axis] + 1, beam->image_size[axis] - 1);
        weight[axis] = place - (double)low[axis];
    }
    for (int corner = 0; corner < 4; corner++)
        sum += beam->image[(corner / 2 ? high : low)[CGH_Y] * beam->image_size[CGH_X] +
                           (corner % 2 ? high : low)[CGH_X]] *
               (corner % 2 ? weight[CGH_X] : 1 - weight[CGH_X]) *
               (corner / 2 ? weight[CGH_Y] : 1 - weight[CGH_Y]);
    return sum;
}

/* Each factor of the table is given a mean square of 1. Returns its mean then, or 0 if it is dark.
 */
static double normalise(const cgh_beam *beam, int64_t first, int64_t count) {
    const cgh_sample real = cgh_real_sample(beam->scene);
    double sum = 0, squares = 0;
    for (int64_t i = first; i < first + count; i++) {
        const double value = cgh_sample_at(real, beam->table.on_host, i);
        sum += value;
        squares += value * value;
    }
    const double gain = squares > 0 ? sqrt((double)count / squares) : 0;
    for (int64_t i = first; i < first + count; i++)
        cgh_set_real(real, beam->table.on_host, i,
                     gain * cgh_sample_at(real, beam->table.on_host, i));
    return gain * sum / (double)count;
}

static cgh_status make_table(cgh_beam *beam, cgh_error *error) {
    /* Fainter light than this is none, so that no product of two is too small for a float. */
    const double faintest = 1e-9;
    const cgh_scene *scene = beam->scene;
    const cgh_sample real = cgh_real_sample(scene);
    const int64_t *size = scene->size;
    CGH_TRY(cgh_mirror_allocate(&beam->table, table_bytes(scene), error));
    beam->total = pixel_count(scene);
    int64_t next = 0;
    for (int axis = 0; axis < 2; next += size[axis++]) {
        const double waist = scene->beam.waist[axis];
        for (int64_t i = 0; i < size[axis]; i++) {
            const double apart =
                             waist > 0
                                 ? (cgh_pixel_place(scene, axis, i) - scene->beam.center[axis]) /
                                       waist
                                 : 0,
                         amplitude = exp(-apart * apart);
            cgh_set_real(real, beam->table.on_host, next + i, amplitude > faintest ? amplitude : 0);
        }
        beam->total *= normalise(beam, next, size[axis]);
    }
    if (beam->image) {
        for (int64_t i = 0; i < size[CGH_X] * size[CGH_Y]; i++)
            cgh_set_real(real, beam->table.on_host, next + i,
                         image_at(beam, (int64_t[]){i % size[CGH_X], i / size[CGH_X]}));
        beam->total *= normalise(beam, next, size[CGH_X] * size[CGH_Y]);
    }
    return beam->total > 0
               ? CGH_OK
               : cgh_fail(error, CGH_INVALID, "%s: beam: none of its light falls on the hologram",
                          scene->file);
}

/* ---- Images ---- */

static cgh_status check_image(const cgh_scene *scene, const cgh_light_map *map,
                              cgh_caller *caller) {
    const cgh_raster *raster = &map->raster;
    const double by_pixels = (double)raster->width * (double)scene->size[CGH_Y] /
                             ((double)raster->height * (double)scene->size[CGH_X]),
                 by_length = by_pixels * scene->pitch[CGH_Y] / scene->pitch[CGH_X];
    if (fmin(fabs(log(by_pixels)), fabs(log(by_length))) > log(MOST_STRETCH))
        return cgh_fail(caller->error, CGH_INVALID,
                        "%s: found %d x %d pixels; expected the shape of the hologram's %d x %d, "
                        "which it covers",
                        map->file->path, (int)raster->width, (int)raster->height,
                        (int)scene->size[CGH_X], (int)scene->size[CGH_Y]);
    if (cgh_raster_memory(raster, false) > cgh_parsing_room(caller->options.memory))
        return cgh_fail(caller->error, CGH_NO_ROOM,
                        "%s: the job does not fit: reading it needs %s of memory", map->file->path,
                        cgh_bytes_text(cgh_raster_memory(raster, false)).text);
    return CGH_OK;
}

static cgh_status read_image(cgh_beam *beam, cgh_light_map *map, cgh_caller *caller) {
    const cgh_scene *scene = beam->scene;
    CGH_TRY(cgh_light_map_survey(map, caller->error));
    CGH_TRY(check_image(scene, map, caller));
    cgh_light_map_limit(map, (double[]){(double)scene->size[CGH_X], (double)scene->size[CGH_Y]},
                        &(cgh_needs){0});
    const int64_t count =
        (beam->image_size[CGH_X] = map->size[CGH_X]) * (beam->image_size[CGH_Y] = map->size[CGH_Y]);
    double *pairs = calloc(1, (size_t)cgh_light_sheet_bytes(map)), greatest = 0;
    beam->image = calloc((size_t)count, sizeof *beam->image);
    const cgh_status status = pairs && beam->image
                                  ? cgh_light_map_load(map, pairs, 1, caller->error)
                                  : cgh_out_of_memory(caller->error);
    for (int64_t i = 0; status == CGH_OK && i < count; i++)
        greatest = fmax(greatest, pairs[2 * i]);
    for (int64_t i = 0; status == CGH_OK && greatest > 0 && i < count; i++)
        beam->image[i] = (uint16_t)lrint(UINT16_MAX * sqrt(pairs[2 * i] / greatest));
    free(pairs);
    return status;
}

cgh_status cgh_beam_load(cgh_beam *beam, const cgh_scene *scene, cgh_caller *caller) {
    *beam = (cgh_beam){.scene = scene};
    cgh_light_map map = {&scene->beam.image, CGH_INTENSITY, .white = 1, .colours = 1,
                         .real = CGH_FLOAT64};
    const cgh_status status = scene->beam.image.name ? read_image(beam, &map, caller) : CGH_OK;
    cgh_light_map_free(&map);
    if (status != CGH_OK) {
        cgh_add_context(caller->error, "%s: beam.image", scene->file);
        return status;
    }
    if (*map.doubt.message)
        cgh_say(caller, CGH_WARNING, "%s: beam.image: %s: %s", scene->file, map.file->path,
                map.doubt.message);
    return make_table(beam, caller->error);
}

json_t *cgh_beam_json(const cgh_beam *beam) {
    const int64_t *size = beam->image_size;
    return json_pack("{s[II] so}", "size", (json_int_t)size[CGH_X], (json_int_t)size[CGH_Y],
                     "amplitudes",
                     cgh_pack_table(beam->image, (size_t)(size[CGH_X] * size[CGH_Y])));
}

cgh_status cgh_beam_from_json(cgh_beam *beam, const cgh_scene *scene, const json_t *image,
                              cgh_error *error) {
    *beam = (cgh_beam){.scene = scene};
    bool is_whole = true;
    for (int axis = 0; axis < 2; axis++) {
        beam->image_size[axis] =
            json_integer_value(json_array_get(json_object_get(image, "size"), (size_t)axis));
        is_whole &= beam->image_size[axis] > 0 && beam->image_size[axis] <= scene->size[axis];
    }
    if (scene->beam.image.name &&
        !(is_whole && cgh_unpack_table(json_object_get(image, "amplitudes"),
                                       (size_t)(beam->image_size[CGH_X] * beam->image_size[CGH_Y]),
                                       &beam->image)))
        return cgh_fail(error, CGH_INVALID, "%s: its recipe's beam_table is damaged", scene->file);
    return make_table(beam, error);
}

void cgh_beam_free(cgh_beam *beam) {
    free(beam->image);
    cgh_mirror_free(&beam->table);
}

/* ---- Using it ---- */

cgh_beam_args cgh_beam_args_of(const cgh_beam *beam) {
    return (cgh_beam_args){beam->table.on_host, beam->table.on_gpu,
                           (int32_t)beam->scene->size[CGH_X], (int32_t)beam->scene->size[CGH_Y],
                           .has_image = beam->image};
}

void cgh_add_lighting(cgh_program *program, const cgh_beam *beam, cgh_beam_args how) {
    cgh_beam_args *args =
        cgh_add_apply(program, &cgh_light_op, (double)cgh_open_pass(program)->length);
    if (!args)
        return;
    *args = cgh_beam_args_of(beam);
    args->gaps = how.gaps;
    args->undoes = how.undoes;
    args->copies = how.copies;
}

double cgh_beam_at(const cgh_beam *beam, int64_t row, int64_t column) {
    const cgh_sample real = cgh_real_sample(beam->scene);
    const int64_t *size = beam->scene->size;
    const void *table = beam->table.on_host;
    return cgh_sample_at(real, table, column) * cgh_sample_at(real, table, size[CGH_X] + row) *
           (beam->image
                ? cgh_sample_at(real, table, size[CGH_X] + size[CGH_Y] + row * size[CGH_X] + column)
                : 1);
}
