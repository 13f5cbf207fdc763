#include "compiler.h"

#include <cuda_runtime_api.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cache.h"
#include "os/library.h"
#include "os/thread.h"

enum {
    MOST_HEADERS = 256,
    MOST_ARCHITECTURES = 64,
    LARGEST_CODE = 16 << 20,
    MOST_REMEMBERED = 128
};

static bool knows(os_library *library, int architecture) {
    __typeof__(nvrtcGetNumSupportedArchs) *count_them, *list_them;
    int count = 0, known[MOST_ARCHITECTURES];
    if (!os_library_find(library, "nvrtcGetNumSupportedArchs", &count_them) ||
        !os_library_find(library, "nvrtcGetSupportedArchs", &list_them) ||
        count_them(&count) != NVRTC_SUCCESS || count > MOST_ARCHITECTURES ||
        list_them(known) != NVRTC_SUCCESS)
        return false;
    while (count > 0 && known[count - 1] != architecture)
        count--;
    return count > 0;
}

bool hifft_compiler_open(hifft_compiler *compiler, int architecture, const char *folder) {
    *compiler = (hifft_compiler){.architecture = architecture, .folder = folder};
    __typeof__(nvrtcVersion) *get_version;
    const struct {
        const char *name;
        void *slot;
    } symbols[] = {{"nvrtcVersion", &get_version},
                   {"nvrtcCreateProgram", &compiler->create},
                   {"nvrtcDestroyProgram", &compiler->destroy},
                   {"nvrtcCompileProgram", &compiler->compile},
                   {"nvrtcGetProgramLogSize", &compiler->log_size},
                   {"nvrtcGetProgramLog", &compiler->log},
                   {"nvrtcGetCUBINSize", &compiler->code_size},
                   {"nvrtcGetCUBIN", &compiler->code},
                   {"nvrtcGetPTXSize", &compiler->assembly_size},
                   {"nvrtcGetPTX", &compiler->assembly}};
    char name[48];
    snprintf(name, sizeof name, "libnvrtc.so.%d", CUDART_VERSION / 1000);
    os_library *library = os_library_load(name, false);
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
        if (!library || !os_library_find(library, symbols[i].name, symbols[i].slot))
            return false;
    /* As it starts, NVRTC would take over Ctrl-C, and end the whole process on one. */
    os_library_keep_off_signals(library);
    if (get_version(&compiler->version[0], &compiler->version[1]) != NVRTC_SUCCESS)
        return false;
    /* NVRTC 13.0 from pip looks for its other half only in the system's folders. Our search path
     * finds it beside NVRTC, which then takes the copy that is loaded. */
    snprintf(name, sizeof name, "libnvrtc-builtins.so.%d.%d", compiler->version[0],
             compiler->version[1]);
    os_library_load(name, false);
    return knows(library, architecture);
}

/* ---- Compiling ---- */

typedef struct header_list {
    const char *names[MOST_HEADERS], *texts[MOST_HEADERS];
    int count;
} header_list;

static void list_headers(header_list *list, const hifft_source_file *files) {
    for (; files && files->name && list->count < MOST_HEADERS; files++) {
        list->names[list->count] = files->name;
        list->texts[list->count++] = files->text;
    }
}

static hifft_code result_of(nvrtcProgram program, __typeof__(nvrtcGetProgramLogSize) *get_size,
                            __typeof__(nvrtcGetProgramLog) *get) {
    hifft_code result = {0};
    if (get_size(program, &result.size) == NVRTC_SUCCESS &&
        (result.bytes = calloc(result.size + 1, 1)))
        get(program, result.bytes);
    return result;
}

hifft_status hifft_compile(const hifft_compiler *compiler, const char *source,
                           const hifft_source_file *headers, hifft_code_form form, hifft_code *code,
                           hifft_error *error) {
    header_list list = {.count = 0};
    list_headers(&list, hifft_device_headers);
    list_headers(&list, headers);
    char architecture[32];
    snprintf(architecture, sizeof architecture, "-arch=sm_%d", compiler->architecture);
    const char *options[] = {architecture, "-std=c++17",      "-default-device",
                             "-ftz=true",  "-prec-div=false", "-prec-sqrt=false",
                             "-w"};
    nvrtcProgram program;
    if (compiler->create(&program, source, "fused.cu", list.count, list.texts, list.names) !=
        NVRTC_SUCCESS)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory to compile a kernel");
    const bool has_failed =
        compiler->compile(program, sizeof options / sizeof *options, options) != NVRTC_SUCCESS;
    *code = has_failed ? result_of(program, compiler->log_size, compiler->log)
            : form == HIFFT_ASSEMBLY
                ? result_of(program, compiler->assembly_size, compiler->assembly)
                : result_of(program, compiler->code_size, compiler->code);
    compiler->destroy(&program);
    if (!code->bytes)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a compiled kernel");
    if (!has_failed)
        return HIFFT_OK;
    hifft_describe(error,
                   "NVRTC cannot compile a kernel; set HIFFT_KERNELS=cufft to do without it: %s",
                   code->bytes);
    free(code->bytes);
    *code = (hifft_code){0};
    return HIFFT_FAILED;
}

