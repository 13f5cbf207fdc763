/* libtiff writes the header and directories, and leaves holes for the workers to fill. */
#include <stdio.h>
#include <string.h>

#include "tiff_open.h"
#include "writers.h"

enum { STRIP_BYTES = 1 << 20, PAGE_OVERHEAD = 1024 };
static const double CLASSIC_LIMIT = 0x1p32 - 0x1p20;

typedef struct skeleton {
    cgh_tiff_file at;
    cgh_staged_file *file;
    char hole; /* a write from this address only moves the position */
} skeleton;

static tmsize_t write_or_skip(thandle_t handle, void *data, tmsize_t bytes) {
    skeleton *state = handle;
    if (data != &state->hole &&
        !cgh_staged_write(state->file, state->at.position, data, bytes, 1, 0))
        return -1;
    state->at.position += bytes;
    state->at.size = cgh_max(state->at.size, state->at.position);
    return bytes;
}

/* libtiff reads the last directory back, to link the next one to it. */
static tmsize_t read_back(thandle_t handle, void *data, tmsize_t bytes) {
    skeleton *state = handle;
    if (!cgh_staged_read(state->file, state->at.position, data, bytes))
        return 0;
    state->at.position += bytes;
    return bytes;
}

static int64_t strip_rows(const cgh_layout *layout) {
    return cgh_min(layout->height, cgh_max(1, STRIP_BYTES / cgh_stored_row_bytes(layout)));
}

static bool set_tags(TIFF *tiff, const cgh_layout *layout, int64_t page) {
    const int format = cgh_sample_is_integer(layout->sample)   ? SAMPLEFORMAT_UINT
                       : cgh_sample_is_complex(layout->sample) ? SAMPLEFORMAT_COMPLEXIEEEFP
                                                               : SAMPLEFORMAT_IEEEFP;
    const int bits = layout->bilevel ? 1 : 8 * (int)cgh_sample_bytes(layout->sample);
    return TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)layout->width) &&
           TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)layout->height) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, format) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) &&
           TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) &&
           TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)strip_rows(layout)) &&
           TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER) &&
           TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 0.01 / layout->pitch[CGH_X]) &&
           TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 0.01 / layout->pitch[CGH_Y]) &&
           (page > 0 || !layout->text ||
            TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, layout->text));
}

static bool lay_out_page(TIFF *tiff, skeleton *state, const cgh_layout *layout, int64_t page,
                         int64_t *offset) {
    if (!set_tags(tiff, layout, page))
        return false;
    *offset = state->at.size;
    const int64_t rows = strip_rows(layout);
    for (int64_t top = 0; top < layout->height; top += rows)
        if (TIFFWriteRawStrip(tiff, (uint32_t)(top / rows), &state->hole,
                              cgh_min(rows, layout->height - top) * cgh_stored_row_bytes(layout)) <
            0)
            return false;
    return TIFFWriteDirectory(tiff);
}

static cgh_status begin(cgh_output *output, cgh_error *error) {
    const cgh_layout *layout = &output->layout;
    const double most_bytes = cgh_layout_bytes(layout) +
                              (double)cgh_stored_pages(layout) * PAGE_OVERHEAD +
                              (layout->text ? (double)strlen(layout->text) : 0);
    skeleton state = {.file = output->file};
    TIFF *tiff =
        cgh_tiff_open(&state.at, most_bytes < CLASSIC_LIMIT ? "w" : "w8", read_back, write_or_skip);
    bool written = tiff != NULL;
    for (int64_t page = 0; written && page < cgh_stored_pages(layout); page++)
        written = lay_out_page(tiff, &state, layout, page, &output->page_offsets[page]);
    cgh_tiff_close(tiff);
    CGH_TRY(cgh_staged_check(output->file, error));
    if (!written)
        return cgh_fail(error, CGH_FAILED, "cannot lay out a TIFF: %s", state.at.problem.message);
    output->file_bytes = state.at.size;
    return CGH_OK;
}

const cgh_writer cgh_tiff_writer = {.name = "TIFF",
                                    .extensions = {"tif", "tiff"},
                                    .size_is_known = true,
                                    .holds_complex = true,
                                    .holds_bits = true,
                                    .begin = begin,
                                    .write = cgh_write_plain_rows};
