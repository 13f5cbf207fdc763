/* Lengths and angles: how they are written, and which values make sense. */
#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene.h"

/* From X-rays to ultrasound. Anything larger is a number whose unit was left out. */
static const double SMALLEST_SAMPLE = 1e-12, LARGEST_SAMPLE = 0.1;
/* Beyond this many wavelengths, a double no longer holds the phase to a milliradian. */
static const double MOST_WAVELENGTHS = 1e12;
static const double DEGREE = M_PI / 180;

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
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain)
        return cgh_out_of_memory(error);
    const char *start = skip_spaces(text);
    char *end;
    const double number = strtod_l(start, &end, plain);
    freelocale(plain);
    const bool is_number = end != start && isfinite(number);
    const char *unit = skip_spaces(end);
    for (int i = 0; is_number && i < CGH_COUNT(units); i++) {
        const size_t length = strlen(units[i].name);
        if (strncasecmp(unit, units[i].name, length) == 0 && !*skip_spaces(unit + length)) {
            *metres = number / units[i].per_metre;
            return CGH_OK;
        }
    }
    const bool comma = is_number && *end == ',' && isdigit((unsigned char)end[1]);
    return cgh_fail(error, CGH_INVALID,
                    "expected a length such as \"10mm\", in nm, um, mm, cm or m%s",
                    comma ? ", with a decimal point and no comma" : "");
}

static cgh_status check_sample(double metres, const char *likely_unit, cgh_error *error) {
    if (metres >= LARGEST_SAMPLE)
        return cgh_fail(error, CGH_INVALID,
                        "expected less than %g m. A bare number is in metres: did you mean "
                        "\"%g%s\"?",
                        LARGEST_SAMPLE, metres, likely_unit);
    if (!(metres >= SMALLEST_SAMPLE))
        return cgh_fail(error, CGH_INVALID, "expected a positive length, of %g m or more",
                        SMALLEST_SAMPLE);
    return CGH_OK;
}

cgh_status cgh_check_pitch(double metres, cgh_error *error) {
    return check_sample(metres, metres < 100 ? "um" : "nm", error);
}

cgh_status cgh_check_wavelength(double metres, cgh_error *error) {
    return check_sample(metres, metres < 20 ? "um" : "nm", error);
}

cgh_status cgh_check_distance(double metres, double wavelength, cgh_error *error) {
    if (!(fabs(metres) <= MOST_WAVELENGTHS * wavelength))
        return cgh_fail(error, CGH_INVALID, "expected a distance within %g m (%g wavelengths)",
                        MOST_WAVELENGTHS * wavelength, MOST_WAVELENGTHS);
    return CGH_OK;
}

double cgh_carrier_cycles(double degrees, double pitch, double wavelength) {
    return pitch * sin(degrees * DEGREE) / wavelength;
}

cgh_status cgh_check_angle(double degrees, double pitch, double wavelength, cgh_error *error) {
    if (fabs(degrees) < 90 && fabs(cgh_carrier_cycles(degrees, pitch, wavelength)) < 0.5)
        return CGH_OK;
    const double largest = asin(fmin(wavelength / (2 * pitch), 1)) / DEGREE;
    return cgh_fail(error, CGH_INVALID,
                    "expected an angle under %.4g\u00B0 either way, the largest that this pitch "
                    "can carry at this wavelength",
                    largest);
}
