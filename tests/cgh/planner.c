/* The planner, on machines that need not exist. */
#include <sys/stat.h>

#include "files.h"
#include "os/memory.h"
#include "plan/planner.h"
#include "propagate/schedule.h"

static const double GIB = 0x1p30;

/* Layers that fill a square hologram. */
typedef struct imagined {
    cgh_extent extent;
    hifft_precision precision;
    double mappable_bytes;
} imagined;

static imagined square(int64_t side, int layers) {
    return (imagined){
        .extent = {&cgh_angular_spectrum, {side, side}, side, side, side, .plane_count = layers}};
}

static void add_light(cgh_program *program, const cgh_plane *plane, cgh_row_request request) {
    cgh_add_apply(program, &cgh_layer_op, (double)plane->rows.count);
}

static void write_layers(const void *context, cgh_program *program) {
    static const cgh_plane_kind kind = {.add_light = add_light};
    static cgh_plane planes[4096];
    const cgh_extent *extent = context;
    const int64_t side = extent->output_rows;
    for (int i = 0; i < extent->plane_count; i++)
        planes[i] = (cgh_plane){.rows = {0, side}, .kind = &kind};
    const cgh_geometry geometry = {
        {side, side}, {side, side}, {1e-6, 1e-6}, 0.5e-6, .reach = {1, 1}};
    cgh_add_propagation(
        program, &(cgh_propagation){
                     extent, geometry, planes, extent->plane_count,
                     .sink = {{0, side}, &cgh_encode_op, .coding = {.width = (int32_t)side}}});
}

static bool declare(const void *extent, cgh_setting *setting) {
    return cgh_declare_schedule(extent, setting);
}

static cgh_plan plan_for(imagined job, cgh_machine machine) {
    cgh_problem problem = {.precision = job.precision,
                           .needs.mappable_bytes = job.mappable_bytes,
                           .declare = declare,
                           .write = write_layers,
                           .context = &job.extent};
    cgh_describe_schedule(&job.extent, &problem);
    machine.threads = 16;
    machine.resident_limit = machine.host_budget;
    cgh_plan plan;
    assert_int_equal(cgh_choose_plan(&problem, &machine, &plan, NULL), CGH_OK);
    return plan;
}

static cgh_plan plan_on(imagined job, cgh_device device, double host, double gpu) {
    return plan_for(job, (cgh_machine){device, .host_budget = host, .gpu_budget = gpu,
                                       .gpu_overhead = 0.75 * GIB});
}

static void the_field_lies_on_the_gpu_if_it_fits_and_otherwise_on_the_host(void **state) {
    const cgh_plan roomy = plan_on(square(80000, 3), CGH_AUTO, 120 * GIB, 78 * GIB);
    assert_true(roomy.fits && roomy.setting.choice.field_place == HIFFT_ON_GPU &&
                roomy.setting.choice.bands == 1);
    assert_between(roomy.host_bytes, 0, GIB);
    const cgh_plan tight = plan_on(square(80000, 3), CGH_AUTO, 120 * GIB, 7 * GIB);
    assert_true(tight.fits && tight.setting.choice.field_place == HIFFT_ON_HOST &&
                tight.setting.choice.slab_place == HIFFT_ON_GPU);
    const cgh_plan halved = plan_on(square(120000, 3), CGH_AUTO, 100 * GIB, 78 * GIB);
    assert_true(halved.fits && halved.setting.choice.field_place == HIFFT_ON_GPU &&
                halved.setting.choice.bands == 2);
    assert_int_equal(
        plan_on(square(80000, 3), CGH_HYBRID, 120 * GIB, 78 * GIB).setting.choice.field_place,
        HIFFT_ON_HOST);
}

static void memory_does_not_grow_with_the_layers(void **state) {
    static const int64_t sides[] = {20000, 20011}; /* the second is prime, and cannot fold */
    for (int i = 0; i < COUNT(sides); i++) {
        const double field = 8 * pow((double)sides[i], 2);
        for (int layers = 1; layers <= 4096; layers *= 4)
            assert_between(plan_on(square(sides[i], layers), CGH_CPU, 1e15, 0).host_bytes, field,
                           1.6 * field);
    }
}

static void a_small_job_does_not_start_the_gpu(void **state) {
    const cgh_plan small = plan_on(square(2048, 3), CGH_CPU, 8 * GIB, 0);
    const cgh_plan large = plan_on(square(20000, 3), CGH_CPU, 8 * GIB, 0);
    assert_true(cgh_plan_beats_gpu_start(&small, 1));
    assert_false(cgh_plan_beats_gpu_start(&small, 600));
    assert_false(cgh_plan_beats_gpu_start(&large, 1));
}

static void a_plan_keeps_its_budgets_and_a_refusal_names_enough(void **state) {
    int fitting = 0;
    for (int i = 0; i < 300; i++) {
        imagined problem = square(1 + random_below(60000), 1 + (int)random_below(12));
        problem.extent.is_stepwise = !random_below(4);
        problem.precision = (hifft_precision)random_below(2);
        problem.extent.lit_columns = 1 + random_below(problem.extent.lit_columns);
        problem.mappable_bytes = (double)random_below(2) * GIB;
        const cgh_device device = (cgh_device)random_below(4);
        const double host = 24 * GIB * random_fraction(), gpu = 24 * GIB * random_fraction();
        const cgh_plan plan = plan_on(problem, device, host, gpu);
        assert_int_equal(plan.fits, plan.host_bytes <= host && plan.gpu_bytes <= gpu + 0.75 * GIB);
        const cgh_choice choice = plan.setting.choice;
        const cgh_matrix field = plan.setting.matrices[CGH_FIELD];
        assert_true(field.width * choice.fold * choice.splits >= problem.extent.lit_columns);
        assert_true(field.height * choice.bands >=
                    problem.extent.output_rows * choice.fold * choice.splits);
        fitting += plan.fits;
        if (!plan.fits && device == CGH_CPU)
            assert_true(plan_on(problem, device, plan.host_bytes, gpu).fits);
    }
    assert_in_range(fitting, 100, 290);
}

