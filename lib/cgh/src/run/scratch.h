/* The folders in which a job keeps what does not fit in memory. */
#ifndef CGH_SCRATCH_H
#define CGH_SCRATCH_H

#include "formats/disk.h"

enum { CGH_MOST_SCRATCH_FOLDERS = 64 };

typedef struct cgh_scratch {
    const char *folders[CGH_MOST_SCRATCH_FOLDERS];
    int count;
    os_path default_folder;
} cgh_scratch;

/* Takes the folders given, or else the output's, or else the system's. Both may be NULL. */
cgh_status cgh_scratch_choose(cgh_scratch *scratch, const char *const *given,
                              const char *output_path, cgh_error *error);
/* The bytes that each folder can take, beside the output. `disks` are the folders' and then the
 * output's. One on tmpfs has only `spare_memory`. */
double cgh_scratch_room(const os_disk *disks, int folders, double output_bytes,
                        double spare_memory);

#endif
