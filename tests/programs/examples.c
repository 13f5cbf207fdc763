/* The scenes in scenes/, through the real programs. */
#include "program.h"
#include "solids.h"

enum { CELLS = 32 };

/* The mean of each of 32 x 32 cells of a square, which averages the speckle away. */
static array cells_of(array values, int page, double left, double top, double side) {
    const array cells = new_array(CELLS, CELLS);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            *at(cells, (int)(y * CELLS / side), (int)(x * CELLS / side)) +=
                *at(values, page * values.height + (int)top + y, (int)left + x);
    return cells;
}

static double likeness(array views, int page, const char *image, double centre_x, double side) {
    const array original = read_png(format("%s/scenes/%s", source_folder, image));
    return correlation(
        cells_of(views, page, centre_x - side / 2, ((double)views.height - side) / 2, side),
        cells_of(original, 0, 0, 0, (double)original.width));
}

static void each_of_three_layers_is_sharp_only_at_its_own_distance(void **state) {
    static const char *const images[] = {"letter.png", "star.png", "rings.png"};
    expect_exit(0, "cgh-gen %s/scenes/three-layers.json -o h.tif --device %s --report r.json",
                source_folder, test_device_name);
    assert_contains(read_bytes("r.json", NULL), format("\"device\": \"%s\"", test_device_name));
    assert_true(report_number("r.json", "fft_count") == 4);
    const double share = report_number("r.json", "gpu_share");
    assert_true((share > 0) == (test_device != HIFFT_CPU) &&
                (share < 1) == (test_device != HIFFT_GPU));
    for (int layer = 0; layer < 3; layer++) {
        expect_exit(
            0,
            "cgh-reconstruct h.tif -z 18mm:24mm:3 --region %d,374,1300,1300 -o v.npy --device %s",
            922 + 1500 * layer, test_device_name);
        const array views = read_npy("v.npy");
        const double sharp = likeness(views, layer, images[layer], 650, 1300);
        assert_between(sharp, 0.85, 1);
        for (int other = 1; other < 3; other++)
            assert_between(likeness(views, (layer + other) % 3, images[layer], 650, 1300), -1,
                           sharp - 0.2);
    }
}

static void the_modulator_scene_shows_its_letter(void **state) {
    expect_exit(0, "cgh-gen %s/scenes/modulator.json -o h.png --device %s", source_folder,
                test_device_name);
    expect_exit(0, "cgh-reconstruct h.png -o v.png --device %s", test_device_name);
    assert_between(likeness(read_png("v.png"), 0, "letter.png", 960, 625), 0.9, 1);
}

static void the_colour_scene_is_sharp_near_and_far_in_turn(void **state) {
    expect_exit(0, "cgh-gen %s/scenes/colour-rgbd.json -o h.png --device %s", source_folder,
                test_device_name);
    double scores[2][2];
    for (int far = 0; far < 2; far++) { /* the red ball, and the wall above it */
        const outcome result = expect_exit(
            0,
            "cgh-reconstruct h.png -z -44mm,-5mm --region %s --max-size 120 --compare "
            "%s/scenes/balls.png --device %s",
            far ? "200,100,240,160" : "410,620,240,160", source_folder, test_device_name);
        const char *first = strstr(result.output, "SSIM");
        assert_contains(result.output, "-5 mm: PSNR");
        scores[far][0] = strtod(first + 4, NULL);
        scores[far][1] = strtod(strstr(first + 1, "SSIM") + 4, NULL);
    }
    assert_between(scores[0][0], fmax(scores[0][1] + 0.05, 0.8), 1);
    assert_between(scores[1][1], fmax(scores[1][0] + 0.05, 0.8), 1);
}

