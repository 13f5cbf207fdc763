/* Flags, messages and exit statuses. */
#include "program.h"

static void write_small_scene(void) {
    write_point(4, 4, 1, 2);
    write_scene("'size': [200, 150], 'encoding': 'phase'",
                "'fit': 'contain', 'phase': 'random', 'distance': '5mm'");
}

static void every_program_has_help_and_a_version(void **state) {
    static const char *const programs[] = {"cgh-gen", "cgh-reconstruct", "hifft-bench"};
    for (int i = 0; i < COUNT(programs); i++) {
        assert_contains(expect_exit(0, "%s --help", programs[i]).output, "--gpu-memory");
        assert_contains(expect_exit(0, "%s -h", programs[i]).output, "Usage");
        assert_string_equal(expect_exit(0, "%s --version", programs[i]).output,
                            format("%s %s\n", programs[i], cgh_version()));
    }
}

static void bad_usage_is_status_2_with_the_cause(void **state) {
    static const char *const cases[][2] = {
        {"cgh-gen", "expected an"},
        {"cgh-gen scene.json", "-o holo.tif"},
        {"cgh-gen scene.json scene.json -o x.tif", "expected a folder"},
        {"cgh-gen absent.json -o x.tif", "absent.json: cannot open"},
        {"cgh-gen scene.json -o x.jpg", ".tif, .png, .bmp, .npy, .oas or .gds"},
        {"cgh-gen scene.json -o x.tif --frobnicate", "--frobnicate"},
        {"cgh-gen scene.json -o x.tif --device tpu", "auto|cpu|gpu|hybrid"},
        {"cgh-gen scene.json -o x.tif --threads 0", "--threads: found \"0\""},
        {"cgh-gen scene.json -o x.tif --memory lots", "--memory: found \"lots\""},
        {"cgh-gen scene.json -o x.tif --set bits=0", "scene.json: bits: found 0"},
        {"cgh-gen scene.json -o image.npy", "one of the job's inputs"},
        {"cgh-gen scene.json -o x.tif --report scene.json", "one of the job's inputs"},
        {"cgh-gen scene.json -o x.tif --report ./x.tif", "the output too"},
        {"cgh-gen scene.json -o x.npy --report x.npy.json", "the output too"},
        {"cp scene.json s.npy.json && cgh-gen s.npy.json -o s.npy", "one of the job's inputs"},
        {"cgh-reconstruct h.tif -o x.png --report h.tif.json", "one of the job's inputs"},
        {"cgh-reconstruct h.tif -o x.png --bits 4", "expected levels of 4 bits"},
        {"cgh-reconstruct h.tif -o x.png --encoding amplitude --view 0,-1.5", "none of its band"},
        {"cgh-reconstruct h.tif --info -z 1mm", "only prints"},
        {"cgh-reconstruct h.tif", "-o view.png"},
        {"cgh-reconstruct h.tif -o h.tif", "one of the job's inputs"},
        {"cgh-reconstruct scene.json -o x.png", "unknown format"},
        {"cgh-reconstruct image.npy -o x.png", "no recipe"},
        {"cgh-reconstruct h.tif -o x.png -z near", "-z: found \"near\""},
        {"cgh-reconstruct h.tif -o x.png -z 10,5mm", "a unit on every distance"},
        {"cgh-reconstruct h.tif -o x.png -z 10:15mm:3", "a unit on every distance"},
        {"cgh-reconstruct h.tif -o x.png -z 1mm:2mm", "FIRST:LAST:COUNT"},
        {"cgh-reconstruct h.tif -o x.png --field", ".npy or .tif"},
        {"cgh-reconstruct h.tif -o x.npy --max-size 64", "for .png"},
        {"cgh-reconstruct h.tif -o x.png --region 100,0,101,10", "200 x 150"},
        {"cgh-reconstruct h.tif -o x.png --pitch 8", "\"8um\""},
        {"cgh-reconstruct h.tif -o x.png --encoding complex", "expected complex"},
        {"cgh-reconstruct h.tif -o x.png --bits 9", "8-bit"},
        {"hifft-bench --algorithms hifft,magic", "\"magic\""}};
    write_small_scene();
    expect_exit(0, "cgh-gen scene.json -o h.tif");
    for (int i = 0; i < COUNT(cases); i++)
        assert_contains(expect_exit(2, "%s", cases[i][0]).errors, cases[i][1]);
    assert_int_equal(count_files("x.*"), 0);
}

static void a_gpu_that_is_asked_for_and_missing_is_an_error(void **state) {
    write_small_scene();
    assert_contains(
        expect_exit(1, "CUDA_VISIBLE_DEVICES= cgh-gen scene.json -o x.tif --device gpu").errors,
        "no usable GPU: ");
    expect_exit(1, "CUDA_VISIBLE_DEVICES= cgh-gen scene.json -o x.tif --device hybrid");
    assert_contains(expect_exit(0, "CUDA_VISIBLE_DEVICES= cgh-gen scene.json --set size=30000 "
                                   "--set off_axis.bandwidth=0.01 --dry-run")
                        .output,
                    "cpu (");
    assert_contains(expect_exit(0, "cgh-gen scene.json -o h.tif").errors, "device: cpu");
}

static void the_programs_start_without_cuda_libraries(void **state) {
    if (run("command -v cgh-gen | grep /emulated/").status == 0)
        skip(); /* ldd knows only this machine's programs */
    const outcome result = expect_exit(
        0, "for p in cgh-gen cgh-reconstruct hifft-bench; do ldd \"$(command -v $p)\"; done");
    assert_contains(result.output, "libfftw3");
    assert_null(strstr(result.output, "libcufft"));
    assert_null(strstr(result.output, "libcuda"));
}

