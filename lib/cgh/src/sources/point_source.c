#include "point_source.h"

#include <stdlib.h>

#include "advice.h"

enum { LISTED_POINT_BYTES = 1 << 10 }; /* in the scene's JSON and in the recipe */

static int64_t emitter_bytes(const cgh_point_cloud *cloud) {
    return cloud->points.count * cloud->scene->colours * (int64_t)sizeof(cgh_emitter);
}

static cgh_status survey(void *source, cgh_scene *scene, cgh_caller *caller, cgh_needs *needs,
                         cgh_source_summary *summary) {
    cgh_point_cloud *cloud = source;
    const cgh_points *points = &cloud->points;
    cloud->scene = scene;
    const double point_bytes = sizeof(cgh_point) + (double)scene->colours * sizeof(cgh_emitter);
    CGH_TRY(cgh_points_load(scene, caller, point_bytes, &cloud->points));
    if (points->count == 0)
        return CGH_OK;
    const double rows = (double)scene->size[CGH_Y];
    *summary =
        (cgh_source_summary){.plane_count = 1,
                             .tallest = scene->size[CGH_Y],
                             .rows = rows,
                             .values = (double)points->count * (double)scene->size[CGH_X] * rows,
                             .op = &cgh_points_op,
                             .is_foremost = true,
                             .is_costly = true};
    needs->held_bytes +=
        (double)points->count * point_bytes + (double)scene->point_count * LISTED_POINT_BYTES;
    needs->uploaded_bytes += (double)emitter_bytes(cloud);
    cgh_advise_on_points(&(cgh_adviser){scene, caller}, points->items, points->count);
    return CGH_OK;
}

static cgh_status make_emitters(void *source, const cgh_storage *storage, cgh_error *error) {
    (void)storage;
    cgh_point_cloud *cloud = source;
    const cgh_scene *scene = cloud->scene;
    CGH_TRY(cgh_mirror_allocate(&cloud->emitters, emitter_bytes(cloud), error));
    cgh_emitter *next = cloud->emitters.on_host;
    const int64_t centre_x = scene->size[CGH_X] / 2, centre_y = scene->size[CGH_Y] / 2;
    for (int colour = 0; colour < scene->colours; colour++) {
        for (int64_t i = 0; i < cloud->points.count; i++) {
            const cgh_point *point = &cloud->points.items[i];
            *next++ = (cgh_emitter){
                .x = point->position[CGH_X] + (double)centre_x * scene->pitch[CGH_X],
                .y = point->position[CGH_Y] + (double)centre_y * scene->pitch[CGH_Y],
                .z = point->position[2],
                .strength = point->amplitude[colour] * scene->pitch[CGH_X] * scene->pitch[CGH_Y] *
                            point->position[2] / scene->wavelength[colour],
                .turns = remainder(point->phase / (2 * M_PI), 1)};
        }
    }
    return CGH_OK;
}

static cgh_status start(void *source, const cgh_runtime *runtime) {
    return cgh_mirror_upload(&((cgh_point_cloud *)source)->emitters, runtime);
}

static cgh_status stop(void *source, const cgh_runtime *runtime) {
    cgh_mirror_release(&((cgh_point_cloud *)source)->emitters, runtime);
    return CGH_OK;
}

static void free_points(void *source, cgh_spares *spares) {
    (void)spares;
    cgh_point_cloud *cloud = source;
    free(cloud->points.items);
    cgh_mirror_free(&cloud->emitters);
}

cgh_points_args cgh_points_args_of(const cgh_point_cloud *cloud, int colour) {
    const cgh_scene *scene = cloud->scene;
    const int64_t first = colour * cloud->points.count;
    const cgh_emitter *on_host = cloud->emitters.on_host, *on_gpu = cloud->emitters.on_gpu;
    return (cgh_points_args){.on_host = on_host + first,
                             .on_gpu = on_gpu ? on_gpu + first : NULL,
                             .count = (int32_t)cloud->points.count,
                             .width = (int32_t)scene->size[CGH_X],
                             .fold = 1,
                             .pitch = {scene->pitch[CGH_X], scene->pitch[CGH_Y]},
                             .wavelength = scene->wavelength[colour]};
}

static void add_light(cgh_program *program, const cgh_plane *plane, cgh_row_request request) {
    const cgh_point_cloud *cloud = plane->context;
    cgh_points_args *args = cgh_add_apply(
        program, &cgh_points_op, (double)cloud->points.count * (double)cloud->scene->size[CGH_X]);
    if (!args)
        return;
    *args = cgh_points_args_of(cloud, request.colour % CGH_RGB);
    args->tilt.per_column = request.turns_per_column;
    args->fold = request.fold;
    args->behind = request.behind;
}

static int list_planes(const void *source, cgh_plane *planes) {
    static const cgh_plane_kind kind = {.add_light = add_light};
    const cgh_point_cloud *cloud = source;
    *planes = (cgh_plane){.rows = {0, cloud->scene->size[CGH_Y]},
                          .is_foremost = true,
                          .kind = &kind,
                          .context = cloud};
    return 1;
}

static int list_distances(const void *source, json_t *list) {
    return cgh_list_depths(&((const cgh_point_cloud *)source)->points, list);
}

const cgh_source_kind cgh_point_source = {.size = sizeof(cgh_point_cloud),
                                          .survey = survey,
                                          .allocate = make_emitters,
                                          .start = start,
                                          .list_planes = list_planes,
                                          .list_distances = list_distances,
                                          .stop = stop,
                                          .free = free_points};
