/* Which axes of an array, in a .npy file or in memory, are an image's rows, columns and channels.
 */
#ifndef CGH_AXES_H
#define CGH_AXES_H

#include "numbers.h"

typedef struct cgh_shape {
    const int64_t *sides;
    int axes;
    cgh_number_type type;
    bool by_columns; /* it is stored in Fortran order */
} cgh_shape;

typedef struct cgh_image_axes {
    int of_rows;     /* the columns' is the next */
    int of_channels; /* -1 if there is none */
    int page_axes;   /* so many come first, and count the pages */
} cgh_image_axes;

/* Takes (..., H, W), (..., H, W, channels) or (..., channels, H, W), and gives the raster its size,
 * channels and pages. False if the shape does not settle them. */
bool cgh_choose_axes(cgh_shape shape, cgh_use use, cgh_raster *raster, cgh_image_axes *found);
/* `shape` is as the message should show it. */
cgh_status cgh_refuse_shape(const char *shape, cgh_error *error);

#endif
