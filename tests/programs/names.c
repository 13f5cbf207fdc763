/* Names and paths that systems differ on, and files that others hold. */
#include "os/file.h"
#include "os/path.h"
#include "program.h"

/* Greek, Japanese, Arabic and a sign beyond 16 bits share no code page. */
#define NAME "\u03BB \u30DB\u30ED \u0636\u0648\u0621 \U0001F52C"

static void write_small_scene(void) {
    write_point(4, 4, 1, 2);
    write_scene("'size': 64, 'encoding': 'phase'", "'fit': 'contain', 'distance': '5mm'");
    expect_exit(0, "cgh-gen scene.json -o plain.tif");
}

static void check_programs_in(const char *folder) {
    write_small_scene();
    expect_exit(0, "mkdir -p '%s' && cp scene.json image.npy '%s'", folder, folder);
    const char *made = format("%s/new/" NAME "/", folder), *output = format("%sscene.tif", made);
    assert_contains(expect_exit(0, "cgh-gen '%s/scene.json' -o '%s'", folder, made).errors, output);
    assert_true(same_bytes(output, "plain.tif"));
    expect_exit(0, "cgh-reconstruct '%s' -o '%s" NAME ".png'", output, made);
    assert_int_equal(read_png(format("%s" NAME ".png", made)).width, 64);
    assert_int_equal(count_files(format("%s*", made)), 2);
}

static void names_may_be_in_any_script(void **state) {
    check_programs_in(NAME);
    expect_exit(0, "XDG_CACHE_HOME=\"$PWD/" NAME "\" hifft-bench --size 16 --algorithms hifft");
    assert_int_equal(count_files(NAME "/hifft-bench/*.wisdom"), 1);
}

static void paths_may_be_longer_than_260_letters(void **state) {
    check_programs_in(format("%0200d/%0200d/%0200d", 1, 2, 3));
}

/* A shell would expand the pattern. On Windows there is none that does, and the program has to. */
static void windows_has_wildcards_backslashes_and_no_case(void **state) {
    if (!ON_WINDOWS)
        skip();
    write_small_scene();
    expect_exit(0, "mkdir in && cp image.npy in && for name in a1 'a" NAME
                   "' b1; do cp scene.json \"in/$name.json\"; done");
    expect_exit(0, "cgh-gen 'in\\a*.json' -o 'out\\'");
    assert_int_equal(count_files("out/*"), 2);
    assert_true(same_bytes("out/a" NAME ".tif", "plain.tif"));
    assert_contains(expect_exit(2, "cgh-gen 'in\\c?.json' -o 'out\\'").errors, "c?.json");
    expect_exit(0, "cgh-gen 'Z:%s/in/b1.json' -o drive.tif", working_folder());
    assert_true(same_bytes("drive.tif", "plain.tif"));
    assert_contains(expect_exit(2, "cgh-gen scene.json -o IMAGE.NPY").errors, "job's inputs");
    assert_contains(expect_exit(2, "cgh-gen scene.json -o x.tif --report X.TIF").errors,
                    "the output too");
    assert_string_equal(os_folder_of("C:\\a\\b").text, "C:\\a");
    assert_string_equal(os_folder_of("C:\\a").text, "C:\\");
    assert_string_equal(os_base_name("C:a"), "a");
    assert_true(os_is_absolute("\\\\server\\share"));
}

static void an_output_that_is_being_read_or_is_read_only_is_replaced(void **state) {
    write_small_scene();
    write_text("h.tif", "earlier");
    os_file reader;
    assert_int_equal(os_open("h.tif", OS_READ, &reader), 0);
    expect_exit(0, "cgh-gen scene.json -o h.tif");
    char text[8] = "";
    assert_int_equal(os_read_at(reader, 0, text, 7), 0);
    assert_string_equal(text, "earlier");
    os_close(&reader);
    assert_true(same_bytes("h.tif", "plain.tif"));
    expect_exit(0, "echo >h.tif && chmod a-w h.tif && cgh-gen scene.json -o h.tif");
    assert_true(same_bytes("h.tif", "plain.tif"));
    assert_string_equal(expect_exit(0, "stat -c %%A h.tif | tr -dc w").output, "");
    assert_int_equal(count_files("h.*"), 1);
}

RUN_SUITE(TEST(names_may_be_in_any_script), TEST(paths_may_be_longer_than_260_letters),
          TEST(windows_has_wildcards_backslashes_and_no_case),
          TEST(an_output_that_is_being_read_or_is_read_only_is_replaced))
