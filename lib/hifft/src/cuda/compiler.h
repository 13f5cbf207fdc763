/* Compiles fused kernels with NVRTC, which is loaded on first use, and keeps them in a folder. */
#ifndef HIFFT_COMPILER_H
#define HIFFT_COMPILER_H

#include <nvrtc.h>

#include "fuse/recipe.h"

typedef struct hifft_compiler {
    int architecture;   /* such as 90 */
    int version[2];     /* NVRTC's */
    const char *folder; /* or NULL */
    __typeof__(nvrtcCreateProgram) *create;
    __typeof__(nvrtcDestroyProgram) *destroy;
    __typeof__(nvrtcCompileProgram) *compile;
    __typeof__(nvrtcGetProgramLogSize) *log_size, *code_size, *assembly_size;
    __typeof__(nvrtcGetProgramLog) *log, *code, *assembly;
} hifft_compiler;

/* False if there is no NVRTC, or if it does not know the architecture. */
bool hifft_compiler_open(hifft_compiler *compiler, int architecture, const char *folder);

/* The caller frees `bytes`. */
typedef struct hifft_code {
    char *bytes;
    size_t size;
} hifft_code;

typedef enum hifft_code_form { HIFFT_MACHINE_CODE, HIFFT_ASSEMBLY } hifft_code_form;

/* Any number of threads may call these. `headers` are beside the engine's own, and may be NULL. */
hifft_status hifft_compile(const hifft_compiler *compiler, const char *source,
                           const hifft_source_file *headers, hifft_code_form form, hifft_code *code,
                           hifft_error *error);
/* Takes the machine code from the folder if it is there and whole, and otherwise compiles it and
 * tries to save it there. What cannot be saved is kept for the life of the process. */
hifft_status hifft_find_code(const hifft_compiler *compiler, const char *source,
                             const hifft_source_file *headers, hifft_code *code,
                             hifft_error *error);

#endif
