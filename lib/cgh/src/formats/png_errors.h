/* Handlers that keep libpng from printing. Its error pointer is a cgh_error. */
#ifndef CGH_PNG_ERRORS_H
#define CGH_PNG_ERRORS_H

#include <png.h>

#include "base/base.h"

static inline void cgh_png_error(png_structp png, png_const_charp message) {
    cgh_set_message(png_get_error_ptr(png), "%s", message);
    png_longjmp(png, 1);
}

/* Its warnings concern colour profiles and other chunks that we do not use. */
static inline void cgh_png_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

#endif
