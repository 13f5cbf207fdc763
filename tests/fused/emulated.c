/* Fused kernels on the CPU: transforms against direct sums, and whole jobs against FFTW's path. */
#include "emulator.h"
#include "plan/planner.h"
#include "render/render.h"
#include "scenes.h"

/* Returns the launches that it took. */
static int64_t check_transform(int64_t width, int64_t height, hifft_direction direction,
                               hifft_limits limits) {
    float complex *values = scratch(width * height, sizeof *values);
    const array expected = new_array(width, height), found = new_array(width, height);
    for (int64_t i = 0; i < width * height; i++)
        expected.values[i] = (double complex)(values[i] = (float complex)turn(random_fraction()));
    direct_dft(expected.values, width, height, direction == HIFFT_FORWARD ? -1 : 1);
    const emulator *own = start_emulating(limits);
    hifft_engine *engine;
    hifft_matrix *matrix;
    hifft_plan *plan;
    hifft_error error;
    hifft_engine_create(&(hifft_options){sizeof(hifft_options), HIFFT_CPU, .threads = 1}, &engine,
                        NULL);
    hifft_matrix_wrap(engine, HIFFT_SINGLE, width, height, values, &matrix, NULL);
    hifft_plan_create(matrix, direction, HIFFT_STRIPS, &plan, NULL);
    if (hifft_plan_execute(plan, &error) != HIFFT_OK)
        fail_msg("%s", error.message);
    hifft_plan_destroy(plan), hifft_matrix_destroy(matrix), hifft_engine_destroy(engine);
    for (int64_t i = 0; i < width * height; i++)
        found.values[i] = (double complex)values[i];
    /* FFTW's error on these is about 2e-7. */
    assert_between(relative_error(found.values, expected.values, width * height), 0, 3e-7);
    return own->launches;
}

/* Between them these have every prime, two to four stages, and combs that do not fill their tiles.
 */
static void transforms_match_direct_sums(void **state) {
    assert_true(check_transform(2400, 21, HIFFT_FORWARD, HOPPER) > 0);
    assert_true(check_transform(17, 1568, HIFFT_INVERSE, TURING) > 0);
    assert_true(check_transform(1287, 18, HIFFT_INVERSE, AMPERE) > 0);
    assert_true(check_transform(735, 125, HIFFT_FORWARD, TINY) > 0);
    assert_true(check_transform(20000, 2, HIFFT_INVERSE, TURING) > 0);
    assert_int_equal(check_transform(17, 19, HIFFT_FORWARD, HOPPER), 0);
}

/* A layer that lights several runs of rows, and one that is enlarged and partly clear. */
static const char *some_layers(int count) {
    const array image = new_array(70, 150), small = new_array(9, 13);
    for (int64_t i = 0; i < image.width * image.height; i++)
        image.values[i] = i / image.width / 5 == 1 || i / image.width > 143 ? random_fraction() : 0;
    for (int64_t i = 0; i < small.width * small.height; i++)
        small.values[i] = random_fraction();
    write_image("image.npy", image);
    write_image("small.npy", small);
    const char *layers = "{'image': 'image.npy', 'distance': '3mm', 'fit': 'native'}";
    for (int i = 1; i < count; i++)
        layers = format("%s, {'image': 'small.npy', 'distance': '%dmm', 'phase': '%s'}", layers,
                        4 * i, i == 2 ? "matched" : "random");
    return format(
        "'size': [96, 150], 'padding': 'full', 'off_axis': {'angle': [0.3, -0.5]}, 'layers': [%s]",
        layers);
}

static cgh_choice wanted;

static void divide_as_wanted(cgh_job *job) {
    job->plan.setting.choice = wanted;
    assert_true(cgh_complete_plan(&job->problem, &job->resources.machine, &job->plan));
}

static emulator *check_job(const char *keys, cgh_choice choice, hifft_limits limits,
                           double tolerance) {
    wanted = choice;
    stop_emulating();
    write_scene(keys, "");
    const array expected = render_changed(divide_as_wanted);
    emulator *own = start_emulating(limits);
    const array found = render_changed(divide_as_wanted);
    assert_true(own->launches > 0);
    assert_between(relative_error(found.values, expected.values, found.width * found.height), 0,
                   tolerance);
    return own;
}

static const cgh_choice UNDIVIDED = {1, 1, 1, .bands = 1};

static void layers_are_summed_on_short_and_long_lines(void **state) {
    check_job(some_layers(3), (cgh_choice){2, 1, 3, .bands = 1}, HOPPER, 1e-6);
    check_job(some_layers(4), (cgh_choice){1, 2, 2, .bands = 1}, TINY, 1e-6);
}

