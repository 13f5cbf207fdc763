/* Passes make the tables that the host would, from images in the caller's memory. */
#include "sources/layer_passes.h"

#include "lent.h"

enum { WIDTH = 40, HEIGHT = 150, PIXELS = WIDTH * HEIGHT, MOST_BYTES = 1 << 20 };

typedef struct bench {
    cgh_runtime runtime;
    cgh_caller caller;
    void *on_gpu[3]; /* two images, and the passes' room */
} bench;

static void open_bench(bench *own) {
    const hifft_options options = {sizeof options, .device = test_device};
    *own = (bench){.runtime = {&own->caller, .has_gpu = test_device == HIFFT_GPU},
                   .caller.error = &last_error};
    assert_int_equal(hifft_engine_create(&options, &own->runtime.engine, NULL), HIFFT_OK);
    for (int i = 0; own->runtime.has_gpu && i < COUNT(own->on_gpu); i++)
        assert_int_equal(hifft_upload(own->runtime.engine, NULL, MOST_BYTES, &own->on_gpu[i], NULL),
                         HIFFT_OK);
}

static void close_bench(bench *own) {
    for (int i = 0; i < COUNT(own->on_gpu); i++)
        hifft_release(own->runtime.engine, own->on_gpu[i], MOST_BYTES);
    hifft_engine_destroy(own->runtime.engine);
}

/* Upside down, with its channels first or last. A band of rows is zero, and the rest grow. */
static cgh_array some_image(int type, int channels, bool channels_first) {
    const int64_t bytes = 1 << type;
    char *data = scratch(MOST_BYTES, 1);
    cgh_array image = LENT(data, ((const char *[]){"|u1", "<u2", "<f4"})[type], 1, 1, 1);
    const int64_t shape[] = {HEIGHT, WIDTH, channels}, gap = channels_first ? 1 : channels,
                  strides[] = {-WIDTH * gap * bytes, gap * bytes,
                               channels_first ? PIXELS * bytes : bytes};
    image.data = data - (HEIGHT - 1) * strides[0];
    for (int axis = 0; axis < 3; axis++) {
        image.shape[(axis + channels_first) % 3] = shape[axis];
        image.strides[(axis + channels_first) % 3] = strides[axis];
    }
    for (int i = 0; i < PIXELS * channels; i++) {
        const int row = i / WIDTH % HEIGHT;
        void *place = (char *)image.data + row * strides[0] + i % WIDTH * strides[1] +
                      i / PIXELS * strides[2];
        const double value = row > 30 && row < 120 ? 0 : (row + 50 * random_fraction()) / 200;
        if (type == 0)
            *(uint8_t *)place = (uint8_t)(255 * value);
        else if (type == 1)
            *(uint16_t *)place = (uint16_t)(65535 * value);
        else
            *(float *)place = (float)value;
    }
    return image;
}

static cgh_array moved_to_gpu(const bench *own, int index, cgh_array image) {
    const int64_t below = -(HEIGHT - 1) * image.strides[image.strides[0] > 0];
    assert_int_equal(hifft_update(own->runtime.engine, (char *)image.data - below, MOST_BYTES,
                                  own->on_gpu[index], NULL),
                     HIFFT_OK);
    image.data = (char *)own->on_gpu[index] + below;
    image.on_gpu = true;
    return image;
}

typedef struct loaded {
    cgh_scene *scene;
    cgh_layer_image image;
    bool is_done[CGH_LAYER_FILES];
} loaded;

static void survey(loaded *made, cgh_array picture, cgh_array depth) {
    int failed;
    *made = (loaded){.scene = loaded_scene()};
    assert_ok(cgh_scene_bind_array(made->scene, "picture", &picture, &last_error));
    if (cgh_scene_depth(made->scene))
        assert_ok(cgh_scene_bind_array(made->scene, "depth", &depth, &last_error));
    assert_ok(
        cgh_layer_survey(made->scene, made->scene->layers, &made->image, &failed, &last_error));
    assert_ok(cgh_layer_allocate(&made->image, NULL, &last_error));
}

static void load_on_host(loaded *made) {
    for (int which = 0; which < CGH_LAYER_FILES; which++)
        if (made->image.rasters[which].width)
            assert_ok(cgh_layer_load(&made->image, which, 1, &last_error));
}

/* The tables begin as NaN, and end up on the host. */
static void load_by_passes(loaded *made, const bench *own) {
    cgh_layer_image *image = &made->image;
    const int64_t first = image->layout.index_bytes, bytes = image->table_bytes;
    void *tables = image->tables;
    memset(image->tables + first, 0xFF, (size_t)(bytes - first));
    if (own->runtime.has_gpu)
        assert_int_equal(hifft_upload(own->runtime.engine, image->tables, bytes, &tables, NULL),
                         HIFFT_OK);
    for (int which = 0; which < CGH_LAYER_FILES; which++)
        if (image->rasters[which].width)
            assert_ok(cgh_load_by_passes(image, which, tables, own->on_gpu[2], &own->runtime,
                                         &made->is_done[which]));
    if (!own->runtime.has_gpu)
        return;
    assert_int_equal(
        hifft_copy_across(image->tables + first, (char *)tables + first, bytes - first, NULL, NULL),
        HIFFT_OK);
    hifft_release(own->runtime.engine, tables, bytes);
}

static void forget(loaded *made) {
    cgh_layer_free(&made->image);
    cgh_scene_destroy(made->scene);
}

