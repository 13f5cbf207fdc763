#include "output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "writers.h"

enum { FILL_BAND_BYTES = 512 << 10 };

struct cgh_output {
    cgh_layout layout;
    uint32_t tag;
    cgh_staged_file *file, *sidecar;
    cgh_png_writer *png;
    int64_t page_offsets[];
};

cgh_status cgh_format_of(const char *path, cgh_format *format, cgh_error *error) {
    static const struct {
        const char *extension;
        cgh_format format;
    } formats[] = {{".tif", CGH_TIFF},
                   {".tiff", CGH_TIFF},
                   {".png", CGH_PNG},
                   {".npy", CGH_NPY},
                   {".bmp", CGH_BMP}};
    const char *extension = strrchr(path, '.');
    for (int i = 0; extension && i < CGH_COUNT(formats); i++) {
        if (strcasecmp(extension, formats[i].extension) == 0) {
            *format = formats[i].format;
            return CGH_OK;
        }
    }
    return cgh_fail(error, CGH_INVALID,
                    "%s: expected an output that ends in .tif, .png, .bmp or .npy", path);
}

char *cgh_sidecar_path(const char *path) {
    char *beside;
    return asprintf(&beside, "%s.json", path) < 0 ? NULL : beside;
}

double cgh_layout_bytes(const cgh_layout *layout) {
    return (double)cgh_stored_row_bytes(layout) * (double)layout->height *
           (double)cgh_stored_pages(layout);
}

static cgh_status write_sidecar(cgh_output *output, const char *path, const char *text,
                                cgh_error *error) {
    char *beside = cgh_sidecar_path(path);
    if (!beside)
        return cgh_out_of_memory(error);
    const cgh_status status =
        cgh_staged_open_as(beside, (cgh_staging){.tag = output->tag}, &output->sidecar, error);
    free(beside);
    CGH_TRY(status);
    return cgh_staged_finish_with(output->sidecar, text, error);
}

static cgh_status begin_file(cgh_output *output, const char *path, const cgh_layout *layout,
                             int mapping_threads, cgh_error *error) {
    if (layout->format == CGH_PNG)
        return cgh_png_begin(output->file, layout, &output->png, error);
    CGH_TRY(cgh_staged_check_room(output->file, cgh_layout_bytes(layout), error));
    int64_t bytes;
    CGH_TRY((layout->format == CGH_TIFF ? cgh_lay_out_tiff
             : layout->format == CGH_BMP
                 ? cgh_lay_out_bmp
                 : cgh_lay_out_npy)(output->file, layout, output->page_offsets, &bytes, error));
    if (cgh_has_sidecar(layout->format) && layout->text)
        CGH_TRY(write_sidecar(output, path, layout->text, error));
    return cgh_staged_reserve(output->file, bytes, mapping_threads, error);
}

cgh_status cgh_output_join(const char *path, cgh_staging staging, const cgh_layout *layout,
                           int64_t rows_offset, cgh_output **output, cgh_error *error) {
    *output = calloc(1, sizeof **output + (size_t)cgh_stored_pages(layout) * sizeof(int64_t));
    if (!*output)
        return cgh_out_of_memory(error);
    (*output)->layout = *layout;
    (*output)->layout.text = NULL; /* it is the caller's */
    (*output)->tag = staging.tag;
    (*output)->page_offsets[0] = rows_offset;
    const cgh_status status = cgh_staged_open_as(path, staging, &(*output)->file, error);
    if (status != CGH_OK) {
        free(*output);
        *output = NULL;
    }
    return status;
}

cgh_status cgh_output_open(const char *path, cgh_staging staging, const cgh_layout *layout,
                           int mapping_threads, cgh_output **output, cgh_error *error) {
    CGH_TRY(cgh_output_join(path, staging, layout, 0, output, error));
    const cgh_status status = begin_file(*output, path, layout, mapping_threads, error);
    if (status != CGH_OK) {
        cgh_output_close(*output);
        *output = NULL;
    }
    return status;
}

int64_t cgh_output_rows_offset(const cgh_output *output) {
    return output->page_offsets[0];
}

/* In place, with the leftmost pixel in the high bit. */
static void pack_bits(uint8_t *row, int64_t width) {
    for (int64_t first = 0; first < width; first += 8) {
        uint64_t pixels = 0;
        if (width - first >= 8)
            memcpy(&pixels, row + first, 8);
        else
            memcpy(&pixels, row + first, (size_t)(width - first));
        /* The product gathers bit 0 of each byte in the top byte, in reverse order. */
        row[first / 8] = (uint8_t)(pixels * UINT64_C(0x8040201008040201) >> 56);
    }
}

