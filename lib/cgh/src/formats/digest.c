#include "digest.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <nettle/version.h>
#include <stdlib.h>
#include <string.h>

#include "array.h"

static cgh_digest finish(struct sha256_ctx *hash) {
    uint8_t bytes[SHA256_DIGEST_SIZE];
    cgh_digest digest = {{0}};
#if NETTLE_VERSION_MAJOR >= 4
    sha256_digest(hash, bytes);
#else
    sha256_digest(hash, sizeof bytes, bytes);
#endif
    base16_encode_update(digest.text, sizeof bytes, bytes);
    return digest;
}

cgh_status cgh_json_digest(json_t *value, cgh_digest *digest, cgh_error *error) {
    char *text = cgh_json_dump(value, 0);
    json_decref(value);
    if (!text)
        return cgh_out_of_memory(error);
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, strlen(text), (const uint8_t *)text);
    *digest = finish(&hash);
    free(text);
    return CGH_OK;
}

cgh_status cgh_bytes_digest(os_file file, int64_t bytes, cgh_digest *digest, cgh_error *error) {
    struct sha256_ctx hash;
    sha256_init(&hash);
    uint8_t chunk[1 << 16];
    for (int64_t at = 0, length; at < bytes; at += length) {
        length = cgh_min(sizeof chunk, bytes - at);
        const int problem = os_read_at(file, at, chunk, length);
        if (problem)
            return cgh_fail(error, CGH_INVALID, "cannot read: %s", strerror(problem));
        sha256_update(&hash, (size_t)length, chunk);
    }
    *digest = finish(&hash);
    return CGH_OK;
}

/* Of its numbers in C order, however they lie. */
static cgh_digest array_digest(const cgh_array *array) {
    const int64_t count = cgh_array_count(array), bytes = cgh_array_type(array).bytes,
                  length = array->shape[array->axes - 1], spacing = array->strides[array->axes - 1],
                  run = cgh_is_gapless(array) ? count
                        : spacing == bytes    ? length
                                              : 1;
    struct sha256_ctx hash;
    sha256_init(&hash);
    for (int64_t i = 0; i < count; i += run)
        sha256_update(&hash, (size_t)(run * bytes),
                      (const uint8_t *)cgh_array_item(array, array->axes, i));
    return finish(&hash);
}

static cgh_status bound_digest(const cgh_file *file, cgh_digest *digest, cgh_error *error) {
    cgh_raster raster;
    CGH_TRY(
        cgh_raster_survey(&(cgh_file){.path = file->path, .bound = file->bound}, &raster, error));
    *digest = array_digest(&(cgh_array){.data = raster.pixels.memory,
                                        .dtype = "|u1",
                                        .axes = 2,
                                        .shape = {raster.height, cgh_raster_row_bytes(&raster)},
                                        .strides = {raster.stride, 1}});
    return CGH_OK;
}

cgh_status cgh_file_digest(const cgh_file *file, cgh_digest *digest, cgh_error *error) {
    if (file->array.data) {
        cgh_array own = file->array;
        void *copy;
        const cgh_status status = cgh_bring_to_host(&own, &copy, error);
        if (status == CGH_OK)
            *digest = array_digest(&own);
        free(copy);
        return status;
    }
    if (file->bound.pixels)
        return bound_digest(file, digest, error);
    FILE *stream;
    os_facts facts;
    cgh_status status = cgh_input_open(file->path, &stream, &facts, error);
    if (status == CGH_OK)
        status = cgh_input_close(stream, &facts, digest, status, error);
    if (status != CGH_OK)
        cgh_add_context(error, "%s", file->path);
    return status;
}
