#include "point_list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Few benches are longer, so bare numbers that go farther are likely not metres. */
static const double FARTHEST_LIKELY = 2;

enum { MOST_DISTANCES = 16 }; /* beyond this the recipe gives only the two ends */

static const char *key_of(const cgh_point_request *request) {
    return request->are_spots ? "far_field.spots" : request->is_model ? "model.file" : "points";
}

static void comment_on_file(const cgh_scene *scene, cgh_caller *caller,
                            const cgh_point_request *request, const cgh_points *points) {
    cgh_error place;
    cgh_set_message(&place, "%s: %s: %s", scene->file, key_of(request), request->file->path);
    const bool are_several = strstr(points->unused.message, "\", \"");
    if (*points->unused.message)
        cgh_say(caller, CGH_WARNING,
                "%s: the column%s %s %s not used; the names that count are x, y, %s, red, green "
                "and blue",
                place.message, are_several ? "s" : "", points->unused.message,
                are_several ? "are" : "is",
                request->are_spots  ? "dz, intensity, amplitude"
                : request->is_model ? "z, amplitude"
                                    : "z, amplitude, phase");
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
    if (!points->has_unit && !request->is_model && farthest > FARTHEST_LIKELY)
        cgh_say(caller, CGH_WARNING,
                "%s: bare numbers are metres, so z reaches %g m; give the `unit`, as in "
                "\"%s\": {\"file\": \"%s\", \"unit\": \"mm\"}",
                place.message, farthest, request->are_spots ? "spots" : "points",
                request->file->name);
}

static cgh_status read_file(const cgh_scene *scene, cgh_caller *caller, cgh_point_request request,
                            cgh_points *points) {
    cgh_error *error = caller->error;
    request.colours = scene->colours;
    request.memory = cgh_parsing_room(caller->options.memory);
    request.wavelength = cgh_shortest_wavelength(scene);
    cgh_status status = cgh_read_points(&request, points, error);
    if (status == CGH_OK && points->count == 0)
        status =
            cgh_fail(error, CGH_INVALID,
                     "%s: found no points%s; expected rows of x, y and z, or a PLY file's vertices",
                     request.file->path, points->missing ? " with a finite position" : "");
    if (status == CGH_OK)
        comment_on_file(scene, caller, &request, points);
    else
        cgh_add_context(error, "%s: %s", scene->file, key_of(&request));
    return status;
}

cgh_status cgh_points_load(const cgh_scene *scene, cgh_caller *caller, double point_bytes,
                           cgh_points *points) {
    *points = (cgh_points){0};
    if (scene->point_file.path)
        return read_file(scene, caller,
                         (cgh_point_request){&scene->point_file, cgh_unit_metres(scene->point_unit),
                                             .point_bytes = point_bytes, .check = cgh_check_point},
                         points);
    const size_t bytes = (size_t)scene->point_count * sizeof(cgh_point);
    if (bytes && !(points->items = malloc(bytes)))
        return cgh_out_of_memory(caller->error);
    if (bytes)
        memcpy(points->items, scene->points, bytes);
    points->count = scene->point_count;
    return CGH_OK;
}

static cgh_status check_light(const cgh_point *spot, double wavelength, cgh_error *error) {
    (void)wavelength;
    for (int colour = 0; colour < CGH_RGB; colour++)
        if (!(spot->amplitude[colour] >= 0 && spot->amplitude[colour] <= 1e9))
            return cgh_fail(error, CGH_INVALID, "expected an intensity from 0 to 1e18");
    return CGH_OK;
}

cgh_status cgh_cloud_load(const cgh_scene *scene, cgh_caller *caller, double point_bytes,
                          cgh_points *points) {
    *points = (cgh_points){0};
    return read_file(scene, caller,
                     (cgh_point_request){&scene->model.file, .point_bytes = point_bytes,
                                         .check = check_light, .is_model = true},
                     points);
}

static cgh_spot listed_spot(const cgh_far_target *far, int64_t index) {
    if (!far->grid.counts[CGH_X])
        return far->spot_count ? far->spots[index] : (cgh_spot){.intensity = 1};
    const int64_t place[2] = {index % far->grid.counts[CGH_X], index / far->grid.counts[CGH_X]};
    cgh_spot spot = {.intensity = 1};
    for (int axis = 0; axis < 2; axis++)
        spot.position[axis] = far->grid.center[axis] +
                              ((double)place[axis] - (double)(far->grid.counts[axis] - 1) / 2) *
                                  far->grid.spacing[axis];
    return spot;
}

cgh_status cgh_spots_load(const cgh_scene *scene, cgh_caller *caller, cgh_points *spots) {
    const cgh_far_target *far = &scene->far;
    *spots = (cgh_points){0};
    if (far->spot_file.path)
        return read_file(scene, caller,
                         (cgh_point_request){&far->spot_file, cgh_unit_metres(far->spot_unit),
                                             .point_bytes = sizeof(cgh_point), .check = check_light,
                                             .are_spots = true},
                         spots);
    const int64_t count =
        cgh_max(far->spot_count + far->grid.counts[CGH_X] * far->grid.counts[CGH_Y], 1);
    if (!(spots->items = malloc((size_t)count * sizeof(cgh_point))))
        return cgh_out_of_memory(caller->error);
    for (; spots->count < count; spots->count++) {
        const cgh_spot spot = listed_spot(far, spots->count);
        const double *at = spot.position, amplitude = sqrt(spot.intensity);
        spots->items[spots->count] =
            (cgh_point){{at[0], at[1], at[2]}, .amplitude = {amplitude, amplitude, amplitude}};
    }
    return CGH_OK;
}

int cgh_list_depths(const cgh_points *points, json_t *list) {
    double distances[MOST_DISTANCES + 1], least = HUGE_VAL, greatest = -HUGE_VAL;
    int count = 0, failures = 0;
    for (int64_t i = 0; i < points->count; i++) {
        const double z = points->items[i].position[2];
        least = fmin(least, z);
        greatest = fmax(greatest, z);
        int same = 0;
        while (same < count && distances[same] != z)
            same++;
        if (same == count && count <= MOST_DISTANCES)
            distances[count++] = z;
    }
    if (count > MOST_DISTANCES) {
        distances[0] = least;
        distances[1] = greatest;
        count = 2;
    }
    for (int i = 0; i < count; i++)
        failures |= json_array_append_new(list, json_real(distances[i]));
    return failures;
}