static void compare(const loaded *by_passes, const loaded *on_host, double tolerance) {
    const cgh_layer_image *found = &by_passes->image, *wanted = &on_host->image;
    const cgh_sample real = cgh_real_sample(wanted->scene);
    const int64_t first = wanted->layout.index_bytes;
    assert_memory_equal(found->tables, wanted->tables, (size_t)first);
    for (int64_t i = 0; i < (wanted->table_bytes - first) / cgh_sample_bytes(real); i++)
        assert_near(cgh_sample_at(real, found->tables + first, i),
                    cgh_sample_at(real, wanted->tables + first, i), tolerance);
    assert_int_equal(found->run_count, wanted->run_count);
    assert_memory_equal(found->runs, wanted->runs, sizeof found->runs);
    assert_int_equal(found->farthest_plane, wanted->farthest_plane);
    assert_memory_equal(found->plane_rows, wanted->plane_rows,
                        (size_t)wanted->layer->depth.planes * sizeof(cgh_span));
    assert_memory_equal(found->layer->depth.range, wanted->layer->depth.range, sizeof(double[2]));
    const char *doubt = found->doubts[CGH_PLANE_MAP], *expected = wanted->doubts[CGH_PLANE_MAP];
    assert_string_equal(doubt ? doubt : "", expected ? expected : "");
}

#define ONE_OF(...) \
    ((const char *[]){__VA_ARGS__})[random_below(COUNT(((const char *[]){__VA_ARGS__})))]

static void write_some_scene(bool has_depth) {
    const char
        *picture =
            format("'image': 'picture', 'gain': 0.7, 'values': '%s'%s",
                   ONE_OF("srgb", "intensity", "amplitude"), ONE_OF("", "", ", 'white': 300")),
        *depth = format(
            "'depth': 'depth', 'near': '2mm', 'far': '5mm', 'layers': 13, 'depth_values': '%s'%s",
            ONE_OF("depth", "inverted", "disparity"),
            ONE_OF("", ", 'invalid': 0", ", 'depth_range': [0.3, 200]"));
    write_scene(
        format("'size': %s, 'wavelength': %s, 'precision': '%s', 'occlusion': '%s'%s",
               ONE_OF("[40, 150]", "[100, 400]"), ONE_OF("5e-7", "[6e-7, 5e-7, 4e-7]"),
               ONE_OF("single", "double"), ONE_OF("none", "silhouette"),
               has_depth ? format(", 'layers': null, 'rgbd': {%s, %s}", picture, depth) : ""),
        picture);
}

static void the_tables_are_those_of_the_host(void **state) {
    bench own;
    open_bench(&own);
    int doubts = 0, gaps = 0;
    for (int trial = 0; trial < 120; trial++) {
        const int type = trial % 3, channels = random_below(2) ? 1 : 3, depth_type = trial / 3 % 3;
        write_some_scene(random_below(3));
        cgh_array picture = some_image(type, channels, channels == 3 && random_below(2)),
                  depth = some_image(depth_type, 1, false);
        if (depth_type == 2)
            memcpy(depth.data, (float[]){NAN, INFINITY, random_below(2) ? 1e30F : -0.0F},
                   sizeof(float[3]));
        loaded wanted, found;
        survey(&wanted, picture, depth);
        load_on_host(&wanted);
        const bool is_exact = type < 2 && channels <= wanted.scene->colours;
        assert_int_equal(cgh_passes_can_load(&wanted.image, CGH_PICTURE), is_exact);
        if (own.runtime.has_gpu && random_below(2))
            survey(&found, moved_to_gpu(&own, 0, picture), moved_to_gpu(&own, 1, depth));
        else
            survey(&found, picture, depth);
        load_by_passes(&found, &own);
        assert_true(found.is_done[CGH_PICTURE]);
        assert_int_equal(found.is_done[CGH_PLANE_MAP], cgh_scene_depth(found.scene) != NULL);
        /* A `white` of 300 takes 16 bits to amplitudes of some hundreds. */
        const double most = type == 1 && wanted.image.layer->white != 0 ? 700 : 1;
        compare(&found, &wanted,
                is_exact ? 0 : most * (found.scene->precision == HIFFT_DOUBLE ? 1e-14 : 5e-7));
        doubts += found.image.doubts[CGH_PLANE_MAP] != NULL;
        gaps += found.image.run_count > 1;
        forget(&wanted);
        forget(&found);
    }
    assert_true(doubts > 0 && gaps > 0);
    close_bench(&own);
}

static void numbers_that_are_not_light_are_left_to_the_host(void **state) {
    bench own;
    open_bench(&own);
    write_some_scene(false);
    for (int i = 0; i < 3; i++) {
        const cgh_array picture = some_image(2, 3, false);
        ((float *)picture.data)[5] = (float[]){-0.1F, NAN, 1e30F}[i];
        loaded found;
        survey(&found, picture, picture);
        load_by_passes(&found, &own);
        assert_false(found.is_done[CGH_PICTURE]);
        forget(&found);
    }
    close_bench(&own);
}

static void a_sparse_view_on_the_host_is_left_to_it(void **state) {
    write_some_scene(false);
    for (int64_t step = 4; step <= 5; step++) {
        cgh_array picture = LENT(scratch(PIXELS, (size_t)step), "|u1", HEIGHT, WIDTH);
        picture.strides[0] = WIDTH * step;
        picture.strides[1] = step;
        loaded found;
        survey(&found, picture, picture);
        assert_int_equal(cgh_passes_can_load(&found.image, CGH_PICTURE), step == 4);
        forget(&found);
    }
}

RUN_SUITE(TEST(a_sparse_view_on_the_host_is_left_to_it), TEST(the_tables_are_those_of_the_host),
          TEST(numbers_that_are_not_light_are_left_to_the_host))
