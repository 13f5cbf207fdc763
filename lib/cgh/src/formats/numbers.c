#include "numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The last of each row says whether the sample is another kind of number. */
static const struct {
    cgh_number_type type;
    cgh_sample sample;
    bool is_converted;
} types[] = {{{.kind = 'b', 1}, CGH_UINT8, false},     {{.kind = 'u', 1}, CGH_UINT8, false},
             {{.kind = 'u', 2}, CGH_UINT16, false},    {{.kind = 'u', 4}, CGH_UINT32, false},
             {{.kind = 'u', 8}, CGH_FLOAT64, true},    {{.kind = 'i', 1}, CGH_FLOAT32, true},
             {{.kind = 'i', 2}, CGH_FLOAT32, true},    {{.kind = 'i', 4}, CGH_FLOAT64, true},
             {{.kind = 'i', 8}, CGH_FLOAT64, true},    {{.kind = 'f', 2}, CGH_FLOAT32, true},
             {{.kind = 'f', 4}, CGH_FLOAT32, false},   {{.kind = 'f', 8}, CGH_FLOAT64, false},
             {{.kind = 'c', 8}, CGH_COMPLEX64, false}, {{.kind = 'c', 16}, CGH_COMPLEX128, false}};

static int find_type(cgh_number_type type) {
    int row = CGH_COUNT(types) - 1;
    while (row >= 0 && (types[row].type.kind != type.kind || types[row].type.bytes != type.bytes))
        row--;
    return row;
}

cgh_number_type cgh_parse_dtype(const char *text) {
    const char *kind = text + strspn(text, "<>|=");
    return (cgh_number_type){
        *kind, *kind ? (int)cgh_clamp((double)strtol(kind + 1, NULL, 10), 0, 99) : 0, *text == '>'};
}

cgh_status cgh_refuse_dtype(const char *text, cgh_error *error) {
    return cgh_fail(error, CGH_INVALID,
                    "found the dtype '%.*s'; expected booleans, or integers, floats or complex "
                    "numbers of up to 64 bits a part",
                    (int)cgh_min((int64_t)strcspn(text, "'\""), 20), text);
}

bool cgh_choose_sample(cgh_number_type type, cgh_raster *raster) {
    const int row = find_type(type);
    if (row < 0)
        return false;
    raster->sample = types[row].sample;
    raster->bits = type.kind == 'b' ? 1 : 8 * type.bytes;
    raster->has_no_white = types[row].is_converted && type.kind != 'f';
    return true;
}

bool cgh_is_own_sample(cgh_number_type type) {
    const int row = find_type(type);
    return row >= 0 && !types[row].is_converted && (!type.is_big_endian || type.bytes == 1);
}

static double half_float(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    const double size = exponent == 31 ? (fraction ? (double)NAN : HUGE_VAL)
                        : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                       : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

double cgh_number_at(cgh_number_type type, const void *place) {
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {0};
    const uint8_t *bytes = place;
    for (int i = 0; i < type.bytes; i++)
        value.bits = value.bits << 8 | bytes[type.is_big_endian ? i : type.bytes - 1 - i];
    if (type.kind == 'f')
        return type.bytes == 2   ? half_float(value.bits)
               : type.bytes == 4 ? (double)value.single
                                 : value.wide;
    const bool is_negative =
        type.kind == 'i' && bytes[type.is_big_endian ? 0 : type.bytes - 1] >> 7;
    return is_negative ? -1 - (double)(~value.bits & UINT64_MAX >> (64 - 8 * type.bytes))
                       : (double)value.bits;
}

void cgh_convert_spaced_numbers(cgh_number_type type, const void *numbers, int64_t spacing,
                                int64_t count, cgh_sample sample, void *samples, int64_t stride) {
    const bool is_converted = types[find_type(type)].is_converted;
    /* The two halves of a complex number are each turned round on their own. */
    const int swap = type.is_big_endian ? cgh_part_bytes(type) - 1 : 0;
    if (!is_converted && !swap && type.kind != 'b' && spacing == type.bytes &&
        stride == type.bytes) {
        memmove(samples, numbers, (size_t)(count * type.bytes));
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        const char *from = (const char *)numbers + i * spacing;
        char *to = (char *)samples + i * stride;
        if (is_converted)
            cgh_set_real(sample, to, 0, cgh_number_at(type, from));
        else if (type.bytes == 1)
            *to = (char)(type.kind == 'b' ? *from != 0 : *from);
        else if (type.bytes == 4 && !swap)
            memcpy(to, from, 4);
        else
            for (int byte = 0; byte < type.bytes; byte++)
                to[byte] = from[byte ^ swap];
    }
}
