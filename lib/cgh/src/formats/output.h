/* An image file that workers fill by rows. */
#ifndef CGH_OUTPUT_H
#define CGH_OUTPUT_H

#include "base/sample.h"
#include "staged_file.h"
#include "store.h"

typedef enum cgh_format { CGH_TIFF, CGH_PNG, CGH_NPY, CGH_BMP } cgh_format;

typedef struct cgh_layout {
    cgh_format format;
    int64_t width, height, pages; /* a PNG has one page; more add a first axis to a .npy */
    int colours;                  /* 1 or 3, for each page */
    cgh_sample sample;
    bool bilevel;     /* 8-bit samples of 0 or 1, stored as bits */
    bool is_picture;  /* for people to look at: marked as sRGB, and worth compressing */
    double pitch[2];  /* metres a pixel */
    const char *text; /* ASCII; may be NULL */
} cgh_layout;

/* Other formats keep each colour as a page. */
static inline bool cgh_interleaves(const cgh_layout *layout) {
    return layout->format == CGH_PNG || layout->format == CGH_BMP;
}

static inline bool cgh_has_sidecar(cgh_format format) {
    return format == CGH_NPY || format == CGH_BMP;
}

typedef struct cgh_output cgh_output;

cgh_status cgh_format_of(const char *path, cgh_format *format, cgh_error *error);
/* Where a format with no place for text keeps it. The caller frees it; NULL without memory. */
char *cgh_sidecar_path(const char *path);
/* Of the pixels alone, uncompressed. */
double cgh_layout_bytes(const cgh_layout *layout);

/* `mapping_threads` is as for cgh_staged_reserve. */
cgh_status cgh_output_open(const char *path, cgh_staging staging, const cgh_layout *layout,
                           int mapping_threads, cgh_output **output, cgh_error *error);
/* For writing rows into a file of one page, not a PNG, that another process has opened. */
int64_t cgh_output_rows_offset(const cgh_output *output);
cgh_status cgh_output_join(const char *path, cgh_staging staging, const cgh_layout *layout,
                           int64_t rows_offset, cgh_output **output, cgh_error *error);

/* Samples that wait in a store. Offset and pitches are in bytes. */
typedef struct cgh_assembly {
    cgh_store *store;
    int64_t offset, pitch, colour_pitch;
} cgh_assembly;

/* Writes a whole file of one page, and finishes it. */
cgh_status cgh_output_fill(cgh_output *output, const cgh_assembly *from, cgh_error *error);
/* Any threads may write any rows at once, except that a PNG needs them in order. It may overwrite
 * `rows`. Colours count as pages. On failure, cgh_output_check says why. */
bool cgh_output_write(cgh_output *output, int64_t page, cgh_span span, void *rows, int64_t pitch);
cgh_status cgh_output_check(cgh_output *output, cgh_error *error);

/* As for a staged file. */
cgh_status cgh_output_finish(cgh_output *output, cgh_error *error);
cgh_status cgh_output_publish(cgh_output *output, cgh_error *error);
void cgh_output_close(cgh_output *output);

#endif
