#include "scenes.h"

#include "render/render.h"

char warnings[4096];
cgh_schedule test_schedule;

char *with_double_quotes(const char *text) {
    char *copy = format("%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

static json_t *changed(const char *members, const char *changes) {
    json_t *object = json_loads(with_double_quotes(format("{%s}", members)), 0, NULL);
    json_t *update = json_loads(with_double_quotes(format("{%s}", changes)), 0, NULL);
    if (json_object_update_new(object, update) != 0)
        fail_msg("bad JSON in a test: %s", changes);
    return object;
}

void write_scene(const char *changes, const char *layer_changes) {
    json_t *scene = changed(
        "'size': 512, 'pitch': '8um', 'wavelength': '532nm', 'encoding': 'complex'", changes);
    json_t *layer = changed("'image': 'image.npy', 'distance': 0, 'fit': 'native', "
                            "'values': 'amplitude', 'phase': 'zero'",
                            layer_changes);
    json_t *layers = json_pack("{s[o]}", "layers", layer);
    json_object_update_missing(scene, layers);
    assert_int_equal(json_dump_file(scene, "scene.json", JSON_INDENT(1)), 0);
    json_decref(layers);
    json_decref(scene);
}

static void keep_warning(void *context, cgh_message_kind kind, const char *text) {
    (void)context;
    const size_t used = strlen(warnings);
    if (kind == CGH_WARNING)
        snprintf(warnings + used, sizeof warnings - used, "%s\n", text);
}

#define THREE_LAYERS                                                                          \
    "'layers': [{'image': 'image.npy', 'distance': '2mm', 'fit': 'stretch'}, "                \
    "{'image': 'image.npy', 'distance': '-1mm', 'width': '0.2mm', 'center': [0, '0.05mm']}, " \
    "{'image': 'image.npy', 'distance': '3mm', 'width': '0.3mm'}], "
#define RGB "'wavelength': ['638nm', '520nm', '450nm'], "

const varied_scene varied_scenes[VARIED_SCENES] = {
    {THREE_LAYERS "'encoding': 'complex', 'points': {'position': [0, 0, '5mm']}", "npy"},
    {THREE_LAYERS "'encoding': 'phase', 'slm': {'flip': 'y'}", "tif"},
    {THREE_LAYERS "'encoding': 'amplitude', 'off_axis': {'angle': [0.5, 0]}", "png"},
    {THREE_LAYERS "'encoding': 'binary', 'dither': 'error-diffusion', 'precision': 'double'",
     "npy"},
    {THREE_LAYERS RGB "'encoding': 'double-phase'", "tif"},
    {THREE_LAYERS "'encoding': 'complex', 'occlusion': 'silhouette'", "npy"},
    {RGB "'encoding': 'phase', 'rgbd': {'image': 'image.npy', 'depth': 'image.npy', 'near': '1mm', "
         "'far': '2mm', 'layers': 3, 'depth_values': 'depth'}",
     "npy"}};

void write_varied_scene(int index, int64_t width, int64_t height) {
    write_noise("image.npy", 9, 7, 0.1, 1);
    write_scene(format("'size': [%d, %d], %s", (int)width, (int)height, varied_scenes[index].keys),
                "");
}

static array read_any(const char *path) {
    return strstr(path, ".npy")   ? read_npy(path)
           : strstr(path, ".png") ? read_png(path)
                                  : read_tiff(path);
}

void assert_same_hologram(const char *path, const char *expected_path) {
    const array found = read_any(path), expected = read_any(expected_path);
    const int64_t count = expected.width * expected.height * expected.pages;
    assert_int_equal(found.width * found.height * found.pages, count);
    int64_t different = 0;
    for (int64_t i = 0; i < count; i++)
        different += found.values[i] != expected.values[i];
    /* Rounding moves a few values across the edge of a level. */
    if (different > 2 + count / 500)
        assert_between(relative_error(found.values, expected.values, count), 0, 2e-6);
}

cgh_options test_options(void) {
    *warnings = '\0';
    return (cgh_options){.struct_size = sizeof(cgh_options),
                         .device = test_device == HIFFT_GPU      ? CGH_GPU
                                   : test_device == HIFFT_HYBRID ? CGH_HYBRID
                                                                 : CGH_CPU,
                         .schedule = test_schedule,
                         .threads = 3,
                         .report_path = "report.json",
                         .message = keep_warning};
}

cgh_status try_render(const char *output, cgh_error *error) {
    cgh_scene *scene;
    cgh_status status = cgh_scene_load("scene.json", NULL, 0, &scene, error);
    const cgh_options options = test_options();
    if (status == CGH_OK)
        status = cgh_render(scene, output, &options, error);
    cgh_scene_destroy(scene);
    return status;
}

void render_to(const char *output) {
    cgh_error error;
    if (try_render(output, &error) != CGH_OK)
        fail_msg("%s", error.message);
}

array render(void) {
    render_to("hologram.npy");
    return read_npy("hologram.npy");
}

array render_changed(void (*change)(cgh_job *job)) {
    cgh_scene *scene;
    cgh_rendering rendering;
    cgh_error error;
    const cgh_options options = test_options();
    if (cgh_scene_load("scene.json", NULL, 0, &scene, &error) ||
        cgh_rendering_begin(&rendering, scene, (cgh_target){.path = "hologram.npy"}, &options,
                            &error)) {
        fail_msg("%s", error.message);
        abort();
    }
    change(&rendering.job);
    if (cgh_rendering_run(&rendering))
        fail_msg("%s", error.message);
    cgh_rendering_end(&rendering);
    cgh_scene_destroy(scene);
    return read_npy("hologram.npy");
}

static void spill(cgh_job *job) {
    job->plan.setting.choice.spills = true;
}

array render_spilled(void) {
    return render_changed(spill);
}

const char *refusal(void) {
    cgh_error error;
    assert_int_equal(try_render("refused.tif", &error), CGH_INVALID);
    assert_int_equal(count_files("refused*"), 0);
    return format("%s", error.message);
}

void refocus_to(const char *hologram, cgh_view view, const char *output) {
    view.struct_size = sizeof view;
    const cgh_options options = test_options();
    cgh_error error;
    if (cgh_reconstruct(hologram, &view, output, &options, &error) != CGH_OK)
        fail_msg("%s", error.message);
}

array refocus_at(const char *hologram, cgh_view view, double distance) {
    view.distances = &distance;
    view.distance_count = 1;
    refocus_to(hologram, view, "view.npy");
    return read_npy("view.npy");
}

void write_point(int64_t width, int64_t height, int64_t row, int64_t column) {
    const array image = new_array(width, height);
    *at(image, row, column) = 1;
    write_image("image.npy", image);
}

int64_t brightest(array values) {
    int64_t best = 0;
    for (int64_t i = 0; i < values.width * values.height; i++)
        if (power(values.values[i]) > power(values.values[best]))
            best = i;
    return best;
}

double total_power(array values) {
    double total = 0;
    for (int64_t i = 0; i < values.width * values.height; i++)
        total += power(values.values[i]);
    return total;
}

double correlation(array a, array b) {
    const int64_t count = a.width * a.height;
    assert_int_equal(b.width * b.height, count);
    double sum_a = 0, sum_b = 0, sum_ab = 0;
    for (int64_t i = 0; i < count; i++) {
        sum_a += creal(a.values[i]);
        sum_b += creal(b.values[i]);
        sum_ab += creal(a.values[i]) * creal(b.values[i]);
    }
    const double n = (double)count;
    return (sum_ab - sum_a * sum_b / n) /
           sqrt((total_power(a) - sum_a * sum_a / n) * (total_power(b) - sum_b * sum_b / n));
}
