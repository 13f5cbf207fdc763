/* A recipe belongs to its pixels, whatever happens during a run. The linker sends every rename
 * through the function here. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/file.h"
#include "program.h"
#include "reading.h"

static int renames_left = -1;
static void (*interruption)(void);

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
int __real_rename(const char *from, const char *to);
int __wrap_rename(const char *from, const char *to);
int __wrap_rename(const char *from, const char *to) {
    if (renames_left >= 0 && renames_left-- == 0)
        interruption();
    return __real_rename(from, to);
}
// NOLINTEND(bugprone-reserved-identifier)

static void write_seeded_scene(int seed) {
    write_point(1, 1, 0, 0);
    write_scene(format("'size': 16, 'encoding': 'phase', 'seed': %d", seed),
                "'fit': 'stretch', 'phase': 'random'");
}

static cgh_status render_with(const char *output, cgh_options options) {
    cgh_scene *scene;
    options.report_path = NULL;
    cgh_status status = cgh_scene_load("scene.json", NULL, 0, &scene, NULL);
    if (status == CGH_OK)
        status = cgh_render(scene, output, &options, NULL);
    cgh_scene_destroy(scene);
    return status;
}

static void die(void) {
    raise(SIGKILL);
}

/* Returns whether it was killed before it had finished. */
static bool render_until_rename(int renames, const char *output, int64_t tile) {
    int status;
    if (fork() == 0) {
        renames_left = renames;
        interruption = die;
        cgh_options options = test_options();
        options.tile = tile;
        _exit((int)render_with(output, options));
    }
    wait(&status);
    assert_true(WIFSIGNALED(status) || WEXITSTATUS(status) == 0);
    return WIFSIGNALED(status);
}

static void a_kill_between_renames_leaves_no_mixed_set(void **state) {
    static const char *const cases[][2] = {{"h.npy", "h.npy.json"}, {"h.tif", "h.tif.tiles.json"}};
    for (int tiled = 0; tiled < 2; tiled++) {
        const char *output = cases[tiled][0], *list = cases[tiled][1],
                   *flags = tiled ? "--tile 8" : "";
        write_seeded_scene(2);
        expect_exit(0,
                    "rm -rf old new; mkdir old new; cgh-gen scene.json -o new/%s %s && cgh-gen "
                    "scene.json -o old/%s %s --set seed=1",
                    output, flags, output, flags);
        int renames = 0;
        for (bool was_killed = true; was_killed; renames++) {
            expect_exit(0, "rm -rf out; cp -r old out");
            was_killed = render_until_rename(renames, format("out/%s", output), tiled ? 8 : 0);
            if (exists(format("out/%s", list)))
                expect_exit(0, "diff -x '*.partial' out old || diff -x '*.partial' out new");
            expect_exit(0, "cgh-gen scene.json -o out/%s %s && diff out new", output, flags);
        }
        assert_in_range(renames, 3, 10);
    }
}

static outcome rival;

static void start_rival(void) {
    rival = run("cgh-gen scene.json -o h.npy --set seed=9");
}

static void a_second_run_cannot_come_between_renames(void **state) {
    write_seeded_scene(1);
    renames_left = 2;
    interruption = start_rival;
    render_to("h.npy");
    assert_int_equal(rival.status, 1);
    assert_contains(rival.errors, "another run is making this output");
    assert_near(report_number("h.npy.json", "seed"), 1, 0);
    assert_int_equal(count_files("*.partial"), 0);
}

static void start_harmless_rival(void) {
    rival = run("cgh-gen scene.json -o one.tif --set seed=9");
}

static void two_runs_of_one_file_both_finish(void **state) {
    write_seeded_scene(1);
    renames_left = 0;
    interruption = start_harmless_rival;
    assert_int_equal(render_with("one.tif", test_options()), CGH_OK);
    assert_int_equal(rival.status, 0);
    assert_int_equal(count_files("*.partial"), 0);
}

/* This is the kind of lock that an NFS server holds for all its clients. */
static void a_run_on_another_node_keeps_its_progress(void **state) {
    write_seeded_scene(1);
    expect_exit(0, "mkdir far.tif.resume && touch far.tif.resume/cgh-00000001-0.resume");
    os_file held;
    assert_int_equal(os_open("far.tif.lock.partial", OS_WRITE | OS_CREATE, &held), 0);
    assert_int_equal(os_lock_file(held, false), 0);
    assert_contains(expect_exit(1, "cgh-gen scene.json -o far.tif --resume").errors, "another run");
    assert_int_equal(count_files("far.tif.resume/*"), 1);
    os_close(&held);
    expect_exit(0, "cgh-gen scene.json -o far.tif");
    assert_int_equal(count_files("far*"), 1);
}

static int replace_input(void *calls_left, double fraction) {
    if ((*(int *)calls_left)-- == 0)
        __real_rename("second", "input");
    return 0;
}

static void the_hash_is_of_the_bytes_that_were_read(void **state) {
    static const char *const scenes[][2] = {{"'size': 4", "'image': 'input'"},
                                            {"'size': 4, 'layers': [], 'points': 'input'", ""}};
    for (int i = 0; i < 2 * 8; i++) {
        write_scene(scenes[i / 8][0], scenes[i / 8][1]);
        WRITE_NUMBERS("input", "<f8", "1, 3", 0, 0, 0.5);
        WRITE_NUMBERS("second", "<f8", "1, 3", 0, 0, 0.7);
        expect_exit(0, "cp input first; cgh-gen scene.json -o first.npy && cp second input && "
                       "cgh-gen scene.json -o second.npy && cp first input");
        cgh_options options = test_options();
        options.threads = 1;
        options.progress = replace_input;
        options.context = &(int){i % 8};
        assert_int_equal(render_with("h.npy", options), CGH_OK);
        const bool is_first = same_bytes("h.npy.json", "first.npy.json");
        assert_true(is_first || same_bytes("h.npy.json", "second.npy.json"));
        assert_same_hologram("h.npy", is_first ? "first.npy" : "second.npy");
        assert_contains(read_bytes("first.npy.json", NULL),
                        expect_exit(0, "sha256sum first | head -c 64").output);
    }
}

static void long_names_empty_folders_and_leftovers(void **state) {
    write_seeded_scene(1);
    const char *stem = format("%0245d", 0);
    expect_exit(
        0, "mkdir long && cgh-gen scene.json -o long/%s.npy && cgh-gen scene.json -o long/%s.tif",
        stem, stem);
    assert_int_equal(count_files("long/*"), 3);
    assert_true(render_until_rename(0, format("long/%s.tif", stem), 0));
    expect_exit(0, "cgh-gen scene.json -o long/%s.tif", stem);
    assert_int_equal(count_files("long/*"), 3);

    expect_exit(0, "mkdir empty batch && touch batch/scene.tif.0123abcd.partial "
                   "batch/other.tif.0123abcd.partial");
    assert_contains(expect_exit(0, "cgh-gen empty scene.json -o batch/").errors,
                    "warning: empty: found no .json scenes");
    assert_string_equal(expect_exit(0, "ls batch").output,
                        "other.tif.0123abcd.partial\nscene.tif\n");
    expect_exit(2, "cgh-gen empty -o batch/");
}

RUN_SUITE(TEST(a_kill_between_renames_leaves_no_mixed_set),
          TEST(a_second_run_cannot_come_between_renames), TEST(two_runs_of_one_file_both_finish),
          TEST(a_run_on_another_node_keeps_its_progress),
          TEST(the_hash_is_of_the_bytes_that_were_read),
          TEST(long_names_empty_folders_and_leftovers))
