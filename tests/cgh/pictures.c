/* What a camera sees of direct holograms: silhouettes, double phase, the iris and the fine views.
 */
#include <png.h>

#include "camera.h"
#include "fits.h"
#include "program.h"

static const double GREEN = 532e-9;

static array filled(int64_t width, int64_t height, double value) {
    const array image = new_array(width, height);
    for (int64_t i = 0; i < width * height; i++)
        image.values[i] = value;
    return image;
}

/* Of the middle half of a column. */
static double column_mean(array view, int64_t column) {
    double sum = 0;
    for (int64_t y = 0; y < view.height / 2; y++)
        sum += 2 * creal(*at(view, view.height / 4 + y, column));
    return sum / (double)view.height;
}

/* A random phase has speckle, which subframes and the mean over a column average out. */
static void assert_even(const char *phase, double distance, double expected) {
    const array view = refocus_at("hologram.npy", (cgh_view){0}, distance);
    for (int64_t x = view.width / 4; x < 3 * view.width / 4; x++)
        assert_near(column_mean(view, x) / expected, 1, strcmp(phase, "random") == 0 ? 0.06 : 0.02);
}

static const char *const phases[] = {"matched", "random"};
static const char PERIODIC[] =
    "'size': [96, 256], 'padding': 'none', 'band_limit': false, 'occlusion': 'silhouette'";

static void a_white_ramp_has_no_seams(void **state) {
    const array depth = new_array(96, 256);
    for (int i = 0; i < 96 * 256; i++)
        depth.values[i] = i % 96;
    write_image("depth.npy", depth);
    write_image("image.npy", filled(96, 256, 1));
    for (int i = 0; i < 2; i++) {
        write_scene(format("%s, 'subframes': %d, 'layers': [], 'rgbd': {'image': 'image.npy', "
                           "'depth': 'depth.npy', 'depth_values': 'depth', "
                           "'near': '1mm', 'far': '8mm', 'layers': 8, 'phase': '%s'}",
                           PERIODIC, i ? 32 : 1, phases[i]),
                    "");
        render();
        assert_even(phases[i], 4.5e-3, 1);
    }
}

/* It is clear before `first_column`. It is enlarged twelve times. */
static void write_veil(uint8_t grey, uint8_t alpha, int first_column) {
    uint8_t samples[8][2] = {{0}};
    for (int x = first_column; x < 8; x++) {
        samples[x][0] = grey;
        samples[x][1] = alpha;
    }
    png_image header = {
        .version = PNG_IMAGE_VERSION, .width = 8, .height = 1, .format = PNG_FORMAT_GA};
    assert_true(png_image_write_to_file(&header, "veil.png", 0, samples, 0, NULL));
}

static void render_veil(const char *phase) {
    write_image("image.npy", filled(96, 256, 1));
    write_scene(format("%s, 'subframes': %d, 'layers': [{'image': 'image.npy', 'distance': '3mm', "
                       "'phase': '%s'}, "
                       "{'image': 'veil.png', 'distance': '2mm', 'fit': 'stretch', 'phase': '%s'}]",
                       PERIODIC, strcmp(phase, "random") == 0 ? 32 : 1, phase, phase),
                "");
    render();
}

static void white_before_white_stays_white(void **state) {
    for (int i = 0; i < 4; i++) {
        write_veil(255, i / 2 ? 255 : 128, 4);
        render_veil(phases[i % 2]);
        assert_even(phases[i % 2], 2e-3, 1);
    }
}

static void half_clear_black_passes_half_the_power_or_the_amplitude(void **state) {
    write_veil(0, 128, 0);
    for (int i = 0; i < 2; i++) {
        render_veil(phases[i]);
        assert_even(phases[i], 2e-3, pow(127 / 255.0, 2 - i));
    }
}

/* Behind its edge the backdrop must be the black beside it, or it would glow. */
static void a_near_object_has_no_halo_on_black(void **state) {
    const array image = new_array(96, 64), depth = filled(96, 64, 1);
    for (int i = 0; i < 96 * 64; i++) {
        image.values[i] = i % 96 >= 24 && i % 96 < 72;
        depth.values[i] -= image.values[i];
    }
    write_image("image.npy", image);
    write_image("depth.npy", depth);
    write_scene(
        "'size': [96, 64], 'subframes': 8, 'layers': [], 'rgbd': {'image': 'image.npy', 'depth': "
        "'depth.npy', 'depth_values': 'depth', 'near': '1mm', 'far': '4mm', 'layers': 2}",
        "");
    render();
    assert_between(column_mean(refocus_at("hologram.npy", (cgh_view){0}, 1e-3), 20), 0, 0.01);
}

