/* A file that is written under a temporary name and takes its own only when it is whole. */
#ifndef CGH_STAGED_FILE_H
#define CGH_STAGED_FILE_H

#include "disk.h"

typedef struct cgh_staged_file cgh_staged_file;

cgh_status cgh_staged_open(const char *path, cgh_staged_file **file, cgh_error *error);

typedef struct cgh_staging {
    uint32_t tag;     /* if not 0, it goes in the temporary name, and replaces any such file */
    const char *kept; /* if not NULL, the temporary name: that file is never emptied or removed */
} cgh_staging;

cgh_status cgh_staged_open_as(const char *path, cgh_staging staging, cgh_staged_file **file,
                              cgh_error *error);

cgh_status cgh_staged_check_room(cgh_staged_file *file, double bytes, cgh_error *error);
/* Sets the file's size and starts allocating it. With `mapping_threads`
 * above 0, a file in memory is mapped by that many threads, and counts as resident. */
cgh_status cgh_staged_reserve(cgh_staged_file *file, int64_t bytes, int mapping_threads,
                              cgh_error *error);

/* Writes `count` rows of `bytes` each, `stride` apart in `data`, one after another from
 * `offset`. Any number of threads may call it. On failure, cgh_staged_check says why. */
bool cgh_staged_write(cgh_staged_file *file, int64_t offset, const void *data, int64_t bytes,
                      int64_t count, int64_t stride);
cgh_status cgh_staged_check(cgh_staged_file *file, cgh_error *error);
bool cgh_staged_read(cgh_staged_file *file, int64_t offset, void *data, int64_t bytes);

/* A write can still fail when the file is finished. So finish all of a job's files before
 * publishing any, which gives a file its own name. */
cgh_status cgh_staged_finish(cgh_staged_file *file, cgh_error *error);
/* The same, for a file that is just this text. */
cgh_status cgh_staged_finish_with(cgh_staged_file *file, const char *text, cgh_error *error);
/* Takes away any earlier file of its name. A file that describes others is withdrawn before they
 * are published, and published after them, so it never stands beside another run's. */
cgh_status cgh_staged_withdraw(cgh_staged_file *file, cgh_error *error);
/* Puts that file back, where none of the others could be published. */
void cgh_staged_restore(cgh_staged_file *file);
cgh_status cgh_staged_publish(cgh_staged_file *file, cgh_error *error);

/* Removes the file unless it was published. Accepts NULL. */
void cgh_staged_close(cgh_staged_file *file);

#endif