/* ---- The folder ----
 *
 * A file is named by the hash of all that went into its code. It ends with that hash continued over
 * the code, since the driver does not survive damaged code. */

/* FNV-1a. */
static uint64_t hashed(uint64_t hash, const void *data, size_t size) {
    for (const unsigned char *byte = data; size > 0; size--)
        // The analyser misreads the bytes of an int.
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult)
        hash = (hash ^ *byte++) * UINT64_C(0x100000001b3);
    return hash;
}

static uint64_t key_of(const hifft_compiler *compiler, const char *source,
                       const hifft_source_file *headers) {
    const int numbers[] = {compiler->architecture, compiler->version[0], compiler->version[1]};
    header_list list = {.texts = {source, CGH_VERSION}, .count = 2};
    list_headers(&list, hifft_device_headers);
    list_headers(&list, headers);
    uint64_t key = hashed(UINT64_C(0xcbf29ce484222325), numbers, sizeof numbers);
    for (int i = 0; i < list.count; i++)
        key = hashed(key, list.texts[i], strlen(list.texts[i]) + 1);
    return key;
}

static bool read_code(const char *path, uint64_t key, hifft_code *code) {
    os_file file;
    os_facts facts;
    uint64_t check = 0;
    if (os_open(path, OS_READ | OS_NO_WAIT, &file) != 0)
        return false;
    os_facts_of(file, &facts);
    const int64_t size = facts.bytes - (int64_t)sizeof check;
    *code = (hifft_code){size > 0 && size < LARGEST_CODE ? calloc((size_t)size, 1) : NULL,
                         (size_t)size};
    const bool is_whole = code->bytes && os_read_at(file, 0, code->bytes, size) == 0 &&
                          os_read_at(file, size, &check, sizeof check) == 0 &&
                          check == hashed(key, code->bytes, code->size);
    os_close(&file);
    if (!is_whole)
        free(code->bytes);
    return is_whole;
}

/* Renaming keeps the file whole for other processes. */
static bool save_code(const char *path, uint64_t key, hifft_code code) {
    const uint64_t check = hashed(key, code.bytes, code.size);
    os_file file;
    os_path temporary;
    if (!hifft_open_beside(path, &temporary, &file))
        return false;
    const bool is_written = os_write_at(file, 0, code.bytes, (int64_t)code.size) == 0 &&
                            os_write_at(file, (int64_t)code.size, &check, sizeof check) == 0;
    if (os_close(&file) == 0 && is_written && os_rename(temporary.text, path) == 0)
        return true;
    os_remove(temporary.text);
    return false;
}

/* ---- With no folder ----
 *
 * A program may make an engine for every job, and should still compile each kernel only once. */

static struct {
    os_mutex lock;
    struct {
        uint64_t key;
        hifft_code code;
    } entries[MOST_REMEMBERED];
    int next; /* the oldest gives way */
} memory;

static hifft_code copy_of(hifft_code code) {
    char *bytes = malloc(code.size);
    return (hifft_code){bytes ? memcpy(bytes, code.bytes, code.size) : NULL, code.size};
}

static bool recall(uint64_t key, hifft_code *code) {
    *code = (hifft_code){0};
    os_lock(&memory.lock);
    for (int i = 0; i < MOST_REMEMBERED && !code->bytes; i++)
        if (memory.entries[i].key == key && memory.entries[i].code.bytes)
            *code = copy_of(memory.entries[i].code);
    os_unlock(&memory.lock);
    return code->bytes;
}

static void remember(uint64_t key, hifft_code code) {
    os_lock(&memory.lock);
    free(memory.entries[memory.next].code.bytes);
    memory.entries[memory.next].key = key;
    memory.entries[memory.next].code = copy_of(code);
    memory.next = (memory.next + 1) % MOST_REMEMBERED;
    os_unlock(&memory.lock);
}

hifft_status hifft_find_code(const hifft_compiler *compiler, const char *source,
                             const hifft_source_file *headers, hifft_code *code,
                             hifft_error *error) {
    const uint64_t key = key_of(compiler, source, headers);
    char name[48];
    snprintf(name, sizeof name, "kernel-%016" PRIx64 ".bin", key);
    const os_path path = os_path_in(compiler->folder ? compiler->folder : "", name);
    if ((compiler->folder && read_code(path.text, key, code)) || recall(key, code))
        return HIFFT_OK;
    HIFFT_TRY(hifft_compile(compiler, source, headers, HIFFT_MACHINE_CODE, code, error));
    if (!compiler->folder || !save_code(path.text, key, *code))
        remember(key, *code);
    return HIFFT_OK;
}
