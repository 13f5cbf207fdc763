/* Gerchberg-Saxton and gradient descent, judged from the saved levels by the model. */
#include <png.h>

#include "model.h"
#include "program.h"

enum { WIDTH = 44, HEIGHT = 35, PICTURE_WIDTH = 30, PICTURE_HEIGHT = 24 };
static const double GREEN = 532e-9;

/* A plane's amplitudes on the hologram's pixels. A negative one is not judged. */
typedef struct plane {
    array wanted;
    double distance;
} plane;

typedef struct verdict {
    double loss, psnr, share;
} verdict;

static array refocused(array light, double wavelength, double distance) {
    const model optics = {.size = {light.width, light.height},
                          .grid = {2 * light.width, 2 * light.height},
                          .pitch = {8e-6, 8e-6},
                          .wavelength = wavelength,
                          .bandwidth = {1, 1},
                          .band_limit = true};
    return model_hologram(&optics, &light, &(double){-distance}, 1);
}

static verdict judge(array light, double wavelength, const plane *planes, int count) {
    double found = 0, overlap = 0, wanted = 0, pixels = 0;
    for (const plane *own = planes; own < planes + count; own++) {
        const array field = refocused(light, wavelength, own->distance);
        for (int64_t i = 0; i < field.width * field.height; i++) {
            const double amplitude = creal(own->wanted.values[i]);
            if (amplitude < 0)
                continue;
            found += power(field.values[i]);
            overlap += cabs(field.values[i]) * amplitude;
            wanted += amplitude * amplitude;
            pixels++;
        }
    }
    const double error = wanted - overlap * overlap / found;
    return (verdict){error / wanted, -10 * log10(error / pixels),
                     found / (double)(light.width * light.height)};
}

static array light_of(array levels, int page, int bits) {
    const array light = new_array(levels.width, levels.height);
    for (int64_t i = 0; i < light.width * light.height; i++)
        light.values[i] = turn(creal(at(levels, page * levels.height, 0)[i]) / (1 << bits));
    return light;
}