bool cgh_output_write(cgh_output *output, int64_t page, cgh_span span, void *rows, int64_t pitch) {
    const cgh_layout *layout = &output->layout;
    const int64_t row_bytes = cgh_stored_row_bytes(layout);
    if (layout->bilevel)
        for (int64_t row = 0; row < span.count; row++)
            pack_bits((uint8_t *)rows + row * pitch, layout->width);
    if (output->png)
        return cgh_png_write(output->png, rows, span.count, pitch);
    if (layout->format == CGH_BMP) {
        bool written = true;
        for (int64_t row = 0; written && row < span.count; row++)
            written =
                cgh_staged_write(output->file,
                                 *output->page_offsets + (layout->height - 1 - span.first - row) *
                                                             cgh_bmp_pitch(row_bytes),
                                 (char *)rows + row * pitch, row_bytes, 1, 0);
        return written;
    }
    return cgh_staged_write(output->file, output->page_offsets[page] + span.first * row_bytes, rows,
                            row_bytes, span.count, pitch);
}

/* Fills `line`, which is followed by room for one channel of it, with a row of the page. */
static void gather_row(const cgh_layout *layout, const cgh_assembly *from, int64_t page,
                       int64_t row, char *line) {
    const int64_t bytes = cgh_sample_bytes(layout->sample), length = layout->width * bytes,
                  offset = from->offset + row * from->pitch;
    if (!cgh_interleaves(layout) || layout->colours == 1) {
        memmove(line, cgh_store_read(from->store, offset + page * from->colour_pitch, length, line),
                (size_t)length);
        return;
    }
    for (int64_t channel = 0; channel < 3; channel++) {
        const int64_t colour = layout->format == CGH_BMP ? 2 - channel : channel;
        const char *own = cgh_store_read(from->store, offset + colour * from->colour_pitch, length,
                                         line + 3 * length);
        for (int64_t byte = 0; byte < bytes; byte++)
            for (int64_t x = 0; x < layout->width; x++)
                line[(x * 3 + channel) * bytes + byte] = own[x * bytes + byte];
    }
}

cgh_status cgh_output_fill(cgh_output *output, const cgh_assembly *from, cgh_error *error) {
    const cgh_layout *layout = &output->layout;
    const int64_t pitch = layout->width * cgh_sample_bytes(layout->sample) *
                          (cgh_interleaves(layout) ? layout->colours : 1),
                  band = cgh_min(cgh_divide_up(FILL_BAND_BYTES, pitch), layout->height);
    char *lines = malloc((size_t)((band + 1) * pitch));
    if (!lines)
        return cgh_out_of_memory(error);
    bool written = true;
    for (int64_t page = 0; page < cgh_stored_pages(layout); page++) {
        for (int64_t top = 0; written && top < layout->height; top += band) {
            const cgh_span span = {top, cgh_min(band, layout->height - top)};
            for (int64_t i = 0; i < span.count; i++)
                gather_row(layout, from, page, top + i, lines + i * pitch);
            written = cgh_output_write(output, page, span, lines, pitch);
        }
    }
    free(lines);
    CGH_TRY(cgh_store_check(from->store, error));
    return cgh_output_finish(output, error);
}

cgh_status cgh_output_check(cgh_output *output, cgh_error *error) {
    CGH_TRY(cgh_staged_check(output->file, error));
    return output->png ? cgh_png_check(output->png, error) : CGH_OK;
}

cgh_status cgh_output_finish(cgh_output *output, cgh_error *error) {
    CGH_TRY(cgh_output_check(output, error));
    cgh_png_destroy(output->png);
    output->png = NULL;
    return cgh_staged_finish(output->file, error);
}

cgh_status cgh_output_publish(cgh_output *output, cgh_error *error) {
    if (output->sidecar)
        CGH_TRY(cgh_staged_publish(output->sidecar, error));
    return cgh_staged_publish(output->file, error);
}

void cgh_output_close(cgh_output *output) {
    if (!output)
        return;
    cgh_png_destroy(output->png);
    cgh_staged_close(output->sidecar);
    cgh_staged_close(output->file);
    free(output);
}
