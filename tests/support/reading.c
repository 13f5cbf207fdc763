#include "reading.h"

#include <png.h>

/* The name has no extension: formats are known by their content. */
void assert_reads_near(array expected, double tolerance) {
    write_scene(format("'size': [%d, %d], 'precision': 'double', 'padding': 'none'",
                       (int)expected.width, (int)expected.height),
                "'image': 'image', 'values': 'intensity'");
    const array field = render(), spilled = render_spilled();
    for (int64_t i = 0; i < expected.width * expected.height; i++) {
        assert_near(power(field.values[i]), creal(expected.values[i]), tolerance);
        assert_true(spilled.values[i] == field.values[i]);
    }
}

void assert_reads_as(array expected) {
    assert_reads_near(expected, 1e-12);
}

size_t put_number(const char *type, double value, void *place) {
    const size_t bytes = (size_t)(type[2] - '0');
    union {
        int64_t whole;
        float single;
        double wide;
    } own = {0};
    int exponent;
    const double fraction = frexp(value, &exponent);
    if (type[1] != 'f')
        own.whole = (int64_t)value;
    else if (bytes == 2) /* for 0, and for positive numbers that a half holds in full */
        own.whole = value == 0 ? 0 : (exponent + 13) * 1024L + (int64_t)(fraction * 2048);
    else if (bytes == 4)
        own.single = (float)value;
    else
        own.wide = value;
    for (size_t i = 0; i < bytes; i++)
        ((char *)place)[i] = ((char *)&own)[*type == '>' ? bytes - 1 - i : i];
    return bytes;
}

void write_numbers(const char *path, const char *type, const char *shape, const double *values,
                   int count) {
    char *bytes = scratch(count, 8), *next = bytes;
    for (int i = 0; i < count; i++)
        next += put_number(type, values[i], next);
    write_npy(path, format("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", type, shape),
              bytes, (size_t)(next - bytes));
}

void write_png(const char *path, array levels, int bits, bool is_rgba) {
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, (uint32_t)levels.width, (uint32_t)levels.height, bits,
                 is_rgba ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_GRAY, 0, 0, 0);
    png_write_info(png, info);
    uint8_t *row = scratch(levels.width, 8);
    for (int64_t y = 0; y < levels.height; y++) {
        uint8_t *next = row;
        for (int64_t x = 0; x < levels.width; x++)
            for (int channel = 0; channel < (is_rgba ? 4 : 1); channel++)
                next += put_number(bits == 8 ? "|u1" : ">u2",
                                   channel == 3 ? -1 : creal(*at(levels, y, x)), next);
        png_write_row(png, row);
    }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}
