/* Points as the rows of a table. Titles, a header and a row of units may come before them. */
#include <inttypes.h>
#include <string.h>

#include "base/names.h"
#include "point_readers.h"

typedef struct csv_header {
    cgh_columns columns;
    bool is_named, is_comment;
    cgh_error flaw; /* reported only if this line turns out to be the header */
} csv_header;

static void read_names(const cgh_table *table, const cgh_point_reading *reading,
                       csv_header *header) {
    *header = (csv_header){.columns = cgh_no_columns(reading), .is_comment = table->is_comment};
    /* Skip a first cell that is only a label, such as "columns:" or "//". */
    const char *colon = strrchr(table->cells[0], ':');
    const bool has_label =
        table->separator == ' ' && ((colon && !colon[1]) || strcmp(table->cells[0], "//") == 0);
    for (int cell = has_label; cell < table->count; cell++) {
        const bool has_unit = table->separator == ' ' && cell + 1 < table->count &&
                              strchr("([", *table->cells[cell + 1]);
        cgh_error expected;
        if (cgh_name_column(&header->columns, table->cells[cell],
                            has_unit ? table->cells[cell + 1] : NULL, &expected) != CGH_OK)
            cgh_table_refuse(table, cell, expected.message, &header->flaw);
        cell += has_unit;
    }
    const int *place = header->columns.place;
    header->is_named =
        place[0] >= 0 && place[1] >= 0 && (place[2] >= 0 || header->columns.are_spots);
}

static bool is_value(const char *text) {
    return cgh_means_no_value(text) || cgh_parse_length(text, &(double){0}, NULL) == CGH_OK;
}

/* Whether the row has a position there, whatever its label is. */
static bool has_position(const cgh_table *table, const int *place) {
    int values = 0;
    for (int axis = 0; axis < 3; axis++)
        values += place[axis] >= 0 && is_value(cgh_table_cell(table, place[axis]));
    return values >= (table->separator == ' ' ? 3 - (place[2] < 0) : 1);
}

/* Between the header and the points, a line that fills the columns gives their units. */
static cgh_status read_units(const cgh_table *table, cgh_columns *columns, cgh_error *error) {
    for (int quantity = 0; quantity < CGH_POINT_RED; quantity++) {
        cgh_error expected;
        const int cell = columns->place[quantity];
        if (cell >= 0 &&
            cgh_read_unit(columns, quantity, cgh_table_cell(table, cell), &expected) != CGH_OK)
            return cgh_table_refuse(table, cell, expected.message, error);
    }
    return CGH_OK;
}

static bool is_first_point(const cgh_table *table, const csv_header *header, bool has_labels) {
    if (table->is_comment)
        return false;
    /* Scanners put the number of points on a line of its own. */
    if (cgh_table_has_numbers(table))
        return table->count > 1 || strspn(table->cells[0], "0123456789") < strlen(table->cells[0]);
    if (header->is_named)
        return table->count >= cgh_fewest_axes(&header->columns) &&
               has_position(table, header->columns.place);
    return has_labels && has_position(table, (int[]){1, 2, 3});
}

static bool has_units(const cgh_columns *columns) {
    return columns->unit[0] != 0 || columns->unit[1] != 0 || columns->unit[2] != 0;
}

