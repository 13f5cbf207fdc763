#include "digest.h"

#include <errno.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "raster.h"

static cgh_digest finish(struct sha256_ctx *hash) {
    uint8_t bytes[SHA256_DIGEST_SIZE];
    cgh_digest digest = {{0}};
    sha256_digest(hash, sizeof bytes, bytes);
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

static cgh_status add_samples(const cgh_file *file, struct sha256_ctx *hash, cgh_error *error) {
    cgh_raster raster;
    CGH_TRY(cgh_raster_survey(file, &raster, error));
    for (int64_t row = 0; row < raster.height; row++)
        sha256_update(hash, (size_t)cgh_raster_row_bytes(&raster),
                      (const uint8_t *)raster.pixels.memory + row * raster.stride);
    return CGH_OK;
}

static cgh_status add_bytes(const char *path, struct sha256_ctx *hash, cgh_error *error) {
    FILE *file = os_open_stream(path);
    if (!file)
        return cgh_fail(error, cgh_input_status(errno), "%s: cannot open: %s", path,
                        strerror(errno));
    uint8_t chunk[1 << 16];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, file)) > 0;)
        sha256_update(hash, length, chunk);
    const int problem = ferror(file) ? errno : 0;
    fclose(file);
    return problem ? cgh_fail(error, CGH_INVALID, "%s: cannot read: %s", path, strerror(problem))
                   : CGH_OK;
}

cgh_status cgh_file_digest(const cgh_file *file, cgh_digest *digest, cgh_error *error) {
    struct sha256_ctx hash;
    sha256_init(&hash);
    CGH_TRY(file->bound.pixels ? add_samples(file, &hash, error)
                               : add_bytes(file->path, &hash, error));
    *digest = finish(&hash);
    return CGH_OK;
}
