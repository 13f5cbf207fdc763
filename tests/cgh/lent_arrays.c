/* Arrays in place of files, holograms in memory, and propagating a field. */
#include <pthread.h>

#include "lent.h"
#include "model.h"

enum { WIDTH = 20, HEIGHT = 14, PIXELS = WIDTH * HEIGHT };
static cgh_error *const why = &last_error;

static array rendered_with(const char *name, cgh_array stand_in) {
    cgh_scene *scene = loaded_scene();
    const cgh_options options = listening_options();
    cgh_array levels = NO_ARRAY;
    assert_ok(cgh_scene_bind_array(scene, name, &stand_in, why));
    assert_ok(cgh_render_array(scene, &levels, &options, why));
    cgh_scene_destroy(scene);
    return taken(&levels);
}

/* At no distance, the field is the image itself. */
static void an_image_is_read_through_any_strides(void **state) {
    write_scene("'size': [20, 14], 'padding': 'none', 'wavelength': ['638nm', '520nm', '450nm']",
                "'image': 'live', 'white': 100");
    enum { ROOM = 8 * PIXELS };
    int16_t *shorts = scratch(ROOM, sizeof *shorts);
    float *floats = scratch(ROOM, sizeof *floats);
    for (int i = 0; i < ROOM; i++)
        floats[i] = shorts[i] = (int16_t)random_below(100);
    /* The first number's index, and the steps of rows, columns and channels. */
    const int layouts[][4] = {{0, 3 * WIDTH, 3, 1},   {5, 4 * WIDTH, 3, 1},
                              {2, 3 * WIDTH, 3, -1},  {ROOM - 1, -7 * WIDTH, -6, -2},
                              {0, 1, HEIGHT, PIXELS}, {0, WIDTH, 1, 0}};
    for (int trial = 0; trial < 4 * COUNT(layouts); trial++) {
        const int *layout = layouts[trial / 4], bytes = trial % 2 ? 2 : 4;
        const bool channels_first = trial / 2 % 2;
        cgh_array image = trial % 2 ? LENT(shorts + *layout, "<i2", 1, 1, 1)
                                    : LENT(floats + *layout, "<f4", 1, 1, 1);
        for (int axis = 0; axis < 3; axis++) {
            image.shape[(axis + channels_first) % 3] = (int[]){HEIGHT, WIDTH, 3}[axis];
            image.strides[(axis + channels_first) % 3] = (int64_t)layout[1 + axis] * bytes;
        }
        const array field = rendered_with("live", image);
        assert_true(field.pages == 3 && field.width == WIDTH && field.height == HEIGHT);
        for (int i = 0; i < 3 * PIXELS; i++) {
            const int place = *layout + i / WIDTH % HEIGHT * layout[1] + i % WIDTH * layout[2] +
                              i / PIXELS * layout[3];
            assert_near(creal(field.values[i]), shorts[place] / 100.0, 1e-5);
        }
    }
}

static void points_and_tables_give_what_their_files_give(void **state) {
    const char keys[] = "'size': [20, 14], 'encoding': 'phase', 'layers': null, 'points': "
                        "'points.csv', 'slm': {'lut': 'lut.txt'}";
    write_text("points.csv", "1e-5,2e-5,0.003\n-3e-5,0,0.004\n");
    write_text("lut.txt", "0\n90\n130\n200\n");
    write_scene(keys, "");
    const array expected = render();
    double points[2][5] = {{1e-5, 2e-5, 0.003, 7, 7}, {-3e-5, 0, 0.004, 7, 7}};
    cgh_array rows = LENT(points, "<f8", 2, 3);
    rows.strides[0] = sizeof *points;
    rows.strides[1] = sizeof **points;
    write_text("points.csv", "0,0,1\n");
    assert_true(relative_error(rendered_with("points.csv", rows).values, expected.values, PIXELS) ==
                0);
    write_text("points.csv", "1e-5,2e-5,0.003\n-3e-5,0,0.004\n");
    remove("lut.txt");
    uint8_t big_endian[] = {0, 0, 0, 90, 0, 130, 0, 200};
    assert_true(relative_error(rendered_with("lut.txt", LENT(big_endian, ">u2", 4)).values,
                               expected.values, PIXELS) == 0);
}

