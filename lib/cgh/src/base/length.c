/* Lengths as people write them, such as "10 mm". */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base.h"
#include "os/text.h"

static const char *skip_spaces(const char *text) {
    static const char *const spaces[] = {" ", "\t", "\u00A0", "\u2009", "\u202F"};
    for (int i = 0; i < CGH_COUNT(spaces); i++) {
        if (strncmp(text, spaces[i], strlen(spaces[i])) == 0) {
            text += strlen(spaces[i]);
            i = -1;
        }
    }
    return text;
}

cgh_status cgh_parse_length(const char *text, double *metres, cgh_error *error) {
    static const struct {
        const char *name;
        double per_metre;
    } units[] = {{"nm", 1e9}, {"um", 1e6}, {"\u00B5m", 1e6}, {"\u03BCm", 1e6},
                 {"mm", 1e3}, {"cm", 1e2}, {"m", 1},         {"", 1}};
    if (!text || !metres)
        return cgh_refuse_null(error, "`text` or `metres`");
    const char *start = skip_spaces(text);
    char *end;
    const double number = os_strtod(start, &end);
    const bool is_number = end != start && isfinite(number);
    const char *unit = skip_spaces(end);
    for (int i = 0; is_number && i < CGH_COUNT(units); i++) {
        const size_t length = strlen(units[i].name);
        if (os_strncasecmp(unit, units[i].name, length) == 0 && !*skip_spaces(unit + length)) {
            *metres = number / units[i].per_metre;
            return CGH_OK;
        }
    }
    const bool comma = is_number && *end == ',' && isdigit((unsigned char)end[1]);
    return cgh_fail(error, CGH_INVALID,
                    "expected a length such as \"10mm\", in nm, um, mm, cm or m%s",
                    comma ? ", with a decimal point and no comma" : "");
}
