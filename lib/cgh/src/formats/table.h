/* Text files of numbers, one row a line, as people and spreadsheets save them. */
#ifndef CGH_TABLE_H
#define CGH_TABLE_H

#include <stdio.h>

#include "base/base.h"

enum { CGH_MOST_CELLS = 32, CGH_LONGEST_LINE = 2048 };

typedef struct cgh_table {
    FILE *file;
    int64_t line_number;
    bool keeps_comments, is_comment; /* a comment that is kept comes without its # */
    char separator;
    bool has_seen_decimal[2]; /* a decimal point, and a decimal comma */
    int count;                /* 0 at the end of the file */
    char *cells[CGH_MOST_CELLS];
    char line[CGH_LONGEST_LINE];
} cgh_table;

/* Reads the next line that is neither blank nor a # comment. Cells are separated by semicolons or
 * tabs, and may then have decimal commas; otherwise by commas; otherwise by spaces. */
cgh_status cgh_table_next(cgh_table *table, cgh_error *error);

/* Whether the row starts with a number or a spreadsheet's error, as titles and headers do not. */
bool cgh_table_has_numbers(const cgh_table *table);

/* Fails with "line N: found CELL; expected ...". */
cgh_status cgh_table_refuse(const cgh_table *table, int cell, const char *expected,
                            cgh_error *error);
/* Reads a cell that must be a number with no unit. */
cgh_status cgh_table_number(const cgh_table *table, int cell, double *number, cgh_error *error);

#endif
