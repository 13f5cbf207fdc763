/* Points as rows of x, y, z and an amplitude. Title lines and a header may come before them. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/names.h"
#include "point_readers.h"

enum { AMPLITUDE = 3, QUANTITIES };

/* Which cell holds each quantity, and what a bare number there is in metres. */
typedef struct csv_columns {
    int cell[QUANTITIES], count;
    double unit[QUANTITIES];
    bool is_named, is_comment, has_units;
    int other_cell; /* the last whose name is not a quantity's, or -1 */
    cgh_text other; /* that name */
    cgh_error flaw; /* reported only if this line turns out to be the header */
} csv_columns;

static const csv_columns IN_ORDER = {
    .cell = {0, 1, 2, 3}, .count = QUANTITIES, .unit = {1, 1, 1, 1}, .other_cell = -1};

/* Turns "(mm)", "_mm", " in mm" and the like into the length "1mm". With no unit it gives "1". */
static cgh_text unit_of(const char *text) {
    cgh_text length = {"1"};
    for (char *next = length.text + 1; *text && next < length.text + 16; text++) {
        if (strncmp(text, " in ", 4) == 0 || strncmp(text, "\xC2\xA0", 2) == 0)
            text += *text == ' ' ? 3 : 1;
        else if (isalnum((unsigned char)*text) || *text & 0x80)
            *next++ = *text;
    }
    return length;
}

/* Notes what one cell of a header names. `more` is its unit, if that is in the next cell. */
static void name_column(const cgh_table *table, int cell, const char *more, csv_columns *columns) {
    static const char *const names[] = {"x", "y", "z", "amplitude", "distance", "amp", NULL};
    static const int quantities[] = {0, 1, 2, AMPLITUDE, 2, AMPLITUDE};
    char name[16] = "";
    sscanf(table->cells[cell], "%15[a-zA-Z]", name);
    const char *rest = table->cells[cell] + strlen(name);
    const int index = isdigit((unsigned char)*rest) ? -1 : cgh_find_name(names, name),
              place = columns->count++;
    if (index < 0) {
        columns->other_cell = place;
        snprintf(columns->other.text, sizeof columns->other.text, "%s", table->cells[cell]);
        return;
    }
    const int quantity = quantities[index];
    const cgh_text unit = unit_of(more ? more : rest);
    const bool is_length = cgh_parse_length(unit.text, &columns->unit[quantity], NULL) == CGH_OK;
    columns->has_units |= is_length && unit.text[1];
    if (columns->cell[quantity] >= 0)
        cgh_table_refuse(table, cell, "one column for each quantity", &columns->flaw);
    else if (quantity == AMPLITUDE ? is_length && unit.text[1] : !is_length)
        cgh_table_refuse(table, cell, "a unit of nm, um, mm, cm or m, after each of x, y and z",
                         &columns->flaw);
    columns->cell[quantity] = place;
}

static csv_columns columns_named_in(const cgh_table *table) {
    csv_columns found = {
        .cell = {-1, -1, -1, -1}, .is_comment = table->is_comment, .other_cell = -1};
    /* Skip a first cell that is only a label, such as "columns:". */
    const char *colon = strrchr(table->cells[0], ':');
    for (int cell = colon && !colon[1]; cell < table->count; cell++) {
        const bool has_unit = table->separator == ' ' && cell + 1 < table->count &&
                              strchr("([", *table->cells[cell + 1]);
        name_column(table, cell, has_unit ? table->cells[cell + 1] : NULL, &found);
        cell += has_unit;
    }
    found.is_named = found.cell[0] >= 0 && found.cell[1] >= 0 && found.cell[2] >= 0;
    return found;
}

/* Reads up to the first row of numbers. */
static cgh_status read_header(cgh_table *table, csv_columns *columns, cgh_error *error) {
    struct {
        int count;
        char separator;
        cgh_error refusal;
    } title = {0};
    *columns = IN_ORDER;
    while (table->count > 0 && (table->is_comment || !cgh_table_has_numbers(table))) {
        const csv_columns found = columns_named_in(table);
        if (found.is_named && (!table->is_comment || !columns->is_named || columns->is_comment)) {
            *columns = found;
        } else if (!table->is_comment) {
            title.count = table->count;
            title.separator = table->separator;
            cgh_table_refuse(table, 0, "a header that names x, y and z, or three lengths",
                             &title.refusal);
        }
        CGH_TRY(cgh_table_next(table, error));
    }
    /* NumPy writes its header as a comment, but a comment may also just speak of x, y and z. */
    if (columns->is_comment && columns->count != table->count && !columns->has_units)
        *columns = IN_ORDER;
    if (*columns->flaw.message)
        return cgh_fail(error, CGH_INVALID, "%s", columns->flaw.message);
    /* A line with as many cells as the rows is not a title, but a header that we cannot read. */
    if (!columns->is_named && title.count >= 3 && title.count == table->count &&
        title.separator == table->separator)
        return cgh_fail(error, CGH_INVALID, "%s", title.refusal.message);
    return CGH_OK;
}

static cgh_status read_row(const cgh_table *table, const csv_columns *columns, cgh_point_sink *sink,
                           cgh_error *error) {
    if (table->count > columns->count)
        return cgh_table_refuse(table, columns->count,
                                columns->is_named
                                    ? "no more columns than the header names"
                                    : "only x, y, z and an amplitude, or a header that names them",
                                error);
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
    const cgh_status status = sink->add(sink->context, point, error);
    if (status != CGH_OK)
        cgh_add_context(error, "line %" PRId64, table->line_number);
    return status;
}

cgh_status cgh_read_csv(cgh_table *table, cgh_point_sink *sink, cgh_error *error) {
    csv_columns columns;
    CGH_TRY(read_header(table, &columns, error));
    if (columns.cell[AMPLITUDE] < 0 && columns.other_cell > columns.cell[0] &&
        cgh_table_number(table, columns.other_cell, &(double){0}, NULL) == CGH_OK)
        sink->unused = columns.other;
    while (table->count > 0) {
        if (!table->is_comment)
            CGH_TRY(read_row(table, &columns, sink, error));
        CGH_TRY(cgh_table_next(table, error));
    }
    return CGH_OK;
}
