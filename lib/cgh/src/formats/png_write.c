
#include <stdlib.h>
#include <zlib.h>

#include "png_errors.h"
#include "raster.h"
#include "writers.h"

enum { CHUNK_BYTES = 256 << 10 };

struct cgh_png_writer {
    cgh_staged_file *file;
    int64_t position, rows_left;
    png_structp png;
    png_infop info;
    cgh_error problem;
};

static void append(png_structp png, png_bytep data, size_t bytes) {
    cgh_png_writer *writer = png_get_io_ptr(png);
    if (!cgh_staged_write(writer->file, writer->position, data, (int64_t)bytes, 1, 0))
        png_error(png, "the write failed");
    writer->position += (int64_t)bytes;
}

static void flush_nothing(png_structp png) {
    (void)png;
}

static void write_header(cgh_png_writer *writer, const cgh_layout *layout) {
    png_structp png = writer->png;
    png_set_write_fn(png, writer, append, flush_nothing);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_compression_buffer_size(png, CHUNK_BYTES);
    png_set_IHDR(png, writer->info, (png_uint_32)layout->width, (png_uint_32)layout->height,
                 layout->bilevel ? 1 : 8 * (int)cgh_sample_bytes(layout->sample),
                 layout->colours > 1 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_pHYs(png, writer->info, cgh_pixels_per_metre(layout->pitch[CGH_X]),
                 cgh_pixels_per_metre(layout->pitch[CGH_Y]), PNG_RESOLUTION_METER);
    if (layout->is_picture) {
        png_set_sRGB(png, writer->info, PNG_sRGB_INTENT_PERCEPTUAL);
    } else {
        /* Fringes barely compress, so searching for matches would only cost time. */
        png_set_filter(png, 0, PNG_FILTER_NONE);
        png_set_compression_strategy(png, Z_RLE);
    }
    const png_text text = {.compression = PNG_TEXT_COMPRESSION_NONE,
                           .key = (png_charp)CGH_PNG_RECIPE_KEY,
                           .text = (png_charp)layout->text};
    png_set_text(png, writer->info, &text, layout->text != NULL);
    png_write_info(png, writer->info);
    png_set_swap(png);
}

static void try_header(cgh_png_writer *writer, const cgh_layout *layout) {
    if (!setjmp(png_jmpbuf(writer->png)))
        write_header(writer, layout);
}

cgh_status cgh_png_begin(cgh_staged_file *file, const cgh_layout *layout, cgh_png_writer **writer,
                         cgh_error *error) {
    cgh_png_writer *made = *writer = calloc(1, sizeof *made);
    if (!made)
        return cgh_out_of_memory(error);
    made->file = file;
    made->rows_left = layout->height;
    made->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &made->problem, cgh_png_error,
                                        cgh_png_warning);
    made->info = png_create_info_struct(made->png);
    if (!made->info)
        return cgh_out_of_memory(error);
    try_header(made, layout);
    CGH_TRY(cgh_staged_check(file, error));
    return cgh_png_check(made, error);
}

bool cgh_png_write(cgh_png_writer *writer, const char *rows, int64_t count, int64_t pitch) {
    if (setjmp(png_jmpbuf(writer->png)))
        return false;
    for (int64_t row = 0; row < count; row++)
        png_write_row(writer->png, (png_const_bytep)rows + row * pitch);
    writer->rows_left -= count;
    if (writer->rows_left == 0)
        png_write_end(writer->png, NULL);
    return true;
}

cgh_status cgh_png_check(const cgh_png_writer *writer, cgh_error *error) {
    if (*writer->problem.message)
        return cgh_fail(error, CGH_FAILED, "cannot write a PNG: %s", writer->problem.message);
    return CGH_OK;
}

void cgh_png_destroy(cgh_png_writer *writer) {
    if (writer)
        png_destroy_write_struct(&writer->png, &writer->info);
    free(writer);
}