static void the_printed_plate_shows_its_letter_and_cuts_into_tiles(void **state) {
    const char *command =
        format("cgh-gen %s/scenes/print.json --device %s", source_folder, test_device_name);
    assert_null(strstr(expect_exit(0, "%s -o h.tif", command).errors, "warning"));
    expect_exit(0, "cgh-reconstruct h.tif --max-size 1024 -o v.png --device %s", test_device_name);
    assert_between(likeness(read_png("v.png"), 0, "letter.png", 512, 500), 0.9, 1);
    /* An eye on the axis sees it too, and one on the lamp's ray is dazzled. */
    expect_exit(0, "cgh-reconstruct h.tif --eye 0,0,300mm --eye 0,40mm,300mm -o e.npy --device %s",
                test_device_name);
    const array eyes = read_npy("e.npy");
    const double side = (double)eyes.width * 2 / 4.096 * 300 / 340;
    assert_between(likeness(eyes, 0, "letter.png", (double)eyes.width / 2, side), 0.7, 1);
    assert_between(likeness(eyes, 1, "letter.png", (double)eyes.width / 2, side), -1, 0.3);
    expect_exit(0, "%s -o tile.png --tile 1500", command);
    assert_int_equal(count_files("tile-*.png"), 9);
    assert_true(report_number("tile.png.tiles.json", "tiles.5.column") == 3000);
    assert_near(report_number("tile.png.tiles.json", "tiles.5.position.1"), -548e-6, 1e-12);
    const array whole = read_tiff("h.tif"), tile = read_png("tile-r0002-c0003.png");
    assert_true(tile.width == 1096 && tile.height == 1500);
    int different = 0;
    for (int i = 0; i < 1096 * 1500; i++)
        different += tile.values[i] != *at(whole, 1500 + i / 1096, 3000 + i % 1096);
    assert_in_range(different, 0, test_device == HIFFT_HYBRID ? 1000 : 0);
    assert_contains(expect_exit(0, "%s -o tile.png --tile 2048", command).errors,
                    "tile-r0001-c0003.png is left");
}

static void compare_prints_the_psnr_of_a_known_error(void **state) {
    const array image = new_array(32, 32), other = new_array(32, 32);
    for (int i = 0; i < 32 * 32; i++) {
        image.values[i] = 3;
        /* The best flat fit is 0.1 off in 33 of the 64 columns of samples, and right in the rest.
         */
        other.values[i] = i % 2 ? 0.6 : 0.4;
    }
    write_image("image.npy", image);
    write_image("other.npy", other);
    write_scene("'size': 32, 'padding': 'none'", "");
    expect_exit(0, "cgh-gen scene.json -o h.tif");
    assert_contains(expect_exit(0, "cgh-reconstruct h.tif --compare other.npy").output,
                    "PSNR 22.87 dB, SSIM 0.2");
    assert_contains(expect_exit(0, "cgh-reconstruct h.tif --compare image.npy").output,
                    "SSIM 1.0000");
}

static void the_far_field_scenes_draw_no_warning_and_show_their_targets(void **state) {
    static const char *const scenes[] = {"tweezers", "flat-top", "projector"};
    for (int i = 0; i < COUNT(scenes); i++) {
        const outcome result =
            expect_exit(0,
                        "cgh-gen %s/scenes/%s.json --set optimize.iterations=%d -o h.tif --report "
                        "r.json --device %s",
                        source_folder, scenes[i], i ? 12 : 200, test_device_name);
        assert_null(strstr(result.errors, "warning"));
        assert_between(report_number("r.json", "optimization.results.0.efficiency"),
                       i < 2 ? 0.85 : 0.6, 1);
    }
    expect_exit(0, "cgh-reconstruct h.tif --max-size 592 -o v.png --device %s", test_device_name);
    assert_between(likeness(read_png("v.png"), 0, "compass.png", 296, 500), 0.9, 1);
    assert_contains(
        expect_exit(
            2,
            "cgh-reconstruct %s/scenes/star.png --pitch 8um --wavelength 1um --far-field -o v.png",
            source_folder)
            .errors,
        "give the --focal-length");
}

