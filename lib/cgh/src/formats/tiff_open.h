/* Opens a file for libtiff so that its errors come to us, and not to the process's handlers. */
#ifndef CGH_TIFF_OPEN_H
#define CGH_TIFF_OPEN_H

#include <tiffio.h>

#include "base/base.h"

/* A format's own state begins with this. */
typedef struct cgh_tiff_file {
    int64_t position, size;
    cgh_error problem; /* libtiff's first since this was emptied */
} cgh_tiff_file;

/* `read` and `write` get the file as their handle, and move its position. NULL after a failure. */
TIFF *cgh_tiff_open(cgh_tiff_file *file, const char *mode, TIFFReadWriteProc read,
                    TIFFReadWriteProc write);
/* Once for each opening, on the same thread, even if that failed. */
void cgh_tiff_close(TIFF *tiff);

#endif