static void the_largest_scene_is_refused_without_overflow(void **state) {
    imagined problem = square(1 << 29, 4096);
    problem.precision = HIFFT_DOUBLE;
    const cgh_plan plan = plan_on(problem, CGH_AUTO, 1e12, 1e11);
    assert_false(plan.fits);
    assert_between(plan.host_bytes + plan.gpu_bytes, 0x1p56, 0x1p64);
}

static cgh_plan plan_beyond(imagined problem, cgh_machine machine) {
    machine.gpu_budget = machine.device == CGH_CPU ? 0 : 78 * GIB;
    return plan_for(problem, machine);
}

static void beyond_memory_it_takes_the_cheaper_of_files_and_bands(void **state) {
    const imagined problem = square(262144, 3);
    cgh_machine machine = {
        .device = CGH_AUTO, .host_budget = 64 * GIB, .scratch_folders = 1, .scratch_room = 4e12};
    const cgh_plan one_disk = plan_beyond(problem, machine);
    assert_true(one_disk.fits && one_disk.setting.choice.bands > 1 && one_disk.scratch_bytes == 0);
    machine.scratch_folders = 32;
    assert_int_equal(plan_beyond(problem, machine).setting.choice.field_place, HIFFT_IN_FILES);
    machine.scratch_folders = 1;
    machine.device = CGH_CPU;
    machine.host_budget = 16 * GIB;
    const cgh_plan slow = plan_beyond(problem, machine);
    assert_true(slow.fits && slow.setting.choice.field_place == HIFFT_IN_FILES &&
                slow.setting.choice.bands == 1);
    assert_between(slow.scratch_bytes, 512 * GIB, machine.scratch_room);
    machine.scratch_room = GIB;
    const cgh_plan no_disk = plan_beyond(problem, machine);
    assert_true(no_disk.fits && no_disk.setting.choice.bands > 32 && no_disk.scratch_bytes == 0);
}

static void files_that_the_system_can_cache_cost_less(void **state) {
    cgh_machine machine = {
        .device = CGH_CPU, .host_budget = GIB / 4, .scratch_folders = 1, .scratch_room = 4e12};
    const cgh_plan on_disk = plan_beyond(square(16384, 3), machine);
    assert_true(on_disk.fits && on_disk.scratch_bytes > 0);
    machine.cache_room = on_disk.scratch_bytes / 2;
    assert_true(plan_beyond(square(16384, 3), machine).seconds == on_disk.seconds);
    machine.cache_room = on_disk.scratch_bytes;
    assert_between(plan_beyond(square(16384, 3), machine).seconds, 0, 0.9 * on_disk.seconds);
}

/* This prints the prediction in docs/large.md. */
static void more_nodes_make_a_million_pixels_a_side_quicker(void **state) {
    double seconds = HUGE_VAL;
    for (int nodes = 8; nodes <= 512; nodes *= 4) {
        const cgh_plan plan =
            plan_beyond(square(1000000, 3),
                        (cgh_machine){.device = CGH_GPU, .ranks = nodes, .host_budget = 256 * GIB});
        print_message("%d nodes: %d bands, %.0f GiB each, %.0f s\n", nodes,
                      plan.setting.choice.bands, plan.host_bytes / GIB, plan.seconds);
        assert_true(plan.fits && plan.seconds < seconds);
        seconds = plan.seconds;
    }
}

static void put(const char *path, const char *text) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(format("%.*s", (int)(slash - path), path), 0700);
    write_text(path, text);
}

static void available_memory_heeds_every_control_group_above(void **state) {
    if (ON_WINDOWS)
        skip();
    put("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
    assert_true(os_available_memory(".") == 8000 * 1024);
    put("proc/self/cgroup", "0::/job/step\n");
    put("sys/fs/cgroup/job/step/memory.max", "max\n");
    put("sys/fs/cgroup/job/memory.max", "5000\n");
    put("sys/fs/cgroup/job/memory.current", "3000\n");
    put("sys/fs/cgroup/job/memory.stat", "anon 1000\ninactive_file 1500\nactive_file 500\n");
    assert_true(os_available_memory(".") == 4000);
    put("proc/self/cgroup", "5:cpu:/other\n4:memory:/hidden/by/docker\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "700\n");
    put("sys/fs/cgroup/memory/memory.usage_in_bytes", "100\n");
    assert_true(os_available_memory(".") == 600);
}

RUN_SUITE(TEST(beyond_memory_it_takes_the_cheaper_of_files_and_bands),
          TEST(files_that_the_system_can_cache_cost_less),
          TEST(more_nodes_make_a_million_pixels_a_side_quicker),
          TEST(the_field_lies_on_the_gpu_if_it_fits_and_otherwise_on_the_host),
          TEST(memory_does_not_grow_with_the_layers), TEST(a_small_job_does_not_start_the_gpu),
          TEST(a_plan_keeps_its_budgets_and_a_refusal_names_enough),
          TEST(the_largest_scene_is_refused_without_overflow),
          TEST(available_memory_heeds_every_control_group_above))
