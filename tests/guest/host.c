/* The shared libraries as guests of a program that uses FFTW, libtiff, locales and fork itself. */
#include <cgh.h>
#include <fftw3.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <tiffio.h>
#include <unistd.h>

#include "files.h"

enum { LONGEST = 200, ROUNDS = 60 };

static atomic_bool is_done;

/* A point 1.5 mm behind a hologram of that width and two rows. */
static cgh_status render_width(int width, uint8_t *levels, cgh_error *error) {
    char text[256];
    snprintf(text, sizeof text,
             "{\"size\": [%d, 2], \"pitch\": 8.5e-6, \"wavelength\": \"0.532um\", "
             "\"layers\": {\"image\": \"image.npy\", \"distance\": 0.0015, \"fit\": \"stretch\"}}",
             width);
    const cgh_options options = {.struct_size = sizeof options, .device = CGH_CPU, .threads = 2};
    cgh_scene *scene;
    cgh_status status = cgh_scene_parse(text, &scene, error);
    if (status == CGH_OK)
        status = cgh_render_to_memory(scene, levels, 2L * LONGEST, &options, error);
    cgh_scene_destroy(scene);
    return status;
}

static void assert_renders_alike_beside(void *(*other)(void *), void *context) {
    static uint8_t expected[ROUNDS][2 * LONGEST], found[ROUNDS][2 * LONGEST];
    write_noise("image.npy", 5, 2, 0.5, 1);
    for (int i = 0; i < ROUNDS; i++)
        assert_int_equal(render_width(LONGEST - 3 * i, expected[i], NULL), CGH_OK);
    pthread_t thread;
    is_done = false;
    assert_int_equal(pthread_create(&thread, NULL, other, context), 0);
    int failures = 0;
    for (int i = 0; i < ROUNDS; i++)
        failures += render_width(LONGEST - 3 * i, found[i], NULL) != CGH_OK;
    is_done = true;
    pthread_join(thread, NULL);
    assert_int_equal(failures, 0);
    assert_memory_equal(found, expected, sizeof found);
}

static void *plan_transforms(void *context) {
    fftwf_complex *line = fftwf_alloc_complex(1024);
    for (int i = 0; !is_done; i++) {
        fftwf_destroy_plan(
            fftwf_plan_dft_1d(16 + i % 1000, line, line, FFTW_FORWARD, FFTW_ESTIMATE));
#ifdef CGH_PRIVATE_FFTW
        if (i % 50 == 0)
            fftwf_cleanup();
#endif
    }
    fftwf_free(line);
    return NULL;
}

static void the_host_plans_fftw_on_another_thread(void **state) {
    assert_renders_alike_beside(plan_transforms, NULL);
    fftwf_cleanup();
}

static void *use_commas(void *locale) {
    uselocale(locale);
    while (!is_done)
        localeconv();
    return NULL;
}

static void keep_answer(void *answer, cgh_message_kind kind, const char *text) {
    if (kind == CGH_ANSWER)
        *(char **)answer = format("%s", text);
}

static void a_thread_has_a_decimal_comma(void **state) {
    if (system("localedef -i de_DE -f ISO-8859-1 ./comma") != 0)
        skip(); /* this machine has no sources of locales */
    setenv("LOCPATH", ".", 1);
    locale_t commas = newlocale(LC_ALL_MASK, "comma", (locale_t)0);
    assert_non_null(commas);
    assert_renders_alike_beside(use_commas, commas);

    uselocale(commas);
    char *recipe = NULL;
    const cgh_options options = {
        .struct_size = sizeof options, .message = keep_answer, .context = &recipe};
    cgh_scene *scene;
    cgh_error error;
    assert_int_equal(cgh_scene_parse("{\"size\": 1, \"pitch\": 8.5e-6, \"wavelength\": 5e-7, "
                                     "\"points\": {\"position\": [0, 0, 0.25]}}",
                                     &scene, NULL),
                     CGH_OK);
    assert_int_equal(cgh_render_to_memory(scene, (uint8_t[1]){0}, 1, &options, NULL), CGH_OK);
    cgh_scene_destroy(scene);
    assert_int_equal(cgh_scene_parse("{\"pitch\": 8.5}", &scene, &error), CGH_INVALID);
    assert_string_equal(format("%.1f", 0.5), "0,5");
    uselocale(LC_GLOBAL_LOCALE);
    freelocale(commas);
    assert_contains(recipe, "\"distances\": [0.25]");
    assert_contains(error.message, "did you mean \"8.5um\"");
}

static int host_messages;

static void count_message(const char *module, const char *pattern, va_list arguments) {
    host_messages++;
}

