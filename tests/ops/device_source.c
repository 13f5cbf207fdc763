/* NVRTC can make kernels from the source that the ops carry. This needs no GPU. */
#include "trial.h"

#ifdef CGH_WITH_CUDA
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nvrtc.h>

enum { MOST_FILES = 128 };

static void *library;
#define NVRTC(name) (__extension__(__typeof__(nvrtc##name) *) dlsym(library, "nvrtc" #name))

/* How a kernel calls a plain form, by shape. The formats take the function and the op's index. */
static const char *const calls[] = {[HIFFT_MAP] = "%s(&args%d, at);",
                                    [HIFFT_GENERATE] = "%s(&args%d, at);",
                                    [HIFFT_PAIR] = "%s(&args%d, at, down);",
                                    [HIFFT_PACK] = "%s(&args%d, at, memory);",
                                    [HIFFT_REDUCE] = "*(totals *)memory = %s(&args%d, at);",
                                    [HIFFT_PERMUTE] =
                                        "held[0] = values[%s(&args%d, at.column) + 1];",
                                    [HIFFT_MIX] = "%s(&args%d, at, values);",
                                    [HIFFT_SEQUENTIAL] = "%s(&args%d, at.row, memory, values);"};

/* One kernel that keeps its values in registers from the first op to the last. It also checks that
 * NVRTC lays the arguments out in as many bytes as the host does. */
static const char *chain_of(const hifft_op *const *ops, int count) {
    const char *top = "", *parameters = "", *body = "";
    for (int i = 0; i < count; i++) {
        const hifft_op_source *source = &ops[i]->source;
        char call[128];
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        snprintf(call, sizeof call, calls[ops[i]->shape], source->function, i);
        top = format("%s#include \"%s\"\nstatic_assert(sizeof(%s) == %zu);\n", top, source->header,
                     source->argument_type, ops[i]->argument_bytes ? ops[i]->argument_bytes : 1);
        parameters = format("%s, %s args%d", parameters, source->argument_type, i);
        body = format("%s    %s\n", body, call);
    }
    return format(
        "%s__global__ void chain(complex_value *values, void *memory, int length%s) {\n"
        "    complex_value held[4];\n"
        "    for (int i = 0; i < 4; i++) held[i] = values[4 * threadIdx.x + i];\n"
        "    const site at = {int(blockIdx.x), int(threadIdx.x), length, held, held + 1};\n"
        "    const site down = {at.row, -at.column, length, held + 2, held + 3};\n"
        "%s"
        "    for (int i = 0; i < 4; i++) values[4 * threadIdx.x + i] = held[i];\n"
        "}\n",
        top, parameters, body);
}

/* Returns the kernel's PTX. */
static const char *compile(const hifft_op *const *ops, int count, hifft_precision precision) {
    library = dlopen(format("libnvrtc.so.%d", CUDART_VERSION / 1000), RTLD_LAZY);
    if (!library)
        skip();
    const char *names[MOST_FILES], *texts[MOST_FILES];
    int files = 0;
    for (const hifft_source_file *file = ops[0]->source.files; file->name; file++, files++) {
        assert_true(files < MOST_FILES);
        names[files] = file->name;
        texts[files] = file->text;
    }
    nvrtcProgram program;
    assert_int_equal(
        NVRTC(CreateProgram)(&program, chain_of(ops, count), "chain.cu", files, texts, names),
        NVRTC_SUCCESS);
    const char *options[] = {"--gpu-architecture=compute_75", "--std=c++17",
                             "--device-as-default-execution-space",
                             format("-D%s", ops[0]->source.double_macro)};
    const nvrtcResult result =
        NVRTC(CompileProgram)(program, COUNT(options) - (precision == HIFFT_SINGLE), options);
    size_t size;
    (result == NVRTC_SUCCESS ? NVRTC(GetPTXSize) : NVRTC(GetProgramLogSize))(program, &size);
    char *text = scratch((int64_t)size, 1);
    (result == NVRTC_SUCCESS ? NVRTC(GetPTX) : NVRTC(GetProgramLog))(program, text);
    NVRTC(DestroyProgram)(&program);
    if (result != NVRTC_SUCCESS)
        fail_msg("%s: %s", ops[0]->name, text);
    return text;
}

#else

static const char *compile(const hifft_op *const *ops, int count, hifft_precision precision) {
    skip();
    return "";
}

#endif

static void each_op_compiles_alone(void **state) {
    for (const hifft_op *const *op = all_ops; *op; op++)
        for (hifft_precision precision = HIFFT_SINGLE; precision <= HIFFT_DOUBLE; precision++)
            assert_contains(compile(op, 1, precision), ".entry");
}

static void ops_chain_in_one_kernel(void **state) {
    const hifft_op *const ops[] = {&cgh_mask_op, &cgh_layer_op,  &cgh_transfer_op,
                                   &cgh_add_op,  &cgh_rotate_op, &cgh_encode_op};
    const char *single = compile(ops, COUNT(ops), HIFFT_SINGLE),
               *wide = compile(ops, COUNT(ops), HIFFT_DOUBLE);
    assert_contains(single, "sin.approx.f32");
    assert_contains(wide, ".entry");
    assert_null(strstr(wide, "sin.approx.f32"));
}

/* Most GPUs run doubles 32 or 64 times slower. Only the binary search keeps sums in them. */
static void single_precision_has_no_double_instructions(void **state) {
    for (const hifft_op *const *op = all_ops; *op; op++) {
        const int count = count_double_instructions(compile(op, 1, HIFFT_SINGLE));
        if ((count > 0) != ((*op)->shape == HIFFT_SEQUENTIAL))
            fail_msg("%s has %d", (*op)->name, count);
    }
}

RUN_SUITE(TEST(each_op_compiles_alone), TEST(single_precision_has_no_double_instructions),
          TEST(ops_chain_in_one_kernel))
