#include "table.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/names.h"
#include "os/text.h"

static char *trimmed(char *text) {
    static const char padding[] = " \t\r\n\"";
    text += strspn(text, padding);
    for (size_t end = strlen(text); end > 0 && strchr(padding, text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

/* Turns a decimal comma into a point, and notes which mark it met. A file with both is refused,
 * since beside decimal commas 20.000 probably means twenty thousand. */
static void note_decimal_mark(cgh_table *table, char *cell) {
    char *mark = cell + strspn(cell, "+-0123456789");
    if (mark == cell || (*mark != '.' && *mark != ',') || !isdigit((unsigned char)mark[1]))
        return;
    table->has_seen_decimal[*mark == ','] |= !table->is_comment;
    *mark = '.';
}

static void split_line(cgh_table *table, char *rest) {
    const char *separator = strchr(rest, ';')    ? ";"
                            : strchr(rest, '\t') ? "\t"
                            : strchr(rest, ',')  ? ","
                                                 : " ";
    table->separator = *separator;
    table->count = 0;
    while (rest && table->count < CGH_MOST_CELLS) {
        char *cell = trimmed(os_strsep(&rest, separator));
        note_decimal_mark(table, cell);
        if (*cell || *separator != ' ')
            table->cells[table->count++] = cell;
    }
    while (table->count > 0 && !*table->cells[table->count - 1])
        table->count--;
}

/* Such as #N/A, #DIV/0! and #WERT!. */
static bool is_spreadsheet_error(const char *text) {
    const size_t length = *text == '#' ? strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") : 0;
    return length > 1 && (strchr("!?", text[1 + length] ? text[1 + length] : ' ') ||
                          strncmp(text, "#N/A", 4) == 0 || strncmp(text, "#NV", 3) == 0);
}

/* Lines end in LF, CRLF or CR. Returns LF, EOF, or the byte at which the line could not go on. */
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
        table->is_comment = *line == '#' && !is_spreadsheet_error(line);
        if (!table->is_comment || table->keeps_comments)
            split_line(table, line + table->is_comment);
    }
    if (table->has_seen_decimal[0] && table->has_seen_decimal[1])
        return cgh_fail(error, CGH_INVALID,
                        "line %" PRId64 ": found both points and commas in numbers; expected one "
                        "decimal mark, and none between thousands",
                        table->line_number);
    return ferror(table->file) ? cgh_fail(error, CGH_INVALID, "cannot read: %s", strerror(errno))
                               : CGH_OK;
}

bool cgh_table_has_numbers(const cgh_table *table) {
    static const char *const missing[] = {"nan", "na", "inf", "-inf", NULL};
    if (table->count == 0)
        return false;
    const char *first = table->cells[0];
    if (is_spreadsheet_error(first) || cgh_find_name(missing, first) >= 0)
        return true;
    /* A number and then a word is a title, such as one that starts with a year. */
    const bool has_word = table->separator == ' ' && table->count > 1 &&
                          isalpha((unsigned char)*table->cells[1]) &&
                          cgh_find_name(missing, table->cells[1]) < 0;
    return !has_word && cgh_parse_length(first, &(double){0}, NULL) == CGH_OK;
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
