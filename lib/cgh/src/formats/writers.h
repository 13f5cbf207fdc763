/* What output.c needs of each format. */
#ifndef CGH_WRITERS_H
#define CGH_WRITERS_H

#include "output.h"

static inline int64_t cgh_stored_row_bytes(const cgh_layout *layout) {
    if (layout->bilevel)
        return cgh_divide_up(layout->width, 8);
    return layout->width * cgh_sample_bytes(layout->sample) *
           (cgh_interleaves(layout) ? layout->colours : 1);
}

static inline int64_t cgh_stored_pages(const cgh_layout *layout) {
    return layout->pages * (cgh_interleaves(layout) ? 1 : layout->colours);
}

static inline uint32_t cgh_pixels_per_metre(double pitch) {
    return 1 / pitch < INT32_MAX ? (uint32_t)(1 / pitch + 0.5) : INT32_MAX;
}

/* Each writes all but the pixels, and gives the offset of each page's rows and the file's size. */
cgh_status cgh_lay_out_tiff(cgh_staged_file *file, const cgh_layout *layout, int64_t *page_offsets,
                            int64_t *file_bytes, cgh_error *error);
cgh_status cgh_lay_out_npy(cgh_staged_file *file, const cgh_layout *layout, int64_t *page_offsets,
                           int64_t *file_bytes, cgh_error *error);

cgh_status cgh_lay_out_bmp(cgh_staged_file *file, const cgh_layout *layout, int64_t *page_offsets,
                           int64_t *file_bytes, cgh_error *error);
int64_t cgh_bmp_pitch(int64_t row_bytes);

/* A PNG is one compressed stream, so its rows come in order. */
typedef struct cgh_png_writer cgh_png_writer;

cgh_status cgh_png_begin(cgh_staged_file *file, const cgh_layout *layout, cgh_png_writer **writer,
                         cgh_error *error);
/* The last row ends the file. */
bool cgh_png_write(cgh_png_writer *writer, const char *rows, int64_t count, int64_t pitch);
cgh_status cgh_png_check(const cgh_png_writer *writer, cgh_error *error);
void cgh_png_destroy(cgh_png_writer *writer);

#endif
