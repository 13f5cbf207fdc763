/* An image as intensities in memory, averaged down to the size at which it is needed. */
#ifndef CGH_LIGHT_MAP_H
#define CGH_LIGHT_MAP_H

#include "base/caller.h"
#include "intensity.h"
#include "program/problem.h"

typedef struct cgh_light_map {
    /* The caller sets these. */
    const cgh_file *file;
    cgh_values values;
    double white;
    int colours;
    bool has_gaps; /* NaN and zero alpha leave pixels out */
    cgh_sample real;
    const float *gains; /* as a scene has them, or NULL */

    cgh_raster raster;
    int64_t size[2];
    cgh_error doubt;
} cgh_light_map;

/* Reads the header. Free the map whatever the status. */
cgh_status cgh_light_map_survey(cgh_light_map *map, cgh_error *error);
/* Keeps it to at most that many pixels, and counts what reading it takes. */
void cgh_light_map_limit(cgh_light_map *map, const double most[2], cgh_needs *needs);
/* Fills in a sheet of pairs for each colour: the mean intensity of a pixel, and the share of it
 * that is not left out. */
cgh_status cgh_light_map_load(cgh_light_map *map, void *pairs, int threads, cgh_error *error);
void cgh_light_map_free(cgh_light_map *map);

static inline int64_t cgh_light_sheet_bytes(const cgh_light_map *map) {
    return map->size[CGH_X] * map->size[CGH_Y] * 2 * cgh_sample_bytes(map->real);
}

#endif
