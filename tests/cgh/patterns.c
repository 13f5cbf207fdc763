/* Patterns, Zernike corrections and the beam. */
#include "far.h"
#include "fits.h"
#include "reading.h"

enum { WIDTH = 45, HEIGHT = 38, PIXELS = WIDTH * HEIGHT };
static const double PITCH = 8e-6, WAVELENGTH = 532e-9, DEGREE = M_PI / 180;
static const char ZERNIKE[] =
    "{'radius': '0.2mm', 'ansi': {'1': 0.5, '3': -1, '5': 2, '8': 1.5, '12': 0.7, '22': 0.1}}";

static double zernike_radians(double x, double y) {
    const double r = hypot(x, y) / 2e-4, angle = atan2(y, x);
    return 0.5 * r * sin(angle) - r * r * sin(2 * angle) + 2 * r * r * cos(2 * angle) +
           1.5 * (3 * r * r - 2) * r * cos(angle) + 0.7 * (6 * pow(r, 4) - 6 * r * r + 1) +
           0.1 * (6 * pow(r, 6) - 5 * pow(r, 4)) * sin(4 * angle);
}

static double radians_of(int kind, double x, double y) {
    const double k = 2 * M_PI / WAVELENGTH;
    const double all[] = {k * (x * sin(DEGREE) - y * sin(0.3 * DEGREE)),
                          -k * (x * x + y * y) / (2 * 0.05), -3 * atan2(y, x),
                          -k * hypot(x, y) * sin(0.7 * DEGREE), zernike_radians(x, y)};
    return all[kind];
}

static double place_of(int index, int count) {
    const int centre = count / 2;
    return (index - centre) * PITCH;
}

static void write_small(const char *changes) {
    write_scene(format("'size': [%d, %d], %s", WIDTH, HEIGHT, changes), "");
}

static void each_pattern_alone_is_its_formula(void **state) {
    const char *const patterns[] = {"'grating': [1, -0.3]", "'lens': '50mm'", "'vortex': -3",
                                    "'axicon': 0.7", format("'zernike': %s", ZERNIKE)};
    for (int kind = 0; kind < COUNT(patterns); kind++) {
        write_small(format("'layers': null, 'patterns': [{%s, 'center': ['13um', '-21um']}]",
                           patterns[kind]));
        const array expected = new_array(WIDTH, HEIGHT);
        for (int i = 0; i < PIXELS; i++)
            expected.values[i] = cexp(CMPLX(0, radians_of(kind, place_of(i % WIDTH, WIDTH) - 13e-6,
                                                          place_of(i / WIDTH, HEIGHT) + 21e-6)));
        assert_between(relative_error(render().values, expected.values, PIXELS), 0, 2e-6);
        assert_no_warnings();
    }
}

static void patterns_are_added_last_and_left_in(void **state) {
    static const char patterns[] = "'patterns': [{'lens': '50mm'}, {'grating': [1, -0.3]}]";
    draw_waves("image.npy", WIDTH, HEIGHT, 1);
    const char *const scenes[] = {
        "'bits': 8", "'optimize': {'method': 'gradient', 'iterations': 3}",
        "'layers': null, 'far_field': {'focal_length': 0.2, 'spots': [[1e-3, 1e-3], [2e-3, 0]]}"};
    for (int scene = 0; scene < COUNT(scenes); scene++) {
        const char *keys =
            format("'size': [%d, %d], 'encoding': 'phase', %s", WIDTH, HEIGHT, scenes[scene]);
        write_scene(keys, "'distance': '2mm'");
        const array plain = render();
        write_scene(format("%s, %s", keys, patterns), "'distance': '2mm'");
        render_to("h.npy");
        const array patterned = read_npy("h.npy");
        for (int i = 0; i < PIXELS; i++) {
            const double x = place_of(i % WIDTH, WIDTH), y = place_of(i / WIDTH, HEIGHT);
            assert_near(remainder(creal(patterned.values[i] - plain.values[i]) -
                                      (radians_of(0, x, y) + radians_of(1, x, y)) * 128 / M_PI,
                                  256),
                        0, 1.01);
        }
    }
    write_small("'layers': null, 'encoding': 'phase', 'patterns': [{'lens': '10mm', 'center': "
                "['40um', 0]}]");
    render_to("h.npy");
    assert_int_equal(brightest(refocus_at("h.npy", (cgh_view){0}, -0.01)),
                     HEIGHT / 2 * WIDTH + WIDTH / 2 + 5);
}

static void a_zernike_correction_is_that_pattern_and_is_undone(void **state) {
    static const char flat[] =
        "'layers': null, 'encoding': 'phase', 'slm': {'flip': 'xy', 'conjugate': true";
    write_small(format("%s}, 'patterns': [{'zernike': %s}]", flat, ZERNIKE));
    const array expected = render();
    write_small(format("%s, 'zernike': %s}, 'patterns': [{'vortex': 0}]", flat, ZERNIKE));
    render_to("h.npy");
    const array found = read_npy("h.npy"), field = refocus_at("h.npy", (cgh_view){.field = 1}, 0);
    for (int i = 0; i < PIXELS; i++) {
        assert_near(remainder(creal(found.values[i] - expected.values[i]), 256), 0, 1);
        assert_near(cabs(field.values[i] - 1), 0, 0.02);
    }
}

