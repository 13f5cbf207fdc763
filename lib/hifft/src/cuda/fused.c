/* Builds, loads and launches fused kernels. */
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "os/library.h"
#include "os/text.h"

static bool open_driver(hifft_cuda_driver *driver) {
    os_library *library = os_library_load("libcuda.so.1", false);
    return library && os_library_find(library, "cuModuleLoadData", &driver->load) &&
           os_library_find(library, "cuModuleUnload", &driver->unload) &&
           os_library_find(library, "cuModuleGetFunction", &driver->find) &&
           os_library_find(library, "cuFuncSetAttribute", &driver->set_attribute) &&
           os_library_find(library, "cuLaunchKernel", &driver->launch) &&
           os_library_find(library, "cuGetErrorString", &driver->describe);
}

static hifft_status check(const hifft_gpu *gpu, CUresult result, const char *doing,
                          hifft_error *error) {
    const char *cause = NULL;
    if (result == CUDA_SUCCESS)
        return HIFFT_OK;
    gpu->driver.describe(result, &cause);
    return hifft_fail(error, result == CUDA_ERROR_OUT_OF_MEMORY ? HIFFT_NO_MEMORY : HIFFT_FAILED,
                      "the GPU failed while %s a fused kernel: %s", doing,
                      cause ? cause : "an unknown error");
}

hifft_status hifft_gpu_open_fuser(hifft_gpu *gpu, const struct cudaDeviceProp *device,
                                  const char *folder, hifft_error *error) {
    const char *wanted = getenv("HIFFT_KERNELS");
    gpu->always_fuses = wanted && strcmp(wanted, "fused") == 0;
    if (wanted && strcmp(wanted, "cufft") == 0)
        return HIFFT_OK;
    if (wanted && *wanted && !gpu->always_fuses)
        return hifft_fail(error, HIFFT_INVALID, "HIFFT_KERNELS is \"%s\"; expected fused or cufft",
                          wanted);
    if (folder && !(gpu->kernel_folder = os_strdup(folder)))
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for the GPU workers");
    gpu->fuser = (hifft_fuser){.limits = {(int)device->sharedMemPerBlockOptin,
                                          (int)device->sharedMemPerMultiprocessor,
                                          device->maxThreadsPerMultiProcessor},
                               .place = HIFFT_ON_GPU};
    gpu->speed.can_fuse =
        open_driver(&gpu->driver) &&
        hifft_compiler_open(&gpu->compiler, 10 * device->major + device->minor, gpu->kernel_folder);
    if (gpu->always_fuses && !gpu->speed.can_fuse)
        return hifft_fail(error, HIFFT_INVALID,
                          "HIFFT_KERNELS is \"fused\", but there is no NVRTC for this GPU");
    return HIFFT_OK;
}

static void unload(const hifft_gpu *gpu, hifft_kernel *kernel) {
    if (kernel->module)
        gpu->driver.unload(kernel->module);
    cudaFree(kernel->twiddles);
    kernel->module = kernel->function = kernel->twiddles = NULL;
}

void hifft_gpu_close_fuser(hifft_gpu *gpu) {
    for (hifft_kernel *kernel = gpu->fuser.kernels; kernel; kernel = kernel->next)
        unload(gpu, kernel);
    hifft_fuser_free(&gpu->fuser);
    free(gpu->kernel_folder);
}

/* Like cuFFT's tables, twiddles come out of the memory that is set aside from the budget. This
 * must not join the side streams, since a launch on one may follow. */
static hifft_status upload_twiddles(hifft_gpu *gpu, hifft_kernel *kernel, hifft_error *error) {
    int64_t bytes;
    float *table = hifft_make_twiddles(&kernel->tiling, &kernel->recipe.demand, &bytes);
    if (!table)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a kernel's twiddles");
    hifft_status status =
        hifft_cuda_check(cudaMalloc(&kernel->twiddles, (size_t)bytes), "allocating memory", error);
    if (status == HIFFT_OK)
        status = hifft_copy_across(kernel->twiddles, table, bytes, gpu->streams[0].handle, error);
    free(table);
    return status;
}

static hifft_status load(hifft_gpu *gpu, hifft_kernel *kernel, hifft_code code,
                         hifft_error *error) {
    const hifft_cuda_driver *driver = &gpu->driver;
    CUmodule module;
    CUfunction function;
    HIFFT_TRY(hifft_cuda_check(cudaSetDevice(gpu->ordinal), "being selected", error));
    HIFFT_TRY(check(gpu, driver->load(&module, code.bytes), "loading", error));
    kernel->module = module;
    HIFFT_TRY(check(gpu, driver->find(&function, module, HIFFT_KERNEL_NAME), "loading", error));
    HIFFT_TRY(check(gpu,
                    driver->set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                          8 * kernel->tiling.size),
                    "giving shared memory to", error));
    kernel->function = function;
    return upload_twiddles(gpu, kernel, error);
}

