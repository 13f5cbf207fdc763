#include "objects.h"

#include <stdlib.h>

#include "optics/advice.h"

enum {
    SOURCE_RECORD_BYTES = 8 << 10, /* its keys, its steps and its part of the recipe */
    LISTED_POINT_BYTES = 1 << 10,
    MOST_POINT_DISTANCES = 16 /* beyond this the recipe gives only the two ends */
};

static cgh_status blame(const cgh_objects *objects, int layer, int which, cgh_status status) {
    static const char *const keys[CGH_LAYER_FILES] = {"depth", "phase.image", "image"};
    if (status != CGH_OK)
        cgh_add_context(objects->job->error, "%s: %s.%s", objects->scene->file,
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
    problem->held_bytes += (double)image->table_bytes + (double)planes * SOURCE_RECORD_BYTES;
    problem->uploaded_bytes += (double)image->table_bytes;
    problem->loading_bytes = fmax(problem->loading_bytes, cgh_layer_loading_bytes(image));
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
        CGH_TRY(blame(objects, i, which, status));
        cgh_advise_on_layer(&adviser, &objects->images[i], i);
        count_layer(objects, &objects->images[i]);
    }
    CGH_TRY(cgh_points_load(scene, &objects->points, job->error));
    if (objects->points.count) {
        count_points(objects);
        cgh_advise_on_points(&adviser, objects->points.items, objects->points.count);
    }
    cgh_advise_on_scene(&adviser);
    job->problem.occludes = scene->occludes;
    job->problem.can_fold = true;
    return CGH_OK;
}

static cgh_status load_images(cgh_objects *objects) {
    cgh_job *job = objects->job;
    for (int i = 0; i < objects->scene->layer_count; i++)
        CGH_TRY(cgh_layer_allocate(&objects->images[i], job->error));
    const int count = objects->scene->layer_count * CGH_LAYER_FILES;
    int first_failed = count;
    cgh_status status = CGH_OK;
#pragma omp parallel for schedule(dynamic) num_threads(job->plan.loaders)
    for (int i = 0; i < count; i++) {
        cgh_layer_image *image = &objects->images[i / CGH_LAYER_FILES];
        if (!cgh_layer_file(image->layer, i % CGH_LAYER_FILES)->path)
            continue;
        cgh_error error;
        const cgh_status own = cgh_layer_load(image, i % CGH_LAYER_FILES, &error);
#pragma omp critical(cgh_load_images)
        if (own != CGH_OK && i < first_failed) {
            first_failed = i;
            status = cgh_fail(job->error, own, "%s", error.message);
        }
    }
    return blame(objects, first_failed / CGH_LAYER_FILES, first_failed % CGH_LAYER_FILES, status);
}

static cgh_status upload(const cgh_job *job, const void *data, int64_t bytes, void **copy) {
    hifft_error cause;
    return job->plan.device == CGH_CPU
               ? CGH_OK
               : cgh_job_status(job, hifft_upload(job->engine, data, bytes, copy, &cause), &cause);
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
    return upload(objects->job, objects->emitters, emitter_bytes(objects), &objects->gpu_emitters);
}

cgh_status cgh_objects_load(cgh_objects *objects) {
    cgh_job *job = objects->job;
    const cgh_scene *scene = objects->scene;
    objects->sources = calloc((size_t)job->problem.source_count, sizeof *objects->sources);
    objects->steps = calloc((size_t)job->problem.source_count, sizeof *objects->steps);
    if (!objects->sources || !objects->steps)
        return cgh_out_of_memory(job->error);
    CGH_TRY(load_images(objects));
    for (int i = 0; i < scene->layer_count; i++) {
        const cgh_layer_image *image = &objects->images[i];
        if (image->is_black)
            cgh_job_say(job, CGH_WARNING, "%s: %s: %s gives no light within the hologram",
                        scene->file, cgh_layer_key(scene, i).text, image->layer->image.name);
        CGH_TRY(upload(job, image->tables, image->table_bytes, &objects->gpu_tables[i]));
    }
    return objects->points.count ? make_emitters(objects) : CGH_OK;
}

static void add_layer_steps(const void *context, cgh_pass *pass, cgh_row_request request) {
    cgh_source_step step = *(const cgh_source_step *)context;
    step.tilt.per_column = request.turns_per_column;
    step.fold = request.fold;
    step.behind = request.behind;
    step.add = request.behind != 0;
    if (step.add)
        cgh_pass_apply(pass, CGH_STEP_MASK, &step, sizeof step);
    const bool has_maps = step.on_host.planes.values || step.on_host.phase.values;
    cgh_pass_apply(pass, has_maps ? CGH_STEP_MAPPED_SOURCE : CGH_STEP_SOURCE, &step, sizeof step);
}

static void add_point_steps(const void *context, cgh_pass *pass, cgh_row_request request) {
    cgh_points_step step = *(const cgh_points_step *)context;
    step.tilt.per_column = request.turns_per_column;
    step.fold = request.fold;
    step.behind = request.behind;
    cgh_pass_apply(pass, CGH_STEP_POINTS, &step, sizeof step);
}

