#include "points.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "disk.h"
#include "scene/node.h"

enum { LARGEST_FILE_GIB = 2, SPARE_LINES = 1024 };

cgh_status cgh_points_add(cgh_points *points, cgh_point point, cgh_error *error) {
    CGH_TRY(cgh_check_point(&point, cgh_shortest_wavelength(points->scene), error));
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

/* Reading too many points would take many seconds, and counting their lines takes a fraction. */
static cgh_status check_line_count(int descriptor, int64_t bytes, cgh_error *error) {
    char chunk[1 << 16];
    int64_t lines = 0;
    for (int64_t at = 0; bytes > CGH_MOST_POINTS && at < bytes; at += (int64_t)sizeof chunk) {
        const char *end = chunk + cgh_min(sizeof chunk, bytes - at);
        if (cgh_read_at(descriptor, at, chunk, end - chunk) != 0)
            break;
        for (const char *next = chunk; (next = memchr(next, '\n', (size_t)(end - next))); next++)
            lines++;
        if (lines > CGH_MOST_POINTS + SPARE_LINES)
            return cgh_fail(error, CGH_INVALID, "expected at most %d points, one a line",
                            CGH_MOST_POINTS);
    }
    return CGH_OK;
}

static cgh_status read_file(cgh_table *table, cgh_points *points, cgh_error *error) {
    struct stat facts = {0};
    if (fstat(fileno(table->file), &facts) == 0 && facts.st_size > (int64_t)LARGEST_FILE_GIB << 30)
        return cgh_fail(error, CGH_INVALID, "expected a file of at most %d GiB", LARGEST_FILE_GIB);
    CGH_TRY(cgh_table_next(table, error));
    if (table->count == 1 && strcmp(table->cells[0], "ply") == 0)
        return cgh_read_ply(table, points, error);
    CGH_TRY(check_line_count(fileno(table->file), facts.st_size, error));
    return cgh_read_csv(table, points, error);
}

cgh_status cgh_points_load(const cgh_scene *scene, cgh_points *points, cgh_error *error) {
    *points = (cgh_points){.scene = scene};
    for (int64_t i = 0; i < scene->point_count; i++)
        CGH_TRY(cgh_points_add(points, scene->points[i], error));
    const char *path = scene->point_file.path;
    if (!path)
        return CGH_OK;
    cgh_table table = {.file = fopen(path, "rb"), .keeps_comments = true};
    cgh_status status =
        table.file ? read_file(&table, points, error)
                   : cgh_fail(error, cgh_input_status(errno), "cannot open: %s", strerror(errno));
    if (table.file)
        fclose(table.file);
    if (status == CGH_OK && points->count == 0)
        status =
            cgh_fail(error, CGH_INVALID,
                     "found no points; expected CSV rows of x, y and z, or a PLY file's vertices");
    if (status != CGH_OK)
        cgh_add_context(error, "%s: points: %s", scene->file, path);
    return status;
}
