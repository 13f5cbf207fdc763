/* Holograms past 2^31 pixels and past 4 GiB, checked in their last rows. */
#include <tiffio.h>
#include <unistd.h>

#include "os/file.h"
#include "program.h"

enum { PATCH = 128 };
static const double PITCH = 1e-6, WAVELENGTH = 532e-9;

static void need_disk(double bytes) {
    os_disk disk;
    if (os_disk_of(".", &disk) != 0 || disk.free_bytes < 1.05 * bytes)
        skip();
}

/* The levels of the last `PATCH` rows and columns. */
static array last_corner(int64_t side) {
    TIFF *tiff = TIFFOpen("h.tif", "rm");
    assert_non_null(tiff);
    assert_int_equal(TIFFIsBigTIFF(tiff), side > 65535);
    uint32_t strip_rows = 0;
    TIFFGetField(tiff, TIFFTAG_ROWSPERSTRIP, &strip_rows);
    uint8_t *strip = scratch(TIFFStripSize(tiff), 1);
    const array corner = new_array(PATCH, PATCH);
    for (int64_t y = 0; y < PATCH; y++) {
        const uint32_t row = (uint32_t)(side - PATCH + y);
        assert_true(TIFFReadEncodedStrip(tiff, row / strip_rows, strip, -1) > 0);
        for (int64_t x = 0; x < PATCH; x++)
            *at(corner, y, x) = strip[(row % strip_rows + 1) * side - PATCH + x];
    }
    TIFFClose(tiff);
    unlink("h.tif");
    return corner;
}

/* A Gaussian beam, whose waist lies 64 pixels from the last row and column, has a closed form. */
static void check_beam_in_the_last_rows(int64_t side, const char *flags) {
    const double waist = 12e-6, distance = 3e-3, angle = 3.813 * M_PI / 180;
    const array image = new_array(PATCH, PATCH);
    for (int y = 0; y < PATCH; y++)
        for (int x = 0; x < PATCH; x++)
            *at(image, y, x) = exp(-pow(hypot(x - 64, y - 64) * PITCH / waist, 2));
    write_image("image.npy", image);
    const int64_t shift = side - PATCH - (side - PATCH) / 2, first_row = side - PATCH - side / 2;
    write_scene(format("'size': %d, 'pitch': '1um', 'padding': 'none', 'band_limit': false, "
                       "'encoding': 'phase', 'off_axis': {'angle': [0, 3.813]}",
                       (int)side),
                format("'distance': '3mm', 'center': ['%dum', '%dum']", (int)shift, (int)shift));
    need_disk((double)side * (double)side);
    const outcome result =
        run("cgh-gen scene.json -o h.tif --device %s %s", test_device_name, flags);
    if (result.status == 1 && strstr(result.errors, "does not fit: it needs"))
        skip();
    check_exit(result, 0, __FILE__, __LINE__);

    const array levels = last_corner(side);
    const double complex spread = CMPLX(1, distance * WAVELENGTH / (M_PI * waist * waist));
    double worst = 0;
    for (int y = 0; y < PATCH; y++) {
        for (int x = 0; x < PATCH; x++) {
            const double complex beam =
                cexp(-pow(hypot(x - 64, y - 64) * PITCH / waist, 2) / spread) / spread *
                turn((distance + (double)(first_row + y) * PITCH * sin(angle)) / WAVELENGTH);
            worst = fmax(
                worst,
                fabs(remainder(creal(*at(levels, y, x)) - 256 * carg(beam) / (2 * M_PI), 256)));
        }
    }
    print_message("%d x %d: levels within %.2f of the beam's phase\n", (int)side, (int)side, worst);
    assert_between(worst, 0, 0.7); /* rounding, and the closed form is paraxial */
}

static void a_field_of_more_than_2_to_the_31_values(void **state) {
    check_beam_in_the_last_rows(46341, "");
}

/* On the CPU the beam's narrow spectrum is all that is stored, so that the field fits. */
static void a_bigtiff_is_right_to_its_last_row(void **state) {
    if (test_device == HIFFT_CPU)
        check_beam_in_the_last_rows(66000, "--set off_axis.bandwidth=[0.2,1]");
    else
        check_beam_in_the_last_rows(80000, "");
}

static void a_bmp_of_28000_squared_is_refocused(void **state) {
    write_point(1, 1, 0, 0);
    write_scene(
        "'size': 28000, 'encoding': 'phase', 'padding': 'none', 'off_axis': {'bandwidth': 0.01}",
        "'fit': 'stretch'");
    expect_exit(
        0,
        "cgh-gen scene.json -o h.bmp --device %s && cgh-reconstruct h.bmp -o view.npy --device %s "
        "--aperture 0.01 --region 27990,27990,10,10 && rm h.bmp",
        test_device_name, test_device_name);
    assert_near(total_power(read_npy("view.npy")), 100, 0.1);
}

RUN_SUITE(TEST(a_bmp_of_28000_squared_is_refocused), TEST(a_field_of_more_than_2_to_the_31_values),
          TEST(a_bigtiff_is_right_to_its_last_row))