static void a_hologram_in_memory_saves_reads_and_refocuses_as_its_file_does(void **state) {
    const struct {
        const char *keys, *extension;
    } cases[] = {{"'bits': 10, 'encoding': 'phase'", "png"},
                 {"'encoding': 'binary', 'off_axis': {'angle': [1, 0]}", "tif"},
                 {"'encoding': 'phase', 'subframes': 2, 'wavelength': [6e-7, 5e-7, 4e-7]", "bmp"},
                 {"'wavelength': [6e-7, 5e-7, 4e-7]", "npy"}};
    write_noise("image.npy", 12, 8, 0, 1);
    for (int i = 0; i < COUNT(cases); i++) {
        write_scene(format("'size': [20, 14], %s", cases[i].keys),
                    "'distance': '1mm', 'phase': 'random'");
        const char *saved = format("saved.%s", cases[i].extension);
        render_to("direct.npy");
        cgh_options options = listening_options();
        cgh_scene *scene = loaded_scene();
        cgh_array levels = NO_ARRAY, again = NO_ARRAY, views = NO_ARRAY;
        assert_ok(cgh_render_array(scene, &levels, &options, why));
        cgh_scene_destroy(scene);
        const cgh_hologram own = {sizeof own, NULL, &levels, heard[CGH_ANSWER]};
        const cgh_view view = {sizeof view, (double[]){1e-3, 2e-3}, 2, .region = {3, 1, 9, 11}};
        assert_ok(cgh_hologram_refocus(&own, &view, NULL, &views, &options, why));
        assert_near(json_number_in(heard[CGH_ANSWER], "origin.0"), (3 - 10) * 8e-6, 1e-12);
        options.report_path = NULL;
        assert_ok(cgh_hologram_save(&own, saved, &options, why));
        assert_ok(
            cgh_hologram_read(&(cgh_hologram){sizeof own, .path = saved}, &again, &options, why));
        assert_string_equal(heard[CGH_ANSWER], own.recipe);

        const array made = taken(&levels), seen = taken(&views);
        const int64_t count = PIXELS * made.pages;
        assert_between(relative_error(made.values, read_npy("direct.npy").values, count), 0, 1e-5);
        assert_true(relative_error(taken(&again).values, made.values, count) == 0);
        refocus_to(saved, view, "views.npy");
        assert_int_equal(seen.pages, i < 2 ? 2 : 6);
        assert_between(relative_error(seen.values, read_npy("views.npy").values, 99 * seen.pages),
                       0, 1e-5);
    }
}

static array random_fields(int pages) {
    array fields = new_array(WIDTH, (int64_t)pages * HEIGHT);
    for (int i = 0; i < pages * PIXELS; i++)
        fields.values[i] = CMPLX(random_fraction() - 0.5, random_fraction() - 0.5);
    return fields;
}

static array propagated(array fields, cgh_free_space space) {
    const cgh_options options = test_options();
    const cgh_array given = LENT(fields.values, "<c16", fields.height / HEIGHT, HEIGHT, WIDTH);
    cgh_array result = NO_ARRAY;
    assert_ok(cgh_propagate(&given, &space, &result, &options, why));
    return taken(&result);
}

static void propagation_follows_the_model_and_has_its_adjoint(void **state) {
    for (int trial = 0; trial < 8; trial++) {
        const int times = 1 + trial % 2;
        const model optics = {{WIDTH, HEIGHT},
                              {(int64_t)times * WIDTH, (int64_t)times * HEIGHT},
                              {trial < 4 ? 8e-6 : 2e-7, 6e-6},
                              532e-9,
                              .bandwidth = {1, 1},
                              .band_limit = trial / 2 % 2};
        cgh_free_space space = {
            sizeof space,      trial < 4 ? 4e-3 : -3e-6,     {optics.pitch[0], optics.pitch[1]},
            optics.wavelength, times == 2 ? "full" : "none", !optics.band_limit};
        const array fields = random_fields(2), others = random_fields(2),
                    arrived = propagated(fields, space),
                    second = {WIDTH, HEIGHT, 1, fields.values + PIXELS};
        assert_between(relative_error(arrived.values + PIXELS,
                                      model_hologram(&optics, &second, &space.distance, 1).values,
                                      PIXELS),
                       0, 1e-9);
        space.distance = -space.distance;
        const array returned = propagated(others, space);
        double complex difference = 0;
        for (int i = 0; i < 2 * PIXELS; i++)
            difference += arrived.values[i] * conj(others.values[i]) -
                          fields.values[i] * conj(returned.values[i]);
        assert_between(cabs(difference), 0, 1e-10);
    }
}

