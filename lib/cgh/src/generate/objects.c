#include "objects.h"

#include <stdlib.h>

#include "optics/advice.h"

enum {
    SOURCE_RECORD_BYTES = 8 << 10, /* its keys, its steps and its part of the recipe */
    LISTED_POINT_BYTES = 1 << 10,
    UPLOAD_BYTES = 4 << 20,
    MOST_POINT_DISTANCES = 16 /* beyond this the recipe gives only the two ends */
};

static cgh_status blame(const cgh_objects *objects, int layer, int which, cgh_status status,
                        cgh_error *error) {
    static const char *const keys[CGH_LAYER_FILES] = {"depth", "phase.image", "image"};
    if (status != CGH_OK)
        cgh_add_context(error, "%s: %s.%s", objects->scene->file,
                        cgh_layer_key(objects->scene, layer).text, keys[which]);
    return status;
}

static void pass_on_warning(void *job, const char *text) {
    cgh_job_say(job, CGH_WARNING, "%s", text);
}

static void count_layer(cgh_objects *objects, const cgh_layer_image *image) {
    cgh_problem *problem = &objects->job->problem;
    const cgh_depth *depth = &image->layer->depth;
    const int planes = depth->planes ? depth->planes : 1;
    problem->source_count += planes;
    problem->tallest_source = cgh_max(problem->tallest_source, image->rows.count);
    problem->source_rows += planes * (double)image->rows.count;
    problem->source_pixels += planes * (double)image->placement[CGH_X].covered.count *
                              (double)image->placement[CGH_Y].covered.count;
    problem->held_bytes += (double)planes * SOURCE_RECORD_BYTES;
    problem->uploaded_bytes += (double)image->table_bytes;
    problem->spilled_bytes += (double)image->table_bytes;
    for (int which = 0; which < CGH_LAYER_FILES; which++)
        problem->spilled_bytes += cgh_raster_scratch(&image->rasters[which]);
    for (int spills = CGH_IN_MEMORY; spills <= CGH_SPILLED; spills++) {
        cgh_bulk *bulk = &problem->bulk[spills];
        bulk->held += spills ? (double)image->layout.index_bytes
                             : cgh_store_memory((double)image->table_bytes);
        bulk->loading = fmax(bulk->loading, cgh_layer_loading_bytes(image, spills));
        bulk->per_thread = fmax(bulk->per_thread, cgh_layer_thread_bytes(image) +
                                                      (spills ? cgh_layer_window_bytes(image) : 0));
    }
    objects->nearest = fmin(objects->nearest, cgh_nearest_distance(image->layer));
}

static int64_t emitter_bytes(const cgh_objects *objects) {
    return objects->points.count * objects->scene->colours * (int64_t)sizeof(cgh_emitter);
}

/* Points are summed on the hologram itself, so they are one source at no distance. */
static void count_points(cgh_objects *objects) {
    cgh_problem *problem = &objects->job->problem;
    const int64_t *size = objects->scene->size;
    problem->source_count++;
    problem->tallest_source = size[CGH_Y];
    problem->source_rows += (double)size[CGH_Y];
    problem->point_pixels =
        (double)objects->points.count * (double)size[CGH_X] * (double)size[CGH_Y];
    problem->held_bytes +=
        (double)(objects->points.capacity * (int64_t)sizeof(cgh_point) +
                 objects->scene->point_count * LISTED_POINT_BYTES + emitter_bytes(objects));
    problem->uploaded_bytes += (double)emitter_bytes(objects);
    objects->nearest = 0;
}

