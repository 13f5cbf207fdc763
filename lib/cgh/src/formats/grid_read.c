/* An image as a table of numbers, as the makers of modulators supply their corrections. */
#include <math.h>
#include <string.h>

#include "readers.h"
#include "table.h"

typedef struct grid_layout {
    cgh_table table;
    int64_t skipped_lines; /* up to the first row of pixels */
    int first_cell;
} grid_layout;

static bool sniff(const char *start) {
    for (const char *next = start; next < start + CGH_SNIFFED_BYTES && *next; next++)
        if ((unsigned char)*next < ' ' && !strchr("\t\r\n", *next))
            return false;
    return !strchr("{[<", *start); /* JSON, XML or an empty file */
}

/* Whether the cells after the first count up from `first`. */
static bool counts_from(const cgh_table *table, int first) {
    double index;
    for (int cell = 1; cell < table->count; cell++)
        if (cgh_table_number(table, cell, &index, NULL) != CGH_OK || index != first + cell - 1)
            return false;
    return table->count > 1;
}

static bool is_index_row(const cgh_table *table) {
    const char *corner = cgh_table_cell(table, 0);
    if (strcmp(corner, "0") == 0)
        return table->count > 3 && counts_from(table, 0);
    return cgh_table_number(table, 0, &(double){0}, NULL) != CGH_OK &&
           (counts_from(table, 0) || counts_from(table, 1));
}

/* Reads up to the first row of pixels. A row of indices before it means a column of them too. */
static cgh_status skip_titles(grid_layout *layout, cgh_error *error) {
    cgh_table *table = &layout->table;
    cgh_error flaw = {""};
    for (int flawed_count = -1;;) {
        layout->skipped_lines = table->line_number;
        CGH_TRY(cgh_table_next(table, error));
        const bool has_indices = !layout->first_cell && is_index_row(table);
        /* A row of pixels with a bad first cell is no title. */
        if (table->count == 0 || (cgh_table_has_numbers(table) && !has_indices))
            return table->count == flawed_count ? cgh_fail(error, CGH_INVALID, "%s", flaw.message)
                                                : CGH_OK;
        const bool ends_in_number =
            cgh_table_number(table, table->count - 1, &(double){0}, NULL) == CGH_OK;
        layout->first_cell = has_indices || (!*table->cells[0] && !ends_in_number);
        flawed_count = ends_in_number && !has_indices ? table->count : -1;
        cgh_table_refuse(table, 0, "a number", &flaw);
    }
}

static cgh_status read_cell(const cgh_table *table, int cell, double *value, cgh_error *error) {
    *value = (double)NAN;
    return cgh_means_no_value(cgh_table_cell(table, cell))
               ? CGH_OK
               : cgh_table_number(table, cell, value, error);
}

static cgh_status read_header(cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    grid_layout *layout = reading->state;
    cgh_table *table = &layout->table;
    CGH_TRY(cgh_table_start(table, reading->file, reading->error));
    CGH_TRY(skip_titles(layout, reading->error));
    if (table->count == 0)
        return cgh_fail(reading->error, CGH_INVALID,
                        "found an unknown format; expected an image, or a table of numbers");
    const int cells = table->count;
    raster->width = cells - layout->first_cell;
    raster->sample = CGH_FLOAT64;
    raster->bits = 64;
    raster->has_no_white = true;
    for (double first_index = 0, value = 0; table->count > 0; raster->height++) {
        if (table->count > cells)
            return cgh_table_refuse(table, cells, "as many cells as in the first row",
                                    reading->error);
        for (int cell = cells - 1; cell >= 0; cell--) {
            CGH_TRY(read_cell(table, cell, &value, reading->error));
            raster->has_no_white &= !(value > floor(value));
        }
        first_index = raster->height == 0 ? value == 1 : first_index;
        if (layout->first_cell && value != first_index + (double)raster->height)
            return cgh_table_refuse(table, 0, "the row's index, since the columns have theirs",
                                    reading->error);
        CGH_TRY(cgh_table_next(table, reading->error));
    }
    return CGH_OK;
}

static cgh_status decode(cgh_reading *reading) {
    const cgh_raster *raster = reading->raster;
    grid_layout *layout = reading->state;
    cgh_table *table = &layout->table;
    CGH_TRY(cgh_reading_make_room(reading));
    CGH_TRY(cgh_table_start(table, reading->file, reading->error));
    for (int64_t row = 0; row < raster->height; row++) {
        do
            CGH_TRY(cgh_table_next(table, reading->error));
        while (table->count > 0 && table->line_number <= layout->skipped_lines);
        double *values = cgh_reading_row(reading, row);
        for (int x = 0; x < raster->width; x++)
            CGH_TRY(read_cell(table, layout->first_cell + x, &values[x], reading->error));
        cgh_reading_keep_row(reading, row);
    }
    return CGH_OK;
}

static void release(void *state) {
    cgh_table_free(&((grid_layout *)state)->table);
}

const cgh_image_reader cgh_grid_reader = {.state_bytes = sizeof(grid_layout),
                                          .sniff = sniff,
                                          .read_header = read_header,
                                          .decode = decode,
                                          .release = release};
