#include <stdlib.h>
#include <string.h>

#include "axes.h"
#include "readers.h"

enum { LONGEST_HEADER = 4096, TRANSPOSED = 5 };

typedef struct npy_layout {
    cgh_number_type type;
    int64_t start;  /* of the page */
    int64_t planes; /* channels that each lie whole, or 1 where they are interleaved */
} npy_layout;

/* The header is a Python dictionary. This returns the text after one of its keys. */
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key);
    if (!found)
        return "";
    found += strlen(key);
    return found + strspn(found, "'\": ");
}

static cgh_status parse_type(const char *text, npy_layout *layout, const cgh_reading *reading) {
    layout->type = cgh_parse_dtype(text);
    if (cgh_choose_sample(layout->type, reading->raster))
        return CGH_OK;
    if (*text == '[')
        return cgh_fail(
            reading->error, CGH_INVALID,
            "found a structured dtype; expected plain numbers, as numpy.stack makes of its fields");
    return cgh_refuse_dtype(text, reading->error);
}

/* Returns the number of axes, or 0 if the text is no shape. */
static int parse_shape(const char *text, int64_t sides[CGH_MOST_AXES]) {
    char *next = (char *)text + (*text == '(');
    int axes = 0;
    for (; axes < CGH_MOST_AXES && *next >= '0' && *next <= '9'; next += strspn(next, "L, "))
        sides[axes++] = strtoll(next, &next, 10);
    return *text == '(' && *next == ')' ? axes : 0;
}

static cgh_status parse_header(const char *header, npy_layout *layout, const cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    CGH_TRY(parse_type(value_of(header, "descr"), layout, reading));
    const char *text = value_of(header, "shape");
    int64_t sides[CGH_MOST_AXES];
    const cgh_shape shape = {sides, parse_shape(text, sides), layout->type,
                             .by_columns = *value_of(header, "fortran_order") == 'T'};
    cgh_image_axes axes;
    if (!cgh_choose_axes(shape, reading->use, raster, &axes)) {
        cgh_error shown;
        cgh_set_message(&shown, "%.*s)", (int)strcspn(text, ")"), text);
        return cgh_refuse_shape(shown.message, reading->error);
    }
    const bool channels_first = axes.page_axes < axes.of_rows;
    layout->planes = channels_first != shape.by_columns ? cgh_raster_channels(raster) : 1;
    if (shape.by_columns) {
        raster->height = sides[axes.of_rows + 1];
        raster->width = sides[axes.of_rows];
        raster->orientation = TRANSPOSED;
    }
    return CGH_OK;
}

static double page_bytes(const cgh_raster *raster, const npy_layout *layout) {
    return (double)raster->width * (double)raster->height * cgh_raster_channels(raster) *
           layout->type.bytes;
}

static cgh_status truncated(const cgh_reading *reading) {
    const cgh_raster *raster = reading->raster;
    return cgh_fail(reading->error, CGH_INVALID, "a truncated .npy file: its shape needs %s",
                    cgh_bytes_text(page_bytes(raster, reading->state) * raster->pages).text);
}

static bool sniff(const char *start) {
    return memcmp(start, "\x93NUMPY", 6) == 0;
}

static cgh_status read_header(cgh_reading *reading) {
    FILE *file = reading->file;
    cgh_raster *raster = reading->raster;
    npy_layout *layout = reading->state;
    uint8_t start[8];
    uint32_t length = 0;
    char header[LONGEST_HEADER + 1] = "";
    if (fread(start, sizeof start, 1, file) != 1 ||
        fread(&length, start[6] == 1 ? 2 : 4, 1, file) != 1 || length > LONGEST_HEADER ||
        fread(header, length, 1, file) != 1)
        return cgh_fail(reading->error, CGH_INVALID, "a damaged or truncated .npy header");
    CGH_TRY(parse_header(header, layout, reading));
    CGH_TRY(cgh_reading_check_size(reading));
    const int64_t header_end = os_stream_offset(file);
    if ((double)(reading->file_bytes - header_end) < page_bytes(raster, layout) * raster->pages)
        return truncated(reading);
    layout->start = header_end + raster->page * (int64_t)page_bytes(raster, layout);
    raster->stride = cgh_raster_row_bytes(raster);
    if (layout->planes == 1 && cgh_is_own_sample(layout->type))
        raster->plain_offset = layout->start;
    else
        raster->decoder_bytes = (double)raster->stride;
    return CGH_OK;
}

static bool convert_rows(const cgh_reading *reading, void *numbers) {
    const cgh_raster *raster = reading->raster;
    const npy_layout *layout = reading->state;
    const int64_t count = raster->width * cgh_raster_channels(raster) / layout->planes,
                  bytes = count * layout->type.bytes,
                  sample_bytes = cgh_sample_bytes(raster->sample);
    for (int64_t row = 0; row < raster->height; row++) {
        for (int64_t plane = 0; plane < layout->planes; plane++) {
            if (os_read_at(os_stream_file(reading->file),
                           layout->start + (plane * raster->height + row) * bytes, numbers,
                           bytes) != 0)
                return false;
            cgh_convert_numbers(layout->type, numbers, count, raster->sample,
                                (char *)cgh_reading_row(reading, row) + plane * sample_bytes,
                                layout->planes * sample_bytes);
        }
        cgh_reading_keep_row(reading, row);
    }
    return true;
}

static cgh_status decode(cgh_reading *reading) {
    const cgh_raster *raster = reading->raster;
    CGH_TRY(cgh_reading_make_room(reading));
    /* With a scratch folder plain rows stay in the file, so here they always go to memory. */
    if (raster->plain_offset)
        return os_read_at(os_stream_file(reading->file), raster->plain_offset,
                          raster->pixels.memory, raster->height * raster->stride) == 0
                   ? CGH_OK
                   : truncated(reading);
    void *numbers = malloc((size_t)raster->stride);
    const cgh_status status = !numbers                         ? cgh_out_of_memory(reading->error)
                              : convert_rows(reading, numbers) ? CGH_OK
                                                               : truncated(reading);
    free(numbers);
    return status;
}

const cgh_image_reader cgh_npy_reader = {.name = ".npy",
                                         .state_bytes = sizeof(npy_layout),
                                         .sniff = sniff,
                                         .read_header = read_header,
                                         .decode = decode};
