/* What points.c shares with each format's reader. Messages leave out the file's name. */
#ifndef CGH_POINT_READERS_H
#define CGH_POINT_READERS_H

#include "points.h"
#include "table.h"

enum {
    CGH_POINT_AMPLITUDE = 3,
    CGH_POINT_PHASE,
    CGH_POINT_RED,
    CGH_QUANTITIES = CGH_POINT_RED + CGH_RGB
};

/* Where a row has each quantity. */
typedef struct cgh_columns {
    int place[CGH_QUANTITIES];   /* -1 where it has none */
    double unit[CGH_QUANTITIES]; /* metres, radians or white; 0 where the file does not say */
    int count;
    bool is_bare;                  /* the columns have no names */
    bool are_spots, has_intensity; /* in the place of the amplitude */
    bool is_model;
    cgh_text colour_name;       /* of the first that is a colour */
    cgh_error unused, needless; /* as in cgh_points */
} cgh_columns;

/* What the numbers mean can show late in a file. Reading then starts again, with more known. */
typedef struct cgh_point_reading {
    const cgh_point_request *request;
    cgh_points *points;
    cgh_columns columns;
    bool starts_again;
    double white;
    bool has_normals, has_labels;          /* in bare columns: the last three, and the first */
    bool has_long_or_short, has_fractions; /* of the colours so far, taken as vectors */
    cgh_error *error;
} cgh_point_reading;

/* The coordinates that every row must have. */
static inline int cgh_fewest_axes(const cgh_columns *columns) {
    return columns->are_spots && columns->place[2] < 0 ? 2 : 3;
}

cgh_columns cgh_no_columns(const cgh_point_reading *reading);
/* Adds a column, whose unit is in its name or else in `unit`, which may be NULL. After a failure,
 * the message says what was expected. */
cgh_status cgh_name_column(cgh_columns *columns, const char *name, const char *unit,
                           cgh_error *error);
/* Reads a unit such as "(mm)" or " in deg". */
cgh_status cgh_read_unit(cgh_columns *columns, int quantity, const char *text, cgh_error *error);
/* For 3, 4 or 6 numbers from the place `first`: x, y, z, and an amplitude or a colour. */
cgh_columns cgh_bare_columns(const cgh_point_reading *reading, int first, int count);
void cgh_list_name(cgh_error *list, const char *name);

/* Before the first point. `expected` is the count, where the file gives it. */
cgh_status cgh_take_columns(cgh_point_reading *reading, const cgh_columns *columns,
                            double expected);
/* Takes the value of each quantity that has a column. A set bit of `in_metres` means that this
 * coordinate had a unit of its own. */
cgh_status cgh_take_point(cgh_point_reading *reading, const double values[CGH_QUANTITIES],
                          int in_metres);

/* The table has just read the line "ply". */
cgh_status cgh_read_ply(cgh_table *table, cgh_point_reading *reading);
/* The table has just read the first line. */
cgh_status cgh_read_csv(cgh_table *table, cgh_point_reading *reading);

#endif
