/* Memory limits are kept, and change no result. */
#include <unistd.h>

#include "program.h"

static void write_deep_scene(void) {
    write_point(1, 1, 0, 0);
    const char *layer = "{'image': 'image.npy', 'distance': '5mm', 'fit': 'stretch'}";
    write_scene(format("'size': [2400, 2000], 'encoding': 'phase', 'layers': [%s, %s, %s, %s, %s]",
                       layer, layer, layer, layer, layer),
                "");
}

static double bytes_needed(const char *command, const char *flag) {
    const char *message = expect_exit(1, "%s %s 1M", command, flag).errors;
    assert_contains(message, "does not fit: it needs ");
    return strtod(strchr(message, '(') + 1, NULL);
}

/* Runs in exactly the memory that a refusal names. */
static void run_in_least(const char *command, const char *flag, const char *peak) {
    const double needed = bytes_needed(command, flag);
    expect_exit(0, "%s %s %.0f --report r.json", command, flag, needed);
    assert_between(report_number("r.json", peak), 1, needed);
}

static void assert_same_levels(const char *path, array expected) {
    const array found = read_tiff(path);
    int64_t different = 0;
    for (int64_t i = 0; i < expected.width * expected.height; i++)
        different += found.values[i] != expected.values[i];
    /* Rounding moves a few values across the edge of a level. */
    assert_in_range(different, 0, expected.width * expected.height / 2000);
}

static void the_least_memory_named_is_enough_and_is_kept(void **state) {
    write_deep_scene();
    const char *command = format("cgh-gen scene.json --threads 4 --device %s -o", test_device_name);
    expect_exit(0, "%s roomy.tif --report r.json", command);
    assert_between(report_number("r.json", "peak_host_bytes"), 1,
                   report_number("r.json", "plan.host_bytes"));
    assert_between(report_number("r.json", "peak_gpu_bytes"), 0,
                   report_number("r.json", "plan.gpu_bytes"));
    const array expected = read_tiff("roomy.tif");
    run_in_least(format("%s tight.tif", command), "--memory", "peak_host_bytes");
    assert_same_levels("tight.tif", expected);
    run_in_least(format("%s tight.tif --schedule stepwise", command), "--memory",
                 "peak_host_bytes");
    assert_same_levels("tight.tif", expected);
    run_in_least(format("cgh-reconstruct roomy.tif -o v.png --device %s", test_device_name),
                 "--memory", "peak_host_bytes");
    if (test_device == HIFFT_CPU)
        return;
    run_in_least(format("%s tight.tif", command), "--gpu-memory", "peak_gpu_bytes");
    assert_same_levels("tight.tif", expected);
}

static void large_images_do_not_linger_in_memory(void **state) {
    enum { SIDE = 2200 };
    uint32_t *pixels = scratch((int64_t)SIDE * SIDE, sizeof *pixels);
    memset(pixels, 1, sizeof *pixels * SIDE * SIDE);
    write_npy("image.npy", "{'descr': '<u4', 'fortran_order': False, 'shape': (2200, 2200), }",
              pixels, sizeof *pixels * SIDE * SIDE);
    const char *layer =
        "{'image': 'image.npy', 'distance': 0, 'width': '2mm', 'values': 'intensity'}";
    write_scene(format("'size': 3000, 'encoding': 'phase', 'layers': [%s, %s, %s, %s, %s, %s]",
                       layer, layer, layer, layer, layer, layer),
                "");
    expect_exit(0, "cgh-gen scene.json -o h.tif --threads 3 --device %s --report r.json",
                test_device_name);
    assert_between(report_number("r.json", "peak_host_bytes"), 1,
                   report_number("r.json", "plan.host_bytes"));
}

static void an_image_as_large_as_the_hologram_is_read_in_bands(void **state) {
    write_point(1, 1, 0, 0);
    write_scene("'size': [4096, 3072], 'encoding': 'phase', 'bits': 16",
                "'fit': 'stretch', 'phase': 'random'");
    render_to("large.png");
    write_scene("'size': [4096, 3072], 'encoding': 'phase', 'off_axis': {'bandwidth': [0.05, 1]}",
                "'image': 'large.png', 'phase': {'image': 'large.png'}, 'distance': '1mm'");
    const char *command = format("cgh-gen scene.json --threads 2 --device %s -o", test_device_name);
    expect_exit(0, "%s roomy.tif --report r.json", command);
    const double roomy = report_number("r.json", "plan.host_bytes");
    run_in_least(format("%s tight.tif", command), "--memory", "peak_host_bytes");
    assert_between(report_number("r.json", "plan.host_bytes"), 1, roomy - 90e6);
    assert_same_levels("tight.tif", read_tiff("roomy.tif"));
}

static void a_file_in_memory_is_the_same_mapped_or_written(void **state) {
    if (ON_WINDOWS)
        skip(); /* it has no such files */
    write_point(1, 1, 0, 0);
    write_scene("'size': [4000, 2500], 'encoding': 'phase', 'bits': 16",
                "'fit': 'stretch', 'phase': 'random'");
    const char *path = format("/dev/shm/cgh-test-%d.tif", (int)getpid());
    const char *command = format("cgh-gen scene.json --device %s -o", test_device_name);
    expect_exit(0, "%s %s --report r.json && mv %s mapped.tif", command, path, path);
    assert_contains(read_bytes("r.json", NULL), "\"maps_output\": true");
    expect_exit(0, "%s written.tif", command);
    assert_same_levels("mapped.tif", read_tiff("written.tif"));
}

static void a_job_beyond_the_machine_is_refused_before_any_file(void **state) {
    write_deep_scene();
    const outcome result = expect_exit(
        1, "cgh-gen scene.json --set size=4000000 -o huge.tif --device %s", test_device_name);
    assert_contains(result.errors, " bytes)");
    assert_int_equal(count_files("huge*"), 0);
}

RUN_SUITE(TEST(the_least_memory_named_is_enough_and_is_kept),
          TEST(large_images_do_not_linger_in_memory),
          TEST(an_image_as_large_as_the_hologram_is_read_in_bands),
          TEST(a_file_in_memory_is_the_same_mapped_or_written),
          TEST(a_job_beyond_the_machine_is_refused_before_any_file))
