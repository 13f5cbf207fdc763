#include "point_list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Few benches are longer, so bare numbers that go farther are likely not metres. */
static const double FARTHEST_LIKELY = 2;

static void comment_on_file(const cgh_scene *scene, cgh_caller *caller, const cgh_points *points) {
    cgh_error place;
    cgh_set_message(&place, "%s: points: %s", scene->file, scene->point_file.path);
    const bool are_several = strstr(points->unused.message, "\", \"");
    if (*points->unused.message)
        cgh_say(caller, CGH_WARNING,
                "%s: the column%s %s %s not used; the names that count are x, y, z, amplitude, "
                "phase, red, green and blue",
                place.message, are_several ? "s" : "", points->unused.message,
                are_several ? "are" : "is");
    if (*points->needless.message)
        cgh_say(caller, CGH_NOTE, "%s: not used: %s", place.message, points->needless.message);
    if (points->missing)
        cgh_say(caller, CGH_WARNING,
                "%s: skipped %" PRId64 " of %" PRId64 " points, which have no finite position",
                place.message, points->missing, points->missing + points->count);
    if (points->commented)
        cgh_say(caller, CGH_NOTE, "%s: rows that begin with # are comments: skipped %" PRId64,
                place.message, points->commented);
    if (points->white > 1 && points->brightest < points->white / 16)
        cgh_say(caller, CGH_WARNING,
                "%s: its colours reach only %g, and white is taken as %g; `amplitude` gives light "
                "as it is",
                place.message, points->brightest, points->white);
    double farthest = 0;
    for (int64_t i = 0; i < points->count; i++)
        farthest = fmax(farthest, fabs(points->items[i].position[2]));
    if (!points->has_unit && farthest > FARTHEST_LIKELY)
        cgh_say(caller, CGH_WARNING,
                "%s: bare numbers are metres, so z reaches %g m; give the `unit`, as in "
                "\"points\": {\"file\": \"%s\", \"unit\": \"mm\"}",
                place.message, farthest, scene->point_file.name);
}

cgh_status cgh_points_load(const cgh_scene *scene, cgh_caller *caller, double point_bytes,
                           cgh_points *points) {
    static const double metres[] = {0, 1e-9, 1e-6, 1e-6, 1e-6, 1e-3, 1e-2, 1};
    cgh_error *error = caller->error;
    *points = (cgh_points){0};
    if (scene->point_count) {
        const size_t bytes = (size_t)scene->point_count * sizeof(cgh_point);
        if (!(points->items = malloc(bytes)))
            return cgh_out_of_memory(error);
        memcpy(points->items, scene->points, bytes);
        points->count = scene->point_count;
    }
    if (!scene->point_file.path)
        return CGH_OK;
    const cgh_point_request request = {&scene->point_file,
                                       metres[scene->point_unit],
                                       scene->colours,
                                       cgh_parsing_room(caller->options.memory),
                                       point_bytes,
                                       cgh_check_point,
                                       cgh_shortest_wavelength(scene)};
    cgh_status status = cgh_read_points(&request, points, error);
    if (status == CGH_OK && points->count == 0)
        status =
            cgh_fail(error, CGH_INVALID,
                     "%s: found no points%s; expected rows of x, y and z, or a PLY file's vertices",
                     scene->point_file.path, points->missing ? " with a finite position" : "");
    if (status == CGH_OK)
        comment_on_file(scene, caller, points);
    else
        cgh_add_context(error, "%s: points", scene->file);
    return status;
}
