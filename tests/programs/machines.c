/* Other launchers, the system's limits, and memory while inputs are read. */
#include "os/memory.h"
#include "program.h"

static void write_small_scene(void) {
    write_noise("image.npy", 9, 7, 0.1, 1);
    write_scene("'size': 64, 'encoding': 'phase'", "'fit': 'stretch', 'distance': '1mm'");
}

static void several_tasks_of_another_launcher_are_refused(void **state) {
    static const char *const launchers[] = {"PMI_SIZE=2 PMI_RANK=0",
                                            "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=3", "PMIX_RANK=1"};
    write_small_scene();
    for (int i = 0; i < COUNT(launchers); i++) {
        assert_contains(expect_exit(2, "%s cgh-gen scene.json -o h.tif", launchers[i]).errors,
                        "each would do the whole job");
        expect_exit(2, "%s cgh-gen scene.json -o out/", launchers[i]);
        assert_false(exists("h.tif"));
        expect_exit(0, "%s cgh-gen scene.json -o out/ --shard 0/2", launchers[i]);
    }
    /* A batch script has the job's count, and is one task. */
    expect_exit(0, "SLURM_NTASKS=4 SLURM_PROCID=0 PMI_SIZE=1 cgh-gen scene.json -o h.tif");
}

static void control_groups_limit_memory_and_threads(void **state) {
    expect_exit(0, "mkdir -p proc/self sys/fs/cgroup/job/step sys/fs/cgroup/cpu/old");
    write_text("proc/self/cgroup", "0::/job/step\n");
    write_text("sys/fs/cgroup/job/memory.max", "9000\n");
    write_text("sys/fs/cgroup/job/memory.high", "5000\n");
    write_text("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    assert_near(os_available_memory("."), 5000, 0);
    assert_int_equal(os_usable_threads(".", 64), 64);
    write_text("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    assert_int_equal(os_usable_threads(".", 64), 3);
    write_text("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/old\n");
    write_text("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    write_text("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    write_text("sys/fs/cgroup/cpu/old/cpu.cfs_period_us", "100000\n");
    write_text("sys/fs/cgroup/cpu/old/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(os_usable_threads(".", 64), 4);

    expect_exit(0, "rm -r proc");
    assert_between(os_available_memory("."), 1e6, 1e14);
    write_text("sys/fs/cgroup/memory.max", "7000\n");
    assert_near(os_available_memory("."), 7000, 0);
}

static void a_limit_on_addresses_is_kept(void **state) {
    write_small_scene();
    static const char *const limits[] = {"-v 200000", "-d 150000"};
    for (int i = 0; i < COUNT(limits); i++) {
        expect_exit(0, "ulimit %s; cgh-gen scene.json -o h.tif --set size=5000 --report r.json",
                    limits[i]);
        assert_between(report_number("r.json", "plan.host_bytes"), 1, 200e6);
    }
}

/* The kernel counts what a process has written to, so this stops one that takes more than it may.
 */
static outcome run_in_40_mib(void) {
    return run(
        "ulimit -d 80000; cgh-gen scene.json -o h.tif --memory 40M --threads 1 --report r.json");
}

static void memory_holds_while_inputs_are_parsed(void **state) {
    write_scene("'size': 4, 'layers': [], 'points': 'points'", "");
    expect_exit(0, "yes 0,0,1 | head -n 4000000 >points");
    assert_contains(run_in_40_mib().errors, "points need 24.0 MiB");
    write_text("points", "ply\nformat ascii 1.0\nelement vertex 4000000\nproperty float "
                         "x\nproperty float y\nproperty float z\nend_header\n");
    assert_contains(run_in_40_mib().errors, "4000000 points need");
    expect_exit(0, "yes 0,0,1 | head -n 150000 >points");
    assert_int_equal(run_in_40_mib().status, 0);
    assert_between(report_number("r.json", "peak_host_bytes"), 1, 40 << 20);

    write_text("points", "0,0,1\n");
    write_scene(
        format("'size': 4, 'layers': [], 'points': 'points', 'description': '%016000000d'", 0), "");
    assert_contains(run_in_40_mib().errors, "scene.json: the job does not fit: reading this needs");
    write_scene(
        format("'size': 4, 'layers': [], 'points': 'points', 'description': '%02000000d'", 0), "");
    assert_int_equal(run_in_40_mib().status, 0);
    assert_between(report_number("r.json", "peak_host_bytes"), 1, 40 << 20);
}

static void one_long_row_fits(void **state) {
    write_small_scene();
    expect_exit(0, "cgh-gen scene.json -o h.tif --set size=[4194304,1] --memory 1G --device cpu "
                   "--threads 2 --report r.json");
    assert_between(report_number("r.json", "peak_host_bytes"), 1,
                   report_number("r.json", "plan.host_bytes"));
}

/* Each band of rows computes the whole spectrum again, so bands are what makes a job slow. */
static void a_little_less_memory_does_not_repeat_the_work(void **state) {
    write_small_scene();
    int planned = 0;
    for (int mib = 40; mib >= 20; mib--) {
        if (run("cgh-gen scene.json -o h.tif --set size=[1800,1400] --tile 512 --memory %dM "
                "--device cpu --dry-run --report r.json",
                mib)
                .status != 0)
            break;
        assert_between(report_number("r.json", "plan.bands"), 1, 3);
        planned++;
    }
    assert_in_range(planned, 12, 20);
}

/* A first look that finds no nvcc leaves NOTFOUND in the cache. */
static void nvcc_is_found_after_the_first_configure(void **state) {
    if (run("command -v nvcc").status != 0)
        skip();
    expect_exit(
        0,
        "'%s' -S '%s' -B later -DCMAKE_CUDA_COMPILER=NOTFOUND -DBUILD_TESTING=OFF -DCGH_MPI=OFF && "
        "grep -q kernels.cu later/compile_commands.json",
        CMAKE_COMMAND, source_folder);
}

/* The headers here are those of this machine's Nettle, with the two changes that 4.0 made. */
static void hashing_compiles_with_nettle_4(void **state) {
    expect_exit(0, "mkdir nettle");
    write_text("nettle/version.h", "#define NETTLE_VERSION_MAJOR 4\n");
    write_text("nettle/sha2.h", "#include_next <nettle/sha2.h>\n#undef sha256_digest\n"
                                "void sha256_digest(struct sha256_ctx *, uint8_t *);\n");
    expect_exit(0,
                "lib='%s/lib'; cc -fsyntax-only -isystem . -I\"$lib/cgh/include\" "
                "-I\"$lib/cgh/src\" -I\"$lib/os/include\" \"$lib/cgh/src/formats/digest.c\"",
                source_folder);
}

RUN_SUITE(TEST(nvcc_is_found_after_the_first_configure), TEST(hashing_compiles_with_nettle_4),
          TEST(a_little_less_memory_does_not_repeat_the_work),
          TEST(several_tasks_of_another_launcher_are_refused),
          TEST(control_groups_limit_memory_and_threads), TEST(a_limit_on_addresses_is_kept),
          TEST(memory_holds_while_inputs_are_parsed), TEST(one_long_row_fits))
