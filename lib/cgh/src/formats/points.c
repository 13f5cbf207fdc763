#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "point_readers.h"
#include "raster.h"

enum { LARGEST_FILE_GIB = 2, SPARE_LINES = 1024 };
enum { OVERBRIGHT = 2 }; /* colours that run to 1 may overshoot this far */

static cgh_status check_count(const cgh_point_reading *reading, double count, double other_bytes) {
    const cgh_point_request *request = reading->request;
    if (request->are_spots && count > CGH_MOST_SPOTS)
        return cgh_fail(reading->error, CGH_INVALID, "expected at most %d spots", CGH_MOST_SPOTS);
    if (count > CGH_MOST_POINTS)
        return cgh_fail(reading->error, CGH_INVALID, "expected at most %d points", CGH_MOST_POINTS);
    const double bytes =
        fmax(count * request->point_bytes, count * sizeof(cgh_point) + other_bytes);
    if (bytes > request->memory)
        return cgh_fail(
            reading->error, CGH_NO_ROOM,
            "the job does not fit: %.0f points need %s of memory, and the limit leaves %s", count,
            cgh_bytes_text(bytes).text, cgh_bytes_text(request->memory).text);
    return CGH_OK;
}

cgh_status cgh_take_columns(cgh_point_reading *reading, const cgh_columns *columns,
                            double expected) {
    cgh_columns *own = &reading->columns;
    *own = *columns;
    /* One colour alone is something else, as r is a radius. */
    const int *colour = own->place + CGH_POINT_RED;
    const int colours = (colour[0] >= 0) + (colour[1] >= 0) + (colour[2] >= 0);
    if (colours == 2)
        return cgh_fail(reading->error, CGH_INVALID,
                        "found two colours; expected red, green and blue");
    if (colours == 1)
        cgh_list_name(&own->unused, own->colour_name.text);
    for (int quantity = CGH_POINT_RED; colours == 1 && quantity < CGH_QUANTITIES; quantity++)
        own->place[quantity] = -1;
    const double given = reading->request->unit;
    for (int axis = 0; axis < 3; axis++) {
        if (given != 0 && own->unit[axis] != 0 && own->unit[axis] != given)
            return cgh_fail(reading->error, CGH_INVALID,
                            "its %c is in units of %g m, and `unit` says %g m; expected one unit",
                            "xyz"[axis], own -> unit[axis], given);
        reading->points->has_unit |= given != 0 || own->unit[axis] != 0;
        own->unit[axis] = own->unit[axis] != 0 ? own->unit[axis] : given != 0 ? given : 1;
    }
    reading->points->unused = own->unused;
    reading->points->needless = own->needless;
    return check_count(reading, expected, 0);
}

/* Any status but CGH_OK stops the reader. */
static cgh_status start_again(cgh_point_reading *reading) {
    reading->starts_again = true;
    return CGH_CANCELLED;
}

/* Colours are sRGB. Unless their type says what white is, it is 1, 255 or 65,535: the first that
 * holds them all. */
static cgh_status apply_colour(cgh_point_reading *reading, const double *stored, cgh_point *point) {
    const cgh_columns *columns = &reading->columns;
    const double known = columns->unit[CGH_POINT_RED], white = known != 0 ? known : reading->white;
    double light[CGH_RGB];
    for (int colour = 0; colour < CGH_RGB; colour++) {
        if (stored[colour] < 0 && columns->is_bare) {
            reading->has_normals = true;
            return start_again(reading);
        }
        if (!(stored[colour] >= 0 && stored[colour] <= UINT16_MAX))
            return cgh_fail(reading->error, CGH_INVALID,
                            "found the colour %g; expected 0 to 1, 255 or 65535", stored[colour]);
        if (stored[colour] > (white == 1 ? OVERBRIGHT : white) && known == 0) {
            reading->white = stored[colour] > UINT8_MAX ? UINT16_MAX : UINT8_MAX;
            return start_again(reading);
        }
        light[colour] = cgh_srgb_to_linear(stored[colour] / white);
        reading->has_fractions |= stored[colour] != floor(stored[colour]);
        reading->points->brightest = fmax(reading->points->brightest, stored[colour]);
    }
    reading->has_long_or_short |= fabs(hypot(hypot(stored[0], stored[1]), stored[2]) - 1) > 0.01;
    reading->points->white = known == UINT8_MAX ? 0 : white;
    for (int colour = 0; colour < CGH_RGB; colour++)
        point->amplitude[colour] *=
            sqrt(reading->request->colours == 1 ? cgh_luminance(light) : light[colour]);
    return CGH_OK;
}

