/* Gerchberg-Saxton and gradient descent, judged from the saved levels by the model. */
#include <png.h>

#include "camera.h"
#include "fits.h"
#include "program.h"

enum { PICTURE_WIDTH = 30, PICTURE_HEIGHT = 26 };
static const double GREEN = 532e-9, DISTANCE = 3e-3;

static wanted_picture usual_picture(void) {
    return place_finely(draw_waves("image.npy", PICTURE_WIDTH, PICTURE_HEIGHT, 0.3), FIT_WIDTH,
                        FIT_HEIGHT, 0);
}

/* Single precision leaves 1e-6 of the field, which is far below these errors. */
static void assert_reported(verdict found, int colour) {
    assert_near(reported(colour, "psnr"), found.psnr, 0.02);
    assert_near(reported(colour, "loss") / found.loss, 1, 0.005);
    assert_near(reported(colour, "snr"), -10 * log10(found.loss), 0.02);
    assert_near(reported(colour, "light_share"), found.share, 1e-4);
}

static verdict render_and_judge(wanted_picture picture, double iris, int bits) {
    const verdict found =
        judge(photograph((camera){GREEN, iris, 1}, light_of(render(), 1, bits), DISTANCE), picture);
    assert_reported(found, 0);
    return found;
}

static void both_methods_clean_a_picture_as_much_as_they_report(void **state) {
    static const double irises[] = {0, 0.5, 1};
    const wanted_picture picture = usual_picture();
    for (int i = 0; i < 6; i++) {
        const double iris = irises[i / 2];
        write_fit(i % 2 ? "gradient" : "gerchberg-saxton", 100,
                  format("'precision': '%s'%s", i % 3 ? "single" : "double",
                         iris > 0 ? format(", 'iris': %g", iris) : ""));
        const verdict found = render_and_judge(picture, iris, 8);
        assert_between(found.psnr, iris > 0 ? 37 : 27, 70);
        assert_near(found.share, iris > 0 ? 0.3 : 0.5, 0.02);
        assert_string_equal(warnings, "");
        assert_true(reported(0, "iterations") == 100);
        assert_true(reported(0, "history.100") == reported(0, "loss"));
    }
}

static void a_given_share_of_light_is_reached_or_draws_a_warning(void **state) {
    const wanted_picture picture = usual_picture();
    write_fit("", 1,
              "'iris': 0.5, 'optimize': {'method': 'gradient', 'iterations': 60, 'light': 0.12}");
    assert_near(render_and_judge(picture, 0.5, 8).share, 0.12, 0.005);
    assert_string_equal(warnings, "");
    draw_waves("image.npy", 6, 6, 0.3);
    render();
    assert_contains(warnings, "optimize.light: asked for 0.12");
}

/* Neither a small picture nor one that fills the frame has the usual share within reach. */
static void default_settings_beat_double_phase(void **state) {
    static const int64_t sizes[][2] = {{8, 8}, {FIT_WIDTH - 2, FIT_HEIGHT - 2}};
    for (int i = 0; i < COUNT(sizes); i++) {
        const array amplitudes = draw_waves("image.npy", sizes[i][0], sizes[i][1], 0.3);
        for (int64_t x = 0; i == 1 && x < amplitudes.width * amplitudes.height; x++)
            amplitudes.values[x] *= 0.1 + exp(-pow((double)(x % amplitudes.width) / 8 - 1, 2));
        write_image("image.npy", amplitudes);
        const wanted_picture picture = place_finely(amplitudes, FIT_WIDTH, FIT_HEIGHT, 0);
        write_fit("", 1, "'iris': 0.5, 'optimize': null, 'encoding': 'double-phase'");
        const verdict plain =
            judge(photograph((camera){GREEN, 0.5, 1}, light_of(render(), 1, 8), DISTANCE), picture);
        write_fit("gradient", 300, "'iris': 0.5");
        const verdict found = render_and_judge(picture, 0.5, 8);
        assert_between(found.psnr, plain.psnr + 1, 70);
        assert_between(found.share, plain.share, 0.25);
        assert_string_equal(warnings, "");
    }
}