static void holes_take_the_depth_of_their_nearest_neighbour(void **state) {
    enum { WIDTH = 37, HEIGHT = 29, KNOWN = 9 };
    const array depth = new_array(WIDTH, HEIGHT), image = filled(WIDTH, HEIGHT, 1);
    int64_t known[KNOWN];
    for (int i = 0; i < KNOWN; i++) {
        known[i] = (int64_t)i * (WIDTH * HEIGHT / KNOWN) + random_below(WIDTH * HEIGHT / KNOWN);
        depth.values[known[i]] = 1 + i;
    }
    write_image("holes.npy", depth);
    for (int64_t pixel = 0; pixel < (int64_t)WIDTH * HEIGHT; pixel++) {
        int64_t least = INT64_MAX;
        for (int i = 0; i < KNOWN; i++) {
            const int64_t x = pixel % WIDTH - known[i] % WIDTH,
                          y = pixel / WIDTH - known[i] / WIDTH;
            if (x * x + y * y > least)
                continue;
            image.values[pixel] = x * x + y * y < least; /* a tie is left black */
            least = x * x + y * y;
            depth.values[pixel] = 1 + i;
        }
    }
    write_image("filled.npy", depth);
    write_image("image.npy", image);
    array fields[2];
    for (int i = 0; i < 2; i++) {
        write_scene(
            format("'size': [37, 29], 'occlusion': 'none', 'layers': [], 'rgbd': {'image': "
                   "'image.npy', 'depth': '%s', 'depth_values': 'depth', "
                   "'near': '1mm', 'far': '4mm', 'layers': 9, 'invalid': 0, 'missing': 'nearest'}",
                   i ? "filled.npy" : "holes.npy"),
            "");
        fields[i] = render();
    }
    assert_between(relative_error(fields[0].values, fields[1].values, (int64_t)WIDTH * HEIGHT), 0,
                   1e-6);
}

static void double_phase_keeps_its_margin_black(void **state) {
    static const char *const benches[] = {
        "'iris': 0.5", "'seed': 1",
        "'iris': 0.4, 'off_axis': {'angle': [0.3, -0.5]}, 'slm': {'flip': 'x'}"};
    draw_waves("image.npy", 60, 60, 0.3);
    for (int i = 0; i < COUNT(benches); i++) {
        write_scene(format("'size': [192, 128], 'encoding': 'double-phase', %s", benches[i]),
                    "'distance': '2mm', 'phase': null");
        render();
        const array view = refocus_at("hologram.npy", (cgh_view){.oversample = 2}, 2e-3);
        for (int64_t x = 20; x < 100; x++)
            assert_between(column_mean(view, x), 0, 3.5e-3);
        assert_between(column_mean(view, 192), 0.2, 0.6);
    }
}

static void the_iris_is_round_and_centred_on_the_carrier(void **state) {
    const model optics = {.size = {30, 22},
                          .grid = {60, 44},
                          .pitch = {8e-6, 6e-6},
                          .wavelength = GREEN,
                          .angle = {0.4, -0.6},
                          .bandwidth = {1, 1},
                          .band_limit = true,
                          .iris = 0.6};
    const array image = new_array(30, 22);
    for (int i = 0; i < 30 * 22; i++)
        image.values[i] = random_fraction();
    write_image("image.npy", image);
    write_scene("'size': [30, 22], 'pitch': ['8um', '6um'], 'padding': 'full', 'iris': 0.6, "
                "'off_axis': {'angle': [0.4, -0.6]}",
                "'distance': '1mm'");
    assert_between(relative_error(render().values,
                                  model_hologram(&optics, &image, &(double){1e-3}, 1).values,
                                  (int64_t)30 * 22),
                   0, 1e-5);
}

static void fine_views_are_what_a_camera_sees(void **state) {
    draw_waves("image.npy", 30, 26, 0.3);
    write_scene(
        "'size': [44, 36], 'padding': 'full', 'encoding': 'phase', 'iris': 0.7, 'subframes': 3",
        "'distance': '3mm', 'phase': 'random'");
    const array light = light_of(render(), 3, 8);
    static const double irises[][2] = {{0, 0.7}, {0.4, 0.4}, {-1, 0}}; /* given, and meant */
    for (int i = 0; i < 6; i++) {
        const array expected = photograph((camera){GREEN, irises[i / 2][1], 3}, light, 3e-3);
        test_schedule = i % 2 ? CGH_STEPWISE : CGH_FUSED;
        const array fine = refocus_at("hologram.npy",
                                      (cgh_view){.iris = irises[i / 2][0], .oversample = 2}, 3e-3),
                    coarse = refocus_at(
                        "hologram.npy",
                        (cgh_view){.iris = irises[i / 2][0], .region = {3, 5, 20, 10}}, 3e-3),
                    part = refocus_at("hologram.npy",
                                      (cgh_view){.iris = irises[i / 2][0],
                                                 .region = {3, 5, 20, 10},
                                                 .oversample = 2},
                                      3e-3);
        test_schedule = CGH_FUSED;
        assert_between(relative_error(fine.values, expected.values, (int64_t)88 * 72), 0, 1e-5);
        assert_near(creal(*at(coarse, 4, 7)), creal(*at(expected, 18, 20)), 1e-4);
        assert_near(creal(*at(part, 9, 15)), creal(*at(expected, 19, 21)), 1e-4);
    }
}

static void each_subframe_has_its_own_draw(void **state) {
    write_image("image.npy", filled(8, 8, 1));
    write_scene("'size': 8, 'padding': 'none', 'seed': 5, 'subframes': 2, 'wavelength': ['638nm', "
                "'520nm', '450nm']",
                "'phase': 'random'");
    const array field = render();
    for (uint32_t page = 0; page < 6; page++)
        assert_between(
            cabs(*at(field, page * 8 + 3, 2) - turn(model_drawn_turns(5, 0, page, 3, 2))), 0, 1e-5);
}

RUN_SUITE(TEST(a_white_ramp_has_no_seams), TEST(white_before_white_stays_white),
          TEST(half_clear_black_passes_half_the_power_or_the_amplitude),
          TEST(a_near_object_has_no_halo_on_black),
          TEST(holes_take_the_depth_of_their_nearest_neighbour),
          TEST(double_phase_keeps_its_margin_black),
          TEST(the_iris_is_round_and_centred_on_the_carrier),
          TEST(fine_views_are_what_a_camera_sees), TEST(each_subframe_has_its_own_draw))
