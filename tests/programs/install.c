/* The .deb, unpacked outside the checkout, as its users meet it. */
#include "program.h"

static const char *const ENVIRONMENT =
    "export PATH=$PWD/root/usr/bin:/usr/bin:/bin lib=$(dirname $(find $PWD/root -name libcgh.so));";

static void unpack(void) {
    if (run("command -v dpkg-deb").status != 0)
        skip(); /* not Debian or Ubuntu */
    if (!exists("root"))
        expect_exit(
            0,
            "'%s' --config '%s/CPackConfig.cmake' -B package && dpkg-deb -x package/cgh_*.deb root",
            CPACK_COMMAND, BUILD_FOLDER);
}

static void the_main_job_runs_from_the_package(void **state) {
    unpack();
    assert_contains(expect_exit(0, "dpkg-deb -f package/cgh_*.deb Depends").output,
                    "libfftw3-single3");
    expect_exit(0,
                "%s cgh-gen root/usr/share/doc/cgh/scenes/modulator.json -o h.tif && "
                "cgh-reconstruct h.tif -o view.png && hifft-bench --size 64 --algorithms hifft",
                ENVIRONMENT);
    assert_int_equal(read_tiff("h.tif").width, 1920);
    assert_int_equal(read_png("view.png").height, 1080);
}

static void libraries_export_their_headers_and_nothing_else(void **state) {
    static const char *const names[] = {"hifft", "cgh"};
    unpack();
    for (int i = 0; i < COUNT(names); i++) {
        const char *library = format("$lib/lib%s.so", names[i]);
        assert_contains(
            expect_exit(0, "%s readelf -d %s | grep SONAME", ENVIRONMENT, library).output,
            format("[lib%s.so.1]", names[i]));
        const char *exported =
            expect_exit(0, "%s nm -D --defined-only --format=just-symbols %s | sort", ENVIRONMENT,
                        library)
                .output;
        assert_string_equal(
            exported,
            expect_exit(
                0, "grep -hv typedef '%s'/lib/%s/include/*.h | grep -oP '%s_\\w+(?=\\()' | sort -u",
                source_folder, names[i], names[i])
                .output);
    }
}

static void a_program_builds_with_pkg_config_and_with_cmake(void **state) {
    unpack();
    expect_exit(0,
                "%s cp -r root/usr/share/doc/cgh/docs/examples . && cc examples/frames.c -o frames "
                "$(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs cgh hifft) && "
                "'%s' -S examples -B built -DCMAKE_PREFIX_PATH=$PWD/root/usr && make -C built",
                ENVIRONMENT, CMAKE_COMMAND);
    assert_contains(expect_exit(0, "%s LD_LIBRARY_PATH=$lib ./frames", ENVIRONMENT).output,
                    "frame 2: 100% done");
    assert_contains(expect_exit(0, "built/frames").output, "frame 2: 100% done");
}

static const char *completions(const char *before, const char *word) {
    return expect_exit(0,
                       "%s bash -c '. root/usr/share/bash-completion/completions/cgh-gen; "
                       "_cgh_complete cgh-gen \"%s\" %s; echo ${COMPREPLY[@]}'",
                       ENVIRONMENT, word, before)
        .output;
}

static void man_pages_and_completions_know_the_flags(void **state) {
    unpack();
    assert_contains(read_bytes("root/usr/share/man/man1/cgh-gen.1", NULL), "skip\\-existing");
    assert_contains(read_bytes("root/usr/share/man/man1/cgh-reconstruct.1", NULL), "aperture");
    assert_string_equal(completions("cgh-gen", "--sk"), "--skip-existing\n");
    assert_string_equal(completions("--device", ""), "auto cpu gpu hybrid\n");
}

RUN_SUITE(TEST(the_main_job_runs_from_the_package),
          TEST(libraries_export_their_headers_and_nothing_else),
          TEST(a_program_builds_with_pkg_config_and_with_cmake),
          TEST(man_pages_and_completions_know_the_flags))