/* Of the squared misses, in pixels of the hologram. */
static double misses_of(array light, wanted_picture wanted, double scale) {
    const array seen = photograph((camera){GREEN, 0, 1}, light, 0.6e-3);
    double sum = 0;
    for (int64_t y = wanted.top; y < wanted.top + wanted.height; y++)
        for (int64_t x = wanted.left; x < wanted.left + wanted.width; x++)
            sum +=
                pow(sqrt(creal(*at(seen, y, x))) - scale * sqrt(creal(*at(wanted.intensity, y, x))),
                    2) /
                4;
    return sum;
}

/* With a random phase and a large gain, the first step starts from the direct hologram. It has no
 * momentum yet. */
static void the_gradient_matches_finite_differences(void **state) {
    enum { SIDE = 10, PIXELS = SIDE * SIDE };
    const wanted_picture picture = place_finely(draw_waves("a.npy", 6, 7, 0.3), SIDE, SIDE, -1);
    const char *keys =
        format("'size': %d, 'bits': 16, 'layers': [{'image': 'a.npy', 'distance': '0.6mm', "
               "'center': ['-8um', 0], 'fit': 'native', 'values': 'amplitude', 'phase': 'random'}]",
               SIDE);
    write_fit("", 1, format("%s, 'optimize': null, 'encoding': 'complex'", keys));
    const array before = render();
    double energy = 0;
    for (int i = 0; i < 4 * PIXELS; i++)
        energy += creal(picture.intensity.values[i]) / 4;
    const double scale = sqrt(0.4 * PIXELS / energy), nudge = 1e-5;
    for (int i = 0; i < PIXELS; i++)
        before.values[i] = cexp(CMPLX(0, carg(scale * before.values[i] + 0.01)));
    write_fit(
        "", 1,
        format("%s, 'optimize': {'method': 'gradient', 'iterations': 1, 'light': 0.4}", keys));
    const array after = light_of(render(), 1, 16);

    double complex moves[PIXELS], expected[PIXELS];
    for (int i = 0; i < PIXELS; i++) {
        const double complex own = before.values[i];
        double misses[2];
        for (int side = 0; side < 2; side++) {
            before.values[i] = own * cexp(CMPLX(0, side ? nudge : -nudge));
            misses[side] = misses_of(before, picture, scale);
        }
        before.values[i] = own;
        expected[i] = -(misses[1] - misses[0]) / (2 * nudge) / 2;
        moves[i] = carg(after.values[i] / own);
    }
    /* The file is rounded to 1e-4 radians. */
    assert_between(relative_error(moves, expected, PIXELS), 0, 1e-3);
}

static void few_levels_beat_rounding_afterwards(void **state) {
    const wanted_picture picture = usual_picture();
    write_fit("gradient", 100, "'bits': 16, 'iris': 0.5");
    const array fine = render();
    for (int bits = 2; bits <= 4; bits += 2) {
        const array rounded = new_array(FIT_WIDTH, FIT_HEIGHT);
        for (int i = 0; i < FIT_WIDTH * FIT_HEIGHT; i++)
            rounded.values[i] = round(creal(fine.values[i]) / (1 << (16 - bits)));
        write_fit("gradient", 100, format("'bits': %d, 'iris': 0.5", bits));
        assert_between(
            render_and_judge(picture, 0.5, bits).psnr,
            judge(photograph((camera){GREEN, 0.5, 1}, light_of(rounded, 1, bits), DISTANCE),
                  picture)
                    .psnr +
                1.5,
            60);
    }
}

