/* What the names of a point file's columns or properties mean. */
#include <ctype.h>
#include <string.h>

#include "base/names.h"
#include "os/text.h"
#include "point_readers.h"

static const char *const *const names[CGH_QUANTITIES] = {
    (const char *const[]){"x", NULL},
    (const char *const[]){"y", NULL},
    (const char *const[]){"z", "distance", NULL},
    (const char *const[]){"amplitude", "amp", NULL},
    (const char *const[]){"phase", NULL},
    (const char *const[]){"red", "r", "rf", NULL},
    (const char *const[]){"green", "g", "gf", NULL},
    (const char *const[]){"blue", "b", "bf", NULL}};
/* Scanners and editors add these as a matter of course, and nobody means them as light. */
static const char *const needless[] = {"",        "nx",      "ny",    "nz",   "normal", "curvature",
                                       "alpha",   "s",       "t",     "u",    "v",      "texture",
                                       "id",      "index",   "label", "name", "no",     "note",
                                       "comment", "unnamed", NULL};

cgh_columns cgh_no_columns(const cgh_point_reading *reading) {
    cgh_columns columns = {.are_spots = reading->request->are_spots,
                           .is_model = reading->request->is_model};
    for (int quantity = 0; quantity < CGH_QUANTITIES; quantity++)
        columns.place[quantity] = -1;
    return columns;
}

cgh_columns cgh_bare_columns(const cgh_point_reading *reading, int first, int count) {
    cgh_columns columns = cgh_no_columns(reading);
    const bool has_six = count == 6;
    for (int i = 0; i < (has_six && reading->has_normals ? 3 : has_six ? 6 : 4); i++)
        columns.place[has_six && i >= 3 ? CGH_POINT_RED + i - 3 : i] = first + i;
    columns.count = first + (has_six ? 6 : 4);
    columns.is_bare = true;
    columns.has_intensity = columns.are_spots;
    if (columns.are_spots && count == 2) {
        columns.place[2] = columns.place[CGH_POINT_AMPLITUDE] = -1;
        columns.count = first + count;
    }
    if (has_six && reading->has_normals)
        cgh_set_message(&columns.needless, "the last three columns, which are normals");
    return columns;
}

void cgh_list_name(cgh_error *list, const char *name) {
    cgh_append_message(list, "%s\"%.40s\"", *list->message ? ", " : "", name);
}

cgh_status cgh_read_unit(cgh_columns *columns, int quantity, const char *text, cgh_error *error) {
    static const char *const angles[] = {"rad",    "radians", "deg", "degrees",
                                         "\u00B0", "turns",   "pi",  NULL};
    static const double radians[] = {1, 1, M_PI / 180, M_PI / 180, M_PI / 180, 2 * M_PI, M_PI};
    cgh_text length = {"1"};
    for (char *next = length.text + 1; *text && next < length.text + 16; text++) {
        if (strncmp(text, " in ", 4) == 0 || strncmp(text, "\xC2\xA0", 2) == 0)
            text += *text == ' ' ? 3 : 1;
        else if (isalnum((unsigned char)*text) || *text & 0x80)
            *next++ = *text;
    }
    if (!length.text[1])
        return CGH_OK;
    if (quantity == CGH_POINT_PHASE) {
        const int angle = cgh_find_name(angles, length.text + 1);
        columns->unit[quantity] = angle < 0 ? 0 : radians[angle];
        return angle < 0 ? cgh_fail(error, CGH_INVALID, "a phase in rad, deg or turns") : CGH_OK;
    }
    double metres = 0;
    const bool is_length = isalpha((unsigned char)length.text[1]) || length.text[1] & 0x80
                               ? cgh_parse_length(length.text, &metres, NULL) == CGH_OK
                               : false;
    if (is_length != (quantity < 3) ||
        (columns->unit[quantity] != 0 && columns->unit[quantity] != metres))
        return cgh_fail(error, CGH_INVALID,
                        "a unit of nm, um, mm, cm or m, after each of x, y and z");
    columns->unit[quantity] = metres;
    return CGH_OK;
}

static int quantity_of_spot(cgh_columns *columns, const char *word, int of_point) {
    if (cgh_find_name((const char *const[]){"intensity", "power", NULL}, word) >= 0) {
        columns->has_intensity = true;
        return CGH_POINT_AMPLITUDE;
    }
    return os_strcasecmp(word, "dz") == 0 ? 2 : of_point == CGH_POINT_PHASE ? -1 : of_point;
}

cgh_status cgh_name_column(cgh_columns *columns, const char *name, const char *unit,
                           cgh_error *error) {
    static const char *const prefixes[] = {"//", "diffuse_", "scalar_"};
    const char *start = name;
    for (int i = 0; i < CGH_COUNT(prefixes); i++)
        start +=
            os_strncasecmp(start, prefixes[i], strlen(prefixes[i])) == 0 ? strlen(prefixes[i]) : 0;
    char word[16] = "";
    sscanf(start, "%15[a-zA-Z]", word);
    const char *rest = start + strlen(word);
    int quantity = isdigit((unsigned char)*rest) ? -1 : CGH_QUANTITIES - 1;
    while (quantity >= 0 && cgh_find_name(names[quantity], word) < 0)
        quantity--;
    if (columns->are_spots && !isdigit((unsigned char)*rest))
        quantity = quantity_of_spot(columns, word, quantity);
    if (columns->is_model && quantity == CGH_POINT_PHASE)
        quantity = -1;
    const int place = columns->count++;
    /* A second red, or an r that is a length, is something else. */
    if (quantity >= CGH_POINT_RED &&
        (columns->place[quantity] >= 0 ||
         cgh_read_unit(columns, quantity, unit ? unit : rest, NULL) != CGH_OK))
        quantity = -1;
    if (quantity < 0) {
        cgh_list_name(cgh_find_name(needless, word) >= 0 && (*word || !*rest) ? &columns->needless
                                                                              : &columns->unused,
                      name);
        return CGH_OK;
    }
    if (columns->place[quantity] >= 0)
        return cgh_fail(error, CGH_INVALID, "one column for each quantity");
    columns->place[quantity] = place;
    if (quantity >= CGH_POINT_RED && !*columns->colour_name.text)
        snprintf(columns->colour_name.text, sizeof columns->colour_name.text, "%s", name);
    return cgh_read_unit(columns, quantity, unit ? unit : rest, error);
}
