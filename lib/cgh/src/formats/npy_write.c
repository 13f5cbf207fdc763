#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "array.h"
#include "writers.h"

enum { HEADER_BYTES = 128, PREFIX_BYTES = 10 };

static cgh_status begin(cgh_output *output, cgh_error *error) {
    const cgh_layout *layout = &output->layout;
    char pages[32] = "";
    if (layout->pages > 1)
        snprintf(pages, sizeof pages, "%" PRId64 ", ", layout->pages);
    if (layout->colours > 1)
        snprintf(pages + strlen(pages), 4, "3, ");
    char header[2 * HEADER_BYTES] = {
        '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES - PREFIX_BYTES};
    const int length =
        snprintf(header + PREFIX_BYTES, sizeof header - PREFIX_BYTES,
                 "{'descr': '%s', 'fortran_order': False, 'shape': (%s%" PRId64 ", %" PRId64 "), }",
                 cgh_array_of(layout->sample).dtype, pages, layout->height, layout->width);
    memset(header + PREFIX_BYTES + length, ' ', (size_t)(HEADER_BYTES - PREFIX_BYTES - length));
    header[HEADER_BYTES - 1] = '\n';
    cgh_staged_write(output->file, 0, header, HEADER_BYTES, 1, 0);

    const int64_t page_bytes = layout->height * cgh_stored_row_bytes(layout);
    for (int64_t page = 0; page < cgh_stored_pages(layout); page++)
        output->page_offsets[page] = HEADER_BYTES + page * page_bytes;
    output->file_bytes = HEADER_BYTES + cgh_stored_pages(layout) * page_bytes;
    return cgh_staged_check(output->file, error);
}

const cgh_writer cgh_npy_writer = {.name = ".npy file",
                                   .extensions = {"npy"},
                                   .size_is_known = true,
                                   .has_sidecar = true,
                                   .holds_complex = true,
                                   .begin = begin,
                                   .write = cgh_write_plain_rows};