/* The carrier is a quarter of a cycle a pixel on both axes. */
static void binary_subframes_are_fitted_together(void **state) {
    const wanted_picture picture = usual_picture();
    const double angle = asin(GREEN / 32e-6) * 180 / M_PI;
    for (int is_amplitude = 0; is_amplitude < 2; is_amplitude++) {
        double decibels[2];
        for (int i = 0; i < 2; i++) {
            const int subframes = i ? 6 : 1;
            write_fit("gradient", 100,
                      format("'iris': 0.5, 'subframes': %d, 'encoding': '%s', 'off_axis': "
                             "{'angle': [%.12g, %.12g]}",
                             subframes, is_amplitude ? "binary" : "binary-phase", angle, angle));
            const array light = render();
            for (int64_t row = 0; row < (int64_t)subframes * FIT_HEIGHT; row++)
                for (int64_t x = 0; x < FIT_WIDTH; x++)
                    *at(light, row, x) =
                        (is_amplitude ? *at(light, row, x) : 2 * *at(light, row, x) - 1) *
                        turn(-(double)(row % FIT_HEIGHT + x) / 4);
            const verdict found =
                judge(photograph((camera){GREEN, 0.5, subframes}, light, DISTANCE), picture);
            assert_reported(found, 0);
            assert_near(found.share / (is_amplitude ? 0.3 / 16 : 0.3 / 4), 1, 0.1);
            decibels[i] = found.psnr;
        }
        assert_between(decibels[1], fmax(decibels[0] + 5, 26), 60);
    }
}

static verdict refocused_verdict(wanted_picture picture, int colour) {
    array view = refocus_at("hologram.npy", (cgh_view){.oversample = 2}, DISTANCE);
    view.values = at(view, colour * view.height, 0);
    return judge(view, picture);
}

static void colours_come_back_with_the_scenes_own_amplitudes(void **state) {
    static const double wavelengths[] = {638e-9, 520e-9}, tints[] = {255, 80, 0};
    const array grey = draw_waves("image.npy", PICTURE_WIDTH, PICTURE_HEIGHT, 0.3);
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
              format("'iris': 0.5, 'wavelength': ['638nm', '520nm', '450nm'], 'layers': [%s]",
                     native_layer("colour.png", DISTANCE, 0)));
    array light = light_of(render(), 3, 8);
    wanted_picture pictures[2];
    for (int colour = 0; colour < 2; colour++, light.values += light.width * light.height) {
        for (int i = 0; i < COUNT(samples); i++)
            grey.values[i] = samples[i][colour] / 255.0;
        const wanted_picture picture = pictures[colour] =
            place_finely(grey, FIT_WIDTH, FIT_HEIGHT, 0);
        assert_reported(
            judge(photograph((camera){wavelengths[colour], 0.5, 1}, light, DISTANCE), picture),
            colour);
    }
    assert_true(reported(2, "iterations") == 0);
    assert_true(report_number("hologram.npy.json", "power.2") == 0);
    for (int colour = 0; colour < 2; colour++)
        assert_near(refocused_verdict(pictures[colour], colour).share /
                        judge(pictures[colour].intensity, pictures[colour]).share,
                    1, 0.06);
}

