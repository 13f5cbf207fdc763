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
/* Where an output waits until it is whole. If `path` is a link, that is beside its target. */
os_path cgh_partial_path(const char *path, uint32_t tag);
/* Also makes any parents that are missing. */
cgh_status cgh_make_folder(const char *path, cgh_error *error);

#endif
