/* Fields several times as large as --memory, through the programs. */
#include "program.h"

/* The field is 128 MiB. */
static void write_large_scene(const char *keys) {
    write_noise("image.npy", 30, 20, 0, 1);
    write_scene(format("'size': 4096, 'padding': 'none', 'band_limit': false, 'encoding': 'phase', "
                       "'layers': [{'image': 'image.npy', 'distance': '9mm', 'fit': 'stretch'}, "
                       "{'image': 'image.npy', 'distance': '5mm'}]%s",
                       keys),
                "");
}

/* CUDA and its staging buffers take the rest. */
static int limit_mib(void) {
    return test_device == HIFFT_CPU ? 48 : 456;
}

static const char *tight(const char *command) {
    return format("%s --threads 2 --device %s --memory %dM --report r.json", command,
                  test_device_name, limit_mib());
}

static void assert_kept_the_limit(void) {
    assert_between(report_number("r.json", "peak_host_bytes"), 1, limit_mib() * 0x1p20);
    assert_int_equal(count_files("*.resume") + count_files("*.partial") + count_files("*/cgh-*"),
                     0);
}

static void the_result_is_that_in_memory(void **state) {
    static const char *const keys[] = {"", ", 'occlusion': 'silhouette'"};
    expect_exit(0, "mkdir -p a b");
    for (int i = 0; i < COUNT(keys); i++) {
        write_large_scene(keys[i]);
        expect_exit(0, "cgh-gen scene.json -o roomy.tif --device cpu");
        expect_exit(0, "%s", tight("cgh-gen scene.json -o h.tif --scratch a --scratch b"));
        assert_kept_the_limit();
        assert_same_hologram("h.tif", "roomy.tif");
    }
    const char *refocus = "cgh-reconstruct h.tif -z 5mm --region 100,0,300,4096 -o";
    expect_exit(0, "%s roomy.npy --device cpu && %s", refocus, tight(format("%s v.npy", refocus)));
    assert_kept_the_limit();
    assert_same_hologram("v.npy", "roomy.npy");
}

static void with_no_room_for_scratch_it_recomputes_or_refuses(void **state) {
    const char *mount =
        "mkdir -p small && unshare -rm sh -c 'mount -t tmpfs -o size=512k none small &&";
    if (test_device != HIFFT_CPU || ON_WINDOWS || run("%s true'", mount).status != 0)
        skip(); /* this machine lets no one mount, or Wine's server would not see it */
    const char *command = tight("cgh-gen scene.json -o h.tif --scratch small");
    write_large_scene(", 'off_axis': {'bandwidth': [0.25, 1]}");
    expect_exit(0, "cgh-gen scene.json -o roomy.tif && %s %s'", mount, command);
    assert_kept_the_limit();
    assert_between(report_number("r.json", "plan.bands"), 2, 64);
    assert_true(report_number("r.json", "plan.scratch_bytes") == 0);
    assert_same_hologram("h.tif", "roomy.tif");
    write_large_scene(", 'occlusion': 'silhouette'");
    assert_contains(expect_exit(1, "%s %s'", mount, command).errors, "--scratch");
}

/* Once the record has changed a few times: pauses the run, tries a second one, and signals. */
static outcome interrupt(const char *command, const char *signal) {
    return run("%s & seen=; changes=0; while kill -0 $! && [ $changes -lt 4 ]; do "
               "now=$(cksum h.tif.resume/progress); [ \"$now\" = \"$seen\" ] || "
               "changes=$((changes + 1)); seen=$now; done; kill -STOP $!; %s; kill -%s $!; "
               "kill -CONT $!; wait $!",
               command, format("%s 2>second.err", command), signal);
}

static void a_killed_run_goes_on(void **state) {
    write_large_scene(", 'occlusion': 'silhouette'");
    const char *command = tight("cgh-gen scene.json -o h.tif");
    expect_exit(0, "rm -f h.tif; %s --resume && mv h.tif whole.tif", command);
    if (report_number("r.json", "plan.scratch_bytes") == 0)
        skip(); /* the GPU holds it all */
    assert_int_equal(interrupt(command, "KILL").status, 128 + 9);
    assert_contains(read_bytes("second.err", NULL), "another run is making this output");
    assert_contains(expect_exit(2, "%s --resume --set seed=1", command).errors, "has changed");
    assert_contains(expect_exit(0, "%s --resume", command).errors, "resuming");
    assert_kept_the_limit();
    assert_same_hologram("h.tif", "whole.tif");

    assert_contains(interrupt(command, STOP_SIGNAL).errors, "add --resume");
    assert_contains(expect_exit(0, "cgh-gen scene.json -o h.tif --set size=64").errors, "discards");
    assert_int_equal(count_files("*.resume"), 0);
}

static void many_processors_do_not_crowd_out_the_job(void **state) {
    write_large_scene("");
    const char *command = "cgh-gen scene.json --device cpu --memory 48M --dry-run";
    expect_exit(0, "OMP_NUM_THREADS=128 %s", command);
    assert_contains(expect_exit(1, "%s --threads 128", command).errors, "fewer --threads");
}

RUN_SUITE(TEST(many_processors_do_not_crowd_out_the_job), TEST(the_result_is_that_in_memory),
          TEST(with_no_room_for_scratch_it_recomputes_or_refuses), TEST(a_killed_run_goes_on))
