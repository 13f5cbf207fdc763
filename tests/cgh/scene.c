/* Scene files: what is accepted, and what a refusal says. */
#include <sys/stat.h>

#include "scene/recipe.h"
#include "scenes.h"

static cgh_scene *load(const char *path, const char *text, const char *const *settings,
                       size_t count) {
    write_text(path, with_double_quotes(text));
    cgh_scene *scene;
    cgh_error error;
    if (cgh_scene_load(path, settings, count, &scene, &error) != CGH_OK) {
        fail_msg("%s", error.message);
        abort();
    }
    return scene;
}

static const char CLEAN[] = "{'size': 64, 'pitch': '8um', 'wavelength': '532nm', "
                            "'layers': [{'image': 'in/a.png', 'distance': '10mm'}]}";

static void scenes_as_people_write_them_mean_the_same(void **state) {
    static const char *const forms[] = {
        CLEAN,
        "\xEF\xBB\xBF{'size': [64, 64],\r\n'pitch': '8 \u00B5m', 'wavelength': 5.32e-7,\r\n"
        "'layers': [{'image': 'in\\\\a.png', 'distance': ' 1\u00A0CM '}]}\r\n",
        "{'Size': 64.0, 'PITCH': ['8\u03BCm', 8e-6], 'wavelength': ['0.532um'], 'Padding': 'AUTO', "
        "'off_axis': [], 'seed': null, 'rgbd': [], '$schema': 'x', 'version': 1, 'occlusion': "
        "'none', "
        "'layers': {'Image': 'in/a.png', 'distance': '0.01', 'width': []}}"};
    mkdir("\u573A\u666F", 0700);
    for (int i = 0; i < COUNT(forms); i++) {
        cgh_scene *scene = load("\u573A\u666F/s.json", forms[i], NULL, 0);
        assert_true(scene->size[0] == 64 && scene->size[1] == 64);
        assert_true(scene->pitch[0] == 8e-6 && scene->pitch[1] == 8e-6);
        assert_near(scene->wavelength[0], 532e-9, 1e-21);
        assert_true(scene->padding == CGH_PAD_AUTO && scene->encoding == CGH_PHASE &&
                    scene->bits == 8);
        assert_true(scene->band_limit && scene->seed == 0 && scene->precision == HIFFT_SINGLE);
        assert_int_equal(scene->layer_count, 1);
        const cgh_layer *layer = scene->layers;
        assert_true(layer->distance == 0.01 && layer->width == 0 && layer->gain == 1);
        assert_true(layer->sizing == CGH_CONTAIN && layer->phase == CGH_RANDOM);
        assert_string_equal(layer->image.path, "\u573A\u666F/in/a.png");
        cgh_scene_destroy(scene);
    }
}

/* The names in an object, each followed by a space. */
static const char *names_in(json_t *object) {
    const char *names = "", *name;
    json_t *value;
    json_object_foreach(object, name, value) names = format("%s%s ", names, name);
    return names;
}

static void a_recipe_keeps_its_released_order(void **state) {
    cgh_scene *scene =
        load("s.json",
             "{'size': 8, 'pitch': '8um', 'wavelength': '532nm', 'description': '', 'scale': 1, "
             "'slm': {}, 'reference': {'position': [0, 0, 1]}, 'optimize': {'method': 'gradient'}, "
             "'rgbd': {'image': 'a', 'depth': 'b', 'near': 0, 'far': 1, 'depth_values': 'depth', "
             "'width': 1, 'values': 'srgb', 'invalid': 0, 'depth_range': [0, 1]}}",
             NULL, 0);
    json_t *saved = cgh_scene_json(scene);
    assert_contains(names_in(saved),
                    "version size pitch wavelength precision seed padding band_limit occlusion "
                    "description optimize off_axis encoding dither invert bits scale reference slm "
                    "layers points rgbd ");
    assert_contains(names_in(json_object_get(saved, "rgbd")),
                    "image fit center resample gain phase values width "
                    "depth near far layers depth_values depth_range invalid ");
    assert_contains(names_in(json_object_get(saved, "slm")),
                    "lut correction flip conjugate phase_range ");
    json_decref(saved);
    cgh_scene_destroy(scene);
}

static void settings_replace_and_add_values(void **state) {
    const char *const settings[] = {
        "layers.0.distance=12mm",   "off_axis.angle=[0, 1.5]", "Size=[3,4]", "size.1=9",
        "seed=9223372036854775807", "description=a=b"};
    cgh_scene *scene = load("s.json", CLEAN, settings, COUNT(settings));
    assert_true(scene->layers[0].distance == 0.012 && scene->angle[1] == 1.5);
    assert_true(scene->size[0] == 3 && scene->size[1] == 9 && scene->seed == INT64_MAX);
    assert_string_equal(scene->description, "a=b");
    cgh_scene_destroy(scene);

    scene = load("bare.json",
                 "{'size': 1, 'pitch': 1e-6, 'wavelength': 5e-7, 'layers': {'image': 'a'}}",
                 settings, 1);
    assert_true(scene->layers[0].distance == 0.012);
    cgh_scene_destroy(scene);

    const char *const mistakes[] = {"layers.1.distance=1mm", "layers.distance=1mm", "pitch.x=1",
                                    "size", "=1"};
    for (int i = 0; i < COUNT(mistakes); i++) {
        cgh_error error;
        assert_int_equal(cgh_scene_load("s.json", &mistakes[i], 1, &scene, &error), CGH_INVALID);
        assert_contains(error.message, mistakes[i]);
    }
}

