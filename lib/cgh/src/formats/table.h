/* Text files of numbers, one row a line, as people and spreadsheets save them. */
#ifndef CGH_TABLE_H
#define CGH_TABLE_H

#include "input.h"

enum { CGH_MOST_CELLS = 1 << 16, CGH_LONGEST_LINE = 1 << 20 };

typedef struct cgh_table {
    FILE *file;
    int64_t line_number;
    bool keeps_comments, is_comment; /* a comment that is kept comes without its # */
    char separator;
    bool keeps_separator;     /* for the lines that follow, unless their numbers have another */
    bool has_seen_decimal[2]; /* a decimal point, and a decimal comma */
    int count;                /* without any empty cells at the end; 0 at the end of the file */
    int width;                /* with them */
    char **cells, *line;
} cgh_table;

/* Goes to the file's start. The table is zeros at first; free it whatever the status. */
cgh_status cgh_table_start(cgh_table *table, FILE *file, cgh_error *error);
void cgh_table_free(cgh_table *table);

/* Reads the next line that is neither blank nor a # comment. Cells are separated by semicolons or
 * tabs, and may then have decimal commas; otherwise by commas; otherwise by spaces. Quotes keep a
 * cell together. */
cgh_status cgh_table_next(cgh_table *table, cgh_error *error);

/* "" past the end of the row. */
const char *cgh_table_cell(const cgh_table *table, int cell);
/* Whether the text is NaN, infinity or a spreadsheet's word for no value. */
bool cgh_means_no_value(const char *text);
/* Whether the row starts with a number or such a word, as titles and headers do not. */
bool cgh_table_has_numbers(const cgh_table *table);

/* Fails with "line N: found CELL; expected ...". */
cgh_status cgh_table_refuse(const cgh_table *table, int cell, const char *expected,
                            cgh_error *error);
/* Reads a cell that must be a number with no unit. */
cgh_status cgh_table_number(const cgh_table *table, int cell, double *number, cgh_error *error);

#endif
