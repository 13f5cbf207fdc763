/* Warnings come once for an object, and the twin's only where it is seen. */
#include "reading.h"
#include "solids.h"

static int count_of(const char *words) {
    int count = 0;
    for (const char *next = warnings; (next = strstr(next, words)); next++)
        count++;
    return count;
}

static void survey(void) {
    cgh_scene *scene;
    cgh_options options = test_options();
    options.dry_run = true;
    assert_int_equal(cgh_scene_load("scene.json", NULL, 0, &scene, NULL), CGH_OK);
    assert_int_equal(cgh_render(scene, NULL, &options, NULL), CGH_OK);
    cgh_scene_destroy(scene);
}

static void many_planes_draw_one_warning_of_each_kind(void **state) {
    write_noise("image.npy", 2, 2, 0, 0);
    const char *layers = "";
    for (int i = 0; i < 8; i++)
        layers = format("%s%s{'image': 'image.npy', 'width': '0.6mm', 'distance': '%dum'}", layers,
                        i ? ", " : "", 7000 + 100 * i);
    write_scene(format("'size': 64, 'encoding': 'binary', 'layers': [%s]", layers), "");
    render();
    static const char *const kinds[] = {"is cut", "light it evenly", "twin", "no light"};
    for (int i = 0; i < COUNT(kinds); i++)
        assert_int_equal(count_of(kinds[i]), 1);
    assert_int_equal(count_of("(and 7 more layers)"), COUNT(kinds));

    write_ball_cloud("ball.npy", 100);
    write_model("'size': 64, 'encoding': 'binary'",
                "'file': 'ball.npy', 'width': '0.6mm', 'depth': '15mm', 'layers': 8, 'gain': 0");
    render();
    for (int i = 0; i < COUNT(kinds); i++)
        assert_int_equal(count_of(kinds[i]), 1);
    assert_int_equal(count_of("\n"), COUNT(kinds));
}

static bool warns_of_twin(const char *carrier, const char *distance) {
    write_noise("image.npy", 2, 2, 1, 1);
    write_scene(format("'size': 20000, 'pitch': '1um', 'encoding': 'binary', %s, "
                       "'layers': {'image': 'image.npy', 'width': '10mm', 'distance': '%s'}",
                       carrier, distance),
                "");
    survey();
    return count_of("twin");
}

/* The eye sees the picture within atan((5 + 2) / 310) = 1.29 degrees of its middle, and the twin
 * begins at the zero order. On a screen, the two are parted by 2 * 10 mm * tan(carrier). */
static void the_twin_is_named_only_where_it_is_seen(void **state) {
    assert_false(warns_of_twin("'off_axis': {'angle': [0, 3]}", "10mm"));
    assert_false(warns_of_twin("'off_axis': {'angle': [-1.3, 0]}", "10mm"));
    assert_true(warns_of_twin("'off_axis': {'angle': [-1.1, 0]}", "10mm"));
    assert_contains(warnings, "a carrier of more than 1.29\u00B0 in x");
    assert_true(warns_of_twin("'seed': 0", "10mm"));
    assert_true(warns_of_twin("'off_axis': {'angle': [0, 3]}", "-10mm"));
    assert_false(warns_of_twin("'off_axis': {'angle': [0, 3]}", "-100mm"));
    assert_false(warns_of_twin("'reference': {'position': [0, '-10mm', '100mm']}", "10mm"));
    assert_true(warns_of_twin("'reference': {'position': [0, '-1mm', '100mm']}", "10mm"));
}

/* Rays at 15.4 degrees spread by 5 mm, so the rim gets 70% of the light. A sideband about this
 * carrier holds rays to 7.7 degrees, which spread by 2.4 mm, and the rim keeps 91%. */
static void one_sideband_spreads_half_as_far(void **state) {
    write_noise("image.npy", 2, 2, 1, 1);
    for (int is_binary = 0; is_binary < 2; is_binary++) {
        write_scene(format("'size': [20000, 10000], 'pitch': '1um', 'encoding': '%s', "
                           "'off_axis': {'angle': [0, 7.6]}, "
                           "'layers': {'image': 'image.npy', 'width': '6mm', 'distance': '18mm'}",
                           is_binary ? "binary" : "phase"),
                    "");
        survey();
        assert_int_equal(count_of("its edge in y"), !is_binary);
    }
}

/* Rays at 15.4 degrees from 3 mm off the axis reach 5.76 mm at a distance of 10 mm, and 10 mm at
 * one of 25.4 mm. */
static void a_plate_that_its_object_cannot_fill_is_named(void **state) {
    write_noise("image.npy", 2, 2, 1, 1);
    for (int is_far = 0; is_far < 2; is_far++) {
        write_scene(format("'size': [20000, 8000], 'pitch': '1um', 'encoding': 'binary', "
                           "'off_axis': {'angle': [0, 7.6]}, "
                           "'layers': {'image': 'image.npy', 'width': '6mm', 'distance': '%s'}",
                           is_far ? "25.4mm" : "10mm"),
                    "");
        survey();
        assert_int_equal(count_of("margin"), !is_far);
        assert_int_equal(count_of("4.24 mm in x") + count_of("15.4 mm farther"), 2 * !is_far);
    }
}

RUN_SUITE(TEST(a_plate_that_its_object_cannot_fill_is_named),
          TEST(many_planes_draw_one_warning_of_each_kind),
          TEST(the_twin_is_named_only_where_it_is_seen), TEST(one_sideband_spreads_half_as_far))
