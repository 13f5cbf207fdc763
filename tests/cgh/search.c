/* The binary search, judged from the saved bits by Rayleigh-Sommerfeld sums. */
#include "program.h"

static const double PITCH = 1e-4, WAVELENGTH = 5e-4;

typedef struct point {
    double x, y, z, amplitude;
} point;

typedef struct setup {
    const point *points;
    int count;
    double alpha, angle_y;
} setup;

static const point THREE[] = {
    {-8e-4, 3e-4, -4e-3, 1}, {9e-4, -5e-4, -5e-3, 1}, {2e-4, 9e-4, -3e-3, 1}};

/* A refocus takes the carrier off, and goes back along the point's wave. */
static double complex wave(const setup *own, array bits, int64_t pixel, point to) {
    const int64_t column = pixel % bits.width - bits.width / 2,
                  row = pixel / bits.width - bits.height / 2;
    const double x = (double)column * PITCH, y = (double)row * PITCH;
    const double range = sqrt(pow(x - to.x, 2) + pow(y - to.y, 2) + to.z * to.z);
    return PITCH * PITCH * to.z / (WAVELENGTH * range * range) *
           turn(-(copysign(range, to.z) + y * sin(own->angle_y * M_PI / 180)) / WAVELENGTH);
}

static double complex *fields_of(const setup *own, array bits) {
    double complex *fields = scratch(own->count, sizeof *fields);
    for (int64_t pixel = 0; pixel < bits.width * bits.height; pixel++)
        for (int k = 0; k < own->count && bits.values[pixel] != 0; k++)
            fields[k] += wave(own, bits, pixel, own->points[k]);
    return fields;
}

static double objective(const setup *own, const double complex *fields) {
    double usual = 0, mean = 0, variance = 0;
    for (int k = 0; k < own->count; k++)
        usual += own->points[k].amplitude / own->count;
    for (int k = 0; k < own->count; k++)
        mean += cabs(fields[k]) * usual / own->points[k].amplitude / own->count;
    for (int k = 0; k < own->count; k++)
        variance += pow(cabs(fields[k]) * usual / own->points[k].amplitude - mean, 2) / own->count;
    return mean - own->alpha * sqrt(variance);
}

static void write_search(const setup *own, const char *options, const char *changes) {
    const char *points = "";
    for (const point *next = own->points; next < own->points + own->count; next++)
        points = format("%s%s{'position': [%.17g, %.17g, %.17g], 'amplitude': %g}", points,
                        *points ? ", " : "", next->x, next->y, next->z, next->amplitude);
    write_scene(format("'size': [37, 29], 'pitch': %g, 'wavelength': %g, 'encoding': 'binary', "
                       "'layers': [], 'points': [%s], 'off_axis': {'angle': [0, %g]}, "
                       "'optimize': {'method': 'binary-search', 'alpha': %g%s%s}%s%s",
                       PITCH, WAVELENGTH, points, own->angle_y, own->alpha, *options ? ", " : "",
                       options, *changes ? ", " : "", changes),
                "");
}

static double reported(const char *key) {
    return report_number("report.json", format("optimization.results.0.%s", key));
}

static array render_as_reported(const setup *own) {
    const array bits = render();
    assert_near(reported("objective"), objective(own, fields_of(own, bits)), 2e-5);
    assert_near(reported("clear_share"), total_power(bits) / (double)(bits.width * bits.height),
                1e-5);
    return bits;
}

static void assert_no_flip_gains(const setup *own, array bits) {
    const double complex *fields = fields_of(own, bits);
    double complex *flipped = scratch(own->count, sizeof *flipped);
    for (int64_t pixel = 0; pixel < bits.width * bits.height; pixel++) {
        for (int k = 0; k < own->count; k++)
            flipped[k] =
                fields[k] + (1 - 2 * bits.values[pixel]) * wave(own, bits, pixel, own->points[k]);
        /* A flip is worth about 1e-3, and single precision sums to 1e-7. */
        assert_between(objective(own, flipped) - objective(own, fields), -1, 1e-6);
    }
}

/* On the GPU, 1, 3 and 40 points fill part of a team of lanes, and more than one. */
static void a_search_ends_where_no_flip_gains(void **state) {
    point many[40];
    for (int k = 0; k < COUNT(many); k++)
        many[k] = (point){3e-3 * random_fraction() - 1.5e-3, 3e-3 * random_fraction() - 1.5e-3,
                          2e-3 + 3e-3 * random_fraction(), 1};
    const setup setups[] = {
        {THREE, 1, 1.5, 0}, {THREE, 3, 1.5, 0}, {THREE, 3, 0, 20}, {many, COUNT(many), 0.7, 0}};
    for (int i = 0; i < 2 * COUNT(setups); i++) {
        const setup *own = &setups[i / 2];
        write_search(own, "'restarts': 3", i % 2 ? "'precision': 'double'" : "");
        assert_no_flip_gains(own, render_as_reported(own));
        assert_between(reported("objective"), reported("history.0") - 1e-6, 100);
        assert_string_equal(warnings, "");
    }
}

static void foci_take_their_points_amplitudes(void **state) {
    point points[3];
    for (int k = 0; k < 3; k++) {
        points[k] = THREE[k];
        points[k].amplitude = 2 + k;
    }
    const setup own = {points, 3, 1.5, 0};
    write_search(&own, "", "");
    const double complex *fields = fields_of(&own, render_as_reported(&own));
    assert_near(cabs(fields[1]) / cabs(fields[0]), 1.5, 0.02);
    assert_near(cabs(fields[2]) / cabs(fields[0]), 2, 0.02);
}

