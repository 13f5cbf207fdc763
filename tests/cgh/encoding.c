/* Phase levels, and the files that hold them. */
#include <tiffio.h>

#include "scenes.h"

static const char SCENE[] = "'size': [75, 41], 'off_axis': {'angle': [0.7, -0.3]}, 'seed': 5";
static const char LAYER[] = "'fit': 'stretch', 'phase': 'random', 'distance': '3mm'";

static array read_any(const char *path) {
    return strstr(path, ".tif")   ? read_tiff(path)
           : strstr(path, ".png") ? read_png(path)
                                  : read_npy(path);
}

static void levels_are_the_rounded_phase_at_every_depth_in_every_format(void **state) {
    static const char *const files[] = {"h.npy", "h.tif", "h.png"};
    write_point(1, 1, 0, 0);
    write_scene(format("%s, 'precision': 'double'", SCENE), LAYER);
    const array field = render();
    for (int bits = 1; bits <= 16; bits++) {
        const double levels = 1 << bits;
        for (int file = 0; file < COUNT(files); file++) {
            const bool doubles = (bits + file) % 2;
            write_scene(format("%s, 'encoding': 'phase', 'bits': %d, 'precision': '%s'", SCENE,
                               bits, doubles ? "double" : "single"),
                        LAYER);
            render_to(files[file]);
            const array found = read_any(files[file]);
            assert_int_equal(found.width * found.height, 75 * 41);
            for (int i = 0; i < 75 * 41; i++) {
                const double level = creal(found.values[i]);
                const double exact = levels * carg(field.values[i]) / (2 * M_PI);
                /* A faint value's phase is as uncertain as the field's error is large beside it. */
                const double slack = levels * (doubles ? 1e-12 : 1e-6) / cabs(field.values[i]);
                assert_between(level, 0, levels - 1);
                assert_near(remainder(level - exact, levels), 0, 0.5 + slack);
            }
        }
    }
}

static void half_a_turn_is_the_middle_level(void **state) {
    write_point(1, 1, 0, 0);
    for (int bits = 8; bits <= 10; bits += 2) {
        write_scene(format("'size': 16, 'padding': 'none', 'encoding': 'phase', 'bits': %d", bits),
                    "'fit': 'stretch', 'distance': '266nm'");
        const array levels = render();
        for (int i = 0; i < 16 * 16; i++)
            assert_true(levels.values[i] == (bits == 8 ? 128 : 512));
    }
}

static void a_zero_field_is_level_zero_under_any_carrier(void **state) {
    write_image("image.npy", new_array(4, 4));
    write_scene(format("%s, 'encoding': 'phase'", SCENE), LAYER);
    assert_true(total_power(render()) == 0);
    assert_contains(warnings, "layers.0: image.npy gives no light");
}

static void a_complex_tiff_holds_the_field(void **state) {
    write_point(1, 1, 0, 0);
    for (int doubles = 0; doubles < 2; doubles++) {
        write_scene(format("%s, 'precision': '%s'", SCENE, doubles ? "double" : "single"), LAYER);
        render_to("h.tif");
        assert_between(relative_error(read_tiff("h.tif").values, render().values, 75 * 41L), 0,
                       doubles ? 1e-14 : 2e-6);
    }
    cgh_error error;
    assert_int_equal(try_render("complex.png", &error), CGH_INVALID);
    assert_contains(error.message, ".tif or .npy");
}

static void assert_recipe(const char *recipe) {
    assert_true(json_number_in(recipe, "version") == 1);
    assert_true(json_number_in(recipe, "pitch.1") == 4e-6);
    assert_true(json_number_in(recipe, "wavelength") == 532e-9);
    assert_true(json_number_in(recipe, "off_axis.angle.0") == 0.7);
    assert_true(json_number_in(recipe, "distances.0") == 3e-3);
    assert_true(json_number_in(recipe, "seed") == 5);
    assert_true(json_number_in(recipe, "scene.layers.0.gain") == 1);
    assert_contains(recipe, "\"description\": \"\\u5149 \\\"quoted\\\"\"");
    /* From sha256sum. */
    assert_contains(recipe, "c309b9ddf5703f7aa0971dcfc1bd864ed7efc0a9c3701523568b1ccf36839bdd");
}

static void every_format_carries_the_recipe_and_the_pitch(void **state) {
    write_point(1, 1, 0, 0);
    write_scene(format("%s, 'encoding': 'phase', 'pitch': ['8um', '4um'], "
                       "'description': '\u5149 \\\"quoted\\\"'",
                       SCENE),
                LAYER);
    render_to("h.npy");
    assert_recipe(read_bytes("h.npy.json", NULL));

    render_to("h.tif");
    TIFF *tiff = TIFFOpen("h.tif", "r");
    const char *description = "";
    float per_centimetre[2] = {0};
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &per_centimetre[0]);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &per_centimetre[1]);
    assert_recipe(description);
    /* A classic TIFF has 42 there, and a BigTIFF 43. */
    assert_true(per_centimetre[0] == 1250 && per_centimetre[1] == 2500 &&
                read_bytes(TIFFFileName(tiff), NULL)[2] == 42);

    render_to("h.png");
    size_t size;
    const char *png = read_bytes("h.png", &size);
    assert_non_null(memmem(png, size, description, strlen(description)));
    assert_non_null(memmem(png, size, "pHYs\x00\x01\xE8\x48\x00\x03\xD0\x90\x01", 13));
    TIFFClose(tiff);
}

static void the_scene_in_a_recipe_renders_the_same_hologram(void **state) {
    write_point(3, 2, 1, 2);
    write_scene(SCENE,
                "'fit': null, 'values': null, 'width': '0.3mm', 'phase': null, 'distance': '-2mm'");
    const array first = render();
    json_t *recipe = json_load_file("hologram.npy.json", 0, NULL);
    assert_int_equal(json_dump_file(json_object_get(recipe, "scene"), "scene.json", 0), 0);
    json_decref(recipe);
    assert_between(relative_error(render().values, first.values, 75 * 41L), 0,
                   test_device == HIFFT_HYBRID ? 2e-6 : 0);
}

RUN_SUITE(TEST(levels_are_the_rounded_phase_at_every_depth_in_every_format),
          TEST(half_a_turn_is_the_middle_level), TEST(a_zero_field_is_level_zero_under_any_carrier),
          TEST(a_complex_tiff_holds_the_field), TEST(every_format_carries_the_recipe_and_the_pitch),
          TEST(the_scene_in_a_recipe_renders_the_same_hologram))
