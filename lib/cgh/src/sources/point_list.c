#include "point_list.h"

#include <stdlib.h>

typedef struct growing_list {
    cgh_points *points;
    double shortest_wavelength;
} growing_list;

static cgh_status add_point(void *context, cgh_point point, cgh_error *error) {
    const growing_list *list = context;
    cgh_points *points = list->points;
    CGH_TRY(cgh_check_point(&point, list->shortest_wavelength, error));
    if (points->count == CGH_MOST_POINTS)
        return cgh_fail(error, CGH_INVALID, "expected at most %d points", CGH_MOST_POINTS);
    if (points->count == points->capacity) {
        points->capacity = 2 * points->capacity + 64;
        cgh_point *items = realloc(points->items, (size_t)points->capacity * sizeof *items);
        if (!items)
            return cgh_out_of_memory(error);
        points->items = items;
    }
    points->items[points->count++] = point;
    return CGH_OK;
}

cgh_status cgh_points_load(const cgh_scene *scene, cgh_points *points, cgh_error *error) {
    *points = (cgh_points){0};
    growing_list list = {points, cgh_shortest_wavelength(scene)};
    for (int64_t i = 0; i < scene->point_count; i++)
        CGH_TRY(add_point(&list, scene->points[i], error));
    const char *path = scene->point_file.path;
    if (!path)
        return CGH_OK;
    cgh_point_sink sink = {.add = add_point, .context = &list, .colours = scene->colours};
    cgh_status status = cgh_read_points(path, &sink, error);
    points->unused = sink.unused;
    if (status == CGH_OK && points->count == 0)
        status =
            cgh_fail(error, CGH_INVALID,
                     "found no points; expected CSV rows of x, y and z, or a PLY file's vertices");
    if (status != CGH_OK)
        cgh_add_context(error, "%s: points: %s", scene->file, path);
    return status;
}
