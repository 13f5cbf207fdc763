/* Placement and resampling. At distance 0 the field is the layer itself. */
#include "scenes.h"

static array image_of(int64_t width, int64_t height, const double *values) {
    const array image = new_array(width, height);
    for (int64_t i = 0; i < width * height; i++)
        image.values[i] = values[i];
    return image;
}

/* Checks a one-row image on a one-row hologram, and the same turned on its side. */
static void check_line(const double *image, int own, const double *expected, int size,
                       const char *layer) {
    for (int turned = 0; turned < 2; turned++) {
        write_image("image.npy", turned ? image_of(1, own, image) : image_of(own, 1, image));
        write_scene(format("'size': [%d, %d]", turned ? 1 : size, turned ? size : 1), layer);
        assert_between(relative_error(render().values, image_of(size, 1, expected).values, size), 0,
                       2e-6);
    }
}

#define LINE(...) (const double[]){__VA_ARGS__}, COUNT(((const double[]){__VA_ARGS__}))

static void enlarging_interpolates_the_amplitude_and_clamps_the_edges(void **state) {
    check_line(LINE(1, 5), LINE(1, 1, 1.5, 2.5, 3.5, 4.5, 5, 5), "'fit': 'stretch'");
    check_line(LINE(1, 5, 2), LINE(1, 1, 5, 5, 5, 2, 2), "'fit': 'stretch', 'resample': 'nearest'");
}

static void shrinking_averages_the_intensity(void **state) {
    check_line(LINE(0, 1, 0, 1, 3, 4), LINE(M_SQRT1_2, M_SQRT1_2, sqrt(12.5)), "'fit': 'stretch'");
    check_line(LINE(3, 0, 6), LINE(sqrt(6), sqrt(24)), "'fit': 'stretch'");
}

static void an_image_smaller_than_a_pixel_keeps_its_light(void **state) {
    write_image("image.npy", image_of(2, 2, (double[]){1, 1, 1, 1}));
    write_scene("'size': 4", "'fit': 'contain', 'width': '2um', 'center': ['8um', '4um']");
    const array field = render();
    assert_near(total_power(field), 1.0 / 16, 1e-6);
    assert_near(power(*at(field, 2, 2)), 1.0 / 32, 1e-6);
    assert_near(power(*at(field, 2, 3)), 1.0 / 32, 1e-6);
}

static void native_starts_at_the_floor_of_the_margin(void **state) {
    check_line(LINE(1, 2), LINE(0, 1, 2, 0, 0), "");
    check_line(LINE(1, 2, 3, 4, 5), LINE(3, 4), "");
    assert_contains(warnings, "is cut");
}

static void assert_lit(int64_t left, int64_t top, int64_t right, int64_t bottom) {
    const array field = render();
    for (int64_t y = 0; y < field.height; y++)
        for (int64_t x = 0; x < field.width; x++)
            assert_near(cabs(*at(field, y, x)), x >= left && x < right && y >= top && y < bottom,
                        1e-5);
}

static void contain_keeps_the_physical_shape(void **state) {
    write_image("image.npy", image_of(2, 1, (double[]){1, 1}));
    write_scene("'size': 40", "'fit': 'contain'");
    assert_lit(0, 10, 40, 30);
    assert_string_equal(warnings, "");
    write_scene("'size': 40, 'pitch': ['8um', '2um']", "'fit': 'contain'");
    assert_lit(10, 0, 30, 40);
}

static void center_moves_right_and_down(void **state) {
    write_image("image.npy", image_of(2, 1, (double[]){1, 1}));
    write_scene("'size': 40", "'fit': 'contain', 'width': '96um', 'center': ['80um', '-40um']");
    assert_lit(24, 12, 36, 18);
    write_scene("'size': 40", "'center': ['20um', '-20um']"); /* halves round up */
    assert_lit(22, 17, 24, 18);
    write_scene("'size': 40", "'fit': 'contain', 'width': '96um', 'center': ['160um', 0]");
    assert_lit(34, 17, 40, 23);
    assert_contains(warnings, "is cut");
}

static void a_layer_wholly_outside_is_dark_and_says_so(void **state) {
    static const char *const places[] = {"'center': [1, 0]", "'center': [0, -1]",
                                         "'center': [-1, 1], 'fit': 'stretch'"};
    for (int i = 0; i < COUNT(places); i++) {
        write_point(64, 64, 32, 32);
        write_scene("'size': 40", places[i]);
        assert_lit(0, 0, 0, 0);
        assert_contains(warnings, "no light");
    }
}

static void grey_128_decodes_as_values_says(void **state) {
    static const struct {
        const char *values;
        double ratio;
    } cases[] = {
        {"null", 0.216}, {"'srgb'", 0.216}, {"'intensity'", 0.502}, {"'amplitude'", 0.252}};
    write_npy("image.npy", "{'descr': '|u1', 'fortran_order': False, 'shape': (1, 2), }",
              "\x80\xFF", 2);
    for (int i = 0; i < COUNT(cases); i++) {
        write_scene("'size': [2, 1]", format("'values': %s, 'gain': 3", cases[i].values));
        const array field = render();
        assert_near(power(field.values[1]), 9, 1e-4);
        assert_near(power(field.values[0]) / 9, cases[i].ratio, 5e-4);
    }
    check_line(LINE(4, 9), LINE(2, 3), "'values': null"); /* floats are intensities */
}

RUN_SUITE(TEST(enlarging_interpolates_the_amplitude_and_clamps_the_edges),
          TEST(shrinking_averages_the_intensity),
          TEST(an_image_smaller_than_a_pixel_keeps_its_light),
          TEST(native_starts_at_the_floor_of_the_margin), TEST(contain_keeps_the_physical_shape),
          TEST(center_moves_right_and_down), TEST(a_layer_wholly_outside_is_dark_and_says_so),
          TEST(grey_128_decodes_as_values_says))
