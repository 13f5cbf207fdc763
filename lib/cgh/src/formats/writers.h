/* What output.c shares with each format's writer. */
#ifndef CGH_WRITERS_H
#define CGH_WRITERS_H

#include "output.h"

struct cgh_output {
    cgh_layout layout; /* its text is there only while the writer begins */
    cgh_staged_file *file, *sidecar;
    void *state;       /* the writer's own */
    cgh_error problem; /* why the writer failed, unless the staged file knows */
    /* A writer whose size is known sets these when it begins. */
    int64_t file_bytes, page_offsets[];
};

/* The `write` of a format whose rows follow one another from the offset of their page. */
bool cgh_write_plain_rows(cgh_output *output, int64_t page, cgh_span span, const char *rows,
                          int64_t stride);

static inline uint32_t cgh_pixels_per_metre(double pitch) {
    return 1 / pitch < INT32_MAX ? (uint32_t)(1 / pitch + 0.5) : INT32_MAX;
}

#endif
