/* The loaded objects as the sources that a schedule propagates. */
#include <stdlib.h>

#include "objects.h"
#include "os/text.h"

static void *open_window(void *context, int colour, int64_t first_row, int64_t row_count,
                         cgh_placed_image *view) {
    cgh_layer_image *image = context;
    void *window = cgh_layer_window(image, colour, (cgh_span){first_row, row_count}, view);
    if (!image->store.problem)
        return window;
    free(window);
    return NULL;
}

static void add_layer_steps(const void *context, cgh_pass *pass, cgh_row_request request) {
    cgh_layer_args step = *(const cgh_layer_args *)context;
    step.tilt.per_column = request.turns_per_column;
    step.fold = request.fold;
    step.behind = request.behind;
    step.add = request.behind != 0;
    if (step.add)
        cgh_pass_apply(pass, &cgh_mask_op, &step);
    const bool has_maps = step.on_host.planes.values || step.on_host.phase.values;
    cgh_pass_apply(pass, has_maps ? &cgh_mapped_layer_op : &cgh_layer_op, &step);
}

static void add_point_steps(const void *context, cgh_pass *pass, cgh_row_request request) {
    cgh_points_args step = *(const cgh_points_args *)context;
    step.tilt.per_column = request.turns_per_column;
    step.fold = request.fold;
    step.behind = request.behind;
    cgh_pass_apply(pass, &cgh_points_op, &step);
}

static cgh_source layer_source(const cgh_objects *objects, int index, int plane, int colour,
                               cgh_layer_args *step) {
    cgh_layer_image *image = &objects->images[index];
    const double distance = cgh_distance_of(image->layer, plane);
    *step = (cgh_layer_args){.on_host = cgh_layer_view(image, image->tables, colour),
                             .seed = (uint64_t)objects->scene->seed,
                             .layer = (uint32_t)index,
                             .colour = (uint32_t)colour,
                             .plane = plane,
                             .random = image->layer->phase == CGH_RANDOM,
                             .spill = {image->scratch ? open_window : NULL, image}};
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
    objects->points_step = (cgh_points_args){.on_host = objects->emitters + first,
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
            if (!cgh_plane_is_used(&objects->images[i], plane))
                continue;
            layers[count] = layer_source(objects, i, plane, colour, &objects->steps[count]);
            count++;
        }
    }
    os_qsort_r(layers, (size_t)count, sizeof *layers, in_schedule_order, scene);
    /* They are nearest of all, and nothing hides them. */
    if (has_points)
        objects->sources[scene->occludes ? count : 0] = point_source(objects, colour);
    objects->job->problem.source_count = count + has_points;
}
