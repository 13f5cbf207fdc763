/* MKL's threaded 2D transform. The library is loaded where it is installed, so the build needs
 * none of it. */
#include <err.h>
#include <stdlib.h>

#include "bench.h"
#include "os/library.h"

/* From mkl_dfti.h and mkl_service.h. */
enum { DFTI_THREAD_LIMIT = 27, DFTI_COMPLEX = 32, MKL_THREADING_GNU = 3 };

typedef struct mkl_plan {
    void *descriptor, *data;
    long (*compute)(void *descriptor, void *data, ...);
    long (*destroy)(void **descriptor);
} mkl_plan;

static os_library *load_mkl(void) {
    static const char *const names[] = {"libmkl_rt.so", "libmkl_rt.so.3", "libmkl_rt.so.2"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        os_library *library = os_library_load(names[i], false);
        if (library)
            return library;
    }
    errx(EXIT_FAILURE, "mkl is not installed: %s", os_library_error());
}

static void find(os_library *library, const char *name, void *slot) {
    if (!os_library_find(library, name, slot))
        errx(EXIT_FAILURE, "MKL has no %s", name);
}

static void *plan_mkl(const bench_task *task, int variant) {
    (void)variant;
    os_library *library = load_mkl();
    mkl_plan *made = bench_allocate(sizeof *made, 1);
    int (*set_threading)(int);
    long (*create)(void **, int, long, const long *), (*set)(void *, int, ...), (*commit)(void *);
    find(library, "MKL_Set_Threading_Layer", &set_threading);
    find(library,
         task->precision == HIFFT_DOUBLE ? "DftiCreateDescriptor_d_md"
                                         : "DftiCreateDescriptor_s_md",
         &create);
    find(library, "DftiSetValue", &set);
    find(library, "DftiCommitDescriptor", &commit);
    find(library, "DftiComputeForward", &made->compute);
    find(library, "DftiFreeDescriptor", &made->destroy);
    set_threading(MKL_THREADING_GNU);
    made->data = task->data;
    if (create(&made->descriptor, DFTI_COMPLEX, 2, (long[]){(long)task->size, (long)task->size}) ||
        set(made->descriptor, DFTI_THREAD_LIMIT, (long)task->threads) || commit(made->descriptor))
        errx(EXIT_FAILURE, "MKL has no plan for this matrix");
    return made;
}

static void run_mkl(void *context) {
    const mkl_plan *made = context;
    if (made->compute(made->descriptor, made->data))
        errx(EXIT_FAILURE, "MKL's transform failed");
}

static double destroy_mkl(void *context) {
    mkl_plan *made = context;
    made->destroy(&made->descriptor);
    bench_free(made, sizeof *made);
    return 0;
}

const bench_algorithm bench_mkl = {"mkl", 1, 0, plan_mkl, run_mkl, destroy_mkl};
