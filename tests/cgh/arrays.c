/* Arrays as people save them, and the formats of renderers and of modulators' software. */
#include <tiffio.h>

#include "program.h"
#include "reading.h"

enum { WIDTH = 7, HEIGHT = 5, PIXELS = WIDTH * HEIGHT };

/* Whole numbers up to 255, which the first pixel has. */
static double level(int channel, int row, int column) {
    return 255 - (channel * 71 * (row + 1) + row * 37 + column * 11) % 256;
}

static array picture(int channels, double white) {
    static const double weights[] = {0.2126, 0.7152, 0.0722};
    const array light = new_array(WIDTH, HEIGHT);
    for (int i = 0; i < PIXELS * channels; i++)
        light.values[i % PIXELS] += (channels == 1 ? 1 : weights[i / PIXELS]) *
                                    level(i / PIXELS, i % PIXELS / WIDTH, i % WIDTH) / white;
    return light;
}

/* `axes` has a letter for each: c, y, x, or 1 for an axis of one. */
static void write_array(const char *type, const char *axes, bool by_columns) {
    const int count = (int)strlen(axes), total = PIXELS * (strchr(axes, 'c') ? 3 : 1);
    int sides[4];
    const char *shape = "";
    for (int axis = 0; axis < count; axis++) {
        sides[axis] = (int[]){3, HEIGHT, WIDTH, 1}[strcspn("cyx1", (char[]){axes[axis], 0})];
        shape = format("%s%d, ", shape, sides[axis]);
    }
    char *bytes = scratch(total, 8), *next = bytes;
    for (int i = 0; i < total; i++) {
        int index[128] = {0}, rest = i;
        for (int step = 0; step < count; step++) {
            const int axis = by_columns ? step : count - 1 - step;
            index[(int)axes[axis]] = rest % sides[axis];
            rest /= sides[axis];
        }
        next += put_number(type, level(index['c'], index['y'], index['x']), next);
    }
    write_npy("image",
              format("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", type,
                     by_columns ? "True" : "False", shape),
              bytes, (size_t)(next - bytes));
}

static void npy_files_of_every_real_type_and_layout(void **state) {
    static const struct {
        const char *type;
        double white;
    } types[] = {{"|u1", 255}, {">u2", 65535}, {"<u8", 255}, {"<i2", 255}, {">i4", 255},
                 {"<i8", 255}, {"<f2", 1},     {">f2", 1},   {">f4", 1},   {">f8", 1}};
    static const char *const layouts[] = {"yx", "1yx", "yx1", "cyx", "yxc", "1cyx", "1yxc"};
    for (int i = 0; i < COUNT(types) * COUNT(layouts); i++) {
        const char *axes = layouts[i % COUNT(layouts)];
        const int type = i / COUNT(layouts);
        write_array(types[type].type, axes, (i + type) % 2 != type % 4 / 2);
        assert_reads_near(picture(strchr(axes, 'c') ? 3 : 1, types[type].white), 1e-10);
        assert_no_warnings();
    }
}

static void the_values_of_plain_integers_decide_their_white(void **state) {
    WRITE_NUMBERS("image", "<i8", "1, 2", 0, 1);
    assert_reads_as((array){2, 1, 1, (double complex[]){0, 1}});
    assert_no_warnings();
    WRITE_NUMBERS("image", "<i2", "1, 2", 819, 4095);
    assert_reads_as((array){2, 1, 1, (double complex[]){0.2, 1}});
    assert_no_warnings();
    WRITE_NUMBERS("image", "<i4", "1, 2", 250, 1000);
    render();
    assert_contains(warnings, "1023 is taken, unless you give `white`");
    write_scene("'size': [2, 1]", "'image': 'image', 'white': 1000");
    assert_near(creal(render().values[0]), 0.25, 1e-6);
    assert_no_warnings();
    WRITE_NUMBERS("image", "|i1", "1, 2", 1, -3);
    assert_contains(refusal(), "found -3 at row 0, column 1");
    WRITE_NUMBERS("image", "|u1", "2, 1, 5", 1, 1, 1, 1, 1, 2, 2, 2, 2, 2);
    write_scene("'size': 8", "'image': 'image'");
    render();
    assert_contains(warnings, "several pages");
}

