/* What a job has to work with: the machine, its scratch folders, and a workspace. */
#ifndef CGH_RESOURCES_H
#define CGH_RESOURCES_H

#include "scratch.h"
#include "workspace.h"

typedef struct cgh_resources {
    cgh_workspace *workspace;
    bool owns_workspace;
    cgh_scratch scratch;
    cgh_machine machine;
    hifft_simd simd;
    cgh_gpu gpu; /* once it has been found */
} cgh_resources;

/* Takes the caller's workspace, or makes one. Free the resources whatever the status. */
cgh_status cgh_resources_begin(cgh_resources *resources, const cgh_caller *caller);
void cgh_resources_free(cgh_resources *resources);

/* Finds the scratch folders, the threads, and the GPU if one is asked for. The path may be NULL. */
cgh_status cgh_survey_machine(cgh_resources *resources, const cgh_caller *caller,
                              const char *output_path);
/* Starts the GPU, unless the workspace has. */
cgh_status cgh_find_gpu(cgh_resources *resources, const cgh_caller *caller);

hifft_options cgh_engine_options(const cgh_caller *caller, cgh_device device);

cgh_status cgh_survey_host(const cgh_resources *resources, const cgh_caller *caller,
                           cgh_host *host);

#endif
