/* Reconstruction, from the hologram's file alone. */
#include <unistd.h>

#include "model.h"
#include "scenes.h"

static array write_letter(void) {
    const array image = new_array(256, 192);
    for (int y = 40; y < 120; y++)
        for (int x = 70; x < 130; x++)
            *at(image, y, x) = x < 82 || y < 52 || (y >= 72 && y < 84 && x < 116);
    write_image("image.npy", image);
    return image;
}

static void a_letter_comes_back_upright_sharp_and_in_place(void **state) {
    static const char *const angles[] = {"[0, 0]", "[0.5, -0.8]"}, *const files[] = {"h.tif",
                                                                                     "h.npy"};
    const array letter = write_letter();
    for (int i = 0; i < 4; i++) {
        const double distance = i < 2 ? 0.02 : -0.02;
        write_scene(format("'size': [256, 192], 'off_axis': {'angle': %s}", angles[i % 2]),
                    format("'distance': %g", distance));
        render_to(files[i / 2]);
        refocus_to(files[i / 2], (cgh_view){0}, "view.npy");
        /* The carrier's filter softens the edges. A shift of one pixel gives 0.94. */
        assert_between(correlation(read_npy("view.npy"), letter), 0.975, 1);
        assert_between(correlation(refocus_at(files[i / 2], (cgh_view){0}, -distance), letter), 0,
                       0.8);
    }
}

static void a_point_returns_to_its_pixel_on_odd_and_even_grids(void **state) {
    for (int odd = 0; odd < 2; odd++) {
        write_point(512 - odd, 384 + odd, 101, 333);
        write_scene(format("'size': [%d, %d], 'padding': 'full'", 512 - odd, 384 + odd),
                    "'distance': '20mm'");
        render_to("h.tif");
        assert_int_equal(brightest(refocus_at("h.tif", (cgh_view){0}, 0.02)),
                         101 * (512 - odd) + 333);
    }
}

static void a_real_image_stays_on_the_axis_once_the_carrier_is_off(void **state) {
    write_point(1024, 1024, 512, 512);
    write_scene("'size': 1024, 'encoding': 'phase', 'off_axis': {'angle': [1, 0]}",
                "'distance': '-100mm'");
    render_to("h.png");
    assert_int_equal(brightest(refocus_at("h.png", (cgh_view){0}, -0.1)), 512 * 1024 + 512);
    /* With the carrier left in, it lands 100 mm x tan(1 degree) to the right. */
    assert_int_equal(brightest(refocus_at("h.png", (cgh_view){.angle = (double[]){0, 0}}, -0.1)),
                     512 * 1024 + 730);
}

static void write_phase_hologram(const char *path, int bits, const char *precision) {
    write_point(1, 1, 0, 0);
    write_scene(format("'size': [45, 38], 'encoding': 'phase', 'bits': %d, 'padding': 'full', "
                       "'precision': '%s', 'off_axis': {'angle': [0.4, 0.9]}",
                       bits, precision),
                "'fit': 'stretch', 'phase': 'random', 'distance': '4mm'");
    render_to(path);
}

static void the_field_matches_the_model_at_any_depth_of_levels(void **state) {
    static const int depths[] = {1, 5, 8, 11, 16};
    const model optics = {{45, 38}, {90, 76}, {8e-6, 8e-6},      532e-9,
                          {0, 0},   {1, 1},   .band_limit = true};
    for (int i = 0; i < COUNT(depths); i++) {
        write_phase_hologram("h.tif", depths[i], i % 2 ? "double" : "single");
        const array decoded = read_tiff("h.tif");
        for (int y = 0; y < 38; y++)
            for (int x = 0; x < 45; x++)
                *at(decoded, y, x) =
                    turn(creal(*at(decoded, y, x)) / (1 << depths[i]) -
                         ((x - 22) * sin(0.4 * M_PI / 180) + (y - 19) * sin(0.9 * M_PI / 180)) * 8 /
                             0.532);
        const array expected = model_hologram(&optics, &decoded, (double[]){-0.009}, 1);
        const array found = refocus_at("h.tif", (cgh_view){.field = 1}, 0.009);
        assert_between(relative_error(found.values, expected.values, 45 * 38L), 0,
                       i % 2 ? 1e-9 : 1e-5);
    }
}

static void stacks_and_regions_are_cuts_of_the_single_views(void **state) {
    const double distances[] = {0.004, 0.03, -0.001};
    write_phase_hologram("h.tif", 8, "single");
    const cgh_view view = {.distances = distances, .distance_count = 3, .region = {7, 21, 30, 9}};
    refocus_to("h.tif", view, "stack.npy");
    refocus_to("h.tif", view, "stack.tif");
    const array stacks[] = {read_npy("stack.npy"), read_tiff("stack.tif")};
    for (int page = 0; page < 3; page++) {
        const array field = refocus_at("h.tif", (cgh_view){.field = 1}, distances[page]);
        for (int file = 0; file < 2; file++) {
            assert_true(stacks[file].pages == 3 && stacks[file].width == 30 &&
                        stacks[file].height == 9);
            for (int i = 0; i < 30 * 9; i++)
                assert_near(creal(stacks[file].values[page * 30 * 9 + i]),
                            power(*at(field, 21 + i / 30, 7 + i % 30)), 1e-4);
        }
    }
}