cgh_status cgh_objects_survey(cgh_objects *objects, cgh_job *job, cgh_scene *scene) {
    const size_t room = (size_t)scene->layer_count + 1;
    *objects = (cgh_objects){.job = job,
                             .scene = scene,
                             .images = calloc(room, sizeof(cgh_layer_image)),
                             .gpu_tables = calloc(room, sizeof(void *)),
                             .all_rows = {0, scene->size[CGH_Y]},
                             .nearest = HUGE_VAL};
    if (!objects->images || !objects->gpu_tables)
        return cgh_out_of_memory(job->error);
    const cgh_adviser adviser = {scene, pass_on_warning, job};
    for (int i = 0; i < scene->layer_count; i++) {
        int which = CGH_PICTURE;
        const cgh_status status =
            cgh_layer_survey(scene, &scene->layers[i], &objects->images[i], &which, job->error);
        CGH_TRY(blame(objects, i, which, status, job->error));
        cgh_advise_on_layer(&adviser, &objects->images[i], i);
        count_layer(objects, &objects->images[i]);
    }
    CGH_TRY(cgh_points_load(scene, &objects->points, job->error));
    if (*objects->points.unused.text)
        cgh_job_say(job, CGH_WARNING,
                    "%s: points: the column \"%s\" is not used; name it amplitude if it is that",
                    scene->file, objects->points.unused.text);
    if (objects->points.count) {
        count_points(objects);
        cgh_advise_on_points(&adviser, objects->points.items, objects->points.count);
    }
    cgh_advise_on_scene(&adviser);
    job->problem.occludes = scene->occludes;
    job->problem.can_fold = true;
    return CGH_OK;
}

cgh_status cgh_objects_load_file(cgh_objects *objects, int index, cgh_error *error) {
    const int layer = index / CGH_LAYER_FILES, which = index % CGH_LAYER_FILES;
    cgh_layer_image *image = &objects->images[layer];
    if (!cgh_layer_file(image->layer, which)->path)
        return CGH_OK;
    return blame(objects, layer, which,
                 cgh_layer_load(image, which, objects->job->machine.threads, error), error);
}

static cgh_status make_emitters(cgh_objects *objects) {
    const cgh_scene *scene = objects->scene;
    cgh_emitter *next = objects->emitters = malloc((size_t)emitter_bytes(objects));
    if (!next)
        return cgh_out_of_memory(objects->job->error);
    const int64_t centre_x = scene->size[CGH_X] / 2, centre_y = scene->size[CGH_Y] / 2;
    for (int colour = 0; colour < scene->colours; colour++) {
        for (int64_t i = 0; i < objects->points.count; i++) {
            const cgh_point *point = &objects->points.items[i];
            *next++ = (cgh_emitter){
                .x = point->position[CGH_X] + (double)centre_x * scene->pitch[CGH_X],
                .y = point->position[CGH_Y] + (double)centre_y * scene->pitch[CGH_Y],
                .z = point->position[2],
                .strength = point->amplitude[colour] * scene->pitch[CGH_X] * scene->pitch[CGH_Y] *
                            point->position[2] / scene->wavelength[colour]};
        }
    }
    return CGH_OK;
}

cgh_status cgh_objects_allocate(cgh_objects *objects) {
    cgh_job *job = objects->job;
    objects->sources = calloc((size_t)job->problem.source_count, sizeof *objects->sources);
    objects->steps = calloc((size_t)job->problem.source_count, sizeof *objects->steps);
    if (!objects->sources || !objects->steps)
        return cgh_out_of_memory(job->error);
    cgh_spares spares = cgh_workspace_take_spares(job->options.workspace);
    for (int i = 0; i < CGH_MOST_SPARES; i++) {
        if (i < objects->scene->layer_count && !job->plan.spills)
            cgh_layer_reuse(&objects->images[i], &spares.tables[i]);
        cgh_store_free(&spares.tables[i].store);
    }
    for (int i = 0; i < objects->scene->layer_count; i++)
        CGH_TRY(cgh_layer_allocate(&objects->images[i], cgh_job_spill_folder(job), job->error));
    return objects->points.count ? make_emitters(objects) : CGH_OK;
}

static cgh_status upload(const cgh_job *job, const void *data, int64_t bytes, void **copy) {
    hifft_error cause;
    return cgh_job_status(job, hifft_upload(job->engine, data, bytes, copy, &cause), &cause);
}

static cgh_status upload_spilled(const cgh_job *job, cgh_layer_image *image, void **copy) {
    CGH_TRY(upload(job, NULL, image->table_bytes, copy));
    char *piece = malloc(UPLOAD_BYTES);
    if (!piece)
        return cgh_out_of_memory(job->error);
    hifft_error cause;
    hifft_status status =
        hifft_update(job->engine, image->tables, image->layout.index_bytes, *copy, &cause);
    for (int64_t at = image->layout.index_bytes; status == HIFFT_OK && at < image->table_bytes;
         at += UPLOAD_BYTES) {
        const int64_t bytes = cgh_min(UPLOAD_BYTES, image->table_bytes - at);
        status = hifft_update(job->engine, cgh_store_read(&image->store, at, bytes, piece), bytes,
                              (char *)*copy + at, &cause);
    }
    free(piece);
    return cgh_job_status(job, status, &cause);
}

