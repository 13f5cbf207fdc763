/* Holograms that other programs and cameras wrote, with no recipe. */
#include <tiffio.h>

#include "reading.h"

enum { SIDE = 64, PIXELS = SIDE * SIDE, CENTRE = SIDE / 2 * (SIDE + 1) };
static const double DISTANCE = 0.01;

/* The phase, in turns from 0 to 1, of a point behind the centre. */
static double turns_at(int pixel) {
    const int x = pixel % SIDE - SIDE / 2, y = pixel / SIDE - SIDE / 2;
    const double turns = hypot(hypot(x, y) * 8e-6, DISTANCE) / 532e-9;
    return turns - floor(turns);
}

static array levels_of(int count, double step) {
    const array levels = new_array(SIDE, SIDE);
    for (int i = 0; i < PIXELS; i++)
        levels.values[i] = round(floor(turns_at(i) * count) * step);
    return levels;
}

static array seen(const char *path, cgh_view view, double distance) {
    view.pitch[0] = 8e-6;
    view.wavelength = 532e-9;
    return refocus_at(path, view, distance);
}

static void assert_has_phases(const char *path, int bits, int count) {
    const array field = seen(path, (cgh_view){.bits = bits, .field = 1}, 0);
    for (int i = 0; i < PIXELS; i++)
        assert_near(
            cabs(field.values[i] - turn(count ? floor(turns_at(i) * count) / count : turns_at(i))),
            0, 1e-5);
    assert_int_equal(brightest(seen(path, (cgh_view){.bits = bits}, DISTANCE)), CENTRE);
    assert_no_warnings();
}

static const char *refocusing_refusal(const char *path, int bits) {
    const cgh_view view = {sizeof view,  &DISTANCE,       1,
                           .bits = bits, .pitch = {8e-6}, .wavelength = 532e-9};
    cgh_error error;
    assert_int_equal(cgh_reconstruct(path, &view, "view.npy", NULL, &error), CGH_INVALID);
    return format("%s", error.message);
}

static void an_opaque_rgba_picture_of_phases(void **state) {
    write_png("h.png", levels_of(256, 1), 8, true);
    assert_has_phases("h.png", 0, 256);
    WRITE_NUMBERS("h.npy", "|u1", "1, 2, 4", 9, 9, 9, 255, 9, 9, 9, 128);
    assert_contains(refocusing_refusal("h.npy", 0), "found alpha at row 0, column 1");
}

static void levels_that_are_spread_over_their_samples(void **state) {
    static const double steps[] = {1, 85, 64};
    for (int i = 0; i < COUNT(steps); i++) {
        write_png("h.png", levels_of(4, steps[i]), 8, false);
        assert_has_phases("h.png", 2, 4);
    }
    write_png("h.png", levels_of(8, 255 / 7.0), 8, false);
    assert_has_phases("h.png", 3, 8);
    assert_contains(refocusing_refusal("h.png", 2), "expected levels of 2 bits");
    write_png("h.png", levels_of(1024, 1), 16, false);
    assert_has_phases("h.png", 10, 1024);
    seen("h.png", (cgh_view){0}, 0);
    assert_contains(warnings, "give `bits`");
}

static void levels_as_floats_or_plain_integers(void **state) {
    double *values = scratch(PIXELS, sizeof *values);
    for (int i = 0; i < PIXELS; i++)
        values[i] = floor(turns_at(i) * 256);
    write_numbers("h.npy", "<i8", "64, 64", values, PIXELS);
    assert_has_phases("h.npy", 0, 256);
    write_numbers("h.npy", "<f4", "64, 64", values, PIXELS);
    assert_has_phases("h.npy", 8, 256);
    seen("h.npy", (cgh_view){0}, 0);
    assert_contains(warnings, "are read as radians; give `bits`");
}

static void write_two_reals(const char *path, const double *values, int pages) {
    TIFF *tiff = TIFFOpen(path, "w");
    for (int page = 0; page < pages; page++) {
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, SIDE);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, SIDE);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 64);
        TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 2 / pages);
        TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
        TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        assert_true(TIFFWriteEncodedStrip(tiff, 0, (void *)&values[page ? PIXELS : 0],
                                          16L * PIXELS / pages) > 0);
        TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
}

static void real_and_imaginary_channels(void **state) {
    double *values = scratch(2L * PIXELS, sizeof *values);
    for (int apart = 0; apart < 2; apart++) {
        for (int i = 0; i < PIXELS; i++) {
            values[apart ? i : 2 * i] = creal(turn(turns_at(i)));
            values[apart ? PIXELS + i : 2 * i + 1] = cimag(turn(turns_at(i)));
        }
        write_numbers("h.npy", "<f4", apart ? "2, 64, 64" : "64, 64, 2", values, 2 * PIXELS);
        assert_has_phases("h.npy", 0, 0);
        write_two_reals("h.tif", values, 1 + apart);
        assert_has_phases("h.tif", 0, 0);
    }
}

static void an_in_line_hologram_keeps_both_sidebands(void **state) {
    const array fringes = new_array(SIDE, SIDE);
    double mean = 0;
    for (int i = 0; i < PIXELS; i++) {
        fringes.values[i] = round(128 + 100 * creal(turn(turns_at(i))));
        mean += creal(fringes.values[i]) / PIXELS;
    }
    write_png("h.png", fringes, 8, false);
    const array field = seen("h.png", (cgh_view){.encoding = "amplitude", .field = 1}, 0),
                lit =
                    seen("h.png", (cgh_view){.encoding = "amplitude", .field = 1, .as_lit = 1}, 0),
                focus = seen("h.png", (cgh_view){.encoding = "amplitude"}, DISTANCE);
    assert_int_equal(brightest(focus), CENTRE);
    for (int i = 0; i < PIXELS; i++) {
        assert_near(cabs(field.values[i] - (fringes.values[i] - mean) * 2 / 255), 0, 1e-5);
        assert_near(cabs(lit.values[i] - fringes.values[i] / 255), 0, 1e-5);
        /* The focus is as wide as it is tall. */
        assert_near(creal(focus.values[i] - *at(focus, i % SIDE, i / SIDE)) /
                        creal(focus.values[CENTRE]),
                    0, 1e-5);
    }
}

RUN_SUITE(TEST(an_opaque_rgba_picture_of_phases), TEST(levels_that_are_spread_over_their_samples),
          TEST(levels_as_floats_or_plain_integers), TEST(real_and_imaginary_channels),
          TEST(an_in_line_hologram_keeps_both_sidebands))