static void signed_and_half_tiffs(void **state) {
    static const char *const types[] = {"<i2", "<i4", "<i8", "<f2"};
    for (int i = 0; i < 2 * COUNT(types); i++) {
        const char *type = types[i / 2];
        TIFF *tiff = TIFFOpen("image", i % 2 ? "wb" : "wl");
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, WIDTH);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, HEIGHT);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (type[2] - '0'));
        TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                     type[1] == 'f' ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_INT);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        for (int y = 0; y < HEIGHT; y++) {
            char *row = scratch(WIDTH, 8), *next = row;
            for (int x = 0; x < WIDTH; x++)
                next += put_number(type, level(0, y, x), next);
            assert_int_equal(TIFFWriteScanline(tiff, row, (uint32_t)y, 0), 1);
        }
        TIFFClose(tiff);
        assert_reads_near(picture(1, type[1] == 'f' ? 1 : 255), 1e-10);
    }
}

static void pgm_ppm_and_pfm(void **state) {
    static const struct {
        const char *header, *type; /* no type is text */
        int channels;
        double white;
    } forms[] = {{"P5\n# made here\n7 5\n255\n", "|u1", 1, 255},
                 {"P5 7 5 1000 ", ">u2", 1, 1000},
                 {"P6\n7 5\n255\n", "|u1", 3, 255},
                 {"P2\r\n7 5\r\n300\r\n", NULL, 1, 300},
                 {"P3 7 5 255 ", NULL, 3, 255},
                 {"Pf\n7 5\n-1.0\n", "<f4", 1, 1},
                 {"Pf\r\n7 5\r\n-1\r\n", "<f4", 1, 1},
                 {"PF\n7 5\n1.0\n", ">f4", 3, 1}};
    for (int i = 0; i < COUNT(forms); i++) {
        const int channels = forms[i].channels;
        char *file = scratch(1000, 1), *next = stpcpy(file, forms[i].header);
        for (int k = 0; k < PIXELS * channels; k++) {
            const int row = k / channels / WIDTH;
            const double value = level(k % channels, forms[i].white == 1 ? HEIGHT - 1 - row : row,
                                       k / channels % WIDTH);
            next += forms[i].type ? put_number(forms[i].type, value, next)
                                  : (size_t)sprintf(next, "%g\n", value);
        }
        write_bytes("image", file, (size_t)(next - file));
        assert_reads_near(picture(channels, forms[i].white), 1e-10);
        write_bytes("image", file, (size_t)(next - file) - 5);
        assert_contains(refusal(), "truncated");
    }
}

static void exr_pictures_and_depths(void **state) {
    const array ramp = new_array(24, 20), colour = new_array(24, 20), cropped = new_array(24, 20);
    for (int i = 0; i < 24 * 20; i++) {
        ramp.values[i] = i / 512.0;
        colour.values[i] = 0.2126 * i / 512 + 0.7152 / 2 + 0.0722 / 4;
        cropped.values[i] =
            i % 24 >= 2 && i % 24 <= 11 && i / 24 >= 3 && i / 24 <= 7 ? i / 512.0 : 0;
    }
    expect_exit(0, "cp %s/tests/exr/*.exr . && cp tiled-y.exr image", source_folder);
#ifndef CGH_WITH_EXR
    write_scene("", "'image': 'image'");
    assert_contains(refusal(), "this build has no OpenEXR");
    skip();
#endif
    assert_reads_as(ramp);
    expect_exit(0, "cp cropped-r.exr image");
    assert_reads_as(cropped);
    expect_exit(0, "cp rgbaz.exr image");
    assert_reads_as(colour);
    expect_exit(0, "head -c 800 rgbaz.exr >image");
    assert_contains(refusal(), "truncated");
    write_scene("'size': 32, 'layers': [], 'rgbd': {'image': 'rgbaz.exr', 'depth': 'rgbaz.exr', "
                "'near': '1mm', "
                "'far': '4mm', 'layers': 4, 'depth_values': 'depth'}",
                "");
    render();
    assert_near(report_number("hologram.npy.json", "scene.rgbd.depth_range.1"), 4, 0);
    assert_near(report_number("hologram.npy.json", "distances.1"), 0.002, 1e-12);
}

