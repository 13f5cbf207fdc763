/* A failure never damages an earlier output, and leaves nothing under the output's name. */
#include "program.h"

static void write_earlier_outputs(void) {
    write_point(1, 1, 0, 0);
    write_scene("'size': 1024, 'encoding': 'phase'", "'fit': 'stretch', 'phase': 'random'");
    expect_exit(0, "rm -f h.*; for f in h.tif h.png h.npy h.npy.json; do echo earlier > $f; done");
}

static void assert_earlier_outputs_stand(void) {
    assert_string_equal(expect_exit(0, "cat h.*").output, "earlier\nearlier\nearlier\nearlier\n");
    assert_int_equal(count_files("h.*"), 4);
}

static void a_write_that_fails_keeps_the_earlier_file(void **state) {
    if (ON_WINDOWS)
        skip(); /* it has no limit on the size of files */
    static const char *const files[] = {"h.tif", "h.png", "h.npy"};
    write_earlier_outputs();
    for (int i = 0; i < COUNT(files); i++) {
        const outcome result = expect_exit(1, "ulimit -f 200; cgh-gen scene.json -o %s", files[i]);
        assert_contains(result.errors, format("%s: cannot write: File too large", files[i]));
    }
    assert_contains(expect_exit(1, "cgh-gen scene.json -o absent/h.tif").errors, "absent/h.tif");
    assert_contains(expect_exit(1, "cgh-gen scene.json -o h.tif --report absent/r.json").errors,
                    "absent/r.json");
    assert_earlier_outputs_stand();
}

static void a_full_disk_gives_no_file(void **state) {
    write_earlier_outputs();
    const char *mount =
        "mkdir -p small && unshare -rm sh -c 'mount -t tmpfs -o size=512k none small &&";
    if (ON_WINDOWS || run("%s true'", mount).status != 0)
        skip(); /* this machine lets no one mount, or Wine's server would not see it */
    const outcome result = expect_exit(
        0,
        "%s for f in h.tif h.png; do cgh-gen scene.json -o small/$f; echo $?; done; ls -A small'",
        mount);
    assert_string_equal(result.output, "1\n1\n");
    assert_contains(result.errors, "h.tif: no space: the file needs 1.0 MiB");
    assert_contains(result.errors, "h.png: cannot write: No space left");
}

static void an_output_larger_than_the_disk_is_refused_at_once(void **state) {
    write_earlier_outputs();
    const outcome result = expect_exit(
        1, "cgh-gen scene.json -o h.tif --set size=[4000000,1000000] --set encoding=complex "
           "--set off_axis.bandwidth=1e-9 --threads 1 --device cpu");
    assert_contains(result.errors, "32000000000000 bytes");
    assert_earlier_outputs_stand();
}

static const char *signalled(const char *name) {
    return format(
        "cgh-gen scene.json -o h.tif --set size=[60000,4000] --set off_axis.bandwidth=[0.01,1] "
        "--threads 1 --device cpu & "
        "while kill -0 $! && ! ls h.tif.*.partial; do sleep 0.01; done; kill -%s $!; wait $!",
        name);
}

static void a_read_only_folder_is_refused(void **state) {
    if (ON_WINDOWS)
        skip(); /* Wine's server opens the files, with its own rights */
    write_earlier_outputs();
    const char *as_user =
        run("test $(id -u) = 0").status ? "" : "setpriv --bounding-set=-dac_override";
    expect_exit(0, "mkdir -p locked && cp h.tif locked && chmod a-w locked");
    const outcome result = run("%s cgh-gen scene.json -o locked/h.tif", as_user);
    expect_exit(0, "chmod u+w locked && cmp h.tif locked/h.tif");
    assert_int_equal(result.status, 1);
    assert_contains(result.errors, "locked/h.tif: cannot write: Permission denied");
    assert_int_equal(count_files("locked/*"), 1);
}

static void a_signal_stops_the_job_and_keeps_the_earlier_file(void **state) {
    write_earlier_outputs();
    expect_exit(ON_WINDOWS ? STOPPED : 128 + 2, "env --default-signal=INT %s", signalled("INT"));
    assert_earlier_outputs_stand();
    expect_exit(STOPPED, "%s", signalled(STOP_SIGNAL));
    assert_earlier_outputs_stand();
    expect_exit(128 + 9, "%s", signalled("KILL"));
    expect_exit(0, "rm h.tif.*.partial");
    assert_earlier_outputs_stand();
}

static int cancel_half_way(void *last, double fraction) {
    const bool went_back = fraction < *(double *)last;
    *(double *)last = went_back ? HUGE_VAL : fraction;
    return fraction > 0.5;
}

static void a_caller_can_cancel(void **state) {
    write_earlier_outputs();
    cgh_scene *scene;
    double last = 0;
    cgh_options options = test_options();
    options.progress = cancel_half_way;
    options.context = &last;
    assert_int_equal(cgh_scene_load("scene.json", NULL, 0, &scene, NULL), CGH_OK);
    assert_int_equal(cgh_render(scene, "h.png", &options, NULL), CGH_CANCELLED);
    assert_between(last, 0.5, 0.6);
    cgh_scene_destroy(scene);
    assert_earlier_outputs_stand();
}

static void an_output_behind_a_link_is_replaced_there(void **state) {
    write_earlier_outputs();
    expect_exit(0, "ln -s h.tif link.tif && cgh-gen scene.json -o link.tif && test -L link.tif");
    assert_int_equal(read_tiff("h.tif").width, 1024);
}

RUN_SUITE(TEST(a_write_that_fails_keeps_the_earlier_file), TEST(a_full_disk_gives_no_file),
          TEST(an_output_larger_than_the_disk_is_refused_at_once),
          TEST(a_signal_stops_the_job_and_keeps_the_earlier_file), TEST(a_caller_can_cancel),
          TEST(a_read_only_folder_is_refused), TEST(an_output_behind_a_link_is_replaced_there))
