/* An image file that workers fill by rows. */
#ifndef CGH_OUTPUT_H
#define CGH_OUTPUT_H

#include "base/caller.h"
#include "layout.h"
#include "staged_file.h"
#include "store.h"

/* Where a format with no place for text keeps it. The caller frees it; NULL without memory. */
char *cgh_sidecar_path(const char *path);
/* Whether the path has the form that cgh_sidecar_path gives for such a format. */
bool cgh_is_sidecar(const char *path);

/* `mapping_threads` is as for cgh_staged_reserve. */
cgh_status cgh_output_open(const char *path, cgh_staging staging, const cgh_layout *layout,
                           int mapping_threads, cgh_output **output, cgh_error *error);
/* With these two, a process writes rows into a file of one page that another process has opened.
 * The format must take its rows in any order. */
int64_t cgh_output_rows_offset(const cgh_output *output);
cgh_status cgh_output_join(const char *path, cgh_staging staging, const cgh_layout *layout,
                           int64_t rows_offset, cgh_output **output, cgh_error *error);

/* Samples that wait in a store. The offset and the strides are in bytes. */
typedef struct cgh_assembly {
    cgh_store *store;
    int64_t offset, stride, colour_stride;
    cgh_caller *caller; /* who may cancel a long write; it may be NULL */
} cgh_assembly;

/* Writes a whole file of one page, and finishes it. */
cgh_status cgh_output_fill(cgh_output *output, const cgh_assembly *from, cgh_error *error);
/* Any threads may write any rows at once, unless the writer needs them in order. It may overwrite
 * `rows`. Colours that are not interleaved count as pages. On failure, cgh_output_check says why.
 */
bool cgh_output_write(cgh_output *output, int64_t page, cgh_span span, void *rows, int64_t stride);
cgh_status cgh_output_check(cgh_output *output, cgh_error *error);

/* These work as cgh_staged_finish, cgh_staged_publish and cgh_staged_close do. */
cgh_status cgh_output_finish(cgh_output *output, cgh_error *error);
cgh_status cgh_output_publish(cgh_output *output, cgh_error *error);
void cgh_output_close(cgh_output *output);

#endif
