#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

#include "readers.h"

enum { EXIF_MARKER = JPEG_APP0 + 1, LONGEST_MARKER = 0xFFFF, BUFFERED_ROWS = 64 };

typedef struct jpeg_reader {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    bool has_header;
} jpeg_reader;

static void escape(j_common_ptr jpeg) {
    longjmp(((jpeg_reader *)jpeg)->escape, 1);
}

/* libjpeg only warns of damaged data, and makes up the pixels. */
static void escape_on_damage(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    const bool is_harmless = code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL ||
                             (code == JWRN_EXTRANEOUS_DATA && !((jpeg_reader *)jpeg)->has_header);
    if (level < 0 && !is_harmless)
        escape(jpeg);
}

static cgh_status describe(jpeg_reader *reader, cgh_reading *reading) {
    j_decompress_ptr jpeg = &reader->jpeg;
    cgh_raster *raster = reading->raster;
    jpeg_create_decompress(jpeg);
    if (reading->file)
        jpeg_stdio_src(jpeg, reading->file);
    else
        jpeg_mem_src(jpeg, reading->embedded.data, (uint32_t)reading->embedded.count);
    jpeg_save_markers(jpeg, EXIF_MARKER, LONGEST_MARKER);
    jpeg_read_header(jpeg, TRUE);
    reader->has_header = true;
    if (jpeg->out_color_space != JCS_GRAYSCALE && jpeg->out_color_space != JCS_RGB)
        return cgh_fail(reading->error, CGH_INVALID,
                        "found a JPEG in %s colour; expected grey or RGB",
                        jpeg->out_color_space == JCS_CMYK ? "CMYK" : "another kind of");
    raster->width = jpeg->image_width;
    raster->height = jpeg->image_height;
    raster->colours = jpeg->out_color_space == JCS_RGB ? 3 : 1;
    raster->bits = 8;
    /* A progressive file's coefficients are all held until its last scan. */
    raster->decoder_bytes = BUFFERED_ROWS * (double)cgh_raster_row_bytes(raster) +
                            (jpeg_has_multiple_scans(jpeg) ? 2.1 * cgh_raster_bytes(raster) : 0);
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker && raster->orientation == 1;
         marker = marker->next)
        raster->orientation = cgh_exif_orientation(marker->data, marker->data_length);
    return CGH_OK;
}

static cgh_status read_rows(jpeg_reader *reader, cgh_reading *reading) {
    j_decompress_ptr jpeg = &reader->jpeg;
    CGH_TRY(cgh_reading_make_room(reading));
    jpeg_start_decompress(jpeg);
    for (int64_t row = 0; row < reading->raster->height; row++) {
        jpeg_read_scanlines(jpeg, (JSAMPROW[]){cgh_reading_row(reading, row)}, 1);
        cgh_reading_keep_row(reading, row);
    }
    jpeg_finish_decompress(jpeg);
    return CGH_OK;
}

/* libjpeg reports an error by jumping back here. */
static cgh_status guarded(cgh_status (*work)(jpeg_reader *, cgh_reading *), cgh_reading *reading) {
    jpeg_reader *reader = reading->state;
    if (!setjmp(reader->escape))
        return work(reader, reading);
    if (reader->errors.msg_code == JERR_OUT_OF_MEMORY)
        return cgh_out_of_memory(reading->error);
    char cause[JMSG_LENGTH_MAX];
    reader->errors.format_message((j_common_ptr)&reader->jpeg, cause);
    return cgh_fail(reading->error, CGH_INVALID, "a damaged, truncated or unsupported JPEG: %s",
                    cause);
}

static bool sniff(const char *start) {
    return memcmp(start, "\xFF\xD8\xFF", 3) == 0;
}

static cgh_status read_header(cgh_reading *reading) {
    jpeg_reader *reader = reading->state;
    reader->jpeg.err = jpeg_std_error(&reader->errors);
    reader->errors.error_exit = escape;
    reader->errors.emit_message = escape_on_damage;
    return guarded(describe, reading);
}

static cgh_status decode(cgh_reading *reading) {
    return guarded(read_rows, reading);
}

static void release(void *state) {
    jpeg_destroy_decompress(&((jpeg_reader *)state)->jpeg);
}

const cgh_image_reader cgh_jpeg_reader = {.name = "JPEG",
                                          .state_bytes = sizeof(jpeg_reader),
                                          .reads_embedded = true,
                                          .sniff = sniff,
                                          .read_header = read_header,
                                          .decode = decode,
                                          .release = release};
