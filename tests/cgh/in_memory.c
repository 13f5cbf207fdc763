/* From images in memory to a buffer, with a workspace that lasts. */
#include <pthread.h>

#include "scenes.h"

enum { WIDTH = 48, HEIGHT = 40, STRIDE = 160 };

static cgh_scene *parsed(const char *more) {
    cgh_scene *scene;
    cgh_error error;
    if (cgh_scene_parse(
            with_double_quotes(format("{'size': [%d, %d], 'pitch': '8um', 'padding': 'none', %s}",
                                      WIDTH, HEIGHT, more)),
            &scene, &error))
        fail_msg("%s", error.message);
    return scene;
}

static cgh_image random_rgb(void) {
    uint8_t *pixels = scratch(HEIGHT, STRIDE);
    for (int i = 0; i < HEIGHT * STRIDE; i++)
        pixels[i] = (uint8_t)random_below(256);
    return (cgh_image){sizeof(cgh_image), pixels, WIDTH, HEIGHT, 3, CGH_UINT8, STRIDE};
}

static void each_colour_comes_back_as_its_own_plane(void **state) {
    cgh_scene *scene =
        parsed("'wavelength': ['638nm', '520nm', '450nm'], 'encoding': 'complex', 'layers': "
               "{'image': 'live', 'distance': 0, 'phase': 'zero', 'values': 'amplitude'}");
    cgh_options options = test_options();
    assert_int_equal(cgh_workspace_create(&options.workspace, NULL), CGH_OK);
    assert_int_equal(cgh_scene_bytes(scene), sizeof(float complex) * 3 * WIDTH * HEIGHT);
    float complex *field = scratch(cgh_scene_bytes(scene), 1);
    for (int frame = 0; frame < 3; frame++) {
        const cgh_image image = random_rgb();
        assert_int_equal(cgh_scene_bind(scene, "live", &image, NULL), CGH_OK);
        assert_int_equal(cgh_render_to_memory(scene, field, cgh_scene_bytes(scene), &options, NULL),
                         CGH_OK);
        for (int i = 0; i < 3 * WIDTH * HEIGHT; i++) {
            const int place = i / WIDTH % HEIGHT * STRIDE + i % WIDTH * 3 + i / WIDTH / HEIGHT;
            assert_near((double)crealf(field[i]), ((const uint8_t *)image.pixels)[place] / 255.0,
                        1e-5);
        }
        assert_true(report_number("report.json", "fft_count") == 6);
    }
    assert_int_equal(count_files("*"), 1);
    cgh_workspace_destroy(options.workspace);
    cgh_scene_destroy(scene);
}

static cgh_scene *bound_scene(int seed) {
    cgh_scene *scene = parsed(format(
        "'wavelength': '532nm', 'seed': %d, 'layers': {'image': 'live', 'distance': '3mm'}", seed));
    const cgh_image image = random_rgb();
    assert_int_equal(cgh_scene_bind(scene, "live", &image, NULL), CGH_OK);
    return scene;
}

typedef struct caller {
    cgh_scene *scene;
    cgh_options options;
    uint8_t levels[WIDTH * HEIGHT];
    int failures;
} caller;

static void *render_often(void *context) {
    caller *own = context;
    for (int i = 0; i < 5; i++)
        own->failures += cgh_render_to_memory(own->scene, own->levels, sizeof own->levels,
                                              &own->options, NULL) != CGH_OK;
    return NULL;
}

static void threads_share_a_workspace_and_get_what_a_file_would_hold(void **state) {
    caller callers[3];
    pthread_t threads[3];
    cgh_options options = test_options();
    options.report_path = NULL;
    options.message = NULL;
    assert_int_equal(cgh_workspace_create(&options.workspace, NULL), CGH_OK);
    for (int i = 0; i < 3; i++) {
        callers[i] = (caller){.scene = bound_scene(i), .options = options};
        assert_int_equal(pthread_create(&threads[i], NULL, render_often, &callers[i]), 0);
    }
    for (int i = 0; i < 3; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(callers[i].failures, 0);
        assert_int_equal(cgh_render(callers[i].scene, "h.npy", &options, NULL), CGH_OK);
        const array saved = read_npy("h.npy");
        for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++)
            assert_true(creal(saved.values[pixel]) == callers[i].levels[pixel]);
        cgh_scene_destroy(callers[i].scene);
    }
    cgh_workspace_destroy(options.workspace);
}

static int cancel(void *context, double fraction) {
    (void)context;
    return fraction > 0;
}

static void a_cancelled_job_leaves_the_workspace_usable(void **state) {
    caller own = {.scene = bound_scene(0), .options = test_options()};
    assert_int_equal(cgh_workspace_create(&own.options.workspace, NULL), CGH_OK);
    own.options.progress = cancel;
    assert_int_equal(
        cgh_render_to_memory(own.scene, own.levels, sizeof own.levels, &own.options, NULL),
        CGH_CANCELLED);
    own.options.progress = NULL;
    render_often(&own);
    assert_int_equal(own.failures, 0);
    cgh_workspace_destroy(own.options.workspace);
    cgh_scene_destroy(own.scene);
}

static void wrong_images_and_buffers_are_refused(void **state) {
    cgh_scene *scene = bound_scene(0);
    uint8_t levels[WIDTH * HEIGHT];
    cgh_error error;
    cgh_image image = random_rgb();
    assert_int_equal(cgh_render_to_memory(scene, levels, sizeof levels - 1, NULL, &error),
                     CGH_INVALID);
    assert_int_equal(cgh_scene_bind(scene, "other", &image, &error), CGH_INVALID);
    assert_contains(error.message, "no image \"other\"");
    image.row_bytes = WIDTH;
    assert_int_equal(cgh_scene_bind(scene, "live", &image, &error), CGH_OK);
    assert_int_equal(cgh_render_to_memory(scene, levels, sizeof levels, NULL, &error), CGH_INVALID);
    assert_contains(error.message, "row_bytes");
    image.channels = 5;
    assert_int_equal(cgh_scene_bind(scene, "live", &image, &error), CGH_INVALID);
    cgh_scene_destroy(scene);
}

RUN_SUITE(TEST(each_colour_comes_back_as_its_own_plane),
          TEST(threads_share_a_workspace_and_get_what_a_file_would_hold),
          TEST(a_cancelled_job_leaves_the_workspace_usable),
          TEST(wrong_images_and_buffers_are_refused))
