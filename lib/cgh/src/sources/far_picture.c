#include "far_picture.h"

#include "advice.h"

static cgh_status blame(const cgh_scene *scene, cgh_status status, cgh_error *error) {
    if (status != CGH_OK)
        cgh_add_context(error, "%s: far_field.image", scene->file);
    return status;
}

/* Without a width it spans half of what the pitch reaches, and no more than 90 degrees. */
static cgh_bounds place_picture(const cgh_scene *scene, const cgh_raster *raster) {
    const double pixels[2] = {(double)raster->width, (double)raster->height};
    double pixel = scene->far.width / pixels[CGH_X];
    if (pixel == 0)
        pixel = fmin(fmin(cgh_far_reach(scene, CGH_X), 2 * cgh_far_length(scene)) / pixels[CGH_X],
                     fmin(cgh_far_reach(scene, CGH_Y), 2 * cgh_far_length(scene)) / pixels[CGH_Y]);
    cgh_bounds bounds;
    for (int axis = 0; axis < 2; axis++) {
        bounds.low[axis] = scene->far.center[axis] - pixel * pixels[axis] / 2;
        bounds.high[axis] = scene->far.center[axis] + pixel * pixels[axis] / 2;
    }
    return bounds;
}

static cgh_status survey(void *source, cgh_scene *scene, cgh_caller *caller, cgh_needs *needs,
                         cgh_source_summary *summary) {
    cgh_far_picture *picture = source;
    cgh_far_target *far = &scene->far;
    if (!far->image.name)
        return CGH_OK;
    *picture =
        (cgh_far_picture){scene, .map = {&far->image, far->values, far->white, scene->colours,
                                         .has_gaps = true, .real = cgh_real_sample(scene)}};
    CGH_TRY(blame(scene, cgh_light_map_survey(&picture->map, caller->error), caller->error));
    far->values = picture->map.values;
    const cgh_bounds bounds = picture->bounds = place_picture(scene, &picture->map.raster);
    CGH_TRY(cgh_advise_on_far_picture(&(cgh_adviser){scene, caller}, &bounds));
    double bins[2];
    for (int axis = 0; axis < 2; axis++)
        bins[axis] = (bounds.high[axis] - bounds.low[axis]) * cgh_far_padding(scene) /
                     cgh_spot_width(scene, cgh_shortest_wavelength(scene), axis);
    cgh_light_map_limit(&picture->map, bins, needs);
    const double bytes = (double)scene->colours * (double)cgh_light_sheet_bytes(&picture->map);
    needs->held_bytes += bytes;
    needs->uploaded_bytes += bytes;
    *summary = (cgh_source_summary){
        .plane_count = 1, .load_count = 1, .bounds = bounds, .op = &cgh_sketch_op};
    return CGH_OK;
}

static cgh_status allocate(void *source, const cgh_storage *storage, cgh_error *error) {
    (void)storage;
    cgh_far_picture *picture = source;
    return cgh_mirror_allocate(&picture->sheets,
                               picture->map.colours * cgh_light_sheet_bytes(&picture->map), error);
}

static cgh_status load(void *source, int index, int threads, cgh_error *error) {
    (void)index;
    cgh_far_picture *picture = source;
    picture->map.gains = cgh_gain_values(picture->scene);
    return blame(picture->scene,
                 cgh_light_map_load(&picture->map, picture->sheets.on_host, threads, error), error);
}

static cgh_status start(void *source, const cgh_runtime *runtime) {
    cgh_far_picture *picture = source;
    const cgh_light_map *map = &picture->map;
    const cgh_adviser adviser = {picture->scene, runtime->caller};
    bool is_lit = false;
    for (int64_t i = 0; !is_lit && i < map->colours * map->size[CGH_X] * map->size[CGH_Y]; i++)
        is_lit = cgh_sample_at(map->real, picture->sheets.on_host, 2 * i) > 0;
    if (*map->doubt.message)
        cgh_warn(&adviser, "far_field.image", "%s: %s", map->file->path, map->doubt.message);
    if (!is_lit)
        cgh_warn(&adviser, "far_field.image", "%s gives no light", map->file->name);
    return cgh_mirror_upload(&picture->sheets, runtime);
}

/* A longer wave's bins are wider, and so each holds more of the picture's power. */
void cgh_add_sketch(cgh_program *program, const cgh_far_picture *picture,
                    const cgh_propagator *propagator, bool is_random) {
    const cgh_scene *scene = picture->scene;
    const cgh_geometry *geometry = &propagator->geometry;
    const double bins = (double)geometry->grid[CGH_X] * (double)geometry->grid[CGH_Y],
                 length = cgh_far_length(scene);
    cgh_sketch_args *args = cgh_add_apply(program, &cgh_sketch_op, (double)geometry->grid[CGH_Y]);
    if (!args)
        return;
    const int64_t sheet = geometry->colour % CGH_RGB * cgh_light_sheet_bytes(&picture->map);
    *args = (cgh_sketch_args){
        .on_host = (const char *)picture->sheets.on_host + sheet,
        .on_gpu = cgh_on_gpu_at(&picture->sheets, sheet),
        .first_bin = (int32_t)cgh_first_bin(propagator),
        .bin_stride = propagator->parts.fold,
        .optics = geometry->optics,
        .gain = (float)(is_random ? geometry->wavelength / scene->wavelength[0] / sqrt(bins) : 1),
        .random = is_random,
        .colour = (uint32_t)geometry->colour,
        .seed = (uint64_t)scene->seed};
    for (int axis = 0; axis < 2; axis++) {
        const double low = picture->bounds.low[axis], extent = picture->bounds.high[axis] - low;
        args->size[axis] = (int32_t)picture->map.size[axis];
        args->corner[axis] = (float)(low / length);
        args->pixels_a_slope[axis] = (float)((double)picture->map.size[axis] * length / extent);
    }
}

static void add_spectrum(cgh_program *program, const cgh_plane *plane,
                         const cgh_propagator *propagator) {
    cgh_add_sketch(program, plane->context, propagator, true);
}

static int list_planes(const void *source, cgh_plane *planes) {
    static const cgh_plane_kind kind = {.add_spectrum = add_spectrum};
    *planes = (cgh_plane){.kind = &kind, .context = source};
    return 1;
}

static int list_distances(const void *source, json_t *distances) {
    (void)source;
    return json_array_append_new(distances, json_real(0));
}

static cgh_status stop(void *source, const cgh_runtime *runtime) {
    cgh_mirror_release(&((cgh_far_picture *)source)->sheets, runtime);
    return CGH_OK;
}

static void free_picture(void *source, cgh_spares *spares) {
    (void)spares;
    cgh_far_picture *picture = source;
    cgh_light_map_free(&picture->map);
    cgh_mirror_free(&picture->sheets);
}

const cgh_source_kind cgh_far_picture_source = {
    sizeof(cgh_far_picture), survey, allocate,    load, start, list_planes,
    list_distances,          stop,   free_picture};