static void bad_patterns_are_named(void **state) {
    static const char *const cases[][2] = {
        {"'patterns': [{'grating': [3, 0]}]",
         "patterns.0.grating.0: found 3; expected an angle under 1.905"},
        {"'patterns': [{'lens': 0}]", "other than 0"},
        {"'patterns': [{'zernike': {'radius': 1, 'ansi': {'120': 1}}}]",
         "ANSI index from 0 to 119"},
        {"'patterns': [{'vortex': 1}], 'optimize': {'method': 'gradient'}", "nothing to optimise"},
        {"'patterns': [{'vortex': 1}], 'beam': {'image': 'square.npy'}",
         "expected the shape of the hologram's 45 x 38"}};
    write_noise("square.npy", 9, 9, 1, 1);
    for (int i = 0; i < COUNT(cases); i++) {
        write_small(format("'layers': null, %s", cases[i][0]));
        assert_contains(refusal(), cases[i][1]);
    }
    write_small("'layers': null, 'patterns': [{'lens': '2mm'}]");
    render_to("h.npy");
    assert_contains(warnings, "aliases");
}

/* ---- The beam ---- */

static array gaussian(int width, int height, double waist_x, double waist_y, double shift) {
    const array intensity = new_array(width, height);
    for (int i = 0; i < width * height; i++)
        intensity.values[i] = exp(-2 * (pow((place_of(i % width, width) - shift) / waist_x, 2) +
                                        pow(place_of(i / width, height) / waist_y, 2)));
    return intensity;
}

/* The image is gone by then, so its light comes from the recipe. */
static void a_view_is_lit_by_the_beam(void **state) {
    const array expected = gaussian(WIDTH, HEIGHT, 2e-4, 1e-4, 4e-5);
    write_image("beam.npy", expected);
    double mean = 0;
    for (int i = 0; i < PIXELS; i++)
        mean += creal(expected.values[i]) / PIXELS;
    for (int i = 0; i < PIXELS; i++)
        expected.values[i] /= mean;
    static const char *const beams[] = {"'image': 'beam.npy'",
                                        "'waist': ['0.2mm', '0.1mm'], 'center': ['40um', 0]"};
    for (int i = 0; i < COUNT(beams); i++) {
        write_small(format("'layers': null, 'patterns': [{'vortex': 0}], 'beam': {%s}", beams[i]));
        render_to("h.npy");
        remove("beam.npy");
        assert_between(
            relative_error(refocus_at("h.npy", (cgh_view){0}, 0).values, expected.values, PIXELS),
            0, 1e-4);
        const array fine = refocus_at("h.npy", (cgh_view){.oversample = 2}, 0);
        assert_near(creal(*at(fine, 40, 50)), creal(*at(expected, 20, 25)), 1e-3);
    }
}

/* A fit that knows the beam beats one that is made for flat light and then shown in it. */
static void a_near_fit_makes_up_for_the_beam(void **state) {
    const array wanted = draw_waves("image.npy", FIT_WIDTH, FIT_HEIGHT, 1),
                beam = gaussian(FIT_WIDTH, FIT_HEIGHT, 2.2e-4, 2.2e-4, 0);
    for (int i = 0; i < FIT_WIDTH * FIT_HEIGHT; i++)
        wanted.values[i] = power(wanted.values[i]);
    double likeness[2];
    for (int knows = 0; knows < 2; knows++) {
        write_fit("gradient", 200,
                  format("'iris': 0.5, 'beam': %s", knows ? "{'waist': '0.22mm'}" : "null"));
        render_to("h.npy");
        const array light = light_of_levels("h.npy", 8);
        for (int i = 0; i < FIT_WIDTH * FIT_HEIGHT; i++)
            light.values[i] *= sqrt(creal(beam.values[i]));
        write_npy("lit.npy",
                  format("{'descr': '<c16', 'fortran_order': False, 'shape': (%d, %d)}", FIT_HEIGHT,
                         FIT_WIDTH),
                  light.values, sizeof(double complex[FIT_HEIGHT][FIT_WIDTH]));
        likeness[knows] = correlation(
            refocus_at("lit.npy",
                       (cgh_view){.pitch = {PITCH}, .wavelength = WAVELENGTH, .iris = 0.5}, 3e-3),
            wanted);
    }
    assert_between(likeness[1], fmax(0.9, likeness[0] + 0.1), 1);
}

/* One focus is on the dim side, and the search evens them out all the same. */
static void a_search_makes_up_for_the_beam(void **state) {
    write_scene(
        "'size': 64, 'layers': null, 'encoding': 'binary', 'optimize': {'method': "
        "'binary-search'}, "
        "'beam': {'waist': '0.3mm', 'center': ['-0.2mm', 0]}, "
        "'points': [{'position': ['-0.12mm', 0, '-3mm']}, {'position': ['0.12mm', 0, '-3mm']}]",
        "");
    render_to("h.npy");
    const array view = refocus_at("h.npy", (cgh_view){0}, -3e-3);
    assert_near(creal(*at(view, 32, 17) / *at(view, 32, 47)), 1, 0.3);
}

RUN_SUITE(TEST(each_pattern_alone_is_its_formula), TEST(patterns_are_added_last_and_left_in),
          TEST(a_zernike_correction_is_that_pattern_and_is_undone), TEST(bad_patterns_are_named),
          TEST(a_view_is_lit_by_the_beam), TEST(a_near_fit_makes_up_for_the_beam),
          TEST(a_search_makes_up_for_the_beam))
