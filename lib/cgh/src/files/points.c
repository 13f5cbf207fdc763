#include "points.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "disk.h"
#include "scene/node.h"

enum { AMPLITUDE = 3, QUANTITIES };
enum { LARGEST_FILE_GIB = 2, SPARE_LINES = 1024 };

/* Which cell holds each of x, y, z and the amplitude, and what a bare number there is in metres. */
typedef struct csv_columns {
    int cell[QUANTITIES];
    double unit[QUANTITIES];
    bool named;
} csv_columns;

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

/* Takes "z", "distance (mm)", "X [um]" or "y_mm". A line that does not name x, y and z is a title.
 */
static cgh_status read_header(const cgh_table *table, csv_columns *columns, cgh_error *error) {
    static const char *const names[] = {"x", "y", "z", "amplitude", "distance", NULL};
    csv_columns found = {.cell = {-1, -1, -1, -1}, .unit = {1, 1, 1, 1}, .named = true};
    for (int cell = 0; cell < table->count; cell++) {
        char name[16] = "", unit[16] = "1";
        sscanf(table->cells[cell], "%15[a-zA-Z]%*[ _([/]%14[^])]", name, unit + 1);
        const int index = cgh_find_name(names, name), quantity = index == QUANTITIES ? 2 : index;
        if (index < 0)
            continue;
        found.cell[quantity] = cell;
        if (quantity != AMPLITUDE &&
            cgh_parse_length(unit, &found.unit[quantity], NULL) != CGH_OK && table->count >= 3 &&
            !table->is_comment)
            return cgh_table_refuse(table, cell, "a unit of nm, um, mm, cm or m", error);
    }
    if (found.cell[0] >= 0 && found.cell[1] >= 0 && found.cell[2] >= 0)
        *columns = found;
    else if (table->count >= 3 && !table->is_comment)
        return cgh_table_refuse(table, 0, "a header that names x, y and z, or three lengths",
                                error);
    return CGH_OK;
}

static cgh_status read_row(const cgh_table *table, const csv_columns *columns, cgh_points *points,
                           cgh_error *error) {
    if (!columns->named && table->count > QUANTITIES)
        return cgh_table_refuse(
            table, QUANTITIES, "only x, y, z and an amplitude, or a header that names them", error);
    cgh_point point;
    for (int axis = 0; axis < 3; axis++) {
        const int cell = columns->cell[axis];
        if (cell >= table->count ||
            cgh_parse_length(table->cells[cell], &point.position[axis], NULL) != CGH_OK)
            return cgh_table_refuse(table, cell, "a length", error);
        point.position[axis] *= strpbrk(table->cells[cell], "mM") ? 1 : columns->unit[axis];
    }
    double amplitude = 1;
    if (columns->cell[AMPLITUDE] >= 0 && columns->cell[AMPLITUDE] < table->count)
        CGH_TRY(cgh_table_number(table, columns->cell[AMPLITUDE], &amplitude, error));
    point.amplitude[0] = point.amplitude[1] = point.amplitude[2] = amplitude;
    const cgh_status status = cgh_points_add(points, point, error);
    if (status != CGH_OK)
        cgh_add_context(error, "line %" PRId64, table->line_number);
    return status;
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
    csv_columns columns = {.cell = {0, 1, 2, 3}, .unit = {1, 1, 1, 1}};
    while (table->count > 0) {
        const bool is_header = !points->count && !columns.named && !cgh_table_has_numbers(table);
        if (is_header) /* NumPy writes one as a comment */
            CGH_TRY(read_header(table, &columns, error));
        else if (!table->is_comment)
            CGH_TRY(read_row(table, &columns, points, error));
        CGH_TRY(cgh_table_next(table, error));
    }
    return CGH_OK;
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
