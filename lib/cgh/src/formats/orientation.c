#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

#include "readers.h"

enum { BAND_BYTES = 4 << 20 };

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

static int64_t band_rows(const cgh_raster *upright) {
    return cgh_min(cgh_max(BAND_BYTES / cgh_raster_row_bytes(upright), 1), upright->height);
}

double cgh_turning_bytes(const cgh_raster *raster) {
    return 2 * (double)(band_rows(raster) * cgh_raster_row_bytes(raster));
}

/* `work` holds the stored pixels of the band, and then one upright row. */
static void turn_band(cgh_raster *stored, cgh_raster *upright, cgh_span band, char *work) {
    const int orientation = stored->orientation;
    const bool transposed = orientation >= 5;
    const bool mirror_x = orientation % 4 == 2 || orientation % 4 == 3;
    const bool mirror_y = orientation % 4 == 3 || orientation % 4 == 0;
    const int64_t pixel = upright->pitch / upright->width;
    const int64_t first = mirror_y ? upright->height - cgh_end(band) : band.first;
    const int64_t piece = transposed ? band.count * pixel : upright->pitch;
    for (int64_t i = 0; i < (transposed ? upright->width : band.count); i++) {
        const int64_t offset =
            transposed ? i * stored->pitch + first * pixel : (first + i) * stored->pitch;
        memmove(work + i * piece, cgh_store_read(&stored->pixels, offset, piece, work + i * piece),
                (size_t)piece);
    }
    char *row = work + band.count * upright->pitch;
    for (int64_t i = 0; i < band.count; i++) {
        const int64_t y = mirror_y ? band.count - 1 - i : i;
        for (int64_t column = 0; column < upright->width; column++) {
            const int64_t x = mirror_x ? upright->width - 1 - column : column;
            memcpy(row + column * pixel,
                   work + (transposed ? x * piece + y * pixel : y * piece + x * pixel),
                   (size_t)pixel);
        }
        cgh_store_write(&upright->pixels, (band.first + i) * upright->pitch, upright->pitch, row);
    }
}

cgh_status cgh_turn_upright(cgh_raster *raster, const char *scratch, cgh_error *error) {
    if (raster->orientation <= 1)
        return CGH_OK;
    cgh_raster stored = *raster;
    raster->width = raster->orientation >= 5 ? stored.height : stored.width;
    raster->height = raster->orientation >= 5 ? stored.width : stored.height;
    if (!stored.pitch)
        return CGH_OK;
    raster->pitch = cgh_raster_row_bytes(raster);
    const int64_t rows = band_rows(raster);
    char *work = malloc((size_t)((rows + 1) * raster->pitch));
    cgh_status status =
        cgh_store_create(&raster->pixels, raster->height * raster->pitch, scratch, error);
    if (status == CGH_OK && !work)
        status = cgh_out_of_memory(error);
    for (int64_t top = 0; status == CGH_OK && top < raster->height; top += rows)
        turn_band(&stored, raster, (cgh_span){top, cgh_min(rows, raster->height - top)}, work);
    if (status == CGH_OK)
        status = cgh_store_check(&stored.pixels, error);
    cgh_store_free(&stored.pixels);
    free(work);
    return status;
}