/* With so many points an iteration takes two passes of the engine. */
static void sizes_from_one_pixel_and_iterations_in_pieces_work(void **state) {
    write_search(&(setup){THREE, 3, 0, 0}, "", "'size': 1");
    assert_true(render().values[0] == 1);
    point many[300];
    for (int k = 0; k < COUNT(many); k++)
        many[k] = (point){0.01 * random_fraction(), 0.01 * random_fraction(), -0.01, 1};
    const setup own = {many, COUNT(many), 1.5, 0};
    write_search(&own, "'iterations': 2", "'size': [131, 113]");
    render_as_reported(&own);
    assert_true(reported("iterations") == 2);
    assert_true(reported("history.2") > reported("history.0"));
}

static void a_seed_repeats_on_any_threads_and_restarts_only_gain(void **state) {
    const setup own = {THREE, 3, 1.5, 0};
    write_search(&own, "'restarts': 9", "");
    const char *command = format("cgh-gen scene.json --device %s", test_device_name);
    expect_exit(0, "%s --threads 1 -o one.png", command);
    expect_exit(0, "%s --threads 4 -o four.png --report report.json", command);
    expect_exit(0, "%s --set seed=1 -o other.png", command);
    expect_exit(0, "%s --set invert=true -o inverted.png", command);
    const double best = reported("objective");
    assert_between(correlation(read_png("one.png"), read_png("other.png")), -1, 0.999);
    if (test_device == HIFFT_HYBRID)
        return;
    assert_true(same_bytes("one.png", "four.png"));
    assert_near(correlation(read_png("one.png"), read_png("inverted.png")), -1, 1e-9);
    write_search(&own, "", "");
    render();
    assert_between(reported("objective"), 0, best);
}

static void the_ultrasound_scene_has_eight_equal_foci(void **state) {
    static const int places[][2] = {{-35, -25}, {-10, -35}, {25, -30}, {5, -5},
                                    {-25, 10},  {35, 5},    {-10, 35}, {20, 30}};
    point points[COUNT(places)];
    for (int k = 0; k < COUNT(places); k++)
        points[k] = (point){places[k][0] * PITCH, places[k][1] * PITCH, -10e-3, 1};
    const setup own = {points, COUNT(points), 1.5, 0};
    const char *command =
        format("cgh-gen %s/scenes/ultrasound.json --device %s", source_folder, test_device_name);
    assert_null(
        strstr(expect_exit(0, "%s --set optimize.restarts=8 -o h.npy", command).errors, "warning"));
    expect_exit(0, "%s --set optimize=null -o direct.npy", command);
    const double searched = objective(&own, fields_of(&own, read_npy("h.npy")));
    assert_between(searched, 2.7, 4);
    assert_between(searched / objective(&own, fields_of(&own, read_npy("direct.npy"))), 1.35, 10);

    /* The angular spectrum agrees with the sums, but for its band limit. */
    const array view = refocus_at("h.npy", (cgh_view){.as_lit = true}, -10e-3);
    for (int k = 0; k < COUNT(places); k++)
        assert_near(sqrt(creal(*at(view, 64 + places[k][1], 64 + places[k][0]))) / searched, 1,
                    0.03);
    assert_between(sqrt(creal(view.values[brightest(view)])) / searched, 1, 1.1);

    /* So does the plain view, which also takes off a carrier. */
    expect_exit(0,
                "%s --set optimize.restarts=1 --set off_axis.angle=[0,10] --set invert=true "
                "-o h.npy --report r.json",
                command);
    const array plain = refocus_at("h.npy", (cgh_view){0}, -10e-3);
    for (int k = 0; k < COUNT(places); k++)
        assert_near(sqrt(creal(*at(plain, 64 + places[k][1], 64 + places[k][0]))) /
                        report_number("r.json", "optimization.results.0.mean"),
                    1, 0.05);
}

static int stop_half_way(void *context, double fraction) {
    return fraction > 0.5;
}

static void a_search_can_be_cancelled(void **state) {
    write_search(&(setup){THREE, 3, 1.5, 0}, "", "");
    cgh_options options = test_options();
    options.progress = stop_half_way;
    cgh_scene *scene;
    cgh_error error;
    assert_int_equal(cgh_scene_load("scene.json", NULL, 0, &scene, &error), CGH_OK);
    assert_int_equal(cgh_render(scene, "cancelled.tif", &options, &error), CGH_CANCELLED);
    cgh_scene_destroy(scene);
    assert_int_equal(count_files("*cancelled*"), 0);
}

static void impossible_searches_are_refused_with_the_reason(void **state) {
    static const char *const cases[][3] = {
        {"'alpha': -1", "", "optimize.alpha"},
        {"'restarts': 0", "", "optimize.restarts"},
        {"", "'encoding': 'binary-phase'", "expected the encoding \"binary\""},
        {"", "'dither': 'error-diffusion'", "chooses the levels itself"},
        {"", "'layers': [{'image': 'a.png', 'distance': 1}]", "expected no `layers`"},
        {"", "'points': [{'position': [0, 0, 1], 'amplitude': 0}]", "has an amplitude of 0"}};
    for (int i = 0; i < COUNT(cases); i++) {
        write_search(&(setup){THREE, 3, 1.5, 0}, cases[i][0], cases[i][1]);
        assert_contains(refusal(), cases[i][2]);
    }
}

RUN_SUITE(TEST(a_search_ends_where_no_flip_gains), TEST(foci_take_their_points_amplitudes),
          TEST(sizes_from_one_pixel_and_iterations_in_pieces_work),
          TEST(a_seed_repeats_on_any_threads_and_restarts_only_gain),
          TEST(the_ultrasound_scene_has_eight_equal_foci), TEST(a_search_can_be_cancelled),
          TEST(impossible_searches_are_refused_with_the_reason))
