/* Point files: CSV and PLY, known by their content. */
#ifndef CGH_POINTS_H
#define CGH_POINTS_H

#include "base/colour.h"
#include "input.h"

typedef struct cgh_point {
    double position[3], amplitude[CGH_RGB];
} cgh_point;

/* Takes a file's points one at a time. A failure of `add` stops the reading. */
typedef struct cgh_point_sink {
    cgh_status (*add)(void *context, cgh_point point, cgh_error *error);
    void *context;
    int colours;     /* with 1, a point's colour is reduced to its luminance */
    cgh_text unused; /* receives the name of a column that may have been meant as the amplitude */
} cgh_point_sink;

/* Messages leave out the file's name. */
cgh_status cgh_read_points(const char *path, cgh_point_sink *sink, cgh_error *error);

#endif
