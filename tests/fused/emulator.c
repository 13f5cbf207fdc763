#include "emulator.h"

#include <dlfcn.h>

#include "cpu_worker.h"
#include "matrix.h"
#include "os/text.h"

const hifft_limits TURING = {64 << 10, 64 << 10, 1024}, AMPERE = {99 << 10, 100 << 10, 1536},
                   HOPPER = {227 << 10, 228 << 10, 2048}, TINY = {1664, 8 << 10, 1024};

static emulator state;
static bool is_emulating;
static os_mutex turn_to_run;

void stop_emulating(void) {
    for (hifft_kernel *kernel = state.fuser.kernels; kernel; kernel = kernel->next)
        free(kernel->twiddles);
    hifft_fuser_free(&state.fuser);
    is_emulating = false;
}

emulator *start_emulating(hifft_limits limits) {
    stop_emulating();
    if (system("${CXX:-c++} --version >/dev/null") != 0)
        skip();
    state = (emulator){{limits, HIFFT_ON_HOST, .kernels = NULL}, .work_lines = 64};
    is_emulating = true;
    return &state;
}

#define COMPILER "${CXX:-c++} -std=c++17 -w -fPIC -fvisibility=hidden -ffp-contract=off "

/* The headers come from the source tree, which is where the library's copies came from. The first
 * takes longer than a kernel, so it is compiled once. */
static bool build(hifft_kernel *kernel) {
    static int count;
    if (count == 0 &&
        system(format(COMPILER "'%s/tests/fused/cuda_on_cpu.hpp' -o cuda_on_cpu.hpp.gch",
                      source_folder)) != 0)
        return false;
    char *source = hifft_write_source(&kernel->recipe, &kernel->tiling),
         *library = os_asprintf("./kernel%d.so", count++),
         *command = os_asprintf(
             COMPILER "-shared -I'%s/lib/hifft/src/fuse/device' -I'%s/lib/hifft/include' "
                      "-I'%s/lib/cgh/src' -I'%s/lib/cgh/include' -I'%s/tests/fused' "
                      "-include cuda_on_cpu.hpp -x c++ - -o %s",
             source_folder, source_folder, source_folder, source_folder, source_folder, library);
    FILE *compiler = popen(command, "w");
    fprintf(compiler, "%s\n#pragma GCC visibility push(default)\nDEFINE_LAUNCHER(%d)\n", source,
            kernel->tiling.size);
    if (pclose(compiler) == 0 && (kernel->module = dlopen(library, RTLD_NOW)))
        kernel->function = dlsym(kernel->module, "launch");
    int64_t bytes;
    kernel->twiddles = hifft_make_twiddles(&kernel->tiling, &kernel->recipe.demand, &bytes);
    free(source), free(library), free(command);
    return kernel->function;
}

static hifft_status launch_kernel(void *context, hifft_launch *launch, hifft_error *error) {
    hifft_kernel *kernel = launch->kernel;
    state.launches++;
    kernel->is_wanted = true;
    if (state.only_lists)
        return HIFFT_OK;
    if (!kernel->function && !build(kernel))
        return hifft_fail(error, HIFFT_FAILED, "a kernel does not compile");
    hifft_point_at_twiddles(launch);
    bool (*run)(const void *, unsigned) = __extension__(__typeof__(run)) kernel->function;
    return run(&launch->parameters, (unsigned)launch->tiles)
               ? HIFFT_OK
               : hifft_fail(error, HIFFT_FAILED, "a kernel missed a barrier or left its tile");
}

typedef struct held_block {
    const hifft_worker *worker;
    hifft_block block;
} held_block;

static hifft_status run_unfused(void *context, hifft_action *action, hifft_error *error) {
    const held_block *held = context;
    const hifft_block *block = &held->block;
    char *buffer = block->buffer[action->buffer];
    state.unfused_actions++;
    if (state.only_lists)
        return HIFFT_OK;
    if (action->io)
        return hifft_action_exchange(action, held->worker, block->first_line, block->line_count,
                                     buffer, 8 * block->length, error);
    if (action->op)
        return action->on_cpu(action->arguments, block) ? HIFFT_STOPPED : HIFFT_OK;
    /* What is left is one of many loads of rows. */
    for (int64_t line = 0; line < block->line_count; line++)
        memcpy(buffer + 8 * (line * block->length + action->window.line_start),
               hifft_window_address(&action->window, block->first_line + line),
               8 * (size_t)action->window.count);
    return HIFFT_OK;
}

static void *not_numbers(int64_t values) {
    return memset(malloc(8 * (size_t)values), 0xFF, 8 * (size_t)values);
}

static hifft_status emulate(hifft_pass *pass, const hifft_worker *worker, hifft_block block,
                            hifft_error *error) {
    for (int i = 0; i < 2; i++) {
        block.buffer[i] = not_numbers(block.line_count * block.length);
        block.stride[i] = block.length;
    }
    const hifft_driver driver = {&(held_block){worker, block}, launch_kernel, run_unfused,
                                 not_numbers(state.work_lines * block.length), state.work_lines};
    const hifft_status status = hifft_fuser_run(&state.fuser, pass, &block, &driver, error);
    free(block.buffer[0]), free(block.buffer[1]), free(driver.work_area);
    return status;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
__typeof__(hifft_cpu_run_block) __real_hifft_cpu_run_block, __wrap_hifft_cpu_run_block;

hifft_status __wrap_hifft_cpu_run_block(hifft_pass *pass, const hifft_worker *worker,
                                        hifft_block block, hifft_error *error) {
    hifft_pass own = *pass;
    os_lock(&turn_to_run);
    if (is_emulating)
        hifft_fuser_consider(&state.fuser, &own);
    const hifft_status status = own.fusion.teeth ? emulate(&own, worker, block, error) : HIFFT_OK;
    os_unlock(&turn_to_run);
    return own.fusion.teeth && !state.only_lists
               ? status
               : __real_hifft_cpu_run_block(pass, worker, block, error);
}
// NOLINTEND(bugprone-reserved-identifier)