cgh_status cgh_objects_start(cgh_objects *objects) {
    cgh_job *job = objects->job;
    const cgh_scene *scene = objects->scene;
    const bool has_gpu = job->plan.device != CGH_CPU;
    for (int i = 0; i < scene->layer_count; i++) {
        cgh_layer_image *image = &objects->images[i];
        if (image->is_black)
            cgh_job_say(job, CGH_WARNING, "%s: %s: %s gives no light within the hologram",
                        scene->file, cgh_layer_key(scene, i).text, image->layer->image.name);
        if (has_gpu && image->is_reused)
            cgh_store_pin(&image->store);
        if (has_gpu)
            CGH_TRY(image->scratch
                        ? upload_spilled(job, image, &objects->gpu_tables[i])
                        : upload(job, image->tables, image->table_bytes, &objects->gpu_tables[i]));
    }
    if (has_gpu && objects->points.count)
        CGH_TRY(upload(job, objects->emitters, emitter_bytes(objects), &objects->gpu_emitters));
    cgh_job_charge(job, CGH_STAGE_READ);
    return CGH_OK;
}

cgh_status cgh_objects_check(const cgh_objects *objects) {
    for (int i = 0; i < objects->scene->layer_count; i++)
        CGH_TRY(cgh_store_check(&objects->images[i].store, objects->job->error));
    return CGH_OK;
}

void cgh_objects_stop(cgh_objects *objects) {
    hifft_engine *engine = objects->job->engine;
    for (int i = 0; i < objects->scene->layer_count; i++)
        hifft_release(engine, objects->gpu_tables[i], objects->images[i].table_bytes);
    hifft_release(engine, objects->gpu_emitters, emitter_bytes(objects));
}

static int add_point_distances(const cgh_points *points, json_t *list) {
    double distances[MOST_POINT_DISTANCES + 1], least = HUGE_VAL, greatest = -HUGE_VAL;
    int count = 0, failures = 0;
    for (int64_t i = 0; i < points->count; i++) {
        const double z = points->items[i].position[2];
        least = fmin(least, z);
        greatest = fmax(greatest, z);
        int same = 0;
        while (same < count && distances[same] != z)
            same++;
        if (same == count && count <= MOST_POINT_DISTANCES)
            distances[count++] = z;
    }
    const bool many = count > MOST_POINT_DISTANCES;
    for (int i = 0; i < (many ? 2 : count); i++)
        failures |= json_array_append_new(list, json_real(!many ? distances[i]
                                                          : i   ? greatest
                                                                : least));
    return failures;
}

json_t *cgh_objects_distances(const cgh_objects *objects) {
    json_t *list = json_array();
    int failures = 0;
    for (int i = 0; i < objects->scene->layer_count; i++)
        for (int plane = 0; plane < cgh_max(objects->scene->layers[i].depth.planes, 1); plane++)
            if (cgh_plane_is_used(&objects->images[i], plane))
                failures |= json_array_append_new(
                    list, json_real(cgh_distance_of(&objects->scene->layers[i], plane)));
    failures |= add_point_distances(&objects->points, list);
    if (failures)
        json_decref(list);
    return failures ? NULL : list;
}

void cgh_objects_free(cgh_objects *objects) {
    cgh_spares spares = {0};
    for (int i = 0; objects->images && i < objects->scene->layer_count; i++) {
        if (i < CGH_MOST_SPARES)
            cgh_layer_spare(&objects->images[i], &spares.tables[i]);
        cgh_layer_free(&objects->images[i]);
    }
    if (objects->job)
        cgh_workspace_keep_spares(objects->job->options.workspace, &spares);
    free(objects->images);
    free(objects->gpu_tables);
    free(objects->points.items);
    free(objects->emitters);
    free(objects->sources);
    free(objects->steps);
}