static hifft_status build(hifft_gpu *gpu, hifft_kernel *kernel, hifft_error *error) {
    char *source = hifft_write_source(&kernel->recipe, &kernel->tiling);
    if (!source)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a kernel's source");
    hifft_code code = {0};
    hifft_status status =
        hifft_find_code(&gpu->compiler, source, hifft_op_headers(&kernel->recipe), &code, error);
    if (status == HIFFT_OK)
        status = load(gpu, kernel, code, error);
    if (status != HIFFT_OK)
        unload(gpu, kernel);
    free(code.bytes);
    free(source);
    return status;
}

/* Each takes a thread of its own. Any more than these are built when they are launched. */
hifft_status hifft_gpu_build_foreseen(hifft_gpu *gpu, hifft_error *error) {
    enum { AT_ONCE = 32 };
    hifft_kernel *wanted[AT_ONCE];
    int count = 0;
    for (hifft_kernel *kernel = gpu->fuser.kernels; kernel && count < AT_ONCE;
         kernel = kernel->next)
        if (kernel->is_wanted && !kernel->function)
            wanted[count++] = kernel;
    hifft_status statuses[AT_ONCE];
    hifft_error errors[AT_ONCE];
#pragma omp parallel for schedule(dynamic) \
    num_threads(hifft_max(hifft_min(gpu->info->threads, count), 1))
    for (int i = 0; i < count; i++)
        statuses[i] = build(gpu, wanted[i], &errors[i]);
    for (int i = 0; i < count; i++)
        if (statuses[i] != HIFFT_OK)
            return hifft_fail(error, statuses[i], "%s", errors[i].message);
    return HIFFT_OK;
}

static hifft_status want_launch(void *context, hifft_launch *launch, hifft_error *error) {
    (void)context, (void)error;
    launch->kernel->is_wanted = true;
    return HIFFT_OK;
}

static hifft_status skip_action(void *context, hifft_action *action, hifft_error *error) {
    (void)context, (void)action, (void)error;
    return HIFFT_OK;
}

/* Blocks differ only in the actions that they skip, so one at each limit stands for all. */
hifft_status hifft_gpu_foresee(hifft_gpu *gpu, hifft_pass *pass, hifft_error *error) {
    const hifft_driver driver = {NULL, want_launch, skip_action, NULL, hifft_work_lines(gpu, pass)};
    const int64_t first = pass->options.first_line, end = first + pass->options.line_count;
    for (int64_t line = first; line < end && pass->fusion.teeth;) {
        const hifft_block block = {.first_line = line,
                                   .line_count = hifft_min(pass->gpu_lines, end - line),
                                   .length = pass->options.length};
        HIFFT_TRY(hifft_fuser_run(&gpu->fuser, pass, &block, &driver, error));
        int64_t change = end;
        for (const hifft_action *action = pass->actions;
             action < pass->actions + pass->action_count; action++)
            if (action->end_line > line)
                change =
                    hifft_min(change, hifft_action_covers(action, &block) ? action->end_line
                                                                          : action->first_line);
        line += hifft_max((change - line) / pass->gpu_lines, 1) * pass->gpu_lines;
    }
    return HIFFT_OK;
}

static hifft_status count_launch(void *count, hifft_launch *launch, hifft_error *error) {
    (void)launch, (void)error;
    ++*(int *)count;
    return HIFFT_OK;
}

static hifft_status refuse_action(void *context, hifft_action *action, hifft_error *error) {
    (void)context, (void)action, (void)error;
    return HIFFT_STOPPED;
}

bool hifft_is_one_launch(hifft_gpu *gpu, hifft_pass *pass) {
    int count = 0;
    const hifft_driver driver = {&count, count_launch, refuse_action, NULL,
                                 hifft_work_lines(gpu, pass)};
    const hifft_block block = {.first_line = pass->options.first_line,
                               .line_count = pass->options.line_count,
                               .length = pass->options.length};
    return pass->fusion.teeth == block.length && block.line_count <= pass->gpu_lines &&
           hifft_fuser_run(&gpu->fuser, pass, &block, &driver, NULL) == HIFFT_OK && count == 1;
}

hifft_status hifft_gpu_launch_fused(hifft_gpu *gpu, hifft_launch *launch, cudaStream_t stream,
                                    hifft_error *error) {
    hifft_kernel *kernel = launch->kernel;
    os_lock(&gpu->building);
    const hifft_status status = kernel->function ? HIFFT_OK : build(gpu, kernel, error);
    os_unlock(&gpu->building);
    HIFFT_TRY(status);
    hifft_point_at_twiddles(launch);
    void *parameters = &launch->parameters;
    return check(gpu,
                 gpu->driver.launch(kernel->function, (unsigned)launch->tiles, 1, 1,
                                    (unsigned)kernel->tiling.threads, 1, 1,
                                    8 * (unsigned)kernel->tiling.size, stream, &parameters, NULL),
                 "launching", error);
}
