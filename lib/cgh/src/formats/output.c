#include "output.h"

#include <stdlib.h>
#include <string.h>

#include "os/text.h"
#include "writers.h"

enum { FILL_CHUNK_BYTES = 512 << 10 };

static const char SIDECAR_ENDING[] = ".json";

char *cgh_sidecar_path(const char *path) {
    return os_asprintf("%s%s", path, SIDECAR_ENDING);
}

bool cgh_is_sidecar(const char *path) {
    os_path image = os_path_with(path, "");
    char *ending = strrchr(image.text, '.');
    if (!ending || os_strcasecmp(ending, SIDECAR_ENDING) != 0)
        return false;
    *ending = '\0';
    const cgh_writer *writer;
    return cgh_hologram_writer_of(image.text, &writer, NULL) == CGH_OK && writer->has_sidecar;
}

static cgh_status write_sidecar(cgh_output *output, const char *path, uint32_t tag,
                                cgh_error *error) {
    char *beside = cgh_sidecar_path(path);
    if (!beside)
        return cgh_out_of_memory(error);
    const cgh_status status =
        cgh_staged_open_as(beside, (cgh_staging){.tag = tag}, &output->sidecar, error);
    free(beside);
    CGH_TRY(status);
    return cgh_staged_finish_with(output->sidecar, output->layout.text, error);
}

static cgh_status begin_file(cgh_output *output, const char *path, uint32_t tag,
                             int mapping_threads, cgh_error *error) {
    const cgh_layout *layout = &output->layout;
    const cgh_writer *writer = layout->writer;
    if (writer->size_is_known)
        CGH_TRY(cgh_staged_check_room(output->file, cgh_layout_bytes(layout), error));
    CGH_TRY(writer->begin(output, error));
    CGH_TRY(cgh_output_check(output, error));
    if (writer->has_sidecar && layout->text)
        CGH_TRY(write_sidecar(output, path, tag, error));
    return writer->size_is_known
               ? cgh_staged_reserve(output->file, output->file_bytes, mapping_threads, error)
               : CGH_OK;
}

cgh_status cgh_output_join(const char *path, cgh_staging staging, const cgh_layout *layout,
                           int64_t rows_offset, cgh_output **output, cgh_error *error) {
    *output = calloc(1, sizeof **output + (size_t)cgh_stored_pages(layout) * sizeof(int64_t));
    if (!*output)
        return cgh_out_of_memory(error);
    (*output)->layout = *layout;
    (*output)->layout.text = NULL; /* it is the caller's */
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
    (*output)->layout.text = layout->text;
    const cgh_status status = begin_file(*output, path, staging.tag, mapping_threads, error);
    (*output)->layout.text = NULL;
    if (status != CGH_OK) {
        cgh_output_close(*output);
        *output = NULL;
    }
    return status;
}

int64_t cgh_output_rows_offset(const cgh_output *output) {
    return output->page_offsets[0];
}

/* Packs a row in place, with the leftmost pixel in the high bit. */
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

bool cgh_output_write(cgh_output *output, int64_t page, cgh_span span, void *rows, int64_t stride) {
    const cgh_layout *layout = &output->layout;
    if (layout->bilevel)
        for (int64_t row = 0; row < span.count; row++)
            pack_bits((uint8_t *)rows + row * stride, layout->width);
    return layout->writer->write(output, page, span, rows, stride);
}

bool cgh_write_plain_rows(cgh_output *output, int64_t page, cgh_span span, const char *rows,
                          int64_t stride) {
    const int64_t row_bytes = cgh_stored_row_bytes(&output->layout);
    return cgh_staged_write(output->file, output->page_offsets[page] + span.first * row_bytes, rows,
                            row_bytes, span.count, stride);
}

/* Fills `line` with a row of the page. The room after the line is a buffer for one colour. */
static void gather_row(const cgh_layout *layout, const cgh_assembly *from, int64_t page,
                       int64_t row, char *line) {
    const int64_t bytes = cgh_sample_bytes(layout->sample), length = layout->width * bytes,
                  offset = from->offset + row * from->stride;
    if (cgh_stored_channels(layout) == 1) {
        memmove(line,
                cgh_store_read(from->store, offset + page * from->colour_stride, length, line),
                (size_t)length);
        return;
    }
    for (int64_t channel = 0; channel < 3; channel++) {
        const int64_t colour = layout->writer->blue_first ? 2 - channel : channel;
        const char *own = cgh_store_read(from->store, offset + colour * from->colour_stride, length,
                                         line + 3 * length);
        for (int64_t byte = 0; byte < bytes; byte++)
            for (int64_t x = 0; x < layout->width; x++)
                line[(x * 3 + channel) * bytes + byte] = own[x * bytes + byte];
    }
}

cgh_status cgh_output_fill(cgh_output *output, const cgh_assembly *from, cgh_error *error) {
    const cgh_layout *layout = &output->layout;
    const int64_t stride = layout->width * cgh_sample_bytes(layout->sample) *
                           cgh_stored_channels(layout),
                  chunk = cgh_min(cgh_divide_up(FILL_CHUNK_BYTES, stride), layout->height);
    char *lines = malloc((size_t)((chunk + 1) * stride));
    if (!lines)
        return cgh_out_of_memory(error);
    bool written = true;
    for (int64_t page = 0; page < cgh_stored_pages(layout); page++) {
        for (int64_t top = 0; written && top < layout->height; top += chunk) {
            const cgh_span span = {top, cgh_min(chunk, layout->height - top)};
            for (int64_t i = 0; i < span.count; i++)
                gather_row(layout, from, page, top + i, lines + i * stride);
            written = cgh_output_write(output, page, span, lines, stride);
            written = written && !(from->caller && cgh_is_cancelled(from->caller, 1));
        }
    }
    free(lines);
    if (from->caller && from->caller->has_cancelled)
        return cgh_fail(error, CGH_CANCELLED, "cancelled");
    CGH_TRY(cgh_store_check(from->store, error));
    return cgh_output_finish(output, error);
}

cgh_status cgh_output_check(cgh_output *output, cgh_error *error) {
    CGH_TRY(cgh_staged_check(output->file, error));
    if (*output->problem.message)
        return cgh_fail(error, CGH_FAILED, "cannot write a %s: %s", output->layout.writer->name,
                        output->problem.message);
    return CGH_OK;
}

static void release_state(cgh_output *output) {
    if (output->state)
        output->layout.writer->release(output->state);
    output->state = NULL;
}

cgh_status cgh_output_finish(cgh_output *output, cgh_error *error) {
    CGH_TRY(cgh_output_check(output, error));
    if (output->layout.writer->finish)
        output->layout.writer->finish(output);
    release_state(output); /* a job may keep thousands of finished tiles open */
    CGH_TRY(cgh_output_check(output, error));
    return cgh_staged_finish(output->file, error);
}

cgh_status cgh_output_publish(cgh_output *output, cgh_error *error) {
    if (!output->sidecar)
        return cgh_staged_publish(output->file, error);
    CGH_TRY(cgh_staged_withdraw(output->sidecar, error));
    const cgh_status status = cgh_staged_publish(output->file, error);
    if (status != CGH_OK)
        cgh_staged_restore(output->sidecar);
    return status == CGH_OK ? cgh_staged_publish(output->sidecar, error) : status;
}

void cgh_output_close(cgh_output *output) {
    if (!output)
        return;
    release_state(output);
    cgh_staged_close(output->sidecar);
    cgh_staged_close(output->file);
    free(output);
}
