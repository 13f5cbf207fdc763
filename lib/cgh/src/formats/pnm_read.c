/* PGM and PPM, in binary or text, and PFM, whose rows run from the bottom up. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "numbers.h"
#include "os/text.h"
#include "readers.h"

static const char SPACES[] = " \t\n\v\f\r";

typedef struct pnm_layout {
    cgh_number_type type;
    bool is_text;
    int64_t start;
    void *stored; /* a row */
} pnm_layout;

/* Reads a number and the one space after it. It is NaN if there is none. */
static double read_number(FILE *file) {
    char word[40], *end;
    size_t length = 0;
    for (int next = getc(file); next > 0 && length + 1 < sizeof word; next = getc(file)) {
        if (next == '#')
            while (next > 0 && next != '\n' && next != '\r')
                next = getc(file);
        if (next > 0 && !strchr(SPACES, next))
            word[length++] = (char)next;
        else if (length > 0)
            break;
    }
    word[length] = '\0';
    const double number = os_strtod(word, &end);
    return length > 0 && !*end ? number : (double)NAN;
}

static bool is_whole_within(double number, double least, double most) {
    return number >= least && number <= most && number == floor(number);
}

static cgh_status damaged(const cgh_reading *reading) {
    return cgh_fail(reading->error, CGH_INVALID, "a damaged or truncated PGM, PPM or PFM");
}

static bool sniff(const char *start) {
    return start[0] == 'P' && start[1] && strchr("2356fF", start[1]) && start[2] &&
           (start[2] == '#' || strchr(SPACES, start[2]));
}

static cgh_status read_header(cgh_reading *reading) {
    FILE *file = reading->file;
    cgh_raster *raster = reading->raster;
    pnm_layout *layout = reading->state;
    char magic[2];
    if (fread(magic, sizeof magic, 1, file) != 1)
        return damaged(reading);
    const double width = read_number(file), height = read_number(file), top = read_number(file);
    const bool is_float = magic[1] == 'f' || magic[1] == 'F';
    if (!is_whole_within(width, 0, 0x1p53) || !is_whole_within(height, 0, 0x1p53) ||
        !(is_float ? isfinite(top) && top != 0 : is_whole_within(top, 1, UINT16_MAX)))
        return damaged(reading);
    /* A PFM's third number gives the byte order, by its sign. */
    layout->type = is_float ? (cgh_number_type){'f', 4, top > 0}
                            : (cgh_number_type){'u', top > UINT8_MAX ? 2 : 1, true};
    layout->is_text = magic[1] == '2' || magic[1] == '3';
    layout->start = os_stream_offset(file);
    cgh_choose_sample(layout->type, raster);
    cgh_set_channels(raster, strchr("36F", magic[1]) ? 3 : 1);
    raster->width = (int64_t)width;
    raster->height = (int64_t)height;
    if (!is_float) {
        raster->white = top;
        frexp(top, &raster->bits);
    }
    CGH_TRY(cgh_reading_check_size(reading));
    raster->decoder_bytes = (double)cgh_raster_row_bytes(raster);
    const double spare = (double)(reading->file_bytes - layout->start) -
                         cgh_raster_bytes(raster) / (layout->is_text ? layout->type.bytes : 1);
    /* A header that was written with Windows' line ends has one byte more. */
    char end[2];
    if (!layout->is_text && spare >= 1 &&
        os_read_at(os_stream_file(file), layout->start - 1, end, 2) == 0)
        layout->start += memcmp(end, "\r\n", 2) == 0;
    return spare >= 0 ? CGH_OK : damaged(reading);
}

static bool read_text_row(const cgh_reading *reading, void *samples) {
    const cgh_raster *raster = reading->raster;
    for (int64_t i = 0; i < raster->width * raster->colours; i++) {
        const double number = read_number(reading->file);
        if (!is_whole_within(number, 0, raster->white))
            return false;
        if (raster->sample == CGH_UINT8)
            ((uint8_t *)samples)[i] = (uint8_t)number;
        else
            ((uint16_t *)samples)[i] = (uint16_t)number;
    }
    return true;
}

static bool read_binary_row(const cgh_reading *reading, int64_t row, void *samples) {
    const cgh_raster *raster = reading->raster;
    const pnm_layout *layout = reading->state;
    const int64_t place = layout->type.kind == 'f' ? raster->height - 1 - row : row;
    if (os_read_at(os_stream_file(reading->file), layout->start + place * raster->stride,
                   layout->stored, raster->stride) != 0)
        return false;
    cgh_convert_numbers(layout->type, layout->stored, raster->width * raster->colours,
                        raster->sample, samples, layout->type.bytes);
    return true;
}

static cgh_status decode(cgh_reading *reading) {
    pnm_layout *layout = reading->state;
    CGH_TRY(cgh_reading_make_room(reading));
    if (!(layout->stored = malloc((size_t)reading->raster->stride)))
        return cgh_out_of_memory(reading->error);
    for (int64_t row = 0; row < reading->raster->height; row++) {
        void *samples = cgh_reading_row(reading, row);
        if (!(layout->is_text ? read_text_row(reading, samples)
                              : read_binary_row(reading, row, samples)))
            return damaged(reading);
        cgh_reading_keep_row(reading, row);
    }
    return CGH_OK;
}

static void release(void *state) {
    free(((pnm_layout *)state)->stored);
}

const cgh_image_reader cgh_pnm_reader = {.name = "PGM, PPM, PFM",
                                         .state_bytes = sizeof(pnm_layout),
                                         .sniff = sniff,
                                         .read_header = read_header,
                                         .decode = decode,
                                         .release = release};