static array draw_picture(const char *path, int64_t width, int64_t height, double slant) {
    const array picture = new_array(width, height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            *at(picture, y, x) = 0.55 + 0.25 * sin(0.4 * x + slant * y) + (x < y ? 0.2 : -0.2);
    write_image(path, picture);
    return picture;
}

/* Native, and `shift` pixels right of the centre. */
static plane place(array picture, int64_t width, int64_t height, int shift, double distance) {
    const plane placed = {new_array(width, height), distance};
    const int64_t left = (width - picture.width) / 2 + shift, top = (height - picture.height) / 2;
    for (int64_t y = 0; y < height; y++)
        for (int64_t x = 0; x < width; x++)
            *at(placed.wanted, y, x) =
                x >= left && x < left + picture.width && y >= top && y < top + picture.height
                    ? *at(picture, y - top, x - left)
                    : -1;
    return placed;
}

static plane usual_plane(void) {
    return place(draw_picture("image.npy", PICTURE_WIDTH, PICTURE_HEIGHT, 0.3), WIDTH, HEIGHT, 0,
                 3e-3);
}

static void write_fit(const char *method, int iterations, const char *changes) {
    write_scene(format("'size': [%d, %d], 'padding': 'full', 'encoding': 'phase', "
                       "'optimize': {'method': '%s', 'iterations': %d}%s%s",
                       WIDTH, HEIGHT, method, iterations, *changes ? ", " : "", changes),
                "'distance': '3mm', 'phase': 'random'");
}

static char *layer(const char *image, double distance, int shift) {
    return format("{'image': '%s', 'distance': %g, 'center': [%g, 0], 'fit': 'native', "
                  "'values': 'amplitude'}",
                  image, distance, shift * 8e-6);
}

static double reported(int colour, const char *key) {
    return report_number("report.json", format("optimization.results.%d.%s", colour, key));
}

/* Single precision leaves 1e-6 of the field, which is far below these errors. */
static void assert_reported(verdict found, int colour) {
    assert_near(reported(colour, "psnr"), found.psnr, 0.02);
    assert_near(reported(colour, "loss") / found.loss, 1, 0.005);
    assert_near(reported(colour, "light_share"), found.share, 1e-4);
}

static verdict render_and_judge(const plane *planes, int count, int bits) {
    const verdict found = judge(light_of(render(), 0, bits), GREEN, planes, count);
    assert_reported(found, 0);
    return found;
}

static void both_methods_clean_a_picture_as_much_as_they_report(void **state) {
    const plane picture = usual_plane();
    for (int i = 0; i < 4; i++) {
        write_fit(i % 2 ? "gradient" : "gerchberg-saxton", 100,
                  i / 2 ? "'precision': 'double'" : "");
        const verdict found = render_and_judge(&picture, 1, 8);
        assert_between(found.psnr, i % 2 ? 48 : 35, 70);
        assert_between(found.share, 0.5, 1);
        assert_string_equal(warnings, "");
        assert_true(reported(0, "iterations") == 100);
        assert_true(reported(0, "history.100") == reported(0, "loss"));
    }
    const double first_loss = reported(0, "history.0");
    write_fit("", 1, "'optimize': null, 'bits': 16");
    const verdict direct = judge(light_of(render(), 0, 16), GREEN, &picture, 1);
    assert_near(first_loss, direct.loss, 1e-4);
    assert_between(direct.psnr, 5, 18);
}

/* The first step starts from the direct hologram, and is the gradient times a known length. */
static void the_gradient_matches_finite_differences(void **state) {
    enum { SIDE = 10, PIXELS = SIDE * SIDE };
    const plane planes[] = {place(draw_picture("a.npy", 6, 7, 0.3), SIDE, SIDE, -1, 0.6e-3),
                            place(draw_picture("b.npy", 5, 6, -0.5), SIDE, SIDE, 2, -1.5e-3)};
    const char *keys = format("'size': %d, 'bits': 16, 'layers': [%s, %s]", SIDE,
                              layer("a.npy", 0.6e-3, -1), layer("b.npy", -1.5e-3, 2));
    write_fit("", 1, format("%s, 'optimize': null", keys));
    const array before = light_of(render(), 0, 16);
    write_fit("gradient", 1, keys);
    const array after = light_of(render(), 0, 16);

    const verdict start = judge(before, GREEN, planes, 2);
    const double length = (1 + 0.85) * start.share * PIXELS / (2 * (1 - start.loss)), nudge = 1e-5;
    double complex moves[PIXELS], expected[PIXELS];
    for (int i = 0; i < PIXELS; i++) {
        const double complex own = before.values[i];
        double losses[2];
        for (int side = 0; side < 2; side++) {
            before.values[i] = own * cexp(CMPLX(0, side ? nudge : -nudge));
            losses[side] = judge(before, GREEN, planes, 2).loss;
        }
        before.values[i] = own;
        expected[i] = -length * (losses[1] - losses[0]) / (2 * nudge);
        moves[i] = carg(after.values[i] / own);
    }
    /* Both files are rounded to 1e-4 radians. */
    assert_between(relative_error(moves, expected, PIXELS), 0, 1e-3);
}

static void few_levels_beat_rounding_afterwards(void **state) {
    const plane picture = usual_plane();
    write_fit("gradient", 100, "'bits': 16");
    const array fine = render();
    for (int bits = 1; bits <= 5; bits += 2) {
        const array rounded = new_array(WIDTH, HEIGHT);
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            rounded.values[i] = round(creal(fine.values[i]) / (1 << (16 - bits)));
        write_fit("gradient", 100, format("'bits': %d", bits));
        assert_between(render_and_judge(&picture, 1, bits).psnr,
                       judge(light_of(rounded, 0, bits), GREEN, &picture, 1).psnr + 1.5, 60);
    }
}

static void layers_share_one_scale_and_give_way_to_each_other(void **state) {
    const array back = draw_picture("a.npy", 20, 16, 0.3),
                front = draw_picture("b.npy", 14, 16, -0.5);
    for (int y = 0; y < 16; y++) /* a black stripe, which overlaps the back layer in part */
        for (int x = 0; x < 14; x++)
            *at(front, y, x) *= y >= 4;
    write_image("b.npy", front);
    for (int mode = 0; mode < 3; mode++) {
        const bool occludes = mode == 1, one_plane = mode == 2;
        const plane planes[] = {place(back, WIDTH, HEIGHT, -5, 4e-3),
                                place(front, WIDTH, HEIGHT, 7, one_plane ? 4e-3 : 2e-3)};
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            double complex *far = &planes[0].wanted.values[i], *near = &planes[1].wanted.values[i];
            if (creal(*far) < 0 || creal(*near) < 0)
                continue;
            if (one_plane)
                *near = hypot(creal(*far), creal(*near));
            if (one_plane || (occludes && *near != 0))
                *far = -1;
            else if (*near == 0)
                *near = -1;
        }
        write_fit("gradient", 100,
                  format("'occlusion': '%s', 'layers': [%s, %s]", occludes ? "silhouette" : "none",
                         layer("a.npy", 4e-3, -5), layer("b.npy", planes[1].distance, 7)));
        assert_between(render_and_judge(planes, 2, 8).psnr, 38, 70);
    }
}