static void more_planes_and_parts_than_a_kernel_takes(void **state) {
    check_job(some_layers(11), (cgh_choice){12, 1, 11, .bands = 1}, TINY, 1e-6);
}

static void layers_occlude(void **state) {
    const char *keys = format(
        "%s, 'occlusion': 'silhouette', 'off_axis': {}, 'reference': {'position': [0, 0, '0.5m']}",
        some_layers(3));
    check_job(keys, UNDIVIDED, TURING, 2e-6);
    check_job(keys, UNDIVIDED, TINY, 2e-6);
}

static void an_rgbd_picture_occludes(void **state) {
    write_noise("image.npy", 40, 30, 0, 1);
    write_noise("depth.npy", 8, 6, 0.1, 1);
    check_job(
        "'size': [96, 60], 'layers': [], 'rgbd': {'image': 'image.npy', 'depth': 'depth.npy', "
        "'near': '1mm', 'far': '3mm', 'layers': 3, 'depth_values': 'depth'}",
        UNDIVIDED, AMPERE, 2e-6);
}

static void holograms_are_refocused(void **state) {
    stop_emulating();
    write_scene(format("%s, 'encoding': 'phase'", some_layers(2)), "");
    render_to("hologram.tif");
    const cgh_view view = {.struct_size = sizeof view, .field = true};
    const cgh_view small = {.distances = (double[]){4e-3}, .distance_count = 1, .max_size = 23};
    const array expected = refocus_at("hologram.tif", view, 4e-3);
    refocus_to("hologram.tif", small, "expected.png");
    const emulator *own = start_emulating(TINY);
    const array found = refocus_at("hologram.tif", view, 4e-3);
    assert_true(own->launches > 0);
    assert_between(relative_error(found.values, expected.values, found.width * found.height), 0,
                   1e-6);
    refocus_to("hologram.tif", small, "found.png");
    const array picture = read_png("found.png");
    assert_between(relative_error(picture.values, read_png("expected.png").values,
                                  picture.width * picture.height),
                   0, 1e-3);
}

/* Iterations magnify rounding, and a few levels then fall the other way. */
static void pictures_are_fitted(void **state) {
    const char *keys = format(
        "%s, 'encoding': 'phase', 'bits': 16, 'optimize': {'method': 'gradient', 'iterations': 2}",
        some_layers(2));
    check_job(keys, UNDIVIDED, HOPPER, 1e-2);
    check_job(format("%s, 'iris': 0.5, 'subframes': 5", keys), UNDIVIDED, HOPPER, 1e-2);
    stop_emulating();
}

static void far_fields_are_made_fitted_and_viewed(void **state) {
    write_noise("image.npy", 9, 13, 0, 1);
    const char *keys = "'size': [48, 40], 'layers': null, 'beam': {'waist': '0.2mm'}, 'patterns': "
                       "[{'vortex': 1}], "
                       "'far_field': {'distance': 1, 'image': 'image.npy', 'width': '2cm'}";
    check_job(keys, UNDIVIDED, HOPPER, 1e-6);
    check_job(format("%s, 'encoding': 'phase', 'bits': 16, 'optimize': {'method': 'gradient', "
                     "'iterations': 2}",
                     keys),
              UNDIVIDED, HOPPER, 1e-2);
    stop_emulating();
    render_to("hologram.tif");
    const array expected = refocus_at("hologram.tif", (cgh_view){0}, 0.1);
    start_emulating(HOPPER);
    const array found = refocus_at("hologram.tif", (cgh_view){0}, 0.1);
    assert_between(relative_error(found.values, expected.values, found.width * found.height), 0,
                   2e-6);
}

static void eyes_see_plates(void **state) {
    stop_emulating();
    write_scene(format("%s, 'encoding': 'phase'", some_layers(2)), "");
    render_to("hologram.tif");
    const cgh_view view = {.eyes = (double[]){1e-3, 0, 0.05}, .eye_count = 1, .pupil = 1e-3};
    const array expected = refocus_at("hologram.tif", view, 4e-3);
    const emulator *own = start_emulating(TINY);
    const array found = refocus_at("hologram.tif", view, 4e-3);
    assert_true(own->launches > 0);
    assert_between(relative_error(found.values, expected.values, found.width * found.height), 0,
                   1e-5);
}

RUN_SUITE(TEST(eyes_see_plates), TEST(far_fields_are_made_fitted_and_viewed),
          TEST(transforms_match_direct_sums), TEST(layers_are_summed_on_short_and_long_lines),
          TEST(more_planes_and_parts_than_a_kernel_takes), TEST(layers_occlude),
          TEST(an_rgbd_picture_occludes), TEST(holograms_are_refocused), TEST(pictures_are_fitted))
