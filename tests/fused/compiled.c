/* Tiles fit every architecture, and NVRTC compiles the kernels of real jobs. This needs no GPU. */
#include "emulator.h"
#include "os/path.h"
#include "scenes.h"

static void check_tile(hifft_demand demand, const hifft_limits *limits) {
    hifft_tiling tiling = hifft_choose_tiling(&demand, limits);
    assert_in_range(tiling.threads, 32, 1024);
    assert_in_range(tiling.threads * tiling.blocks, 32, limits->processor_threads);
    assert_int_equal(hifft_span_from(&tiling, 0), demand.teeth);
    hifft_lay_out(&tiling, &demand, limits);
    assert_in_range(8 * tiling.size, 8 * demand.teeth * tiling.lines * tiling.combs,
                    limits->block_bytes);
}

/* Automatic padding gives multiples of 16 with no prime above 7, and folding divides those. */
static void padded_lengths_have_tiles_that_fit(void **state) {
    const hifft_limits *const devices[] = {&TURING, &AMPERE, &HOPPER};
    for (int trial = 0; trial < 120; trial++) {
        int length = 16;
        for (const double least = exp2(4 + 13 * random_fraction()); length < least;)
            length *= (int[]){2, 3, 5, 7}[random_below(4)];
        const bool by_columns = trial % 2;
        const hifft_limits *limits = devices[trial % 3];
        hifft_demand demand = {length, .group = by_columns ? 1 : 8, .by_columns = by_columns,
                               .keeps = by_columns};
        const int teeth = demand.teeth = hifft_choose_teeth(demand, limits);
        assert_true(teeth > 0 && length % teeth == 0);
        demand.is_outer = teeth < length;
        demand.keeps &= !demand.is_outer;
        check_tile(demand, limits);
        if (teeth < length)
            check_tile((hifft_demand){length, length / teeth, 1, .by_columns = by_columns,
                                      .keeps = by_columns},
                       limits);
    }
}

#ifdef CGH_WITH_CUDA
#include <signal.h>
#include <stdatomic.h>

#include "cuda/compiler.h"
#include "os/thread.h"

static void list_kernels(const char *size, const char *keys) {
    write_noise("image.npy", 8, 8, 0, 1);
    const char *layer = "{'image': 'image.npy', 'distance': '1mm'}";
    write_scene(
        format("'size': %s, 'padding': 'none', 'encoding': 'phase', 'layers': [%s, %s, %s]%s", size,
               layer, layer, layer, keys),
        "");
    render_to("hologram.tif");
}

static void compile_listed(const emulator *own, int architecture) {
    hifft_compiler compiler;
    if (!hifft_compiler_open(&compiler, architecture, NULL))
        skip();
    assert_non_null(own->fuser.kernels);
    for (const hifft_kernel *kernel = own->fuser.kernels; kernel; kernel = kernel->next) {
        if (!kernel->is_wanted)
            continue;
        char *source = hifft_write_source(&kernel->recipe, &kernel->tiling);
        hifft_code code;
        hifft_error error;
        if (hifft_compile(&compiler, source, hifft_op_headers(&kernel->recipe), HIFFT_ASSEMBLY,
                          &code, &error))
            fail_msg("%s\n%s", error.message, source);
        assert_contains(code.bytes, ".entry " HIFFT_KERNEL_NAME);
        assert_int_equal(count_double_instructions(code.bytes), 0);
        free(code.bytes), free(source);
    }
}

static void kernels_compile_and_use_no_doubles(void **state) {
    emulator *own = start_emulating(HOPPER);
    own->only_lists = true;
    list_kernels("[2400, 1568]", ", 'occlusion': 'silhouette'");
    list_kernels("[80000, 17]", "");
    list_kernels("[17, 80000]", "");
    compile_listed(own, 90);
    start_emulating(TURING)->only_lists = true;
    list_kernels("[3840, 2160]", ", 'optimize': {'method': 'gradient', 'iterations': 1}");
    list_kernels("[17, 46656]", ", 'occlusion': 'silhouette'");
    compile_listed(own, 75);
    stop_emulating();
}

static hifft_code find(const hifft_compiler *compiler, const char *source) {
    hifft_code code;
    assert_int_equal(hifft_find_code(compiler, source, NULL, &code, NULL), HIFFT_OK);
    const hifft_code kept = {memcpy(scratch((int64_t)code.size, 1), code.bytes, code.size),
                             code.size};
    free(code.bytes);
    return kept;
}

static nvrtcResult refuse(nvrtcProgram program, int count, const char *const *options) {
    return NVRTC_ERROR_COMPILATION;
}

static bool note_kernel_file(void *context, const char *name) {
    if (strncmp(name, "kernel-", 7) == 0)
        *(const char **)context = format("%s", name);
    return true;
}

static void a_damaged_or_missing_cache_costs_only_time(void **state) {
    const char *source = "__global__ void f(float *x) { *x = 1; }", *path = "";
    hifft_compiler compiler;
    if (!hifft_compiler_open(&compiler, 75, "."))
        skip();
    const hifft_code first = find(&compiler, source);
    hifft_compiler broken = compiler;
    broken.compile = refuse;
    assert_memory_equal(find(&broken, source).bytes, first.bytes, first.size);
    assert_int_equal(
        hifft_find_code(&broken, "__global__ void g() {}", NULL, &(hifft_code){0}, NULL),
        HIFFT_FAILED);

    os_list_folder(".", note_kernel_file, &path);
    size_t size;
    char *bytes = read_bytes(path, &size);
    bytes[size / 2] ^= 1;
    const size_t lengths[] = {size, size / 3, 0};
    for (int i = 0; i < COUNT(lengths); i++) {
        write_bytes(path, bytes, lengths[i]);
        assert_memory_equal(find(&compiler, source).bytes, first.bytes, first.size);
        assert_memory_equal(find(&broken, source).bytes, first.bytes, first.size);
    }
    compiler.folder = broken.folder = "no/such/folder";
    assert_memory_equal(find(&compiler, source).bytes, first.bytes, first.size);
    assert_memory_equal(find(&broken, source).bytes, first.bytes, first.size);
}

static atomic_int interruptions;
static atomic_bool has_compiled;

static void count_interruption(int number, siginfo_t *facts, void *context) {
    interruptions++;
}

static void keep_interrupting(void *context) {
    do
        raise(SIGINT);
    while (!has_compiled);
}

/* This has to be the first compilation of the process. */
static void ctrl_c_stays_the_hosts_during_a_compilation(void **state) {
    hifft_compiler compiler;
    if (!hifft_compiler_open(&compiler, 75, NULL))
        skip();
    struct sigaction own = {.sa_sigaction = count_interruption, .sa_flags = SA_SIGINFO}, before;
    sigaction(SIGINT, &own, &before);
    os_thread thread;
    assert_int_equal(os_thread_start(&thread, keep_interrupting, NULL), 0);
    find(&compiler, "__global__ void interrupted(float *x) { *x = 2; }");
    has_compiled = true;
    os_thread_join(&thread);
    sigaction(SIGINT, &before, &own);
    assert_true(interruptions > 0);
    assert_int_equal(own.sa_flags & (SA_SIGINFO | SA_RESTART), SA_SIGINFO);
}

RUN_SUITE(TEST(ctrl_c_stays_the_hosts_during_a_compilation),
          TEST(padded_lengths_have_tiles_that_fit), TEST(kernels_compile_and_use_no_doubles),
          TEST(a_damaged_or_missing_cache_costs_only_time))
#else
RUN_SUITE(TEST(padded_lengths_have_tiles_that_fit))
#endif