/* Eleven planes are more than one group of the fit. */
static void each_pixel_of_a_depth_map_is_judged_in_its_own_plane(void **state) {
    enum { PLANES = 11 };
    const array picture = draw_picture("image.npy", PICTURE_WIDTH, PICTURE_HEIGHT, 0.3),
                depth = new_array(PICTURE_WIDTH, PICTURE_HEIGHT);
    plane planes[PLANES];
    for (int index = 0; index < PLANES; index++) {
        const array own = new_array(PICTURE_WIDTH, PICTURE_HEIGHT);
        for (int i = 0; i < PICTURE_WIDTH * PICTURE_HEIGHT; i++) {
            const int level = (i / PICTURE_WIDTH / 6 * 3 + i % PICTURE_WIDTH / 10) % PLANES;
            depth.values[i] = level;
            own.values[i] = level == index ? picture.values[i] : -1;
        }
        planes[index] = place(own, WIDTH, HEIGHT, 0, 2e-3 + index * 0.2e-3);
    }
    write_image("depth.npy", depth);
    for (int descends = 0; descends < 2; descends++) {
        write_fit(descends ? "gradient" : "gerchberg-saxton", 60,
                  "'layers': [], 'rgbd': {'image': 'image.npy', 'depth': 'depth.npy', "
                  "'depth_values': 'depth', 'near': '2mm', 'far': '4mm', 'layers': 11, "
                  "'fit': 'native', 'values': 'amplitude'}");
        assert_between(render_and_judge(planes, PLANES, 8).psnr, descends ? 36 : 28, 70);
    }
}

static double refocused_error(const plane *picture, int colour, bool fits_gain) {
    const array view = refocus_at("hologram.npy", (cgh_view){0}, picture->distance);
    const double complex *intensity = at(view, colour * view.height, 0);
    double found = 0, overlap = 0, wanted = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const double amplitude = creal(picture->wanted.values[i]);
        found += amplitude < 0 ? 0 : creal(intensity[i]);
        overlap += amplitude < 0 ? 0 : sqrt(creal(intensity[i])) * amplitude;
        wanted += amplitude < 0 ? 0 : amplitude * amplitude;
    }
    const double gain = fits_gain ? overlap / found : 1;
    return (wanted - 2 * gain * overlap + gain * gain * found) / wanted;
}

