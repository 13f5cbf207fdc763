/* What every file that the library writes has in common. */
#ifndef CGH_DISK_H
#define CGH_DISK_H

#include "base/base.h"
#include "os/file.h"
#include "os/path.h"

/* "PATH: cannot write: CAUSE", as CGH_NO_ROOM where the cause is a full disk. */
cgh_status cgh_write_failure(const char *path, int problem, cgh_error *error);
/* Sets the size and, on a disk that can, claims the space. Returns 0 or an errno value. */
int cgh_set_file_size(os_file file, int64_t bytes);
/* A file that goes with an output while it is made. If `path` is a link, it lies beside the target.
 * A long name is shortened to leave room for the ending. */
os_path cgh_working_path(const char *path, const char *ending);
/* Where an output waits until it is whole. */
os_path cgh_partial_path(const char *path, uint32_t tag);
/* The length of such a name without its tag and ending, or 0 for any other name. */
size_t cgh_partial_stem(const char *name);
/* Also makes any parents that are missing. */
cgh_status cgh_make_folder(const char *path, cgh_error *error);

#endif