/* A palette's entry i is grey of that level. The fourth byte of a pixel is `alpha`. */
static void write_bmp(int bits, int gap, bool is_top_down, int alpha) {
    const int palette = bits == 8 ? 1024 : 0, start = 54 + palette + gap,
              stride = (WIDTH * bits + 31) / 32 * 4;
    char *file = scratch(start + stride * HEIGHT, 1);
    file[0] = 'B';
    file[1] = 'M';
    const double fields[] = {start, 40, WIDTH, is_top_down ? -HEIGHT : HEIGHT, 1 + bits * 65536.0};
    for (size_t i = 0; i < COUNT(fields); i++)
        put_number("<i4", fields[i], file + 10 + 4 * i);
    for (int i = 0; i < palette; i++)
        file[54 + i] = (char)(i / 4);
    memset(file + 54 + palette, 0x55, (size_t)gap);
    for (int i = 0, bytes = bits / 8; i < PIXELS * bytes; i++) {
        const int row = i / bytes / WIDTH, channel = bits == 8 ? 0 : 2 - i % bytes;
        put_number(
            "|u1", channel < 0 ? alpha : level(channel, row, i / bytes % WIDTH),
            &file[start + (is_top_down ? row : HEIGHT - 1 - row) * stride + i % (WIDTH * bytes)]);
    }
    write_bytes("image", file, (size_t)start + (size_t)stride * HEIGHT);
}

static void bmps_with_a_gap_and_in_either_order(void **state) {
    static const int depths[] = {8, 24, 32};
    for (int i = 0; i < 4 * COUNT(depths); i++) {
        write_bmp(depths[i / 4], i % 2 * 22, i / 2 % 2, 0);
        assert_reads_as(picture(i < 4 ? 1 : 3, 255));
    }
    write_bmp(32, 0, false, 51);
    assert_reads_as(picture(3, 255 * 5));
}

/* The file is a header and a hole, so this only plans. The large tests refocus a whole one. */
static void a_bmp_of_28000_squared_can_be_refocused(void **state) {
    write_bmp(8, 0, false, 0);
    char *file = read_bytes("image", NULL);
    put_number("<i4", 28000, file + 18);
    put_number("<i4", 28000, file + 22);
    write_bytes("huge.bmp", file, 54 + 1024);
    assert_contains(
        expect_exit(0, "truncate -s 784001078 huge.bmp && cgh-reconstruct huge.bmp --pitch 8um "
                       "--wavelength 532nm -z 1mm --dry-run --device cpu")
            .output,
        "28000 x 28000");
}

static void a_complex_array_or_tiff_is_a_layer_with_its_phase(void **state) {
    const array field = new_array(WIDTH, HEIGHT);
    for (int i = 0; i < PIXELS; i++)
        field.values[i] = 3 * random_fraction() * turn(random_fraction());
    write_npy("field.npy", "{'descr': '<c16', 'fortran_order': False, 'shape': (5, 7), }",
              field.values, sizeof(double complex[PIXELS]));
    static const char *const files[] = {"field.npy", "field.tif"};
    for (int i = 0; i < COUNT(files); i++) {
        write_scene("'size': [7, 5], 'precision': 'double', 'padding': 'none'",
                    format("'image': '%s', 'values': null, 'phase': null", files[i]));
        assert_between(relative_error(render().values, field.values, PIXELS), 0, 1e-12);
        assert_between(relative_error(render_spilled().values, field.values, PIXELS), 0, 1e-12);
        assert_no_warnings();
        render_to(i ? "other.tif" : "field.tif");
    }
    write_scene("", "'image': 'field.npy', 'values': 'srgb'");
    assert_contains(refusal(), "found complex samples");
}

static void a_pipe_is_refused_without_waiting(void **state) {
    expect_exit(0, "mkfifo pipe");
    static const char *const scenes[][2] = {{"", "'image': 'pipe'"},
                                            {"'layers': [], 'points': 'pipe'", ""},
                                            {"'encoding': 'phase', 'slm': {'lut': 'pipe'}", ""}};
    write_point(1, 1, 0, 0);
    for (int i = 0; i < COUNT(scenes); i++) {
        write_scene(scenes[i][0], scenes[i][1]);
        assert_contains(refusal(), "pipe: cannot read: it is a pipe");
    }
    assert_contains(expect_exit(2, "cgh-reconstruct pipe --info").errors, "it is a pipe");
    /* A scene may come through a pipe, so that one is waited for, until a signal comes. */
    if (!ON_WINDOWS)
        expect_exit(124, "timeout --foreground -k 20 0.5 cgh-gen pipe -o h.tif");
}

RUN_SUITE(TEST(npy_files_of_every_real_type_and_layout),
          TEST(the_values_of_plain_integers_decide_their_white), TEST(signed_and_half_tiffs),
          TEST(pgm_ppm_and_pfm), TEST(exr_pictures_and_depths),
          TEST(bmps_with_a_gap_and_in_either_order), TEST(a_bmp_of_28000_squared_can_be_refocused),
          TEST(a_complex_array_or_tiff_is_a_layer_with_its_phase),
          TEST(a_pipe_is_refused_without_waiting))