static void the_parallax_scene_is_valid(void **state) {
    const outcome result = expect_exit(
        1, "cgh-gen %s/scenes/parallax.json --dry-run --device cpu --memory 8M", source_folder);
    assert_contains(result.errors, "does not fit");
}

/* A small machine refuses the largest, but only once it has given any warnings. */
static void no_scene_draws_a_warning(void **state) {
    need_meshes();
    const outcome result =
        expect_exit(0,
                    "for scene in %s/scenes/*.json; do cgh-gen $scene --dry-run --device cpu; "
                    "test $? -le 1 || exit 1; done",
                    source_folder);
    assert_contains(result.output, "8192 x 6144");
    assert_null(strstr(result.errors, "warning"));
}

static void the_lighthouse_is_what_our_code_builds(void **state) {
    need_meshes();
    expect_exit(0, "draw-examples .");
    write_model("'size': 128", format("'file': '%s/scenes/lighthouse.obj'", source_folder));
    const array kept = render();
    write_model("'size': 128", "'file': 'lighthouse.obj'");
    /* Another maths library may round a few of its numbers the other way. */
    assert_between(relative_error(render().values, kept.values, 128L * 128), 0, 0.02);
}

static void the_schedules_give_one_field_with_their_own_counts_of_transforms(void **state) {
    const char *command =
        format("cgh-gen %s/scenes/three-layers.json --set size=[768,256] --set pitch=16um "
               "--set off_axis.angle=[0,0.3] --set encoding=complex --device %s",
               source_folder, test_device_name);
    expect_exit(0, "%s -o fused.npy", command);
    expect_exit(0, "%s -o stepwise.npy --schedule stepwise --report r.json", command);
    assert_true(report_number("r.json", "fft_count") == 8);
    assert_between(
        relative_error(read_npy("fused.npy").values, read_npy("stepwise.npy").values, 768 * 256L),
        0, 2e-6);
}

static void the_example_images_are_what_our_code_draws(void **state) {
    static const char *const images[] = {"letter.png",      "star.png",    "rings.png",
                                         "balls-depth.png", "compass.png", "flat-top.png"};
    expect_exit(0, "draw-examples .");
    for (int i = 0; i < COUNT(images); i++)
        assert_between(correlation(read_png(images[i]),
                                   read_png(format("%s/scenes/%s", source_folder, images[i]))),
                       0.99999, 1.00001);
}

static void every_benchmarked_algorithm_is_right(void **state) {
    const char *names = test_device == HIFFT_CPU
                            ? "hifft,hifft-overlap,hifft-strips,fftw,fftw-barrier"
                            : "hifft,hifft-overlap,cufft,ogata,chen";
    for (int doubles = 0; doubles < 2; doubles++) {
        const outcome result = expect_exit(
            0,
            "hifft-bench --size %d --precision %s --algorithms %s --device %s --threads 2 --json",
            doubles ? 288 : 315, doubles ? "double" : "single", names, test_device_name);
        for (int i = 0; i < 5; i++) {
            assert_between(json_number_in(result.output, format("%d.error", i)), 1e-18,
                           doubles ? 1e-14 : 2e-6);
            assert_true(json_number_in(result.output, format("%d.seconds", i)) > 0);
        }
    }
}

RUN_SUITE(TEST(each_of_three_layers_is_sharp_only_at_its_own_distance),
          TEST(the_modulator_scene_shows_its_letter),
          TEST(the_colour_scene_is_sharp_near_and_far_in_turn),
          TEST(the_printed_plate_shows_its_letter_and_cuts_into_tiles),
          TEST(compare_prints_the_psnr_of_a_known_error), TEST(the_parallax_scene_is_valid),
          TEST(no_scene_draws_a_warning), TEST(the_lighthouse_is_what_our_code_builds),
          TEST(the_far_field_scenes_draw_no_warning_and_show_their_targets),
          TEST(the_schedules_give_one_field_with_their_own_counts_of_transforms),
          TEST(the_example_images_are_what_our_code_draws),
          TEST(every_benchmarked_algorithm_is_right))
