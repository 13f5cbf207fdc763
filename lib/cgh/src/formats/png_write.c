/* A PNG is one compressed stream, so its rows must come in order. */
#include <stdlib.h>
#include <zlib.h>

#include "png_errors.h"
#include "raster.h"
#include "writers.h"

enum { IDAT_BYTES = 256 << 10 };

typedef struct png_writer {
    cgh_staged_file *file;
    int64_t position;
    png_structp png;
    png_infop info;
} png_writer;

static void append(png_structp png, png_bytep data, size_t bytes) {
    png_writer *writer = png_get_io_ptr(png);
    if (!cgh_staged_write(writer->file, writer->position, data, (int64_t)bytes, 1, 0))
        png_error(png, "the write failed");
    writer->position += (int64_t)bytes;
}

static void flush_nothing(png_structp png) {
    (void)png;
}

static void write_header(png_writer *writer, const cgh_layout *layout) {
    png_structp png = writer->png;
    png_set_write_fn(png, writer, append, flush_nothing);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_compression_buffer_size(png, IDAT_BYTES);
    png_set_IHDR(png, writer->info, (png_uint_32)layout->width, (png_uint_32)layout->height,
                 layout->bilevel ? 1 : 8 * (int)cgh_sample_bytes(layout->sample),
                 layout->colours > 1 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_pHYs(png, writer->info, cgh_pixels_per_metre(layout->pitch[CGH_X]),
                 cgh_pixels_per_metre(layout->pitch[CGH_Y]), PNG_RESOLUTION_METER);
    if (layout->is_picture)
        png_set_sRGB(png, writer->info, PNG_sRGB_INTENT_PERCEPTUAL);
    /* Fringes and speckle barely compress, so searching for matches would only cost time. */
    png_set_filter(png, 0, layout->is_picture ? PNG_FILTER_PAETH : PNG_FILTER_NONE);
    png_set_compression_strategy(png, Z_RLE);
    const png_text text = {.compression = PNG_TEXT_COMPRESSION_NONE,
                           .key = (png_charp)CGH_PNG_RECIPE_KEY,
                           .text = (png_charp)layout->text};
    png_set_text(png, writer->info, &text, layout->text != NULL);
    png_write_info(png, writer->info);
    png_set_swap(png);
}

static void try_header(png_writer *writer, const cgh_layout *layout) {
    if (!setjmp(png_jmpbuf(writer->png)))
        write_header(writer, layout);
}

static cgh_status begin(cgh_output *output, cgh_error *error) {
    png_writer *writer = output->state = calloc(1, sizeof *writer);
    if (!writer)
        return cgh_out_of_memory(error);
    writer->file = output->file;
    writer->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &output->problem, cgh_png_error,
                                          cgh_png_warning);
    writer->info = png_create_info_struct(writer->png);
    if (!writer->info)
        return cgh_out_of_memory(error);
    try_header(writer, &output->layout);
    return CGH_OK;
}

static bool write_rows(cgh_output *output, int64_t page, cgh_span span, const char *rows,
                       int64_t stride) {
    (void)page;
    const png_writer *writer = output->state;
    if (setjmp(png_jmpbuf(writer->png)))
        return false;
    for (int64_t row = 0; row < span.count; row++)
        png_write_row(writer->png, (png_const_bytep)rows + row * stride);
    return true;
}

static void finish(cgh_output *output) {
    const png_writer *writer = output->state;
    if (!setjmp(png_jmpbuf(writer->png)))
        png_write_end(writer->png, NULL);
}

static void release(void *state) {
    png_writer *writer = state;
    png_destroy_write_struct(&writer->png, &writer->info);
    free(writer);
}

const cgh_writer cgh_png_writer = {.name = "PNG",
                                   .extensions = {"png"},
                                   .needs_order = true,
                                   .interleaves = true,
                                   .holds_bits = true,
                                   .begin = begin,
                                   .write = write_rows,
                                   .finish = finish,
                                   .release = release};
