#include "table.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static char *trimmed(char *text) {
    static const char padding[] = " \t\r\n\"";
    text += strspn(text, padding);
    for (size_t end = strlen(text); end > 0 && strchr(padding, text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

static void split_line(cgh_table *table, char *rest) {
    const char *separator = strchr(rest, ';')    ? ";"
                            : strchr(rest, '\t') ? "\t"
                            : strchr(rest, ',')  ? ","
                                                 : " ";
    table->count = 0;
    while (rest && table->count < CGH_MOST_CELLS) {
        char *cell = trimmed(strsep(&rest, separator)), *comma = strchr(cell, ',');
        if (comma)
            *comma = '.';
        if (*cell || *separator != ' ')
            table->cells[table->count++] = cell;
    }
    while (table->count > 0 && !*table->cells[table->count - 1])
        table->count--;
}

/* Lines end in LF, CRLF or CR. Returns what stopped this one. */
static int read_line(cgh_table *table) {
    size_t length = 0;
    int next = getc(table->file);
    for (; next > 0 && next != '\n' && next != '\r' && length + 1 < sizeof table->line;
         next = getc(table->file))
        table->line[length++] = (char)next;
    table->line[length] = '\0';
    if (next != '\r')
        return next;
    next = getc(table->file);
    if (next != '\n')
        ungetc(next, table->file);
    return '\n';
}

cgh_status cgh_table_next(cgh_table *table, cgh_error *error) {
    table->count = 0;
    for (int end = 0; table->count == 0 && end != EOF;) {
        end = read_line(table);
        char *line = table->line;
        if (table->line_number++ == 0 && strncmp(line, "\xEF\xBB\xBF", 3) == 0)
            line += 3;
        if (end != '\n' && end != EOF)
            return cgh_fail(error, CGH_INVALID,
                            "line %" PRId64 ": expected UTF-8 text, in lines of under %d bytes",
                            table->line_number, CGH_LONGEST_LINE);
        /* A spreadsheet's #N/A or #DIV/0! is a bad value, and no comment. */
        table->is_comment = *line == '#' && !(line[1] >= 'A' && line[1] <= 'W');
        if (!table->is_comment || table->keeps_comments)
            split_line(table, line + table->is_comment);
    }
    return ferror(table->file) ? cgh_fail(error, CGH_INVALID, "cannot read: %s", strerror(errno))
                               : CGH_OK;
}

bool cgh_table_has_numbers(const cgh_table *table) {
    double number;
    return table->count > 0 && cgh_parse_length(table->cells[0], &number, NULL) == CGH_OK;
}

cgh_status cgh_table_refuse(const cgh_table *table, int cell, const char *expected,
                            cgh_error *error) {
    return cgh_fail(error, CGH_INVALID, "line %" PRId64 ", column %d: found \"%.40s\"; expected %s",
                    table->line_number, cell + 1, cell < table->count ? table->cells[cell] : "",
                    expected);
}

cgh_status cgh_table_number(const cgh_table *table, int cell, double *number, cgh_error *error) {
    if (cell < table->count && !strpbrk(table->cells[cell], "mM") &&
        cgh_parse_length(table->cells[cell], number, NULL) == CGH_OK)
        return CGH_OK;
    return cgh_table_refuse(table, cell, "a number", error);
}
