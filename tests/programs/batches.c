/* Many scenes and frames in one run. */
#include "program.h"

static const char *generate(void) {
    return format("cgh-gen --device %s", test_device_name);
}

static void start_afresh(void) {
    expect_exit(0, "rm -rf in out *.json *.tif *.npy && mkdir in");
    write_noise("in/image.npy", 40, 30, 0, 1);
}

static void add_scene(const char *name, const char *changes) {
    write_scene(format("'size': [96, 64], 'encoding': 'phase'%s%s", *changes ? ", " : "", changes),
                "'distance': '5mm', 'phase': 'random'");
    expect_exit(0, "mv scene.json 'in/%s.json'", name);
}

static void each_output_equals_its_own_single_run(void **state) {
    static const char *const changes[] = {"",
                                          "'pitch': '3.74um'",
                                          "'size': [50, 70]",
                                          "'seed': 1",
                                          "'precision': 'double'",
                                          "'encoding': 'binary'",
                                          "'wavelength': ['638nm', '520nm', '450nm']",
                                          "'seed': 2",
                                          "'occlusion': 'silhouette'"};
    start_afresh();
    for (int i = 0; i < COUNT(changes); i++)
        add_scene(format("\u573A %d", i), changes[i]);
    write_text("in/._hidden.json", "not a scene");
    expect_exit(
        0, "%s in -o out/1 --threads 1 && %s in in/*0.json -o out/4/ --threads 4 --report r.json",
        generate(), generate());
    assert_int_equal(count_files("out/4/*"), COUNT(changes));
    assert_true(report_number("r.json", "rendered") == COUNT(changes));
    assert_true(report_number("r.json", "fft_count") >= 2 * COUNT(changes));
    for (int i = 0; i < COUNT(changes); i++) {
        expect_exit(0, "%s in/*%d.json -o single.tif", generate(), i);
        /* CPU and GPU round differently, and share a hybrid job's lines by chance. */
        for (int threads = 1; threads <= 4 && test_device != HIFFT_HYBRID; threads += 3)
            assert_true(same_bytes("single.tif", format("out/%d/\u573A %d.tif", threads, i)));
    }
}

static void the_report_names_the_kernels_that_ran(void **state) {
    start_afresh();
    add_scene("a", "'size': [640, 480]");
    add_scene("b", "'size': [640, 480]");
    expect_exit(0, "%s in -o out/ --report r.json", generate());
    assert_contains(read_bytes("r.json", NULL), test_device == HIFFT_CPU
                                                    ? "\"gpu_kernels\": null"
                                                    : "\"gpu_kernels\": \"fused\"");
}

static void a_bad_scene_is_named_first_and_stops_no_other(void **state) {
    start_afresh();
    add_scene("a", "");
    add_scene("b", "'layers': {'image': 'absent.png', 'distance': 0}");
    add_scene("c", "");
    write_text("in/z.json", "{");
    const char *errors = expect_exit(2, "%s in -o out/ --report r.json", generate()).errors;
    assert_contains(errors, "2 rendered, 0 skipped, 2 failed");
    assert_contains(errors, "failed: in/b.json");
    assert_contains(errors, "absent.png: cannot open");
    assert_true(strstr(errors, "in/z.json: line 1") < strstr(errors, "wrote"));
    assert_string_equal(expect_exit(0, "ls out").output, "a.tif\nc.tif\n");
    assert_true(report_number("r.json", "failed") == 2);
    assert_contains(read_bytes("r.json", NULL), "\"error\": \"in/b.json: layers.0.image: ");
    assert_contains(expect_exit(2, "%s in -o out/ --quiet", generate()).errors, "absent.png");

    add_scene("b", "'size': 4000000");
    assert_contains(expect_exit(1, "%s in -o out/", generate()).errors,
                    "in/b.json: the job does not fit");
}

static void a_dry_run_checks_and_writes_nothing(void **state) {
    start_afresh();
    add_scene("a", "");
    add_scene("b", "'encoding': 'complex'");
    const outcome result = expect_exit(2, "%s in -o out/new --format png --dry-run", generate());
    assert_string_equal(result.output, "out/new/a.png\n");
    assert_contains(result.errors, "a PNG cannot hold");
    assert_false(exists("out"));
}

static void outputs_replace_neither_inputs_nor_one_another(void **state) {
    start_afresh();
    add_scene("image", "'layers': {'image': 'other.npy', 'distance': 0}");
    add_scene("user", "");
    expect_exit(
        0, "cp in/image.npy in/other.npy && mkdir in/sub && cp in/user.json in/image.npy in/sub");
    const char *errors = expect_exit(2, "%s in in/sub -o in --format npy", generate()).errors;
    assert_contains(errors, "in/image.npy: cannot write: it is an input of another scene");
    assert_contains(
        errors, "in/user.json: its output would be in/user.npy, as that of in/sub/user.json is");
    assert_true(same_bytes("in/image.npy", "in/other.npy"));
    expect_exit(2, "%s in -o out/ --report in/image.npy", generate());
    assert_true(same_bytes("in/image.npy", "in/other.npy"));
    errors = expect_exit(2, "%s in -o in --format npy --shard 0/2", generate()).errors;
    assert_contains(errors, "may be an input of a bad scene or another shard");
    assert_true(same_bytes("in/image.npy", "in/other.npy"));
    assert_contains(expect_exit(2, "%s in -o out/ --report out/user.tif", generate()).errors,
                    "it is the report too");
}