static cgh_status append(cgh_point_reading *reading, const cgh_point *point) {
    cgh_points *points = reading->points;
    CGH_TRY(check_count(reading, (double)points->count + 1, 0));
    if (points->count == points->capacity) {
        points->capacity += points->capacity / 2 + 64;
        cgh_point *items = realloc(points->items, (size_t)points->capacity * sizeof *items);
        if (!items)
            return cgh_out_of_memory(reading->error);
        points->items = items;
    }
    points->items[points->count++] = *point;
    return CGH_OK;
}

cgh_status cgh_take_point(cgh_point_reading *reading, const double values[CGH_QUANTITIES],
                          int in_metres) {
    const cgh_columns *columns = &reading->columns;
    if (!isfinite(values[0]) || !isfinite(values[1]) || !isfinite(values[2])) {
        reading->points->missing++;
        return CGH_OK;
    }
    const double given = columns->place[CGH_POINT_AMPLITUDE] >= 0 ? values[CGH_POINT_AMPLITUDE] : 1,
                 amplitude = columns->has_intensity ? sqrt(given) : given,
                 phase = columns->place[CGH_POINT_PHASE] >= 0 ? values[CGH_POINT_PHASE] : 0,
                 radians = columns->unit[CGH_POINT_PHASE];
    cgh_point point = {.amplitude = {amplitude, amplitude, amplitude},
                       .phase = radians != 0 ? phase * radians : phase};
    for (int axis = 0; axis < 3; axis++)
        point.position[axis] = values[axis] * (in_metres >> axis & 1 ? 1 : columns->unit[axis]);
    reading->points->has_unit |= in_metres != 0;
    if (columns->place[CGH_POINT_RED] >= 0)
        CGH_TRY(apply_colour(reading, values + CGH_POINT_RED, &point));
    CGH_TRY(reading->request->check(&point, reading->request->wavelength, reading->error));
    return append(reading, &point);
}

/* Reads until the numbers keep one meaning throughout. */
static cgh_status read_settled(cgh_point_reading *reading,
                               cgh_status (*read)(cgh_point_reading *, void *), void *source) {
    cgh_points *points = reading->points;
    cgh_status status;
    do {
        *points = (cgh_points){.items = points->items, .capacity = points->capacity};
        reading->starts_again = false;
        status = read(reading, source);
        const bool are_normals = status == CGH_OK && reading->columns.is_bare &&
                                 !reading->has_normals && reading->has_fractions &&
                                 !reading->has_long_or_short;
        reading->has_normals |= are_normals;
        reading->starts_again |= are_normals;
    } while (reading->starts_again);
    return status;
}

/* ---- Arrays ---- */

static bool is_row_length(const cgh_point_reading *reading, int64_t count) {
    return (count == 2 && reading->request->are_spots) || count == 3 || count == 4 || count == 6;
}

/* The shape is (N, 3), (3, N), or (H, W, 3) as a depth camera gives it. */
static cgh_status read_array(cgh_point_reading *reading, void *source) {
    const cgh_raster *raster = source;
    const int64_t channels = cgh_raster_channels(raster),
                  total = raster->width * raster->height * channels;
    const bool by_columns = channels == 1 && !is_row_length(reading, raster->width);
    const int64_t length = channels > 1 ? channels
                           : by_columns ? raster->height
                                        : raster->width,
                  count = total / length;
    cgh_columns columns = cgh_bare_columns(reading, 0, (int)length);
    columns.place[CGH_POINT_AMPLITUDE] = length == 4 ? 3 : -1;
    CGH_TRY(cgh_take_columns(reading, &columns, (double)count));
    for (int64_t i = 0; i < count; i++) {
        double values[CGH_QUANTITIES] = {0};
        for (int quantity = 0; quantity < CGH_QUANTITIES; quantity++) {
            const int place = columns.place[quantity];
            if (place >= 0)
                values[quantity] =
                    cgh_sample_at(raster->sample, raster->pixels.memory,
                                  by_columns ? place * count + i : i * length + place);
        }
        const cgh_status status = cgh_take_point(reading, values, 0);
        if (status != CGH_OK) {
            cgh_add_context(reading->error, "point %" PRId64, i);
            return status;
        }
    }
    return CGH_OK;
}

static cgh_status check_array(const cgh_point_reading *reading, const cgh_raster *raster) {
    const int channels = cgh_raster_channels(raster);
    const int64_t length = channels > 1                            ? channels
                           : is_row_length(reading, raster->width) ? raster->width
                                                                   : raster->height;
    if (!is_row_length(reading, length) || raster->pages > 1 ||
        cgh_sample_is_complex(raster->sample))
        return cgh_fail(reading->error, CGH_INVALID,
                        "expected real numbers in the shape %s, or (N, 6) with colours",
                        reading->request->are_spots ? "(N, 2), (N, 3), (N, 4) with intensities"
                                                    : "(N, 3), (N, 4) with amplitudes");
    return check_count(reading,
                       (double)(raster->width * raster->height * channels) / (double)length,
                       cgh_raster_memory(raster, false));
}