static void carriers_and_modulators_refocus_as_reported(void **state) {
    static const struct {
        const char *keys;
        double least_psnr;
    } cases[] = {
        {"'off_axis': {'angle': [0.4, -0.9]}", 40},
        {"'reference': {'position': ['0.1mm', 0, '20mm']}", 40},
        {"'padding': 'none'", 40},
        {"'padding': 'auto', 'band_limit': false, 'subframes': 2", 40},
        {"'slm': {'phase_range': 2.6, 'conjugate': true, 'flip': 'xy', "
         "'correction': 'correction.npy'}, 'off_axis': {'angle': [0, 0.5]}",
         40},
        {"'slm': {'phase_range': 1.4, 'correction': 'correction.npy'}", 24},
        {"'slm': {'lut': 'lut.txt', 'flip': 'y'}", 28},
        {"'encoding': 'binary', 'invert': true, 'slm': {'flip': 'x'}, 'off_axis': {'angle': [0.9, "
         "0.9]}",
         20},
        {"'encoding': 'binary-phase', 'iris': null, 'off_axis': {'angle': [0, 0.95]}", 14}};
    const wanted_picture picture = usual_picture();
    const array correction = new_array(FIT_WIDTH, FIT_HEIGHT);
    for (int i = 0; i < FIT_WIDTH * FIT_HEIGHT; i++)
        correction.values[i] = 6 * random_fraction();
    write_image("correction.npy", correction);
    write_text("lut.txt", "3\n9\n20\n31\n50\n62\n80\n99\n120\n140\n161\n180\n200\n222\n240\n251\n");
    for (int i = 0; i < COUNT(cases); i++) {
        write_fit("gradient", 100, format("'iris': 0.5, %s", cases[i].keys));
        render();
        const double psnr = reported(0, "psnr");
        assert_between(psnr, cases[i].least_psnr, 70);
        assert_near(refocused_verdict(picture, 0).psnr, psnr, 0.05);
    }
}

/* So far away that the band limit leaves out most columns of the spectrum. */
static void a_narrow_band_is_fitted_as_the_model_propagates_it(void **state) {
    const wanted_picture picture =
        place_finely(draw_waves("image.npy", 9, 8, 0.3), FIT_WIDTH, FIT_HEIGHT, 0);
    write_fit("gradient", 30, format("'layers': [%s]", native_layer("image.npy", -25e-3, 0)));
    const verdict found =
        judge(photograph((camera){GREEN, 0, 1}, light_of(render(), 1, 8), -25e-3), picture);
    assert_reported(found, 0);
    assert_between(found.psnr, 18, 70);
}

static void tiny_black_and_absent_pictures_give_a_hologram(void **state) {
    write_point(1, 1, 0, 0);
    write_fit("gradient", 3, "'size': 1, 'padding': 'none'");
    assert_true(render().width == 1);
    write_fit("gradient", 3, format("'layers': [%s]", native_layer("image.npy", 3e-3, 1000)));
    assert_int_equal(render().width, FIT_WIDTH);
    write_image("image.npy", new_array(4, 4));
    write_fit("gerchberg-saxton", 3, "");
    assert_int_equal(render().width, FIT_WIDTH);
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
    usual_picture();
    write_fit("gradient", 40, "");
    for (int threads = 1; threads <= 3; threads += 2) {
        watcher seen = {.stop_at = 2};
        assert_int_equal(render_watched(format("%d.tif", threads), threads, &seen), CGH_OK);
        assert_between(seen.fraction, 0.97, 1);
        assert_int_equal(seen.captions, 40);
    }
    assert_true(test_device == HIFFT_HYBRID || same_bytes("1.tif", "3.tif"));
    watcher seen = {.stop_at = 0.5};
    assert_int_equal(render_watched("cancelled.tif", 2, &seen), CGH_CANCELLED);
    assert_in_range(seen.captions, 10, 25);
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
        {"'off_axis': {'bandwidth': [1, 0.5]}", "takes its band from `iris`"},
        {"'optimize': {'method': 'gradient', 'light': 0}", "optimize.light"}};
    usual_picture();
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
          TEST(a_given_share_of_light_is_reached_or_draws_a_warning),
          TEST(default_settings_beat_double_phase), TEST(binary_subframes_are_fitted_together),
          TEST(colours_come_back_with_the_scenes_own_amplitudes),
          TEST(carriers_and_modulators_refocus_as_reported),
          TEST(a_narrow_band_is_fitted_as_the_model_propagates_it),
          TEST(tiny_black_and_absent_pictures_give_a_hologram),
          TEST(the_example_scene_is_clean_after_a_few_iterations),
          TEST(a_fit_shows_its_loss_repeats_and_can_be_cancelled),
          TEST(impossible_combinations_are_refused_with_the_reason))
