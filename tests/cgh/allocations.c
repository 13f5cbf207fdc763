/* Each of our allocations fails in turn. The linker sends them through the functions here. */
#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "lent.h"
#include "program.h"
#include "solids.h"

static atomic_long countdown = -1;

static bool fails(void) {
    const bool is_turn = countdown >= 0 && countdown-- == 0;
    errno = is_turn ? ENOMEM : errno;
    return is_turn;
}

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names
#define WRAP(type, name, failure, parameters, arguments)    \
    type __real_##name parameters;                          \
    type __wrap_##name parameters;                          \
    type __wrap_##name parameters {                         \
        return fails() ? failure : __real_##name arguments; \
    }
WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *memory, size_t size), (memory, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(char *, strndup, NULL, (const char *text, size_t size), (text, size))
WRAP(FILE *, fdopen, NULL, (int descriptor, const char *mode), (descriptor, mode))
WRAP(void *, mmap, MAP_FAILED,
     (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset))
WRAP(int, vasprintf, -1, (char **text, const char *pattern, va_list arguments),
     (text, pattern, arguments))
/* FFTW aborts if it gets no memory, and on Arm it would ask malloc. */
#define SPARE(name)                                \
    void *__wrap_##name(size_t size);              \
    void *__wrap_##name(size_t size) {             \
        return aligned_alloc(64, (size | 63) + 1); \
    }
SPARE(fftw_kernel_malloc)
SPARE(fftwf_kernel_malloc)
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

typedef cgh_status job_fn(const cgh_options *options, cgh_error *error);

/* A job may recover, but then its output has to be right. */
static void fail_each_allocation(job_fn *job, const char *output) {
    cgh_options options = test_options();
    options.threads = 1;
    cgh_error error;
    assert_int_equal(job(&options, &error), CGH_OK);
    expect_exit(0, "cp %s expected", output);
    const int files = count_files("*") + count_files("*/*");
    long refusals = 0;
    for (long turn = 0;; turn++) {
        write_text(output, "earlier");
        *error.message = '\0';
        countdown = turn;
        const cgh_status status = job(&options, &error);
        const bool none_failed = countdown >= 0;
        countdown = -1;
        const bool is_untouched = strcmp(read_bytes(output, NULL), "earlier") == 0;
        if (!same_bytes(output, "expected") && (status == CGH_OK || !is_untouched))
            fail_msg("allocation %ld: status %d and a wrong output", turn, status);
        assert_true(status == CGH_OK || *error.message);
        assert_int_equal(count_files("*") + count_files("*/*"), files);
        refusals += status != CGH_OK;
        if (none_failed)
            break;
    }
    assert_in_range(refusals, 40, 100000);
}

static void write_rich_scene(void) {
    write_noise("image.npy", 6, 4, 0, 1);
    write_text("lut.txt", "0\n100\n200\n");
    write_text("points.csv", "0,0,1mm\n");
    write_noise("correction.npy", 12, 8, 0, 6);
    write_scene("'size': [12, 8], 'encoding': 'double-phase', 'points': 'points.csv', "
                "'description': 'all', "
                "'slm': {'lut': 'lut.txt', 'correction': 'correction.npy', 'flip': 'y'}, "
                "'rgbd': {'image': 'picture.png', 'depth': 'image.npy', 'near': 0, 'far': '1mm', "
                "'depth_values': 'depth', 'layers': 2}",
                "'phase': {'image': 'image.npy'}");
    expect_exit(0, "cgh-gen scene.json -o picture.png --set rgbd=null");
}

static const char *output_name;

static cgh_status load_and_render(const cgh_options *options, cgh_error *error) {
    cgh_scene *scene;
    cgh_status status = cgh_scene_load("scene.json", (const char *[]){"seed=1"}, 1, &scene, error);
    /* jansson's parser does not survive a failed allocation, so only its other calls get one. */
    json_set_alloc_funcs(__wrap_malloc, free);
    if (status == CGH_OK)
        status = cgh_render(scene, output_name, options, error);
    json_set_alloc_funcs(__real_malloc, free);
    cgh_scene_destroy(scene);
    return status;
}

static void rendering_survives_any_failed_allocation(void **state) {
    static const char *const outputs[] = {"h.png", "h.tif", "h.npy"};
    write_rich_scene();
    for (int i = 0; i < COUNT(outputs); i++)
        fail_each_allocation(load_and_render, output_name = outputs[i]);
    write_scene("'size': [12, 8], 'encoding': 'phase', 'bits': 2, 'relief': {'index': 1.5}", "");
    fail_each_allocation(load_and_render, output_name = "h.oas");
}

static void a_model_survives_any_failed_allocation(void **state) {
    write_text("cloud.csv", "0,0,0\n1,0,1\n0,1,2\n");
    write_model("'size': 16", "'file': 'cloud.csv', 'layers': 2");
    fail_each_allocation(load_and_render, output_name = "h.tif");
    need_meshes();
    write_model("'size': 16",
                format("'file': '%s/scenes/lighthouse.obj', 'layers': 1", source_folder));
    fail_each_allocation(load_and_render, output_name);
}

