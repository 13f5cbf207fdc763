/* Input past a stated limit is refused, in little memory. */
#include "program.h"

static void expect_refusal(const char *cause) {
#ifdef CGH_SANITIZED
    const char *limits = "";
#else
    const char *limits = "ulimit -d 100000;";
#endif
    assert_contains(
        expect_exit(2, "%s cgh-gen scene.json -o h.tif --device cpu --threads 1", limits).errors,
        cause);
    assert_int_equal(count_files("h.*"), 0);
}

static void a_scene_too_large_or_too_deep(void **state) {
    expect_exit(0, "truncate -s 100G scene.json");
    expect_refusal("at most 16 MiB");
    expect_exit(0, "yes '[' | head -n 3000 >scene.json");
    expect_refusal("2048 levels of nesting");
    expect_exit(0, "(echo '{\"layers\": ['; yes '{},' | head -n 4000000) >scene.json");
    expect_refusal("too many values");
}

static void too_many_layers_or_planes(void **state) {
    const char *layer = "{'image': 'a', 'distance': 0},";
    char *layers = scratch(4097, strlen(layer) + 1);
    for (char *next = layers; next < layers + 4097 * strlen(layer);)
        next = stpcpy(next, layer);
    write_scene(format("'layers': [%.*s]", (int)strlen(layers) - 1, layers), "");
    expect_refusal("expected at most 4096");
    write_scene("'rgbd': {'layers': 4097}", "");
    expect_refusal("from 1 to 4096");
}

static void too_many_points(void **state) {
    write_scene("'layers': [], 'points': 'points'", "");
    expect_exit(0, "yes 0,0,1 | head -n 16800000 >points");
    expect_refusal("at most 16777216 points");
    expect_exit(0, "truncate -s 100G points");
    expect_refusal("at most 2 GiB");
    write_text("points", "ply\nformat ascii 1.0\nelement vertex 16777217\n");
    expect_refusal("at most 16777216 points");
}

static void too_many_pixels(void **state) {
    write_scene("'size': [268435457, 1]", "");
    expect_refusal("from 1 to 268435456");
    write_scene("'size': 5000000", "");
    expect_refusal("at most 2^44 in all");
    write_scene("", "");
    write_npy("image.npy",
              "{'descr': '|u1', 'fortran_order': False, 'shape': (5000000, 5000000), }", "1", 1);
    expect_refusal("found 5000000 x 5000000 pixels");
}

RUN_SUITE(TEST(a_scene_too_large_or_too_deep), TEST(too_many_layers_or_planes),
          TEST(too_many_points), TEST(too_many_pixels))
