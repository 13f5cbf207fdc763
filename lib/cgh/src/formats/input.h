/* An input file, and the limits on what one may hold. */
#ifndef CGH_INPUT_H
#define CGH_INPUT_H

#include "base/base.h"

enum {
    CGH_LONGEST_SIDE = 1 << 28, /* so that a column of the padded grid fits 32 bits */
    CGH_MOST_PIXELS_LOG2 = 44,
    CGH_LARGEST_RECIPE_MIB = 256,
    CGH_MOST_POINTS = 1 << 24
};

/* The name and the path are NULL where the scene names no file. */
typedef struct cgh_file {
    char *name;       /* as the scene spells it */
    char *path;       /* from the working folder */
    bool is_numbered; /* by the frame */
    cgh_image bound;  /* stands in for the file, if it has pixels */
} cgh_file;

/* Checks the size of an image or a hologram. The message says what is expected. */
cgh_status cgh_check_pixels(int64_t width, int64_t height, cgh_error *error);

#endif