static void optimising_survives_any_failed_allocation(void **state) {
    write_noise("image.npy", 6, 4, 0, 1);
    write_scene(
        "'size': 8, 'encoding': 'phase', 'optimize': {'method': 'gradient', 'iterations': 2}",
        "'distance': '1mm'");
    fail_each_allocation(load_and_render, output_name = "h.tif");
    write_scene(
        "'size': 8, 'encoding': 'binary', 'layers': null, 'points': {'position': [0, 0, 1]}, "
        "'optimize': {'method': 'binary-search', 'iterations': 2}",
        "");
    fail_each_allocation(load_and_render, output_name);
}

static cgh_status refocus(const cgh_options *options, cgh_error *error) {
    const cgh_view view = {.struct_size = sizeof view,
                           .distances = &(double){0},
                           .distance_count = 1,
                           .compare = "picture.png"};
    return cgh_reconstruct("h.tif", &view, "view.png", options, error);
}

static cgh_status view_by_eye(const cgh_options *options, cgh_error *error) {
    const cgh_view view = {.struct_size = sizeof view,
                           .region = {0, 0, 1, 1},
                           .eyes = (double[]){0, 0, 0.02},
                           .eye_count = 1,
                           .pupil = 1e-3};
    return cgh_reconstruct("h.tif", &view, "view.npy", options, error);
}

static void refocusing_survives_any_failed_allocation(void **state) {
    write_rich_scene();
    render_to("h.tif");
    fail_each_allocation(refocus, "view.png");
    fail_each_allocation(view_by_eye, "view.npy");
}

static cgh_status view_far_field(const cgh_options *options, cgh_error *error) {
    return cgh_reconstruct("h.tif", NULL, "view.npy", options, error);
}

static void the_far_field_survives_any_failed_allocation(void **state) {
    static const char bench[] =
        "'size': [12, 8], 'layers': null, 'encoding': 'phase', 'beam': {'image': 'image.npy'}, "
        "'patterns': [{'vortex': 1}], 'slm': {'zernike': {'radius': 1, 'ansi': {'4': 1}}}";
    write_noise("image.npy", 6, 4, 0, 1);
    write_text("spots.csv", "1cm,2cm\n");
    write_scene(format("%s, 'far_field': {'distance': 1, 'image': 'image.npy'}", bench), "");
    fail_each_allocation(load_and_render, output_name = "h.tif");
    write_scene(format("%s, 'far_field': {'distance': 1, 'spots': 'spots.csv'}, 'optimize': "
                       "{'method': 'weighted-gs', 'iterations': 2}",
                       bench),
                "");
    fail_each_allocation(load_and_render, output_name);
    render_to("h.tif");
    fail_each_allocation(view_far_field, "view.npy");
}

static void keep_answer(void *context, cgh_message_kind kind, const char *text) {
    if (kind == CGH_ANSWER)
        snprintf(context, 1 << 12, "%s", text);
}

static cgh_status close_the_loop(const cgh_options *given, cgh_error *error) {
    static char recipe[1 << 12];
    static uint8_t seen[4 * 6] = {9, 200, 30};
    const cgh_array measured = LENT(seen, "|i1", 4, 6);
    const cgh_options options = {sizeof options, given->device, .threads = 1,
                                 .message = keep_answer, .context = recipe};
    cgh_scene *scene;
    cgh_optimizer *optimizer = NULL;
    cgh_array levels = NO_ARRAY, views = NO_ARRAY;
    const cgh_hologram hologram = {sizeof hologram, NULL, &levels, recipe};
    cgh_status status = cgh_scene_load("scene.json", NULL, 0, &scene, error);
    if (status == CGH_OK)
        status = cgh_optimizer_create(scene, &optimizer, error);
    for (int round = 0; status == CGH_OK && round < 2; round++) {
        status = cgh_optimizer_run(optimizer, 0, &levels, &options, error);
        if (status == CGH_OK)
            status = cgh_optimizer_feed_back(optimizer, &measured, 1, error);
    }
    if (status == CGH_OK)
        status = cgh_hologram_refocus(&hologram, NULL, NULL, &views, NULL, error);
    if (status == CGH_OK)
        status = cgh_hologram_save(&hologram, "h.tif", NULL, error);
    cgh_array_free(&views);
    cgh_array_free(&levels);
    cgh_optimizer_destroy(optimizer);
    cgh_scene_destroy(scene);
    return status;
}

static void work_in_memory_survives_any_failed_allocation(void **state) {
    write_noise("image.npy", 6, 4, 0, 1);
    write_scene(
        "'size': 8, 'encoding': 'phase', 'optimize': {'method': 'gradient', 'iterations': 1}",
        "'distance': '1mm'");
    fail_each_allocation(close_the_loop, "h.tif");
}

static cgh_status render_batch(const cgh_options *options, cgh_error *error) {
    const cgh_batch batch = {.struct_size = sizeof batch,
                             .inputs = (const char *[]){"scene.json", NULL},
                             .folder = "out",
                             .skip_existing = 1};
    return cgh_render_batch(&batch, options, error);
}

static void a_batch_survives_any_failed_allocation(void **state) {
    write_scene("'size': 8", "");
    fail_each_allocation(render_batch, "out/scene.tif");
}

RUN_SUITE(TEST(the_far_field_survives_any_failed_allocation),
          TEST(a_model_survives_any_failed_allocation),
          TEST(optimising_survives_any_failed_allocation),
          TEST(rendering_survives_any_failed_allocation),
          TEST(refocusing_survives_any_failed_allocation),
          TEST(work_in_memory_survives_any_failed_allocation),
          TEST(a_batch_survives_any_failed_allocation))
