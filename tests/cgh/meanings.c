/* What stored numbers mean: turns, offsets and ranges of depth. A doubt is never silent. */
#include "program.h"
#include "reading.h"

static const double LEVELS[] = {0, 256, 512, 1023};
static const char SLM[] = "'size': [4, 1], 'encoding': 'phase', 'bits': 10";

static void write_row_png(const char *path, int bits) {
    const array row = new_array(4, 1);
    for (int i = 0; i < 4; i++)
        row.values[i] = LEVELS[i];
    write_png(path, row, bits, false);
    WRITE_NUMBERS("image.npy", "<f8", "1, 4", 1, 1, 1, 1);
}

/* Flat light, in 1024ths of a turn. */
static void assert_phases(const char *image, const double *expected) {
    write_scene("'size': [4, 1]", format("'phase': %s", image));
    for (int spills = 0; spills < 2; spills++) {
        const array field = spills ? render_spilled() : render();
        for (int i = 0; i < 4; i++)
            assert_near(cabs(field.values[i] - turn(expected[i] / 1024)), 0, 1e-5);
    }
}

static void assert_corrects(const char *image, const double *expected) {
    write_scene(format("%s, 'slm': {'correction': %s}", SLM, image), "");
    const array levels = render();
    for (int i = 0; i < 4; i++)
        assert_near(creal(levels.values[i]), expected[i], 0);
}

static void ten_bit_levels_in_a_png_need_their_turn(void **state) {
    write_row_png("levels.png", 16);
    assert_phases("{'image': 'levels.png', 'turn': 1024}", LEVELS);
    assert_no_warnings();
    assert_corrects("{'image': 'levels.png', 'turn': 1024}", LEVELS);
    assert_no_warnings();
    assert_near(report_number("hologram.npy.json", "scene.slm.correction.turn"), 1024, 0);
    assert_corrects("'levels.png'", (double[]){0, 4, 8, 16});
    assert_contains(warnings, "slm.correction: levels.png: its levels run from 0 to 1023");
    assert_contains(warnings, "\"turn\": 1024");
    assert_phases("{'image': 'levels.png'}", (double[]){0, 4, 8, 1023 / 64.0});
    assert_contains(warnings, "\"turn\": 1024");
    assert_phases("{'image': 'levels.png', 'turn': 256}", (double[]){0, 0, 0, -4});
    assert_contains(warnings, "`turn` is 256, but its levels reach 1023");
}

static void our_own_recipe_gives_the_turn(void **state) {
    static const char *const files[] = {"own.png", "own.tif", "own.npy"};
    write_row_png("levels.png", 16);
    for (int i = 0; i < COUNT(files); i++) {
        write_scene(SLM, "'phase': {'image': 'levels.png', 'turn': 1024}");
        render_to(files[i]);
        assert_phases(format("{'image': '%s'}", files[i]), LEVELS);
        assert_no_warnings();
        assert_corrects(format("'%s'", files[i]), LEVELS);
        assert_no_warnings();
    }
    assert_phases("{'image': 'own.png', 'turn': 2048}", (double[]){0, 128, 256, 511.5});
    assert_contains(warnings, "its recipe makes one turn 1024");
}

static void floats_that_are_hardly_radians_draw_a_warning(void **state) {
    static const double doubtful[][4] = {{0, 64, 128, 255},
                                         {0.5, 90.1, 200.7, 359.2},
                                         {0, 0.3, 0.6, 0.999}},
                        ordinary[][4] = {
                            {0, 1, 3, 6.28}, {-3.14, 0, 1, 3.14}, {10.5, 13, 15.5, 18.1}};
    write_row_png("levels.png", 16);
    write_scene("'size': [4, 1]", "'phase': {'image': 'floats.npy'}");
    for (int i = 0; i < COUNT(doubtful); i++) {
        write_numbers("floats.npy", "<f4", "1, 4", doubtful[i], 4);
        render();
        assert_contains(warnings, "are read as radians; give the value that means 2");
        write_numbers("floats.npy", "<f4", "1, 4", ordinary[i], 4);
        render();
        assert_no_warnings();
    }
    write_numbers("floats.npy", "<f4", "1, 4", doubtful[0], 4);
    assert_phases("{'image': 'floats.npy', 'turn': 256}", (double[]){0, 256, 512, 1020});
    assert_no_warnings();
}