static void a_bad_value_is_named_with_what_was_expected(void **state) {
    static const char *const cases[][3] = {
        {"'pitch': 8, 'wavelength': 532", "", "did you mean \"8um\"?"},
        {"'pitch': 8, 'wavelength': 532", "",
         "wavelength: found 532; expected less than 0.1 m. A bare number is in metres: did you "
         "mean \"532nm\"?"},
        {"'pitch': '3,74um'", "", "decimal point"},
        {"'pitch': '8 inch'", "", "pitch: found \"8 inch\"; expected a length"},
        {"'pitch': 'nan'", "", "expected a length"},
        {"'pitch': ['8um', '-8um']", "", "pitch.1: found \"-8um\"; expected a positive length"},
        {"'size': null", "", "size: found nothing; expected the size"},
        {"'size': [0, 4]", "", "size.0: found 0; expected a whole number from 1"},
        {"'size': 64.5", "", "size: found 64.5"},
        {"'size': 1e30", "", "size: found 1e30"},
        {"'size': [1, 2, 3]", "", "expected one value or a pair"},
        {"'bits': 17", "", "from 1 to 16"},
        {"'seed': -1", "", "seed: found -1"},
        {"'band_limit': 'yes'", "", "expected true or false"},
        {"'padding': 'some'", "", "expected \"auto\", \"none\" or \"full\""},
        {"'off_axis': {'angle': 1}", "", "off_axis.angle: found 1; expected a pair"},
        {"'off_axis': {'angle': [0, 179]}", "", "off_axis.angle.1"},
        {"'off_axis': {'bandwidth': 0}", "", "above 0"},
        {"'wavelenght': 1", "", "wavelenght: unknown key; did you mean \"wavelength\"?"},
        {"'version': 2, 'novelty': 1", "", "a scene of version 2 needs a newer release"},
        {"'layers': []", "", "layers: found nothing"},
        {"'layers': [3]", "", "layers.0: found 3; expected an object"},
        {"", "'distance': null", "layers.0.distance: found nothing"},
        {"", "'distance': 1e300", "expected a distance within"},
        {"", "'image': 7", "layers.0.image: found 7"},
        {"", "'centre': [0, 0]", "did you mean \"center\"?"},
        {"", "'width': '1mm'", "\"native\" sets the size itself"},
        {"", "'gain': -1", "layers.0.gain"}};
    for (int i = 0; i < COUNT(cases); i++) {
        write_scene(cases[i][0], cases[i][1]);
        assert_contains(refusal(), "scene.json: ");
        assert_contains(refusal(), cases[i][2]);
    }
}

static void what_cannot_be_honoured_is_refused_not_ignored(void **state) {
    static const char *const cases[][2] = {
        {"'optimize': {}", "optimize.method"},
        {"'invert': true", "does not apply"},
        {"'dither': 'error-diffusion'", "does not apply"},
        {"'slm': {}", "does not apply"},
        {"'encoding': 'binary', 'slm': {'phase_range': 1}", "only `flip`"},
        {"'encoding': 'phase', 'slm': {'phase_range': 1, 'lut': 'a'}", "replaces it"},
        {"'encoding': 'phase', 'slm': {'phase_range': [1, 2]}", "one for each wavelength"},
        {"'wavelength': ['638nm', '520nm']", "or three"},
        {"'reference': {'position': [0, 0, 1]}, 'off_axis': {'angle': [0, 1]}",
         "each is a carrier"},
        {"'points': {'position': [0, 0, 0]}", "not at z = 0"},
        {"'rgbd': {'image': 'a', 'depth': 'b', 'near': 1, 'far': 2}",
         "rgbd.depth_values: found nothing"},
        {"'rgbd': {'image': 'a', 'depth': 'b', 'near': -1, 'far': -2, 'depth_values': 'depth'}",
         "more than `near`"}};
    for (int i = 0; i < COUNT(cases); i++) {
        write_scene(cases[i][0], "");
        assert_contains(refusal(), cases[i][1]);
    }
    write_point(1, 1, 0, 0);
    write_scene("'size': 4, 'bits': 4", "");
    render();
    assert_contains(warnings, "not in 4 bits");
}

static void broken_json_is_shown_with_its_cause(void **state) {
    static const char *const cases[][2] = {{"{\n'size': 4, // small\n}", "no comments"},
                                           {"{\n'size': 4, // small\n}", "line 2"},
                                           {"{\n'size': 4, // small\n}", "4, // small"},
                                           {"{'size': [4, 4,\n ]}", "trailing comma"},
                                           {"{'size': 4,\n}", "trailing comma"},
                                           {"{'size': 4, 'size': 5}", "duplicate"},
                                           {"{'size': 4, 'Size': 5}", "duplicate"},
                                           {"{'image': 'in\\a.png'}", "backslash"},
                                           {"{\u201Csize\u201D: 4}", "plain double quotes"},
                                           {"{'pitch': '8\xB5m'}", "UTF-8"},
                                           {"\xFF\xFE{", "UTF-16"},
                                           {"[1]", "expected an object"},
                                           {"", "end of file"}};
    for (int i = 0; i < COUNT(cases); i++) {
        write_text("scene.json", with_double_quotes(cases[i][0]));
        assert_contains(refusal(), cases[i][1]);
    }
}

RUN_SUITE(TEST(scenes_as_people_write_them_mean_the_same), TEST(a_recipe_keeps_its_released_order),
          TEST(settings_replace_and_add_values), TEST(a_bad_value_is_named_with_what_was_expected),
          TEST(what_cannot_be_honoured_is_refused_not_ignored),
          TEST(broken_json_is_shown_with_its_cause))
