/* Fills a file on tmpfs from many threads. Calls to write run one at a time there and spend most
 * of it making pages. So threads make the pages in the background, and writers copy into them. */
#ifndef CGH_FILE_PAGES_H
#define CGH_FILE_PAGES_H

#include "base/base.h"
#include "os/file.h"

typedef struct cgh_file_pages cgh_file_pages;

/* NULL if the file is too small to gain, or cannot be mapped. */
cgh_file_pages *cgh_file_pages_map(os_file file, int64_t bytes, int threads);
/* False if those pages could not be made. An ordinary write then finds out why. */
bool cgh_file_pages_write(cgh_file_pages *pages, int64_t offset, const void *data, int64_t bytes);
/* Accepts NULL. */
void cgh_file_pages_unmap(cgh_file_pages *pages);

#endif
