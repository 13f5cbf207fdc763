/* The file in which a job keeps its progress. Only the release that wrote it can read it. */
#ifndef CGH_RECORD_H
#define CGH_RECORD_H

#include "formats/digest.h"
#include "program/problem.h"
#include "scratch.h"

/* The result, and the stripes of two matrices. */
enum { CGH_MOST_KEPT_FILES = 1 + 2 * CGH_MOST_SCRATCH_FOLDERS };

typedef struct cgh_mark {
    int64_t pass, lines; /* all passes before that one are done, and that many of its lines */
} cgh_mark;

typedef struct cgh_record {
    cgh_digest scene;
    cgh_text boot;  /* of the machine; empty if the files are synced */
    uint64_t inode; /* of the folder that it lies in */
    cgh_earlier_plan plan;
    cgh_mark done;
    uint32_t tag; /* in the names of its files */
    int stripes;
    int64_t input_count, state_bytes;
    int64_t file_bytes[CGH_MOST_KEPT_FILES]; /* 0 where there is no such file yet */
    /* A bare name is in that folder. After these come the inputs' digests, and the state. */
    os_path files[];
} cgh_record;

static inline int cgh_record_file_count(const cgh_record *record) {
    return 1 + 2 * record->stripes;
}

static inline cgh_digest *cgh_record_inputs(cgh_record *record) {
    return (cgh_digest *)(record->files + cgh_record_file_count(record));
}

static inline void *cgh_record_state(cgh_record *record) {
    return cgh_record_inputs(record) + record->input_count;
}

/* Zeroed but for its sizes. The caller frees it; NULL without memory. */
cgh_record *cgh_record_create(int stripes, int64_t input_count, int64_t state_bytes);
/* The caller frees it. It is NULL where there is no file, and CGH_INVALID if that is damaged. */
cgh_status cgh_record_load(const char *path, cgh_record **record, cgh_error *error);
/* Replaces the file in one step. */
cgh_status cgh_record_save(const cgh_record *record, const char *path, cgh_error *error);

#endif
