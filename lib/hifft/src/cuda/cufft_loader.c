#include "cufft_loader.h"

#include <stdio.h>

#include "os/library.h"

hifft_status hifft_cufft_load(hifft_cufft *cufft, hifft_error *error) {
    const struct {
        const char *name;
        void *slot;
    } symbols[] = {{"cufftCreate", &cufft->create},
                   {"cufftDestroy", &cufft->destroy},
                   {"cufftSetAutoAllocation", &cufft->set_auto_allocation},
                   {"cufftMakePlanMany64", &cufft->make_plan},
                   {"cufftSetStream", &cufft->set_stream},
                   {"cufftSetWorkArea", &cufft->set_work_area},
                   {"cufftExecC2C", &cufft->execute_single},
                   {"cufftExecZ2Z", &cufft->execute_double}};
    char name[32];
    snprintf(name, sizeof name, "libcufft.so.%d", CUFFT_VER_MAJOR);
    os_library *library = os_library_load(name, false);
    if (!library)
        return hifft_fail(error, HIFFT_NO_GPU, "cuFFT cannot be loaded: %s", os_library_error());
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
        if (!os_library_find(library, symbols[i].name, symbols[i].slot))
            return hifft_fail(error, HIFFT_NO_GPU, "%s has no %s", name, symbols[i].name);
    return HIFFT_OK;
}

cufftResult hifft_cufft_plan(const hifft_cufft *cufft, hifft_precision precision, int64_t length,
                             int64_t batch, cufftHandle *plan, size_t *work_bytes) {
    cufftResult result = cufft->create(plan);
    if (result != CUFFT_SUCCESS)
        return result;
    long long size = length;
    result = cufft->set_auto_allocation(*plan, 0);
    if (result == CUFFT_SUCCESS)
        result =
            cufft->make_plan(*plan, 1, &size, NULL, 1, size, NULL, 1, size,
                             precision == HIFFT_DOUBLE ? CUFFT_Z2Z : CUFFT_C2C, batch, work_bytes);
    if (result != CUFFT_SUCCESS)
        cufft->destroy(*plan);
    return result;
}

cufftResult hifft_cufft_execute(const hifft_cufft *cufft, cufftHandle plan,
                                hifft_precision precision, hifft_direction direction, void *input,
                                void *output) {
    const int sign = direction == HIFFT_FORWARD ? CUFFT_FORWARD : CUFFT_INVERSE;
    return precision == HIFFT_DOUBLE ? cufft->execute_double(plan, input, output, sign)
                                     : cufft->execute_single(plan, input, output, sign);
}
