/* A GPU that is there but cannot be used. The linker puts these functions in place of CUDA's. */
#include <cuda_runtime_api.h>

#include "os/library.h"
#include "reading.h"

static bool has_driver, has_cufft;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-non-const-parameter): the linker's names
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define MOCK_NAMED(name) __wrap_##name
#define MOCK(name) MOCK_NAMED(name)

cudaError_t MOCK(cudaDriverGetVersion)(int *version) {
    *version = has_driver ? CUDART_VERSION : 0;
    return cudaSuccess;
}

cudaError_t MOCK(cudaGetDeviceCount)(int *count) {
    *count = 1;
    return cudaSuccess;
}

cudaError_t MOCK(cudaGetDevice)(int *device) {
    *device = 0;
    return cudaSuccess;
}

cudaError_t MOCK(cudaMemGetInfo)(size_t *free_bytes, size_t *total_bytes) {
    *free_bytes = *total_bytes = (size_t)8 << 30;
    return cudaSuccess;
}

cudaError_t MOCK(cudaGetDeviceProperties)(struct cudaDeviceProp *properties, int device) {
    *properties = (struct cudaDeviceProp){.name = "Old GPU", .major = 6, .minor = 1};
    return cudaSuccess;
}

cudaError_t MOCK(cudaFuncGetAttributes)(struct cudaFuncAttributes *attributes, const void *kernel) {
    return cudaErrorNoKernelImageForDevice;
}

os_library *__real_os_library_load(const char *name, bool is_global);
os_library *MOCK(os_library_load)(const char *name, bool is_global) {
    return __real_os_library_load(has_cufft ? NULL : "libcufft.so.absent", is_global);
}

bool MOCK(os_library_find)(os_library *library, const char *name, void *slot) {
    return true;
}
// NOLINTEND(bugprone-reserved-identifier,readability-non-const-parameter)

/* A workspace expects many jobs, so even a small one is worth starting the GPU for. */
static cgh_status render_on(cgh_device device, cgh_error *error) {
    write_point(4, 4, 1, 1);
    write_scene("'size': 64", "'distance': '1mm'");
    cgh_scene *scene;
    cgh_options options = test_options();
    options.device = device;
    assert_int_equal(cgh_workspace_create(&options.workspace, error), CGH_OK);
    assert_int_equal(cgh_scene_load("scene.json", NULL, 0, &scene, error), CGH_OK);
    const cgh_status status = cgh_render(scene, "h.tif", &options, error);
    cgh_scene_destroy(scene);
    cgh_workspace_destroy(options.workspace);
    return status;
}

static void auto_takes_the_cpu_and_says_why(void **state) {
    static const char *const reasons[] = {"cuFFT cannot be loaded",
                                          "Old GPU (compute capability 6.1) cannot run this build"};
    cgh_error error;
    assert_int_equal(render_on(CGH_AUTO, &error), CGH_OK);
    assert_no_warnings();
    has_driver = true;
    for (int i = 0; i < COUNT(reasons); i++) {
        has_cufft = i;
        assert_int_equal(render_on(CGH_AUTO, &error), CGH_OK);
        assert_contains(warnings,
                        format("using the CPU, since the GPU is not usable: %s", reasons[i]));
        assert_int_equal(render_on(CGH_GPU, &error), CGH_FAILED);
        assert_contains(error.message, reasons[i]);
    }
}

RUN_SUITE(TEST(auto_takes_the_cpu_and_says_why))