static cgh_status read_npy(cgh_point_reading *reading) {
    cgh_file file = *reading->request->file;
    file.use = CGH_FOR_POINTS;
    cgh_raster raster;
    cgh_status status = cgh_raster_survey(&file, &raster, reading->error), own = CGH_OK;
    if (status == CGH_OK)
        status = own = check_array(reading, &raster);
    if (status == CGH_OK)
        status = cgh_raster_load(&file, 0, NULL, &raster, reading->error);
    if (status == CGH_OK)
        status = own = read_settled(reading, read_array, &raster);
    if (own != CGH_OK)
        cgh_add_context(reading->error, "%s", file.path);
    cgh_raster_free(&raster);
    return status;
}

/* ---- Text and PLY ---- */

/* Refuses a file of too many points early: counting its lines is far quicker than parsing them. */
static cgh_status check_line_count(const cgh_point_reading *reading, os_file file) {
    os_facts facts;
    os_facts_of(file, &facts);
    char chunk[1 << 16];
    int64_t lines = 0;
    for (int64_t at = 0; facts.bytes > CGH_MOST_POINTS && at < facts.bytes;
         at += (int64_t)sizeof chunk) {
        const char *end = chunk + cgh_min(sizeof chunk, facts.bytes - at);
        if (os_read_at(file, at, chunk, end - chunk) != 0)
            break;
        for (const char *next = chunk; (next = memchr(next, '\n', (size_t)(end - next))); next++)
            lines++;
        if (lines > CGH_MOST_POINTS + SPARE_LINES)
            return cgh_fail(reading->error, CGH_INVALID, "expected at most %d points, one a line",
                            CGH_MOST_POINTS);
    }
    return CGH_OK;
}

static cgh_status read_text(cgh_point_reading *reading, void *source) {
    cgh_table *table = source;
    CGH_TRY(cgh_table_start(table, table->file, reading->error));
    table->keeps_comments = true;
    CGH_TRY(cgh_table_next(table, reading->error));
    if (table->count == 1 && strcmp(table->cells[0], "ply") == 0)
        return cgh_read_ply(table, reading);
    CGH_TRY(check_line_count(reading, os_stream_file(table->file)));
    return cgh_read_csv(table, reading);
}

static cgh_status check_format(const char *start, int64_t bytes, cgh_error *error) {
    static const char *const others[][2] = {
        {"# .PCD", "a PCD"},  {"VERSION ", "a PCD"},
        {"LASF", "a LAS"},    {"ASTM-E57", "an E57"},
        {"MATLAB", "a .mat"}, {"PK\3\4", "a spreadsheet, .npz or other zip"}};
    if (bytes > (int64_t)LARGEST_FILE_GIB << 30)
        return cgh_fail(error, CGH_INVALID, "expected a file of at most %d GiB", LARGEST_FILE_GIB);
    for (int i = 0; i < CGH_COUNT(others); i++)
        if (strncmp(start, others[i][0], strlen(others[i][0])) == 0)
            return cgh_fail(
                error, CGH_INVALID,
                "found %s file; expected PLY, CSV or .npy, so convert it to one of those",
                others[i][1]);
    return CGH_OK;
}

cgh_status cgh_read_points(const cgh_point_request *request, cgh_points *points, cgh_error *error) {
    cgh_point_reading reading = {request, points, .white = 1, .error = error};
    *points = (cgh_points){0};
    if (request->file->array.data)
        return read_npy(&reading);
    cgh_table table = {0};
    os_facts facts;
    char start[16] = "";
    cgh_status status = cgh_input_open(request->file->path, &table.file, &facts, error);
    if (status == CGH_OK) {
        os_read_at(os_stream_file(table.file), 0, start, cgh_min(facts.bytes, sizeof start - 1));
        if (strncmp(start, "\x93NUMPY", 6) == 0) {
            fclose(table.file);
            return read_npy(&reading);
        }
        status = check_format(start, facts.bytes, error);
        if (status == CGH_OK)
            status = read_settled(&reading, read_text, &table);
        status = cgh_input_close(table.file, &facts, request->file->digest, status, error);
    }
    cgh_table_free(&table);
    if (status != CGH_OK)
        cgh_add_context(error, "%s", request->file->path);
    return status;
}