static void shards_take_no_report_for_a_scene(void **state) {
    start_afresh();
    add_scene("t", "");
    add_scene("u", "'encoding': 'phase', 'layers': {'image': 'image.npy', 'distance': '1mm'}, "
                   "'optimize': {'method': 'gradient', 'iterations': 2}");
    for (int shard = 0; shard < 2; shard++)
        expect_exit(0, "%s in -o out/ --shard %d/2 --report in/%d.json", generate(), shard, shard);
    assert_int_equal(count_files("out/*.tif"), 2);
    assert_true(report_number("in/1.json", "jobs.0.optimization.results.0.iterations") == 2);
}

static double rendered_again(const char *flags) {
    expect_exit(0, "%s in -o out/ --skip-existing --report r.json %s", generate(), flags);
    return report_number("r.json", "rendered");
}

static void only_a_matching_output_is_skipped(void **state) {
    static const char *const forms[] = {"--format tif", "--format png", "--format npy",
                                        "--tile 50"};
    start_afresh();
    add_scene("flat", "");
    write_noise("in/depth.npy", 40, 30, 1, 2);
    add_scene("deep",
              "'rgbd': {'image': 'image.npy', 'depth': 'depth.npy', 'near': 0, 'far': '1mm', "
              "'depth_values': 'depth', 'layers': 3}");
    for (int i = 0; i < COUNT(forms); i++) {
        assert_true(rendered_again(forms[i]) == 2);
        assert_true(rendered_again(forms[i]) == 0);
        write_noise("in/depth.npy", 40, 30, 1, 2);
        assert_true(rendered_again(forms[i]) == 1);
        expect_exit(0, "truncate -s -200 out/flat.*; rm -f out/flat-r0002*");
        assert_true(rendered_again(forms[i]) == 1);
        assert_true(rendered_again(format("%s --set seed=5", forms[i])) == 2);
    }
    assert_true(rendered_again("--tile 40 --set seed=5") == 2);
}

static void write_video(void) {
    start_afresh();
    for (int frame = 9; frame <= 13; frame++) {
        write_noise(format("in/%04d.npy", frame), 3, 1, 0, 1);
        write_image(format("in/depth%d.npy", frame),
                    (array){3, 1, 1, (double complex[]){1000, 2000, frame == 12 ? 5000 : 3000}});
    }
    add_scene("v",
              "'layers': [], 'rgbd': {'image': '%04d.npy', 'depth': 'depth%d.npy', 'near': '10mm', "
              "'far': '50mm', 'depth_values': 'depth', 'layers': 5}");
}

static void frames_share_one_depth_range_across_shards(void **state) {
    write_video();
    expect_exit(0, "%s in/v.json -o out/ --frames 9:13 --shard 0/2", generate());
    assert_string_equal(expect_exit(0, "ls out").output, "v-0009.tif\nv-0011.tif\nv-0013.tif\n");
    expect_exit(0, "%s in/v.json -o out/ --frames 9:13 --shard 1/2", generate());
    for (int frame = 9; frame <= 13; frame++) {
        const char *recipe = expect_exit(0, "cgh-reconstruct --info out/v-%04d.tif", frame).output;
        assert_near(json_number_in(recipe, "distances.1"), 0.02, 1e-12);
        expect_exit(
            0,
            "%s in/v.json -o single.tif --set rgbd.image=%04d.npy --set rgbd.depth=depth%d.npy "
            "--set rgbd.depth_range=[1000,5000]",
            generate(), frame, frame);
        assert_true(test_device == HIFFT_HYBRID ||
                    same_bytes("single.tif", format("out/v-%04d.tif", frame)));
    }
}

static void frames_and_their_numbers_need_each_other(void **state) {
    write_video();
    assert_contains(expect_exit(2, "%s in/v.json -o out/ --frames 12:14", generate()).errors,
                    "frame 14: in/v.json: rgbd.image: in/0014.npy: cannot open");
    assert_int_equal(count_files("out/*"), 2);
    assert_contains(expect_exit(2, "%s in/v.json -o v.tif", generate()).errors, "needs --frames");
    add_scene("still", "");
    assert_contains(expect_exit(2, "%s in/still.json -o out/ --frames 1:2", generate()).errors,
                    "expected %04d");
    expect_exit(2, "cgh-gen in -o out/ --frames 3:2");
    expect_exit(2, "cgh-gen in -o out/ --shard 2/2");
    expect_exit(2, "cgh-gen in -o out/ --format gif");
}

static void a_signal_leaves_whole_outputs_and_a_report(void **state) {
    start_afresh();
    expect_exit(0, "for i in $(seq 200); do ln -s image.npy in/$i.npy; done");
    /* A GPU would finish them all before the signal came. */
    add_scene("v", format("'size': %d, 'layers': {'image': '%%d.npy', 'distance': '1mm'}",
                          test_device == HIFFT_CPU ? 1024 : 4096));
    const outcome result = expect_exit(
        STOPPED,
        "%s in -o out/ --frames 1:200 --threads 2 --report r.json & "
        "while kill -0 $! && ! test -e out/v-0002.tif; do sleep 0.01; done; kill -%s $!; "
        "wait $!",
        generate(), STOP_SIGNAL);
    assert_contains(result.errors, "cancelled: ");
    assert_int_equal(count_files("out/*.partial"), 0);
    assert_true(report_number("r.json", "rendered") == count_files("out/*"));
}

RUN_SUITE(TEST(shards_take_no_report_for_a_scene), TEST(each_output_equals_its_own_single_run),
          TEST(the_report_names_the_kernels_that_ran),
          TEST(a_bad_scene_is_named_first_and_stops_no_other),
          TEST(a_dry_run_checks_and_writes_nothing),
          TEST(outputs_replace_neither_inputs_nor_one_another),
          TEST(only_a_matching_output_is_skipped), TEST(frames_share_one_depth_range_across_shards),
          TEST(frames_and_their_numbers_need_each_other),
          TEST(a_signal_leaves_whole_outputs_and_a_report))