static double distance_of(const cgh_layer *layer, int plane) {
    return layer->depth.planes ? cgh_plane_distance(&layer->depth, plane) : layer->distance;
}

/* Planes with no pixels are left out, but every layer keeps one. */
static bool is_used(const cgh_layer_image *image, int plane) {
    const bool is_outside =
        !image->placement[CGH_X].covered.count || !image->placement[CGH_Y].covered.count;
    return !image->layer->depth.planes || is_outside ? plane == 0
                                                     : image->plane_rows[plane].count > 0;
}

static cgh_source layer_source(const cgh_objects *objects, int index, int plane, int colour,
                               cgh_source_step *step) {
    const cgh_layer_image *image = &objects->images[index];
    const double distance = distance_of(image->layer, plane);
    *step = (cgh_source_step){.on_host = cgh_layer_view(image, image->tables, colour),
                              .seed = (uint64_t)objects->scene->seed,
                              .layer = (uint32_t)index,
                              .colour = (uint32_t)colour,
                              .plane = plane,
                              .random = image->layer->phase == CGH_RANDOM};
    if (objects->gpu_tables[index])
        step->on_gpu = cgh_layer_view(image, objects->gpu_tables[index], colour);
    if (image->layer->phase == CGH_MATCHED)
        step->tilt.at_origin = remainder(-distance / objects->scene->wavelength[colour], 1);
    const bool has_own_rows = image->plane_rows[plane].count > 0;
    return (cgh_source){.distance = distance,
                        .rows = image->rows,
                        .runs = has_own_rows ? &image->plane_rows[plane] : image->runs,
                        .run_count = has_own_rows ? 1 : image->run_count,
                        .add_steps = add_layer_steps,
                        .context = step};
}

static cgh_source point_source(cgh_objects *objects, int colour) {
    const cgh_scene *scene = objects->scene;
    const int64_t first = colour * objects->points.count;
    const cgh_emitter *on_gpu = objects->gpu_emitters;
    objects->points_step = (cgh_points_step){.on_host = objects->emitters + first,
                                             .on_gpu = on_gpu ? on_gpu + first : NULL,
                                             .count = (int32_t)objects->points.count,
                                             .width = (int32_t)scene->size[CGH_X],
                                             .pitch = {scene->pitch[CGH_X], scene->pitch[CGH_Y]},
                                             .wavelength = scene->wavelength[colour]};
    return (cgh_source){.rows = objects->all_rows,
                        .runs = &objects->all_rows,
                        .run_count = 1,
                        .add_steps = add_point_steps,
                        .context = &objects->points_step};
}

/* Ties keep the scene's order. */
static int in_schedule_order(const void *left, const void *right, void *scene) {
    const cgh_source *a = left, *b = right;
    const double ahead = ((cgh_scene *)scene)->occludes ? b->distance - a->distance
                                                        : fabs(a->distance) - fabs(b->distance);
    return ahead != 0 ? (ahead > 0) - (ahead < 0)
                      : (a->context > b->context) - (a->context < b->context);
}

void cgh_objects_choose_colour(cgh_objects *objects, int colour) {
    cgh_scene *scene = objects->scene;
    const bool has_points = objects->points.count > 0;
    cgh_source *layers = objects->sources + (has_points && !scene->occludes);
    int count = 0;
    for (int i = 0; i < scene->layer_count; i++) {
        for (int plane = 0; plane < cgh_max(scene->layers[i].depth.planes, 1); plane++) {
            if (!is_used(&objects->images[i], plane))
                continue;
            layers[count] = layer_source(objects, i, plane, colour, &objects->steps[count]);
            count++;
        }
    }
    qsort_r(layers, (size_t)count, sizeof *layers, in_schedule_order, scene);
    /* They are nearest of all, and nothing hides them. */
    if (has_points)
        objects->sources[scene->occludes ? count : 0] = point_source(objects, colour);
    objects->job->problem.source_count = count + has_points;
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
            if (is_used(&objects->images[i], plane))
                failures |= json_array_append_new(
                    list, json_real(distance_of(&objects->scene->layers[i], plane)));
    failures |= add_point_distances(&objects->points, list);
    if (failures)
        json_decref(list);
    return failures ? NULL : list;
}

void cgh_objects_free(cgh_objects *objects) {
    for (int i = 0; objects->images && objects->gpu_tables && i < objects->scene->layer_count;
         i++) {
        hifft_release(objects->job->engine, objects->gpu_tables[i], objects->images[i].table_bytes);
        cgh_layer_free(&objects->images[i]);
    }
    if (objects->gpu_emitters)
        hifft_release(objects->job->engine, objects->gpu_emitters, emitter_bytes(objects));
    free(objects->images);
    free(objects->gpu_tables);
    free(objects->points.items);
    free(objects->emitters);
    free(objects->sources);
    free(objects->steps);
}
