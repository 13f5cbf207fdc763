/* The state that the CUDA files share. */
#ifndef HIFFT_CUDA_DEVICE_H
#define HIFFT_CUDA_DEVICE_H

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "compiler.h"
#include "cufft_loader.h"
#include "fuse/fuser.h"
#include "gpu.h"

enum { HIFFT_MOST_SPARES = 64 };
enum { HIFFT_WORK_AREA = 2 }; /* after the two hifft_buffers */

/* One stream, and all that only its host thread uses. */
typedef struct hifft_stream {
    cudaStream_t handle;
    cudaEvent_t sleeper; /* waiting for this event leaves the core to CPU workers */
    cudaEvent_t baton;   /* orders this stream and a caller's, and wakes no thread */
    cudaEvent_t *marks;  /* between actions, to time them */
    int mark_count;
    bool is_apart; /* it has work that the first stream does not follow yet */
    char *bounce;
    bool bounce_pinned;
} hifft_stream;

/* A plan belongs to one stream, so each has its own copy. */
typedef struct hifft_gpu_fft {
    struct hifft_gpu_fft *next;
    hifft_precision precision;
    int64_t length, wanted_lines, block_bytes;
    int64_t lines; /* fewer than wanted where the work area would not fit a buffer */
    cufftHandle plans[HIFFT_GPU_STREAMS];
    int plan_count;
} hifft_gpu_fft;

/* The runtime can load machine code only from CUDA 12.8, so fused kernels go through the driver. */
typedef struct hifft_cuda_driver {
    __typeof__(cuModuleLoadData) *load;
    __typeof__(cuModuleUnload) *unload;
    __typeof__(cuModuleGetFunction) *find;
    __typeof__(cuFuncSetAttribute) *set_attribute;
    __typeof__(cuLaunchKernel) *launch;
    __typeof__(cuGetErrorString) *describe;
} hifft_cuda_driver;

struct hifft_gpu {
    hifft_info *info;
    hifft_gpu_speed speed;
    int ordinal;
    char name[256];
    int64_t used; /* not counting the spares */
    struct {
        void *memory;
        int64_t bytes;
    } spares[HIFFT_MOST_SPARES];
    int spare_count;
    hifft_cufft cufft;
    hifft_stream streams[HIFFT_GPU_STREAMS];
    char *buffers[HIFFT_GPU_BUFFERS]; /* each holds one block for each stream */
    int64_t block_bytes, bounce_bytes;
    hifft_gpu_fft *ffts;
    const hifft_gpu_fft *fft; /* the prepared pass's */

    hifft_fuser fuser;
    hifft_compiler compiler;
    hifft_cuda_driver driver;
    os_mutex building; /* a kernel that was not foreseen */
    char *kernel_folder;
    bool always_fuses;
};

/* Turns a CUDA result into a status; `doing` completes "the GPU failed while". */
hifft_status hifft_cuda_check(cudaError_t result, const char *doing, hifft_error *error);
hifft_status hifft_cufft_check(cufftResult result, const char *doing, hifft_error *error);

/* The ordinal of the GPU whose memory that is, or -1. */
int hifft_gpu_holding(const void *memory);
/* Refuses memory that is not this GPU's. */
hifft_status hifft_gpu_check_holding(const hifft_gpu *gpu, const void *memory, hifft_error *error);

/* Has what is queued on `later` from now on wait for what is on `earlier`. */
hifft_status hifft_follow(cudaStream_t later, cudaStream_t earlier, cudaEvent_t baton,
                          hifft_error *error);
/* Has the first stream follow the side streams. */
hifft_status hifft_gpu_join(hifft_gpu *gpu, hifft_error *error);

/* Frees what hifft_gpu_prepare made. */
void hifft_gpu_drop_workspace(hifft_gpu *gpu);

/* Sets the speed's can_fuse. */
hifft_status hifft_gpu_open_fuser(hifft_gpu *gpu, const struct cudaDeviceProp *device,
                                  const char *folder, hifft_error *error);
void hifft_gpu_close_fuser(hifft_gpu *gpu);
/* Whether one kernel does all of a prepared pass, which then leaves the buffers alone. */
bool hifft_is_one_launch(hifft_gpu *gpu, hifft_pass *pass);
hifft_status hifft_gpu_launch_fused(hifft_gpu *gpu, hifft_launch *launch, cudaStream_t stream,
                                    hifft_error *error);

/* How many of a pass's lines one of its buffers holds. */
static inline int64_t hifft_work_lines(const hifft_gpu *gpu, const hifft_pass *pass) {
    return gpu->block_bytes * (pass->runs_alone ? HIFFT_GPU_STREAMS : 1) /
           (pass->options.length * hifft_value_bytes(pass->options.precision));
}

static inline char *hifft_stream_buffer(const hifft_gpu *gpu, int stream, int buffer) {
    return gpu->buffers[buffer] ? gpu->buffers[buffer] + stream * gpu->block_bytes : NULL;
}

#endif
