#include "output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "writers.h"

struct cgh_output {
    cgh_layout layout;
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

static cgh_status write_sidecar(cgh_output *output, const char *path, cgh_error *error) {
    char *beside = cgh_sidecar_path(path);
    if (!beside)
        return cgh_out_of_memory(error);
    const cgh_status status = cgh_staged_open(beside, &output->sidecar, error);
    free(beside);
    CGH_TRY(status);
    return cgh_staged_finish_with(output->sidecar, output->layout.text, error);
}

static cgh_status begin_file(cgh_output *output, const char *path, int mapping_threads,
                             cgh_error *error) {
    const cgh_layout *layout = &output->layout;
    CGH_TRY(cgh_staged_open(path, &output->file, error));
    if (layout->format == CGH_PNG)
        return cgh_png_begin(output->file, layout, &output->png, error);
    CGH_TRY(cgh_staged_check_room(output->file, cgh_layout_bytes(layout), error));
    int64_t bytes;
    CGH_TRY((layout->format == CGH_TIFF ? cgh_lay_out_tiff
             : layout->format == CGH_BMP
                 ? cgh_lay_out_bmp
                 : cgh_lay_out_npy)(output->file, layout, output->page_offsets, &bytes, error));
    if (cgh_has_sidecar(layout->format) && layout->text)
        CGH_TRY(write_sidecar(output, path, error));
    return cgh_staged_reserve(output->file, bytes, mapping_threads, error);
}

cgh_status cgh_output_open(const char *path, const cgh_layout *layout, int mapping_threads,
                           cgh_output **output, cgh_error *error) {
    *output = calloc(1, sizeof **output + (size_t)cgh_stored_pages(layout) * sizeof(int64_t));
    if (!*output)
        return cgh_out_of_memory(error);
    (*output)->layout = *layout;
    const cgh_status status = begin_file(*output, path, mapping_threads, error);
    (*output)->layout.text = NULL; /* it is the caller's */
    if (status != CGH_OK) {
        cgh_output_close(*output);
        *output = NULL;
    }
    return status;
}

bool cgh_output_needs_order(const cgh_output *output) {
    return output->png != NULL;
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

cgh_status cgh_output_fill(cgh_output *output, const char *pixels, int64_t pitch,
                           int64_t colour_pitch, cgh_error *error) {
    const cgh_layout *layout = &output->layout;
    const int64_t bytes = cgh_sample_bytes(layout->sample),
                  channels = cgh_interleaves(layout) ? layout->colours : 1;
    char *line = malloc((size_t)(layout->width * channels * bytes));
    if (!line)
        return cgh_out_of_memory(error);
    bool written = true;
    for (int64_t page = 0; page < layout->colours / channels; page++) {
        for (int64_t row = 0; written && row < layout->height; row++) {
            const char *from = pixels + page * colour_pitch + row * pitch;
            if (channels == 1)
                memcpy(line, from, (size_t)(layout->width * bytes));
            for (int64_t channel = 0; channels > 1 && channel < channels; channel++) {
                const char *own =
                    from + (layout->format == CGH_BMP ? 2 - channel : channel) * colour_pitch;
                for (int64_t byte = 0; byte < bytes; byte++)
                    for (int64_t x = 0; x < layout->width; x++)
                        line[(x * channels + channel) * bytes + byte] = own[x * bytes + byte];
            }
            written = cgh_output_write(output, page, (cgh_span){row, 1}, line, 0);
        }
    }
    free(line);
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
