#include "table.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"

cgh_status cgh_table_start(cgh_table *table, FILE *file, cgh_error *error) {
    /* Only the pages that a line reaches become resident. */
    char **cells =
        table->cells ? table->cells : malloc(CGH_MOST_CELLS * sizeof *cells + CGH_LONGEST_LINE);
    if (!cells)
        return cgh_out_of_memory(error);
    *table = (cgh_table){.file = file, .cells = cells, .line = (char *)(cells + CGH_MOST_CELLS)};
    rewind(file);
    return CGH_OK;
}

void cgh_table_free(cgh_table *table) {
    free(table->cells);
}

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
    /* Between commas, "1,234" is as likely a thousand and more. It stays as it is, and no number.
     */
    if (*mark == ',' && table->separator == ',' && strspn(mark + 1, "0123456789") == 3 &&
        mark[-1] != '0')
        return;
    table->has_seen_decimal[*mark == ','] |= !table->is_comment;
    *mark = '.';
}

/* The first `letter` that is not in a quoted cell, or NULL. */
static char *find_unquoted(char *text, char letter) {
    const char *const start = text;
    for (; *text && *text != letter; text++) {
        const bool opens = *text == '"' && (text == start || strchr(";\t, \"", text[-1]));
        char *end = opens ? strchr(text + 1, '"') : NULL;
        text = end ? end : text;
    }
    return *text ? text : NULL;
}

static char choose_separator(const cgh_table *table, char *line) {
    if (table->keeps_separator &&
        (isalpha((unsigned char)*line) || find_unquoted(line, table->separator)))
        return table->separator;
    const char *separator = ";\t, ";
    while (*separator != ' ' && !find_unquoted(line, *separator))
        separator++;
    return *separator;
}

/* Returns false if there are too many cells. */
static bool split_line(cgh_table *table, char *rest) {
    /* A spreadsheet that took the whole line for one cell puts it in quotes. */
    const char *quote = *rest == '"' ? strchr(rest + 1, '"') : NULL;
    rest = quote && !quote[1] ? trimmed(rest) : rest;
    const char separator = choose_separator(table, rest);
    if (!table->keeps_separator)
        table->separator = separator;
    table->count = table->width = 0;
    while (rest && table->width < CGH_MOST_CELLS) {
        char *end = find_unquoted(rest, separator);
        if (end)
            *end++ = '\0';
        char *cell = trimmed(rest);
        rest = end;
        note_decimal_mark(table, cell);
        if (*cell || separator != ' ')
            table->cells[table->width++] = cell;
        table->count = *cell ? table->width : table->count;
    }
    return !rest;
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
    for (; next > 0 && next != '\n' && next != '\r' && length + 1 < CGH_LONGEST_LINE;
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
    table->count = table->width = 0;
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
        if ((!table->is_comment || table->keeps_comments) &&
            !split_line(table, line + table->is_comment))
            return cgh_fail(error, CGH_INVALID, "line %" PRId64 ": expected at most %d cells",
                            table->line_number, CGH_MOST_CELLS);
    }
    if (table->has_seen_decimal[0] && table->has_seen_decimal[1])
        return cgh_fail(error, CGH_INVALID,
                        "line %" PRId64 ": found both points and commas in numbers; expected one "
                        "decimal mark, and none between thousands",
                        table->line_number);
    return ferror(table->file) ? cgh_fail(error, CGH_INVALID, "cannot read: %s", strerror(errno))
                               : CGH_OK;
}

const char *cgh_table_cell(const cgh_table *table, int cell) {
    return cell >= 0 && cell < table->count ? table->cells[cell] : "";
}

bool cgh_means_no_value(const char *text) {
    static const char *const words[] = {"nan",  "nan(ind)", "na",       "n/a", "null",
                                        "none", "inf",      "infinity", NULL};
    return is_spreadsheet_error(text) || cgh_find_name(words, text + (*text == '-')) >= 0;
}

bool cgh_table_has_numbers(const cgh_table *table) {
    const char *first = cgh_table_cell(table, 0), *second = cgh_table_cell(table, 1);
    /* A number and then a word is a title, such as one that starts with a year. */
    const bool has_word =
        table->separator == ' ' && isalpha((unsigned char)*second) && !cgh_means_no_value(second);
    return cgh_means_no_value(first) ||
           (!has_word && cgh_parse_length(first, &(double){0}, NULL) == CGH_OK);
}

cgh_status cgh_table_refuse(const cgh_table *table, int cell, const char *expected,
                            cgh_error *error) {
    return cgh_fail(error, CGH_INVALID, "line %" PRId64 ", column %d: found \"%.40s\"; expected %s",
                    table->line_number, cell + 1, cgh_table_cell(table, cell), expected);
}

cgh_status cgh_table_number(const cgh_table *table, int cell, double *number, cgh_error *error) {
    const char *text = cgh_table_cell(table, cell);
    if (!strpbrk(text, "mM") && cgh_parse_length(text, number, NULL) == CGH_OK)
        return CGH_OK;
    return cgh_table_refuse(table, cell, "a number", error);
}