static void colours_come_back_with_the_scenes_own_amplitudes(void **state) {
    static const double wavelengths[] = {638e-9, 520e-9}, tints[] = {255, 80, 0};
    const array grey = draw_picture("image.npy", PICTURE_WIDTH, PICTURE_HEIGHT, 0.3);
    uint8_t samples[PICTURE_HEIGHT * PICTURE_WIDTH][3];
    for (int i = 0; i < COUNT(samples); i++)
        for (int colour = 0; colour < 3; colour++)
            samples[i][colour] = (uint8_t)(creal(grey.values[i]) * tints[colour]);
    png_image header = {.version = PNG_IMAGE_VERSION,
                        .width = PICTURE_WIDTH,
                        .height = PICTURE_HEIGHT,
                        .format = PNG_FORMAT_RGB};
    assert_true(png_image_write_to_file(&header, "colour.png", 0, samples, 0, NULL));
    write_fit("gradient", 60,
              format("'wavelength': ['638nm', '520nm', '450nm'], 'layers': [%s]",
                     layer("colour.png", 3e-3, 0)));
    const array levels = render();
    plane pictures[2];
    for (int colour = 0; colour < 2; colour++) {
        for (int i = 0; i < COUNT(samples); i++)
            grey.values[i] = samples[i][colour] / 255.0;
        pictures[colour] = place(grey, WIDTH, HEIGHT, 0, 3e-3);
        assert_reported(
            judge(light_of(levels, colour, 8), wavelengths[colour], &pictures[colour], 1), colour);
    }
    assert_true(reported(2, "iterations") == 0);
    assert_true(report_number("hologram.npy.json", "power.2") == 0);
    for (int colour = 0; colour < 2; colour++)
        assert_between(refocused_error(&pictures[colour], colour, false), 0, 3e-4);
}