/* Reads up to the first point. */
static cgh_status read_header(cgh_table *table, csv_header *header, cgh_point_reading *reading) {
    struct {
        int count;
        char separator;
        cgh_error refusal;
    } title = {0};
    bool may_have_labels = false;
    while (table->count > 0 && !is_first_point(table, header, reading->has_labels)) {
        csv_header found;
        read_names(table, reading, &found);
        const bool is_settled = header->is_named && !header->is_comment;
        if (found.is_named && (!table->is_comment || !is_settled)) {
            *header = found;
            table->keeps_separator = !found.is_comment && table->separator != ' ';
        } else if (!table->is_comment && header->is_named &&
                   table->count >= cgh_fewest_axes(&header->columns) &&
                   (is_settled || table->count <= header->columns.count)) {
            CGH_TRY(read_units(table, &header->columns, reading->error));
        } else if (!table->is_comment && table->count > 1) {
            title.count = table->count;
            title.separator = table->separator;
            cgh_table_refuse(table, 0, "a header that names x, y and z, or three lengths",
                             &title.refusal);
            may_have_labels |= table->count > 3 && has_position(table, (int[]){1, 2, 3});
        }
        CGH_TRY(cgh_table_next(table, reading->error));
    }
    /* NumPy writes its header as a comment, but a comment may also just speak of x, y and z. */
    if (header->is_comment && header->columns.count != table->count &&
        header->columns.count != table->width && !has_units(&header->columns))
        *header = (csv_header){0};
    if (*header->flaw.message)
        return cgh_fail(reading->error, CGH_INVALID, "%s", header->flaw.message);
    if (header->is_named)
        return CGH_OK;
    if (table->count == 0 && may_have_labels && !reading->has_labels) {
        reading->has_labels = reading->starts_again = true;
        return CGH_CANCELLED;
    }
    /* A line with as many cells as the rows is not a title, but a header that we cannot read. */
    if (title.count >= 3 - reading->request->are_spots && title.count == table->count &&
        title.separator == table->separator)
        return cgh_fail(reading->error, CGH_INVALID, "%s", title.refusal.message);
    header->columns =
        cgh_bare_columns(reading, reading->has_labels, table->count - reading->has_labels);
    return CGH_OK;
}

static cgh_status read_row(const cgh_table *table, cgh_point_reading *reading) {
    const cgh_columns *columns = &reading->columns;
    if (table->count > columns->count)
        return cgh_table_refuse(
            table, columns->count,
            columns->is_bare
                ? "only x, y, z and an amplitude or a colour, or a header that names them"
                : "no more columns than the header names",
            reading->error);
    static const char *const summaries[] = {"total", "sum", "mean", "average", NULL};
    if (cgh_find_name(summaries, table->cells[0]) >= 0)
        return cgh_table_refuse(table, 0, "a point, and not a spreadsheet's summary of them",
                                reading->error);
    double values[CGH_QUANTITIES] = {[CGH_POINT_AMPLITUDE] = 1};
    int in_metres = 0;
    bool is_missing = false;
    for (int axis = 0; axis < cgh_fewest_axes(columns); axis++) {
        const int cell = columns->place[axis];
        const char *text = cgh_table_cell(table, cell);
        if (cgh_parse_length(text, &values[axis], NULL) == CGH_OK) {
            in_metres |= strpbrk(text, "mM") ? 1 << axis : 0;
            continue;
        }
        if (cell >= table->width || (*text && !cgh_means_no_value(text)))
            return cgh_table_refuse(table, cell, "a length", reading->error);
        values[axis] = (double)NAN;
        is_missing = true;
    }
    for (int quantity = 3; quantity < CGH_QUANTITIES && !is_missing; quantity++) {
        const int cell = columns->place[quantity];
        if (cell >= 0 && (cell < table->count || quantity >= CGH_POINT_RED))
            CGH_TRY(cgh_table_number(table, cell, &values[quantity], reading->error));
    }
    const cgh_status status = cgh_take_point(reading, values, in_metres);
    if (status != CGH_OK)
        cgh_add_context(reading->error, "line %" PRId64, table->line_number);
    return status;
}

cgh_status cgh_read_csv(cgh_table *table, cgh_point_reading *reading) {
    csv_header header = {0};
    CGH_TRY(read_header(table, &header, reading));
    CGH_TRY(cgh_take_columns(reading, &header.columns, 0));
    while (table->count > 0) {
        if (table->is_comment)
            reading->points->commented += table->count >= cgh_fewest_axes(&header.columns) &&
                                          has_position(table, header.columns.place);
        else
            CGH_TRY(read_row(table, reading));
        CGH_TRY(cgh_table_next(table, reading->error));
    }
    return CGH_OK;
}
