/* Widens what is drawn of a slice by the solid's reach, and each point to a disc. A new sample
 * takes the colour of the nearest that was drawn. The cost depends on neither width. */
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "slice.h"

/* More rows than a grid has, and still within 16 bits when it is added to those. */
enum { NO_RISE = 20000, STRIP_COLUMNS = 64 };

typedef struct widening {
    const cgh_slice *slice;
    int32_t tallest;
    const int32_t *half_widths; /* of a drawn sample's cover, that many rows away from it */
} widening;

static cgh_status find_rises(void *context, int64_t strip, cgh_error *error) {
    (void)error;
    const cgh_slice *slice = context;
    const cgh_span *samples = cgh_slice_samples(slice), rows = samples[CGH_Y];
    const int64_t left = samples[CGH_X].first + strip * STRIP_COLUMNS,
                  width = cgh_min(STRIP_COLUMNS, cgh_end(samples[CGH_X]) - left);
    int16_t run[STRIP_COLUMNS];
    for (int x = 0; x < STRIP_COLUMNS; x++)
        run[x] = -NO_RISE;
    for (int64_t row = rows.first; row < cgh_end(rows); row++) {
        const float *depths = slice->depths + row * slice->stride + left;
        int16_t *rises = slice->rises + row * slice->stride + left;
        for (int64_t x = 0; x < width; x++)
            rises[x] = run[x] = (int16_t)(depths[x] < HUGE_VALF ? 0 : run[x] - 1);
    }
    for (int x = 0; x < STRIP_COLUMNS; x++)
        run[x] = NO_RISE;
    for (int64_t row = cgh_end(rows) - 1; row >= rows.first; row--) {
        int16_t *rises = slice->rises + row * slice->stride + left;
        for (int64_t x = 0; x < width; x++) {
            run[x] = (int16_t)(rises[x] == 0 ? 0 : run[x] + 1);
            rises[x] = (int16_t)(run[x] < -rises[x] ? run[x] : rises[x]);
        }
    }
    return CGH_OK;
}

/* For a sample that is covered, the column of the nearest that is drawn. */
typedef struct source {
    int32_t column, squared;
} source;

/* Goes along a row by `step`, with the nearest drawn sample so far and how much farther any covers.
 */
static void sweep(const widening *own, const int16_t *rises, int32_t width, int32_t step,
                  source *sources) {
    int32_t left = 0, column = 0, squared_rise = 0;
    for (int32_t i = 0, x = step > 0 ? 0 : width - 1; i < width; i++, x += step, left--) {
        const int32_t rise = abs(rises[x]);
        if (rise > own->tallest && left <= 0)
            continue;
        int32_t squared = left > 0 ? (x - column) * (x - column) + squared_rise : INT32_MAX;
        if (rise <= own->tallest) {
            left = left > own->half_widths[rise] ? left : own->half_widths[rise] + 1;
            if (rise * rise <= squared) {
                column = x;
                squared = squared_rise = rise * rise;
            }
        }
        if (squared < sources[x].squared)
            sources[x] = (source){column, squared};
    }
}

static void widen_row(const widening *own, int64_t row, source *sources) {
    const cgh_slice *slice = own->slice;
    const cgh_span columns = cgh_slice_samples(slice)[CGH_X];
    const int64_t first = row * slice->stride + columns.first,
                  bytes = cgh_sample_bytes(slice->real);
    const int16_t *rises = slice->rises + first;
    const int colours = slice->solid->scene->colours;
    for (int64_t x = 0; x < columns.count; x++)
        sources[x] = (source){0, INT32_MAX};
    sweep(own, rises, (int32_t)columns.count, 1, sources);
    sweep(own, rises, (int32_t)columns.count, -1, sources);
    for (int64_t x = 0, end; x < columns.count; x = end) {
        for (end = x; end < columns.count && sources[end].squared == INT32_MAX;)
            end++;
        for (int sheet = 0; end > x && sheet <= colours; sheet++)
            memset((char *)slice->sheets[sheet] + (first + x) * bytes, 0,
                   (size_t)((end - x) * bytes));
        if (end > x)
            continue;
        end++;
        cgh_set_real(slice->real, slice->sheets[colours], first + x, 1);
        const int64_t drawn = first + sources[x].column + rises[sources[x].column] * slice->stride;
        /* Other threads read what is drawn, so that is not written again. */
        for (int colour = 0; rises[x] != 0 && colour < colours; colour++)
            cgh_set_real(slice->real, slice->sheets[colour], first + x,
                         cgh_sample_at(slice->real, slice->sheets[colour], drawn));
    }
}

static cgh_status widen_rows(void *context, cgh_span rows, cgh_error *error) {
    const widening *own = context;
    const cgh_span *samples = cgh_slice_samples(own->slice);
    source *sources = malloc((size_t)samples[CGH_X].count * sizeof *sources);
    if (!sources)
        return cgh_out_of_memory(error);
    for (int64_t row = rows.first; row < cgh_end(rows); row++)
        widen_row(own, samples[CGH_Y].first + row, sources);
    free(sources);
    return CGH_OK;
}

/* The band of rays is a rectangle, so a drawn sample covers one, with corners of the radius. */
cgh_status cgh_widen_slice(cgh_slice *slice, cgh_error *error) {
    const cgh_solid *solid = slice->solid;
    const cgh_span *samples = cgh_slice_samples(slice);
    const int32_t tallest =
        (int32_t)fmin(solid->reach[CGH_Y] + solid->radius, (double)samples[CGH_Y].count);
    int32_t *half_widths = malloc(((size_t)tallest + 1) * sizeof *half_widths);
    if (!half_widths)
        return cgh_out_of_memory(error);
    for (int32_t rise = 0; rise <= tallest; rise++) {
        const double beyond = fmax(rise - solid->reach[CGH_Y], 0);
        half_widths[rise] = solid->reach[CGH_X] +
                            (int32_t)sqrt(fmax(solid->radius * solid->radius - beyond * beyond, 0));
    }
    cgh_status status =
        cgh_for_each(slice->threads, slice->threads,
                     cgh_divide_up(samples[CGH_X].count, STRIP_COLUMNS), find_rises, slice, error);
    if (status == CGH_OK)
        status = cgh_for_rows(slice->threads, samples[CGH_Y].count, widen_rows,
                              &(widening){slice, tallest, half_widths}, error);
    free(half_widths);
    return status;
}
