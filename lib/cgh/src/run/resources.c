#include "resources.h"

cgh_status cgh_resources_begin(cgh_resources *resources, const cgh_caller *caller) {
    resources->workspace = caller->options.workspace;
    if (resources->workspace)
        return CGH_OK;
    CGH_TRY(cgh_workspace_create(&resources->workspace, caller->error));
    resources->owns_workspace = true;
    cgh_workspace_expect(resources->workspace, 1, 1);
    return CGH_OK;
}

void cgh_resources_free(cgh_resources *resources) {
    if (resources->owns_workspace)
        cgh_workspace_destroy(resources->workspace);
}

hifft_options cgh_engine_options(const cgh_caller *caller, cgh_device device) {
    return (hifft_options){.struct_size = sizeof(hifft_options),
                           .device = device == CGH_CPU   ? HIFFT_CPU
                                     : device == CGH_GPU ? HIFFT_GPU
                                                         : HIFFT_HYBRID,
                           .threads = caller->options.threads,
                           .gpu_memory = caller->options.gpu_memory,
                           .ranks = caller->options.ranks};
}

cgh_status cgh_find_gpu(cgh_resources *resources, const cgh_caller *caller) {
    const hifft_options options = cgh_engine_options(caller, CGH_HYBRID);
    hifft_error cause;
    return cgh_engine_status(
        caller, cgh_workspace_gpu(resources->workspace, &options, &resources->gpu, &cause), &cause);
}

cgh_status cgh_survey_host(const cgh_resources *resources, const cgh_caller *caller,
                           cgh_host *host) {
    const hifft_options options = cgh_engine_options(caller, CGH_CPU);
    hifft_error cause;
    return cgh_engine_status(
        caller, cgh_workspace_host(resources->workspace, &options, host, &cause), &cause);
}

cgh_status cgh_survey_machine(cgh_resources *resources, const cgh_caller *caller,
                              const char *output_path) {
    if (cgh_scratch_choose(&resources->scratch, caller->options.scratch, output_path,
                           caller->error) != CGH_OK) {
        cgh_add_context(caller->error, "%s", CGH_NAME(caller, "scratch"));
        return CGH_INVALID;
    }
    cgh_host host;
    CGH_TRY(cgh_survey_host(resources, caller, &host));
    resources->machine.threads = host.threads;
    resources->simd = host.simd;
    const bool needs_gpu =
        caller->options.device == CGH_GPU || caller->options.device == CGH_HYBRID;
    const cgh_status status = needs_gpu ? cgh_find_gpu(resources, caller) : CGH_OK;
    if (status == CGH_FAILED)
        cgh_add_context(caller->error, "no usable GPU");
    return status;
}
