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

static cgh_status decode(jpeg_reader *reader, cgh_reading *reading) {
    j_decompress_ptr jpeg = &reader->jpeg;
    cgh_raster *raster = reading->raster;
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, reading->file);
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
    CGH_TRY(cgh_reading_begin(reading));
    if (!reading->wants_pixels)
        return CGH_OK;
    jpeg_start_decompress(jpeg);
    for (int64_t row = 0; row < raster->height; row++) {
        jpeg_read_scanlines(jpeg, (JSAMPROW[]){cgh_reading_row(reading, row)}, 1);
        cgh_reading_keep_row(reading, row);
    }
    jpeg_finish_decompress(jpeg);
    return CGH_OK;
}

static cgh_status decode_or_explain(jpeg_reader *reader, cgh_reading *reading) {
    if (!setjmp(reader->escape))
        return decode(reader, reading);
    if (reader->errors.msg_code == JERR_OUT_OF_MEMORY)
        return cgh_out_of_memory(reading->error);
    char cause[JMSG_LENGTH_MAX];
    reader->errors.format_message((j_common_ptr)&reader->jpeg, cause);
    return cgh_fail(reading->error, CGH_INVALID, "a damaged, truncated or unsupported JPEG: %s",
                    cause);
}

cgh_status cgh_read_jpeg(cgh_reading *reading) {
    jpeg_reader reader = {0};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = escape;
    reader.errors.emit_message = escape_on_damage;
    const cgh_status status = decode_or_explain(&reader, reading);
    jpeg_destroy_decompress(&reader.jpeg);
    return status;
}
