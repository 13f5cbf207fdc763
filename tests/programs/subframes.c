/* Subframes in files, and the figures that the programs print. */
#include "camera.h"
#include "fits.h"
#include "program.h"

static void generate(const char *flags) {
    expect_exit(0, "cgh-gen scene.json %s --device %s", flags, test_device_name);
}

static array view_of(const char *hologram) {
    expect_exit(0, "cgh-reconstruct %s -z 3mm,4mm -o view.npy --device %s", hologram,
                test_device_name);
    return read_npy("view.npy");
}

static void every_format_holds_the_same_subframes(void **state) {
    static const char *const scenes[] = {
        "'encoding': 'phase'", "'encoding': 'binary', 'dither': 'error-diffusion'",
        "'encoding': 'double-phase', 'wavelength': ['638nm', '520nm', '450nm']"};
    static const char *const names[][2] = {
        {"h.tif", "h.tif"}, {"h.png", "h.png"}, {"h.bmp", "h-0002.bmp"}};
    draw_waves("image.npy", 30, 26, 0.3);
    for (int i = 0; i < COUNT(scenes); i++) {
        write_scene(format("'size': [44, 36], 'subframes': 3, %s", scenes[i]),
                    "'distance': '3mm', 'phase': 'random'");
        generate("-o h.npy");
        const array levels = read_npy("h.npy"), expected = view_of("h.npy");
        assert_int_equal(levels.pages, i == 2 ? 9 : 3);
        for (int format = 0; format < COUNT(names); format++) {
            expect_exit(0, "cgh-gen scene.json -o %s --device %s", names[format][0],
                        test_device_name);
            const array found = view_of(names[format][1]);
            assert_between(relative_error(found.values, expected.values,
                                          found.width * found.height * found.pages),
                           0, 1e-5);
        }
        assert_between(
            relative_error(read_tiff("h.tif").values, levels.values, levels.pages * 44 * 36), 0, 0);
    }
    assert_int_equal(count_files("h*.png"), 3);
}

static void a_set_that_is_mixed_or_short_is_refused(void **state) {
    draw_waves("image.npy", 30, 26, 0.3);
    write_scene("'size': [44, 36], 'subframes': 3, 'encoding': 'phase'",
                "'distance': '3mm', 'phase': 'random'");
    generate("-o a.png");
    generate("-o b.png --set seed=2");
    assert_contains(expect_exit(2, "cgh-reconstruct a.png --field -o v.npy").errors,
                    "only as intensities");
    assert_contains(
        expect_exit(2, "cp b-0002.png a-0002.png && cgh-reconstruct a.png -o v.npy").errors,
        "a-0002.png: found another recipe");
    assert_contains(expect_exit(2, "rm b-0003.png && cgh-reconstruct b-0001.png -o v.npy").errors,
                    "one of 3 subframes");
    assert_contains(expect_exit(2, "cgh-gen scene.json -o c.png --tile 16").errors,
                    "holds one subframe");
    expect_exit(0, "cgh-gen scene.json -o batch/ --format png");
    expect_exit(
        0, "rm batch/scene-0002.png && cgh-gen scene.json -o batch/ --format png --skip-existing");
    assert_true(exists("batch/scene-0002.png"));
}

static double number_after(const char *text, const char *word) {
    assert_contains(text, word);
    return strtod(strstr(text, word) + strlen(word), NULL);
}

static void the_optimiser_and_the_comparison_print_the_cameras_figure(void **state) {
    for (int is_sparse = 0; is_sparse < 2; is_sparse++) {
        const array amplitudes = draw_waves("image.npy", 34, 30, 0.3);
        for (int i = 0; is_sparse && i < 34 * 30; i++)
            amplitudes.values[i] *= i % 34 / 2 == 8 && i / 34 / 2 == 7;
        write_image("image.npy", amplitudes);
        write_fit("gradient", 24, "'subframes': 2");
        const outcome fit = expect_exit(0, "cgh-gen scene.json -o h.npy --device %s",
                                        test_device_name),
                      comparison = expect_exit(
                          0, "cgh-reconstruct h.npy --compare image.npy -o v.npy --device %s",
                          test_device_name);
        const array seen =
            photograph((camera){532e-9, 0, 2}, light_of(read_npy("h.npy"), 2, 8), 3e-3);
        const verdict found = judge(seen, place_finely(amplitudes, FIT_WIDTH, FIT_HEIGHT, 0));
        const double figure = is_sparse ? -10 * log10(found.loss) : found.psnr;
        assert_near(number_after(fit.errors, is_sparse ? " SNR" : "PSNR"), figure, 0.02);
        assert_near(number_after(comparison.output, is_sparse ? " SNR" : "PSNR"), figure, 0.02);
        assert_near(creal(*at(read_npy("v.npy"), 15, 21)), creal(*at(seen, 30, 42)), 1e-4);
    }
}

/* Sampled at the pixels alone, a phase hologram in its own plane is evenly white. */
static void a_picture_shows_the_light_between_the_pixels(void **state) {
    draw_waves("image.npy", 44, 36, 0.3);
    write_scene("'size': [44, 36], 'encoding': 'phase'", "'phase': 'random'");
    generate("-o h.npy");
    expect_exit(0, "cgh-reconstruct h.npy -o p.png && cgh-reconstruct h.npy -o fine.png "
                   "--oversample 2 && cgh-reconstruct h.npy -o fine.npy --oversample 2");
    const array picture = read_png("p.png"), fine = read_npy("fine.npy"), means = new_array(44, 36);
    assert_int_equal(read_png("fine.png").width, 88);
    for (int64_t y = 0; y < 72; y++)
        for (int64_t x = 0; x < 88; x++)
            *at(means, y / 2, x / 2) += *at(fine, y, x);
    assert_between(correlation(picture, means), 0.95, 1);
}

RUN_SUITE(TEST(every_format_holds_the_same_subframes),
          TEST(a_set_that_is_mixed_or_short_is_refused),
          TEST(the_optimiser_and_the_comparison_print_the_cameras_figure),
          TEST(a_picture_shows_the_light_between_the_pixels))