static void wrong_arrays_are_refused_and_leave_no_result(void **state) {
    const cgh_free_space space = {sizeof space, 1e-3, {8e-6}, .wavelength = 5e-7};
    const array fields = random_fields(2);
    cgh_array field = LENT(fields.values, "<c16", HEIGHT, WIDTH), result = NO_ARRAY,
              room = LENT(fields.values + PIXELS, "<c16", WIDTH, HEIGHT);
    assert_refused(cgh_propagate(&field, &space, &room, NULL, why), "the shape (14, 20)");
    assert_refused(cgh_propagate(&field, &space, &field, NULL, why), "other memory");
    assert_refused(cgh_propagate(&field, &space, NULL, NULL, why), "an array for the result");
    assert_refused(cgh_propagate(NULL, &space, &result, NULL, why), "expected an array");
    assert_refused(cgh_propagate(&field, NULL, &result, NULL, why), "a pitch");
    fields.values[PIXELS - 1] = (double)NAN;
    assert_refused(cgh_propagate(&field, &space, &result, NULL, why), "row 13, column 19");
    assert_null(result.data);
    const struct {
        cgh_array array;
        const char *words;
    } cases[] = {{LENT(fields.values, "<f8", HEIGHT, WIDTH), "expected complex"},
                 {LENT(fields.values, "<U3", HEIGHT, WIDTH), "the dtype '<U3'"},
                 {LENT(fields.values, "<c8", -1, WIDTH), "the shape (-1, 20)"},
                 {LENT(fields.values, "<c8", INT64_MAX, INT64_MAX), "this machine's memory"},
                 {LENT(NULL, "<c8", HEIGHT, WIDTH), "some data"}};
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(cgh_propagate(&cases[i].array, &space, &result, NULL, why), cases[i].words);

    write_scene("'size': [20, 14], 'encoding': 'phase', 'bits': 2", "'image': 'live'");
    uint8_t numbers[PIXELS] = {4};
    const cgh_array levels = LENT(numbers, "|u1", HEIGHT, WIDTH);
    rendered_with("live", levels);
    cgh_hologram hologram = {sizeof hologram, NULL, &levels, heard[CGH_ANSWER]};
    assert_refused(cgh_hologram_save(&hologram, "h.tif", NULL, why),
                   "found 4; expected levels of 2");
    const cgh_array wider = LENT(scratch(PIXELS, 8), "<i8", HEIGHT, WIDTH);
    hologram.levels = &wider;
    assert_refused(cgh_hologram_refocus(&hologram, NULL, NULL, &result, NULL, why), "dtype '|u1'");
    hologram.recipe = "{}";
    assert_refused(cgh_hologram_save(&hologram, "h.tif", NULL, why), "expected a recipe");
    hologram.recipe = NULL;
    assert_refused(cgh_hologram_save(&hologram, "h.tif", NULL, why), "no recipe");
    assert_refused(cgh_hologram_read(NULL, &result, NULL, why), "with a path");
    assert_false(exists("h.tif"));
}

typedef struct watcher {
    pthread_t thread;
    int calls, strangers;
} watcher;

static int watch(void *context, double fraction) {
    watcher *own = context;
    own->calls++;
    own->strangers += !pthread_equal(own->thread, pthread_self());
    return 0;
}

static void the_report_is_a_message_and_progress_can_keep_to_the_caller(void **state) {
    write_noise("image.npy", 512, 512, 0, 1);
    write_scene("", "'distance': '1mm'");
    cgh_scene *scene = loaded_scene();
    for (int is_rare = 0; is_rare < 2; is_rare++) {
        watcher own = {.thread = pthread_self()};
        cgh_options options = listening_options();
        options.threads = 4;
        options.progress = watch;
        options.context = &own;
        options.progress_interval = is_rare ? 1e6 : 1e-12;
        options.sends_report = is_rare;
        assert_ok(cgh_render(scene, "h.npy", &options, why));
        assert_true(own.strangers == 0 && (own.calls == 0) == is_rare);
        assert_true(is_rare ? json_number_in(heard[CGH_REPORT], "fft_count") == 2
                            : !*heard[CGH_REPORT]);
    }
    cgh_scene_destroy(scene);
}

RUN_SUITE(TEST(an_image_is_read_through_any_strides),
          TEST(points_and_tables_give_what_their_files_give),
          TEST(a_hologram_in_memory_saves_reads_and_refocuses_as_its_file_does),
          TEST(propagation_follows_the_model_and_has_its_adjoint),
          TEST(wrong_arrays_are_refused_and_leave_no_result),
          TEST(the_report_is_a_message_and_progress_can_keep_to_the_caller))