static void quiet_prints_nothing_and_only_a_terminal_gets_a_bar(void **state) {
    write_small_scene();
    const outcome quiet = expect_exit(0, "cgh-gen scene.json -o h.tif --quiet");
    assert_string_equal(format("%s%s", quiet.output, quiet.errors), "");
    assert_null(strchr(expect_exit(0, "cgh-gen scene.json -o h.tif").errors, '\r'));
    const outcome terminal =
        expect_exit(0, "script -qec 'cgh-gen scene.json -o h.tif' /dev/null </dev/null");
    assert_contains(terminal.output, " left");
}

static void a_dry_run_prints_the_plan_and_writes_no_hologram(void **state) {
    write_small_scene();
    const outcome result =
        expect_exit(0, "cgh-gen scene.json -o dry.tif --dry-run --set padding=full");
    assert_contains(result.output, "400 x 300");
    assert_contains(result.output, "host memory");
    assert_contains(result.output, "expected time under 0.1 s");
    assert_int_equal(count_files("dry*"), 0);
    expect_exit(1, "cgh-gen scene.json -o absent/dry.tif --dry-run");
}

/* So many iterations take one core hours. */
static void a_long_job_says_so_as_it_starts(void **state) {
    write_small_scene();
    assert_null(strstr(expect_exit(0, "cgh-gen scene.json -o h.tif").errors, "expected to take"));
    const char *job = "cgh-gen scene.json -o long.tif --device cpu --threads 1 --set size=2048 "
                      "--set optimize.method=gradient --set optimize.iterations=100000";
    assert_contains(expect_exit(0, "%s --dry-run", job).output, " hours");
    assert_contains(run("timeout -s INT 1 %s", job).errors, "this is expected to take about");
}

static void the_steps_of_a_report_add_up_to_its_seconds(void **state) {
    static const char *const steps[] = {"start",      "read",     "source", "propagate",
                                        "accumulate", "off_axis", "encode", "save"};
    expect_exit(0,
                "cgh-gen %s/scenes/three-layers.json -o h.tif --set size=256 --schedule stepwise "
                "--report r.json",
                source_folder);
    double total = 0;
    for (int i = 0; i < COUNT(steps); i++) {
        const double seconds = report_number("r.json", format("steps.%s", steps[i]));
        assert_true(seconds > 0);
        total += seconds;
    }
    assert_near(total / report_number("r.json", "seconds"), 1, 1e-4);
}

static void a_seed_gives_the_same_bytes_on_any_number_of_threads(void **state) {
    write_small_scene();
    expect_exit(
        0,
        "cgh-gen scene.json -o one.tif --threads 1 && cgh-gen scene.json -o many.tif --threads 7");
    assert_true(same_bytes("one.tif", "many.tif"));
    expect_exit(0, "OMP_THREAD_LIMIT=1 cgh-gen scene.json -o limited.tif --threads 7");
    assert_true(same_bytes("one.tif", "limited.tif"));
    expect_exit(0, "cgh-gen scene.json -o other.tif --set seed=1");
    assert_between(correlation(read_tiff("one.tif"), read_tiff("other.tif")), -0.2, 0.2);
}

static void info_prints_the_recipe_and_a_newer_one_is_refused(void **state) {
    write_small_scene();
    expect_exit(0, "cgh-gen scene.json -o h.png && cgh-gen scene.json -o h.npy");
    assert_true(json_number_in(expect_exit(0, "cgh-reconstruct h.png --info").output,
                               "distances.0") == 0.005);
    assert_true(
        json_number_in(expect_exit(0, "cgh-reconstruct image.npy --info").output, "size.0") == 4);
    expect_exit(0, "sed -i 's/\"version\": 1/\"version\": 7/' h.npy.json");
    assert_contains(expect_exit(2, "cgh-reconstruct h.npy -o x.png").errors, "version 7");
}

static void distances_come_as_lists_and_ranges(void **state) {
    write_small_scene();
    expect_exit(0, "cgh-gen scene.json -o h.tif");
    expect_exit(0, "cgh-reconstruct h.tif -z -4mm:4mm:3 -o range.npy && cgh-reconstruct h.tif -z "
                   "-4mm,0,0.4cm -o list.npy");
    assert_int_equal(read_npy("range.npy").pages, 3);
    assert_true(same_bytes("range.npy", "list.npy"));
    assert_true(report_number("range.npy.json", "distances.2") == 0.004);
}

static void a_view_does_not_inherit_the_recipe_of_the_file_it_replaces(void **state) {
    write_small_scene();
    expect_exit(0, "cgh-gen scene.json -o h.tif && cgh-gen scene.json -o old.npy");
    expect_exit(0, "cgh-reconstruct h.tif --field -o old.npy");
    assert_contains(expect_exit(2, "cgh-reconstruct old.npy -o x.png").errors, "no recipe");
}

RUN_SUITE(TEST(every_program_has_help_and_a_version), TEST(bad_usage_is_status_2_with_the_cause),
          TEST(a_gpu_that_is_asked_for_and_missing_is_an_error),
          TEST(the_programs_start_without_cuda_libraries),
          TEST(quiet_prints_nothing_and_only_a_terminal_gets_a_bar),
          TEST(a_dry_run_prints_the_plan_and_writes_no_hologram),
          TEST(a_long_job_says_so_as_it_starts), TEST(the_steps_of_a_report_add_up_to_its_seconds),
          TEST(a_seed_gives_the_same_bytes_on_any_number_of_threads),
          TEST(info_prints_the_recipe_and_a_newer_one_is_refused),
          TEST(distances_come_as_lists_and_ranges),
          TEST(a_view_does_not_inherit_the_recipe_of_the_file_it_replaces))
