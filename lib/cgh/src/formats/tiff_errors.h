/* Keeps libtiff from printing. Handlers for one file need version 4.5, which Ubuntu 22.04 lacks,
 * so these serve the whole process. */
#ifndef CGH_TIFF_ERRORS_H
#define CGH_TIFF_ERRORS_H

#include <stdbool.h>

/* Call before opening a file. It forgets earlier errors. */
void cgh_tiff_catch_errors(void);
bool cgh_tiff_has_error(void);
/* The first error on this thread since then. */
const char *cgh_tiff_error(void);

#endif
