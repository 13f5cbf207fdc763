/* Turns a raster upright, and places it in a frame. */
#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

#include "readers.h"

enum { CHUNK_BYTES = 4 << 20 };

int cgh_exif_orientation(const void *data, size_t bytes) {
    ExifData *exif = exif_data_new_from_data(data, (unsigned)bytes);
    if (!exif)
        return 1;
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    const int orientation = entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2
                                ? exif_get_short(entry->data, exif_data_get_byte_order(exif))
                                : 1;
    exif_data_unref(exif);
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

static int64_t chunk_rows(const cgh_raster *upright) {
    return cgh_min(cgh_max(CHUNK_BYTES / cgh_raster_row_bytes(upright), 1), upright->height);
}

double cgh_upright_work_bytes(const cgh_raster *raster) {
    return 2 * (double)(chunk_rows(raster) * cgh_raster_row_bytes(raster));
}

/* Writes one chunk of upright rows. `work` has room for that chunk and one more row. */
static void orient_chunk(cgh_raster *stored, cgh_raster *upright, cgh_span chunk, char *work) {
    const int orientation = stored->orientation;
    const bool transposed = orientation >= 5;
    const bool mirror_x = orientation % 4 == 2 || orientation % 4 == 3;
    const bool mirror_y = orientation % 4 == 3 || orientation % 4 == 0;
    const int64_t pixel = upright->stride / upright->width;
    const int64_t first = mirror_y ? upright->height - cgh_end(chunk) : chunk.first;
    const int64_t run = transposed ? chunk.count * pixel : upright->stride;
    for (int64_t i = 0; i < (transposed ? upright->width : chunk.count); i++) {
        const int64_t offset =
            transposed ? i * stored->stride + first * pixel : (first + i) * stored->stride;
        memmove(work + i * run, cgh_store_read(&stored->pixels, offset, run, work + i * run),
                (size_t)run);
    }
    char *row = work + chunk.count * upright->stride;
    for (int64_t i = 0; i < chunk.count; i++) {
        const int64_t y = mirror_y ? chunk.count - 1 - i : i;
        for (int64_t column = 0; column < upright->width; column++) {
            const int64_t x = mirror_x ? upright->width - 1 - column : column;
            memcpy(row + column * pixel,
                   work + (transposed ? x * run + y * pixel : y * run + x * pixel), (size_t)pixel);
        }
        cgh_store_write(&upright->pixels, (chunk.first + i) * upright->stride, upright->stride,
                        row);
    }
}

cgh_status cgh_make_upright(cgh_raster *raster, const char *scratch, cgh_error *error) {
    if (raster->orientation <= 1)
        return CGH_OK;
    cgh_raster stored = *raster;
    raster->width = raster->orientation >= 5 ? stored.height : stored.width;
    raster->height = raster->orientation >= 5 ? stored.width : stored.height;
    if (!stored.stride)
        return CGH_OK;
    raster->stride = cgh_raster_row_bytes(raster);
    raster->plain_offset = 0;
    const int64_t rows = chunk_rows(raster);
    char *work = malloc((size_t)((rows + 1) * raster->stride));
    cgh_status status =
        cgh_store_create(&raster->pixels, raster->height * raster->stride, scratch, error);
    if (status == CGH_OK && !work)
        status = cgh_out_of_memory(error);
    for (int64_t top = 0; status == CGH_OK && top < raster->height; top += rows)
        orient_chunk(&stored, raster, (cgh_span){top, cgh_min(rows, raster->height - top)}, work);
    if (status == CGH_OK)
        status = cgh_store_check(&stored.pixels, error);
    cgh_store_free(&stored.pixels);
    free(work);
    return status;
}

cgh_status cgh_put_in_frame(cgh_raster *raster, cgh_frame frame, const char *scratch,
                            cgh_error *error) {
    if (!frame.size[CGH_X])
        return CGH_OK;
    cgh_raster stored = *raster;
    raster->width = frame.size[CGH_X];
    raster->height = frame.size[CGH_Y];
    raster->unframed_bytes += cgh_raster_bytes(&stored);
    raster->plain_offset = 0;
    for (int axis = 0; axis < 2; axis++) {
        raster->own[axis].first += frame.offset[axis];
        raster->own[axis] = cgh_overlap(raster->own[axis], (cgh_span){0, frame.size[axis]});
    }
    const cgh_span across = raster->own[CGH_X], down = raster->own[CGH_Y];
    if (!across.count || !down.count)
        return cgh_fail(error, CGH_INVALID,
                        "its offset leaves none of it within the %d x %d pixels",
                        (int)raster->width, (int)raster->height);
    if (!stored.stride)
        return CGH_OK;
    raster->stride = cgh_raster_row_bytes(raster);
    const int64_t pixel = raster->stride / raster->width;
    char *buffer = malloc((size_t)cgh_raster_row_bytes(&stored));
    cgh_status status =
        cgh_store_create(&raster->pixels, raster->height * raster->stride, scratch, error);
    if (status == CGH_OK && !buffer)
        status = cgh_out_of_memory(error);
    for (int64_t row = down.first; status == CGH_OK && row < cgh_end(down); row++) {
        const char *samples = cgh_raster_row(&stored, row - frame.offset[CGH_Y], buffer);
        cgh_store_write(&raster->pixels, row * raster->stride + across.first * pixel,
                        across.count * pixel,
                        samples + (across.first - frame.offset[CGH_X]) * pixel);
    }
    if (status == CGH_OK)
        status = cgh_store_check(&stored.pixels, error);
    cgh_store_free(&stored.pixels);
    free(buffer);
    return status;
}