static void the_host_has_its_own_tiff_handlers(void **state) {
    TIFF *tiff = TIFFOpen("fax.tif", "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 64);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 32);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_CCITTFAX4);
    uint8_t pixels[256];
    for (int i = 0; i < COUNT(pixels); i++)
        pixels[i] = (uint8_t)random_below(256);
    assert_int_equal(TIFFWriteEncodedStrip(tiff, 0, pixels, sizeof pixels), sizeof pixels);
    TIFFClose(tiff);
    size_t size;
    char *fax = read_bytes("fax.tif", &size);
    memset(fax + 200, 0, 12); /* libtiff only warns of this */
    write_bytes("fax.tif", fax, size);
    const cgh_view view = {sizeof view, &(double){0}, 1, .pitch = {8e-6}, .wavelength = 532e-9};
    for (int round = 1; round <= 2; round++) {
        TIFFSetErrorHandler(count_message);
        TIFFSetWarningHandler(count_message);
        cgh_error error;
        assert_int_equal(cgh_reconstruct("fax.tif", &view, "view.npy", NULL, &error), CGH_INVALID);
        assert_contains(error.message, "damaged");
        assert_null(TIFFOpen("absent.tif", "r"));
        assert_int_equal(host_messages, round);
    }
}

static void a_forked_child_renders(void **state) {
    uint8_t expected[2 * LONGEST], found[2 * LONGEST];
    write_noise("image.npy", 5, 2, 0.5, 1);
    assert_int_equal(render_width(LONGEST, expected, NULL), CGH_OK);
    if (fork() == 0) {
        alarm(60);
        _exit(render_width(LONGEST, found, NULL) != CGH_OK ||
              memcmp(found, expected, sizeof found) != 0);
    }
    int status;
    wait(&status);
    assert_int_equal(status, 0);
    assert_int_equal(render_width(LONGEST, found, NULL), CGH_OK);
}

static void null_is_refused(void **state) {
    cgh_scene *scene, *other;
    assert_int_equal(
        cgh_scene_parse("{\"size\": 1, \"pitch\": 8e-6, \"wavelength\": 5e-7, \"points\": \"p\"}",
                        &scene, NULL),
        CGH_OK);
    char buffer[8];
    const cgh_image image = {sizeof image, buffer, 1, 1, .channels = 1};
    const cgh_status statuses[] = {
        cgh_parse_length(NULL, &(double){0}, NULL),
        cgh_parse_length("1", NULL, NULL),
        cgh_workspace_create(NULL, NULL),
        cgh_scene_load(NULL, NULL, 0, &other, NULL),
        cgh_scene_load("a", NULL, 0, NULL, NULL),
        cgh_scene_load("a", NULL, 1, &other, NULL),
        cgh_scene_load("a", (const char *[]){NULL}, 1, &other, NULL),
        cgh_scene_parse(NULL, &other, NULL),
        cgh_scene_parse("{}", NULL, NULL),
        cgh_render(NULL, "h.tif", NULL, NULL),
        cgh_render(scene, NULL, NULL, NULL),
        cgh_scene_bind(NULL, "p", &image, NULL),
        cgh_scene_bind(scene, NULL, &image, NULL),
        cgh_scene_bind(scene, "p", NULL, NULL),
        cgh_render_to_memory(NULL, buffer, 8, NULL, NULL),
        cgh_render_to_memory(scene, NULL, 8, NULL, NULL),
        cgh_render_batch(NULL, NULL, NULL),
        cgh_reconstruct(NULL, NULL, "v.png", NULL, NULL),
        cgh_reconstruct("h.tif", &(cgh_view){sizeof(cgh_view), .distance_count = 1}, "v.png", NULL,
                        NULL),
        cgh_describe(NULL, NULL, NULL)};
    for (int i = 0; i < COUNT(statuses); i++)
        assert_int_equal(statuses[i], CGH_INVALID);
    assert_int_equal(cgh_scene_bytes(NULL), 0);
    cgh_scene_destroy(scene);

    hifft_matrix *matrix;
    hifft_plan *plan;
    const hifft_status of_engine[] = {
        hifft_engine_create(NULL, NULL, NULL),
        hifft_matrix_create(NULL, HIFFT_SINGLE, 1, 1, HIFFT_ON_HOST, &matrix, NULL),
        hifft_matrix_wrap(NULL, HIFFT_SINGLE, 1, 1, buffer, &matrix, NULL),
        hifft_matrix_open(NULL, HIFFT_SINGLE, 1, 1, NULL, &matrix, NULL),
        hifft_matrix_read(NULL, 0, 1, buffer, NULL),
        hifft_matrix_write(NULL, 0, 1, buffer, NULL),
        hifft_matrix_sync(NULL, NULL),
        hifft_matrix_spread(NULL, 0, &matrix, NULL),
        hifft_plan_create(NULL, HIFFT_FORWARD, HIFFT_BEST, &plan, NULL),
        hifft_plan_execute(NULL, NULL),
        hifft_ranks_join(NULL, NULL),
        hifft_ranks_reduce(NULL, HIFFT_SUM, NULL, 0, NULL)};
    for (int i = 0; i < COUNT(of_engine); i++)
        assert_int_equal(of_engine[i], HIFFT_INVALID);
}

RUN_SUITE(TEST(the_host_plans_fftw_on_another_thread), TEST(a_thread_has_a_decimal_comma),
          TEST(the_host_has_its_own_tiff_handlers), TEST(a_forked_child_renders),
          TEST(null_is_refused))
