#include "bmp.h"
#include "writers.h"

/* The header gives the file's size in 32 bits. Leave room for it and for the rows' padding. */
static cgh_status check_size(const cgh_layout *layout, cgh_error *error) {
    cgh_layout widened = *layout;
    widened.width += 32;
    if (cgh_layout_bytes(&widened) > 0x1p32 - 0x1p11)
        return cgh_fail(error, CGH_INVALID, "a BMP holds under 4 GiB");
    return CGH_OK;
}

static cgh_status begin(cgh_output *output, cgh_error *error) {
    const cgh_layout *layout = &output->layout;
    const uint32_t greys = layout->colours > 1 ? 0 : layout->bilevel ? 2 : 256;
    uint32_t palette[256];
    for (uint32_t level = 0; level < greys; level++)
        palette[level] = 0x010101 * (level * 255 / (greys - 1));
    const int64_t palette_bytes = (int64_t)(greys * sizeof *palette);
    const int64_t pixel_bytes = layout->height * padded(cgh_stored_row_bytes(layout));
    *output->page_offsets = (int64_t)sizeof(bmp_header) + palette_bytes;
    output->file_bytes = *output->page_offsets + pixel_bytes;
    const bmp_header header = {.magic = {'B', 'M'},
                               .file_bytes = (uint32_t)output->file_bytes,
                               .pixels_offset = (uint32_t)*output->page_offsets,
                               .info_bytes = INFO_BYTES,
                               .width = (int32_t)layout->width,
                               .height = (int32_t)layout->height,
                               .planes = 1,
                               .bits = layout->colours > 1 ? 24
                                       : layout->bilevel   ? 1
                                                           : 8,
                               .pixel_bytes = (uint32_t)pixel_bytes,
                               .per_metre = {cgh_pixels_per_metre(layout->pitch[CGH_X]),
                                             cgh_pixels_per_metre(layout->pitch[CGH_Y])},
                               .palette_size = greys};
    cgh_staged_write(output->file, 0, &header, sizeof header, 1, 0);
    cgh_staged_write(output->file, sizeof header, palette, palette_bytes, 1, 0);
    return cgh_staged_check(output->file, error);
}

static bool write_rows(cgh_output *output, int64_t page, cgh_span span, const char *rows,
                       int64_t stride) {
    const int64_t row_bytes = cgh_stored_row_bytes(&output->layout);
    for (int64_t row = 0; row < span.count; row++) {
        const int64_t from_bottom = output->layout.height - 1 - span.first - row;
        if (!cgh_staged_write(output->file,
                              output->page_offsets[page] + from_bottom * padded(row_bytes),
                              rows + row * stride, row_bytes, 1, 0))
            return false;
    }
    return true;
}

const cgh_writer cgh_bmp_writer = {.name = "BMP",
                                   .extensions = {"bmp"},
                                   .size_is_known = true,
                                   .interleaves = true,
                                   .blue_first = true,
                                   .has_sidecar = true,
                                   .holds_bits = true,
                                   .most_bits = 8,
                                   .check_size = check_size,
                                   .begin = begin,
                                   .write = write_rows};
