#include "matrix.h"

#include <inttypes.h>
#include <stdlib.h>

#include "engine.h"
#include "far/panels.h"
#include "gpu.h"
#include "os/memory.h"

/* Mapping and unmapping pages takes one thread seconds for a large matrix, so all share it. */
enum { PAGE_BYTES = 4096, SHARE_BYTES = 32 << 20 };

static void touch_pages(const hifft_matrix *matrix) {
#pragma omp parallel for schedule(dynamic) num_threads(matrix->engine->info.threads)
    for (int64_t start = 0; start < matrix->bytes; start += SHARE_BYTES) {
        const int64_t end = hifft_min(start + SHARE_BYTES, matrix->bytes);
        for (int64_t at = start; at < end; at += PAGE_BYTES)
            matrix->data[at] = 0;
    }
}

static void drop_pages(const hifft_matrix *matrix) {
#pragma omp parallel for schedule(dynamic) num_threads(matrix->engine->info.threads)
    for (int64_t start = 0; start < matrix->bytes; start += SHARE_BYTES)
        os_drop_pages(matrix->data + start, hifft_min(SHARE_BYTES, matrix->bytes - start));
}

static hifft_status allocate_data(hifft_matrix *matrix, hifft_error *error) {
    hifft_gpu *gpu = matrix->engine->gpu;
    matrix->owns_data = true;
    if (matrix->place == HIFFT_ON_GPU) {
        if (!gpu)
            return hifft_fail(error, HIFFT_NO_GPU, "the engine has no GPU to hold a matrix");
        return hifft_gpu_allocate(gpu, matrix->bytes, (void **)&matrix->data, error);
    }
    matrix->data = os_allocate_pages(matrix->bytes);
    if (!matrix->data)
        return hifft_fail(error, HIFFT_NO_MEMORY,
                          "no host memory for a matrix of %" PRId64 " bytes", matrix->bytes);
    return HIFFT_OK;
}

hifft_status hifft_matrix_from(hifft_matrix shape, hifft_matrix **matrix, hifft_error *error) {
    *matrix = NULL;
    if ((unsigned)shape.precision > HIFFT_DOUBLE)
        return hifft_fail(error, HIFFT_INVALID, "unknown precision");
    if (shape.width < 1 || shape.height < 1 || shape.width > INT64_MAX / 32 / shape.height)
        return hifft_fail(error, HIFFT_INVALID,
                          "a matrix of %" PRId64 " x %" PRId64
                          "; expected sides of 1 or more and under 2^58 values",
                          shape.width, shape.height);
    shape.bytes = shape.width * shape.height * hifft_value_bytes(shape.precision);
    hifft_matrix *made = malloc(sizeof *made);
    if (!made)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a matrix");
    *made = shape;
    *matrix = made;
    return HIFFT_OK;
}

static hifft_status make_matrix(hifft_matrix shape, hifft_matrix **matrix, hifft_error *error) {
    *matrix = NULL;
    if ((unsigned)shape.place > HIFFT_ON_HOST_UNPINNED)
        return hifft_fail(error, HIFFT_INVALID, "expected a place on the host or the GPU");
    hifft_matrix *made;
    HIFFT_TRY(hifft_matrix_from(shape, &made, error));
    const hifft_status status = made->data ? HIFFT_OK : allocate_data(made, error);
    if (status != HIFFT_OK) {
        free(made);
        return status;
    }
    /* With a GPU, unpinned pages are made as they are first written, while the GPU computes. */
    const bool has_gpu = made->engine->gpu, pin = has_gpu && made->place == HIFFT_ON_HOST;
    if (made->owns_data && (pin || !has_gpu))
        touch_pages(made);
    made->pinned = pin && hifft_pin(made->data, made->bytes);
    if (made->place == HIFFT_ON_HOST_UNPINNED)
        made->place = HIFFT_ON_HOST;
    *matrix = made;
    return HIFFT_OK;
}

hifft_status hifft_matrix_create(hifft_engine *engine, hifft_precision precision, int64_t width,
                                 int64_t height, hifft_place place, hifft_matrix **matrix,
                                 hifft_error *error) {
    HIFFT_NEEDS(matrix, error);
    *matrix = NULL;
    HIFFT_NEEDS(engine, error);
    const hifft_matrix shape = {
        .engine = engine, .precision = precision, .place = place, .width = width, .height = height};
    return make_matrix(shape, matrix, error);
}

hifft_status hifft_matrix_wrap(hifft_engine *engine, hifft_precision precision, int64_t width,
                               int64_t height, void *data, hifft_matrix **matrix,
                               hifft_error *error) {
    HIFFT_NEEDS(matrix, error);
    *matrix = NULL;
    HIFFT_NEEDS(engine, error);
    if (!data)
        return hifft_fail(error, HIFFT_INVALID, "no data to wrap");
    bool is_on_gpu = false;
    if (engine->gpu)
        HIFFT_TRY(hifft_gpu_adopt(engine->gpu, data, &is_on_gpu, error));
    const hifft_matrix shape = {.engine = engine,
                                .precision = precision,
                                .place = is_on_gpu ? HIFFT_ON_GPU : HIFFT_ON_HOST,
                                .width = width,
                                .height = height,
                                .data = data};
    return make_matrix(shape, matrix, error);
}

void *hifft_matrix_data(const hifft_matrix *matrix) {
    return matrix ? matrix->data : NULL;
}

void hifft_matrix_destroy(hifft_matrix *matrix) {
    if (!matrix)
        return;
    if (matrix->pinned)
        hifft_unpin(matrix->data);
    if (matrix->owns_data && matrix->place == HIFFT_ON_GPU) {
        hifft_gpu_free(matrix->engine->gpu, matrix->data, matrix->bytes);
    } else if (matrix->owns_data) {
        drop_pages(matrix);
        os_free_pages(matrix->data, matrix->bytes);
    }
    hifft_panels_close(matrix->panels);
    free(matrix->first_rows);
    free(matrix);
}

char *hifft_window_address(const hifft_window *window, int64_t line) {
    const hifft_matrix *matrix = window->matrix;
    const int64_t across = line + window->line_shift, along = window->matrix_start;
    const int64_t index = window->axis == HIFFT_ROWS ? across * matrix->width + along
                                                     : along * matrix->width + across;
    return matrix->data + index * hifft_value_bytes(matrix->precision);
}