static void a_makers_table_of_levels_is_a_correction(void **state) {
    static const char *const tables[] = {
        "Y/X,0,1,2,3\r\n0,0,256,512,1023\r\n", ",1,2,3,4\n1,0,256,512,1023\n",
        "0;0;1;2;3\n0;0;256;512;1023\n", "NaN 1 2 3 4\n1 0 256 512 1023\n",
        "Wavefront\n0\t256\t512\t1023\n"};
    write_row_png("levels.png", 16);
    for (int i = 0; i < COUNT(tables); i++) {
        write_text("table.csv", tables[i]);
        assert_corrects("'table.csv'", LEVELS);
        assert_no_warnings();
    }
    write_text("table.csv", "0,1,2,3\n4,5,6\n");
    assert_contains(refusal(), "line 2, column 4");
    write_text("table.csv", "about 0,1,5,3\n4,5,6,7\n");
    assert_contains(refusal(), "line 1, column 1");
}

static void an_offset_places_an_image_of_another_size(void **state) {
    write_row_png("levels.png", 16);
    write_png("narrow.png", (array){2, 1, 1, (double complex[]){64, 192}}, 8, true);
    assert_corrects("{'image': 'narrow.png', 'offset': [1, 0]}", (double[]){0, 256, 768, 0});
    assert_no_warnings();
    assert_phases("{'image': 'narrow.png', 'offset': [2, 0]}", (double[]){0, 0, 256, 768});
    WRITE_NUMBERS("wide.npy", "<u2", "2, 5", 9, 9, 9, 9, 9, 9, 0, 256, 512, 1023);
    assert_phases("{'image': 'wide.npy', 'offset': [-1, -1], 'turn': 1024}", LEVELS);
    write_scene(format("%s, 'slm': {'correction': 'narrow.png'}", SLM), "");
    assert_contains(refusal(), "or an `offset` that places it");
    write_scene(format("%s, 'slm': {'correction': {'image': 'narrow.png', 'offset': [4, 0]}}", SLM),
                "");
    assert_contains(refusal(), "leaves none of it");

    const array correction = new_array(792, 600);
    for (int i = 0; i < 792 * 600; i++)
        correction.values[i] = 1 + i % 792 % 255;
    write_png("maker.png", correction, 8, false);
    write_scene("'size': [800, 600], 'encoding': 'phase', 'slm': {'correction': {'image': "
                "'maker.png', 'offset': [4, 0]}}",
                "'fit': 'stretch'");
    const array levels = render();
    for (int x = 0; x < 800; x++)
        assert_near(creal(*at(levels, 300, x)), x < 4 || x > 795 ? 0 : 1 + (x - 4) % 255, 0);
}

static const char *depth_warning(const char *type, const double *depths, const char *keys) {
    write_numbers("depth.npy", type, "1, 10", depths, 10);
    write_noise("image.npy", 10, 1, 1, 1);
    write_scene(
        format(
            "'size': [10, 1], 'layers': [], 'rgbd': {'image': 'image.npy', 'depth': 'depth.npy', "
            "'near': '1mm', 'far': '2mm', 'depth_values': 'depth', 'phase': 'zero'%s}",
            keys),
        "");
    render();
    return warnings;
}

static void outliers_in_an_automatic_range_are_named(void **state) {
    static const double sky[] = {1, 2, 3, 5, 1e10, 1e10, 1, 1, 1, 1},
                        holes[] = {1100, 1200, 0, 1300, 1400, 1500, 0, 1100, 1100, 1100},
                        deep_holes[] = {500, 501, 502, 503, 504, 505, 506, 0, 2000, 4000},
                        steps[] = {0, 0, 85, 85, 170, 170, 255, 255, 255, 255},
                        ramp[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 20};
    assert_contains(depth_warning("<f4", sky, ""),
                    "if 10000000000 means no depth, give it as `invalid`");
    assert_string_equal(depth_warning("<f4", sky, ", 'invalid': 1e10"), "");
    assert_string_equal(depth_warning("<f4", sky, ", 'depth_range': [1, 5]"), "");
    assert_contains(depth_warning("<u2", holes, ""), "from 1100 to 1500 but for 0,");
    assert_string_equal(depth_warning("<u2", holes, ", 'invalid': 0"), "");
    assert_contains(depth_warning("<i2", deep_holes, ""), "if 0 means no depth");
    assert_string_equal(depth_warning("|u1", steps, ""), "");
    assert_string_equal(depth_warning("<f8", ramp, ""), "");
    depth_warning("<f4", sky, "");
    assert_contains(expect_exit(0, "cp depth.npy d1.npy && cgh-gen scene.json -o frames/ --frames "
                                   "1 --set rgbd.depth=d%%d.npy")
                        .errors,
                    "`invalid`");
}

