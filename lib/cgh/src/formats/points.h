/* Point files: tables, PLY and .npy, known by their content. */
#ifndef CGH_POINTS_H
#define CGH_POINTS_H

#include "base/colour.h"
#include "input.h"

typedef struct cgh_point {
    double position[3], amplitude[CGH_RGB];
    double phase; /* in radians */
} cgh_point;

typedef struct cgh_point_request {
    const cgh_file *file;
    double unit;   /* metres for a bare number; 0 if the scene does not say */
    int colours;   /* with 1, a point's colour is reduced to its luminance */
    double memory; /* that the points may take, at `point_bytes` each */
    double point_bytes;
    cgh_status (*check)(const cgh_point *point, double wavelength, cgh_error *error);
    double wavelength;
    /* Spots may lack z, have an intensity for their fourth number, and have no phase. */
    bool are_spots;
    bool is_model; /* whose points have no phase either, and any unit */
} cgh_point_request;

typedef struct cgh_points {
    cgh_point *items; /* the caller frees them, whatever the status */
    int64_t count, capacity;
    int64_t missing, commented; /* rows with no position, and those that look like comments */
    bool has_unit;              /* from the request or the file */
    cgh_error unused,
        needless; /* lists of names: of what may have been meant to count, and the rest */
    double white, brightest; /* of the colours; 0 where their type settles the range */
} cgh_points;

/* Messages name the file. */
cgh_status cgh_read_points(const cgh_point_request *request, cgh_points *points, cgh_error *error);

#endif
