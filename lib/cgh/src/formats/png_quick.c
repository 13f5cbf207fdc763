/* A decoder for plain 8-bit PNG files, which leaves anything unusual to libpng.
 *
 * Decoding bounds the speed of video on a GPU, and the libraries take nearly twice as long. These
 * are milliseconds on one EPYC core for the 1920 x 1080 pictures of tools/bench/video.py:
 *
 *            this file   libpng 1.6.39   libspng 0.7.3
 *     grey      7.7          13.5            14.8
 *     RGB      19.1          38.9            41.3
 */
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "readers.h"

enum { SIGNATURE_BYTES = 8, CHUNK_FRAME_BYTES = 12 };
enum { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

static uint32_t number_at(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* The type of a chunk that a decoder may skip is four letters, of which the first is lower-case. */
static bool is_optional(const uint8_t *type) {
    for (int i = 0; i < 4; i++) {
        const int letter = i ? type[i] | ('a' - 'A') : type[i];
        if (letter < 'a' || letter > 'z')
            return false;
    }
    return true;
}

/* Joins the IDAT chunks' data at the start of `file`. Returns its length, or 0 for an unusual
 * file. libpng has already checked the chunks that come before the data. */
static size_t gather_data(uint8_t *file, size_t size) {
    size_t gathered = 0;
    enum { BEFORE_DATA, IN_DATA, AFTER_DATA } place = BEFORE_DATA;
    for (size_t at = SIGNATURE_BYTES, length; at + CHUNK_FRAME_BYTES <= size;
         at += length + CHUNK_FRAME_BYTES) {
        const uint8_t *type = file + at + 4;
        length = number_at(file + at);
        if (length > size - at - CHUNK_FRAME_BYTES ||
            libdeflate_crc32(0, type, length + 4) != number_at(type + 4 + length))
            return 0;
        if (memcmp(type, "IEND", 4) == 0)
            return gathered;
        if (memcmp(type, "IDAT", 4) == 0 && place != AFTER_DATA) {
            place = IN_DATA;
            memmove(file + gathered, type + 4, length);
            gathered += length;
        } else if (place != BEFORE_DATA) {
            place = AFTER_DATA;
            if (!is_optional(type))
                return 0;
        }
    }
    return 0;
}

/* Returns whichever of the three is nearest to left + up - corner, without a branch. */
static inline int paeth(int left, int up, int corner) {
    const int low = left < up ? left : up, high = left < up ? up : left;
    const int threshold = 3 * corner - up - left;
    const int if_not_high = high <= threshold ? low : corner;
    return threshold <= low ? high : if_not_high;
}

__attribute__((always_inline)) static inline void undo_filter(int filter, uint8_t *restrict row,
                                                              const uint8_t *restrict above,
                                                              int64_t bytes, int channels) {
    int left[4] = {0}, corner[4] = {0};
    for (int64_t at = 0; at < bytes; at += channels) {
#pragma GCC unroll 4
        for (int i = 0; i < channels; i++) {
            const int up = above[at + i];
            const int guess = filter == FILTER_SUB       ? left[i]
                              : filter == FILTER_AVERAGE ? (left[i] + up) / 2
                                                         : paeth(left[i], up, corner[i]);
            left[i] = row[at + i] = (uint8_t)(row[at + i] + guess);
            corner[i] = up;
        }
    }
}

__attribute__((always_inline)) static inline void
undo_any_filter(uint8_t *restrict row, const uint8_t *restrict above, int64_t bytes, int channels) {
    const int filter = row[-1];
    if (filter == FILTER_UP)
        for (int64_t i = 0; i < bytes; i++)
            row[i] = (uint8_t)(row[i] + above[i]);
    else if (filter == FILTER_SUB)
        undo_filter(FILTER_SUB, row, above, bytes, channels);
    else if (filter == FILTER_AVERAGE)
        undo_filter(FILTER_AVERAGE, row, above, bytes, channels);
    else if (filter == FILTER_PAETH)
        undo_filter(FILTER_PAETH, row, above, bytes, channels);
}

/* A grey pixel must wait for the one before it, so two rows at once cost little more than one. */
static void undo_paeth_twice(uint8_t *restrict first, uint8_t *restrict second,
                             const uint8_t *restrict above, int64_t bytes) {
    int before[3] = {0}; /* the last pixel of each row, from the top */
    for (int64_t at = 0; at < bytes; at++) {
        first[at] = (uint8_t)(first[at] + paeth(before[1], above[at], before[0]));
        second[at] = (uint8_t)(second[at] + paeth(before[2], first[at], before[1]));
        before[0] = above[at];
        before[1] = first[at];
        before[2] = second[at];
    }
}

/* Each row follows its filter's byte, and a row of zeros lies above the first. */
static bool undo_filters(const cgh_raster *raster, uint8_t *rows, int64_t stride) {
    const int channels = cgh_raster_channels(raster);
    const uint8_t *end = rows + raster->height * stride;
    for (uint8_t *row = rows; row < end; row += stride) {
        if (row[-1] > FILTER_PAETH)
            return false;
        if (channels == 1 && row + stride < end && row[-1] == FILTER_PAETH &&
            row[stride - 1] == FILTER_PAETH) {
            undo_paeth_twice(row, row + stride, row - stride, stride - 1);
            row += stride;
        } else if (channels == 1)
            undo_any_filter(row, row - stride, stride - 1, 1);
        else if (channels == 3)
            undo_any_filter(row, row - stride, stride - 1, 3);
        else
            undo_any_filter(row, row - stride, stride - 1, channels);
    }
    return true;
}

static bool decode(const cgh_reading *reading, uint8_t *file, uint8_t *rows, int64_t stride) {
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    const bool is_inflated =
        inflater && os_read_at(os_stream_file(reading->file), 0, file, reading->file_bytes) == 0 &&
        libdeflate_zlib_decompress(inflater, file, gather_data(file, (size_t)reading->file_bytes),
                                   rows - 1, (size_t)(reading->raster->height * stride),
                                   NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_inflated && undo_filters(reading->raster, rows, stride);
}

bool cgh_read_png_quickly(cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    const int64_t stride = cgh_raster_row_bytes(raster) + 1;
    uint8_t *file = malloc((size_t)reading->file_bytes);
    if (file && cgh_store_create(&raster->pixels, (raster->height + 1) * stride + 1, NULL, NULL) ==
                    CGH_OK) {
        raster->pixels.memory += stride + 1;
        raster->stride = stride;
        if (!decode(reading, file, (uint8_t *)raster->pixels.memory, stride))
            cgh_store_free(&raster->pixels);
    }
    free(file);
    return raster->pixels.memory != NULL;
}
