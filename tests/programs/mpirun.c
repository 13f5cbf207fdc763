/* One hologram on several ranks, through the program. */
#include "program.h"

static const char MPIRUN[] = "ASAN_OPTIONS=detect_leaks=0 timeout 120 mpirun --allow-run-as-root "
                             "--oversubscribe --bind-to none";

static outcome on_ranks(int ranks, const char *flags) {
    return run("%s -n %d cgh-gen scene.json --device %s --report r.json %s", MPIRUN, ranks,
               test_device_name, flags);
}

#define expect_on_ranks(expected, ranks, flags) \
    check_exit(on_ranks(ranks, flags), expected, __FILE__, __LINE__)

static int occurrences(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void check_scene(int index, int ranks, int64_t width, int64_t height) {
    const char *output = format("h.%s", varied_scenes[index].extension),
               *expected = format("expected.%s", varied_scenes[index].extension);
    write_varied_scene(index, width, height);
    render_to(expected);
    assert_int_equal(
        occurrences(expect_on_ranks(0, ranks, format("-o %s", output)).errors, "wrote"), 1);
    assert_same_hologram(output, expected);
    assert_int_equal(count_files("*.partial"), 0);
}

static void any_number_of_ranks_equals_one_process(void **state) {
    static const char *const exchanges[] = {"all-to-all", "point-to-point", "shared-memory"};
    for (int index = 0; index < VARIED_SCENES; index++) {
        const char *exchange = exchanges[(index + index / 3) % 3];
        setenv("HIFFT_EXCHANGE", exchange, 1);
        check_scene(index, 2 + index % 3, 50 + random_below(100), 50 + random_below(100));
        unsetenv("HIFFT_EXCHANGE");
        assert_contains(expect_exit(0, "cat r.json").output, exchange);
    }
    check_scene(0, 3, 1, 1);
    check_scene(5, 5, 2, 1);
}

static void ranks_write_tiles(void **state) {
    write_varied_scene(1, 90, 70);
    expect_exit(0, "cgh-gen scene.json -o expected.tif --tile 50 --device cpu");
    expect_on_ranks(0, 2, "-o h.tif --tile 50");
    assert_same_hologram("h-r0002-c0002.tif", "expected-r0002-c0002.tif");
}

static void ranks_write_a_mask_file(void **state) {
    write_noise("image.npy", 90, 70, 0, 1);
    write_scene("'size': [90, 70], 'encoding': 'binary'", "'phase': 'random'");
    render_to("expected.oas");
    expect_on_ranks(0, 2, "-o h.oas");
    assert_true(same_bytes("h.oas", "expected.oas"));
}

/* Each rank keeps a quarter of what it has computed, and sends the rest. */
static void traffic_follows_the_model_and_memory_is_shared(void **state) {
    enum { SIDE = 4096 };
    const double field = 8.0 * SIDE * SIDE;
    const char *flags =
        "-o h.tif --threads 1 --set padding=none --set band_limit=false --set slm=null";
    write_varied_scene(1, SIDE, SIDE);
    expect_exit(0, "cgh-gen scene.json --device cpu --report alone.json %s", flags);
    expect_on_ranks(0, 4, flags);
    assert_true(report_number("r.json", "ranks.exchanges") == 1);
    assert_true(report_number("r.json", "ranks.bytes_sent") == field * 3 / 4);
#ifndef CGH_SANITIZED
    for (int rank = 0; rank < 4; rank++) {
        const double peak = report_number("r.json", format("ranks.peak_host_bytes.%d", rank));
        assert_between(peak, 1, report_number("r.json", "plan.host_bytes"));
        if (test_device == HIFFT_CPU)
            assert_between(peak, field / 4, report_number("alone.json", "peak_host_bytes") / 2);
    }
#endif
    expect_on_ranks(0, 4, format("%s --set occlusion=silhouette", flags));
    assert_true(report_number("r.json", "ranks.exchanges") == 2 * 3);
    /* The first plane has few rows to send. */
    assert_near(report_number("r.json", "ranks.bytes_sent") / (field * 3 / 4), 5.01, 0.01);
}

static void assert_one_message_and_no_output(outcome result, const char *message) {
    assert_contains(result.errors, message);
    assert_int_equal(occurrences(result.errors, "cgh-gen: "), 1);
    assert_int_equal(count_files("failed*"), 0);
}

static void a_failure_on_one_rank_ends_them_all(void **state) {
    write_varied_scene(1, 600, 600);
    const char *command = format("cgh-gen -q -o failed.tif --device %s", test_device_name);
    /* The last rank finds no scene; has another; cannot write its rows; has another folder. */
    const char *two = format("%s -n 2 %s scene.json : -n 1", MPIRUN, command);
    assert_one_message_and_no_output(expect_exit(2, "%s %s absent.json", two, command), "absent");
    assert_one_message_and_no_output(expect_exit(2, "%s %s scene.json --set seed=1", two, command),
                                     "different scenes");
    write_varied_scene(1, 3000, 3000);
    assert_one_message_and_no_output(
        expect_exit(1, "%s prlimit --fsize=5000000 %s scene.json --set slm=null",
                    format("%s -n 2 %s scene.json --set slm=null : -n 1", MPIRUN, command),
                    command),
        "File too large");
    assert_one_message_and_no_output(
        expect_exit(1, "mkdir -p other; %s --wdir other %s ../scene.json", two, command),
        "a folder that all ranks share");
    assert_one_message_and_no_output(expect_on_ranks(2, 2, "-o failed.tif --resume"), "--resume");
    assert_one_message_and_no_output(expect_on_ranks(2, 3, "-o failed.tif --memory x"), "--memory");
}

static void ranks_that_cannot_share_memory_send_messages(void **state) {
    const char *container = "unshare --map-current-user --ipc";
    if (run("%s true", container).status != 0)
        skip(); /* this machine lets no one make a container */
    write_varied_scene(1, 300, 200);
    render_to("expected.tif");
    const char *command = format("cgh-gen -q scene.json --device %s -o", test_device_name),
               *first = format("%s -n 1 %s", MPIRUN, command),
               *second = format(": -n 1 %s %s", container, command);
    expect_exit(0, "%s h.tif %s h.tif", first, second);
    assert_same_hologram("h.tif", "expected.tif");
    assert_one_message_and_no_output(
        expect_exit(1, "HIFFT_EXCHANGE=shared-memory %s failed.tif %s failed.tif", first, second),
        "the ranks cannot share any");
}

RUN_SUITE(TEST(any_number_of_ranks_equals_one_process), TEST(ranks_write_tiles),
          TEST(ranks_write_a_mask_file), TEST(traffic_follows_the_model_and_memory_is_shared),
          TEST(a_failure_on_one_rank_ends_them_all),
          TEST(ranks_that_cannot_share_memory_send_messages))