static void tables_that_cannot_be_meant_are_refused(void **state) {
    static const char *const cases[][2] = {
        {"index,level\n0,\n1,\n2,\n", "line 2, column 2"},
        {"index,level\n0\n1\n2\n", "line 2, column 2"},
        {"9\n9\n9\n", "one level throughout"},
        {"0\t727\n1\t2000\n2\t4096\n", "belongs in the modulator's driver"}};
    write_point(1, 1, 0, 0);
    write_scene("'size': 4, 'encoding': 'phase', 'slm': {'lut': 'lut.csv'}", "");
    for (int i = 0; i < COUNT(cases); i++) {
        write_text("lut.csv", cases[i][0]);
        assert_contains(refusal(), cases[i][1]);
    }
    write_scene("'size': 4, 'encoding': 'phase', 'bits': 16, 'slm': {'lut': 'lut.csv'}", "");
    render();
    assert_contains(warnings, "belongs in the modulator's driver");
}

static void a_scale_that_clips_draws_a_warning(void **state) {
    write_noise("image.npy", 4, 4, 1, 1);
    write_scene("'size': 4, 'encoding': 'double-phase', 'scale': 0.5, 'padding': 'none'", "");
    render();
    assert_contains(warnings, "reaches 1, so a scale of 0.5 clips it");
    write_scene("'size': 4, 'encoding': 'double-phase', 'scale': 1.001, 'padding': 'none'", "");
    render();
    assert_no_warnings();
}

static void a_list_of_one_is_its_value(void **state) {
    write_point(4, 4, 1, 1);
    write_scene("'size': 16", "'distance': '1mm'");
    const array expected = render();
    write_scene(
        "'size': [16], 'version': [1], 'band_limit': [true], 'off_axis': [{'angle': [[0, 0]]}]",
        "'distance': [0.001], 'gain': [1], 'image': ['image.npy'], 'phase': ['zero']");
    assert_memory_equal(render().values, expected.values, sizeof(double complex[256]));
}

static void control_characters_are_shown_escaped(void **state) {
    write_scene("'\\u001b[1m': 1", "");
    assert_contains(refusal(), "\\x1B[1m: unknown key");
    write_scene("", "'image': 'caf\\u00e9\\u001b\\u009b.png'");
    assert_contains(refusal(), "caf\u00E9\\x1B\\xC2\\x9B.png: cannot open");
    write_scene("'layers': [], 'points': 'points'", "");
    write_text("points", "0,0,1\n0,\033[2J,1\n");
    assert_contains(refusal(), "found \"\\x1B[2J\"");
    write_text("points", "x,y,z,\033caf\xE9\n0,0,1,1\n");
    render();
    assert_contains(warnings, "\"\\x1Bcaf\\xE9\"");
    assert_null(
        strchr(expect_exit(2, "cgh-gen scene.json -o h.tif --threads '\033[2J'").errors, '\033'));
    /* Windows refuses such a name. */
    assert_contains(expect_exit(ON_WINDOWS, "cgh-gen scene.json -o '\033.tif'").errors,
                    ON_WINDOWS ? "\\x1B.tif: cannot write" : "wrote \\x1B.tif");
}

RUN_SUITE(TEST(ten_bit_levels_in_a_png_need_their_turn), TEST(our_own_recipe_gives_the_turn),
          TEST(floats_that_are_hardly_radians_draw_a_warning),
          TEST(a_makers_table_of_levels_is_a_correction),
          TEST(an_offset_places_an_image_of_another_size),
          TEST(outliers_in_an_automatic_range_are_named),
          TEST(tables_that_cannot_be_meant_are_refused), TEST(a_scale_that_clips_draws_a_warning),
          TEST(a_list_of_one_is_its_value), TEST(control_characters_are_shown_escaped))