static void carriers_and_modulators_refocus_as_reported(void **state) {
    static const struct {
        const char *keys;
        double most_loss;
    } cases[] = {{"'off_axis': {'angle': [0.4, -0.9]}", 2e-4},
                 {"'reference': {'position': ['0.1mm', 0, '20mm']}", 2e-4},
                 {"'padding': 'none'", 2e-4},
                 {"'padding': 'auto', 'band_limit': false", 2e-4},
                 {"'slm': {'phase_range': 2.6, 'conjugate': true, 'flip': 'xy', "
                  "'correction': 'correction.npy'}, 'off_axis': {'angle': [0, 0.5]}",
                  2e-4},
                 {"'slm': {'phase_range': 1.4, 'correction': 'correction.npy'}", 2e-3},
                 {"'slm': {'lut': 'lut.txt', 'flip': 'y'}", 5e-3}};
    const plane picture = usual_plane();
    const array correction = new_array(WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        correction.values[i] = 6 * random_fraction();
    write_image("correction.npy", correction);
    write_text("lut.txt", "3\n9\n20\n31\n50\n62\n80\n99\n120\n140\n161\n180\n200\n222\n240\n251\n");
    for (int i = 0; i < COUNT(cases); i++) {
        write_fit("gradient", 100, cases[i].keys);
        render();
        const double loss = reported(0, "loss");
        assert_between(loss, 0, cases[i].most_loss);
        assert_near(refocused_error(&picture, 0, true) / loss, 1, 0.01);
    }
}

/* So far away that the band limit leaves out most columns of the spectrum. */
static void a_narrow_band_is_fitted_as_the_model_propagates_it(void **state) {
    const plane picture = place(draw_picture("image.npy", 9, 8, 0.3), WIDTH, HEIGHT, 0, -25e-3);
    write_fit("gradient", 30, format("'layers': [%s]", layer("image.npy", -25e-3, 0)));
    assert_between(render_and_judge(&picture, 1, 8).psnr, 18, 70);
}

static void tiny_black_and_absent_pictures_give_a_hologram(void **state) {
    write_point(1, 1, 0, 0);
    write_fit("gradient", 3, "'size': 1, 'padding': 'none'");
    assert_true(render().width == 1);
    write_fit("gradient", 3, format("'layers': [%s]", layer("image.npy", 3e-3, 1000)));
    assert_true(total_power(render()) == 0);
    write_image("image.npy", new_array(4, 4));
    write_fit("gerchberg-saxton", 3, "");
    assert_true(total_power(render()) == 0);
    assert_contains(warnings, "gives no light");
}

static void the_example_scene_is_clean_after_a_few_iterations(void **state) {
    expect_exit(
        0, "cgh-gen %s/scenes/optimized.json --set optimize.iterations=10 -o h.tif --device %s",
        source_folder, test_device_name);
    const outcome result =
        expect_exit(0, "cgh-reconstruct h.tif --compare %s/scenes/balls.png --device %s",
                    source_folder, test_device_name);
    assert_contains(result.output, "PSNR");
    assert_between(strtod(strstr(result.output, "PSNR") + 4, NULL), 24, 60);
}

typedef struct watcher {
    double fraction, stop_at;
    int captions;
} watcher;

static int watch_progress(void *context, double fraction) {
    watcher *seen = context;
    seen->fraction = fraction >= seen->fraction ? fraction : (double)NAN;
    return fraction > seen->stop_at;
}

static void watch_captions(void *context, cgh_message_kind kind, const char *text) {
    ((watcher *)context)->captions += kind == CGH_CAPTION && strncmp(text, "loss ", 5) == 0;
}

static cgh_status render_watched(const char *output, int threads, watcher *seen) {
    cgh_options options = test_options();
    options.threads = threads;
    options.progress = watch_progress;
    options.message = watch_captions;
    options.context = seen;
    cgh_scene *scene;
    cgh_error error;
    assert_int_equal(cgh_scene_load("scene.json", NULL, 0, &scene, &error), CGH_OK);
    const cgh_status status = cgh_render(scene, output, &options, &error);
    cgh_scene_destroy(scene);
    return status;
}

static void a_fit_shows_its_loss_repeats_and_can_be_cancelled(void **state) {
    usual_plane();
    write_fit("gradient", 40, "");
    for (int threads = 1; threads <= 3; threads += 2) {
        watcher seen = {.stop_at = 2};
        assert_int_equal(render_watched(format("%d.tif", threads), threads, &seen), CGH_OK);
        assert_between(seen.fraction, 0.97, 1);
        assert_int_equal(seen.captions, 41);
    }
    assert_true(test_device == HIFFT_HYBRID || same_bytes("1.tif", "3.tif"));
    watcher seen = {.stop_at = 0.5};
    assert_int_equal(render_watched("cancelled.tif", 2, &seen), CGH_CANCELLED);
    assert_in_range(seen.captions, 15, 25);
    assert_int_equal(count_files("*cancelled*"), 0);
}

static void impossible_combinations_are_refused_with_the_reason(void **state) {
    static const char *const cases[][2] = {
        {"'optimize': {}", "optimize.method"},
        {"'optimize': {'method': 'adam'}", "gerchberg-saxton"},
        {"'optimize': {'method': 'gradient', 'iterations': 0}", "optimize.iterations"},
        {"'optimize': {'method': 'gradient', 'alpha': 1}", "only \"binary-search\""},
        {"'optimize': {'method': 'gradient', 'restarts': 2}", "only \"binary-search\""},
        {"'encoding': 'double-phase'", "expected the encoding \"phase\""},
        {"'points': [{'position': [0, 0, '1mm']}]", "expected no `points`"},
        {"'layers': [{'image': 'image.npy', 'distance': 0}]", "layers.0 at a distance other"},
        {"'dither': 'error-diffusion'", "chooses the levels itself"},
        {"'off_axis': {'bandwidth': [1, 0.5]}", "uses the whole band"}};
    usual_plane();
    for (int i = 0; i < COUNT(cases); i++) {
        write_fit("gradient", 1, cases[i][0]);
        assert_contains(refusal(), cases[i][1]);
    }
    write_fit("gradient", 1, "");
    test_schedule = CGH_STEPWISE;
    const char *reason = refusal();
    test_schedule = CGH_FUSED;
    assert_contains(reason, "stepwise");
}

RUN_SUITE(TEST(both_methods_clean_a_picture_as_much_as_they_report),
          TEST(the_gradient_matches_finite_differences), TEST(few_levels_beat_rounding_afterwards),
          TEST(layers_share_one_scale_and_give_way_to_each_other),
          TEST(each_pixel_of_a_depth_map_is_judged_in_its_own_plane),
          TEST(colours_come_back_with_the_scenes_own_amplitudes),
          TEST(carriers_and_modulators_refocus_as_reported),
          TEST(a_narrow_band_is_fitted_as_the_model_propagates_it),
          TEST(tiny_black_and_absent_pictures_give_a_hologram),
          TEST(the_example_scene_is_clean_after_a_few_iterations),
          TEST(a_fit_shows_its_loss_repeats_and_can_be_cancelled),
          TEST(impossible_combinations_are_refused_with_the_reason))
