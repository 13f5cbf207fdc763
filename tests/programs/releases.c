/* What an earlier release saved is still read, and still reproduced. */
#include "program.h"

static void check_version_1(const char *name, const char *extension, const char *rendering) {
    const char *saved = format("%s/tests/version-1/%s", source_folder, name);
    expect_exit(0, "cgh-reconstruct '%s.%s' -o view.npy --device %s", saved, extension,
                test_device_name);
    const array view = read_npy("view.npy"), expected_view = read_npy(format("%s-view.npy", saved));
    assert_int_equal(view.pages, expected_view.pages);
    assert_between(
        relative_error(view.values, expected_view.values, view.width * view.height * view.pages), 0,
        1e-5);

    expect_exit(0, "cgh-gen '%s.json' -o new.tif --device %s", saved, test_device_name);
    const array found = read_tiff("new.tif"),
                expected = read_tiff(format("%s%s.tif", saved, rendering));
    const int64_t count = expected.width * expected.height * expected.pages;
    assert_int_equal(found.width * found.height * found.pages, count);
    int64_t different = 0;
    for (int64_t i = 0; i < count; i++)
        different += found.values[i] != expected.values[i];
    /* Another processor's rounding moves a few values across the edge of a level. */
    assert_in_range(different, 0, count / 200);
}

static void version_1_is_read_and_reproduced(void **state) {
    check_version_1("layers", "tif", "");
    check_version_1("layers", "bmp", "");
    check_version_1("modulator", "tif", "-corrected");
    check_version_1("modulator", "png", "-corrected");
}

RUN_SUITE(TEST(version_1_is_read_and_reproduced))