static void flags_stand_in_for_a_missing_recipe(void **state) {
    write_point(1, 1, 0, 0);
    write_scene(
        "'size': [45, 38], 'encoding': 'phase', 'bits': 6, 'off_axis': {'angle': [0.4, 0.9]}",
        "'fit': 'stretch', 'phase': 'random', 'distance': '4mm'");
    render_to("h.npy");
    const array expected = refocus_at("h.npy", (cgh_view){.field = 1}, 0.03),
                levels = read_npy("h.npy");
    unlink("h.npy.json");
    cgh_error error;
    assert_int_equal(cgh_reconstruct("h.npy", NULL, "x.png", NULL, &error), CGH_INVALID);
    assert_contains(error.message, "`pitch`");
    cgh_view view = {.field = 1,
                     .pitch = {8e-6},
                     .wavelength = 532e-9,
                     .bits = 6,
                     .angle = (double[]){0.4, 0.9}};
    const array found = refocus_at("h.npy", view, 0.03);
    assert_between(relative_error(found.values, expected.values, 45 * 38L), 0, 1e-5);

    for (int i = 0; i < 45 * 38; i++)
        levels.values[i] *= 2 * M_PI / 64;
    write_image("radians.npy", levels);
    view.bits = 0;
    assert_between(
        relative_error(refocus_at("radians.npy", view, 0.03).values, found.values, 45 * 38L), 0,
        1e-5);
}

static void pictures_are_area_averaged_and_share_one_exposure(void **state) {
    const array image = new_array(90, 60);
    for (int i = 0; i < 90 * 60; i++) /* stripes that average to a quarter, beside full white */
        image.values[i] = i % 90 < 45 ? 1e-3 : i % 3 ? 0 : 1e-3 * sqrt(0.75);
    write_image("image.npy", image);
    write_scene("'size': [90, 60]", "");
    render_to("h.tif");
    refocus_to("h.tif", (cgh_view){.max_size = 30, .oversample = 1}, "one.png");
    const array picture = read_png("one.png");
    assert_true(picture.width == 30 && picture.height == 20);
    assert_near(creal(*at(picture, 19, 14)), 255, 1);
    assert_near(creal(*at(picture, 0, 15)), 137, 1); /* sRGB of a quarter */

    write_point(90, 60, 30, 45);
    render_to("h.tif");
    refocus_to("h.tif", (cgh_view){.distances = (double[]){0, 0.003}, .distance_count = 2},
               "two.png");
    const array sharp = read_png("two-0001.png"), blurred = read_png("two-0002.png");
    assert_near(creal(*at(sharp, 30, 45)), 255, 0);
    assert_between(creal(blurred.values[brightest(blurred)]), 1, 30);
}

/* Cuts each fine pixel into as many parts as there are coarse ones, and counts those. */
static double share_under(int64_t fine, int64_t fine_count, int64_t coarse, int64_t coarse_count) {
    int parts = 0;
    for (int64_t part = fine * coarse_count; part < (fine + 1) * coarse_count; part++)
        parts += part / fine_count == coarse;
    return parts / (double)fine_count;
}

static void check_area_means(array picture, array view) {
    double least_white = 0, most_white = HUGE_VAL;
    for (int64_t i = 0; i < picture.width * picture.height; i++) {
        double mean = 0;
        for (int64_t y = 0; y < view.height; y++) {
            const double down = share_under(y, view.height, i / picture.width, picture.height);
            for (int64_t x = 0; down > 0 && x < view.width; x++)
                mean += down * share_under(x, view.width, i % picture.width, picture.width) *
                        creal(*at(view, y, x));
        }
        const double level = creal(picture.values[i]);
        most_white = fmin(most_white, mean / pow(((level - 0.51) / 255 + 0.055) / 1.055, 2.4));
        if (level < 255)
            least_white =
                fmax(least_white, mean / pow(((level + 0.51) / 255 + 0.055) / 1.055, 2.4));
    }
    assert_between(least_white, 0.99 * most_white, most_white);
}

static void one_exposure_fits_every_area_mean_at_any_scale(void **state) {
    write_noise("image.npy", 101, 38, 0.4, 1);
    for (int i = 0; i < 8; i++) {
        write_scene(format("'size': [101, 38], 'precision': '%s'", i % 2 ? "double" : "single"),
                    "");
        render_to("h.tif");
        const int oversample = 1 + i / 4;
        refocus_to("h.tif", (cgh_view){.oversample = oversample}, "view.npy");
        /* A comparison takes whole rows, which the host then shrinks. */
        refocus_to("h.tif",
                   (cgh_view){.oversample = oversample,
                              .max_size = (int[]){100, 37, 16, 5, 57, 202, 41, 64}[i],
                              .compare = i >= 6 ? "image.npy" : NULL},
                   "view.png");
        check_area_means(read_png("view.png"), read_npy("view.npy"));
    }
}

RUN_SUITE(TEST(one_exposure_fits_every_area_mean_at_any_scale),
          TEST(a_letter_comes_back_upright_sharp_and_in_place),
          TEST(a_point_returns_to_its_pixel_on_odd_and_even_grids),
          TEST(a_real_image_stays_on_the_axis_once_the_carrier_is_off),
          TEST(the_field_matches_the_model_at_any_depth_of_levels),
          TEST(stacks_and_regions_are_cuts_of_the_single_views),
          TEST(flags_stand_in_for_a_missing_recipe),
          TEST(pictures_are_area_averaged_and_share_one_exposure))
