#include "files.h"

#include <glob.h>
#include <png.h>
#include <tiffio.h>

#include "os/file.h"
#include "os/path.h"

array new_array(int64_t width, int64_t height) {
    return (array){width, height, 1, scratch(width * height, sizeof(double complex))};
}

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file)
        fail_msg("cannot open %s", path);
    return file;
}

void write_bytes(const char *path, const void *bytes, size_t count) {
    FILE *file = open_file(path, "wb");
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    fclose(file);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

char *read_bytes(const char *path, size_t *size) {
    FILE *file = open_file(path, "rb");
    os_facts facts;
    assert_int_equal(os_facts_at(path, &facts), 0);
    char *bytes = scratch(facts.bytes + 1, 1);
    assert_int_equal(fread(bytes, 1, (size_t)facts.bytes, file), facts.bytes);
    fclose(file);
    if (size)
        *size = (size_t)facts.bytes;
    return bytes;
}

bool same_bytes(const char *path, const char *other) {
    size_t size, other_size;
    const char *bytes = read_bytes(path, &size), *other_bytes = read_bytes(other, &other_size);
    return size == other_size && memcmp(bytes, other_bytes, size) == 0;
}

bool exists(const char *path) {
    return os_exists(path);
}

int count_files(const char *pattern) {
    glob_t found = {0};
    const int count = glob(pattern, 0, NULL, &found) == 0 ? (int)found.gl_pathc : 0;
    globfree(&found);
    return count;
}

double json_number_in(const char *text, const char *key) {
    json_t *root = json_loads(text, 0, NULL), *value = root;
    for (char *rest = format("%s", key); rest;) {
        const char *name = os_strsep(&rest, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(name, NULL, 10))
                                     : json_object_get(value, name);
    }
    const double number = json_is_number(value) ? json_number_value(value) : (double)NAN;
    json_decref(root);
    return number;
}

double report_number(const char *path, const char *key) {
    return json_number_in(read_bytes(path, NULL), key);
}

void write_npy(const char *path, const char *dictionary, const void *bytes, size_t count) {
    char *file = scratch(128 + (int64_t)count, 1);
    snprintf(file, 129, "\x93NUMPY\x01%c\x76%c%-117s\n", 0, 0, dictionary);
    memcpy(file + 128, bytes, count);
    write_bytes(path, file, 128 + count);
}

void write_image(const char *path, array image) {
    const int64_t count = image.width * image.height;
    double *reals = scratch(count, sizeof *reals);
    for (int64_t i = 0; i < count; i++)
        reals[i] = creal(image.values[i]);
    write_npy(path,
              format("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }",
                     (int)image.height, (int)image.width),
              reals, (size_t)count * sizeof *reals);
}

/* `kind` is NumPy's letter. */
static double complex sample_at(const void *data, int64_t index, char kind, int64_t bytes) {
    if (kind == 'u')
        return bytes == 1 ? ((const uint8_t *)data)[index] : ((const uint16_t *)data)[index];
    if (kind == 'f')
        return bytes == 4 ? (double)((const float *)data)[index] : ((const double *)data)[index];
    return bytes == 8 ? (double complex)((const float complex *)data)[index]
                      : ((const double complex *)data)[index];
}

void write_noise(const char *path, int64_t width, int64_t height, double least, double most) {
    const array image = new_array(width, height);
    for (int64_t i = 0; i < width * height; i++)
        image.values[i] = least + (most - least) * random_fraction();
    write_image(path, image);
}

array read_npy(const char *path) {
    size_t size;
    char *file = read_bytes(path, &size), *header = file + 10;
    assert_memory_equal(file, "\x93NUMPY\x01", 7);
    assert_contains(header, "'fortran_order': False");
    const char *type = strstr(header, "'descr': '") + 11;
    const int64_t bytes = strtol(type + 1, NULL, 10), start = 10 + (uint8_t)file[8];
    int64_t sides[3] = {1, 1, 1};
    for (char *next = strchr(header, '('); *next != ')';) {
        sides[0] *= sides[1];
        sides[1] = sides[2];
        sides[2] = strtol(next + 1, &next, 10);
    }
    const int64_t count = sides[0] * sides[1] * sides[2];
    assert_int_equal(size, start + count * bytes);
    const array values = {sides[2], sides[1], sides[0], scratch(count, sizeof(double complex))};
    for (int64_t i = 0; i < count; i++)
        values.values[i] = sample_at(file + start, i, *type, bytes);
    return values;
}

array read_tiff(const char *path) {
    TIFF *tiff = TIFFOpen(path, "r");
    assert_non_null(tiff);
    uint32_t width = 0, height = 0;
    uint16_t bits = 0, kind = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetField(tiff, TIFFTAG_BITSPERSAMPLE, &bits);
    TIFFGetField(tiff, TIFFTAG_SAMPLEFORMAT, &kind);
    const int64_t pages = TIFFNumberOfDirectories(tiff);
    const array values = {width, height, pages, new_array(width, height * pages).values};
    uint8_t *line = scratch(TIFFScanlineSize(tiff), 1);
    for (int64_t row = 0; row < height * pages; row++) {
        if (row % height == 0)
            assert_true(TIFFSetDirectory(tiff, (uint16_t)(row / height)));
        assert_int_equal(TIFFReadScanline(tiff, line, (uint32_t)(row % height), 0), 1);
        for (int64_t x = 0; x < width; x++)
            *at(values, row, x) = bits == 1 ? line[x / 8] >> (7 - x % 8) & 1
                                            : sample_at(line, x, "?u?f??c"[kind], bits / 8);
    }
    TIFFClose(tiff);
    return values;
}

array read_png(const char *path) {
    FILE *file = open_file(path, "rb");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    const int transforms = PNG_TRANSFORM_PACKING | PNG_TRANSFORM_SWAP_ENDIAN;
    png_read_png(png, info, transforms, NULL);
    assert_int_equal(png_get_color_type(png, info), PNG_COLOR_TYPE_GRAY);
    const array values = new_array(png_get_image_width(png, info), png_get_image_height(png, info));
    for (int64_t row = 0; row < values.height; row++)
        for (int64_t x = 0; x < values.width; x++)
            *at(values, row, x) = sample_at(png_get_rows(png, info)[row], x, 'u',
                                            png_get_bit_depth(png, info) == 16 ? 2 : 1);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    return values;
}
